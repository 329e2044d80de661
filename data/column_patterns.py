"""The patterns by which one column of numbers is an id, a date, a clock or a class code, and no measurement."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SAMPLE_ROWS = 5_000
MIN_PATTERN_ROWS = 10
MAX_LEVELS = 10
ID_NAME = re.compile(
    r"^id\b|\b(id|no|nr|num|number|key|code|zip|zipcode|postcode|phone|serial|sku|ref)( \d+)?$"
    r"|^(index|idx|row|rows|rownames|row names?|obs|case|subject|participant|unnamed \d+|n°|#)$"
    r"|^(user|customer|order|item|patient|record|row|sample|subject|product|object)id$"
)
ID_ENDING = re.compile(r"((?<![abu])id|nr|no|num|nummer)$")
CLASS_NAME = re.compile(r"\b(class|label|group|cluster|type|category|species|target|truth|sex|gender|region)( \d+)?$")
CALENDAR_NAME = re.compile(r"^(year|yr|jahr|année|annee|año|month|day|weekday|week|quarter|hour)$|\b(date|timestamp)\b")
PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(([01]\d|2[0-3])([0-5]\d){0,2})?)?")
ID, DATE, CLASS_CODE = "an id", "a year or a date", "a class code"
FEW_VALUES, TWO_VALUES = "a few whole numbers, like class codes", "only two values"


def objection(words: str, values: Floats, *, is_first: bool, n_others: int) -> str:
    """Why the column is no measurement, or "". `words` are its name's, and `n_others` counts the other numeric ones."""
    finite = np.isfinite(values)
    values = values if finite.all() else values[finite]
    if not len(values):
        return "empty"
    low, high = values.min(), values.max()
    if low == high:
        return "constant"

    sample = _sample(values)
    steps = values[1:SAMPLE_ROWS] - values[: min(len(values), SAMPLE_ROWS) - 1]
    levels = np.unique(sample)
    is_whole = bool((levels == np.round(levels)).all())
    is_sorted = bool(steps.min() >= 0 and (sample[1:] >= sample[:-1]).all())
    if is_whole and (reason := _whole_number_objection(words, sample, levels, steps, is_first=is_first)):
        return reason
    if re.search(r"\btimestamp\b", words):
        return DATE
    if is_sorted and len(values) >= MIN_PATTERN_ROWS:
        if steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0):
            return "evenly spaced, like an index"
        if len(levels) > MAX_LEVELS and n_others >= 2 and _is_clock(words, sample):
            return "rises with the row number, like a clock"
    if len(levels) == 2 and len(sample) >= 6 and ((values == low) | (values == high)).all():
        return TWO_VALUES
    return FEW_VALUES if is_whole and high - low < MAX_LEVELS and len(sample) >= 3 * len(levels) else ""


def levels_of(values: Floats) -> Floats:
    return np.unique(_sample(values[np.isfinite(values)]))


def is_nominal(codes: Floats, others: list[Floats]) -> bool:
    """Whether a few whole numbers name classes: the rows come class by class, or the numbers' order means nothing."""
    rows = _sample(np.flatnonzero(np.isfinite(codes)))
    levels, classes, sizes = np.unique(codes[rows], return_inverse=True, return_counts=True)
    if np.count_nonzero(np.diff(classes)) < len(levels):
        return True
    between = along = 0.0
    trend = (codes[rows] - codes[rows].mean()) / codes[rows].std()
    for other in others:
        # Ranks, so that an outlier decides nothing.
        ranks = np.searchsorted(np.sort(other[rows]), other[rows])
        scores = (ranks - ranks.mean()) / (ranks.std() or 1)
        between += (np.bincount(classes, scores) ** 2 / sizes).sum() / len(rows) - (len(levels) - 1) / len(rows)
        along += float(np.mean(scores * trend)) ** 2 - 1 / len(rows)
    # The classes explain much of the other columns' variance, and a trend over the codes explains little of that.
    return between > max(0.2, 2 * len(levels) / len(rows)) * len(others) and along < 0.5 * between


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    return values if len(values) <= SAMPLE_ROWS else values[np.linspace(0, len(values) - 1, SAMPLE_ROWS).astype(int)]


