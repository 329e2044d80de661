"""What each column holds, and which ones are measurements to cluster by default."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .limits import MAX_CLUSTERED_COLUMNS

Floats = NDArray[np.float64]

SAMPLE_ROWS = 5_000
MAX_CODES = 10
ID_NAME = re.compile(
    r"^id\b|\b(id|no|nr|num|number|key|code|zip|zipcode|postcode|phone|serial|sku|ref)( \d+)?$"
    r"|^(index|idx|row|rows|rownames|row names?|obs|case|subject|participant|unnamed \d+|n°|#)$"
    r"|^(user|customer|order|item|patient|record|row|sample|subject|product|object)id$"
)
CLASS_NAME = re.compile(r"\b(class|label|group|cluster|type|category|species|target|truth|sex|gender|region)( \d+)?$")
CALENDAR_NAME = re.compile(r"^(year|yr|jahr|année|annee|año|month|day|weekday|week|quarter|hour)$|\b(date|timestamp)\b")
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})([ T]\d\d?:.*)?")
CODE = "a few whole numbers, like class codes"


@dataclass(frozen=True)
class Column:
    """What one column holds.

    Attributes
    ----------
    name, kind : str
        Its name, and its type in a word.
    gaps : int
        The number of cells with no value, odd cells included.
    odd_cells : tuple of (int, str)
        The position and text of the first cells that were no number in a column of numbers.
    is_measurement : bool
        Whether it is clustered by default.
    reason : str
        Why it is not.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> [column.is_measurement for column in table.columns]
    [False, True]
    """

    name: str
    kind: str
    gaps: int
    odd_cells: tuple[tuple[int, str], ...] = ()
    is_measurement: bool = False
    reason: str = ""


def unique_names(names: Iterable[object]) -> list[str]:
    """Blank names become "column 3", and repeats "x (2)". A name that is given once never changes."""
    given = [str(name).strip() for name in names]
    reserved = set(given)
    unused = set(given) - {""}
    uses: Counter[str] = Counter()
    result = []
    for position, name in enumerate(given, 1):
        stem = candidate = name or f"column {position}"
        while candidate in reserved and name not in unused:
            uses[stem] += 1
            candidate = f"{stem} ({uses[stem] + 1})"
        unused.discard(name)
        reserved.add(candidate)
        result.append(candidate)
    return result


def kind_of(column: pd.Series) -> str:
    if pd.api.types.is_any_real_numeric_dtype(column.dtype):
        return "number"
    head = column.iloc[:100].dropna()
    return "date" if len(head) and all(DATE.fullmatch(str(cell)) for cell in head) else "text"


def floats_of(column: pd.Series) -> Floats:
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def describe_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    numbers = {name: floats_of(frame[name]) for name in frame.columns if kind_of(frame[name]) == "number"}
    reasons = _judge(numbers)
    return tuple(
        Column(
            name,
            kind_of(frame[name]),
            gaps=int((~np.isfinite(numbers[name]) if name in numbers else frame[name].isna()).sum()),
            is_measurement=reasons.get(name) == "",
            reason=reasons.get(name, "not numbers"),
        )
        for name in frame.columns
    )


def _judge(numbers: dict[str, Floats]) -> dict[str, str]:
    """Why each column is no measurement, or "" if it is one."""
    reasons = {name: _objection(name, values, name == next(iter(numbers))) for name, values in numbers.items()}

    # Several columns on one short scale are the answers to a questionnaire.
    tops = {name: np.nanmax(numbers[name]) for name, reason in reasons.items() if reason == CODE}
    sharing = Counter(tops.values())
    reasons |= {name: "" for name, top in tops.items() if top >= 4 and sharing[top] >= 3}

    # With no measurement at all, the least doubtful columns are still better than nothing.
    for excused in ({CODE, "only two values"}, set(reasons.values()) - {"constant", "empty"}, {"constant"}):
        if "" not in reasons.values():
            reasons = {name: "" if reason in excused else reason for name, reason in reasons.items()}

    chosen = [name for name, reason in reasons.items() if not reason]
    reasons |= dict.fromkeys(chosen[MAX_CLUSTERED_COLUMNS:], f"past the limit of {MAX_CLUSTERED_COLUMNS} columns")
    gappy = _not_worth_their_gaps({name: np.isfinite(numbers[name]) for name in chosen[:MAX_CLUSTERED_COLUMNS]})
    return reasons | dict.fromkeys(gappy, "its gaps would leave out too many rows")


def _objection(name: str, values: Floats, is_first: bool) -> str:
    finite = np.isfinite(values)
    values = values if finite.all() else values[finite]
    if not len(values):
        return "empty"
    low, high = values.min(), values.max()
    if low == high:
        return "constant"

    sample = values[np.linspace(0, len(values) - 1, min(len(values), SAMPLE_ROWS)).astype(int)]
    steps = np.diff(values[:SAMPLE_ROWS])
    distinct = len(np.unique(sample))
    repeats = len(sample) >= 3 * distinct
    words = " ".join(re.findall(r"[^\W_]+°?|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if not (sample == np.round(sample)).all():
        if len(steps) >= 9 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0):
            return "evenly spaced, like an index"
        if re.search(r"\btimestamp\b", words):
            return "a year or a date"
    elif reason := _whole_number_objection(words, steps, low, high, distinct / len(sample), is_first):
        return reason
    elif repeats and high - low < MAX_CODES and distinct > 2:
        return CODE
    return "only two values" if repeats and ((values == low) | (values == high)).all() else ""


def _whole_number_objection(
    words: str, steps: Floats, low: float, high: float, distinct_share: float, is_first: bool
) -> str:
    enough = len(steps) >= 9
    if CALENDAR_NAME.search(words) or (low >= 1900 and high <= 2050 and (enough or "year" in words)):
        return "a year or a date"
    if (steps == 1).all() if not enough else (steps == 1).mean() >= 0.8:
        return "a row counter" if len(steps) >= 2 else ""
    if CLASS_NAME.search(words) and high - low < 1_000:
        return "a class code"
    if ID_NAME.search(words):
        return "an id"
    if distinct_share == 1 and enough:
        is_shuffled_counter = high - low == len(steps)
        is_serial = is_first and ((steps > 0).all() or (low >= 1e5 and high < 1.1 * low))
        if is_shuffled_counter or is_serial or (steps == steps[0]).all():
            return "an id"
    return ""


def _not_worth_their_gaps(present: dict[str, NDArray[np.bool_]]) -> list[str]:
    """The columns with many gaps whose removal leaves the most values (complete rows times columns) to cluster."""
    order = sorted(present, key=lambda name: -np.count_nonzero(present[name]))
    complete: NDArray[np.bool_] | bool = True
    best, keep = 0, len(order)
    for count, name in enumerate(order, 1):
        complete = complete & present[name]
        if (n_values := count * int(np.count_nonzero(complete))) >= best:
            best, keep = n_values, count
    return order[keep:]
