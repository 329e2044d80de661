"""Grow the tree on the sample: merge the valleys' clusters upwards, divide them downwards, and choose the cut."""

from dataclasses import dataclass

import numpy as np

from ..numerics import centroids
from ..progress import Progress, part_of
from ..types import Bools, Floats, Ints
from .division import halve, ward, ward_cost
from .graph import Graph
from .prepare import tame, untied
from .suggestion import divisions_to_keep, flatness_of
from .tree import ClusterTree
from .tuning import CLEAR_STRENGTH, MORE_CLUSTERS, RESOLUTION
from .valley_test import evidence_needed, valley_evidence


@dataclass(frozen=True)
class Sample:
    """The points that the tree is grown on, in random order."""

    graph: Graph
    """With ties spread, for the tests."""
    recorded: Floats
    """As they were recorded, which keeps what little a coarse column says."""
    lead: Ints
    """The point that stands for each point's row. Equal rows must stay together."""
    masses: Floats
    """The weight of the rows that follow each point."""
    is_outlier: Bools


@dataclass(frozen=True, eq=False)
class _Split:
    first: Ints
    second: Ints
    gain: float = np.inf
    """The fall in the sum of squares, which orders the divisions."""


def grow(sample: Sample, labels: Ints, at_least: int, progress: Progress) -> tuple[ClusterTree, Ints]:
    """The tree over the clusters that valleys part, with `at_least` leaves if it can, and each point's leaf."""
    tamed = tame(untied(sample.recorded))
    valleys = _merge_upwards(tamed, labels)
    divisions = _divide_downwards(sample, tamed, labels, at_least - len(valleys) - 1, part_of(progress, 0, 0.4))
    seconds = [split.second for split in divisions[:MORE_CLUSTERS]]
    chosen = divisions_to_keep(sample.graph.points, sample.is_outlier, labels, seconds, part_of(progress, 0.4, 0.8))
    kept = [divisions[index] for index in chosen]
    splits = valleys + kept + [split for split in divisions if split not in kept]
    n_valleys = 0 if len(valleys) == 1 and _is_doubtful(sample, valleys[0], labels) else len(valleys)

    n_nodes = 2 * len(splits) + 1
    children, sizes = np.full((n_nodes, 2), -1), np.full(n_nodes, sample.masses.sum())
    is_valley, strengths = np.zeros(n_nodes, dtype=bool), np.full(n_nodes, np.nan)
    leaf = np.zeros(len(labels), dtype=np.intp)
    for order, split in enumerate(splits):
        progress(0.8 + 0.2 * order / len(splits))
        node = leaf[split.first[0]]
        children[node] = 2 * order + 1, 2 * order + 2
        is_valley[node], strengths[node] = order < n_valleys, _strength(sample.graph, split, labels)
        halves = sorted((split.first, split.second), key=lambda half: (-sample.masses[half].sum(), half[0]))
        for child, half in zip(children[node], halves, strict=True):
            leaf[half], sizes[child] = child, sample.masses[half].sum()
    # The vote, which tried many borders, has settled which side of ½ each strength is on.
    strengths = np.where(is_valley, np.maximum(strengths, 0.5), np.minimum(strengths, 0.5))
    return ClusterTree(children, sizes, is_valley, strengths, 1 + len(valleys) + len(kept)), leaf


def _merge_upwards(points: Floats, labels: Ints) -> list[_Split]:
    """Ward's tree over the clusters, from the root down."""
    splits, labels = [], labels.copy()
    for into, merged in ward(centroids(points, np.ones(len(points)), labels), np.bincount(labels).astype(np.float64)):
        splits.append(_Split(np.flatnonzero(labels == into), np.flatnonzero(labels == merged)))
        labels[splits[-1].second] = into
    return splits[::-1]


def _divide_downwards(sample: Sample, points: Floats, labels: Ints, at_least: int, progress: Progress) -> list[_Split]:
    """Divisions, the one that lowers the sum of squares most first.

    After the first few, each cluster is divided once before any is divided again, so that a user can split them all.
    """

    def division_of(members: Ints) -> list[_Split]:
        if np.ptp(sample.recorded[members], axis=0).max() <= RESOLUTION:
            return []
        is_second = np.zeros(len(points), dtype=bool)
        is_second[members] = halve(points[members])
        is_second = is_second[sample.lead[members]]
        first, second = members[~is_second], members[is_second]
        return [_Split(first, second, ward_cost(points[first], points[second]))] if len(first) and len(second) else []

    def by_gain(splits: list[_Split]) -> list[_Split]:
        return sorted(splits, key=lambda split: -split.gain)

    made: list[_Split] = []
    waiting = [split for label in range(labels.max() + 1) for split in division_of(np.flatnonzero(labels == label))]
    while waiting and (len(made) < MORE_CLUSTERS or len(made) + len(waiting) < at_least):
        progress(min(1, len(made) / max(MORE_CLUSTERS, at_least)))
        waiting = by_gain(waiting)
        newest = waiting[: 1 if len(made) < MORE_CLUSTERS else len(waiting)]
        made += newest
        halves = [half for split in newest for half in (split.first, split.second)]
        waiting = waiting[len(newest) :] + [split for half in halves for split in division_of(half)]
    return made + by_gain(waiting)


def _strength(graph: Graph, split: _Split, labels: Ints) -> float:
    """The evidence for a dip where the two halves come closest, on a scale where what a valley needs is ½."""
    first, second = sorted((split.first, split.second), key=len)
    ends = graph.closest(first, second)
    # Where a half is several clusters, the valley is between the two that meet.
    first, second = (half[labels[half] == labels[end]] for half, end in zip((first, second), ends, strict=True))
    evidence = valley_evidence(graph, first, second, ends, np.inf)
    return evidence / (evidence + evidence_needed(len(labels), int(labels.max())))


def _is_doubtful(sample: Sample, valley: _Split, labels: Ints) -> bool:
    """Whether a table's only valley should count as a division: it is weak, and the table has a tail.

    About one skewed cloud in a hundred has such a dip by chance. Two clusters of like size make a flat table.
    """
    is_weak = _strength(sample.graph, valley, labels) < CLEAR_STRENGTH
    return is_weak and flatness_of(sample.graph.points) < 0.5
