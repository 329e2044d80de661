"""From a file to a table."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..column_roles import describe_columns, unique_names
from ..limits import check_bytes, check_shape
from ..messages import counted, listed, quoted
from ..report import Question, Report
from ..table import Origin, Table
from .cell_types import Style, TypedColumn, decimal_marks, number_style, typed_numbers
from .cells import Cells, in_parallel, is_filled, without
from .delimited import read_delimited
from .dialect import ENCODINGS, NOT_A_TABLE, SEPARATORS
from .grid import Grid, data_rows
from .numerals import MISSING_TEXT
from .workbook import SIGNATURES, read_workbook

Source = str | os.PathLike[str] | bytes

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
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """Read a table as people save it, and report how. Options that are not given are worked out.

    Parameters
    ----------
    source : path or bytes
        A text table, or an xlsx, xls or ods workbook.
    name : str, optional
        What to call it. By default, the file's name.
    sheet : str or int, optional
        A workbook's sheet, by name or by position.
    separator, decimal : str, optional
        The mark between cells, and the decimal mark.
    header : bool, optional
        Whether the first row of the table holds names.

    Returns
    -------
    Table
        The typed frame, the report and the original bytes.

    Raises
    ------
    AmbiguousTable
        If the file has two readings, and nothing in it tells them apart.
    ValueError
        If it holds no table, or is past a limit.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> table.frame["x"].tolist()
    [1.5, 2.5]
    """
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
    styles = _number_styles(cells, written)
    marks, doubt = decimal_marks(styles, grid.dialect.separator if grid.dialect else None, decimal)

    def typed(key: str) -> TypedColumn:
        if key in styles:
            return typed_numbers(key, cells[key], marks[key], styles[key].unit, written.get(key))
        return TypedColumn(pd.array(without(cells[key], MISSING_TEXT), dtype="str"))

    columns = dict(zip(cells, in_parallel(typed, cells), strict=True))
    notes += [note for column in columns.values() for note in column.notes]
    frame = pd.DataFrame({key: column.values for key, column in columns.items()}, copy=False)

    has_commas = any(mark == "," and (styles[key].votes or styles[key].doubtful) for key, mark in marks.items())
    questions: list[Question | None] = [*grid.questions, grid.layout.question, doubt]
    return Table(
        name or ("table" if isinstance(source, bytes | bytearray) else Path(source).name),
        raw,
        frame,
        tuple(replace(column, odd_cells=columns[column.name].odd_cells) for column in describe_columns(frame)),
        Report(
            _summary(frame, grid, has_commas), tuple(notes), grid.sheets, grid.sheet, tuple(filter(None, questions))
        ),
        Origin(grid.sheet, separator, header, rows, {positions[key]: mark for key, mark in marks.items()}),
    )


def read_table(
    source: Source,
    *,
    name: str = "",
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> pd.DataFrame:
    """Read a table into a frame. It is the shortcut to the frame of `load_table`.

    Parameters
    ----------
    source : path or bytes
        A text table, or an xlsx, xls or ods workbook.
    name : str, optional
        What to call it. By default, the file's name.
    sheet : str or int, optional
        A workbook's sheet, by name or by position.
    separator, decimal : str, optional
        The mark between cells, and the decimal mark.
    header : bool, optional
        Whether the first row of the table holds names.

    Returns
    -------
    pandas.DataFrame
        With its numeric columns typed as numbers.

    Raises
    ------
    AmbiguousTable
        If the file has two readings, and nothing in it tells them apart.
    ValueError
        If it holds no table, or is past a limit.

    Examples
    --------
    >>> data.read_table(b"x;y\\n1,5;2\\n3;4\\n").to_numpy().tolist()
    [[1.5, 2.0], [3.0, 4.0]]
    """
    return load_table(source, name=name, sheet=sheet, separator=separator, decimal=decimal, header=header).frame


def read_grid(raw: bytes, sheet: str | int | None, separator: str | None, header: bool | None) -> Grid:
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
    columns = [column if len(rows) == len(column) else column.take(rows) for column in grid.trimmed_columns]
    kept = [index for index, column in enumerate(columns) if names[index] or is_filled(column).any()]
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


def _number_styles(columns: dict[str, Cells], written: dict[str, list[object]]) -> dict[str, Style]:
    found = {key: number_style(cells, written.get(key)) for key, cells in columns.items() if key != ROW_NAMES}
    styles = {key: style for key, style in found.items() if style}
    if not styles:
        raise ValueError(
            f"The table has no column of numbers: it has {listed(list(columns))}. Clustering needs at least one."
        )
    return {key: style for key, style in styles.items() if not style.is_code} or styles


def _summary(frame: pd.DataFrame, grid: Grid, has_decimal_commas: bool) -> str:
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    if grid.dialect is None:
        return f"{size}, from the sheet {quoted(grid.sheet or '')}."
    separator = SEPARATORS.get(grid.dialect.separator, quoted(grid.dialect.separator))
    features = [f"{separator} between cells"] * (len(grid.columns) > 1) + ["decimal commas"] * has_decimal_commas
    return f"{size}, from {ENCODINGS[grid.dialect.encoding]} text{' with ' * bool(features)}{' and '.join(features)}."
