"""A loaded table: the original bytes, the typed frame, and how one became the other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    rows: NDArray[np.intp]
    decimals: dict[int, str]


@dataclass(frozen=True, eq=False)
class Table:
    """A table that came from no file has no `raw` bytes and no `origin`."""

    name: str
    raw: bytes
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    report: Report
    origin: Origin | None = None

    @property
    def nbytes(self) -> int:
        row_map = self.origin.rows.nbytes if self.origin else 0
        return len(self.raw) + row_map + int(self.frame.memory_usage(deep=True).sum())


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    check_shape(*frame.shape)
    frame = frame.set_axis(unique_names(frame.columns), axis="columns").reset_index(drop=True)
    summary = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}."
    return Table(name, b"", frame, describe_columns(frame), Report(summary))
