"""Auto's parts, each against a plain version."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist
from scipy.special import xlogy
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core.automatic.dequantise import cells
from meanshift_lab.core.automatic.division import halve, ward
from meanshift_lab.core.automatic.graph import climb, neighbour_graph
from meanshift_lab.core.automatic.prepare import draw
from meanshift_lab.core.automatic.valley_test import dip_evidence, evidence_needed, valley_evidence
from meanshift_lab.core.automatic.valleys import valley_clusters


@pytest.mark.parametrize(("n", "columns"), [(2, 1), (9, 2), (700, 5)])
def test_graph_matches_all_distances(n, columns):
    points = np.random.default_rng(n).normal(size=(n, columns)) + 1e7
    squared = cdist(points, points, "sqeuclidean")
    graph = neighbour_graph(points, 20)
    assert np.array_equal(graph.neighbours, squared.argsort(axis=1)[:, 1:21])
    assert graph.squared == pytest.approx(np.sort(squared, axis=1)[:, 1:21])


def test_only_even_points_have_less_dispersion():
    random = np.random.default_rng(0)
    for columns in (1, 2, 5):
        assert neighbour_graph(random.random((3000, columns)), 4).dispersion == 1
    lattice = np.indices((20, 20)).reshape(2, -1).T + random.normal(0, 0.1, (400, 2))
    assert neighbour_graph(lattice, 4).dispersion == 0.5


@pytest.mark.parametrize("k", [3, 16])
def test_hops_match_the_plain_rule(k):
    points = np.random.default_rng(k).normal(size=(150, 3))
    squared = cdist(points, points, "sqeuclidean")
    near = squared.argsort(axis=1)[:, 1 : k + 1]
    sparseness = np.take_along_axis(squared, near, 1).mean(axis=1)
    expected = []
    for row in range(150):
        uphill = [other for other in near[row] if row in near[other] and sparseness[other] < sparseness[row]]
        misses = np.linalg.norm(points - points[near[row]].mean(axis=0), axis=1)
        expected.append(min(uphill, key=misses.item, default=row))
    assert climb(neighbour_graph(points, k), k).tolist() == expected


def test_basins_are_joined_whole():
    points = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([0, 7], 150)[:, None]
    graph = neighbour_graph(points, 64)
    hop, labels = climb(graph, 8), valley_clusters(graph, 8)
    assert np.count_nonzero(hop == np.arange(300)) > len(set(labels)) == 2
    assert np.array_equal(labels[hop], labels)


@pytest.mark.parametrize("seed", range(3))
def test_dip_matches_a_search_of_every_window(seed):
    random = np.random.default_rng(seed)
    along = np.r_[random.normal(0, 0.2, 60), random.normal(1, 0.25, 40), random.random(8)]
    sides = np.repeat([1, 2, 0], [60, 40, 8])

    def count(values, start, width):
        return np.count_nonzero((values * 16 >= max(start, -8)) & (values * 16 < min(start + width, 24)))

    def ratio(side, start, width, peak_width):
        starts = range(-8, start - peak_width + 1) if side == 1 else range(start + width, 24)
        peak = max(count(along[sides == side], at, peak_width) for at in starts) - 1
        valley = count(along, start, width)
        if peak / peak_width <= valley / width:
            return 0
        pooled = (peak + valley) / (peak_width + width)
        return xlogy(peak, peak / peak_width / pooled) + xlogy(valley, valley / width / pooled)

    expected = max(
        min(max(ratio(side, start, width, peak_width) for peak_width in (1, 2, 4, 8)) for side in (1, 2))
        for width in range(2, 17, 2)
        for start in range(17 - width)
    )
    assert dip_evidence(along, sides) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("columns", [1, 2, 30])
@pytest.mark.parametrize(("apart", "is_real"), [(0, False), (7, True)])
def test_a_cut_through_one_normal_is_no_valley(columns, apart, is_real):
    points = np.random.default_rng(0).normal(size=(120, columns))
    points[:60, 0] += apart
    graph = neighbour_graph(points, 6)
    left, right = np.split(points[:, 0].argsort(), 2)
    needed = evidence_needed(120)
    assert (valley_evidence(graph, left, right, graph.facing(left, right), needed) >= needed) == is_real


@pytest.mark.parametrize(
    ("values", "counts", "widths"),
    [
        ([4, 9], 5, [0, 0]),
        ([1, 5, 20], 5, [0, 0, 0]),
        ([1, 2, 3], [5, 40, 5], [1, 1, 1]),
        ([0, 1, 2, 3, 999], 5, [1] * 5),
        ([0.1, 0.2, 0.3, 0.1 + 0.2, 0.4], 5, [0.1] * 4),
        (range(21), [40, 3, 3, 3, 3] * 4 + [40], [5] * 21),
    ],
)
def test_rounding_intervals(values, counts, widths):
    _, found = cells(np.repeat(np.array(values, dtype=float), counts), on_grid=False)
    assert found == pytest.approx(widths)


def test_rounded_rows_are_drawn_as_often_as_they_occur():
    counts = np.array([1, 0, 7, 20, 9, 2])
    draws = draw(np.arange(6.0)[:, None], counts.astype(float))
    assert np.array_equal(np.bincount(draws.source), counts)
    assert len(np.unique(draws.points)) == counts.sum()
    assert np.abs(draws.points - draws.rows[draws.source]).max() <= draws.rows[1, 0] - draws.rows[0, 0]


@pytest.mark.parametrize(("n", "columns"), [(7, 1), (150, 1), (200, 6)])
def test_ward_matches_scipy(n, columns):
    points = np.random.default_rng(n).normal(size=(n, columns)) + 1e5
    firsts = list(range(n))
    expected = []
    for halves in linkage(points, "ward")[:, :2].astype(int):
        expected.append(sorted(firsts[half] for half in halves))
        firsts.append(expected[-1][0])
    assert ward(points).tolist() == expected


def test_a_border_follows_the_spreads_of_the_groups():
    random = np.random.default_rng(0)
    is_wide = random.random(600) < 0.5
    points = random.normal(size=(600, 3)) * np.where(is_wide, 2, 0.5)[:, None] + 2 * is_wide[:, None]
    is_past_half_way = points.mean(axis=1) > 1
    assert adjusted_rand_score(is_wide, halve(points)) > 0.8 > adjusted_rand_score(is_wide, is_past_half_way)
