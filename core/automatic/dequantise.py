"""Rounding is not structure: find the interval that each recorded value stands for, and spread its ties over it."""

from zlib import crc32

import numpy as np

from ..numerics import recording_step, seeded
from ..types import Floats, Ints
from .tuning import FEW, JUMP, MANY, NEARLY_ALL, RESOLUTION


def levels_form_a_grid(rows: Floats) -> bool:
    """Whether the columns of two or three values occur in too many combinations for each to be a cluster."""
    few = [column for column in rows.T if len(np.unique(column)) <= FEW]
    return bool(few) and np.unique(few, axis=1).shape[1] >= MANY


def jitter(column: Floats, on_grid: bool) -> Floats:
    """Seeded offsets for the tied values of a column whose spread is about 1."""
    codes, widths = cells(column, on_grid)
    is_tied = np.bincount(codes) > 1
    if not is_tied.any():
        return np.zeros(len(column))
    # A column that repeats another, perhaps in other units, gets the same offsets and so stays a repeat.
    rng = seeded(crc32(codes.tobytes()))
    # One uniform offset leaves square cells, which in correlated columns touch only at their corners. A second is
    # added, except to flags and grades, whose few values it would drown.
    offsets = rng.random_sample((1 if on_grid and len(widths) <= FEW else 2, len(column))) - 0.5
    return (is_tied * widths)[codes] * offsets.sum(axis=0)


def cells(column: Floats, on_grid: bool) -> tuple[Ints, Floats]:
    """A code for each value, and the width of the interval that rounds to each code.

    Two or three values are levels, with real gaps, unless they are `on_grid` or the middle one stands out as that of
    a bell would.
    """
    values, codes = np.unique(column, return_inverse=True)
    is_new = np.append(True, np.diff(values) > RESOLUTION)
    values, codes = values[is_new], (np.cumsum(is_new) - 1)[codes]
    gaps, counts = np.diff(values), np.bincount(codes)
    if counts.max() > NEARLY_ALL * len(column):
        # The other values are rare events. Spreading the usual one would add more variance than the column has.
        return codes, np.zeros(len(values))
    if len(values) > FEW:
        step = _heaping(values, counts) or recording_step(values)
    elif on_grid and len(gaps):
        step = gaps.min()
    else:
        step = recording_step(values) if len(values) == FEW and counts[1] > 2 * counts.min() else 0.0
    if step or len(values) <= 2 * FEW:
        return codes, np.full(len(values), step)
    # Steps that change slowly, as after a logarithm, are read from the gaps on each side. A gap that jumps is real.
    beside = np.array([np.append(gaps[1], gaps), np.append(gaps, gaps[-2])])
    narrow, wide = beside.min(axis=0), beside.max(axis=0)
    return codes, np.where(wide < JUMP * narrow, wide, narrow)


def _heaping(values: Floats, counts: Ints) -> float:
    """The coarser step that only some rows were rounded to, as ages are to fives and then to tens; 0 if there is none.

    It shows as evenly spaced values that each tower over both their neighbours, with no empty stretch between them.
    """
    beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    # The square root of a count has a standard deviation of a half.
    heaps = np.flatnonzero(np.sqrt(counts) - np.sqrt(beside) > np.sqrt(2))
    if len(heaps) <= FEW:
        return 0.0
    step = recording_step(values[heaps])
    if np.median(np.maximum.reduceat(np.diff(values[: heaps[-1] + 1]), heaps[:-1])) > step / 2 + RESOLUTION:
        return 0.0
    return max(step, _heaping(values[heaps], counts[heaps]))
