"""The grid of a text file."""

import re
from dataclasses import replace

from ..limits import check_grid
from .dialect import HEAD_LINES, Dialect, decode, find_separator, head_lines
from .find_table import Row, Shape, find_layout
from .grid import Grid
from .numerals import is_number
from .spacing import one_separator, unpadded
from .splitting import records, split_cells


def read_delimited(raw: bytes, separator: str | None, header: bool | None) -> Grid:
    text, dialect = decode(raw)
    if not re.search(r'[^\s,;"]', "".join(head_lines(text))):
        raise ValueError(f"The file is empty in its first {HEAD_LINES} lines. Choose one that holds a table.")
    text = _unwrapped(text)
    lines = head_lines(text)
    separator, quote, doubt = find_separator(lines, separator)
    dialect = replace(dialect, separator=separator, quote=quote)
    if separator == " ":
        text, separator = one_separator(text, lines)
    elif ' "' in "".join(lines) and any(
        cell.lstrip(" ").startswith('"') and cell[0] == " "
        for row in records(lines, separator, quote)[0]
        for cell in row
    ):
        text = unpadded(text, separator)
    lines = head_lines(text)
    if separator == " ":
        # Prose may leave a quotation open at the end of a line.
        lines = [line.replace(quote, "`") if line.count(quote) % 2 else line for line in lines]

    rows, first_lines = records(lines, separator, quote)
    # NumPy and gnuplot write the names as a comment.
    rows = [row[1:] if separator == " " and row[:1] == ["#"] and _names_follow(row, rows) else row for row in rows]
    layout = find_layout(rows, header, words_are_cells=separator == " ")
    names = rows[layout.start] if layout.header_rows else None
    body_start = layout.start + (names is not None)
    body_line = first_lines[body_start]
    width = _width(names, rows[body_start:], layout.shape)
    check_grid(0, width)
    offset = sum(len(line.encode()) for line in lines[:body_line])
    columns, cell_counts = split_cells(text, offset, width, separator, quote)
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


def _unwrapped(text: bytes) -> bytes:
    """A spreadsheet that expects semicolons opens a comma file as one column, and saves each line as one cell."""
    lines = [line.strip() for line in head_lines(text) if line.strip()]
    is_wrapped = all(re.fullmatch(r'"(?:[^"]|"")*";*|[^;"]*;+', line) and "," in line for line in lines)
    if not is_wrapped or is_number(lines[0].strip('";')):
        return text
    return "\n".join(row[0] if row else "" for row in records(text.decode().split("\n"), ";", '"')[0]).encode()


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
