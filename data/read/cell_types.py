"""Which columns hold numbers, and with which decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from ..column_patterns import Floats
from ..messages import counted, listed, quoted
from ..report import AmbiguousTable, Question
from .cells import Cells, without
from .numerals import (
    ENDING_FLAG,
    MISSING,
    MISSING_TEXT,
    OTHER_MARK,
    is_number,
    parse_numbers,
    reads_with,
    unit_of,
    without_flag,
)

SAMPLE_CELLS = 300
MAX_ODD_CELLS = 20
_loses_digits = re.compile(r"0[0-9]+|[0-9]{16,}|\+[0-9]{8,}").fullmatch
_is_gap_code = re.compile(
    r"-?9+(\.9+|[78])?|-(1|7{2,}|8{2,}|999\.25|3276[78])"
    r"|-?(1|9\.9[0-9]*|3\.40[0-9]*)e\+[23][0-9]"  # the fill values of NetCDF and of 32-bit floats
).fullmatch
_is_plain = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\n)+").fullmatch


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers, judged from a sample.

    `votes` counts, for each decimal mark, the cells that no other mark explains. `doubtful` cells, such as 1,234, read
    either way. `is_code` is for digits that would not survive as a number: leading zeros, over 15 of them,
    or a telephone number.
    """

    votes: Counter[str]
    doubtful: list[str]
    has_bare_integers: bool
    unit: str
    is_code: bool


@dataclass(frozen=True)
class TypedColumn:
    values: Floats | NDArray[np.int64] | ExtensionArray
    odd_cells: tuple[tuple[int, str], ...] = ()
    notes: tuple[str, ...] = ()
    n_odd: int = 0
    n_gap_codes: int = 0


def number_style(cells: Cells, written: list[object] | None = None) -> Style | None:
    """None for a column of text. `written` are a workbook's own values, which tell the cells stored as text."""
    sample = _sample(cells, np.arange(len(cells)))
    if len(sample) < SAMPLE_CELLS / 2 < len(cells):
        sample = _sample(cells, np.flatnonzero(np.asarray(without(cells, MISSING).is_valid())))
    # Only a shortcut, for tables with thousands of columns.
    is_plain = _is_plain("\n".join([*sample.values(), ""]))
    numbers = {row: "" if is_plain else unit_of(cell) for row, cell in sample.items() if is_plain or is_number(cell)}
    # A letter after a few of the numbers is a flag, though it could be a unit.
    if 2 * sum(map(bool, numbers.values())) < len(numbers):
        numbers |= {row: "" for row, unit in numbers.items() if unit and without_flag(sample[row]) != sample[row]}
    units = Counter(numbers.values())
    unit = units.most_common(1)[0][0] if units else ""
    n_numbers = units[unit] + (units[""] if unit else 0)
    odd = {cell for row, cell in sample.items() if numbers.get(row) not in ("", unit)}
    if 2 * n_numbers <= len(sample) or (n_numbers < 0.8 * len(sample) and len(odd) > 3):
        return None

    votes: Counter[str] = Counter()
    doubtful = []
    for row, cell in sample.items():
        if ("." in cell or "," in cell) and (written is None or isinstance(written[row], str)):
            marks = [mark for mark in OTHER_MARK if reads_with[mark](cell)]
            if len(marks) == 1:
                votes[marks[0]] += 1
                if is_plain:
                    break
            elif marks:
                doubtful.append(cell)
    whole = [sample[row] for row in numbers if "." not in sample[row] and "," not in sample[row]]
    is_code = len(whole) == len(numbers) and any(map(_loses_digits, whole))
    return Style(votes, doubtful, bool(whole), unit, is_code)


def _sample(cells: Cells, rows: NDArray[np.intp]) -> dict[int, str]:
    if len(rows) > SAMPLE_CELLS:
        # At random, since evenly spaced rows could all fall on the same phase of a repeating pattern.
        rows = rows[np.random.RandomState(0).randint(len(rows), size=SAMPLE_CELLS)]
    drawn = zip(rows.tolist(), (cells if len(rows) == len(cells) else cells.take(rows)).to_pylist(), strict=True)
    return {row: cell for row, cell in drawn if cell not in MISSING}


def decimal_marks(
    styles: dict[str, Style], separator: str | None, given: str | None, *, has_dotted_dates: bool
) -> tuple[dict[str, str], Question | None]:
    """Each column's decimal mark, from its own cells or else from the other columns'."""
    own = {name: style.votes.most_common(1)[0][0] for name, style in styles.items() if style.votes}
    seen = set(own.values())
    doubted = [name for name, style in styles.items() if style.doubtful and name not in own]
    question = None
    if given:
        shared = given
    elif len(seen) == 1 or not doubted:
        shared = min(seen, default=".")
    else:
        shared, question = _settle(doubted, styles, separator, is_mixed=bool(seen), has_dotted_dates=has_dotted_dates)
    return {name: own.get(name, shared) for name in styles}, question


