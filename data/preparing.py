"""From a frame to points: choose columns, deal with gaps, take logs, scale, and reduce a wide table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import transforms
from .column_patterns import Floats
from .column_roles import describe_columns, floats_of, kind_of
from .globe import are_degrees, find_coordinates, globe
from .limits import MAX_CLUSTERED_COLUMNS
from .messages import counted, listed, quoted
from .table import Table
from .transforms import ColumnScaling, Logarithm, Step

SCALINGS = ("auto", "none", "standard", "robust", "rows", "sphere", "globe")
SCALED = {"standard": "standardised", "robust": "robustly scaled", "rows": "standardised by row", "sphere": "sphered"}
DIFFERENT_UNITS = 5.0
"""Past this ratio between two columns' standard deviations, the narrower one hardly affects distances."""
LARGEST_VALUE = 1e150
"""Squared distances overflow not far above this."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """Points to cluster, and the way back to the table.

    Attributes
    ----------
    points : ndarray of shape (n, d)
        The values after the transform.
    rows : ndarray of int
        Each point's position in the frame.
    columns : tuple of str
        The table's columns that were used. On the globe, and for a wide table, they need not number d.
    axes : tuple of str
        A name for each of the d columns of `points`, which says what was done to it.
    scaling, log : str and bool
        What was applied.
    weights : ndarray or None
        Each point's frequency.
    left_out : int
        The number of the frame's other rows.
    filled : ndarray of bool
        Whether a gap of each point was filled.
    coordinates : (str, str) or None
        The latitude and the longitude, if they are among `columns`.
    notes : tuple of str
        What was decided, in sentences.
    center, scale : ndarray
        What was subtracted from each of `columns` after any logarithm, and what it was then divided by.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> prepared = data.prepare(table.frame, scaling="standard")
    >>> prepared.axes, prepared.to_original([0]).tolist()
    (('x (standardised)',), [2.0])
    """

    points: Floats
    rows: NDArray[np.intp]
    columns: tuple[str, ...]
    axes: tuple[str, ...]
    scaling: str
    log: bool
    weights: Floats | None
    left_out: int
    filled: NDArray[np.bool_]
    coordinates: tuple[str, str] | None
    notes: tuple[str, ...]
    center: Floats
    scale: Floats
    _steps: tuple[Step, ...]

    @property
    def nbytes(self) -> int:
        held = (value for owner in (self, *self._steps) for value in vars(owner).values())
        return sum(value.nbytes for value in held if isinstance(value, np.ndarray))

    @property
    def is_columnwise(self) -> bool:
        """Whether each axis is an increasing function of its own column alone."""
        return all(isinstance(step, Logarithm | ColumnScaling) for step in self._steps)

    def to_original(self, points: ArrayLike) -> Floats:
        """Values of `columns` for points, which have the axes along their last dimension.

        Standardised rows come back with a typical row's mean and spread, and a reduced table without what its dropped
        axes held.
        """
        values = np.array(points, dtype=np.float64)
        for step in reversed(self._steps):
            values = step.backward(values)
        return values

    def from_original(self, values: ArrayLike) -> Floats:
        """Points for values of `columns`. A value that has no logarithm gives NaN or minus infinity."""
        points = np.array(values, dtype=np.float64)
        for step in self._steps:
            points = step.forward(points)
        return points


def prepare(
    frame: pd.DataFrame,
    columns: Sequence[str] | None = None,
    *,
    scaling: str = "auto",
    log: bool = False,
    weights: str | None = None,
    labels: str | None = None,
    fill: bool = False,
) -> Prepared:
    """Turn a frame into the points to cluster. More than 200 columns are reduced to their leading principal axes.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table.
    columns : sequence of str, optional
        By default, the measurements.
    scaling : str
        One of `SCALINGS`.
    log : bool
        Whether to take logarithms first, or arcsinh in a column with zeros or negative values.
    weights, labels : str, optional
        The names of a column of frequencies, and of one of known labels. Neither is ever clustered.
    fill : bool
        Whether to fill each gap with its column's median. Otherwise its row is left out.

    Returns
    -------
    Prepared
        The points, their rows, and the way back to the table's units.

    Examples
    --------
    >>> prepared = data.prepare(data.load_sample("iris").frame)
    >>> prepared.points.shape
    (150, 4)
    """
    if scaling not in SCALINGS:
        raise ValueError(f"There is no scaling {quoted(str(scaling))}. Choose one of {', '.join(SCALINGS)}.")
    notes: list[str] = []
    names = _chosen_columns(frame, columns, [name for name in (weights, labels) if name is not None])
    # Column-major while statistics are taken down the columns.
    values = np.array([_numbers(frame, name) for name in names]).T
    pair = find_coordinates(names, values)
    if scaling == "globe" or (scaling == "auto" and pair and len(names) == 2):
        pair = pair or _unnamed_coordinates(names, values)
        notes.append(_globe_note(names, pair, log=log))
        scaling, log = "globe", False
    coordinates = (names[pair[0]], names[pair[1]]) if pair else None
    if pair and scaling == "globe":
        names, values = tuple(names[at] for at in sorted(pair)), values[:, sorted(pair)]

    rows = _usable_rows(values, names, notes, fill=fill)
    values = values if len(rows) == len(frame) else values.T[:, rows].T
    frequencies = None if weights is None else _frequencies(frame, weights, rows, notes)
    filled = _fill_gaps(values, frequencies, names, notes)
    if scaling == "rows":
        kept = _varying_rows(values, notes)
        values, rows, filled = values[kept], rows[kept], filled[kept]
        frequencies = None if weights is None else _frequencies(frame, weights, rows, [])

    fitted = _Fitted(values, frequencies, [str(name) for name in names], [], notes)
    if log:
        fitted.take_logs()
    _check_size(fitted.values, names)
    if coordinates and scaling == "globe":
        fitted.place_on_globe(names.index(coordinates[0]))
    else:
        scaling = _automatic_scaling(fitted.values, frequencies, notes) if scaling == "auto" else scaling
        fitted.scale(scaling)
    unscaled = ColumnScaling(np.zeros(len(names)), np.ones(len(names)))
    by_column = next((step for step in fitted.steps if isinstance(step, ColumnScaling)), unscaled)
    return Prepared(
        points=np.ascontiguousarray(fitted.values),
        rows=rows,
        columns=names,
        axes=tuple(fitted.axes),
        scaling=scaling,
        log=log,
        weights=frequencies,
        left_out=len(frame) - len(rows),
        filled=filled,
        coordinates=coordinates,
        notes=tuple(notes),
        center=by_column.center,
        scale=by_column.scale,
        _steps=tuple(fitted.steps),
    )


def left_out_line(table: Table, prepared: Prepared) -> str:
    """One line that names whatever in the file was not clustered, to stand beside the result.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.

    Returns
    -------
    str
        Empty if nothing was left out.

    Examples
    --------
    >>> table = data.load_table(b"Survey\\nname;x\\na;1,5\\nb;2,5\\nc;\\n")
    >>> data.left_out_line(table, data.prepare(table.frame))
    'Left out: the column “name”; 1 row of data; 1 line above the table.'
    """
    used = set(prepared.columns)
    # Numeric columns first, since those are the ones that a user may have expected to be clustered.
    unused = sorted((each for each in table.columns if each.name not in used), key=lambda each: each.kind != "number")
    parts = [f"the column{'s' * (len(unused) > 1)} {listed([each.name for each in unused])}"] * bool(unused)
    parts += [f"{counted(prepared.left_out, 'row')} of data"] * bool(prepared.left_out)
    parts += table.report.omitted
    return f"Left out: {'; '.join(parts)}." if parts else ""


@dataclass
class _Fitted:
    """The values so far, with the steps that led to them and the names of their axes."""

    values: Floats
    weights: Floats | None
    axes: list[str]
    steps: list[Step]
    notes: list[str]

    def apply(self, step: Step) -> None:
        self.values = step.forward(self.values)
        self.steps.append(step)

    def take_logs(self) -> None:
        self.apply(step := transforms.logarithm(self.values, self.weights))
        named = list(zip(self.axes, step.cofactors, strict=True))
        if affected := [name for name, cofactor in named if cofactor]:
            self.notes.append(f"Arcsinh replaces the logarithm in {listed(affected)}, for zeros or negative values.")
        self.axes = [
            f"arcsinh({name}{f' / {cofactor:g}' * (cofactor != 1)})" if cofactor else f"log {name}"
            for name, cofactor in ((name, float(cofactor)) for name, cofactor in named)
        ]

    def place_on_globe(self, latitude: int) -> None:
        self.apply(globe(self.values, latitude, self.weights))
        self.axes = ["east (km)", "north (km)", "up (km)"][: self.values.shape[1]]

    def scale(self, scaling: str) -> None:
        if scaling == "rows":
            self.apply(transforms.row_scaling(self.values, self.weights))
        elif scaling != "none":
            self.apply(transforms.column_scaling(self.values, self.weights, robust=scaling == "robust"))
        is_wide = len(self.axes) > MAX_CLUSTERED_COLUMNS
        if is_wide:
            self.reduce()
        if scaling == "sphere":
            self.apply(transforms.sphering(self.values, self.weights))
        if scaling == "sphere" or (scaling in SCALED and not is_wide):
            self.axes = [f"{name} ({SCALED[scaling]})" for name in self.axes]

    def reduce(self) -> None:
        step, variances, total = transforms.principal_axes(self.values, self.weights, MAX_CLUSTERED_COLUMNS)
        self.apply(step)
        share = variances.sum() / total if total else 1.0
        held = "all" if share > 1 - 1e-9 else f"{min(share, 0.999):.1%}"
        self.notes.append(
            f"The {len(self.axes):,} columns are reduced to their leading principal axes, {len(variances)} in all, "
            f"which hold {held} of the variance."
        )
        self.axes = [f"principal axis {number}" for number in range(1, len(variances) + 1)]


def _chosen_columns(frame: pd.DataFrame, columns: Sequence[str] | None, set_aside: list[str]) -> tuple[str, ...]:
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


def _numbers(frame: pd.DataFrame, name: str) -> Floats:
    _check_column(frame, name)
    column = frame[name]
    if kind_of(column) != "number":
        raise ValueError(f"{quoted(str(name))} does not hold numbers. Choose a numeric column.")
    return floats_of(column)


def _frequencies(frame: pd.DataFrame, name: str, rows: NDArray[np.intp], notes: list[str]) -> Floats:
    weights = _numbers(frame, name)[rows]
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


def _unnamed_coordinates(names: tuple[str, ...], values: Floats) -> tuple[int, int]:
    for north, east in ((0, 1), (1, 0)) if len(names) == 2 else ():
        if are_degrees(values[:, north], values[:, east]):
            return north, east
    raise ValueError(
        "The globe needs two columns in degrees: a latitude from -90 to 90, and a longitude from -180 to 360. "
        "Choose just those two, or another scaling."
    )


def _globe_note(names: tuple[str, ...], pair: tuple[int, int], *, log: bool) -> str:
    north, east = (quoted(str(names[at])) for at in pair)
    others = [str(name) for at, name in enumerate(names) if at not in pair]
    unused = [listed(others)] * bool(others) + ["the logarithm"] * log
    without = f", without {' or '.join(unused)}" if unused else ""
    return f"The latitude {north} and the longitude {east} are clustered by distance on the globe, in km{without}."


def _named(names: tuple[str, ...], is_chosen: ArrayLike) -> str:
    return listed([str(names[at]) for at in np.flatnonzero(is_chosen)])


def _usable_rows(values: Floats, names: tuple[str, ...], notes: list[str], *, fill: bool) -> NDArray[np.intp]:
    finite = np.isfinite(values)
    rows = np.flatnonzero(finite.any(axis=1) if fill else finite.all(axis=1))
    gappy = _named(names, ~finite.all(axis=0))
    if len(rows) < 2:
        cure = f"Choose fewer of the columns with gaps: {gappy}." if gappy else "Add more rows."
        raise ValueError(f"Clustering needs at least 2 complete rows, and these columns have {len(rows)}. {cure}")
    if left_out := len(values) - len(rows):
        cause = "having no value in any clustered column" if fill else f"a gap or an infinity in {gappy}"
        notes.append(f"{counted(left_out, 'row')} left out for {cause}.")
    return rows


def _fill_gaps(values: Floats, weights: Floats | None, names: tuple[str, ...], notes: list[str]) -> NDArray[np.bool_]:
    """Works in place, and tells which rows were filled."""
    is_gap = ~np.isfinite(values)
    for index in np.flatnonzero(is_gap.any(axis=0)):
        known = ~is_gap[:, index] & (True if weights is None else weights > 0)
        if not known.any():
            raise ValueError(f"{quoted(str(names[index]))} has no value to fill its gaps with. Leave it out.")
        column, counts = values[known, index], None if weights is None else weights[known]
        lower, upper = (sign * transforms.quantiles(sign * column, 0.5, counts) for sign in (1, -1))
        values[is_gap[:, index], index] = (lower + upper) / 2
    filled = np.asarray(is_gap.any(axis=1))
    if filled.any():
        where = _named(names, is_gap.any(axis=0))
        notes.append(f"{counted(int(filled.sum()), 'row')} had gaps in {where}, filled with the column's median.")
    return filled


def _varying_rows(values: Floats, notes: list[str]) -> NDArray[np.bool_]:
    if values.shape[1] < 3:
        raise ValueError("Standardising each row needs at least 3 columns. Choose more, or another scaling.")
    varies = np.asarray(np.ptp(values, axis=1) > 0)
    if varies.sum() < 2:
        raise ValueError("Standardising each row needs at least 2 rows whose values differ. Choose another scaling.")
    if n_constant := int((~varies).sum()):
        notes.append(f"{counted(n_constant, 'row')} left out for being constant, which leaves nothing to standardise.")
    return varies


def _check_size(values: Floats, names: tuple[str, ...]) -> None:
    if (too_large := np.maximum(values.max(axis=0), -values.min(axis=0)) > LARGEST_VALUE).any():
        raise ValueError(
            f"{quoted(str(names[too_large.argmax()]))} has values beyond {LARGEST_VALUE:g}, too large for distances. "
            "Blank them if they mark missing values, or take the log."
        )


def _automatic_scaling(values: Floats, weights: Floats | None, notes: list[str]) -> str:
    spreads = transforms.deviations(values, weights)[1]
    spreads = spreads[spreads > 0]
    if not len(spreads):
        return "none"
    ratio = spreads.max() / spreads.min()
    differ = ratio > DIFFERENT_UNITS
    if len(spreads) > MAX_CLUSTERED_COLUMNS:
        # Among hundreds of genes or pixels in one unit the extremes always differ, so a few columns must dominate.
        one_dominates = spreads.max() ** 2 > 0.1 * (spreads**2).sum()
        differ = one_dominates or np.quantile(spreads, 0.9) > DIFFERENT_UNITS * np.median(spreads)
    if differ:
        notes.append(f"The columns are standardised, because their spreads differ {ratio:,.0f}-fold.")
    return "standard" if differ else "none"
