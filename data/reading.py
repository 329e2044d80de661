"""From a file to a table."""

import io
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .limits import check_bytes
from .table import Table, table_from_frame

Source = str | os.PathLike[str] | bytes


def load_table(
    source: Source,
    *,
    name: str = "",
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """Read a clean CSV."""
    raw = source if isinstance(source, bytes) else Path(source).read_bytes()
    check_bytes(len(raw))
    frame = pd.read_csv(io.BytesIO(raw), sep=separator or ",", decimal=decimal or ".")
    return replace(
        table_from_frame(frame, name or ("table" if isinstance(source, bytes) else Path(source).name)), raw=raw
    )


def read_table(
    source: Source,
    *,
    name: str = "",
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> pd.DataFrame:
    """The frame of `load_table`, with its numeric columns typed as numbers."""
    return load_table(source, name=name, sheet=sheet, separator=separator, decimal=decimal, header=header).frame