def _settle(
    doubted: list[str], styles: dict[str, Style], separator: str | None, *, is_mixed: bool, has_dotted_dates: bool
) -> tuple[str, Question | None]:
    """The decimal mark, when every number that has a point or a comma has exactly three digits after it."""
    name = next((name for name in doubted if "," in "".join(styles[name].doubtful)), doubted[0])
    example = styles[name].doubtful[0]
    digits = re.sub("[^0-9.,]", "", example)
    mark = "," if "," in digits else "."
    labels = {
        mark: f"A decimal mark: {digits.replace(mark, '.')} is between {int(digits[:-4])} and {int(digits[:-4]) + 1}",
        OTHER_MARK[mark]: f"Thousands: it is {digits.replace(mark, '')}",
    }
    question = Question(
        "decimal",
        f"In {quoted(name)}, is the “{mark}” of {quoted(example)} a decimal mark, or does it mark thousands?",
        ((".", labels["."]), (",", labels[","])),
    )
    # Whole numbers beside 1,234 suggest thousands. A file with commas between cells has decimal points.
    suggests_thousands = styles[name].has_bare_integers
    if mark == "." and separator == "," and not is_mixed:
        return ".", None
    # Where dates are written 16.03.2022, the decimal mark is nearly always a comma.
    if has_dotted_dates and separator != "," and not is_mixed:
        return ",", replace(question, choices=question.choices[::-1])
    if mark == "." and separator != ";" and not suggests_thousands and not is_mixed:
        return ".", question
    if mark == "," and separator == "," and suggests_thousands:
        return ".", question
    raise AmbiguousTable(question)


def typed_numbers(name: str, cells: Cells, decimal: str, unit: str, written: list[object] | None) -> TypedColumn:
    cells = without(cells, MISSING)
    values = parse_numbers(cells, decimal, unit)
    if written and decimal == ",":
        stored = np.array([cell if isinstance(cell, float) else np.nan for cell in written])
        values = np.where(np.isnan(stored), values, stored)

    notes = [f"{quoted(name)} is read in {unit}."] if unit else []
    odd = np.flatnonzero(np.isnan(values))
    if len(odd):
        odd = odd[np.asarray(cells.take(odd).is_valid())]
    if len(odd) and not unit:
        values[odd] = parse_numbers(pc.replace_substring_regex(cells.take(odd), ENDING_FLAG, r"\1\2"), decimal)
        flagged, odd = odd[~np.isnan(values[odd])], odd[np.isnan(values[odd])]
        if len(flagged):
            examples = listed(cells.take(flagged[:2]).to_pylist())
            notes.append(f"In {quoted(name)}, the flag is ignored after {counted(len(flagged), 'number')}: {examples}.")
    odd_cells = tuple((int(row), cells[row].as_py()) for row in odd[:MAX_ODD_CELLS])
    if odd_cells:
        examples = ", ".join(f"{quoted(text)} in row {row + 1:,}" for row, text in odd_cells[:3])
        notes.append(f"{quoted(name)} has {counted(len(odd), 'odd cell')}, not read as numbers: {examples}.")
    n_gap_codes = 0
    for code in _gap_codes(values):
        is_gap = values == code
        values[is_gap] = np.nan
        n_gap_codes += (count := int(is_gap.sum()))
        notes.append(f"In {quoted(name)}, {code:g} is taken to mark a gap ({counted(count, 'cell')}).")
    is_whole = all((part == np.round(part)).all() and np.abs(part).max() < 2**53 for part in (values[:100], values))
    return TypedColumn(values.astype(np.int64) if is_whole else values, odd_cells, tuple(notes), len(odd), n_gap_codes)


def _gap_codes(values: Floats) -> list[float]:
    """Values such as -9.99 or 999 that mark gaps: they look like codes, and lie far from the column's other values."""
    found: list[float] = []
    for sign in (1, -1):
        # Up to three extremes in turn, since a survey may have a code for each reason.
        codes: list[float] = []
        others = sign * values
        while len(codes) < 3 and len(others) and _is_gap_code(f"{sign * (low := np.fmin.reduce(others)):.10g}"):
            codes.append(float(sign * low))
            others = others[others > low]
            others = others[~np.isin(sign * others, found)]
            if len(others) and _stands_apart(codes[-1], int(np.isin(values, codes).sum()), sign * others):
                found += codes
                codes = []
    return found


def _stands_apart(code: float, count: int, others: Floats) -> bool:
    low, high = others.min(), others.max()
    distance = min(abs(code - low), abs(code - high))
    if code <= -99 and code < low:
        return bool((distance > 2 * (high - low) and low > code / 2) or (low >= 0 and count > 1))
    # Smaller codes, and positive ones, are often real values too, so they need more evidence.
    if code > high:
        is_far = distance > 5 * (high - low) and high < code / 4
        return bool(is_far and low < high and code >= 97 and (count > 1 or code >= 9997))
    is_far = distance > 2 * (high - low) and low > code / 2
    if code < -1:
        return bool(count > 1 and low < high and (is_far or (low >= 0 and len(others) >= 10)))
    return bool(code == -1 and count > 1 and is_far and low > 0 and len(np.unique(others)) >= 10)


def typed_text(cells: Cells, *, na_is_text: bool | None) -> TypedColumn:
    """`na_is_text` is what the rest of the file says of "NA". If it says nothing, the column's other values decide."""
    if na_is_text is None:
        others = set(cells[:5_000].unique().to_pylist()) - {"", "NA"}
        are_codes = all(re.fullmatch("[A-Z]{2,5}", code) for code in others)
        na_is_text = are_codes and len(others) > 1 and not others & {"YES", "TRUE", "MALE", "HIGH"}
    return TypedColumn(pd.array(without(cells, MISSING_TEXT - {"NA"} if na_is_text else MISSING_TEXT), dtype="str"))


def has_dotted_dates(cells: Cells) -> bool:
    head = [cell for cell in cells[:20].to_pylist() if cell]
    return bool(head) and all(re.match(r"[0-3]?\d\.[01]?\d\.(\d\d){1,2}\b", cell) for cell in head)
