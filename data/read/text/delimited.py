"""The grid of a text file."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...limits import check_grid
from ...messages import counted, listed
from ...report import Findings
from ..cells import Cells
from ..dialect import HEAD_LINES, Dialect, decode, encoding_label, find_separator, head_lines
from ..find_table import COMMENT_MARKS, Layout, Row, Shape, find_layout, header_question, is_comment
from ..grid import Grid
from ..headers import with_stacked_names
from ..numerals import NUMBER, is_number
from .spacing import one_separator, unpadded
from .splitting import records, split_cells

_is_sentence = re.compile(
    r"[A-Z][a-z]*(,? [a-z]+){2,}|.*[a-z]{3}[.:]|[^,;\t|]* (the|of|by|at|from|and) [^,;\t|]*"
).fullmatch


def read_delimited(raw: bytes, separator: str | None, header: bool | None, encoding: str | None) -> Grid:
    text, dialect = decode(raw, encoding)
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
    check_grid(0, len(rows[len(rows) * 3 // 4]))
    layout, rows = _layout(rows, header, separator)
    names = rows[layout.start] if layout.header_rows else None
    body_start = layout.start + (names is not None)
    body_line = first_lines[body_start]
    width = _width(names, rows[body_start:], layout.shape)
    check_grid(0, width)
    offset = sum(len(line.encode()) for line in lines[:body_line])
    columns, cell_counts = split_cells(text, offset, width, separator, quote)
    columns, cell_counts, notes = _with_trailing_remarks(columns, cell_counts, layout.shape, separator)
    if n_unreadable := text.count("\ufffd".encode()):
        label = encoding_label(dialect.encoding)
        notes.append(f"{counted(n_unreadable, 'character')} could not be read as {label}. Try another encoding.")
    return Grid(
        names and names[:width],
        columns,
        layout,
        titles=[title for row in rows[: layout.start] if (title := " ".join(" ".join(row).split()))],
        dialect=replace(dialect, quoting=_quoting(lines[first_lines[layout.start] :][:20], width, dialect)),
        skips_row_names=names is not None
        and _has_row_names(names, rows[body_start:], width, lines[body_line:], dialect),
        cell_counts=cell_counts,
        questions=[doubt] if doubt else [],
        findings=Findings(notes),
    )


def _unwrapped(text: bytes) -> bytes:
    """Restore a comma file that a spreadsheet opened as one column, and saved with each line as one cell."""
    lines = [line.strip() for line in head_lines(text) if line.strip()]
    is_wrapped = all(re.fullmatch(r'"(?:[^"]|"")*";*|[^;"]*;+', line) and "," in line for line in lines)
    if not is_wrapped or is_number(lines[0].strip('";')):
        return text
    return "\n".join(row[0] if row else "" for row in records(text.decode().split("\n"), ";", '"')[0]).encode()


def _layout(rows: list[list[str]], header: bool | None, separator: str) -> tuple[Layout, list[list[str]]]:
    """The layout, and the rows without the mark before names in a comment, which is how NumPy writes them."""
    width = len(rows[len(rows) * 3 // 4])
    bare = [row[1:] if separator == " " and _is_comment_of_words(row, width) else row for row in rows]
    layout = find_layout(bare, header, words_are_cells=separator == " ")
    names, end = bare[layout.start], layout.start + max(layout.header_rows, 1)
    # "#" also names a column of row numbers.
    heads_a_counter = names[:1] == ["#"] and (separator != " " or [row[:1] for row in rows[end:][:2]] == [["1"], ["2"]])
    if not is_comment(rows[layout.start]) or layout.shape.is_data(names) or heads_a_counter:
        return with_stacked_names(layout, bare), bare

    # A comment holds the names only if it is the last before the data, has a word a column, and is no sentence.
    first = next((at for at in range(end, len(rows)) if "".join(rows[at]).strip() and not is_comment(rows[at])), end)
    fits = names[0] not in COMMENT_MARKS and not any(re.search(r"\w", "".join(row)) for row in rows[end:first])
    text = separator.join(names).strip("#%/ ")
    has_names = (fits and not _is_sentence(text)) if header is None else header
    is_doubtful = fits and header is None and (not has_names or re.fullmatch("[A-Za-z]+( [a-z]+){2,}", text))
    question = header_question(names, has_names, "a comment") if is_doubtful else None
    return replace(layout, question=question) if has_names else Layout(first, 0, layout.shape, question), bare


def _is_comment_of_words(row: Row, width: int) -> bool:
    return len(row) == width + 1 and row[0] in COMMENT_MARKS and not any(map(is_number, row[1:4]))


def _with_trailing_remarks(
    columns: list[Cells], cell_counts: NDArray[np.int32], shape: Shape, separator: str
) -> tuple[list[Cells], NDArray[np.int32], list[str]]:
    """Words after a complete row of numbers, such as "Provisional", get a column of their own."""
    width = len(columns)
    if width - 1 not in shape.numeric or not (cell_counts > width).any():
        return columns, cell_counts, []
    parts = pc.extract_regex(columns[-1], rf"^(?P<cell> *(?:{NUMBER}) *){re.escape(separator)}(?P<remark>[^0-9]+)$")
    is_remark = np.asarray(parts.is_valid()) & (cell_counts > width)
    if not is_remark.any():
        return columns, cell_counts, []
    last, remarks = (
        pc.if_else(is_remark, parts.field("cell"), columns[-1]),
        pc.if_else(is_remark, parts.field("remark"), ""),
    )
    examples = listed(remarks.filter(is_remark).unique().to_pylist())
    note = f"The words at the end of {counted(int(is_remark.sum()), 'row')} are kept in a further column: {examples}."
    return [*columns[:-1], last, remarks], np.where(is_remark, width, cell_counts) + 1, [note]


def _width(names: Row | None, body: list[list[str]], shape: Shape) -> int:
    if names is not None:
        return max(len(names), shape.width)
    return max([shape.width, *(len(row) for row in body if shape.is_data(row))])


def _has_row_names(names: Row, body: list[list[str]], width: int, lines: list[str], dialect: Dialect) -> bool:
    """Whether a header that is one name short leaves out the first column's name, as R does, and not the last one's."""
    full = [row for row in body if len(row) == width]
    firsts = [row[0].strip() for row in full]
    if len(names) != width - 1 or not any(row[-1].strip() for row in full) or len(set(firsts)) < len(full):
        return False
    if not all(map(is_number, firsts)) or lines[0].startswith(dialect.quote):
        return True
    steps = {int(after) - int(before) for before, after in pairwise(firsts)} if all(map(str.isdecimal, firsts)) else {0}
    return steps == {1} or (min(steps, default=0) > 0 and dialect.separator in " \t")


def _quoting(lines: list[str], width: int, dialect: Dialect) -> str:
    counts = [line.count(dialect.quote) for line in lines if line.strip()]
    if counts and min(counts) >= 2 * width:
        return "all"
    return "text" if counts and counts[0] >= max(2, 2 * width - 2) else "none"
