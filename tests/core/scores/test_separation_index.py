import json

import numpy as np
import pytest

from meanshift_lab.core import separation
from meanshift_lab.core.scores.separation_index import gap_between


def two_ellipses(seed):
    rng = np.random.default_rng(seed)
    parts = [rng.normal(size=(30, 2)) @ rng.normal(size=(2, 2)) + 4 * rng.normal(size=2) for _ in range(2)]
    return np.vstack(parts), np.repeat([0, 1], 30)


@pytest.mark.parametrize("entry", [0, 1])
def test_the_authors_matrices_are_reproduced(shared, entry):
    expected = json.loads((shared / "reference/expected.json").read_text())["separation"][entry]
    points = np.loadtxt(shared / "reference/prostate.csv", delimiter=",", skiprows=1)[:, [0, 1, 3, 5]]
    assert separation(points, expected["labels"]) == pytest.approx(np.array(expected["matrix"]), abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_no_direction_does_better(seed):
    points, labels = two_ellipses(seed)
    angles = np.linspace(0, np.pi, 20_000)
    first, second = np.split(points @ [np.cos(angles), np.sin(angles)], 2)
    distance = np.abs(first.mean(axis=0) - second.mean(axis=0))
    spread = 1.96 * (first.std(axis=0, ddof=1) + second.std(axis=0, ddof=1))
    best = ((distance - spread) / (distance + spread)).max()
    assert separation(points, labels) == pytest.approx(np.array([[-1, best], [best, -1]]), abs=1e-4)


def test_a_pairs_limits_give_its_index():
    points, labels = two_ellipses(0)
    points, names = np.r_[points, [[50, 50]]], np.array(["b", "a", "c"])[np.r_[labels, 2]]
    gap = gap_between(points, names, "b", "a")
    along = points[:30] @ gap.direction
    (low_b, high_b), (low_a, high_a) = gap.limits
    assert np.linalg.norm(gap.direction) == pytest.approx(1)
    assert (low_b, high_b) == pytest.approx(along.mean() + np.array([-1.96, 1.96]) * along.std(ddof=1), abs=1e-3)
    assert gap.index == pytest.approx((low_a - high_b) / (high_a - low_b))
    assert gap.index == pytest.approx(separation(points, names)[0, 1])


@pytest.mark.parametrize(
    ("points", "labels", "expected"),
    [
        ([(0, 0), (1, 0), (2, 0), (1, 5), (2, 5), (3, 5)], [0, 0, 0, 1, 1, 1], 1),
        ([(0, 0), (3, 4)], [0, 1], 1),
        ([(0, 0), (1, 1), (2, 2), (0, 1)], [0, 0, 0, 1], 1),
        ([(-1, 7), (0, 7), (1, 7), (5, 7)], [0, 0, 0, 1], (5 - 1.96) / (5 + 1.96)),
        ([(-1e9, -1e9), (0, 0), (1e9, 1e9), (1, 1)], [0, 0, 0, 1], -1),
        ([-1, 1, -2, 2], [0, 0, 1, 1], -1),
        ([3, 3], [0, 1], -1),
    ],
)
def test_singular_clusters(points, labels, expected):
    assert separation(points, labels)[0, 1] == pytest.approx(expected, abs=1e-4)


def test_weights_units_and_offsets():
    points, labels = two_ellipses(1)
    weights = np.arange(60) % 4
    expected = separation(points.repeat(weights, axis=0), labels.repeat(weights))
    assert separation(points * [1e-2, 10] + 1e6, labels, weights=weights) == pytest.approx(expected, abs=1e-5)
    assert np.isnan(separation(points, labels, weights=labels)[0, 1])
    assert separation(points, np.zeros(60)).tolist() == [[-1]]


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="too many"):
        separation(np.arange(50_000), np.arange(50_000))
    with pytest.raises(ValueError, match="two different clusters"):
        gap_between([1, 2], [0, 1], 0, 5)
