"""A grid as an xlsx workbook, written by XlsxWriter."""

import datetime
import io
import math
from collections.abc import Callable
from typing import Any

import pyarrow.compute as pc

from .read import Grid, parse_numbers

Progress = Callable[[float], None]

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
NOT_ONLY_A_NUMBER = r"[^-+−0-9.,eE' ’\x{a0}\x{202f}]|^0[0-9]|^[-+]?[0-9]{16,}$|^\+[0-9 ]{7,}$"
FIRST_SURE_DATE = (1900, 3)
"""Excel has no dates before 1900, and is a day apart from other programs until this month."""


def check_fits(n_rows: int, n_columns: int) -> None:
    if n_rows >= MAX_ROWS or n_columns > MAX_COLUMNS:
        raise ValueError(
            f"An xlsx sheet holds at most {MAX_ROWS:,} rows, header included, and {MAX_COLUMNS:,} columns. "
            f"This table needs {n_rows + 1:,} and {n_columns:,}. Export it as CSV."
        )


class _AllDigits(float):
    """XlsxWriter formats 16 digits, and some floats need 17 to come back unchanged."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


def write_xlsx(grid: Grid, decimals: dict[int, str], progress: Progress | None = None) -> bytes:
    """`decimals` has the decimal mark of each column of numbers, by position."""
    import xlsxwriter  # slow to import, and only this export needs it

    check_fits(len(grid.columns[0]), len(grid.columns))
    output = io.BytesIO()
    # Not in a `with`, which would go on to pack the workbook after a cancellation.
    book = xlsxwriter.Workbook(output, {"in_memory": True})
    sheet = book.add_worksheet("Clusters")
    sheet.set_column(0, len(grid.columns) - 1, 18)
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in TIME_FORMATS.items()}
    for column, name in enumerate(grid.names):
        values = _values(grid, column, decimals.get(column))
        for row, value in enumerate(values if grid.header is None else [name, *values]):
            if progress and not row % 4096:
                progress(0.5 * (column + row / len(values)) / len(grid.names))  # packing takes the other half
            if isinstance(value, str):
                _write_text(sheet, row, column, value)
            else:
                exact = _AllDigits(value) if isinstance(value, float) else value
                sheet.write(row, column, exact, formats.get(type(value)))
    book.close()
    return output.getvalue()


def _values(grid: Grid, column: int, decimal: str | None) -> list[object]:
    """A workbook's cells keep their types. Text that a number would not reproduce, such as 007 or 5%, stays text."""
    texts = grid.columns[column].to_pylist()
    if grid.values and column < len(grid.values):
        stored = zip(grid.values[column], texts, strict=False)
        return [value if _keeps_its_type(value) else text for value, text in stored]
    if decimal is None:
        return texts
    bare = grid.trimmed_columns[column]
    stays_text = pc.or_(pc.match_substring_regex(bare, NOT_ONLY_A_NUMBER), pc.equal(bare, ""))
    numbers = parse_numbers(pc.if_else(stays_text, None, bare), decimal).tolist()
    return [number if math.isfinite(number) else text for number, text in zip(numbers, texts, strict=True)]


def _keeps_its_type(value: object) -> bool:
    if isinstance(value, datetime.date):
        return (value.year, value.month) >= FIRST_SURE_DATE
    return isinstance(value, (float, int, *TIME_FORMATS))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"A cell is over xlsx's limit of {MAX_CHARACTERS:,} characters. Export the table as CSV.")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as markup.
        sheet.write_rich_string(row, column, "<", "r", text[2:])
    elif text:
        sheet.write_string(row, column, text)
