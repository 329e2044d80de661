"""Who can be near whom. Points are dealt into compact blocks, and each block meets only the sources in its reach."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from .inputs import Floats, Ints
from .meter import Meter
from .swarm import GOLDEN

FEW_COLUMNS = 3
"""Grids pay off in up to this many columns."""
TILE = 32_768
"""Pairs that fit the processor's cache, with room for what is made of them."""
_BLOCK_ROWS = 128
_BLOCK_OVERHEAD = 80_000


class Distances:
    """Squared distances to fixed sources, in units of `unit`, as one matrix product.

    The product loses digits for pairs that are close together and far from `centre`, so `to` mends those. Where every
    query is within a known few units of the centre, `rough` will do.
    """

    def __init__(self, sources: Floats, centre: Floats, unit: float = 1.0, dtype: Any = np.float64) -> None:
        self._sources, self._centre, self._unit = sources, centre[:, None], unit
        self._right = np.empty((sources.shape[1] + 2, len(sources)), dtype=dtype)
        self._fill(self._right, sources)
        self._right[-2] = 1

    @property
    def offsets_and_ones(self) -> Floats:
        """The sources from the centre, a row for each column, and then a row of ones."""
        return self._right[:-1]

    def prepare(self, queries: Floats) -> Floats:
        """The queries as `rough` takes them."""
        left = np.empty((len(self._right), len(queries)), dtype=self._right.dtype)
        self._fill(left, queries)
        left[:-2] *= -2
        left[-2] = left[-1]
        left[-1] = 1
        return left.T

    def rough(self, prepared: Floats, columns: slice = slice(None)) -> Floats:
        return prepared @ self._right[:, columns]

    def to(self, queries: Floats, columns: slice = slice(None)) -> Floats:
        """Right to about ten digits, and exactly 0 for equal points."""
        prepared = self.prepare(queries)
        squared = self.rough(prepared, columns)
        i, j = np.divmod(np.flatnonzero(squared <= 1e-5 * prepared[:, -2:-1]), squared.shape[1])
        gaps = (queries[i] - self._sources[columns][j]) / self._unit
        squared[i, j] = np.einsum("ij,ij->i", gaps, gaps)
        return squared

    def _fill(self, out: Floats, points: Floats) -> None:
        offsets = np.subtract(points.T, self._centre, order="C")
        np.multiply(offsets, 1 / self._unit, out=out[:-2])
        np.einsum("ij,ij->j", out[:-2], out[:-2], out=out[-1])


@dataclass(frozen=True)
class Block:
    rows: Ints
    """Which queries."""
    centre: Floats
    radius: float
    """No query is farther from the centre."""
    candidates: Ints
    """The sources that may be in reach, in rising order."""


def anchor(points: Floats) -> Floats:
    """The spot nearest 0 in the points' bounding box. Offsets from it lose no digits, however far some points lie."""
    columns = np.ascontiguousarray(points.T)
    return np.clip(0.0, columns.min(axis=1), columns.max(axis=1))


def pair_work(n_columns: int) -> float:
    """What one distance costs."""
    return 0.7 + n_columns / 40


def slices(count: int, width: int) -> Iterator[slice]:
    """Cut `count` rows of `width` pairs each into tiles."""
    size = max(8, TILE // max(width, 1))
    return (slice(start, start + size) for start in range(0, count, size))


def plan_blocks(
    queries: Floats,
    sources: Floats,
    bound: Callable[[Floats, float], float],
    meter: Meter,
    work_a_pair: float,
    n_blocks: int | None = None,
) -> list[Block]:
    """Deal out the queries, each to its nearest pivot.

    `bound` is given the squared distances from a block's centre to every source, and the block's radius. It answers
    how far from the centre a source can matter.
    """
    (count, n_columns), n_sources = queries.shape, len(sources)
    if n_blocks is None:
        n_blocks = min(count, max(1, count // _BLOCK_ROWS, min(16, count * n_sources // 200_000)))
    work = n_blocks * ((count + 3 * n_sources) * pair_work(n_columns) + _BLOCK_OVERHEAD)
    meter.announce(work)
    # Multiples of the golden ratio spread the pivots evenly, whatever the order of the queries.
    pivots = queries[(np.arange(1, n_blocks + 1) * GOLDEN % 1 * count).astype(np.intp)]
    origin = np.sort(pivots, axis=0)[n_blocks // 2]
    to_sources = Distances(sources, origin)
    blocks: list[Block] = []
    for rows in _deal(queries, pivots, origin, meter):
        members = np.ascontiguousarray(queries[rows].T)
        centre = members.sum(axis=1) / len(rows)
        members -= centre[:, None]
        radius = float(np.sqrt(np.einsum("ij,ij->j", members, members).max()))
        squared = to_sources.to(centre[None])[0]
        candidates = np.flatnonzero(squared <= (bound(squared, radius) * (1 + 1e-6)) ** 2)
        blocks.append(Block(rows, centre, radius, candidates))
        meter.spend(3 * n_sources * pair_work(n_columns) + _BLOCK_OVERHEAD)
        work += len(rows) * len(candidates) * work_a_pair
    meter.announce(work)
    return blocks


def _deal(queries: Floats, pivots: Floats, origin: Floats, meter: Meter) -> list[Ints]:
    if len(pivots) == 1:
        return [np.arange(len(queries))]
    distances = Distances(pivots, origin)
    owner = np.empty(len(queries), dtype=np.uint16)
    for start in range(0, len(queries), 4096):
        prepared, owners = distances.prepare(queries[start : start + 4096]), owner[start : start + 4096]
        for tile in slices(len(prepared), len(pivots)):
            owners[tile] = distances.rough(prepared[tile]).argmin(axis=1)
        meter.spend(len(prepared) * len(pivots) * pair_work(queries.shape[1]))
    order = np.argsort(owner, kind="stable")
    ends = np.bincount(owner).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False) if end > start]


class Sieve:
    """In few columns, a quick way to leave out most of the sources that are out of reach of every query."""

    _SLOTS = 2**21
    _STRIDES = np.array([1, 1_237, 1_237**2])

    def __init__(self, sources: Floats, reach: float) -> None:
        self._side = reach * 1.001
        self._slots = self._slots_of(sources)
        self._around = np.array(list(product((-1, 0, 1), repeat=sources.shape[1]))) @ self._STRIDES[: sources.shape[1]]

    def _slots_of(self, points: Floats) -> Ints:
        """Cells as wide as the reach, wrapped around a table. Cells that share a slot only let more sources through."""
        cells = np.floor(np.divide(points.T, self._side, order="C").clip(-1e12, 1e12)).astype(np.intp)
        return (cells * self._STRIDES[: len(cells), None]).sum(axis=0) % self._SLOTS

    def near(self, queries: Floats) -> Ints:
        is_near = np.zeros(self._SLOTS, dtype=bool)
        is_near[(self._slots_of(queries)[:, None] + self._around) % self._SLOTS] = True
        return np.flatnonzero(is_near.take(self._slots))
