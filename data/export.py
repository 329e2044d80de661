"""The user's own table with a cluster column, and result tables, as CSV or xlsx."""

import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from .column_roles import kind_of
from .preparing import Prepared
from .read import MISSING, NUMBER, Cells, Dialect, Grid, Layout, Shape, content_of, held, read_grid
from .table import Table
from .xlsx import check_fits, write_xlsx

BLOCK_ROWS = 2**16
FORMULA = r"^\s*[-=+@]|^[\t\r]"
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def labelled_csv(table: Table, prepared: Prepared, labels: ArrayLike) -> bytes:
    """The table's own cells and a cluster column, in the dialect and encoding that it came in."""
    return _csv(*_labelled(table, prepared, labels))


def labelled_xlsx(table: Table, prepared: Prepared, labels: ArrayLike) -> bytes:
    """The table's own cells and a cluster column. Numbers are stored as numbers, and nothing as a formula."""
    check_fits(len(table.frame), table.frame.shape[1] + 1)
    return write_xlsx(*_labelled(table, prepared, labels))


def frame_csv(frame: pd.DataFrame) -> bytes:
    """A frame, without its index, as CSV in UTF-8 that is safe to open in a spreadsheet."""
    return _csv(*_grid_of(frame))


def safe_file_name(name: str, suffix: str) -> str:
    """`name` without folders or extension, made harmless on any system, then `suffix` (such as "-clusters.csv")."""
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


def _csv(grid: Grid, decimals: dict[int, str]) -> bytes:
    dialect = grid.dialect or Dialect()
    parts = []
    if grid.header is not None:
        names = _fields(pa.array(grid.header, pa.string()), dialect, is_text=True).to_pylist()
        parts.append((dialect.separator.join(names) + dialect.newline).encode())
    fields = [_fields(cells, dialect, is_text=index not in decimals) for index, cells in enumerate(grid.columns)]
    for start in range(0, len(fields[0]) if fields else 0, BLOCK_ROWS):
        lines = pc.binary_join_element_wise(*(cells[start : start + BLOCK_ROWS] for cells in fields), dialect.separator)
        parts.append(content_of(pc.binary_join_element_wise(lines, dialect.newline, "")).tobytes())
    text = b"".join(parts)
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    has_bom = dialect.has_bom or (grid.dialect is None and not text.isascii())
    text = "\ufeff".encode() * has_bom + text
    return text if dialect.encoding == "utf_8" else text.decode().encode(dialect.encoding)


def _fields(cells: Cells, dialect: Dialect, *, is_text: bool) -> Cells:
    """The cells as they stand between separators: never a formula, and quoted where the dialect wants it."""
    if held(cells, "-=+@\t\r"):
        harmless = "|".join(re.escape(mark) for mark in sorted(MISSING) if mark.startswith("-"))
        is_formula = pc.and_not(
            pc.match_substring_regex(cells, FORMULA),
            pc.match_substring_regex(cells, rf"^ *(?:{NUMBER}|{harmless})\s*$"),
        )
        if is_formula.true_count:
            cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)

    quote = dialect.quote
    special = held(cells, f"{dialect.separator}{quote}\r\n")
    needs = [pc.match_substring(cells, mark) for mark in special]
    if dialect.separator == " ":
        needs += [pc.equal(cells, ""), pc.match_substring(cells, "\t")]
    if dialect.quoting == "all" or (dialect.quoting == "text" and is_text):
        needs.append(pc.not_equal(cells, "NA") if dialect.quoting == "text" else cells.is_valid())
    if not needs:
        return cells
    escaped = pc.replace_substring(cells, quote, 2 * quote) if quote in special else cells
    return pc.if_else(reduce(pc.or_, needs), pc.binary_join_element_wise(quote, escaped, quote, ""), cells)
