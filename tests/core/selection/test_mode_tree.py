import numpy as np

from meanshift_lab.core.selection.mode_tree import MOST_MODES, mode_tree


def test_a_cluster_merges_into_the_one_that_takes_most_of_its_weight():
    fine, coarse = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 0])
    low, high = mode_tree([fine, coarse], [np.zeros((3, 1)), np.zeros((2, 1))], np.array([1.0, 1, 3, 2, 2, 1]))
    assert (low.parents.tolist(), high.parents.tolist()) == ([1, 1, 0], [-1, -1])
    np.testing.assert_allclose([*low.shares, *high.shares], [0.5, 0.4, 0.1, 0.3, 0.7])


def test_only_the_largest_clusters_are_listed():
    labels = np.arange(200)
    low, _ = mode_tree([labels, labels[::-1]], [np.zeros((200, 2))] * 2, np.ones(200))
    assert low.parents.tolist() == [-1] * MOST_MODES
    assert len(low.modes) == len(low.shares) == MOST_MODES
