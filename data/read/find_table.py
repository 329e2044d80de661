"""Where the table starts among the first rows of a file, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..messages import listed
from ..report import Question
from .numerals import MISSING, SYMBOL, UNIT, is_number, without_flag

Row = Sequence[str]

NUMBER, TEXT, GAP, EMPTY = "n", "t", "g", " "
COMMENT_MARKS = ("#", "//", "%")
MAX_METADATA_ROWS = 30
MAX_JUDGED_COLUMNS = 100
_is_unit = re.compile(
    rf"[(\[{{].*[)\]}}]|{SYMBOL}|{UNIT}|(?i:units?|numeric|float|double|int|integer|continuous)"
).fullmatch
_has_number = re.compile(r"(^|[\s<>~≤≥])[-+]?[\d.,]*\d\W*$").search
_is_orange_role = re.compile(r"(?:(?:class|meta|ignore|weight|\w+=\S+) ?)*").fullmatch
_is_rule = re.compile(r"[-=:+_ ]*[-=_]{2}[-=:+_ ]*").fullmatch


def _kinds(row: Row) -> str:
    cells = [cell.strip() for cell in row]
    return "".join(
        EMPTY if not cell else GAP if cell in MISSING else NUMBER if is_number(cell) else TEXT for cell in cells
    )


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].lstrip().startswith(COMMENT_MARKS) and row[0].strip() not in MISSING


@dataclass(frozen=True)
class Shape:
    """What a row of data looks like: its length, the columns that it mostly fills, and those that hold numbers.

    Of a very wide table, only the first and the last columns are listed.
    """

    width: int
    used: tuple[int, ...]
    numeric: tuple[int, ...]

    def count(self, row: Row, kind: str) -> int:
        return _kinds([row[column] for column in self.numeric if column < len(row)]).count(kind)

    def filled(self, row: Row) -> list[str]:
        return [row[column].strip() for column in self.used if column < len(row) and row[column].strip()]

    def is_data(self, row: Row) -> bool:
        return self.count(row, NUMBER) > self.count(row, TEXT)

    def is_full(self, row: Row) -> bool:
        has_width = len(row) >= self.width and not "".join(row[self.width :]).strip()
        is_wide = has_width and len(self.filled(row)) >= 0.75 * len(self.used)
        return is_wide and self.is_data(row) and not row[0].rstrip().endswith((":", "="))

    def is_header(self, row: Row) -> bool:
        # A column of row names may have no name.
        unnamed = self.used[0] not in self.numeric or len(self.used) > 2 or not row or not row[0].strip()
        is_wide = len(self.filled(row)) >= max(1, min(len(self.used) - unnamed, 0.75 * len(self.used)))
        is_title = len(self.filled(row)) == 1 < len(self.used) and self.filled(row) == [row[self.used[0]].strip()]
        has_names = self.count(row, TEXT) > 0 and not self.is_data(row) and not _is_rule("".join(row))
        return is_wide and has_names and not is_title


@dataclass(frozen=True)
class Layout:
    """The table begins at row `start`, with `header_rows` rows before its data. The first of those holds the names.

    If the names are spread over several of those rows, `names` has them joined.
    """

    start: int
    header_rows: int
    shape: Shape
    question: Question | None = None
    names: tuple[str, ...] = ()


def find_layout(rows: Sequence[Row], header: bool | None, *, words_are_cells: bool = False) -> Layout:
    """`words_are_cells` is for text split at spaces, where a row wider than the data is prose and not a header."""
    shape = _shape(rows)
    first = next((index for index, row in enumerate(rows) if shape.is_full(row) and not _is_aside(row, rows)), None)
    if first is None:
        first = next((index for index, row in enumerate(rows) if shape.is_data(row)), len(rows))
    headers = [
        index
        for index, row in enumerate(rows[: first + MAX_METADATA_ROWS])
        if (shape.is_header(row) or (len(row) == 1 == shape.width - 1 and _has_row_names(rows[index + 1 :], row)))
        and not (words_are_cells and len(row) > shape.width)
    ]
    first = _past_metadata(rows, shape, first, headers)
    above = [index for index in headers if index < first]

    if above and not _is_years(rows[first : first + 20], shape, fewest=2):
        start, end = _names_row(rows, shape, above, words_are_cells)
        end = _past_descriptions(rows, shape, start, end, first)
        return Layout(start, 0 if header is False else end - start, shape)
    if first == len(rows):
        return Layout(next((index for index, row in enumerate(rows) if "".join(row).strip()), 0), 1, shape)
    has_header = bool(above) or _is_numeric_header(rows[first:], shape)
    while not has_header and first and _continues_data(rows[first - 1], shape):
        first -= 1
        has_header = _is_years(rows[first : first + 20], shape, fewest=2)
    if header is not None:
        return Layout(first, int(header), shape)
    return Layout(first, int(has_header), shape, header_question(rows[first], has_header, "data"))


def header_question(row: Row, is_likely: bool, otherwise: str) -> Question:
    choices = ((True, "Column names"), (False, otherwise.capitalize()))
    text = f"Is the first row ({listed([cell.strip() for cell in row])}) column names or {otherwise}?"
    return Question("header", text, choices if is_likely else choices[::-1])


def _judged(width: int) -> list[int]:
    return sorted({*range(min(width, MAX_JUDGED_COLUMNS)), *range(max(width - 10, 0), width)})


def _shape(rows: Sequence[Row]) -> Shape:
    kinds = [(len(row), _kinds([row[index] for index in _judged(len(row))])) for row in rows]
    widths: Counter[int] = Counter()
    for length, kind in kinds:
        widths[length] += kind.count(NUMBER)
    if not widths.total():
        return Shape(max(map(len, rows), default=1), (0,), ())
    width = widths.most_common(1)[0][0]
    body = [kind for length, kind in kinds if length == width and NUMBER in kind]
    columns = dict(zip(_judged(width), map("".join, zip(*body[len(body) // 3 :], strict=True)), strict=True))
    numeric = [index for index, column in columns.items() if column.count(NUMBER) > column.count(TEXT)]
    used = [index for index, column in columns.items() if 2 * column.count(EMPTY) < len(column)]
    return Shape(width, tuple(used or numeric or [0]), tuple(numeric))


def _is_aside(row: Row, rows: Sequence[Row]) -> bool:
    return is_comment(row) and not is_comment(rows[len(rows) * 3 // 4])


def _continues_data(row: Row, shape: Shape) -> bool:
    has_values = shape.count(row, NUMBER) + shape.count(row, GAP) > 0
    is_note = is_comment(row) or shape.count(row, TEXT) > 0 or "".join(row[:1]).rstrip().endswith((":", "="))
    return has_values and not is_note and len(row) == shape.width


def _has_row_names(rows: Sequence[Row], name: Row) -> bool:
    """Whether one word is the header of a one-column table from R, whose rows are numbered from 1."""
    return not is_number(name[0]) and [row[:1] for row in rows[:2]] == [["1"], ["2"]] and " " not in name[0]


def _past_metadata(rows: Sequence[Row], shape: Shape, first: int, headers: list[int]) -> int:
    """The first row of data, after settings such as "Samples, 150" that look like data in a narrow table."""
    earlier = [list(rows[index]) for index in headers if index < first]
    for index in headers:
        is_set_apart = not "".join(rows[index - 1]).strip() or (not earlier and shape.count(rows[index], TEXT) > 1)
        if index > first and is_set_apart and list(rows[index]) not in earlier:
            below = [after for after in range(index, len(rows)) if shape.is_full(rows[after])]
            if len(below) > index - first and len(shape.used) > 1:
                return below[0]
    return first


def _names_row(rows: Sequence[Row], shape: Shape, headers: list[int], words_are_cells: bool) -> tuple[int, int]:
    """The position of the names among the last header-like rows, and that of the first row after the header."""
    headers = [index for index in headers if not is_comment(rows[index])] or headers
    run = [headers.pop()]
    while headers and headers[-1] == run[0] - 1:
        run.insert(0, headers.pop())

    # A title can have as many cells as the header only in text split at spaces, or in a narrow table.
    may_be_titles = words_are_cells or len(shape.numeric) == len(shape.used) <= 2

    def merit(index: int) -> tuple[bool, int, int, bool, int]:
        row = rows[index]
        # A row with numbers in it may be data with odd cells.
        has_numbers = any(_has_number(cell) for column, cell in enumerate(row) if column in shape.numeric)
        order = index if may_be_titles else -index
        names = shape.filled(row)
        is_brief = len(" ".join(names).split()) <= 3 * len(names) or not may_be_titles
        return not _is_units(row, shape), -has_numbers - shape.count(row, NUMBER), len(set(names)), is_brief, order

    start = max(run, key=merit)
    end = start + 1 + (start + 1 in run and len(shape.numeric) > 1 and merit(start + 1)[:3] == merit(start)[:3])
    while end < len(rows) and (_is_units(rows[end], shape) or _is_rule("".join(rows[end]))):
        end += 1
    return start, end


def _past_descriptions(rows: Sequence[Row], shape: Shape, start: int, end: int, first: int) -> int:
    """Where the rows end that describe the columns under their names: types, roles, or a survey's questions."""
    later = {cell for row in rows[first : first + 50] for cell in shape.filled(row)}
    for row in rows[end:first]:
        cells = [row[column].strip() for column in shape.numeric if column < len(row)]
        # Text such as "<0.5", or text that recurs among the numbers, is an odd cell in a row of data.
        words = [cell for cell in cells if cell not in MISSING and cell not in later]
        words = [cell for cell in words if not _has_number(cell) or len(cell.split()) > 2]
        describes = len(words) >= max(0.5 * len(cells), 2 if end == start + 1 else 1) and not shape.count(row, NUMBER)
        # Orange writes a row of types, and then one of roles.
        has_roles = start + 2 < first and all(_is_orange_role(cell.strip()) for cell in rows[start + 2])
        if not describes and not (has_roles and end <= start + 2 and "".join(rows[start + 2]).strip()):
            break
        end += 1
    return end


