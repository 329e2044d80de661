"""A loaded table: the original bytes, the typed frame, and how one became the other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .column_roles import Column, describe_columns, unique_names
from .limits import check_shape
from .messages import counted
from .report import Report


@dataclass(frozen=True, eq=False)
class Origin:
    """What an export needs to find the frame's cells in the file again.

    `rows` are the frame's rows in the file's grid, and `decimals` the marks of the grid's numeric columns.
    """

    sheet: str | None
    separator: str | None
    header: bool | None
    encoding: str | None
    rows: NDArray[np.intp]
    decimals: dict[int, str]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A loaded table.

    Attributes
    ----------
    name : str
        The file's name, or the sample's title.
    raw : bytes
        The file as it came. Empty for a table that came from no file.
    frame : pandas.DataFrame
        The typed rows of data.
    columns : tuple of Column
        What each column holds.
    report : Report
        How it was read.
    origin : Origin or None
        Where the frame's rows lie in the file.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> table.frame.shape
    (2, 2)
    """

    name: str
    raw: bytes
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    report: Report
    origin: Origin | None = None

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {len(self.frame)} rows, {self.frame.shape[1]} columns)"

    @property
    def nbytes(self) -> int:
        row_map = self.origin.rows.nbytes if self.origin else 0
        return len(self.raw) + row_map + int(self.frame.memory_usage(deep=True).sum())


def as_frame(table: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """An array's columns are named by their position, as those of a file without a header are."""
    if isinstance(table, pd.DataFrame):
        return table
    try:
        values = np.asarray(table)
        frame = pd.DataFrame(values if values.dtype.names else values.astype(np.float64, copy=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"Give a DataFrame, or numbers in rows of equal length ({error}).") from None
    # A Series, and the frames of other libraries, have names that NumPy does not keep.
    names = values.dtype.names or getattr(table, "columns", [getattr(table, "name", None) or ""] * frame.shape[1])
    return frame.set_axis(unique_names(names), axis="columns")


def table_from_frame(frame: pd.DataFrame | ArrayLike, name: str) -> Table:
    """Wrap a frame as a `Table`, for the functions that need one.

    Parameters
    ----------
    frame : pandas.DataFrame or array_like of shape (n, d)
        Its index is dropped, and its names are made unique.
    name : str
        What to call it.

    Returns
    -------
    Table
        With no file behind it.

    Examples
    --------
    >>> data.table_from_frame(pd.DataFrame({"x": [1.5, 2.5]}), "mine").report.summary
    '2 rows and 1 column.'
    """
    frame = as_frame(frame)
    check_shape(*frame.shape)
    frame = frame.set_axis(unique_names(frame.columns), axis="columns").reset_index(drop=True)
    summary = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}."
    return Table(name, b"", frame, describe_columns(frame), Report(summary))
