"""The user's own table with a cluster column, and result tables, as CSV or xlsx."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from .column_roles import kind_of, unique_names
from .messages import quoted
from .preparing import Prepared
from .read import MISSING, NUMBER, Cells, Dialect, Grid, Layout, Shape, read_grid
from .table import Table
from .xlsx import Progress, check_fits, write_xlsx

BLOCK_ROWS = 2**14
_GAP_MARKS = "|".join(re.escape(mark) for mark in sorted(MISSING) if mark.startswith("-"))
HARMLESS = rf"^ *(?:{NUMBER}|{_GAP_MARKS})\s*$"
FORMULA = r"^\s*[-=+@]|^[\t\r]"
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def labelled_csv(
    table: Table,
    prepared: Prepared,
    labels: ArrayLike,
    more: Mapping[str, ArrayLike] | None = None,
    *,
    progress: Progress | None = None,
) -> bytes:
    """The table's own cells with a cluster column, as CSV.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.
    labels : array_like of int
        Each point's cluster.
    more : mapping of str to array_like, optional
        Further columns to add, with a value for each point. A column "filled" is added if gaps were filled.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    bytes
        In the dialect and encoding that the table came in, or in UTF-8 if that cannot hold the added text.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> data.labelled_csv(table, data.prepare(table.frame), [0, 1]).decode().split()
    ['name;x;cluster', 'a;1,5;0', 'b;2,5;1']
    """
    return _csv(*_labelled(table, prepared, labels, more or {}), progress)


def labelled_xlsx(
    table: Table,
    prepared: Prepared,
    labels: ArrayLike,
    more: Mapping[str, ArrayLike] | None = None,
    *,
    progress: Progress | None = None,
) -> bytes:
    """The table's own cells with a cluster column, as a workbook.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.
    labels : array_like of int
        Each point's cluster.
    more : mapping of str to array_like, optional
        Further columns to add, with a value for each point. A column "filled" is added if gaps were filled.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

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
    return write_xlsx(*_labelled(table, prepared, labels, more or {}), progress)


def frame_csv(frame: pd.DataFrame) -> bytes:
    """A frame as CSV that is safe to open in a spreadsheet.

    Parameters
    ----------
    frame : pandas.DataFrame
        Its index is left out, and repeated names are numbered.

    Returns
    -------
    bytes
        UTF-8, with an apostrophe before any text that would run as a formula.

    Examples
    --------
    >>> data.frame_csv(pd.DataFrame({"note": ["=1+1"]})).decode().split()
    ['note', "'=1+1"]
    """
    return _csv(*_grid_of(frame.set_axis(unique_names(frame.columns), axis="columns")))


def needs_apostrophes(table: Table) -> bool:
    """Whether `labelled_csv` puts an apostrophe before some cell, to keep a spreadsheet from running it as a formula.

    Parameters
    ----------
    table : Table
        As it was loaded. Its file is read again.

    Returns
    -------
    bool
        An xlsx export never needs one.

    Examples
    --------
    >>> data.needs_apostrophes(data.load_table(b"note,x\\n=1+1,-1\\nfine,2\\n"))
    True
    """
    grid, _ = _cells_of(table)
    return any(_is_formula(cells).true_count for cells in (pa.array(grid.names, pa.string()), *grid.columns))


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
    # Accents and the vowels of Thai or Hindi are combining marks, which \w does not match.
    kept = (each if unicodedata.category(each)[0] in "LMN" or each in "._-" else " " for each in stem)
    stem = "_".join(unicodedata.normalize("NFC", "".join(kept)).split())[:50].strip("._-") or "table"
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


def _cells_of(table: Table) -> tuple[Grid, dict[int, str]]:
    if origin := table.origin:
        return read_grid(table.raw, origin.sheet, origin.separator, origin.header, origin.encoding), origin.decimals
    return _grid_of(table.frame)