def _is_units(row: Row, shape: Shape) -> bool:
    """A dash stands for no unit."""
    cells = [row[column].strip() for column in shape.numeric if column < len(row)]
    units = sum(bool(_is_unit(cell)) for cell in cells if cell not in MISSING)
    is_dashes = set(shape.filled(row)) == {"-"}
    return is_dashes or (2 * units >= max(shape.count(row, TEXT), 1) and not shape.count(row, NUMBER))


def _whole_numbers(row: Row, shape: Shape) -> list[int]:
    """The row's numbers, if all are written as whole numbers."""
    cells = [row[column].strip() for column in shape.numeric if column < len(row)]
    cells = [without_flag(cell) for cell in cells if is_number(cell)]
    return [int(cell) for cell in cells] if all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells) else []


def _is_years(rows: Sequence[Row], shape: Shape, fewest: int) -> bool:
    """Whether the first row holds at least `fewest` different years, in any order, and the rows under it do not."""
    first, *below = [_whole_numbers(row, shape) for row in rows] or [[]]

    def are_years(numbers: list[int]) -> bool:
        return len(set(numbers)) >= fewest and min(numbers) >= 1800 and max(numbers) <= 2100

    if not below or not are_years(first) or are_years(below[0]):
        return False
    steps = [right - left for left, right in pairwise(first)]
    is_series = bool(steps) and (min(steps) > 0 or max(steps) < 0) and max(map(abs, steps)) <= (10 if steps[1:] else 1)
    return is_series or not any(
        1500 <= number <= 2500 for row in below[: 1 if len(first) > 1 else None] for number in row
    )


def _is_numeric_header(rows: Sequence[Row], shape: Shape) -> bool:
    """Whether a first row of numbers names the columns, as years, wavelengths or 0, 1, 2 do."""
    first, below = rows[0], [row for row in rows[1:20] if shape.is_data(row)]
    if not below:
        return False
    has_corner = not first[0].strip() and all(row[0].strip() for row in below)
    has_name = shape.count(first, TEXT) > 0 and not any(shape.count(row, TEXT) for row in below)

    def is_even(numbers: list[int]) -> bool:
        steps = {right - left for left, right in pairwise(numbers)}
        return len(steps) == 1 and steps != {0}

    numbers = _whole_numbers(first, shape)
    has_fractions = not any(_whole_numbers(row, shape) for row in below)
    counts_up = numbers[:2] in ([0, 1], [1, 2]) and (has_fractions or has_corner)
    is_series = is_even(numbers) and not is_even(_whole_numbers(below[0], shape)) and (len(numbers) > 3 or counts_up)
    return (
        _is_years([first, *below], shape, fewest=1 if len(shape.used) > len(shape.numeric) else 2)
        or is_series
        or has_name
    )
