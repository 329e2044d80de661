"""Skipping distant pairs with the leaves of a k-d tree: each query meets only the leaves whose boxes are in reach.

The queries that meet a leaf are dealt into tiles of one shape, so that many tiles are a single batched matrix product.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..types import Floats, Ints
from .distances import TILE, Tile, squared_lengths
from .threads import shared_map

Result = TypeVar("Result")

_LARGEST_PRODUCT = 2**18
"""Multiplications in one tile. OpenBLAS would share a larger product among threads, which then compete with ours."""
_MOST_AXES = 16
_BINS = (128, 512)
"""Along each axis. Finer ones rule out more leaves, which pays for their table if the leaves are large."""
_LEVELS = 255
"""A squared gap is counted in this many parts of the squared reach."""
_REMOTE = 1e15
"""In units. Single precision can still hold its square."""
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
        count, n_columns = points.shape
        self._columns, self._unit = np.ascontiguousarray(points.T), unit
        self._axes = _main_axes(self._columns[:, :: 1 + count // 1024]) / unit
        turned = self._axes @ self._columns
        rows = _split(np.ascontiguousarray(turned.T), int(np.log2(max(1, min(count / 16, 5 * count**0.5)))))
        low, high = _cheapest_level(turned.take(rows, axis=1), reach, n_columns)
        self.rows = rows.reshape(low.shape[1], -1)
        """The members of each leaf. To make the leaves equal in size, a few points appear twice."""
        members = self._columns.take(self.rows, axis=1)
        # Turning rounds each coordinate by as much as the largest.
        slack = 1e-15 * n_columns * np.abs(members).max(axis=0).max(axis=1) / unit
        self._gaps = _GapTable(
            low - slack, high + slack, reach * (1 + 1e-6), int(np.clip(self.rows.shape[1] * 3, *_BINS))
        )
        self._centres = members.mean(axis=2)
        members -= self._centres[:, :, None]
        members /= unit
        squares = np.einsum("ijk,ijk->jk", members, members)
        self._is_wide = ~(squares.max(axis=1) + reach**2 <= _WIDEST**2)
        self._has_wide = bool(self._is_wide.any())
        members[:, self._is_wide] = squares[self._is_wide] = 0
        self._right = np.empty((len(self.rows), n_columns + 2, self.rows.shape[1]), dtype=precision)
        self._right[:, :-2], self._right[:, -2], self._right[:, -1] = 2 * members.transpose(1, 0, 2), 1, squares

    @property
    def offsets_and_ones(self) -> Tile:
        """From each leaf's centre to its members, and then a 1: leaves x members x (columns + 1)."""
        offsets = self._right[:, :-1].transpose(0, 2, 1).copy()
        offsets[:, :, :-1] /= 2
        return offsets

    def narrow(self, share: float) -> None:
        """From now on, visit only the leaves whose boxes are within this share of the reach."""
        self._gaps.limit = round(_LEVELS * share**2)

    def pairs(self, queries: Floats) -> int:
        """How many distances `visit` would need."""
        return int(np.count_nonzero(self._gaps.in_reach(self._turn(queries.T)))) * self.rows.shape[1]

    def visit(self, queries: Floats, use: Callable[[Tiles], Result]) -> Iterator[Result]:
        """What `use` makes of each batch of tiles, in a fixed order. It may be called from another thread."""
        columns = np.ascontiguousarray(queries.T)
        return shared_map(lambda batch: use(self._measure(columns, *batch)), self._batches(self._turn(columns)))

    def _turn(self, columns: Floats) -> Floats:
        # As a matrix product this would wake OpenBLAS's threads, which then keep the other core busy for a while.
        return np.einsum("ij,jk->ik", self._axes, columns)

    def _batches(self, turned: Floats) -> Iterator[tuple[Ints, Ints, bool]]:
        count, (n_leaves, n_terms, n_members) = turned.shape[1], self._right.shape
        size, widest = 32 * TILE // n_leaves, min(64, max(16, _LARGEST_PRODUCT // (n_terms * n_members)))
        for start in range(0, count, size):
            is_near = self._gaps.in_reach(turned[:, start : start + size])
            pairs = np.flatnonzero(is_near)
            # The leaves are a power of two.
            owners, dealt = _deal(pairs & n_leaves - 1, start + (pairs >> n_leaves.bit_length() - 1), count, widest)
            kinds = [(owners, dealt, False)]
            if self._has_wide and (is_wide := self._is_wide[owners]).any():
                kinds = [(owners[~is_wide], dealt[~is_wide], False), (owners[is_wide], dealt[is_wide], True)]
            for leaves, rows, wide in kinds:
                step = 1 + 16 * TILE // ((rows.shape[1] + n_terms) * n_members * (2 * n_terms if wide else 1))
                for at in range(0, len(leaves), step):
                    yield leaves[at : at + step], rows[at : at + step], wide

    def _measure(self, columns: Floats, leaves: Ints, rows: Ints, is_wide: bool) -> Tiles:
        here = columns.take(np.where(rows < columns.shape[1], rows, rows[:, :1]), axis=1)
        if is_wide:
            gaps = (self._columns.take(self.rows[leaves], axis=1)[:, :, None] - here[..., None]) / self._unit
            return Tiles(leaves, rows, np.einsum("i...,i...->...", gaps, gaps), gaps, is_wide)
        left = np.empty((len(here) + 2, *rows.shape), dtype=self._right.dtype)
        offsets = left[:-2]
        np.subtract(self._centres.take(leaves, axis=1)[:, :, None], here, out=here)
        here *= 1 / self._unit
        # The table of gaps lets some very distant queries through, whose squares would overflow.
        here.clip(-_REMOTE, _REMOTE, out=offsets, casting="same_kind")
        np.einsum("ijk,ijk->jk", offsets, offsets, out=left[-2])
        left[-1] = 1
        return Tiles(leaves, rows, left.transpose(1, 2, 0) @ self._right.take(leaves, axis=0), offsets, is_wide)


