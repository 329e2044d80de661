"""A map of basins. Asking where a start ends is costly, so a coarse grid is refined only along the borders."""

from collections.abc import Callable

import numpy as np

from ..types import Bools, Floats, Ints

HALVINGS = 4
"""The first grid has every 16th node, so an axis must have a multiple of 16 nodes, and one more."""


def map_basins(label_of: Callable[[Floats], Ints], x: Floats, y: Floats, rows: Floats, labels: Ints) -> Ints:
    """The label at each `[i, j]` of two evenly spaced, rising axes.

    `rows` are places whose `labels` are known. They reveal basins that lie between the nodes of a coarse grid, and
    each gives its label to the node nearest to it.
    """
    places = (rows - [x[0], y[0]]) / [x[1] - x[0], y[1] - y[0]]
    is_inside = ((places >= 0) & (places < [len(x) - 1, len(y) - 1])).all(axis=1)
    places, labels = places[is_inside], labels[is_inside]

    def ask(stride: int, is_wanted: Bools) -> Ints:
        i, j = np.nonzero(is_wanted)
        return label_of(np.column_stack([x[i * stride], y[j * stride]])) if len(i) else i

    stride = 2**HALVINGS
    shape = len(x[::stride]), len(y[::stride])
    grid = ask(stride, np.ones(shape, dtype=bool)).reshape(shape)
    while stride > 1:
        corner = grid[:-1, :-1]
        is_mixed = (corner != grid[1:, :-1]) | (corner != grid[:-1, 1:]) | (corner != grid[1:, 1:])
        cells = (places / stride).astype(np.intp)
        is_mixed[tuple(cells[corner[tuple(cells.T)] != labels].T)] = True
        stride //= 2
        grid = grid.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        is_wanted = _new_nodes(is_mixed)
        grid[is_wanted] = ask(stride, is_wanted)
    grid[tuple(places.round().astype(np.intp).T)] = labels
    return grid


def _new_nodes(is_split: Bools) -> Bools:
    """The nodes that halving some cells adds: the middle of each, and of its sides."""
    nodes = np.zeros(2 * np.array(is_split.shape) + 1, dtype=bool)
    for part in (nodes[1::2, 1::2], nodes[:-1:2, 1::2], nodes[2::2, 1::2], nodes[1::2, :-1:2], nodes[1::2, 2::2]):
        part |= is_split
    return nodes
