"""`prepare`, which takes the steps in order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..globe import find_coordinates
from ..messages import quoted
from ..table import as_frame
from ..transforms import ColumnScaling
from .result import Prepared
from .scaling import Fitted, automatic_scaling, check_size, globe_note, unnamed_coordinates
from .selection import chosen_columns, fill_gaps, frequencies_of, medians_of, numbers_of, usable_rows, varying_rows

SCALINGS = ("auto", "none", "standard", "robust", "rows", "sphere", "globe")


def prepare(
    frame: pd.DataFrame | ArrayLike,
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
    frame : pandas.DataFrame or array_like of shape (n, d)
        The table. An array's columns are called "column 1", "column 2" and so on.
    columns : sequence of str, optional
        By default, the measurements of a frame, and every column of an array.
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
    is_array, frame = not hasattr(frame, "columns"), as_frame(frame)
    columns = list(frame.columns) if is_array and columns is None else columns
    notes: list[str] = []
    names = chosen_columns(frame, columns, [name for name in (weights, labels) if name is not None])
    # Column-major while statistics are taken down the columns.
    values = np.array([numbers_of(frame, name) for name in names]).T
    pair = find_coordinates(names, values)
    if scaling == "globe" or (scaling == "auto" and pair and len(names) == 2):
        pair = pair or unnamed_coordinates(names, values)
        notes.append(globe_note(names, pair, log=log))
        scaling, log = "globe", False
    coordinates = (names[pair[0]], names[pair[1]]) if pair else None
    if pair and scaling == "globe":
        names, values = tuple(names[at] for at in sorted(pair)), values[:, sorted(pair)]

    rows = usable_rows(values, names, notes, fill=fill)
    values = values if len(rows) == len(frame) else values.T[:, rows].T
    frequencies = None if weights is None else frequencies_of(frame, weights, rows, notes)
    medians = medians_of(values, frequencies, names) if fill else None
    filled = np.zeros(len(rows), dtype=bool) if medians is None else fill_gaps(values, medians, names, notes)
    if scaling == "rows":
        kept = varying_rows(values, notes)
        values, rows, filled = values[kept], rows[kept], filled[kept]
        frequencies = None if weights is None else frequencies_of(frame, weights, rows, [])

    fitted = Fitted(values, frequencies, [str(name) for name in names], [], notes)
    if log:
        fitted.take_logs()
    check_size(fitted.values, names)
    if coordinates and scaling == "globe":
        fitted.place_on_globe(names.index(coordinates[0]))
    else:
        scaling = automatic_scaling(fitted.values, frequencies, notes) if scaling == "auto" else scaling
        fitted.scale(scaling)
    unscaled = ColumnScaling(np.zeros(len(names)), np.ones(len(names)))
    by_column = next((step for step in fitted.steps if isinstance(step, ColumnScaling)), unscaled)
    return Prepared(
        points=np.ascontiguousarray(fitted.values),
        rows=rows,
        index=frame.index[rows],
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
        _medians=medians,
    )
