import numpy as np
import pytest
from scipy.special import gammainc

from meanshift_lab.core.numerics.normal import information, mass_inside, untruncate, variance_kept

DIMENSIONS = [1, 1.7, 2, 5, 30, 200]


@pytest.mark.parametrize("d", DIMENSIONS)
def test_series_match_the_incomplete_gamma_function(d):
    reach = np.sqrt(d) * np.array([0.4, 1, 1, 1, 1, 1]) + [0, 0, 1.1, 3, 7.9, 1000]
    inside = gammainc(d / 2, reach**2 / 2)
    assert mass_inside(d, reach) == pytest.approx(inside, rel=1e-9)
    assert variance_kept(d, reach) == pytest.approx(gammainc(d / 2 + 1, reach**2 / 2) / inside, rel=1e-9)


def test_information_matches_a_simulation():
    points = np.random.default_rng(0).normal(size=(400_000, 3))
    points = points[np.linalg.norm(points, axis=1) <= 2.2]
    assert information(3, 2.2) == pytest.approx((points**2).sum(axis=1).var(), rel=0.01)


@pytest.mark.parametrize("d", DIMENSIONS)
@pytest.mark.parametrize("depth", [-0.2, 0.3, 1.1, 20])
def test_untruncate_recovers_the_share_that_was_kept(d, depth):
    reach = np.sqrt(d) + depth
    kept = gammainc(d / 2 + 1, reach**2 / 2) / gammainc(d / 2, reach**2 / 2)
    assert untruncate(d, d * kept / reach**2)[0] == pytest.approx(kept, rel=1e-3)


def test_no_cluster_fits_a_uniform_ball():
    assert np.isnan(untruncate(2, 0.5)).all()
