"""A table's cells as its owner wrote them, and which of its rows are data."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..messages import counted, listed
from ..report import Findings, Question
from .cells import Bools, Cells, in_parallel, is_filled
from .dialect import Dialect
from .find_table import COMMENT_MARKS, TEXT, Layout, Shape, is_comment
from .numerals import MISSING, is_number
from .totals import is_total_word

MAX_FOOTER_ROWS = 50


@dataclass(frozen=True)
class Grid:
    """The cells from the header down, as text. The frame has only the rows of data, and an export has them all.

    `header` is None if there is none, and is one short if `skips_row_names`, as R writes it. `cell_counts` are the
    rows' lengths before they were padded. A workbook has `values`, the columns in the workbook's own types.
    """

    header: list[str] | None
    columns: list[Cells]
    layout: Layout
    titles: list[str]
    dialect: Dialect | None = None
    skips_row_names: bool = False
    cell_counts: NDArray[np.int32] | None = None
    values: list[list[object]] | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    questions: list[Question] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)

    @property
    def names(self) -> list[str]:
        names = [""] * self.skips_row_names + (self.header or [])
        return names + [""] * (len(self.columns) - len(names))

    @cached_property
    def trimmed_columns(self) -> list[Cells]:
        return in_parallel(pc.utf8_trim_whitespace, self.columns)

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]


def skip_rows(grid: Grid, rows: list[int], what: str, findings: Findings) -> None:
    texts = [" ".join(" ".join(grid.row(row)).split()) for row in rows[:4]] + [""] * (len(rows) - 4)
    findings.skip(f"{counted(len(rows), 'row')} {what}", listed(texts))


def data_rows(grid: Grid, findings: Findings) -> NDArray[np.intp]:
    """The rows that are data. Each kind of row that is not goes into `findings`."""
    shape = grid.layout.shape
    n_filled = np.zeros(len(grid.columns[0]), np.int16)
    for column in grid.trimmed_columns:
        n_filled += is_filled(column)
    is_blank = n_filled == 0
    is_data = ~is_blank
    if grid.titles:
        findings.skip(f"{counted(len(grid.titles), 'line')} above the table", listed(grid.titles))
    filled_rows = np.flatnonzero(is_data)
    if len(filled_rows) and (n_blank := int(filled_rows[-1]) + 1 - len(filled_rows)):
        findings.notes.append(f"Skipped {counted(n_blank, 'empty row')}.")

    def skip(rows: list[int], what: str) -> None:
        if rows := [row for row in rows if is_data[row]]:
            is_data[rows] = False
            skip_rows(grid, rows, what, findings)

    if grid.layout.names:
        is_data[: grid.layout.header_rows - 1] = False
        findings.notes.append(f"The names are joined from a header of {grid.layout.header_rows} rows.")
    skip(list(range(grid.layout.header_rows - 1)), "under the header")
    skip(_repeated_headers(grid), "repeating the header")
    skip(_footer(grid, filled_rows, is_blank), "below the data")
    skip(_remarks(grid, n_filled == 1), "of remarks")
    if grid.cell_counts is not None:
        width = len(grid.columns)
        overlong = np.flatnonzero((grid.cell_counts > width) & is_data).tolist()
        skip([row for row in overlong if not _ends_in_free_text(grid.row(row), shape)], f"with over {width} cells")
        if n_short := np.count_nonzero((grid.cell_counts < width) & is_data):
            short = counted(int(n_short), "row")
            findings.notes.append(f"{short} had under {width} cells; the last ones are taken as gaps.")
    return np.flatnonzero(is_data)


def _repeated_headers(grid: Grid) -> list[int]:
    if grid.header is None or not grid.layout.shape.numeric:
        return []
    names = grid.names
    column = grid.layout.shape.numeric[0]
    if not names[column] or is_number(names[column].strip()):
        return []
    suspects = np.flatnonzero(np.asarray(pc.equal(grid.columns[column], names[column]))).tolist()
    return [row for row in suspects if grid.row(row)[1:] == names[1:]]


def _remarks(grid: Grid, is_lone: Bools) -> list[int]:
    """Comments, and lines with one cell of text where data would have more."""
    shape, first = grid.layout.shape, grid.columns[0]
    is_marked = np.zeros(len(first), bool)
    for mark in COMMENT_MARKS:
        is_marked |= np.asarray(pc.starts_with(first, mark))
    marked = np.flatnonzero(is_marked).tolist() if 2 * np.count_nonzero(is_marked) < len(first) else []
    comments = [row for row in marked if is_comment(cells := grid.row(row)) and not shape.is_full(cells)]
    if len(shape.used) < 2:
        return comments
    if 0 not in shape.numeric:
        is_lone = is_lone & (grid.cell_counts == 1)
    lone = np.flatnonzero(is_lone)
    texts = zip(lone.tolist(), grid.trimmed_columns[0].take(lone).to_pylist(), strict=True)
    return sorted({*comments, *(row for row, text in texts if text not in MISSING and not is_number(text))})


def _footer(grid: Grid, rows: NDArray[np.intp], is_blank: Bools) -> list[int]:
    """Totals, sources and footnotes at the end."""
    shape = grid.layout.shape
    last = rows[1:][-MAX_FOOTER_ROWS:]
    by_column = [column.take(last).to_pylist() for column in grid.columns]
    tail = dict(zip(last.tolist(), map(list, zip(*by_column, strict=True)), strict=True))
    labels = {row: next((cell.strip() for cell in cells if cell.strip()), "") for row, cells in tail.items()}
    uses = Counter(labels.values())
    is_double_spaced = len(rows) > 3 and rows[-1] > 1.5 * len(rows)
    start, all_are_notes = len(is_blank), True
    for row, cells in reversed(tail.items()):
        is_total = bool(is_total_word(labels[row])) and uses[labels[row]] == 1
        if not is_total and (shape.is_full(cells) or is_number(labels[row])):
            break
        all_are_notes &= is_total or _is_footnote(grid, row, cells, labels[row])
        # Rows that might be data with gaps belong to the footer only if an empty row sets them apart.
        if all_are_notes or (is_blank[row - 1] and not is_double_spaced):
            start, all_are_notes = row, True
    return [row for row in tail if row >= start]


def _is_footnote(grid: Grid, row: int, cells: list[str], label: str) -> bool:
    shape = grid.layout.shape
    if shape.is_data(cells) or label in MISSING:
        return False
    if grid.cell_counts is not None and grid.cell_counts[row] != len(cells) and shape.count(cells, TEXT):
        return True
    is_lone = sum(bool(cell.strip()) for cell in cells) == 1
    return is_lone and (": " in label or len(label.split()) > 3 or label[0] in "*(©`")


def _ends_in_free_text(cells: list[str], shape: Shape) -> bool:
    """Whether the extra cells, which were joined to the last one, continue a last column of text."""
    return len(cells) - 1 not in shape.numeric and not shape.count(cells, TEXT) and not cells[-1][:1].isdigit()
