"""Group-by on codes, which are integer labels from 0: sums, centroids, renumbering and the cells of a grid."""

import numpy as np
from numpy.typing import NDArray

from ..types import Floats, Ints
from .distances import slices

GOLDEN = 0.6180339887498949
"""The golden ratio: the fractional parts of its multiples spread evenly between 0 and 1."""
_SPARSEST = 40
"""A table with up to this many slots for each code is quicker than sorting."""
_MULTIPLIERS = np.random.PCG64(0).random_raw(256) | np.uint64(1)


def totals(codes: Ints, values: Floats | None, size: int = 0) -> Floats:
    """The sum of `values` for each code."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def compact(codes: Ints) -> Ints:
    """Non-negative codes renumbered from 0, in order and with none skipped."""
    size = codes.max() + 1
    if size > _SPARSEST * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    is_used = np.zeros(size, dtype=bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used)
    if len(used) == size:
        return codes
    ranks = np.empty(size, dtype=np.int32)
    ranks[used] = np.arange(len(used))
    return ranks.take(codes).astype(np.intp)


def centroids(positions: Floats, masses: Floats, codes: Ints) -> Floats:
    """The weighted mean position of each code. Where all the masses are 0, the plain mean."""
    shares = masses if masses.all() else np.where(totals(codes, masses)[codes] > 0, masses, 1.0)
    shares = shares / totals(codes, shares).take(codes)
    return np.array([totals(codes, shares * column) for column in positions.T]).T


def cell_codes(
    positions: Floats, side: float, *, origin: Floats | None = None, turn: int = 0, within: Ints | None = None
) -> Ints:
    """Codes from 0 that are equal for positions in the same cell of a grid, and with the same `within`.

    The grid moves with `origin`. Each `turn` shifts it, so that no cell wall keeps close points apart for long. The
    shift is irrational, so that rounded data do not lie on the walls.
    """

    def cells_of(part: slice) -> Floats:
        cells = _cells(positions[part], side, origin, turn)
        return cells if within is None else np.vstack([cells, within[part]])

    count, n_columns = positions.shape
    if n_columns + (within is not None) <= 3 and count > 500:
        cells = cells_of(slice(None))
        low = cells.min(axis=1, keepdims=True)
        shape = cells.max(axis=1) - low[:, 0] + 1
        if np.log(shape).sum() <= np.log(_SPARSEST * count):
            cells -= low
            return compact((np.cumprod([1, *shape[:-1]]) @ cells).astype(np.intp))
    return _rank_by_sorting(np.concatenate([_hash(cells_of(part)) for part in slices(count, n_columns)]))


def cell_keys(positions: Floats, side: float) -> NDArray[np.uint64]:
    """A hash of each position's cell, which is the same in every call."""
    return _hash(_cells(positions, side, None, 0))


def find_rows(points: Floats, rows: Floats) -> Ints:
    """For each point, one of the rows that is equal to it, or -1."""
    # Adding 0 makes the two zeros one, and a copy for `_hash` to overwrite.
    wanted, keys = (_hash(np.add(each.T, 0.0, order="C")) for each in (points, rows))
    asked, order = wanted.argsort(), keys.argsort()
    found = np.empty(len(points), dtype=np.intp)
    found[asked] = order.take(keys.take(order).searchsorted(wanted.take(asked)), mode="clip")
    hits = np.flatnonzero(keys.take(found) == wanted)
    hits = hits[(rows.take(found[hits], axis=0) == points.take(hits, axis=0)).all(axis=1)]
    equal = np.full(len(points), -1)
    equal[hits] = found[hits]
    return equal


def _cells(positions: Floats, side: float, origin: Floats | None, turn: int) -> Floats:
    cells = np.divide(positions.T, side, order="C")
    # Subtracting a far origin itself would round away the digits of points near 0.
    cells += (turn + 1) * GOLDEN % 1 - (0 if origin is None else origin[:, None] / side % 1)
    return np.floor(cells, out=cells)


def _hash(cells: Floats) -> NDArray[np.uint64]:
    """A hash of the coordinates' bits tells cells apart, however far from each other they are."""
    bits = cells.view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= _MULTIPLIERS.take(np.arange(len(bits)), mode="wrap")[:, None]
    bits ^= bits >> np.uint64(29)
    return bits.sum(axis=0)


def _rank_by_sorting(keys: NDArray[np.uint64]) -> Ints:
    """As `np.unique` ranks them, without the overhead that would dominate a step of few places."""
    order = keys.argsort()
    ordered = keys[order]
    ranks = np.zeros(len(keys), dtype=np.intp)
    ranks[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return ranks


def common_cells(first: Ints, second: Ints) -> Ints:
    """Codes from 0 that are equal where both `first` and `second` are."""
    return compact(first * (second.max() + 1) + second)


def members(codes: Ints) -> Ints:
    """One row for each code."""
    rows = np.empty(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows
