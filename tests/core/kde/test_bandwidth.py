import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import KERNELS, choose_bandwidth, mean_shift
from tests.datasets import three_blobs
from tests.oracles import WEIGHTS


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_match_their_formulas(kernel):
    u = np.array([0, 0.3, 0.99, 1, 1.01, 4])
    assert_allclose(KERNELS[kernel].weight(u**2), WEIGHTS[kernel](u))


@pytest.mark.parametrize("shape", [(3, 1), (100, 2), (2000, 1), (2000, 6)])
def test_for_separated_clusters_it_is_a_share_of_the_median_distance(shape):
    n, d = shape
    points, _ = three_blobs(n, d, gap=20)
    expected = np.median(pdist(points)) * min(0.3, n ** (-1 / (d + 4)) / np.sqrt(2 * d))
    assert choose_bandwidth(points) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("n_rows", [50, 3000])
def test_it_follows_scale_and_ignores_shift_order_constant_columns_and_outliers(n_rows):
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(n_rows, 2)), rng.integers(0, 4, n_rows)
    bandwidth = choose_bandwidth(points)
    assert choose_bandwidth(rng.permutation(points) * 1e-30) == pytest.approx(bandwidth * 1e-30, abs=0, rel=1e-9)
    assert choose_bandwidth(np.column_stack([points + 1e6, np.ones(n_rows)])) == pytest.approx(bandwidth)
    assert choose_bandwidth(np.vstack([points, [1e12, 0]])) == pytest.approx(bandwidth, rel=0.1)
    assert choose_bandwidth(points, weights=weights) == choose_bandwidth(np.repeat(points, weights, axis=0))


@pytest.mark.parametrize("points", [[7], [7, 7, 7], [0] * 100_000 + [1], np.r_[np.zeros(500_000), np.arange(300.0)]])
def test_it_is_never_zero(points):
    assert 0 < choose_bandwidth(points) < np.inf


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sigma", [1, 2, 6])
def test_rounded_data_do_not_split_at_every_value(kernel, sigma):
    points = np.round(np.random.default_rng(0).normal(0, sigma, 20_000))
    assert mean_shift(points, kernel=kernel).sizes[0] > 0.95 * len(points)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", [(300, 1), (300, 2), (5000, 2), (600, 5)])
def test_it_finds_separated_blobs_with_every_kernel(kernel, shape):
    points, truth = three_blobs(*shape)
    assert adjusted_rand_score(truth, mean_shift(points, kernel=kernel).labels) > 0.98


@pytest.mark.parametrize("kernel", ["gaussian", "flat", "biweight"])
@pytest.mark.parametrize("n_columns", [1, 2])
def test_many_rows_of_one_normal_stay_one_cluster(kernel, n_columns):
    points = np.random.default_rng(0).normal(size=(200_000, n_columns))
    assert mean_shift(points, kernel=kernel).sizes[0] > 0.98 * len(points)


@pytest.mark.parametrize("shape", [(300, 1), (2000, 1), (300, 3), (2000, 3), (300, 5)])
def test_one_normal_is_not_shattered(shape):
    assert mean_shift(np.random.default_rng(1).normal(size=shape)).sizes[0] > 0.85 * shape[0]


@pytest.mark.parametrize("n_columns", [15, 30])
@pytest.mark.parametrize("kernel", KERNELS)
def test_blobs_in_many_columns_are_not_left_as_single_rows(kernel, n_columns):
    points, truth = three_blobs(300, n_columns)
    assert adjusted_rand_score(truth, mean_shift(points, kernel=kernel).labels) > 0.95
