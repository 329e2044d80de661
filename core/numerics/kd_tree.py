"""Skipping distant pairs with the leaves of a k-d tree: each query meets only the leaves whose boxes are in reach.

The queries that meet a leaf are dealt into tiles of one shape, so that many tiles are a single batched matrix product.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..types import Floats, Ints
from .distances import TILE, Tile
from .threads import shared_map

Result = TypeVar("Result")

_LARGEST_PRODUCT = 2**18
"""Multiplications in one tile. OpenBLAS would share a larger product among threads, which then compete with ours."""
_BINS = 128
_LEVELS = 255
"""A squared gap is counted in this many parts of the squared reach, so that 200 columns add up within 16 bits."""
_WIDEST = 100
"""The radius of a leaf, in units, beyond which a matrix product would lose too many digits."""


@dataclass(frozen=True)
class Tiles:
    """Tile i is the queries `rows[i]` against the members of the leaf `leaves[i]`. Lengths are in units."""

    leaves: Ints
    rows: Ints
    """A short tile is filled up with the number one past the last query."""
    squared: Tile
    """The distances: tiles x queries x members. They may be overwritten."""
    offsets: Tile
    """From each query to its leaf's centre: columns x tiles x queries. In a wide leaf, on to each member."""
    is_wide: bool


class Leaves:
    """Fixed points, ready to be measured against the queries within `reach` units of them."""

    def __init__(self, points: Floats, unit: float, reach: float, precision: Any = np.float32) -> None:
        self._points, self._unit = np.ascontiguousarray(points), unit
        count, n_columns = points.shape
        rows = _split(self._points, int(np.log2(max(1, min(count / 24, 3 * count**0.5)))))
        members = np.ascontiguousarray(points.T).take(rows, axis=1)
        low, high = _cheapest_level(members, reach * unit)
        self.rows = rows.reshape(low.shape[1], -1)
        """The members of each leaf. To make the leaves equal in size, a few points appear twice."""
        members = members.reshape(n_columns, *self.rows.shape)
        self._edges, self._gaps = _tabulate_gaps(low, high, reach * unit * (1 + 1e-6))
        self._centres = members.mean(axis=2)
        members -= self._centres[:, :, None]
        members /= unit
        squares = np.einsum("ijk,ijk->jk", members, members)
        self._is_wide = ~(squares.max(axis=1) + reach**2 <= _WIDEST**2)
        members[:, self._is_wide] = squares[self._is_wide] = 0
        self._right = np.empty((len(self.rows), n_columns + 2, self.rows.shape[1]), dtype=precision)
        self._right[:, :-2], self._right[:, -2], self._right[:, -1] = members.transpose(1, 0, 2), 1, squares

    @property
    def offsets_and_ones(self) -> Tile:
        """From each leaf's centre to its members, and then a 1: leaves x members x (columns + 1)."""
        return self._right[:, :-1].transpose(0, 2, 1)

    def pairs(self, queries: Floats) -> int:
        """How many distances `visit` would need."""
        return int(np.count_nonzero(self._in_reach(queries.T))) * self.rows.shape[1]

    def visit(self, queries: Floats, use: Callable[[Tiles], Result]) -> Iterator[Result]:
        """What `use` makes of each batch of tiles, in a fixed order. It may be called from another thread."""
        columns = np.ascontiguousarray(queries.T)
        return shared_map(lambda batch: use(self._measure(columns, *batch)), self._batches(columns))

    def _in_reach(self, columns: Floats) -> np.ndarray:
        total = np.zeros((columns.shape[1], len(self.rows)), dtype=np.uint16)
        for column, edges, gaps in zip(columns, self._edges, self._gaps, strict=True):
            total += gaps.take(edges.searchsorted(column), axis=0)
        return total < _LEVELS

    def _batches(self, columns: Floats) -> Iterator[tuple[Ints, Ints, bool]]:
        (n_columns, count), (n_leaves, n_members) = columns.shape, self.rows.shape
        size, widest = 32 * TILE // n_leaves, min(64, max(16, _LARGEST_PRODUCT // self._right[0].size))
        for start in range(0, count, size):
            pairs = np.flatnonzero(self._in_reach(columns[:, start : start + size]))
            if not len(pairs):
                continue
            # The leaves are a power of two, and NumPy sorts 16-bit keys by counting.
            leaves = (pairs & n_leaves - 1).astype(np.uint16)
            rows = start + (pairs.take(leaves.argsort(kind="stable")) >> n_leaves.bit_length() - 1)
            owners, dealt = _deal(rows, np.bincount(leaves), count, widest)
            is_wide = self._is_wide[owners]
            for wide, chosen in ((False, ~is_wide), (True, is_wide)) if is_wide.any() else ((False, slice(None)),):
                some_owners, some_dealt = owners[chosen], dealt[chosen]
                step = 1 + 6 * TILE // (dealt.shape[1] * n_members * (2 * n_columns if wide else 1))
                for at in range(0, len(some_owners), step):
                    yield some_owners[at : at + step], some_dealt[at : at + step], wide

    def _measure(self, columns: Floats, leaves: Ints, rows: Ints, is_wide: bool) -> Tiles:
        here = columns.take(np.where(rows < columns.shape[1], rows, rows[:, :1]), axis=1)
        if is_wide:
            members = np.ascontiguousarray(self._points[self.rows[leaves]].transpose(2, 0, 1))
            gaps = (members[:, :, None] - here[..., None]) / self._unit
            return Tiles(leaves, rows, np.einsum("i...,i...->...", gaps, gaps), gaps, is_wide)
        np.subtract(self._centres.take(leaves, axis=1)[:, :, None], here, out=here)
        here /= self._unit
        offsets = here.astype(self._right.dtype, copy=False)
        left = np.empty((len(here) + 2, *rows.shape), dtype=offsets.dtype)
        np.multiply(offsets, 2, out=left[:-2])
        np.einsum("ijk,ijk->jk", offsets, offsets, out=left[-2])
        left[-1] = 1
        return Tiles(leaves, rows, left.transpose(1, 2, 0) @ self._right.take(leaves, axis=0), offsets, is_wide)


