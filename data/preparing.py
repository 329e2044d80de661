"""From a frame to points: choose columns, leave out gaps, take logs, scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .column_roles import Floats, describe_columns, floats_of, kind_of
from .limits import MAX_CLUSTERED_COLUMNS
from .messages import counted, listed, quoted

SCALINGS = ("auto", "none", "standard", "robust")
DIFFERENT_UNITS = 5.0
"""Past this ratio between two columns' standard deviations, the narrower one has next to no say in distances."""
NORMAL_IQR = 1.349
LARGEST_VALUE = 1e150
"""Squared distances overflow not far above this."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """Points to cluster: (log(values + log_offset) − center) / scale.

    Attributes
    ----------
    points : ndarray of shape (n, d)
        The values after the transform.
    rows : ndarray of int
        Each point's position in the frame.
    columns : tuple of str
        The clustered columns.
    scaling, log : str and bool
        What was applied.
    weights : ndarray or None
        Each point's frequency.
    left_out : int
        The number of the frame's other rows.
    notes : tuple of str
        What was decided, in sentences.
    center, scale, log_offset : ndarray of shape (d,)
        The transform. No logarithm is taken of a column whose offset is NaN.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> prepared = data.prepare(table.frame, scaling="standard")
    >>> prepared.to_original([0]).tolist()
    [2.0]
    """

    points: Floats
    rows: NDArray[np.intp]
    columns: tuple[str, ...]
    scaling: str
    log: bool
    weights: Floats | None
    left_out: int
    notes: tuple[str, ...]
    center: Floats
    scale: Floats
    log_offset: Floats

    @property
    def nbytes(self) -> int:
        return self.points.nbytes + self.rows.nbytes + (0 if self.weights is None else self.weights.nbytes)

    def to_original(self, points: ArrayLike) -> Floats:
        """Points (the last axis is the columns) in the table's own units."""
        values = np.asarray(points, dtype=np.float64) * self.scale + self.center
        logged = ~np.isnan(self.log_offset)
        values[..., logged] = np.exp(values[..., logged]) - self.log_offset[logged]
        return values

    def from_original(self, values: ArrayLike) -> Floats:
        """The inverse of `to_original`. A value that has no logarithm gives NaN or minus infinity."""
        return (_logged(np.array(values, dtype=np.float64), self.log_offset) - self.center) / self.scale


