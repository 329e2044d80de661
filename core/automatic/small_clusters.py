"""Clusters too small to show in a sample, looked for among the points that the sample describes worst."""

import numpy as np

from ..numerics import compact, squared_lengths
from ..progress import Progress, part_of
from ..types import Floats, Ints
from .graph import Graph, neighbour_graph
from .tuning import FEW, FIRST_SIZE, LOCAL_ROWS, MANY, MORE_CLUSTERS, SAMPLE_SIZE
from .valley_test import evidence_needed, valley_evidence
from .valleys import valley_clusters


def add_small_clusters(
    points: Floats, guide: Ints, sample: Graph, labels: Ints, progress: Progress
) -> tuple[Ints, Ints]:
    """The points that take part and their labels, once the members of the clusters that `labels` missed are added.

    `sample` and `labels` are of the first of the points, and `guide` is each point's nearest in the sample.
    """
    n = len(labels)
    remoteness = squared_lengths(points - points.take(guide, axis=0)) + sample.spacing[guide]
    # A missed cluster has under FIRST_SIZE points in the sample, and there is room for two of the largest such.
    most = max(SAMPLE_SIZE // 2, LOCAL_ROWS)
    count = min(max(most, 2 * FIRST_SIZE * len(points) // n), len(points) // MANY)
    strays = np.sort(np.argpartition(remoteness, -count)[-count:])[:most]
    # The points are in random order, so those up to the last stray are a fair sample in which no stray is left out.
    fair = points if count <= most else points[: strays[-1] + 1]
    graph = neighbour_graph(points[strays], FEW * MANY, part_of(progress, 0, 0.2))
    groups = valley_clusters(graph, MANY, part_of(progress, 0.2, 0.6))

    densest_first = np.argsort(graph.sparseness(MANY))
    peaks = strays[densest_first[np.unique(groups[densest_first], return_index=True)[1]]]
    sizes = np.bincount(labels[guide[: len(fair)]])
    found = np.append(labels, np.full(len(points) - n, -1))
    tried = np.argsort(-remoteness[peaks])[: 2 * MORE_CLUSTERS]
    for index, group in enumerate(tried):
        progress(0.6 + 0.4 * index / len(tried))
        members = strays[groups == group]
        # Skip a group that the sample already found, or that has enough rows in the sample to have been tested.
        is_found = sizes[labels[guide[peaks[group]]]] < 2 * len(members)
        if not is_found and np.count_nonzero(members < n) < FIRST_SIZE and _stands_apart(fair, members, peaks[group]):
            found[members] = n + group
    taking_part = np.flatnonzero(found >= 0)
    return taking_part, compact(found[taking_part])


def _stands_apart(points: Floats, members: Ints, peak: int) -> bool:
    """Whether a real valley parts the members from the other points around their peak, strays or not."""
    # A whole ball is taken: members with their surroundings left out would seem to lie beyond a gap.
    size = min(len(members) + LOCAL_ROWS, len(points) - 1)
    ball = np.sort(np.argpartition(squared_lengths(points - points[peak]), size)[:size])
    graph, is_member = neighbour_graph(points[ball], FEW + 1), np.isin(ball, members)
    own, others = np.flatnonzero(is_member), np.flatnonzero(~is_member)
    needed = evidence_needed(len(points))
    return valley_evidence(graph, own, others, graph.facing(own, others), needed) >= needed
