"""The grid of an xlsx, xls or ods workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ..limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, TOO_MANY_CELLS, check_grid
from ..messages import counted, listed, quoted
from ..report import Findings
from .dialect import HEAD_LINES, NOT_A_TABLE
from .find_table import find_layout
from .grid import Grid
from .headers import with_stacked_names
from .numerals import is_number
from .workbook_xml import DATE_TYPES, Span, WorkbookXml, is_early_date

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
BROKEN = "The workbook is damaged or incomplete. Open it in a spreadsheet program and save it again."
MAX_EMPTY_ROWS = 1_000
"""A longer run of empty rows is cut to this."""


def read_workbook(raw: bytes, sheet: str | int | None, header: bool | None) -> Grid:
    if raw.startswith(ZIP):
        _check_archive(raw)
    try:
        source = WorkbookXml(raw)
        with CalamineWorkbook.from_filelike(io.BytesIO(source.raw)) as book:
            worksheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            names = [entry.name for entry in worksheets]
            if isinstance(sheet, int):
                if not 0 <= sheet < len(names):
                    raise ValueError(f"There is no sheet number {sheet + 1}. The workbook has {listed(names)}.")
                sheet = names[sheet]
            if sheet is not None and sheet not in names:
                raise ValueError(f"There is no sheet {quoted(str(sheet))}. The workbook has {listed(names)}.")
            visible_first = sorted(worksheets, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
            candidates = [entry.name for entry in visible_first] if sheet is None else [sheet]
            found = _first_table(book, source, candidates)
    except PasswordError:
        raise ValueError("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, ParseError, KeyError) as error:
        raise ValueError(TOO_MANY_CELLS if "limit exceeded" in str(error) else BROKEN) from None

    rows = list(found.rows.values())
    head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_LINES]]
    layout = with_stacked_names(find_layout(head, header), head)
    found.fill_merged(list(found.rows)[layout.start + layout.header_rows :])
    if len(rows) < layout.start + layout.header_rows + 2 and found.findings.omitted:
        raise ValueError(" ".join(["The table has under 2 rows of data.", *found.findings.notes]))
    body = rows[layout.start + bool(layout.header_rows) :]
    values = [[row[column] for row in body] for column in range(len(rows[0]))]
    return Grid(
        head[layout.start] if layout.header_rows else None,
        [pa.array([cell_text(cell) for cell in column], pa.string()) for column in values],
        layout,
        titles=[title for row in head[: layout.start] if (title := " ".join(" ".join(row).split()))],
        values=values,
        sheets=tuple(names),
        sheet=found.name,
        findings=found.findings,
    )


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str | int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return str(getattr(cell, "value", ""))


def _check_archive(raw: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            if not any(re.search(r"workbook\.(xml|bin)$|^content\.xml$", name) for name in archive.namelist()):
                raise ValueError(f"The file is an archive or a document, not a workbook. {NOT_A_TABLE}")
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(
                    f"Unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Save the sheet as CSV."
                )
            # A part that is larger than it claims fails its checksum.
            if archive.testzip():
                raise ValueError(BROKEN)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError):
        raise ValueError(BROKEN) from None


@dataclass(frozen=True)
class _Sheet:
    """`rows` are by their number on the sheet, and begin at the column `left`."""

    name: str
    rows: dict[int, list[Any]]
    left: int
    merged: list[Span]
    findings: Findings

    def fill_merged(self, data_rows: list[int]) -> None:
        """A cell that is merged over several rows of data belongs to each of them."""
        count = 0
        for (top, column), (bottom, _) in self.merged:
            at = column - self.left
            if data_rows and top >= data_rows[0] and top in self.rows and 0 <= at < len(self.rows[top]):
                covered = (self.rows.get(row, []) for row in range(top + 1, min(bottom, data_rows[-1]) + 1))
                for row in covered:
                    if row.count("") < len(row) and row[at] == "" != self.rows[top][at]:
                        row[at] = self.rows[top][at]
                        count += 1
        if count:
            self.findings.notes.append(f"Merged cells give their value to {counted(count, 'cell')} below them.")


def _read_sheet(book: CalamineWorkbook, source: WorkbookXml, name: str) -> _Sheet:
    findings = Findings()
    trimmed, strays = source.without_strays(name)
    if strays:
        findings.skip(f"{counted(len(strays), 'stray cell')} far from the table", listed(strays))
        book = CalamineWorkbook.from_filelike(io.BytesIO(trimmed))
    sheet = book.get_sheet_by_name(name, load_merged_cells=not source.is_ods)
    if sheet.height * sheet.width > MAX_SHEET_CELLS:
        raise ValueError(TOO_MANY_CELLS)
    check_grid(sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    rows: dict[int, list[Any]] = {}
    last_filled = top
    cells: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in islice(enumerate(cells), top, top + sheet.height):
        last_filled = number if row.count("") < len(row) else last_filled
        if number - last_filled <= MAX_EMPTY_ROWS:
            rows[number] = row

    def cell_at(row: int, column: int) -> object:
        return rows[row][column - left] if 0 <= column - left < len(rows.get(row, ())) else None

    has_early_dates = any(is_early_date(cell) for row in rows.values() for cell in row if type(cell) in DATE_TYPES)
    corrections, uncalculated = source.corrections(name, cell_at, has_early_dates=has_early_dates)
    for (number, column), value in corrections.items():
        if cell_at(number, column) is not None:
            rows[number][column - left] = value
    if uncalculated:
        findings.omitted.append(what := f"{counted(len(uncalculated), 'formula')} with no stored value")
        findings.notes.append(
            f"The sheet has {what}: {listed(uncalculated)}. Recalculate it in a spreadsheet program, and save it again."
        )
    return _Sheet(name, rows, left, source.merged(name) if source.is_ods else sheet.merged_cell_ranges, findings)


def _first_table(book: CalamineWorkbook, source: WorkbookXml, names: list[str]) -> _Sheet:
    """The first sheet with 10 rows of numbers, or else the one with the most numbers."""
    best: tuple[int, _Sheet] | None = None
    for name in names:
        sheet = _read_sheet(book, source, name)
        head = islice(sheet.rows.values(), HEAD_LINES)
        n_numeric = sum(any(is_number(cell_text(cell).strip()) for cell in row) for row in head)
        if sheet.rows and (best is None or n_numeric > best[0]):
            best = n_numeric, sheet
        if n_numeric >= 10:
            break
    if best is None:
        what = f"The sheet {quoted(names[0])}" if len(names) == 1 else "The workbook"
        raise ValueError(f"{what} is empty. Choose one that holds a table.")
    return best[1]
