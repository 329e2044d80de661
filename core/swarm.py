"""The points at one step. Points at the same place are one weighted place, which is where the speed comes from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .inputs import Bools, Floats, Ints

GOLDEN = 0.6180339887498949
"""Its multiples, less their whole parts, spread evenly between 0 and 1."""
_SPARSEST = 40
"""A table with up to this many slots for each code is quicker than sorting."""
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=256, dtype=np.uint64) | np.uint64(1)


@dataclass(frozen=True)
class Window:
    """The neighbourhood that moves the points by one step."""

    kernel: str | None = None
    bandwidth: float | None = None
    radius: float | None = None
    """Where the Gaussian is cut off."""
    k: int | None = None
    statistic: str = "mean"
    """The centre: "mean" or "median", or for Auto "hop" or "join"."""
    blurring: bool = False


@dataclass(frozen=True)
class Swarm:
    places: Floats
    masses: Floats
    """The total weight at each place."""
    parent: Ints
    """Where each place of the step before went, as an index into `places`. At step 0, the place of each row."""
    window: Window | None = None
    """What moved the points here; None at step 0."""
    frozen: Bools | None = None
    absorbed: Bools | None = None
    """The frozen places that a sink holds."""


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


def gather(positions: Floats, masses: Floats, window: Window | None = None) -> Swarm:
    """Merge equal positions. The places are in lexicographic order, so the order of the rows leaves no trace."""
    order = np.argsort(positions[:, 0])
    first = positions[order, 0]
    if positions.shape[1] > 1 and (repeats := first[1:] == first[:-1]).any():
        # Only rows that tie in the first column need the others.
        tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
        rows = np.sort(order[tied])
        order[tied] = rows[np.lexsort(positions.take(rows, axis=0).T[::-1])]
    ordered = positions.take(order, axis=0)
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    parent = np.empty(len(order), dtype=np.intp)
    parent[order] = is_new.cumsum() - 1
    return Swarm(ordered[is_new], totals(parent, masses), parent, window)


def centroids(positions: Floats, masses: Floats, codes: Ints) -> Floats:
    """The weighted mean position of each code. Where all the masses are 0, the plain mean."""
    shares = masses if masses.all() else np.where(totals(codes, masses)[codes] > 0, masses, 1.0)
    shares = shares / totals(codes, shares).take(codes)
    return np.array([totals(codes, shares * column) for column in positions.T]).T


def merge_cells(positions: Floats, masses: Floats, side: float, origin: Floats, turn: int = 0) -> Swarm:
    """Merge the positions in each cell of a grid through `origin` into their centroid."""
    codes = cell_codes(positions, side, origin=origin, turn=turn)
    if codes.max() + 1 == len(codes):
        return Swarm(positions, masses, np.arange(len(codes)))
    return Swarm(centroids(positions, masses, codes), totals(codes, masses), codes)


def cell_codes(
    positions: Floats, side: float, *, origin: Floats | None = None, turn: int = 0, within: Ints | None = None
) -> Ints:
    """Codes from 0 that are equal for positions in the same cell of a grid, and with the same `within`.

    The grid moves with `origin`. Each `turn` shifts it, so that no cell wall keeps close points apart for long. The
    shift is irrational, so that rounded data do not lie on the walls.
    """
    cells = np.divide(positions.T, side, order="C")
    # Subtracting a far origin itself would round away the digits of points near 0.
    cells += (turn + 1) * GOLDEN % 1 - (0 if origin is None else origin[:, None] / side % 1)
    np.floor(cells, out=cells)
    if within is not None:
        cells = np.vstack([cells, within])
    if len(cells) <= 3 and len(positions) > 500:
        low = cells.min(axis=1, keepdims=True)
        shape = cells.max(axis=1) - low[:, 0] + 1
        if np.log(shape).sum() <= np.log(_SPARSEST * len(positions)):
            cells -= low
            return compact((np.cumprod([1, *shape[:-1]]) @ cells).astype(np.intp))
    # A hash of the coordinates' bits numbers the cells, however far apart they are.
    bits = cells.view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= _MULTIPLIERS.take(np.arange(len(bits)), mode="wrap")[:, None]
    bits ^= bits >> np.uint64(29)
    return _rank_by_sorting(bits.sum(axis=0))


def _rank_by_sorting(keys: NDArray[np.uint64]) -> Ints:
    """As `np.unique` ranks them, without the overhead that would dominate a step of few places."""
    order = keys.argsort()
    ordered = keys[order]
    ranks = np.zeros(len(keys), dtype=np.intp)
    ranks[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return ranks


def middle(positions: Floats, masses: Floats) -> Floats:
    """The weighted median of each column: the lower one, where there are two."""
    if masses.min() == masses.max():
        half = (len(masses) - 1) // 2
        return np.array([np.partition(column, half)[half] for column in positions.T])
    medians = []
    for column in positions.T:
        order = column.argsort()
        below = masses[order].cumsum()
        medians.append(column[order[below.searchsorted(below[-1] / 2)]])
    return np.array(medians)
