"""From a file to a table."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..column_roles import describe_columns, unique_names
from ..limits import check_bytes, check_shape
from ..messages import counted, listed, quoted
from ..pictures import is_picture, read_picture
from ..report import Findings, Question, Report
from ..table import Origin, Table, table_from_frame
from .cell_types import Style, TypedColumn, decimal_marks, has_dotted_dates, number_style, typed_numbers, typed_text
from .cells import Cells, in_parallel, is_filled
from .dialect import NOT_A_TABLE, SEPARATORS, check_encoding, encoding_label
from .grid import Grid, data_rows, skip_rows
from .numerals import MISSING, is_number
from .text import read_delimited
from .totals import MAX_SUMMARY_ROWS, summary_rows
from .typed_files import PARQUET, is_arff, read_arff, read_parquet
from .workbook import SIGNATURES, read_workbook

Source = str | os.PathLike[str] | bytes

ROW_NAMES = "row names"
NO_NUMBERS = "The table has no column of numbers: it has {}. Clustering needs at least one."
OTHER_PICTURES = rb"GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftyp(he|av)|\s*<svg"
OTHER_FILES = {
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
    encoding: str | None = None,
) -> Table:
    """Read a table as people save it, and report how. Options that are not given are worked out.

    Parameters
    ----------
    source : path or bytes
        A text table, an xlsx, xls or ods workbook, an ARFF or Parquet file, or a PNG or JPEG picture.
    name : str, optional
        What to call it. By default, the file's name.
    sheet : str or int, optional
        A workbook's sheet, by name or by position.
    separator, decimal : str, optional
        The mark between cells, and the decimal mark.
    header : bool, optional
        Whether the first row of the table holds names.
    encoding : str, optional
        A text file's codec, such as a key of `ENCODINGS`.

    Returns
    -------
    Table
        The typed frame, the report and the original bytes. For a picture it is a `Picture`.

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
    if encoding is not None:
        check_encoding(encoding)
    raw = _bytes_of(source)
    name = name or ("table" if isinstance(source, bytes | bytearray) else Path(source).name)
    if is_picture(raw):
        return read_picture(raw, name)
    if raw.startswith(PARQUET + b"\x15") or is_arff(raw):
        return _declared_table(raw, name, encoding)

    grid = read_grid(raw, sheet, separator, header, encoding)
    findings = Findings(list(grid.findings.notes), list(grid.findings.omitted))
    rows = data_rows(grid, findings)
    _check_size(len(rows), len(grid.columns))
    typed = _typed(grid, rows, decimal)
    if totals := summary_rows(typed.frame, list(typed.marks), _row_labels(grid, rows)):
        skip_rows(grid, rows[totals].tolist(), "of totals", findings)
        rows = np.delete(rows, totals)
        typed = _typed(grid, rows, decimal)

    columns = typed.columns
    for noun, counts in (
        ("odd cell", {key: column.n_odd for key, column in columns.items() if column.n_odd}),
        ("gap code", {key: column.n_gap_codes for key, column in columns.items() if column.n_gap_codes}),
    ):
        findings.omitted += [f"{counted(sum(counts.values()), noun)} in {listed(list(counts))}"] * bool(counts)
    report = Report(
        _summary(typed.frame, grid, typed.has_decimal_commas),
        (*findings.notes, *typed.notes),
        grid.sheets,
        grid.sheet,
        tuple(filter(None, [*grid.questions, grid.layout.question, typed.question])),
        tuple(findings.omitted),
        grid.dialect.encoding if grid.dialect else None,
    )
    described = tuple(replace(each, odd_cells=columns[each.name].odd_cells) for each in describe_columns(typed.frame))
    decimals = {typed.positions[key]: mark for key, mark in typed.marks.items()}
    return Table(
        name, raw, typed.frame, described, report, Origin(grid.sheet, separator, header, encoding, rows, decimals)
    )