def _split(points: Floats, depth: int) -> Ints:
    """The rows of 2^depth equal parts, each halved in turn along its widest column."""
    count, n_columns = points.shape
    slots = -(-count >> depth) << depth
    rows = (np.arange(slots) * count // slots)[None]
    for _ in range(depth):
        n_parts, size = rows.shape
        some = points.take(rows[:, :: 1 + size // 32].T, axis=0)
        some -= some.sum(axis=0) / len(some)
        widest = np.einsum("ijk,ijk->jk", some, some).argmax(axis=1)
        order = points.take(rows * n_columns + widest[:, None]).argpartition(size // 2, axis=1)
        order += np.arange(0, slots, size)[:, None]
        rows = rows.take(order).reshape(2 * n_parts, -1)
    return rows


def _cheapest_level(members: Floats, reach: float) -> tuple[Floats, Floats]:
    """The boxes of the level of the tree that costs least. Smaller leaves skip more pairs, but each has a price."""
    n_columns, n_leaves, size = members.shape
    low, high = members.min(axis=2), members.max(axis=2)
    probes = members[:, :: 1 + n_leaves // 16, :1]
    levels: list[tuple[float, Floats, Floats]] = []
    while 32 * size * (n_columns + 2) <= _LARGEST_PRODUCT or not levels:
        gaps = np.maximum(low[:, None] - probes, probes - high[:, None]).clip(0, np.inf)
        n_near = np.count_nonzero(np.einsum("ijk,ijk->jk", gaps, gaps) <= reach**2) / probes.shape[1]
        levels.append((n_near * (size + 20 + 3 * n_columns) + low.size / 15, low, high))
        if low.shape[1] == 1:
            break
        low, high, size = np.minimum(low[:, ::2], low[:, 1::2]), np.maximum(high[:, ::2], high[:, 1::2]), 2 * size
    return min(levels, key=lambda level: level[0])[1:]


def _tabulate_gaps(low: Floats, high: Floats, reach: float) -> tuple[Floats, np.ndarray]:
    """Cut each column into bins. Their edges, and the squared gap from each bin to each box, rounded down."""
    ends = np.sort(np.hstack([low, high]), axis=1)
    # Even steps across the boxes serve the sparse stretches, where few boxes end.
    first, last = ends[:, :1] - reach, ends[:, -1:] + reach
    edges = np.sort(np.hstack([ends[:, :: 1 + ends.shape[1] // _BINS], first + (last - first) * np.linspace(0, 1, 17)]))
    beyond = np.full((len(edges), 1), np.inf)
    walls = np.hstack([-beyond, edges, beyond])[:, :, None]
    gaps = np.maximum(low[:, None] - walls[:, 1:], walls[:, :-1] - high[:, None]).clip(0, 1.001 * reach) / reach
    return edges, (gaps * gaps * _LEVELS).astype(np.uint16)


def _deal(rows: Ints, counts: Ints, filler: int, widest: int) -> tuple[Ints, Ints]:
    """Cut `rows`, which are `counts` for each leaf in turn, into tiles. The leaf of each tile, and its rows."""
    typical = len(rows) / np.count_nonzero(counts)
    width = int(min(typical + 0.9, 3 * typical**0.5, widest))
    n_tiles = -(-counts // width)
    spare = n_tiles * width - counts
    dealt = np.full(n_tiles.sum() * width, filler)
    dealt[np.arange(len(rows)) + np.repeat(spare.cumsum() - spare, counts)] = rows
    return np.repeat(np.arange(len(counts)), n_tiles), dealt.reshape(-1, width)
