"""Another table's rows, prepared as the first table's were."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..column_patterns import Floats
from ..messages import counted, listed, quoted
from .result import Prepared
from .selection import gap_or_infinity, named, numbers_of


def prepare_like(frame: pd.DataFrame, first: Prepared) -> Prepared:
    """Prepare new rows with the first table's columns, logarithms, scaling and medians. Nothing is fitted again.

    Parameters
    ----------
    frame : pandas.DataFrame
        Its columns are matched by name, in any order. Case and spaces count only where they tell two apart.
    first : Prepared
        The points that were clustered.

    Returns
    -------
    Prepared
        Points in the units of `first`, for `predict`. Its notes tell which rows were left out, and why.

    Examples
    --------
    >>> first = data.prepare(pd.DataFrame({"x": [1.5, 2.5]}), scaling="standard")
    >>> data.prepare_like(pd.DataFrame({"note": ["new"], "X": [3.0]}), first).points.tolist()
    [[2.0]]
    """
    names, notes = _matching_columns(frame, first.columns), list[str]()
    values = np.array([_numbers(frame, name) for name in names]).T
    is_gap, is_kept = ~np.isfinite(values), np.ones(len(frame), dtype=bool)

    def leave_out(is_bad: NDArray[np.bool_], cause: str) -> None:
        if n_rows := np.count_nonzero(is_bad & is_kept):
            notes.append(f"{counted(int(n_rows), 'row')} left out for {cause}.")
            is_kept[is_bad] = False

    if first._medians is None:
        leave_out(is_gap.any(axis=1), f"{gap_or_infinity(values)} in {named(names, is_gap.any(axis=0))}")
    else:
        leave_out(is_gap.all(axis=1), "having no value in any clustered column")
        values = np.where(is_gap, first._medians, values)
    with np.errstate(all="ignore"):
        if first.scaling == "rows":
            leave_out(np.ptp(values, axis=1) == 0, "being constant, which leaves nothing to standardise")
        if first.scaling == "globe" and first.coordinates:
            leave_out(np.abs(values[:, first.columns.index(first.coordinates[0])]) > 90, "a latitude beyond 90°")
        points = first.from_original(values)
    leave_out(
        np.asarray(~np.isfinite(points).all(axis=1)), "a value with no logarithm" if first.log else "a value too large"
    )
    if not is_kept.any():
        raise ValueError(" ".join(["No row can be labelled.", *notes]))
    rows = np.flatnonzero(is_kept)
    if (filled := is_gap[rows].any(axis=1)).any():
        notes.append(f"{counted(int(filled.sum()), 'row')} had gaps, filled with the first table's medians.")
    return replace(
        first,
        points=points[rows],
        rows=rows,
        index=frame.index[rows],
        columns=names,
        weights=None,
        left_out=len(frame) - len(rows),
        filled=filled,
        notes=tuple(notes),
    )


def _matching_columns(frame: pd.DataFrame, wanted: tuple[str, ...]) -> tuple[str, ...]:
    def plain(name: object) -> str:
        return "".join(str(name).casefold().split())

    if not frame.columns.is_unique:
        raise ValueError("Two columns have the same name. Rename one.")
    spare: dict[str, list[str]] = {}
    for name in frame.columns.difference(list(wanted), sort=False):
        spare.setdefault(plain(name), []).append(name)
    names, missing = [], []
    for name in wanted:
        candidates = [name] if name in frame.columns else spare.pop(plain(name), [])
        names += candidates
        missing += [str(name)] * (len(candidates) != 1)
    if missing:
        which = f"columns {listed(missing)}, which were" if missing[1:] else f"column {quoted(missing[0])}, which was"
        raise ValueError(f"The table lacks the {which} clustered. It has {listed(list(map(str, frame.columns)))}.")
    return tuple(names)


def _numbers(frame: pd.DataFrame, name: str) -> Floats:
    """A column with no value at all has been read as text."""
    if frame[name].isna().all():
        return np.full(len(frame), np.nan)
    try:
        return numbers_of(frame, name)
    except ValueError:
        raise ValueError(f"{quoted(str(name))} does not hold numbers here, as it does in the first table.") from None