def read_table(
    source: Source,
    *,
    name: str = "",
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table into a frame. It is the shortcut to the frame of `load_table`.

    Parameters
    ----------
    source : path or bytes
        A text table, an xlsx, xls or ods workbook, an ARFF or Parquet file, or a PNG or JPEG picture.
    name : str, optional
        What to call it. By default, the file's name.
    sheet : str or int, optional
        A workbook's sheet, by name or by position.
    separator, decimal : str, optional
        The mark between cells, and the decimal mark.
    header : bool, optional
        Whether the first row of the table holds names.
    encoding : str, optional
        A text file's codec, such as a key of `ENCODINGS`.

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
    return load_table(
        source, name=name, sheet=sheet, separator=separator, decimal=decimal, header=header, encoding=encoding
    ).frame


def read_grid(
    raw: bytes, sheet: str | int | None, separator: str | None, header: bool | None, encoding: str | None
) -> Grid:
    if not raw:
        raise ValueError("The file is empty. Choose one that holds a table.")
    if raw.startswith(SIGNATURES):
        return read_workbook(raw, sheet, header)
    if re.match(OTHER_PICTURES, raw[:256], re.DOTALL):
        raise ValueError("The file is a picture of a kind that cannot be read. Save it as a PNG or a JPEG.")
    for kind, signature in OTHER_FILES.items():
        if re.match(signature, raw[:256], re.DOTALL):
            raise ValueError(f"The file is {kind}, not a table. {NOT_A_TABLE}")
    return read_delimited(raw, separator, header, encoding)


def _bytes_of(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray):
        check_bytes(len(source))
        return bytes(source)
    try:
        check_bytes(Path(source).stat().st_size)
        return Path(source).read_bytes()
    except OSError as error:
        raise ValueError(f"{quoted(Path(source).name)} cannot be opened: {error.strerror}. Check its path.") from None


def _check_size(n_rows: int, n_columns: int) -> None:
    check_shape(n_rows, n_columns)
    if not n_rows:
        raise ValueError("The table has 0 rows of data. Clustering needs at least 2.")


def _declared_table(raw: bytes, name: str, encoding: str | None) -> Table:
    frame, encoding = (read_parquet(raw), None) if raw.startswith(PARQUET) else read_arff(raw, encoding)
    _check_size(*frame.shape)
    table = table_from_frame(frame, name)
    if not any(column.kind == "number" for column in table.columns):
        raise ValueError(NO_NUMBERS.format(listed(list(table.frame.columns))))
    summary = f"{table.report.summary.rstrip('.')}, from {'an ARFF' if encoding else 'a Parquet'} file."
    return replace(table, raw=raw, report=Report(summary, encoding=encoding))


@dataclass(frozen=True)
class _Typed:
    """Some rows of a grid as a frame. By name, `positions` are in the grid, and `marks` are the numeric columns'."""

    frame: pd.DataFrame
    columns: dict[str, TypedColumn]
    positions: dict[str, int]
    marks: dict[str, str]
    has_decimal_commas: bool
    question: Question | None
    notes: list[str]


def _typed(grid: Grid, rows: NDArray[np.intp], decimal: str | None) -> _Typed:
    notes: list[str] = []
    positions, cells = _named_columns(grid, rows, notes)
    written = {key: [grid.values[at][row] for row in rows] for key, at in positions.items()} if grid.values else {}
    styles = _number_styles(cells, written, grid.findings.notes)
    texts = [column for key, column in cells.items() if key not in styles]
    separator = grid.dialect.separator if grid.dialect else None
    marks, question = decimal_marks(styles, separator, decimal, has_dotted_dates=any(map(has_dotted_dates, texts)))
    na_is_text = _is_na_text(grid, texts, [cells[key] for key in styles])

    def typed(key: str) -> TypedColumn:
        if key in styles:
            return typed_numbers(key, cells[key], marks[key], styles[key].unit, written.get(key))
        return typed_text(cells[key], na_is_text=na_is_text)

    columns = dict(zip(cells, in_parallel(typed, cells), strict=True))
    notes += [note for column in columns.values() for note in column.notes]
    frame = pd.DataFrame({key: column.values for key, column in columns.items()}, copy=False)
    has_commas = any(mark == "," and (styles[key].votes or styles[key].doubtful) for key, mark in marks.items())
    return _Typed(frame, columns, positions, marks, has_commas, question, notes)


def _is_na_text(grid: Grid, texts: list[Cells], numbers: list[Cells]) -> bool | None:
    """Whether "NA" is a value, such as North America, or None if the file as a whole does not say."""

    def has_na(columns: list[Cells]) -> bool:
        return any(pc.equal(column, "NA").true_count for column in columns)

    if not has_na(texts):
        return False
    if grid.dialect and grid.dialect.quoting == "text":
        return grid.dialect.quotes_na
    return False if has_na(numbers) else None


def _row_labels(grid: Grid, rows: NDArray[np.intp]) -> dict[int, str]:
    """The first text in each of the last rows, or "" if a nearby row has the same text."""

    def label(row: int) -> str:
        for column in grid.trimmed_columns[:10]:
            if (cell := column[row].as_py()) not in MISSING and not is_number(cell):
                return str(cell) if pc.equal(column[max(row - 1_000, 0) :], cell).true_count == 1 else ""
        return ""

    return {at: label(rows[at]) for at in range(max(len(rows) - MAX_SUMMARY_ROWS, 0), len(rows))}


def _named_columns(grid: Grid, rows: NDArray[np.intp], notes: list[str]) -> tuple[dict[str, int], dict[str, Cells]]:
    """The position in the grid, and the data cells, of each column that has a name or a value."""
    names = [" ".join(name.split()) for name in [*grid.layout.names, *grid.names[len(grid.layout.names) :]]]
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


def _number_styles(columns: dict[str, Cells], written: dict[str, list[object]], remarks: list[str]) -> dict[str, Style]:
    found = {key: number_style(cells, written.get(key)) for key, cells in columns.items() if key != ROW_NAMES}
    styles = {key: style for key, style in found.items() if style}
    if not styles:
        raise ValueError(" ".join([NO_NUMBERS.format(listed(list(columns))), *remarks]))
    return {key: style for key, style in styles.items() if not style.is_code} or styles


def _summary(frame: pd.DataFrame, grid: Grid, has_decimal_commas: bool) -> str:
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    if grid.dialect is None:
        return f"{size}, from the sheet {quoted(grid.sheet or '')}."
    separator = SEPARATORS.get(grid.dialect.separator, quoted(grid.dialect.separator))
    features = [f"{separator} between cells"] * (len(grid.columns) > 1) + ["decimal commas"] * has_decimal_commas
    return (
        f"{size}, from {encoding_label(grid.dialect.encoding)} text{' with ' * bool(features)}{' and '.join(features)}."
    )
