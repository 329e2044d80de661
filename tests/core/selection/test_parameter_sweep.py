import numpy as np
import pytest
from sklearn import metrics

from meanshift_lab.core import adjusted_rand, mean_shift
from meanshift_lab.core.selection.parameter_sweep import sweep
from tests.datasets import blobs


def on_the_axes(n, d=2):
    return blobs(n, 10 * np.eye(3, d))


@pytest.mark.parametrize(
    ("over", "options"),
    [
        ("bandwidth", {"blurring": True}),
        ("bandwidth", {"kernel": "flat"}),
        ("k", {"statistic": "median", "blurring": True}),
    ],
)
def test_each_candidate_is_what_mean_shift_gives_at_its_value(over, options):
    points = on_the_axes(90)[0]
    found = sweep(points, over=over, **options)
    values = [candidate.value for candidate in found.candidates]
    assert values == sorted({float(f"{value:.3g}") for value in values})
    assert found.approximation is None
    assert found.best.clusters == 3
    assert any(r.low < found.best.value < r.high and r.main_clusters == 3 for r in found.stable)
    assert found.candidates[0].clusters > 10
    for candidate in found.candidates:
        run = mean_shift(points, **{over: candidate.value}, **options)
        assert candidate.clusters == len(run.modes)
        if candidate.clusters > 1:
            assert candidate.silhouette == pytest.approx(metrics.silhouette_score(points, run.labels))
            assert candidate.ch == pytest.approx(metrics.calinski_harabasz_score(points, run.labels))


def test_splitting_off_an_outlier_is_not_the_best_answer():
    found = sweep(np.r_[on_the_axes(90)[0], [[300, 300]]], blurring=True)
    assert (found.best.clusters, found.best.main_clusters) == (4, 3)
    assert found.candidates[-1].silhouette > found.best.silhouette


@pytest.mark.parametrize(
    ("n", "d", "over", "options"),
    [
        (50_000, 2, "bandwidth", {}),
        (2500, 30, "bandwidth", {"blurring": True}),
        (6000, 2, "k", {"statistic": "median", "blurring": True}),
    ],
)
def test_the_best_value_from_a_reduced_holds_on_all_rows(n, d, over, options):
    points, labels = on_the_axes(n, d)
    found = sweep(points, over=over, **options)
    run = mean_shift(points, **{over: found.best.value}, **options)
    assert ("Rand index of 1.00" in found.approximation) == (n > 2500)
    assert found.best.main_clusters == 3
    assert not any(c.silhouette > 0.5 for c in found.candidates if c.clusters > 500)
    assert adjusted_rand(run.labels, labels) > 0.99
    assert found.best.ch == pytest.approx(metrics.calinski_harabasz_score(points, run.labels), rel=0.1)
    assert found.best.silhouette == pytest.approx(metrics.silhouette_score(points[:2000], labels[:2000]), abs=0.02)


@pytest.mark.parametrize("over", ["bandwidth", "k"])
def test_equal_rows_have_no_best_value(over):
    found = sweep([7] * 4, over=over)
    assert {candidate.clusters for candidate in found.candidates} == {1}
    assert (found.best, found.stable) == (None, ())


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="not 'radius'"):
        sweep([1, 2, 3], over="radius")
    with pytest.raises(ValueError, match="at least 3 rows"):
        sweep([1, 2], over="k")
