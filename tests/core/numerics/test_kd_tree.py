import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from meanshift_lab.core.numerics import Leaves


@pytest.mark.parametrize("kind", ["normal", "ties", "heavy tails", "fill values"])
@pytest.mark.parametrize(("n_rows", "n_columns", "reach"), [(1, 2, 3), (3001, 1, 0.1), (2000, 3, 1), (500, 200, 36)])
def test_every_pair_in_reach_is_measured(kind, n_rows, n_columns, reach):
    random = np.random.default_rng(0)
    points = random.standard_t(1 if kind == "heavy tails" else 50, (n_rows, n_columns))
    if kind == "ties":
        points = points.round()
    if kind == "fill values":
        points[::50] = 9.97e36
    queries = np.vstack([points[:150], random.normal(size=(150, n_columns))])
    leaves = Leaves(points, 0.5, reach)
    found = np.full((len(queries) + 1, n_rows), np.inf)
    for tiles in leaves.visit(queries, lambda tiles: tiles):
        found[tiles.rows[:, :, None], leaves.rows[tiles.leaves][:, None]] = tiles.squared
    expected = cdist(queries, points, "sqeuclidean") / 0.25
    is_near = expected <= reach**2
    assert is_near.any()
    assert_allclose(found[:-1][is_near], expected[is_near], rtol=1e-4, atol=3e-3)


def test_most_distant_pairs_are_skipped():
    points = np.random.default_rng(0).random((20_000, 2))
    assert Leaves(points, 0.01, 1).pairs(points[:100]) < 0.02 * 100 * len(points)