def _whole_number_objection(words: str, sample: Floats, levels: Floats, steps: Floats, *, is_first: bool) -> str:
    low, high, is_long = levels[0], levels[-1], len(sample) >= MIN_PATTERN_ROWS
    if CALENDAR_NAME.search(words) or (low >= 1900 and high <= 2050 and (is_long or "year" in words)):
        return DATE
    if low >= 1500 and high <= 2100 and is_long and steps.min() == 0 and steps.max() == 1:
        return DATE
    if low >= 190001 and high < 1e14 and all(PACKED_DATE.fullmatch(f"{level:.0f}") for level in levels):
        return DATE
    if len(steps) >= 2 and np.count_nonzero(steps == 1) >= (0.8 if is_long else 1) * len(steps):
        return "a row counter"
    if CLASS_NAME.search(words) and high - low < 1_000:
        return CLASS_CODE
    # "Number" alone is as often a count, unless it comes first.
    is_named_id = ID_NAME.search(words) and (is_first or words not in ("number", "num", "no"))
    return ID if is_named_id or _is_id(words, sample, levels, steps, is_first=is_first) else ""


def _is_id(words: str, sample: Floats, levels: Floats, steps: Floats, *, is_first: bool) -> bool:
    """Ids hardly repeat, and are in order or spread evenly over a range, which measurements seldom are."""
    count, low, high = len(sample), levels[0], levels[-1]
    repeats = count - len(levels)
    digits = len(f"{low:.0f}")
    has_one_width, is_narrow = high < 10.0**digits, high < 1.1 * low
    if low < 0 or (len(levels) > 3 and not (levels % 10).any() and not (steps == steps[0]).all()):
        return False
    if digits >= 9 and is_narrow:
        return True
    if repeats > max(count >= MIN_PATTERN_ROWS, count / 50):
        return False
    if ID_ENDING.search(words) and digits >= 4 and has_one_width:
        return True
    if count < MIN_PATTERN_ROWS:
        return is_first and count > 2 and ((digits >= 5 and is_narrow) or (digits >= 7 and has_one_width))

    span = high - low + 1
    repeats_by_chance = count + span * np.expm1(count * np.log1p(-1 / span))
    is_shuffled_counter = span <= count and (low <= 1 or digits >= 3)
    if is_shuffled_counter or repeats_by_chance > 5 + 4 * repeats or (steps == steps[0]).all():
        return True
    # A short table is often sorted by its first measurement.
    is_serial = (steps >= 0).all() and (count >= 30 or span < 1.5 * count or (digits >= 3 and is_narrow))
    if is_first and (is_serial or (digits >= 8 and is_narrow)):
        return True
    # Kolmogorov's test at 1%, and the spread of an even distribution, which is 0.29 of its range.
    if _distance_from_even(levels) > 1.63 / np.sqrt(len(levels)) or levels.std() < 0.25 * span:
        return False
    # A short column may pass both whatever it holds, so something else must point to an id too.
    margin = min(5 / count, 0.04) * 10.0**digits
    fills_its_width = digits >= 4 and low < 10.0 ** (digits - 1) + margin and high > 10.0**digits - margin
    is_long_number = digits >= (6 if is_first and count >= 50 else 8) or (
        digits >= 5 and is_narrow and (is_first or count >= 100)
    )
    return bool((has_one_width and (is_long_number or (fills_its_width and count >= 30))) or ID_ENDING.search(words))


def _is_clock(words: str, rising: Floats) -> bool:
    """Events that arrive at a steady rate from time 0. A table sorted by a measurement rises unevenly."""
    if re.search(r"^time( \w{1,3})?$|\b(elapsed|acquisition)\b", words):
        return True
    starts_at_zero = 0 <= rising[0] < 0.01 * rising[-1]
    return len(rising) >= 100 and starts_at_zero and _distance_from_even(rising) < 0.05 + 1 / np.sqrt(len(rising))


def _distance_from_even(rising: Floats) -> float:
    return float(np.abs((rising - rising[0]) / (rising[-1] - rising[0]) - np.linspace(0, 1, len(rising))).max())
