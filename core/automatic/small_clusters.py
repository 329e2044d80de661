"""Clusters too small to show in a sample, looked for among the points that the sample describes worst."""

import numpy as np

from ..numerics import nearest, squared_lengths
from ..progress import Progress, part_of
from ..types import Floats, Ints
from .join_basins import Basins, find_basins
from .knn_graph import Graph, neighbour_graph
from .prepare import Draws
from .valley_test import evidence_needed, valley_evidence

_STRAYS = 2000
_K = 11
_PLENTY = 20
_MOST_GROUPS = 30
_SURROUNDINGS = 500


def add_small_clusters(
    draws: Draws, sample: Graph, basins: Basins, guide: Ints, progress: Progress
) -> tuple[Ints, Basins, Ints]:
    """The draws that take part, their basins and each row's guide among them, once small clusters are added.

    `sample` and `basins` are of the first of the draws, and `guide` is each row's nearest in the sample.
    """
    strays, found = _search(draws.points, guide[draws.source], sample, basins, progress)
    sampled = np.arange(len(sample.points))
    if not len(strays):
        return sampled, basins, guide
    n = len(sampled)
    # Rows whose nearest sampled point belongs to a small cluster are reassigned to that cluster.
    heir = sampled.copy()
    heir[strays[strays < n]] = n + np.flatnonzero(strays < n)
    places = draws.points[strays]
    closest = nearest(draws.rows, places, progress=part_of(progress, 1, 1))
    is_closer = squared_lengths(draws.rows - places[closest]) < squared_lengths(draws.rows - sample.points[guide])
    both = Basins(basins.k, np.append(basins.hop, n + found.hop), np.append(basins.summit, n + found.summit))
    return np.append(sampled, strays), both, np.where(is_closer, n + closest, heir[guide])


def _search(points: Floats, guide: Ints, sample: Graph, basins: Basins, progress: Progress) -> tuple[Ints, Basins]:
    """The members of the clusters that `basins` missed, and their own basins."""
    remoteness = squared_lengths(points - points.take(guide, axis=0)) + sample.spacing[guide]
    # A cluster with more than a hundredth of the points has plenty in the sample.
    count = min(max(_STRAYS, len(points) // 100), len(points) // 10)
    strays = np.sort(np.argpartition(remoteness, -count)[-count:])[:_STRAYS]
    # The points are in random order, so those up to the last stray are a fair sample in which no stray is left out.
    fair = points if count <= _STRAYS else points[: strays[-1] + 1]
    found = find_basins(neighbour_graph(points[strays], 64, part_of(progress, 0, 0.2)), _K, part_of(progress, 0.2, 0.6))

    labels = basins.summit[guide[: len(fair)]]
    sizes = np.bincount(labels)
    summits = np.unique(found.summit)
    summits = summits[np.argsort(-remoteness[strays[summits]])][:_MOST_GROUPS]
    is_kept = np.zeros(len(strays), dtype=bool)
    for index, summit in enumerate(summits):
        progress(0.6 + 0.4 * index / len(summits))
        members = strays[found.summit == summit]
        # Skip a group that the sample already found, or that has enough rows in the sample to have been tested.
        is_found = sizes[labels[strays[summit]]] < 2 * len(members)
        is_missed = not is_found and np.count_nonzero(members < len(sample.points)) < _PLENTY
        if is_missed and _stands_apart(fair, members, strays[summit]):
            is_kept |= found.summit == summit
    number = np.cumsum(is_kept) - 1
    return strays[is_kept], Basins(_K, number[found.hop[is_kept]], number[found.summit[is_kept]])


def _stands_apart(points: Floats, members: Ints, peak: int) -> bool:
    """Whether a real valley parts the members from the other points around their peak, strays or not."""
    # A whole ball is taken: members with their surroundings left out would seem to lie beyond a gap.
    size = len(members) + _SURROUNDINGS
    ball = np.sort(np.argpartition(squared_lengths(points - points[peak]), size)[:size])
    graph, is_member = neighbour_graph(points[ball], 6), np.isin(ball, members)
    own, others = np.flatnonzero(is_member), np.flatnonzero(~is_member)
    needed = evidence_needed(len(points))
    return valley_evidence(graph, own, others, graph.facing(own, others), needed) >= needed
