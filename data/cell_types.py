"""Which columns hold numbers, and with which decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from .columns import Floats
from .numerals import MISSING, OTHER_MARK, Cells, is_number, reads_with, unit_of
from .report import AmbiguousTable, Question, quoted

SAMPLE_CELLS = 300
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


def number_style(cells: Cells, written: list[object] | None = None) -> Style | None:
    """None for text. `written` are a workbook's own values: only those stored as text have a decimal mark to doubt."""
    present = np.flatnonzero(np.asarray(cells.is_valid())) if cells.null_count else np.arange(len(cells))
    if len(present) > SAMPLE_CELLS:
        # Not evenly spaced, which could keep step with a pattern in the rows.
        present = present[np.random.RandomState(0).randint(len(present), size=SAMPLE_CELLS)]
    sample = {
        row: cell for row, cell in zip(present, cells.take(present).to_pylist(), strict=True) if cell not in MISSING
    }
    numbers = [cell for cell in sample.values() if is_number(cell)]
    units = Counter(map(unit_of, numbers))
    unit = units.most_common(1)[0][0] if units else ""
    n_numbers = units[unit] + (units[""] if unit else 0)
    odd = {cell for cell in sample.values() if not is_number(cell) or unit_of(cell) not in ("", unit)}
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
    integers = [cell for cell in numbers if cell.isdigit()]
    is_code = len(integers) == len(numbers) and any(re.fullmatch("0[0-9]+|[0-9]{16,}", cell) for cell in integers)
    return Style(votes, doubtful, any("." not in cell and "," not in cell for cell in numbers), unit, is_code)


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


def sentinel_in(values: Floats) -> float | None:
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
