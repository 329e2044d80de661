"""Auto's tree, and steering by its cuts."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import auto
from tests.datasets import blobs, diagonal_blobs

POINTS, KNOWN = blobs([90, 70, 50], [[0, 0], [9, 0], [30, 0]])


@pytest.fixture(scope="module")
def best():
    return auto(POINTS)


def refines(fine, coarse):
    return len(set(zip(fine, coarse, strict=True))) == len(set(fine))


def test_every_cut_splits_one_cluster_of_the_one_before(best):
    tree, before = best.tree, best.cut(1)
    assert tree.most_clusters > 20
    for n_clusters in range(2, tree.most_clusters + 1):
        cut = best.cut(n_clusters)
        (node,) = set(before.nodes) - set(cut.nodes)
        assert tree.order[node] == n_clusters - 2
        assert set(cut.nodes) - set(before.nodes) == set(tree.children[node])
        assert tree.parents[tree.children[node]].tolist() == [node, node]
        assert refines(cut.labels, before.labels)
        assert np.array_equal(np.bincount(cut.labels), tree.sizes[cut.nodes])
        before = cut


def test_valleys_come_first_and_are_the_strongest(best):
    tree = best.tree
    split = np.flatnonzero(tree.order >= 0)
    assert np.array_equal(tree.is_valley[split], tree.order[split] < 2)
    assert np.array_equal(tree.strengths[split] > 0.5, tree.is_valley[split])
    assert np.isnan(np.delete(tree.strengths, split)).all()
    assert (np.diff(tree.sizes[tree.children[split]]) <= 0).all()
    assert adjusted_rand_score(KNOWN == 2, best.cut(2).labels) == 1


@pytest.mark.parametrize("n_clusters", [1, 3, 8])
def test_points_climb_within_their_cluster_to_its_mode(best, n_clusters):
    cut = best.cut(n_clusters)
    label_of = dict(zip(map(tuple, POINTS), cut.labels, strict=True))
    for step in range(cut.run.n_steps + 1):
        assert [label_of[tuple(place)] for place in cut.run.positions(step)] == cut.labels.tolist()
    assert np.array_equal(cut.run.positions(cut.run.n_steps), cut.modes[cut.labels])


def test_modes_are_near_the_peaks(best):
    assert best.modes == pytest.approx(np.array([[0, 0], [9, 0], [30, 0]]), abs=0.8)


def test_a_split_changes_one_cluster(best):
    cut = best.cut(splits=[best.nodes[2]])
    assert [len(set(cut.labels[best.labels == label])) for label in range(3)] == [1, 1, 2]
    assert refines(cut.labels, best.labels)
    assert np.array_equal(best.cut(splits=[0]).labels, best.labels)
    assert set(best.tree.children[best.nodes[0]]) < set(best.cut(1, splits=[best.nodes[0]]).nodes)


def test_any_two_clusters_can_be_joined(best):
    first, _, last = best.nodes
    cut = best.cut(joins=[(last, first)])
    assert np.array_equal(cut.labels, KNOWN == 1)
    assert cut.nodes[0] == first
    assert set(cut.parts[0]) == {first, last}
    assert len(set(best.cut(12, joins=[(last, first)]).labels[KNOWN != 1])) == 1
    assert not best.cut(joins=[best.nodes[:2], best.nodes[1:]]).labels.any()


def test_options_and_cuts_agree(best):
    options = {"n_clusters": 4, "splits": (int(best.nodes[2]),), "joins": ((int(best.nodes[0]), int(best.nodes[1])),)}
    direct, cut = auto(POINTS, **options), pickle.loads(pickle.dumps(best.cut(2))).cut(**options)
    assert np.array_equal(direct.labels, cut.labels)
    assert direct.reason == cut.reason


def test_asking_for_more_clusters_grows_the_same_tree(best):
    more, most = auto(POINTS, n_clusters=70), best.tree.most_clusters
    assert len(more.modes) == 70
    assert np.array_equal(more.cut(most).labels, best.cut(most).labels)
    assert np.array_equal(more.cut(most).nodes, best.cut(most).nodes)


def test_equal_rows_stay_together_in_every_cut():
    points = diagonal_blobs([60, 60], 1)[0].round()
    n_values = len(np.unique(points))
    assert adjusted_rand_score(points.ravel().astype(int), auto(points, n_clusters=n_values).labels) == 1
    with pytest.raises(ValueError, match=f"from 1 to {n_values},"):
        auto(points, n_clusters=n_values + 1)


def test_a_division_is_never_presented_as_a_discovery(best):
    assert [best.cut(n).verdict for n in (1, 2, 3, 4)] == ["single", "separated", "separated", "overlapping"]
    assert "clear" in best.reason
    assert "suggests 3" in best.cut(1).reason
    halves = best.tree.children[best.nodes[0]]
    assert best.cut(splits=best.nodes[:1], joins=[halves]).reason == best.reason
    assert best.cut(splits=best.nodes[:1], joins=[(halves[0], best.nodes[1])]).verdict == "overlapping"
    noise = auto(diagonal_blobs([100])[0])
    assert noise.reason.startswith("One cluster: no gap")
    assert noise.cut(2).verdict == "overlapping"
    assert "no evidence for this division, and suggests one cluster" in noise.cut(2).reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be a whole number"),
        ({"n_clusters": 2.5}, "n_clusters must be a whole number"),
        ({"n_clusters": 500}, "n_clusters must be a whole number"),
        ({"splits": 3}, "splits as a sequence"),
        ({"splits": [-1]}, "cannot hold -1"),
        ({"splits": ["1"]}, "cannot hold '1'"),
        ({"joins": [1, 2]}, "each join as a sequence"),
        ({"joins": [(1, 1)]}, "two different nodes"),
        ({"joins": [(1, 2, 3)]}, "two different nodes"),
        ({"joins": [(1, 999)]}, "cannot hold 999"),
    ],
)
def test_bad_choices_are_refused(best, options, message):
    with pytest.raises(ValueError, match=message):
        best.cut(**options)


def test_a_leaf_cannot_be_split(best):
    with pytest.raises(ValueError, match="cannot be split"):
        best.cut(splits=[len(best.tree.sizes) - 1])
