"""What each column holds, and which ones are measurements to cluster by default."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .column_patterns import CLASS_CODE, FEW_VALUES, TWO_VALUES, Floats, is_nominal, levels_of, objection

MIN_LONE_LEVELS = 5
"""A lone column with fewer values would cut the other columns' clusters into slices."""
MIN_COUNT_COLUMNS = 20
MAX_COMPARED_COLUMNS = 50
TOO_MANY_GAPS = "its gaps would leave out too many rows"
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})([ T]\d\d?:.*)?")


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

    @property
    def is_quantity(self) -> bool:
        """Whether it is a measurement, or would be one but for its gaps."""
        return self.is_measurement or self.reason == TOO_MANY_GAPS


def unique_names(names: Iterable[object]) -> list[str]:
    """Column names that differ from one another. A name that is given once never changes.

    Parameters
    ----------
    names : iterable
        The names as given.

    Returns
    -------
    list of str
        With blanks named by their position, and repeats numbered.

    Examples
    --------
    >>> data.unique_names(["x", "", "x"])
    ['x', 'column 2', 'x (2)']
    """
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


def words_of(name: str) -> str:
    """The name in lower case, with spaces between its words: "CustomerID" gives "customer id"."""
    return " ".join(re.findall(r"[^\W_]+°?|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def describe_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    kinds, gaps, numbers = {}, {}, {}
    for name, column in frame.items():
        kinds[name] = kind_of(column)
        if kinds[name] == "number":
            numbers[name] = floats_of(column)
        gaps[name] = int(np.count_nonzero(~np.isfinite(numbers[name]) if name in numbers else column.isna()))
    reasons = _judge(numbers, first=next(iter(kinds), None))
    return tuple(
        Column(name, kinds[name], gaps[name], (), reasons.get(name) == "", reasons.get(name, "not numbers"))
        for name in frame.columns
    )


def _judge(numbers: dict[Hashable, Floats], first: Hashable) -> dict[Hashable, str]:
    """Why each column is no measurement, or "" if it is one."""
    reasons = {
        name: objection(words_of(str(name)), values, is_first=name == first, n_others=len(numbers) - 1)
        for name, values in numbers.items()
    }
    reasons |= _judge_short_scales(numbers, reasons)

    # With no measurement at all, the least doubtful columns are used.
    for excused in ({FEW_VALUES, TWO_VALUES}, set(reasons.values()) - {"constant", "empty"}, {"constant"}):
        if "" not in reasons.values():
            reasons = {name: "" if reason in excused else reason for name, reason in reasons.items()}

    gappy = _not_worth_their_gaps({name: np.isfinite(numbers[name]) for name, reason in reasons.items() if not reason})
    return reasons | dict.fromkeys(gappy, TOO_MANY_GAPS)


def _judge_short_scales(numbers: dict[Hashable, Floats], reasons: dict[Hashable, str]) -> dict[Hashable, str]:
    """Which columns of a few whole numbers are grades or counts, and which are class codes."""
    candidates = [name for name, reason in reasons.items() if reason in ("", FEW_VALUES, TWO_VALUES)]
    levels = {name: levels_of(numbers[name]) for name in candidates if reasons[name]}
    sharing = Counter(each[-1] for each in levels.values() if len(each) > 2)
    n_coarse = sum(len(each) < MIN_LONE_LEVELS for each in levels.values())
    n_binary = sum(len(each) == 2 for each in levels.values())
    # In a questionnaire or a checklist the short scales are the data. Beside several measurements they are dummies.
    is_checklist = n_coarse >= 5 and len(candidates) - len(levels) <= max(2, n_coarse / 10)
    is_counts = len(candidates) >= max(MIN_COUNT_COLUMNS, 4 * n_binary) and not any(
        (np.modf(numbers[name][:100])[0] > 0).any() for name in candidates
    )
    are_the_data = is_checklist or is_counts
    verdicts: dict[Hashable, str] = {}
    for name, own in levels.items():
        is_inside = name not in (candidates[0], candidates[-1])  # a table's classes come first or last
        if (len(own) > 2 and sharing[own[-1]] >= 3) or (are_the_data and is_inside):
            verdicts[name] = ""
        elif are_the_data or len(own) >= MIN_LONE_LEVELS:
            others = [numbers[other] for other in candidates[:MAX_COMPARED_COLUMNS] if other != name]
            verdicts[name] = CLASS_CODE if len(own) > 2 and is_nominal(numbers[name], others) else ""
    return verdicts


def _not_worth_their_gaps(present: dict[Hashable, NDArray[np.bool_]]) -> list[Hashable]:
    """The columns with many gaps whose removal leaves the most values (complete rows times columns) to cluster."""
    order = sorted(present, key=lambda name: -np.count_nonzero(present[name]))
    complete: NDArray[np.bool_] | bool = True
    best, keep = 0, len(order)
    for count, name in enumerate(order, 1):
        complete = complete & present[name]
        if (n_values := count * int(np.count_nonzero(complete))) >= best:
            best, keep = n_values, count
    return order[keep:]
