"""The grid of an xlsx, xls or ods workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Sequence

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ..limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_grid
from ..messages import listed, quoted
from .dialect import HEAD_LINES, NOT_A_TABLE
from .find_table import find_layout
from .grid import Grid
from .numerals import is_number

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
BROKEN = "The workbook is damaged or incomplete. Open it in a spreadsheet program and save it again."
TOO_MANY_CELLS = (
    f"The sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, "
    "or save it as CSV."
)


def read_workbook(raw: bytes, sheet: str | int | None, header: bool | None) -> Grid:
    if raw.startswith(ZIP):
        _check_archive(raw)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            worksheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            names = [entry.name for entry in worksheets]
            if isinstance(sheet, int):
                if not 0 <= sheet < len(names):
                    raise ValueError(f"There is no sheet number {sheet + 1}. The workbook has {listed(names)}.")
                sheet = names[sheet]
            if sheet is not None and sheet not in names:
                raise ValueError(f"There is no sheet {quoted(str(sheet))}. The workbook has {listed(names)}.")
            visible_first = sorted(worksheets, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
            sheet, rows = _first_table(book, [entry.name for entry in visible_first] if sheet is None else [sheet])
    except PasswordError:
        raise ValueError("The workbook is protected by a password. Save a copy without one.") from None
    except CalamineError as error:
        raise ValueError(TOO_MANY_CELLS if "limit exceeded" in str(error) else BROKEN) from None

    head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_LINES]]
    layout = find_layout(head, header)
    body = rows[layout.start + bool(layout.header_rows) :]
    values = [[row[column] for row in body] for column in range(len(rows[0]))]
    return Grid(
        head[layout.start] if layout.header_rows else None,
        [pa.array([cell_text(cell) for cell in column], pa.string()) for column in values],
        layout,
        titles=[title for row in head[: layout.start] if (title := " ".join(" ".join(row).split()))],
        values=values,
        sheets=tuple(names),
        sheet=sheet,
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


def _first_table(book: CalamineWorkbook, names: list[str]) -> tuple[str, Sequence[Sequence[object]]]:
    """The first sheet that is more than a cover, or else the one with the most numbers."""
    best: tuple[int, str, Sequence[Sequence[object]]] | None = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise ValueError(TOO_MANY_CELLS)
        check_grid(sheet.height, sheet.width)
        rows = sheet.to_python(preserve_errors=True)
        n_numeric = sum(any(is_number(cell_text(cell).strip()) for cell in row) for row in rows[:HEAD_LINES])
        if rows and (best is None or n_numeric > best[0]):
            best = n_numeric, name, rows
        if n_numeric >= 10:
            break
    if best is None:
        what = f"The sheet {quoted(names[0])}" if len(names) == 1 else "The workbook"
        raise ValueError(f"{what} is empty. Choose one that holds a table.")
    return best[1:]