class _GapTable:
    """Each axis is cut into bins, with the squared gap from each bin to each box, rounded down."""

    def __init__(self, low: Floats, high: Floats, reach: float, n_bins: int) -> None:
        # Beyond the bulk of the boxes, the outer bins reach to infinity.
        few = low.shape[1] // 32
        first, last = np.sort(high, axis=1)[:, few, None], np.sort(low, axis=1)[:, -1 - few, None]
        self._first = np.minimum(first, last) - 1.5 * reach
        self._width, self._last = (np.abs(last - first) + 3 * reach) / n_bins, n_bins - 1
        walls = (self._first + self._width * np.r_[-np.inf, 1:n_bins, np.inf])[:, :, None]
        scale = _LEVELS**0.5 / reach
        gaps = np.maximum(low[:, None] - walls[:, 1:], walls[:, :-1] - high[:, None])
        gaps *= scale
        gaps.clip(0, 16, out=gaps)
        self._table = np.square(gaps, out=gaps).astype(np.uint16).reshape(-1, low.shape[1])
        self.limit = _LEVELS
        self._starts = n_bins * np.arange(len(low))[:, None]

    def in_reach(self, turned: Floats) -> np.ndarray:
        """For each query and box, whether they may be in reach of each other."""
        bins = ((turned - self._first) / self._width).clip(0, self._last).astype(np.intp) + self._starts
        if bins.size * self._table.shape[1] <= 4 * TILE:
            return self._table.take(bins, axis=0).sum(axis=0, dtype=np.uint16) < self.limit
        total = self._table.take(bins[0], axis=0)
        for axis in bins[1:]:
            total += self._table.take(axis, axis=0)
        return total < self.limit


def _main_axes(columns: Floats) -> Floats:
    """Principal axes as rows. Boxes along them are tighter, and a few of them hold most of each distance."""
    columns = columns - np.sort(columns, axis=1)[:, [columns.shape[1] // 2]]
    lengths = np.sqrt(squared_lengths(columns.T))
    # Far points count as if they were at a typical distance.
    clipped = columns / np.maximum(lengths, np.median(lengths) or 1.0)
    axes = np.linalg.eigh(clipped @ clipped.T)[1].T[-_MOST_AXES:]
    return axes * np.copysign(1, axes.sum(axis=1, keepdims=True))


def _split(points: Floats, depth: int) -> Ints:
    """The rows of 2^depth equal parts, each halved in turn along its widest column."""
    count, n_columns = points.shape
    slots = -(-count >> depth) << depth
    rows = (np.arange(slots) * count // slots)[None]
    for _ in range(depth):
        n_parts, size = rows.shape
        some = points.take(rows[:, :: 1 + size // 16].T, axis=0)
        some -= some.sum(axis=0) / len(some)
        widest = np.einsum("ijk,ijk->jk", some, some).argmax(axis=1)
        order = points.take(rows * n_columns + widest[:, None]).argpartition(size // 2, axis=1)
        order += np.arange(0, slots, size)[:, None]
        rows = rows.take(order).reshape(2 * n_parts, -1)
    return rows


def _cheapest_level(members: Floats, reach: float, n_columns: int) -> tuple[Floats, Floats]:
    """The boxes of the level of the tree that costs least. Smaller leaves skip more pairs, but each has a price."""
    _, n_leaves, size = members.shape
    by_member = np.ascontiguousarray(members.transpose(2, 0, 1))
    low, high = by_member.min(axis=0), by_member.max(axis=0)
    probes = members[:, :: 1 + n_leaves // 16, :1]
    levels: list[tuple[float, Floats, Floats]] = []
    while 32 * size * (n_columns + 2) <= _LARGEST_PRODUCT or not levels:
        gaps = np.maximum(low[:, None] - probes, probes - high[:, None]).clip(0, np.inf)
        n_near = np.count_nonzero(np.einsum("ijk,ijk->jk", gaps, gaps) <= reach**2) / probes.shape[1]
        levels.append((n_near * (size + 60 + 10 * n_columns) + low.size / 10, low, high))
        if low.shape[1] == 1 or (len(levels) > 1 and levels[-1][0] > levels[-2][0]):
            break
        low, high, size = np.minimum(low[:, ::2], low[:, 1::2]), np.maximum(high[:, ::2], high[:, 1::2]), 2 * size
    return min(levels, key=lambda level: level[0])[1:]


def _deal(leaves: Ints, rows: Ints, filler: int, widest: int) -> tuple[Ints, Ints]:
    """Cut pairs of a leaf and a row into tiles. The leaf of each tile, and its rows."""
    counts = np.bincount(leaves)
    typical = len(rows) / max(int(np.count_nonzero(counts)), 1)
    if typical < 2:
        return leaves, rows[:, None]
    width = int(min(typical + 0.9, 3 * typical**0.5, widest))
    n_tiles = -(-counts // width)
    spare = n_tiles * width - counts
    dealt = np.full(n_tiles.sum() * width, filler)
    # NumPy sorts 16-bit keys by counting.
    order = leaves.astype(np.uint16).argsort(kind="stable")
    dealt[np.arange(len(rows)) + np.repeat(spare.cumsum() - spare, counts)] = rows.take(order)
    return np.repeat(np.arange(len(counts)), n_tiles), dealt.reshape(-1, width)
