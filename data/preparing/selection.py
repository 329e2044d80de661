"""Which columns and rows of a frame are clustered, with their weights and any filled gaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .. import transforms
from ..column_patterns import Floats
from ..column_roles import describe_columns, floats_of, kind_of
from ..messages import counted, listed, quoted


def chosen_columns(frame: pd.DataFrame, columns: Sequence[str] | None, set_aside: list[str]) -> tuple[str, ...]:
    if not frame.columns.is_unique:
        raise ValueError("Two columns have the same name. Rename one.")
    for name in set_aside:
        _check_column(frame, name)
    if columns is None:
        columns = [column.name for column in describe_columns(frame.drop(columns=set_aside)) if column.is_measurement]
        if not columns:
            besides = f" besides {listed(list(map(str, set_aside)))}" if set_aside else ""
            raise ValueError(f"The table has no column of numbers to cluster{besides}.")
    given = (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
    names = tuple(name for name in given if name not in set_aside)
    if not names:
        besides = ", besides the known labels and the weights" if given else ""
        raise ValueError(f"Choose at least one column to cluster{besides}.")
    return names


def _check_column(frame: pd.DataFrame, name: str) -> None:
    if name not in frame.columns:
        raise ValueError(f"There is no column {quoted(str(name))}. The table has {listed(list(map(str, frame)))}.")


def numbers_of(frame: pd.DataFrame, name: str) -> Floats:
    _check_column(frame, name)
    column = frame[name]
    if kind_of(column) != "number":
        raise ValueError(f"{quoted(str(name))} does not hold numbers. Choose a numeric column.")
    return floats_of(column)


def frequencies_of(frame: pd.DataFrame, name: str, rows: NDArray[np.intp], notes: list[str]) -> Floats:
    weights = numbers_of(frame, name)[rows]
    for is_bad, fault in ((~np.isfinite(weights), "missing or infinite"), (weights < 0, "negative")):
        if is_bad.any():
            raise ValueError(
                f"The weight {quoted(str(name))} is {fault} in {counted(int(is_bad.sum()), 'row')}, first in row "
                f"{rows[is_bad.argmax()] + 1:,}. Give every row a weight of 0 or more, or choose another column."
            )
    if not weights.any():
        raise ValueError(f"Every weight in {quoted(str(name))} is 0. Choose another column.")
    if (mean := weights[weights > 0].mean()) < 1:
        # K and the clusters' sizes count rows, and shares that sum to 1 would make the whole table one row.
        notes.append(f"The weights in {quoted(str(name))} are shares, so they are scaled to a mean of 1.")
        return weights / mean
    return weights


def named(names: tuple[str, ...], is_chosen: ArrayLike) -> str:
    return listed([str(names[at]) for at in np.flatnonzero(is_chosen)])


def gap_or_infinity(values: Floats) -> str:
    return "a gap or an infinity" if np.isinf(values).any() else "a gap"


def usable_rows(values: Floats, names: tuple[str, ...], notes: list[str], *, fill: bool) -> NDArray[np.intp]:
    finite = np.isfinite(values)
    rows = np.flatnonzero(finite.any(axis=1) if fill else finite.all(axis=1))
    gappy = named(names, ~finite.all(axis=0))
    if len(rows) < 2:
        cure = f"Choose fewer of the columns with gaps: {gappy}." if gappy else "Add more rows."
        raise ValueError(f"Clustering needs at least 2 complete rows, and these columns have {len(rows)}. {cure}")
    if left_out := len(values) - len(rows):
        cause = "having no value in any clustered column" if fill else f"{gap_or_infinity(values)} in {gappy}"
        notes.append(f"{counted(left_out, 'row')} left out for {cause}.")
    return rows


def medians_of(values: Floats, weights: Floats | None, names: tuple[str, ...]) -> Floats:
    medians = np.empty(len(names))
    for index, column in enumerate(values.T):
        known = np.isfinite(column) & (True if weights is None else weights > 0)
        if not known.any():
            raise ValueError(f"{quoted(str(names[index]))} has no value to fill its gaps with. Leave it out.")
        counts = None if weights is None else weights[known]
        medians[index] = sum(sign * transforms.quantiles(sign * column[known], 0.5, counts) for sign in (1, -1)) / 2
    return medians


def fill_gaps(values: Floats, medians: Floats, names: tuple[str, ...], notes: list[str]) -> NDArray[np.bool_]:
    """Works in place, and tells which rows were filled."""
    is_gap = ~np.isfinite(values)
    np.copyto(values, medians, where=is_gap)
    filled = np.asarray(is_gap.any(axis=1))
    if filled.any():
        where = named(names, is_gap.any(axis=0))
        notes.append(f"{counted(int(filled.sum()), 'row')} had gaps in {where}, filled with the column's median.")
    return filled


def varying_rows(values: Floats, notes: list[str]) -> NDArray[np.bool_]:
    if values.shape[1] < 3:
        raise ValueError("Standardising each row needs at least 3 columns. Choose more, or another scaling.")
    varies = np.asarray(np.ptp(values, axis=1) > 0)
    if varies.sum() < 2:
        raise ValueError("Standardising each row needs at least 2 rows whose values differ. Choose another scaling.")
    if n_constant := int((~varies).sum()):
        notes.append(f"{counted(n_constant, 'row')} left out for being constant, which leaves nothing to standardise.")
    return varies
