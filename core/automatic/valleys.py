"""The top of the tree: basins of attraction are joined unless a real valley lies between them."""

import math
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from ..numerics import compact, squared_lengths
from ..progress import Progress, ignore_progress, part_of
from ..scores import adjusted_rand
from ..types import Ints
from .graph import Graph, climb, path_ends
from .tuning import FEW, FIRST_SIZE, LADDER, NEARLY_ALL, SHARPENING_STEPS
from .valley_test import evidence_needed, valley_evidence

Border = tuple[int, int]
"""Two neighbouring points in different basins."""


@dataclass(frozen=True)
class Vote:
    labels: Ints
    k: int
    agreement: float
    """The share of the values of K that found as many clusters."""


def ladder(n_points: int) -> list[int]:
    """The values of K to try, up to a third of the points."""
    return sorted({max(1, min(round(rung * math.sqrt(n_points)), n_points // FEW)) for rung in LADDER})


def vote(graph: Graph, progress: Progress = ignore_progress) -> Vote:
    """The most typical answer of the values of K that find a valley, if most do.

    Only the smallest K can follow thin curves, so it is also enough that the two smallest agree.
    """
    ks = ladder(len(graph.points))[::-1]
    found = {k: valley_clusters(graph, k, part_of(progress, i / len(ks), (i + 1) / len(ks))) for i, k in enumerate(ks)}
    split = [k for k in ks if found[k].any()]
    finest = [found[k] for k in ks[-2:] if k in split]
    if 2 * len(split) > len(ks) or (len(finest) == 2 and adjusted_rand(*finest) > NEARLY_ALL):
        # The coarser half have no say, since a K larger than a cluster cannot see it.
        middle = median_low(found[k].max() for k in split)
        finer = [k for k in split if found[k].max() >= middle]
        k = max(finer, key=lambda k: math.fsum(adjusted_rand(found[k], found[other]) for other in finer))
    else:
        k = next(k for k in ks if k not in split)
    return Vote(found[k], k, sum(labels.max() == found[k].max() for labels in found.values()) / len(ks))


def valley_clusters(graph: Graph, k: int, progress: Progress = ignore_progress) -> Ints:
    """Climb with `k` neighbours, then join. The labels are codes from 0."""
    peak = path_ends(climb(graph, k))
    return _smoothed(graph, k, compact(_Joining(graph, k, peak, progress).settle(_borders(graph, k, peak))))


def _smoothed(graph: Graph, k: int, labels: Ints) -> Ints:
    """Basins have ragged borders, so each point takes the commonest label among its neighbours, a few times over."""
    points, n_clusters = np.arange(len(labels)), labels.max() + 1
    for _ in range(SHARPENING_STEPS):
        cells = points[:, None] * n_clusters + labels[graph.neighbours[:, :k]]
        votes = 2 * np.bincount(cells.ravel(), minlength=len(points) * n_clusters).reshape(-1, n_clusters)
        # A point's own label counts as a neighbour's, and breaks ties.
        votes[points, labels] += 3
        # A cluster much smaller than K would be outvoted, though it has passed the test.
        is_small = np.bincount(labels)[labels] <= k
        moved = np.where(is_small, labels, votes.argmax(axis=1))
        if len(np.unique(moved)) < n_clusters:
            break
        labels = moved
    return labels


def _borders(graph: Graph, k: int, peak: Ints) -> list[Border]:
    """The best link between each two basins that touch, best first: mutual links, then the densest and shortest."""
    sparseness = graph.sparseness(k)
    here, rank = np.nonzero(peak[graph.neighbours[:, :k]] != peak[:, None])
    there, squared = graph.neighbours[here, rank], graph.squared[here, rank]
    one_way = squared > graph.reach(k)[there]
    order = np.lexsort((np.maximum(sparseness[here], sparseness[there]) + squared, one_way))
    here, there = here[order], there[order]
    pairs = np.minimum(peak[here], peak[there]) * len(peak) + np.maximum(peak[here], peak[there])
    best = np.sort(np.unique(pairs, return_index=True)[1])
    return list(zip(here[best].tolist(), there[best].tolist(), strict=True))


class _Joining:
    """Clusters that grow from basins. Each is named by one of its points."""

    def __init__(self, graph: Graph, k: int, peak: Ints, progress: Progress) -> None:
        self.graph, self.k, self.progress = graph, k, progress
        self.reach = graph.reach(k)
        self.cluster = peak.copy()
        order = np.argsort(peak, kind="stable")
        names, starts = np.unique(peak[order], return_index=True)
        self.members: dict[int, Ints] = dict(zip(names.tolist(), np.split(order, starts[1:]), strict=True))
        self.n_basins = len(names)
        self.known: dict[tuple[Border, int, int], float] = {}

    def settle(self, borders: list[Border]) -> Ints:
        """Join until every valley that is left is real.

        The first pass asks for half the evidence, so that close cases are tested last, on whole clusters.
        """
        n = len(self.cluster)
        bar = evidence_needed(n) / 2
        while True:
            self._sweep(borders, bar)
            if len(self.members) == 1:
                return self.cluster
            needed = evidence_needed(n, len(self.members) - 1)
            if bar < needed:
                bar = needed
            elif untested := self._untested_gaps(borders):
                borders = borders + untested
            else:
                return self.cluster

    def _sweep(self, borders: list[Border], bar: float) -> None:
        apart: dict[int, set[int]] = {name: set() for name in self.members}
        for border in borders:
            a, b = self.cluster.item(border[0]), self.cluster.item(border[1])
            if a == b or b in apart[a]:
                continue
            if self._evidence(border, self.members[a], self.members[b]) >= bar:
                apart[a].add(b)
                apart[b].add(a)
                continue
            if len(self.members[a]) < len(self.members[b]):
                a, b = b, a
            self.cluster[self.members[b]] = a
            self.members[a] = np.concatenate([self.members[a], self.members.pop(b)])
            for other in apart[b]:
                apart[other].add(a)
                apart[a].add(other)

    def _evidence(self, border: Border, first: Ints, second: Ints) -> float:
        # Clusters only grow, so the same sizes at the same border are the same points.
        key = (border, len(first), len(second))
        if key not in self.known:
            self.progress(1 - len(self.members) / self.n_basins)
            graph, enough = self.graph, evidence_needed(len(self.cluster))
            evidence = valley_evidence(graph, first, second, border, enough)
            # A one-way link is between outskirts, with too few points to show a gap that is plain further in.
            is_one_way = squared_lengths(np.diff(graph.points[list(border)], axis=0)) > self.reach[list(border)].min()
            if evidence < enough and min(len(first), len(second)) >= max(FIRST_SIZE, self.k + 1) and is_one_way:
                inner = graph.facing(first, second)
                evidence = max(evidence, valley_evidence(graph, first, second, inner, enough))
            self.known[key] = evidence
        return self.known[key]

    def _untested_gaps(self, borders: list[Border]) -> list[Border]:
        """Each cluster's shortest link to another, if K was too small to cross it: a gap can be chance too."""
        graph, cluster = self.graph, self.cluster
        outside = cluster[graph.neighbours] != cluster[:, None]
        here = np.flatnonzero(outside.any(axis=1))
        rank = outside[here].argmax(axis=1)
        order = np.argsort(graph.squared[here, rank])
        shortest = order[np.sort(np.unique(cluster[here[order]], return_index=True)[1])]
        links = zip(here[shortest].tolist(), graph.neighbours[here, rank][shortest].tolist(), strict=True)
        tested = {frozenset((cluster.item(a), cluster.item(b))) for a, b in borders}
        return [(a, b) for a, b in links if frozenset((cluster.item(a), cluster.item(b))) not in tested]
