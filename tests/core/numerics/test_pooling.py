import numpy as np
import pytest

from meanshift_lab.core.numerics import pool_rows


@pytest.mark.parametrize("n_columns", [1, 6])
def test_a_pool_keeps_the_weight_and_the_mean(n_columns):
    random = np.random.default_rng(0)
    points, masses = random.gamma(2, size=(5000, n_columns)), random.integers(0, 4, 5000).astype(float)
    pool = pool_rows(points, masses, 200)
    assert 150 < len(pool.points) <= 200
    assert pool.masses.min() > 0
    assert pool.masses.tolist() == np.bincount(pool.cell_of, masses).tolist()
    assert pool.masses @ pool.points == pytest.approx(masses @ points)


def test_an_outlier_drags_no_other_row_along():
    points = np.random.default_rng(0).normal(size=(5000, 2))
    points[7] = 1e9
    pool = pool_rows(points, np.ones(5000), 200)
    assert np.abs(pool.points[pool.cell_of] - points).max() < 2
