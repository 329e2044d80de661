"""The user's own table with a cluster column, and result tables, as CSV or xlsx."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from .column_roles import kind_of
from .preparing import Prepared
from .read import MISSING, NUMBER, Cells, Dialect, Grid, Layout, Shape, read_grid
from .table import Table
from .xlsx import check_fits, write_xlsx

BLOCK_ROWS = 2**16
_GAP_MARKS = "|".join(re.escape(mark) for mark in sorted(MISSING) if mark.startswith("-"))
HARMLESS = rf"^ *(?:{NUMBER}|{_GAP_MARKS})\s*$"
FORMULA = r"^\s*[-=+@]|^[\t\r]"
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def labelled_csv(table: Table, prepared: Prepared, labels: ArrayLike) -> bytes:
    """The table's own cells with a cluster column, as CSV.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.
    labels : array_like of int
        Each point's cluster.

    Returns
    -------
    bytes
        In the dialect and encoding that the table came in.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> data.labelled_csv(table, data.prepare(table.frame), [0, 1]).decode().split()
    ['name;x;cluster', 'a;1,5;0', 'b;2,5;1']
    """
    return _csv(*_labelled(table, prepared, labels))


def labelled_xlsx(table: Table, prepared: Prepared, labels: ArrayLike) -> bytes:
    """The table's own cells with a cluster column, as a workbook.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.
    labels : array_like of int
        Each point's cluster.

    Returns
    -------
    bytes
        An xlsx file, with numbers stored as numbers and nothing as a formula.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> list(data.read_table(data.labelled_xlsx(table, data.prepare(table.frame), [0, 1])))
    ['name', 'x', 'cluster']
    """
    check_fits(len(table.frame), table.frame.shape[1] + 1)
    return write_xlsx(*_labelled(table, prepared, labels))


def frame_csv(frame: pd.DataFrame) -> bytes:
    """A frame as CSV that is safe to open in a spreadsheet.

    Parameters
    ----------
    frame : pandas.DataFrame
        Its index is left out.

    Returns
    -------
    bytes
        UTF-8, with an apostrophe before any text that would run as a formula.

    Examples
    --------
    >>> data.frame_csv(pd.DataFrame({"note": ["=1+1"]})).decode().split()
    ['note', "'=1+1"]
    """
    return _csv(*_grid_of(frame))


def safe_file_name(name: str, suffix: str) -> str:
    """A file name that is harmless on any system.

    Parameters
    ----------
    name : str
        A user's name for a file. Its folders and extension are dropped.
    suffix : str
        What to add.

    Returns
    -------
    str
        The name and the suffix.

    Examples
    --------
    >>> data.safe_file_name("../survey.xlsx", "-clusters.csv")
    'survey-clusters.csv'
    """
    stem = re.sub(r"\.[A-Za-z][A-Za-z0-9]{0,4}$", "", re.split(r"[/\\]", name)[-1])
    stem = re.sub(r"[^\w.-]+", "_", stem)[:50].strip("._-") or "table"
    dot = "." if suffix.isalnum() else ""
    return f"{'_' if _WINDOWS_DEVICE.match(stem) else ''}{stem}{dot}{suffix}"


def _grid_of(frame: pd.DataFrame) -> tuple[Grid, dict[int, str]]:
    """A frame's cells as text, and the decimal mark of each numeric column."""
    columns, decimals = [], {}
    for index, (_, column) in enumerate(frame.items()):
        if kind_of(column) == "number":
            decimals[index] = "."
        cells = pa.array(column if index in decimals else column.astype("str"), from_pandas=True).cast(pa.string())
        columns.append(pc.fill_null(pa.chunked_array(cells if isinstance(cells, pa.ChunkedArray) else [cells]), ""))
    columns = [column.combine_chunks() for column in columns]
    return Grid(list(map(str, frame.columns)), columns, Layout(0, 1, Shape(len(columns), (), ())), []), decimals


def _labelled(table: Table, prepared: Prepared, labels: ArrayLike) -> tuple[Grid, dict[int, str]]:
    labels = np.asarray(labels)
    if labels.shape != prepared.rows.shape or labels.dtype.kind not in "iu":
        raise ValueError(f"Give one whole-number label for each of the {len(prepared.rows):,} clustered rows.")
    if len(prepared.rows) + prepared.left_out != len(table.frame):
        raise ValueError("These points were prepared from another table. Prepare them from this table's frame.")
    if origin := table.origin:
        grid, decimals = read_grid(table.raw, origin.sheet, origin.separator, origin.header), origin.decimals
        is_from_file = prepared.rows < len(origin.rows)  # the others were drawn
        rows, labels = origin.rows[prepared.rows[is_from_file]], labels[is_from_file]
    else:
        (grid, decimals), rows = _grid_of(table.frame), prepared.rows

    n_rows = len(grid.columns[0])
    while n_rows > rows.max(initial=0) + 1 and not "".join(grid.row(n_rows - 1)).strip():
        n_rows -= 1
    clusters, is_left_out = np.zeros(n_rows, np.int64), np.ones(n_rows, bool)
    clusters[rows], is_left_out[rows] = labels, False
    cells = pc.fill_null(pa.array(clusters, mask=is_left_out).cast(pa.string()), "")

    taken = {name.strip().casefold() for name in grid.names}
    name = next(
        name for count in range(1, len(taken) + 2) if (name := f"cluster_{count}".removesuffix("_1")) not in taken
    )
    header = grid.header and [*grid.names[grid.skips_row_names :], name]
    columns = [*(column[:n_rows] for column in grid.columns), cells]
    return replace(grid, header=header, columns=columns), decimals | {len(grid.columns): "."}


class _Unquoted(str):
    """Text that `csv.QUOTE_NONNUMERIC` takes for a number, and so quotes only where it has to."""

    def __float__(self) -> float:
        raise NotImplementedError


def _csv(grid: Grid, decimals: dict[int, str]) -> bytes:
    dialect, output = grid.dialect or Dialect(), io.StringIO()
    writer = csv.writer(
        output,
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        lineterminator=dialect.newline,
        quoting=csv.QUOTE_NONNUMERIC,
    )
    if grid.header is not None:
        writer.writerow(_fields(pa.array(grid.header, pa.string()), dialect, is_text=True))
    for start in range(0, len(grid.columns[0]) if grid.columns else 0, BLOCK_ROWS):
        block = [cells[start : start + BLOCK_ROWS] for cells in grid.columns]
        columns = [_fields(cells, dialect, is_text=index not in decimals) for index, cells in enumerate(block)]
        writer.writerows(zip(*columns, strict=True))
    text = output.getvalue()
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    return text.encode("utf-8-sig" if grid.dialect is None and not text.isascii() else dialect.encoding)


def _fields(cells: Cells, dialect: Dialect, *, is_text: bool) -> list[str]:
    """The cells for the CSV writer: never a formula, and quoted where the user's file quotes them."""
    is_formula = pc.and_not(pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, HARMLESS))
    texts = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells).to_pylist()
    if dialect.quoting == "all":
        return texts
    if dialect.quoting == "text" and is_text:
        return [_Unquoted(text) if text == "NA" else text for text in texts]
    # The writer leaves these bare, and they would not read back.
    is_fragile = pc.match_substring_regex(cells, r"^$|[\t\r\n]" if dialect.separator == " " else r"[\r\n]").to_pylist()
    return [text if fragile else _Unquoted(text) for text, fragile in zip(texts, is_fragile, strict=True)]