def _labelled(
    table: Table, prepared: Prepared, labels: ArrayLike, more: Mapping[str, ArrayLike]
) -> tuple[Grid, dict[int, str]]:
    labels = np.asarray(labels)
    if labels.shape != prepared.rows.shape or labels.dtype.kind not in "iu":
        raise ValueError(f"Give one whole-number label for each of the {len(prepared.rows):,} clustered rows.")
    if len(prepared.rows) + prepared.left_out != len(table.frame):
        raise ValueError("These points were prepared from another table. Prepare them from this table's frame.")
    added = [("cluster", labels), *((name, np.asarray(values)) for name, values in more.items())]
    added += [("filled", prepared.filled)] if prepared.filled.any() else []
    for name, values in added:
        if values.shape != labels.shape:
            raise ValueError(f"Give {quoted(name)} one value for each of the {len(labels):,} clustered rows.")

    grid, decimals = _cells_of(table)
    file_rows = table.origin.rows if table.origin else np.arange(len(table.frame))
    points = np.flatnonzero(prepared.rows < len(file_rows))  # the others were drawn
    rows = file_rows[prepared.rows[points]]
    n_rows = len(grid.columns[0])
    while n_rows > file_rows[-1] + 1 and not "".join(grid.row(n_rows - 1)).strip():
        n_rows -= 1
    point_of_row = np.full(n_rows, -1)
    point_of_row[rows] = points

    columns, names, decimals = [column[:n_rows] for column in grid.columns], grid.names, dict(decimals)
    mark = "," if "," in decimals.values() and grid.dialect else "."
    for name, values in added:
        cells = pa.array(values.astype(np.int8) if values.dtype == bool else values, from_pandas=True).cast(pa.string())
        if values.dtype.kind in "biuf":
            decimals[len(columns)] = mark
            cells = pc.replace_substring(cells, ".", mark)
        columns.append(pc.fill_null(cells.take(pa.array(point_of_row, mask=point_of_row < 0)), ""))
        names.append(_unused(name, [*names, *map(str, table.frame.columns)]))
        if grid.dialect and values.dtype.kind not in "biuf" and not _can_encode(cells, grid.dialect.encoding):
            grid = replace(grid, dialect=replace(grid.dialect, encoding="utf-8-sig"))
    return replace(grid, header=grid.header and names[grid.skips_row_names :], columns=columns), decimals


def _can_encode(cells: Cells, encoding: str) -> bool:
    text = "".join(cells.unique().drop_null().to_pylist())
    return text.encode(encoding, "replace").decode(encoding) == text


def _unused(name: str, names: list[str]) -> str:
    """Spreadsheets and databases ignore case in names."""
    taken = {each.strip().casefold() for each in names}
    candidates = (name, *(f"{name}_{count}" for count in range(2, len(taken) + 2)))
    return next(each for each in candidates if each.strip().casefold() not in taken)


def _csv(grid: Grid, decimals: dict[int, str], progress: Progress | None = None) -> bytes:
    """Arrow's own writer has no minimal quoting, and the `csv` module takes several times as long."""
    dialect, n_rows = grid.dialect or Dialect(), len(grid.columns[0]) if grid.columns else 0
    lines = []
    if grid.header is not None:
        names = _fields(pa.array(grid.header, pa.string()), dialect, is_text=True)
        lines.append(dialect.separator.join(names.to_pylist()))
    for start in range(0, n_rows, BLOCK_ROWS):
        if progress:
            progress(start / n_rows)
        block = [cells[start : start + BLOCK_ROWS] for cells in grid.columns]
        columns = [_fields(cells, dialect, is_text=index not in decimals) for index, cells in enumerate(block)]
        lines += pc.binary_join_element_wise(*columns, dialect.separator).to_pylist()
    # A lone empty cell is quoted, or it would be a blank line.
    text = "".join((line or 2 * dialect.quote) + dialect.newline for line in lines)
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    return text.encode("utf-8-sig" if grid.dialect is None and not text.isascii() else dialect.encoding, "replace")


def _is_formula(cells: Cells) -> pa.BooleanArray:
    suspects = pc.match_substring_regex(cells, FORMULA)
    return pc.and_not(suspects, pc.match_substring_regex(cells, HARMLESS)) if suspects.true_count else suspects


def _fields(cells: Cells, dialect: Dialect, *, is_text: bool) -> Cells:
    """The cells as they are written: never a formula, and quoted where the user's file quotes them or they need it."""
    if (is_formula := _is_formula(cells)).true_count:
        cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    quote = dialect.quote
    if dialect.quoting == "all" or (dialect.quoting == "text" and is_text):
        is_quoted = pc.or_(pc.not_equal(cells, "NA"), dialect.quoting == "all" or dialect.quotes_na)
    else:
        marks = "".join(rf"\x{{{ord(mark):x}}}" for mark in f"{dialect.separator}{quote}\r\n")
        is_quoted = pc.match_substring_regex(cells, rf"^$|[\t{marks}]" if dialect.separator == " " else f"[{marks}]")
    if not is_quoted.true_count:
        return cells
    wrapped = pc.binary_join_element_wise(quote, pc.replace_substring(cells, quote, 2 * quote), quote, "")
    return pc.if_else(is_quoted, wrapped, cells)
