"""A grid as an xlsx workbook.

XlsxWriter makes the workbook around the sheet. The cells are written a column at a time by Arrow, which is much
quicker than handing them over one by one, and needs no temporary file.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .read import Cells, Grid, content_of, held, parse_numbers, trimmed

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
BLOCK_CELLS = 2**18
SHEET = "xl/worksheets/sheet1.xml"
EPOCH = datetime.datetime(1899, 12, 30)
TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
"""In the order of their style numbers, from 1."""
NOT_ONLY_A_NUMBER = r"[^-+−0-9.,eE' ’\x{a0}\x{202f}]|^0[0-9]|^[-+]?[0-9]{16,}$"
UNWRITABLE = r"[\x00-\x08\x0b-\x1f]|_x[0-9A-Fa-f]{4}_"


def check_fits(n_rows: int, n_columns: int) -> None:
    if n_rows >= MAX_ROWS or n_columns > MAX_COLUMNS:
        raise ValueError(
            f"An xlsx sheet holds at most {MAX_ROWS:,} rows, header included, and {MAX_COLUMNS:,} columns. "
            f"This table needs {n_rows + 1:,} and {n_columns:,}. Export it as CSV."
        )


def write_xlsx(grid: Grid, decimals: dict[int, str]) -> bytes:
    """`decimals` has the decimal mark of each column of numbers, by position."""
    from xlsxwriter.utility import xl_range

    n_rows, n_columns = len(grid.columns[0]), len(grid.columns)
    check_fits(n_rows, n_columns)
    output = io.BytesIO()
    with (
        zipfile.ZipFile(_empty_workbook(n_columns)) as empty,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in empty.namelist():
            if name != SHEET:
                book.writestr(name, empty.read(name))
        before, after = re.split(b"<sheetData>.*</sheetData>", empty.read(SHEET))
        extent = xl_range(0, 0, n_rows - (grid.header is None), n_columns - 1)
        before = re.sub(b'(?<=<dimension ref=")[^"]*', extent.encode(), before)
        with book.open(SHEET, "w") as sheet:
            sheet.write(before + b"<sheetData>")
            sheet.writelines(_rows(grid, decimals))
            sheet.write(b"</sheetData>" + after)
    return output.getvalue()


def _empty_workbook(n_columns: int) -> io.BytesIO:
    """Its placeholder cells give the time formats their style numbers."""
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Clusters")
        sheet.set_column(0, n_columns - 1, 18)
        for column, time_format in enumerate(TIME_FORMATS.values()):
            sheet.write_number(0, column, 0, book.add_format({"num_format": time_format}))
    return output


def _rows(grid: Grid, decimals: dict[int, str]) -> Iterator[bytes]:
    if grid.header is not None:
        yield b"<row>" + content_of(_text_cells(pa.array(grid.names, pa.string()))).tobytes() + b"</row>"
    size = max(1, BLOCK_CELLS // len(grid.columns))
    for start in range(0, len(grid.columns[0]), size):
        columns = []
        for index, column in enumerate(grid.columns):
            cells = column[start : start + size]
            if grid.values and index < len(grid.values):
                columns.append(_stored_cells(cells, grid.values[index][start : start + len(cells)]))
            else:
                columns.append(_number_cells(cells, decimals[index]) if index in decimals else _text_cells(cells))
        yield content_of(_joined("<row>", *columns, "</row>")).tobytes()


def _joined(*parts: Cells | str) -> Cells:
    return pc.binary_join_element_wise(*parts, "")


def _text_cells(cells: Cells) -> Cells:
    if (pc.max(pc.utf8_length(cells)).as_py() or 0) > MAX_CHARACTERS:
        raise ValueError(f"A cell is over xlsx's limit of {MAX_CHARACTERS:,} characters. Export the table as CSV.")
    if pc.match_substring_regex(cells, UNWRITABLE).true_count:
        cells = pa.array([re.sub(UNWRITABLE, _escaped, cell) for cell in cells.to_pylist()], pa.string())
    for character, entity in (
        ("&", "&amp;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\ufffe", "_xFFFE_"),
        ("\uffff", "_xFFFF_"),
    ):
        if held(cells, character):
            cells = pc.replace_substring(cells, character, entity)
    text = _joined('<c t="inlineStr"><is><t xml:space="preserve">', cells, "</t></is></c>")
    return pc.if_else(pc.equal(cells, ""), "<c/>", text)


def _escaped(match: re.Match[str]) -> str:
    """The format's own escape, for a character that XML cannot hold or for text that looks like such an escape."""
    return f"_x{ord(match[0][0]):04X}_{match[0][1:]}"


def _number_cells(cells: Cells, decimal: str) -> Cells:
    """A cell that says more than its number, such as 007 or 5%, stays text."""
    bare = trimmed(cells)
    says_more = pc.or_(pc.match_substring_regex(bare, NOT_ONLY_A_NUMBER), pc.equal(bare, ""))
    values = parse_numbers(pc.if_else(says_more, None, bare), decimal)
    numbers = _joined("<c><v>", pa.array(values).cast(pa.string()), "</v></c>")
    is_number = np.isfinite(values)
    return numbers if is_number.all() else pc.if_else(is_number, numbers, _text_cells(cells))


def _stored_cells(cells: Cells, values: list[object]) -> Cells:
    """A workbook's cells keep their types."""
    return pc.coalesce(pa.array(map(_stored_cell, values), pa.string()), _text_cells(cells))


def _stored_cell(value: object) -> str | None:
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, float | int):
        return f"<c><v>{value!r}</v></c>"
    if isinstance(value, datetime.datetime):
        elapsed = value - EPOCH
    elif isinstance(value, datetime.date):
        elapsed = value - EPOCH.date()
    elif isinstance(value, datetime.time):
        elapsed = datetime.datetime.combine(EPOCH, value) - EPOCH
    elif isinstance(value, datetime.timedelta):
        elapsed = value
    else:
        return None
    return f'<c s="{list(TIME_FORMATS).index(type(value)) + 1}"><v>{elapsed / datetime.timedelta(days=1)!r}</v></c>'
