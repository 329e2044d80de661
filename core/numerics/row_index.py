"""The nearest of many fixed rows, found through an inverted file: each query meets only the rows around one pivot.

A small table is searched whole, so its neighbours are exact. In a large one a few may be missed for others that are
nearly as close.
"""

from collections.abc import Iterator

import numpy as np

from ..progress import Progress
from ..types import Floats, Ints
from .distances import Distances, slices, squared_distances
from .neighbour_search import nearest
from .sampling import sample_rows

_OVERLAP = 3
"""Each row is listed under this many of its nearest pivots, so that a query near a cell's wall sees both sides."""
_ADJACENT = 24
"""They are looked for among this many pivots around the nearest."""
_LEAST_LISTED = (64, 1024)
"""A list is topped up to a length in this range. It grows with the columns, since cells then have more walls."""


class RowIndex:
    def __init__(self, rows: Floats, *, rough: bool = False) -> None:
        """The rows must be distinct. A `rough` index keeps its lists short in any number of columns."""
        self._rows = rows
        self._least = _LEAST_LISTED[0] if rough else int(np.clip(16 * rows.shape[1] ** 2, *_LEAST_LISTED))
        self._pivots = rows[sample_rows(len(rows), 1 if len(rows) <= self._least else int(np.sqrt(len(rows))))]
        self._lists = self._list_rows()

    def _list_rows(self) -> list[Ints]:
        pivots = self._pivots
        cells = _by_code(nearest(self._rows, pivots), len(pivots))
        around = [squared_distances(pivots, pivot).argsort(kind="stable") for pivot in pivots]
        chosen = np.concatenate([self._nearest_pivots(*each) for each in zip(cells, around, strict=True)])
        rows, sizes = np.concatenate(cells).repeat(chosen.shape[1]), np.array([len(cell) for cell in cells])
        lists = [rows[entries] for entries in _by_code(chosen.ravel(), len(pivots))]
        for at, order in enumerate(around):
            if len(lists[at]) < self._least:
                enough = order[: sizes[order].cumsum().searchsorted(self._least) + 1]
                lists[at] = np.unique(np.concatenate([lists[at], *(cells[each] for each in enough)]))
        return lists

    def _nearest_pivots(self, cell: Ints, around: Ints) -> Ints:
        adjacent = self._pivots[around[:_ADJACENT]]
        distances = Distances(adjacent, adjacent[0])
        squared = distances.rough(distances.prepare(self._rows.take(cell, axis=0)))
        chosen = np.empty((len(cell), min(_OVERLAP, len(adjacent))), dtype=np.intp)
        for column in chosen.T:
            column[:] = squared.argmin(axis=1)
            squared[np.arange(len(cell)), column] = np.inf
        return around[chosen]

    def cells(self, queries: Floats, progress: Progress) -> Iterator[tuple[Ints, Ints]]:
        """Some of the queries, and the rows among which their neighbours are to be sought."""
        done = 0
        for some, listed in zip(_by_code(nearest(queries, self._pivots), len(self._pivots)), self._lists, strict=True):
            for part in slices(len(some), 4):
                progress(done / len(queries))
                yield some[part], listed
                done += len(some[part])

    def neighbours(self, queries: Floats, listed: Ints, k: int) -> tuple[Ints, Floats]:
        """Up to `k` of the `listed` rows for each query, nearest first, and their squared distances."""
        k, depth = min(k, len(listed)), max(1, int(np.sqrt(len(listed) / k) / 2))
        rows = self._rows.take(np.resize(listed, -(-len(listed) // depth) * depth), axis=0)
        # Measuring from a row near the queries keeps the digits that tell their neighbours apart.
        distances = Distances(rows, rows[squared_distances(rows, queries[0]).argmin()])
        prepared = distances.prepare(queries)
        found, least = np.empty((len(queries), k), dtype=np.intp), np.empty((len(queries), k))
        for tile in slices(len(queries), len(rows) // 4):
            squared = distances.rough(prepared[tile])
            squared[:, len(listed) :] = np.inf
            found[tile], least[tile] = _smallest(squared, k, depth)
        order = least.argsort(axis=1)
        return listed[np.take_along_axis(found, order, 1)], np.take_along_axis(least, order, 1).clip(0)


def _smallest(values: Floats, k: int, depth: int) -> tuple[Ints, Floats]:
    """The columns of each row's `k` smallest values, and those values.

    They lie in the `k` groups of `depth` columns that have the smallest minima. A minimum costs less than a partition.
    """
    n_rows, width = values.shape
    if k == 1:
        best = values.argmin(axis=1)[:, None]
        return best, np.take_along_axis(values, best, 1)
    groups = values.reshape(n_rows, depth, -1).min(axis=1).argpartition(k - 1, axis=1)[:, None, :k]
    columns = (groups + np.arange(0, width, width // depth)[:, None]).reshape(n_rows, -1)
    candidates = values.take(columns + np.arange(0, values.size, width)[:, None])
    best = candidates.argpartition(k - 1, axis=1)[:, :k] + np.arange(0, columns.size, columns.shape[1])[:, None]
    return columns.take(best), candidates.take(best)


def _by_code(codes: Ints, count: int) -> list[Ints]:
    """The positions of each code. NumPy sorts 16-bit keys by counting."""
    order = codes.astype(np.min_scalar_type(count)).argsort(kind="stable")
    return np.split(order, np.bincount(codes, minlength=count).cumsum()[:-1])
