import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

from meanshift_lab.core import calinski_harabasz, entropy, silhouette, silhouette_samples
from meanshift_lab.core.scores.silhouette_exact import silhouettes
from meanshift_lab.core.scores.silhouette_sampled import estimate_silhouette


def labelled(seed, n=300, d=3, g=5):
    rng = np.random.default_rng(seed)
    labels = rng.integers(g, size=n)
    return rng.normal(size=(n, d)) + 3 * rng.normal(size=(g, d))[labels], labels


@pytest.mark.parametrize(("n", "d", "g"), [(8, 1, 3), (300, 2, 5), (400, 30, 200), (2300, 3, 40)])
def test_scores_agree_with_scikit_learn(n, d, g):
    points, labels = labelled(n, n, d, g)
    expected = metrics.silhouette_samples(points, labels)
    assert silhouette_samples(points, labels) == pytest.approx(expected, abs=1e-7)
    assert silhouette(points, labels) == pytest.approx(expected.mean())
    assert calinski_harabasz(points, labels) == pytest.approx(metrics.calinski_harabasz_score(points, labels))


def test_many_partitions_nested_or_not_agree_with_one_at_a_time():
    points, fine = labelled(0, 500, 2, 300)
    rng = np.random.default_rng(1)
    partitions = [fine // 2, fine, fine // 4, np.minimum(fine, 250), rng.integers(4, size=500), fine // 100, fine % 7]
    expected = [metrics.silhouette_score(points, labels) for labels in partitions]
    found = silhouettes(points, [np.arange(500), *partitions, np.zeros(500)])
    assert found == pytest.approx([np.nan, *expected, np.nan], nan_ok=True)


@pytest.mark.parametrize("seed", range(4))
def test_a_weight_is_that_many_copies(seed):
    points, labels = labelled(seed, 40, 2, 15)
    weights = np.random.default_rng(seed).integers(4, size=40)
    copies = points.repeat(weights, axis=0), labels.repeat(weights)
    assert silhouette(points, labels, weights=weights) == pytest.approx(metrics.silhouette_score(*copies))
    assert calinski_harabasz(points, labels, weights=weights) == pytest.approx(metrics.calinski_harabasz_score(*copies))
    assert entropy(points, 0.7, weights=weights) == pytest.approx(entropy(copies[0], 0.7))


def test_weights_that_sum_to_one_score_as_the_rows_do():
    points, labels = labelled(0)
    shares = np.full(300, 1 / 300)
    assert silhouette(points, labels, weights=shares) == pytest.approx(silhouette(points, labels))
    assert calinski_harabasz(points, labels, weights=shares) == pytest.approx(calinski_harabasz(points, labels))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1_700_000_000), (1e200, 0), (1e-200, 0)])
def test_no_digits_are_lost_to_an_offset_or_a_scale(scale, offset):
    points = np.array([0, 1, 10, 11]) * scale + offset
    assert silhouette(points, [0, 0, 1, 1]) == pytest.approx(0.8997, abs=5e-5)
    assert calinski_harabasz(points, [0, 0, 1, 1]) == pytest.approx(200)


def test_close_clusters_far_from_the_rest_keep_their_digits():
    points = np.r_[np.arange(9.0), 1e12 + np.array([0, 1, 10, 11])]
    values = silhouette_samples(points, [0] * 9 + [1, 1, 2, 2])
    assert values[9:] == pytest.approx([9.5 / 10.5, 8.5 / 9.5, 8.5 / 9.5, 9.5 / 10.5])


def test_a_singleton_has_silhouette_zero():
    assert silhouette_samples([0, 2, 20], [7, 7, 3]) == pytest.approx([0.9, 0.8889, 0], abs=5e-5)
    assert calinski_harabasz([0, 2, 20], [7, 7, 3]) == pytest.approx(120.33, abs=5e-3)


@pytest.mark.parametrize("points", [[4, 4, 9, 9], [0.1 + 0.2, 0.3, 0.7, 0.7]])
def test_a_perfect_split_scores_best(points):
    assert silhouette(points, [0, 0, 1, 1]) == pytest.approx(1)
    assert calinski_harabasz(points, [0, 0, 1, 1]) == np.inf


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [0, 1, 2, 3]])
def test_undefined_scores_are_nan(labels):
    assert np.isnan(silhouette([1, 2, 3, 4], labels))
    assert np.isnan(calinski_harabasz([1, 2, 3, 4], labels))
    assert np.isnan(estimate_silhouette([1, 2, 3, 4], labels).mean)


@pytest.mark.parametrize("bandwidth", [0.01, 0.5, 30])
def test_entropy_agrees_with_its_definition(bandwidth):
    points = labelled(0, 700)[0]
    density = np.exp(-cdist(points, points, "sqeuclidean") / 2 / bandwidth**2).mean(axis=1)
    assert entropy(points, bandwidth) == pytest.approx(-np.log(density / (2 * np.pi * bandwidth**2) ** 1.5).mean())


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="one label for each"):
        silhouette([1, 2, 3], [0, 1])
    with pytest.raises(ValueError, match="positive number"):
        entropy([1, 2, 3], 0)


def test_silhouette_holds_no_square_array():
    points, labels = labelled(0, 6000)
    tracemalloc.start()
    silhouette(points, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 20


def test_the_estimate_is_exact_on_small_data():
    points, labels = labelled(0)
    estimate = estimate_silhouette(points, labels)
    assert estimate.is_exact
    assert estimate.values == pytest.approx(metrics.silhouette_samples(points, labels), abs=1e-7)


def test_the_estimate_keeps_a_tiny_cluster_that_decides_the_score():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [100_000, 100_000, 3])
    points = rng.normal(size=(len(labels), 2)) + np.array([[0, 0], [50, 0], [5, 0]])[labels]
    estimate = estimate_silhouette(points, labels)
    few = np.r_[0:1000, 100_000:101_000, -3:0]
    expected = metrics.silhouette_samples(points[few], labels[few])
    assert not estimate.is_exact
    assert estimate.mean == pytest.approx(expected.mean(), abs=0.01)
    assert estimate.values[labels[estimate.rows] == 2] == pytest.approx(expected[-3:], abs=0.02)


def test_the_estimate_judges_thousands_of_small_clusters():
    points, labels = labelled(0, 12_000, 6, 1000)
    assert estimate_silhouette(points, labels).mean == pytest.approx(silhouette(points, labels), abs=0.03)
