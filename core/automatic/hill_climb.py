"""Mean shift on the neighbour graph: each point hops to a denser neighbour."""

from dataclasses import dataclass

import numpy as np

from ..numerics import compact, members, slices, squared_lengths, totals
from ..run import StepState, Window, gather
from ..types import Floats, Ints
from .knn_graph import Graph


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
