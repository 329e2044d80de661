"""Rounding is not structure: find the interval that each recorded value stands for, and spread its ties over it."""

from zlib import crc32

import numpy as np

from ..numerics import seeded
from ..types import Floats, Ints

MANY = 12
"""Fewer distinct rows than this may each be a cluster of its own; more are a sample of something smoother."""
_SAME = 1e-9
_FEW_LEVELS = 3


def levels_form_a_grid(rows: Floats) -> bool:
    """Whether the columns of two or three values occur in too many combinations for each to be a cluster."""
    few = [column for column in rows.T if len(np.unique(column)) <= _FEW_LEVELS]
    return bool(few) and np.unique(few, axis=1).shape[1] >= MANY


def jitter(column: Floats, on_grid: bool) -> Floats:
    """Seeded offsets for the tied values of a column whose spread is about 1."""
    codes, below, above = cells(column, on_grid)
    is_tied = np.bincount(codes) > 1
    if not is_tied.any():
        return np.zeros(len(column))
    # A column that repeats another, perhaps in other units, gets the same offsets and so stays a repeat.
    rng = seeded(crc32(codes.tobytes()))
    # One uniform offset would leave square cells, which in correlated columns touch only at their corners.
    shares = rng.random_sample((2, len(column))).sum(axis=0)
    return is_tied[codes] * (shares * (below + above)[codes] - 2 * below[codes])


def cells(column: Floats, on_grid: bool) -> tuple[Ints, Floats, Floats]:
    """A code for each value, and how far the interval that rounds to each code reaches below and above it.

    Rounding shows as a gap between values that recurs: exactly, or changing slowly, as after a logarithm. Two or three
    values are levels, with real gaps, unless they are `on_grid` or the middle one stands out as that of a bell would.
    """
    values, codes = np.unique(column, return_inverse=True)
    is_new = np.append(True, np.diff(values) > _SAME)
    values, codes = values[is_new], (np.cumsum(is_new) - 1)[codes]
    gaps, counts = np.diff(values), np.bincount(codes)
    if len(values) <= _FEW_LEVELS:
        is_bell = len(values) == 3 and counts[1] > 2 * counts.min()
        step = gaps.min() if on_grid and len(gaps) else _recurring(gaps) * is_bell
    else:
        step = _recurring(gaps)
    if heaped := _heaping(values, counts):
        return codes, np.full(len(values), heaped / 2), np.full(len(values), heaped / 2)
    is_step = gaps < 1.05 * step
    if len(gaps) >= 5:
        alike = np.abs(np.diff(np.log(gaps))) < 0.57
        is_step |= np.append(alike, False) | np.append(False, alike)
    steps = np.where(is_step, gaps, 0)
    below, above = np.append(0, steps), np.append(steps, 0)
    either = np.maximum(np.maximum(below, above), step)
    return codes, np.where(below > 0, below, either) / 2, np.where(above > 0, above, either) / 2


def _recurring(gaps: Floats) -> float:
    """The smallest gap if it occurs again, and otherwise 0."""
    return float(gaps.min()) if np.count_nonzero(gaps < 1.05 * gaps.min(initial=np.inf)) >= 2 else 0.0


def _heaping(values: Floats, counts: Ints) -> float:
    """The coarser step that only some rows were rounded to, as ages are to fives and then to tens; 0 if there is none.

    It shows as evenly spaced values that each tower over both their neighbours, with no empty stretch between them.
    """
    beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    heaps = np.flatnonzero(counts - 1.5 * beside > 2 * np.sqrt(counts))
    if len(heaps) < 4:
        return 0.0
    step = _recurring(np.diff(values[heaps]))
    if np.median(np.maximum.reduceat(np.diff(values[: heaps[-1] + 1]), heaps[:-1])) > 0.55 * step:
        return 0.0
    return max(step, _heaping(values[heaps], counts[heaps]))
