"""Cells from a text file."""

import csv
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .dialect import Dialect, decode, find_separator, head_lines
from .grid import Grid
from .layout import Row, Shape, find_layout
from .limits import check_grid
from .numerals import Cells, holds
from .report import quoted
from .spacing import one_separator, squeezed

OPEN_QUOTE = "A quotation mark is opened and never closed{}. Close it or remove it."


def read_delimited(raw: bytes, separator: str | None, header: bool | None) -> Grid:
    text, dialect = decode(raw)
    if not re.search(rb"\S", text):
        raise ValueError("The file is empty. Choose one that holds a table.")
    lines = head_lines(text)
    separator, quote, doubt = find_separator(lines, separator)
    dialect = replace(dialect, separator=separator, quote=quote)
    if separator == " ":
        text, separator = one_separator(text, lines)
    elif any(cell.startswith(' "') for row in _records(lines, separator, quote)[0] for cell in row):
        text = squeezed(text, separator)
    lines = head_lines(text)

    rows, first_lines = _records(lines, separator, quote)
    # NumPy and gnuplot write the names as a comment.
    rows = [row[1:] if separator == " " and row[:1] == ["#"] and _names_follow(row, rows) else row for row in rows]
    layout = find_layout(rows, header, words_are_cells=separator == " ")
    names = rows[layout.start] if layout.header_rows else None
    body_start = layout.start + (names is not None)
    body_line = first_lines[body_start]
    width = _width(names, rows[body_start:], layout.shape)
    check_grid(0, width)
    offset = sum(len(line.encode()) for line in lines[:body_line])
    columns, cell_counts = _columns(pa.py_buffer(text).slice(offset), width, separator, quote)
    if quote.encode() in text:
        _check_quotes(text.count(quote.encode(), offset), columns)
    return Grid(
        names and names[:width],
        columns,
        layout,
        titles=[title for row in rows[: layout.start] if (title := " ".join(" ".join(row).split()))],
        dialect=replace(dialect, quoting=_quoting(lines[first_lines[layout.start] :][:20], width, dialect)),
        skips_row_names=names is not None and _has_row_names(names, rows[body_start:], width),
        cell_counts=cell_counts,
        questions=[doubt] if doubt else [],
    )


def _records(lines: list[str], separator: str, quote: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line at which each starts; one more entry is the line after the last."""
    reader = csv.reader(lines, delimiter=separator, quotechar=quote)
    rows, first_lines = [], [0]
    try:
        for row in reader:
            rows.append(row)
            first_lines.append(reader.line_num)
    except csv.Error:
        raise ValueError(
            f"A cell on line {first_lines[-1] + 1:,} is over the limit of {csv.field_size_limit():,} characters. "
            "Look for a quotation mark that is never closed."
        ) from None
    return rows, first_lines


def _names_follow(row: Row, rows: list[list[str]]) -> bool:
    return len(row) - 1 == len(rows[len(rows) * 3 // 4])


def _width(names: Row | None, body: list[list[str]], shape: Shape) -> int:
    if names is not None:
        return max(len(names), shape.width)
    return max([shape.width, *(len(row) for row in body if shape.is_data(row))])


def _has_row_names(names: Row, body: list[list[str]], width: int) -> bool:
    full = [row for row in body if len(row) == width]
    return (
        len(names) == width - 1 and any(row[-1].strip() for row in full) and len({row[0] for row in full}) == len(full)
    )


def _quoting(lines: list[str], width: int, dialect: Dialect) -> str:
    counts = [line.count(dialect.quote) for line in lines if line.strip()]
    if counts and min(counts) >= 2 * width:
        return "all"
    return "text" if counts and counts[0] >= max(2, 2 * width - 2) else "none"


def _columns(body: pa.Buffer, width: int, separator: str, quote: str) -> tuple[list[Cells], NDArray[np.intp]]:
    """Every line as a row of `width` cells, and how many cells each really had."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    schema = pa.schema([(name, pa.string()) for name in names])
    batches, n_rows = [], 0
    if body.size:
        try:
            for batch in pyarrow.csv.open_csv(
                pa.BufferReader(body),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    quote_char=quote,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
            ):
                batches.append(batch)
                n_rows += len(batch)
                check_grid(n_rows + len(ragged), width)
        except pa.ArrowInvalid:
            raise ValueError(OPEN_QUOTE.format(f", after about {n_rows + len(ragged):,} rows")) from None
    check_grid(n_rows + len(ragged), width)
    columns = [column.combine_chunks() for column in pa.Table.from_batches(batches, schema).columns]
    cell_counts = np.full(n_rows + len(ragged), width)
    if not ragged:
        return columns, cell_counts

    rows = [_records([line], separator, quote)[0][0] for line in ragged.values()]
    cell_counts[list(ragged)] = [len(row) if "".join(row[width:]).strip() else min(len(row), width) for row in rows]
    rows = [_fitted(row, width, separator) for row in rows]
    is_ragged = np.zeros(len(cell_counts), dtype=bool)
    is_ragged[list(ragged)] = True
    order = np.where(is_ragged, n_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    extras = (pa.array(cells, pa.string()) for cells in zip(*rows, strict=True))
    return [pa.concat_arrays(pair).take(order) for pair in zip(columns, extras, strict=True)], cell_counts


def _fitted(row: list[str], width: int, separator: str) -> list[str]:
    """Extra cells are joined to the last one, so that nothing is lost."""
    if "".join(row[width:]).strip():
        return [*row[: width - 1], separator.join(row[width - 1 :])]
    return row[:width] + [""] * (width - len(row))


def _check_quotes(n_quotes: int, columns: list[Cells]) -> None:
    """An open quote swallows the lines after it into one cell."""
    for column in columns if n_quotes % 2 else []:
        if holds(column, "\n"):
            cell = column.filter(pc.match_substring(column, "\n"))[-1].as_py()
            raise ValueError(OPEN_QUOTE.format(f", at {quoted(cell.strip().splitlines()[0] if cell.strip() else '')}"))
