import numpy as np
import pytest
from scipy.stats import norm

from meanshift_lab.core.kde.grid import density_on_grid


@pytest.mark.parametrize("n", [50, 3000])
@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("bandwidth", [0.004, 0.04, 0.3, 50])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_grid_agrees_with_a_sum_over_every_point(n, d, bandwidth, decimals):
    rng = np.random.default_rng(0)
    points = np.r_[rng.standard_t(3, size=(n, d)).round(decimals), np.full((1, d), 1e12)]
    weights = rng.integers(4, size=n + 1)
    axes = [np.linspace(-2, 2, 41), np.linspace(3, -1, 33)][:d]
    factors = [norm.pdf(axis[:, None], column, bandwidth) for axis, column in zip(axes, points.T, strict=True)]
    expected = np.einsum("in,n->i" if d == 1 else "in,jn,n->ij", *factors, weights / weights.sum())
    found = density_on_grid(points, bandwidth, axes, weights)
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() <= 0.011 * expected.max()


def test_a_grid_far_from_the_data_is_empty():
    assert not density_on_grid(np.zeros(3000), 0.1, [np.linspace(50, 60, 11)]).any()


def test_each_column_needs_an_axis():
    with pytest.raises(ValueError, match="an axis for each"):
        density_on_grid(np.zeros((5, 2)), 1, [np.arange(3)])
