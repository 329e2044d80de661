"""Which columns hold numbers, and with which decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from ..column_patterns import Floats
from ..messages import counted, quoted
from ..report import AmbiguousTable, Question
from .cells import Cells, without
from .numerals import MISSING, OTHER_MARK, is_number, parse_numbers, reads_with, unit_of

SAMPLE_CELLS = 300
MAX_ODD_CELLS = 20
_loses_digits = re.compile("0[0-9]+|[0-9]{16,}").fullmatch
SENTINELS = (-99.0, -99.9, -99.99, -999.0, -999.9, -999.99, -9999.0, -9999.9, -99999.0)


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers, judged from a sample.

    `votes` counts, for each decimal mark, the cells that no other mark explains. `doubtful` cells, such as 1,234, read
    either way. `is_code` is for digits that would not survive as a number: leading zeros, or over 15 of them.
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


def number_style(cells: Cells, written: list[object] | None = None) -> Style | None:
    """None for text. `written` are a workbook's own values: only those stored as text have a decimal mark to doubt."""
    sample = _sample(cells, np.arange(len(cells)))
    if len(sample) < SAMPLE_CELLS / 2 < len(cells):
        sample = _sample(cells, np.flatnonzero(np.asarray(without(cells, MISSING).is_valid())))
    numbers = {row: unit_of(cell) for row, cell in sample.items() if is_number(cell)}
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
            elif marks:
                doubtful.append(cell)
    whole = [sample[row] for row in numbers if "." not in sample[row] and "," not in sample[row]]
    is_code = len(whole) == len(numbers) and any(map(_loses_digits, whole))
    return Style(votes, doubtful, bool(whole), unit, is_code)


def _sample(cells: Cells, rows: NDArray[np.intp]) -> dict[int, str]:
    if len(rows) > SAMPLE_CELLS:
        # Not evenly spaced, which could keep step with a pattern in the rows.
        rows = rows[np.random.RandomState(0).randint(len(rows), size=SAMPLE_CELLS)]
    drawn = zip(rows.tolist(), cells.take(rows).to_pylist(), strict=True)
    return {row: cell for row, cell in drawn if cell not in MISSING}


def decimal_marks(
    styles: dict[str, Style], separator: str | None, given: str | None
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
        shared, question = _settle(doubted, styles, separator, is_mixed=bool(seen))
    return {name: own.get(name, shared) for name in styles}, question


def _settle(
    doubted: list[str], styles: dict[str, Style], separator: str | None, *, is_mixed: bool
) -> tuple[str, Question | None]:
    """Every number with a mark has exactly three digits after it."""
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
    # Whole numbers beside 1,234 suggest thousands; and commas between cells suggest points within them.
    suggests_thousands = styles[name].has_bare_integers
    if mark == "." and separator == "," and not is_mixed:
        return ".", None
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
    gaps = np.flatnonzero(np.isnan(values))
    odd = gaps[np.asarray(cells.take(gaps).is_valid())]
    odd_cells = tuple((int(row), cells[row].as_py()) for row in odd[:MAX_ODD_CELLS])
    if odd_cells:
        examples = ", ".join(f"{quoted(text)} in row {row + 1:,}" for row, text in odd_cells[:3])
        notes.append(f"{quoted(name)} has {counted(len(odd), 'odd cell')}, not read as numbers: {examples}.")
    if (sentinel := _sentinel_in(values)) is not None:
        is_gap = values == sentinel
        values[is_gap] = np.nan
        notes.append(f"In {quoted(name)}, {sentinel:g} is taken to mark a gap ({counted(int(is_gap.sum()), 'cell')}).")
    is_whole = all((part == np.round(part)).all() and np.abs(part).max() < 2**53 for part in (values[:100], values))
    return TypedColumn(values.astype(np.int64) if is_whole else values, odd_cells, tuple(notes))


def _sentinel_in(values: Floats) -> float | None:
    """A value such as -999 that marks gaps: the lowest by far, in a column whose other values stay well clear of it."""
    low = np.fmin.reduce(values)
    if low not in SENTINELS:
        return None
    others = values[values > low]
    if not len(others):
        return None
    is_far = others.min() - low > 2 * np.ptp(others) and others.min() > low / 2
    is_repeated_negative = others.min() >= 0 and np.count_nonzero(values == low) > 1
    return float(low) if is_far or is_repeated_negative else None
