"""Squared distances as matrix products, in tiles that fit the cache, so that no n x n array is ever held."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..types import Floats

TILE = 32_768
"""Pairs that fit the processor's cache, with room for what is made of them."""

Tile = NDArray[np.floating[Any]]

_ROUNDING = 1e-15  # The rounding error of a squared distance, relative to the squared distance from the origin.

TIE = 1e-9
"""Distances this close, relatively, are equal. Without it, rescaling rounded data would change their clusters."""

_BLOCK_CELLS = 65_536


class Distances:
    """Squared distances to fixed sources, in units of `unit`, as one matrix product.

    The product loses digits for pairs that are close together and far from `centre`, so `to` recomputes those. Where
    every query is within a known few units of the centre, `rough` will do.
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


def squared_distance_blocks(
    rows: Floats, columns: Floats | None = None, *, resolution: float = 0.0
) -> Iterator[tuple[slice, Tile]]:
    """Slices of `rows`, each with its squared distances to `columns` in an array that the caller may overwrite.

    Without `columns`, a block holds the distances to its own rows and to all later ones. A caller that can ignore
    errors below `resolution`, in data scaled to about 1, gets single precision, which is twice as fast.
    """
    others = rows if columns is None else columns
    few = others[:: 1 + len(others) // 32]
    distances = Distances(others, np.sort(few, axis=0)[(len(few) - 1) // 2])
    prepared = distances.prepare(rows)
    # A far column is harmless beside a near row, unless single precision cannot hold its distance.
    is_rough = prepared[:, -2].max() * _ROUNDING < resolution**2 and np.ptp(others) < 1e15
    start = 0
    while start < len(rows):
        later = slice(start if columns is None else 0, None)
        block = slice(start, start + min(128, max(16, 2 * TILE // (len(others) - later.start))))
        if is_rough:
            squared = distances.rough(prepared[block], later).astype(np.float32)
            yield block, np.abs(squared, out=squared)
        else:
            yield block, distances.to(rows[block], later)
        start = block.stop


def float_slack(positions: Floats) -> float:
    """How far from their true values typical coordinates may lie, for their size alone."""
    typical = np.sort(np.abs(positions[:: 1 + len(positions) // 16]).max(axis=1))
    return float(1e-15 * typical[(len(typical) - 1) // 2])


def near_one(points: Floats) -> Floats:
    """Scaled by a power of two, which changes no digit, so that squares neither overflow nor vanish."""
    exponent = int(np.frexp(max(points.max(), -points.min()))[1])
    return np.ldexp(points, -exponent) if abs(exponent) > 100 else points


def squared_lengths(vectors: Floats) -> Floats:
    return np.einsum("...i,...i->...", vectors, vectors)


def squared_distances(points: Floats, center: Floats) -> Floats:
    squares = np.empty(len(points))
    block = max(1, _BLOCK_CELLS // points.shape[1])
    for first in range(0, len(points), block):
        offsets = points[first : first + block] - center
        np.einsum("ij,ij->i", offsets, offsets, out=squares[first : first + block])
    return squares
