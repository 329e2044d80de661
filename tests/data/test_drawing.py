from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from meanshift_lab import data
from meanshift_lab.data import draw


def grid():
    x, y = np.meshgrid(np.arange(20.0), 100 * np.arange(20.0))
    table = data.table_from_frame(pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "w": 2.0}), "grid")
    return table, data.prepare(table.frame, ["x", "y"], scaling="standard", weights="w")


def test_erasing_takes_exactly_the_points_near_the_stroke():
    table, prepared = grid()
    _, erased = draw(table, prepared, [("erase", 0.3, -1, -1, 1, 0.5, 1, -1)])
    line = np.vstack([np.linspace([-1, -1], [1, 0.5], 5000), np.linspace([1, 0.5], [1, -1], 5000)])
    is_far = np.linalg.norm(prepared.points[:, None] - line, axis=2).min(axis=1) > 0.3
    assert erased.rows.tolist() == np.flatnonzero(is_far).tolist()
    assert erased.left_out == (~is_far).sum() > 50


def test_drawn_points_become_rows_in_the_tables_units_and_leave_the_scaling_alone():
    table, prepared = grid()
    drawn_table, drawn = draw(
        table, prepared, [("spray", 0.2, 9, 9), ("bridge", 0.2, 2, 2, 8, 2), ("outlier", 1, 50, 0)]
    )
    assert drawn.points[:400].tolist() == prepared.points.tolist()
    assert drawn.points[-1].tolist() == [50, 0]
    assert drawn_table.frame[["x", "y"]].to_numpy()[drawn.rows] == pytest.approx(drawn.to_original(drawn.points))
    assert set(drawn.weights[400:]) == {1}


def test_a_later_stroke_does_not_move_an_earlier_one():
    spray = ("spray", 0.2, 9, 9, 10, 9)
    before, after = (draw(*grid(), strokes)[1].points for strokes in ([spray], [spray, ("spray", 0.2, -9, 0)]))
    assert after[: len(before)].tolist() == before.tolist()


def test_erasing_everything_is_refused():
    with pytest.raises(ValueError, match="at least 2"):
        draw(*grid(), [("erase", 100, 0, 0)])


@pytest.mark.parametrize("seed", range(5))
def test_erasing_agrees_with_the_distance_to_a_finely_sampled_stroke(seed):
    random, table = np.random.default_rng(seed), data.load_sample("noise")
    prepared = data.prepare(table.frame, ["x", "y"])
    vertices = random.random((6, 2))
    line = np.concatenate([np.linspace(a, b, 2000) for a, b in pairwise(vertices)])
    distances = KDTree(line).query(prepared.points)[0]
    kept = data.draw(table, prepared, [("erase", 0.07, *vertices.ravel())])[1].rows
    assert kept.tolist() == np.flatnonzero(distances > 0.07).tolist()
