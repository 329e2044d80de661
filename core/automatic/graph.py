"""The nearest-neighbour graph of a few thousand points, and mean shift on it: hops to a denser neighbour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics import compact, members, nearest_others, slices, squared_lengths, totals
from ..progress import Progress, ignore_progress
from ..run import StepState, Window, gather
from ..types import Floats, Ints
from .tuning import FEW, RESOLUTION, SIGNIFICANCE


@dataclass(frozen=True)
class Graph:
    points: Floats
    neighbours: Ints
    """For each point the others, nearest first."""
    squared: Floats
    """The squared distance to each of them."""

    def reach(self, k: int) -> Floats:
        """The squared radius that holds `k` neighbours, with room for the rounding of a distance measured twice."""
        return self.squared[:, k - 1] * (1 + RESOLUTION**2)

    def sparseness(self, k: int) -> Floats:
        """The mean squared distance to `k` neighbours, which is low where the density is high."""
        return self.squared[:, :k].mean(axis=1)

    def facing(self, first: Ints, second: Ints) -> tuple[int, int]:
        """A point of each of two groups, where the second comes nearest to the densest part of the first."""
        core = first[self.spacing[first].argmin()]
        there = second[squared_lengths(self.points[second] - self.points[core]).argmin()]
        return int(first[squared_lengths(self.points[first] - self.points[there]).argmin()]), int(there)

    def closest(self, first: Ints, second: Ints) -> tuple[int, int]:
        """The ends of the shortest link from one group to another, or the `facing` points if there is no link."""
        is_second = np.zeros(len(self.points), dtype=bool)
        is_second[second] = True
        lengths = np.where(is_second[self.neighbours[first]], self.squared[first], np.inf)
        row, rank = np.unravel_index(lengths.argmin(), lengths.shape)
        if np.isinf(lengths[row, rank]):
            return self.facing(first, second)
        return first.item(row), self.neighbours.item(first[row], rank)

    @cached_property
    def spacing(self) -> Floats:
        """The squared radius of a ball that holds a few neighbours."""
        return self.reach(min(FEW, self.squared.shape[1]))

    @cached_property
    def dispersion(self) -> float:
        """How much counts vary, as a share of what they would for independent points: from ½ to 1.

        Points on a lattice or placed by eye are more even than chance, so a shallower dip in them is real. It shows in
        their mean shift: the mean of K independent neighbours misses the point by 1/K of their mean squared distance.
        """
        near, squared = self.neighbours[:, : FEW + 1], self.squared[:, : FEW + 1]
        shifts = squared_lengths(self.points[near].mean(axis=1) - self.points)
        ratios = near.shape[1] * shifts / squared.mean(axis=1)
        # Slopes and edges raise the ratios. The mean decides, being 1 in any dimension, and the median measures, being
        # moved less by edges. Neighbours share their points, so a neighbourhood counts as one observation.
        if ratios.mean() + SIGNIFICANCE * np.sqrt(near.shape[1] / len(ratios)) >= 1:
            return 1.0
        return float(np.clip(np.median(ratios), 0.5, 1))


def neighbour_graph(points: Floats, k: int, progress: Progress = ignore_progress) -> Graph:
    """Link each of two or more distinct points to its `k` nearest others, or to all if there are fewer."""
    return Graph(points, *nearest_others(points, min(k, len(points) - 1), progress))


def path_ends(onward: Ints) -> Ints:
    """Where each index ends up by going `onward` until it stays."""
    while (onward != onward[onward]).any():
        onward = onward[onward]
    return onward


def climb(graph: Graph, k: int) -> Ints:
    """Mean shift snapped to the data: hop to the denser mutual neighbour that is nearest to the neighbours' mean."""
    misses = _misses(graph, k)
    points, best = np.arange(len(misses)), misses.argmin(axis=1)
    return np.where(np.isfinite(misses[points, best]), graph.neighbours[points, best], points)


def _misses(graph: Graph, k: int) -> Floats:
    """Each neighbour's squared distance from the neighbours' mean; infinite unless it is mutual and denser."""
    near, sparseness = graph.neighbours[:, :k], graph.sparseness(k)
    misses = np.empty(near.shape)
    for rows in slices(len(near), k):
        places = graph.points.take(near[rows], axis=0)
        places -= np.einsum("ijk->ik", places)[:, None] / k
        misses[rows] = squared_lengths(places)
    uphill = (graph.squared[:, :k] <= graph.reach(k)[near]) & (sparseness[near] < sparseness[:, None])
    return np.where(uphill, misses, np.inf)


@dataclass(frozen=True)
class Slopes:
    """What it takes to climb again, within the clusters of any cut."""

    start: StepState
    guide: Ints
    """The point that each distinct row follows."""
    source: Ints
    """The distinct row that each point was drawn from."""
    neighbours: Ints
    misses: Floats
    sparseness: Floats

    @classmethod
    def of(cls, graph: Graph, k: int, start: StepState, guide: Ints, source: Ints) -> "Slopes":
        return cls(start, guide, source, graph.neighbours[:, :k].copy(), _misses(graph, k), graph.sparseness(k))

    def steps(self, labels: Ints) -> list[StepState]:
        """Hops that stay within each point's cluster, then one step that carries every peak to its cluster's mode."""
        points, k = np.arange(len(labels)), self.neighbours.shape[1]
        is_inside = labels[self.neighbours] == labels[:, None]
        misses = np.where(is_inside, self.misses, np.inf)
        best = misses.argmin(axis=1)
        hop = np.where(np.isfinite(misses[points, best]), self.neighbours[points, best], points)
        states, at = [self.start], self.guide
        while len(states) == 1 or (hop[at] != at).any():
            landed = hop[at]
            parent = compact(landed)
            at = landed[members(parent)]
            places = self.start.places[self.source[at]]
            states.append(StepState(places, totals(parent, states[-1].masses), parent, Window(k=k, statistic="hop")))
        # Neighbours in other clusters add nothing to the density, or the mode of a sparse group would be on its border.
        densest_first = np.argsort(-(is_inside.mean(axis=1) ** 2) / self.sparseness, kind="stable")
        mode = densest_first[np.unique(labels[densest_first], return_index=True)[1]]
        modes = self.start.places[self.source[mode[labels[at]]]]
        return [*states, gather(modes, states[-1].masses, Window(k=k, statistic="join"))]
