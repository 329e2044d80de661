"""A loaded table: the original bytes, the typed frame, and how one became the other."""

from dataclasses import dataclass

import pandas as pd

from .columns import Column, describe_columns, unique_names
from .limits import check_shape
from .report import Report, counted


@dataclass(frozen=True, eq=False)
class Table:
    """`raw` is empty for a table that came from no file."""

    name: str
    raw: bytes
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    report: Report

    @property
    def nbytes(self) -> int:
        return len(self.raw) + int(self.frame.memory_usage(deep=True).sum())


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    check_shape(*frame.shape)
    frame = frame.set_axis(unique_names(frame.columns), axis="columns").reset_index(drop=True)
    summary = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}."
    return Table(name, b"", frame, describe_columns(frame), Report(summary))