def prepare(
    frame: pd.DataFrame,
    columns: Sequence[str] | None = None,
    *,
    scaling: str = "auto",
    log: bool = False,
    weights: str | None = None,
) -> Prepared:
    """Turn a frame into the points to cluster. Rows with a gap are left out.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table.
    columns : sequence of str, optional
        By default, the measurements.
    scaling : str
        One of `SCALINGS`.
    log : bool
        Whether to take logarithms first.
    weights : str, optional
        The name of a column of frequencies.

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
    names = _chosen_columns(frame, columns, weights)
    # Column-major while statistics are taken down the columns.
    values = np.array([_numbers(frame, name) for name in names]).T
    finite = np.isfinite(values)
    rows = np.flatnonzero(finite.all(axis=1))
    left_out = len(frame) - len(rows)
    gappy = [str(name) for name, is_whole in zip(names, finite.all(axis=0), strict=True) if not is_whole]
    if len(rows) < 2:
        cure = f"Choose fewer of the columns with gaps: {listed(gappy)}." if gappy else "Add more rows."
        raise ValueError(f"Clustering needs at least 2 complete rows, and these columns have {len(rows)}. {cure}")

    notes = []
    if left_out:
        values = values.T[:, rows].T
        notes.append(f"{counted(left_out, 'row')} left out for a gap or an infinity in {listed(gappy)}.")
    log_offset = _log_offsets(values, names, notes) if log else np.full(len(names), np.nan)
    values = _logged(values, log_offset)
    if (too_large := np.maximum(values.max(axis=0), -values.min(axis=0)) > LARGEST_VALUE).any():
        raise ValueError(
            f"{quoted(str(names[too_large.argmax()]))} has values beyond {LARGEST_VALUE:g}, too large for distances. "
            "Blank them if they mark missing values, or take the log."
        )
    frequencies = None if weights is None else _frequencies(frame, weights, rows)
    scaling, center, scale = _scaling(values, frequencies, scaling, notes)
    points = np.ascontiguousarray((values - center) / scale)
    return Prepared(points, rows, names, scaling, log, frequencies, left_out, tuple(notes), center, scale, log_offset)


def _chosen_columns(frame: pd.DataFrame, columns: Sequence[str] | None, weights: str | None) -> tuple[str, ...]:
    if not frame.columns.is_unique:
        raise ValueError("Two columns have the same name. Rename one.")
    if columns is None:
        candidates = describe_columns(frame.drop(columns=[weights], errors="ignore"))
        columns = [column.name for column in candidates if column.is_measurement]
        if not columns:
            raise ValueError("The table has no column of numbers to cluster.")
    names = (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
    if not names:
        raise ValueError("Choose at least one column to cluster.")
    if len(names) > MAX_CLUSTERED_COLUMNS:
        raise ValueError(f"{len(names):,} columns are over the limit of {MAX_CLUSTERED_COLUMNS}. Choose fewer.")
    return names


def _numbers(frame: pd.DataFrame, name: str) -> Floats:
    if name not in frame.columns:
        raise ValueError(f"There is no column {quoted(str(name))}. The table has {listed(list(map(str, frame)))}.")
    if kind_of(frame[name]) != "number":
        raise ValueError(f"{quoted(str(name))} does not hold numbers. Choose a numeric column.")
    return floats_of(frame[name])


def _frequencies(frame: pd.DataFrame, name: str, rows: NDArray[np.intp]) -> Floats:
    weights = _numbers(frame, name)[rows]
    for is_bad, fault in ((~np.isfinite(weights), "missing or infinite"), (weights < 0, "negative")):
        if is_bad.any():
            raise ValueError(
                f"The weight {quoted(str(name))} is {fault} in {counted(int(is_bad.sum()), 'row')}, first in row "
                f"{rows[is_bad.argmax()] + 1:,}. Give every row a weight of 0 or more, or choose another column."
            )
    if not weights.any():
        raise ValueError(f"Every weight in {quoted(str(name))} is 0. Choose another column.")
    return weights


def _log_offsets(values: Floats, names: tuple[str, ...], notes: list[str]) -> Floats:
    lowest = values.min(axis=0)
    if (lowest < 0).all():
        raise ValueError("Every chosen column has negative values, which have no logarithm. Turn the log off.")
    for affected, note in (
        (lowest == 0, "log(1 + x) is used for {}, because of zeros."),
        (lowest < 0, "No log is taken of {}, because of negative values."),
    ):
        if affected.any():
            notes.append(note.format(listed([str(names[index]) for index in np.flatnonzero(affected)])))
    return np.where(lowest < 0, np.nan, lowest == 0)


def _logged(values: Floats, offset: Floats) -> Floats:
    """Works in place."""
    logged = ~np.isnan(offset)
    with np.errstate(divide="ignore", invalid="ignore"):
        values[..., logged] = np.log(values[..., logged] + offset[logged])
    return values


def _scaling(values: Floats, weights: Floats | None, scaling: str, notes: list[str]) -> tuple[str, Floats, Floats]:
    """The scaling that is used, with its centre and scale."""
    mean = np.average(values, axis=0, weights=weights)
    deviation = np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))
    # A constant column's deviation is rounding error, which must not be blown up.
    varies = np.ptp(values if weights is None else values[weights > 0], axis=0) > 0
    varies &= deviation > 0
    if scaling == "auto":
        ratio = deviation[varies].max() / deviation[varies].min() if varies.any() else 1.0
        scaling = "standard" if ratio > DIFFERENT_UNITS else "none"
        if scaling == "standard":
            notes.append(f"The columns are standardised, because their spreads differ {ratio:,.0f}-fold.")
    if scaling == "none":
        return scaling, np.zeros_like(mean), np.ones_like(mean)
    deviation = np.where(varies, deviation, 1.0)
    if scaling == "standard":
        return scaling, mean, deviation
    # The one quantile rule for which a weight of 3 is three copies.
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0, weights=weights, method="inverted_cdf")
    return scaling, median, np.where(upper > lower, (upper - lower) / NORMAL_IQR, deviation)
