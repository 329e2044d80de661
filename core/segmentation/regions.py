"""From each pixel's mode to connected segments (Comaniciu and Meer's grouping)."""

import numpy as np

from ..numerics import centroids, compact, squared_lengths, totals
from ..types import Floats, Ints

_ALIKE = 0.4
"""Neighbouring pixels are in one segment if the colours of their modes are within this many bandwidths."""


def find_segments(pixels: Ints, mode_of: Ints, colours: Floats, smallest: float) -> Ints:
    """A code for each pixel. `colours` are those of the modes, in bandwidths.

    A segment of fewer than `smallest` pixels joins the neighbour that is most like it, if it has any.
    """
    first, second = _neighbours(pixels)
    is_alike = mode_of[first] == mode_of[second]
    unsure = np.flatnonzero(~is_alike)
    gaps = colours.take(mode_of[first[unsure]], axis=0) - colours.take(mode_of[second[unsure]], axis=0)
    is_alike[unsure] = squared_lengths(gaps) <= _ALIKE**2
    codes = _components(len(pixels), first[is_alike], second[is_alike])
    sizes, means = totals(codes, None), centroids(colours.take(mode_of, axis=0), np.ones(len(codes)), codes)
    return _absorb_small(sizes, means, codes[first[~is_alike]], codes[second[~is_alike]], smallest)[codes]


def _neighbours(pixels: Ints) -> tuple[Ints, Ints]:
    """Each pair of pixels that share a side."""
    grid = np.full(pixels.max(axis=0)[::-1] + 2, -1)
    x, y = pixels.T
    grid[y, x] = np.arange(len(pixels))
    first, second = np.tile(np.arange(len(pixels)), 2), np.concatenate([grid[y, x + 1], grid[y + 1, x]])
    return first[second >= 0], second[second >= 0]


def _components(n_nodes: int, first: Ints, second: Ints) -> Ints:
    """Codes from 0 that are equal for nodes that the edges connect."""
    roots = np.arange(n_nodes)
    while (is_open := first != second).any():
        first, second = first[is_open], second[is_open]
        roots[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(roots, higher := roots.take(roots)):
            roots = higher
        first, second = roots.take(first), roots.take(second)
    return compact(roots)


def _absorb_small(sizes: Floats, means: Floats, first: Ints, second: Ints, smallest: float) -> Ints:
    """The segment that each region ends in, given the pairs of regions that touch."""
    codes = np.arange(len(sizes))
    own, other = np.r_[first, second], np.r_[second, first]
    # The smallest go first, so that specks gather into a detail before the detail is judged.
    limit = 2.0
    while (is_open := (own != other) & (sizes[own] < smallest)).any():
        own, other = np.divmod(np.unique(own[is_open] * len(sizes) + other[is_open]), len(sizes))
        limit = min(2 * limit, smallest)
        small, beside = own[sizes[own] < limit], other[sizes[own] < limit]
        order = np.lexsort((squared_lengths(means[small] - means[beside]), small))
        best = order[np.flatnonzero(np.diff(small[order], prepend=-1))]
        parent = _components(len(sizes), small[best], beside[best])
        sizes, means = totals(parent, sizes), centroids(means, sizes, parent)
        codes, own, other = parent[codes], parent[own], parent[other]
    return codes
