"""From a file to a table."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cell_types import Style, decimal_marks, number_style, sentinel_in
from .columns import Floats, describe_columns, unique_names
from .delimited import read_delimited
from .dialect import ENCODINGS, NOT_A_TABLE, SEPARATORS
from .grid import Grid, data_rows
from .limits import check_bytes, check_shape
from .numerals import MISSING, MISSING_TEXT, Cells, parse_numbers, trimmed, without
from .report import Question, Report, counted, listed, quoted
from .table import Origin, Table
from .workbook import SIGNATURES, read_workbook

Source = str | os.PathLike[str] | bytes

MAX_ODD_CELLS = 20
ROW_NAMES = "row names"
OTHER_FILES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftyp(he|av)|\s*<svg",
    "a PDF document": rb"%PDF-",
    "compressed": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table[ >])",
    "JSON": rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[',
}


def load_table(
    source: Source,
    *,
    name: str = "",
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """Read a text table or a workbook, from a path or from its bytes. Options that are not given are worked out."""
    if separator is not None and not re.fullmatch(r"[\t -!#-~]", str(separator)):
        raise ValueError("The separator must be one plain character, such as a comma, a semicolon, a tab or a space.")
    if decimal not in (None, ".", ","):
        raise ValueError("The decimal mark must be a point or a comma.")
    if header is not None and not isinstance(header, bool):
        raise ValueError("The option `header` must be True or False.")
    raw = _bytes_of(source)
    grid = read_grid(raw, sheet, separator, header)
    rows, notes = data_rows(grid)
    check_shape(len(rows), len(grid.columns))
    if len(rows) < 2:
        raise ValueError(f"The table has {counted(len(rows), 'row')} of data. Clustering needs at least 2.")

    positions, cells = _named_columns(grid, rows, notes)
    written = (
        {key: [grid.values[index][row] for row in rows] for key, index in positions.items()} if grid.values else {}
    )
    present = {key: without(column, MISSING) for key, column in cells.items()}
    styles = _number_styles(present, written)
    marks, doubt = decimal_marks(styles, grid.dialect.separator if grid.dialect else None, decimal)

    columns: dict[str, object] = {}
    odd_cells = {}
    for key in cells:
        if key in styles:
            values = _numbers(present[key], marks[key], styles[key].unit, written.get(key))
            odd_cells[key] = _odd_cells(key, present[key], values, notes)
            columns[key] = _finished(key, values, styles[key].unit, notes)
        else:
            columns[key] = pd.array(without(cells[key], MISSING_TEXT), dtype="str")
    frame = pd.DataFrame(columns, copy=False)

    has_commas = any(mark == "," and (styles[key].votes or styles[key].doubtful) for key, mark in marks.items())
    questions: list[Question | None] = [*grid.questions, grid.layout.question, doubt]
    return Table(
        name or ("table" if isinstance(source, bytes | bytearray) else Path(source).name),
        raw,
        frame,
        tuple(replace(column, odd_cells=odd_cells.get(column.name, ())) for column in describe_columns(frame)),
        Report(
            _summary(frame, grid, has_commas), tuple(notes), grid.sheets, grid.sheet, tuple(filter(None, questions))
        ),
        Origin(grid.sheet, separator, header, rows, {positions[key]: mark for key, mark in marks.items()}),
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


def read_grid(raw: bytes, sheet: str | None, separator: str | None, header: bool | None) -> Grid:
    if not raw:
        raise ValueError("The file is empty. Choose one that holds a table.")
    if raw.startswith(SIGNATURES):
        return read_workbook(raw, sheet, header)
    for kind, signature in OTHER_FILES.items():
        if re.match(signature, raw[:256], re.DOTALL):
            raise ValueError(f"The file is {kind}, not a table. {NOT_A_TABLE}")
    return read_delimited(raw, separator, header)


def _bytes_of(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray):
        check_bytes(len(source))
        return bytes(source)
    try:
        check_bytes(Path(source).stat().st_size)
        return Path(source).read_bytes()
    except OSError as error:
        raise ValueError(f"{quoted(Path(source).name)} cannot be opened: {error.strerror}. Check its path.") from None


def _named_columns(grid: Grid, rows: NDArray[np.intp], notes: list[str]) -> tuple[dict[str, int], dict[str, Cells]]:
    """The position in the grid, and the data cells, of each column that has a name or a value."""
    names = [" ".join(name.split()) for name in grid.names]
    names[0] = re.sub("^# +(?=[^ ]+$)", "", names[0])
    columns = [trimmed(column if len(rows) == len(column) else column.take(rows)) for column in grid.columns]
    kept = [index for index, column in enumerate(columns) if names[index] or pc.max(column).as_py()]
    if len(kept) < len(columns):
        notes.append(f"Skipped {counted(len(columns) - len(kept), 'empty column')}.")
    if grid.header is None:
        notes.append("There is no header, so the columns are numbered.")
    elif grid.skips_row_names or (kept[0] == 0 and not names[0] and _are_row_numbers(columns[0])):
        names[0] = ROW_NAMES
    keys = unique_names(names[index] for index in kept)
    if renamed := [key for key, index in zip(keys, kept, strict=True) if names[index] not in ("", key)]:
        notes.append(f"Repeated names are numbered: {listed(renamed)}.")
    positions = dict(zip(keys, kept, strict=True))
    return positions, {key: columns[index] for key, index in positions.items()}


def _are_row_numbers(cells: Cells) -> bool:
    head = cells[:1_000].to_pylist()
    return all(cell.isdigit() for cell in head) and len(set(head)) == len(head)


def _number_styles(present: dict[str, Cells], written: dict[str, list[object]]) -> dict[str, Style]:
    found = {key: number_style(cells, written.get(key)) for key, cells in present.items() if key != ROW_NAMES}
    styles = {key: style for key, style in found.items() if style}
    if not styles:
        raise ValueError(
            f"The table has no column of numbers: it has {listed(list(present))}. Clustering needs at least one."
        )
    return {key: style for key, style in styles.items() if not style.is_code} or styles


def _numbers(cells: Cells, decimal: str, unit: str, written: list[object] | None) -> Floats:
    values = parse_numbers(cells, decimal, unit)
    if written and decimal == ",":
        stored = np.array([cell if isinstance(cell, float) else np.nan for cell in written])
        values = np.where(np.isnan(stored), values, stored)
    return values


def _odd_cells(name: str, cells: Cells, values: Floats, notes: list[str]) -> tuple[tuple[int, str], ...]:
    odd = np.flatnonzero(np.isnan(values) & np.asarray(cells.is_valid()))
    named = tuple((int(row), cells[row].as_py()) for row in odd[:MAX_ODD_CELLS])
    if named:
        examples = ", ".join(f"{quoted(text)} in row {row + 1:,}" for row, text in named[:3])
        notes.append(f"{quoted(name)} has {counted(len(odd), 'odd cell')}, taken as gaps: {examples}.")
    return named


def _finished(name: str, values: Floats, unit: str, notes: list[str]) -> Floats | NDArray[np.int64]:
    if unit:
        notes.append(f"{quoted(name)} is read in {unit}.")
    if (sentinel := sentinel_in(values)) is not None:
        is_gap = values == sentinel
        values[is_gap] = np.nan
        notes.append(f"In {quoted(name)}, {sentinel:g} is taken to mark a gap ({counted(int(is_gap.sum()), 'cell')}).")
    is_whole = all((part == np.round(part)).all() and np.abs(part).max() < 2**53 for part in (values[:100], values))
    return values.astype(np.int64) if is_whole else values


def _summary(frame: pd.DataFrame, grid: Grid, has_decimal_commas: bool) -> str:
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    if grid.dialect is None:
        return f"{size}, from the sheet {quoted(grid.sheet or '')}."
    separator = SEPARATORS.get(grid.dialect.separator, quoted(grid.dialect.separator))
    features = [f"{separator} between cells"] * (len(grid.columns) > 1) + ["decimal commas"] * has_decimal_commas
    return f"{size}, from {ENCODINGS[grid.dialect.encoding]} text{' with ' * bool(features)}{' and '.join(features)}."
