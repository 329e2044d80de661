"""Grow the tree on the sample: merge the valleys' clusters upwards, divide them downwards, and choose the cut."""

from dataclasses import dataclass

import numpy as np

from ..numerics import centroids
from ..progress import Progress, part_of
from ..scores import silhouette_samples, silhouettes
from ..types import Bools, Floats, Ints
from .division import halve, sharpen, ward, ward_cost
from .knn_graph import Graph
from .prepare import tame, untied
from .reference import has_groups
from .tree import ClusterTree
from .tuning import FIRST_SIZE, MORE_CLUSTERS, MOST, PLAIN_SILHOUETTE, RESOLUTION, SAMPLE_SIZE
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
    kept = _worth_keeping(sample, labels, divisions[:MORE_CLUSTERS], part_of(progress, 0.4, 0.8))
    splits = valleys + kept + [split for split in divisions if split not in kept]

    n_nodes = 2 * len(splits) + 1
    children, sizes = np.full((n_nodes, 2), -1), np.full(n_nodes, sample.masses.sum())
    is_valley, strengths = np.zeros(n_nodes, dtype=bool), np.full(n_nodes, np.nan)
    leaf = np.zeros(len(labels), dtype=np.intp)
    for order, split in enumerate(splits):
        progress(0.8 + 0.2 * order / len(splits))
        node = leaf[split.first[0]]
        children[node] = 2 * order + 1, 2 * order + 2
        is_valley[node], strengths[node] = order < len(valleys), _strength(sample.graph, split, labels)
        halves = sorted((split.first, split.second), key=lambda half: (-sample.masses[half].sum(), half[0]))
        for child, half in zip(children[node], halves, strict=True):
            leaf[half], sizes[child] = child, sample.masses[half].sum()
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


def _worth_keeping(sample: Sample, labels: Ints, divisions: list[_Split], progress: Progress) -> list[_Split]:
    """The divisions up to the best Silhouette of the sharpened points, in those clusters that hold groups."""
    # Ties must be spread here, or cutting between every two values would score best.
    points, some = sample.graph.points, slice(SAMPLE_SIZE // 2)
    sizes, within = np.bincount(labels), [labels.item(split.first[0]) for split in divisions]
    verdicts: dict[int, bool] = {}

    def holds_groups(label: int) -> bool:
        if label not in verdicts:
            told = part_of(progress, len(verdicts) / len(set(within)), (len(verdicts) + 1) / len(set(within)))
            members = (labels == label) & ~sample.is_outlier
            verdicts[label] = has_groups(points[members], is_whole=len(sizes) == 1, progress=told)
        return verdicts[label]

    cuts = [labels]
    for split in divisions:
        cuts.append(cuts[-1].copy())
        cuts[-1][split.second] = cuts[-1].max() + 1
    sharpened = sharpen(tame(points[some]), labels[some])
    scores = np.nan_to_num(silhouettes(sharpened, [cut[some] for cut in reversed(cuts)])[::-1], nan=-1)
    # Peeling off a few remote rows scores well but says little, so groups among most of the rows are always shown.
    largest = int(sizes.argmax())
    if sizes[largest] > MOST * len(labels) and largest in within and holds_groups(largest):
        scores[: within.index(largest) + 1] = -np.inf
    best = int(scores.argmax())
    if not best:
        return []

    cut = cuts[best]
    plainness = silhouette_samples(sharpened, cut[some])
    # Small pieces look plain by chance, and so do any in a table that has no valley at all.
    can_be_plain = (np.bincount(cut[some], minlength=cut.max() + 1)[cut] >= FIRST_SIZE) & (len(sizes) > 1)

    def is_plain(label: int) -> bool:
        return bool(can_be_plain[labels == label].all() and plainness[labels[some] == label].mean() > PLAIN_SILHOUETTE)

    passed = {label for label in sorted(set(within[:best])) if is_plain(label) or holds_groups(label)}
    return [split for split, label in zip(divisions[:best], within, strict=False) if label in passed]


def _strength(graph: Graph, split: _Split, labels: Ints) -> float:
    """The evidence for a dip where the two halves come closest, on a scale where what a valley needs is ½."""
    first, second = sorted((split.first, split.second), key=len)
    ends = graph.closest(first, second)
    # Where a half is several clusters, the valley is between the two that meet.
    first, second = (half[labels[half] == labels[end]] for half, end in zip((first, second), ends, strict=True))
    evidence = valley_evidence(graph, first, second, ends, np.inf)
    strength = evidence / (evidence + evidence_needed(len(labels), int(labels.max())))
    # The vote, which tried many borders, has settled which side of ½ this is on.
    return max(strength, 0.5) if labels[ends[0]] != labels[ends[1]] else min(strength, 0.5)
