"""Mean shift on the neighbour graph: each point hops to a denser neighbour."""

import numpy as np

from ..numerics import squared_lengths
from ..types import Floats, Ints
from .knn_graph import Graph

_BLOCK_VALUES = 500_000


def climb(graph: Graph, k: int, sparseness: Floats) -> Ints:
    """Mean shift snapped to the data: hop to the denser mutual neighbour that is nearest to the neighbours' mean."""
    hop = np.arange(len(graph.points))
    reach = graph.reach(k)
    size = max(1, _BLOCK_VALUES // (k * graph.points.shape[1]))
    for start in range(0, len(hop), size):
        rows = slice(start, start + size)
        near = graph.neighbours[rows, :k]
        places = graph.points.take(near, axis=0)
        places -= np.einsum("ijk->ik", places)[:, None] / k
        uphill = (graph.squared[rows, :k] <= reach[near]) & (sparseness[near] < sparseness[rows, None])
        best = np.where(uphill, squared_lengths(places), np.inf).argmin(axis=1)
        hop[rows] = np.where(uphill.any(axis=1), near[np.arange(len(near)), best], hop[rows])
    return hop
