"""Rows that summarise the others, told by their arithmetic."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..column_patterns import Floats
from ..column_roles import floats_of

MAX_SUMMARY_ROWS = 8
MAX_CHECKED_COLUMNS = 50
MAX_SUBTOTALLED_ROWS = 100_000
is_total_word = re.compile(r"(?i)((grand |sub-?)?totals?|totale|gesamt|average|avg|moyenne)\s*:?").fullmatch
"""These rows may be weighted, or cover more than the table, so their arithmetic cannot be checked."""
SUM = "sum|summe|somme"
STATISTICS: dict[str, Callable[[Floats], Any]] = {
    SUM: partial(np.nansum, axis=0),
    "mean|mittelwert": partial(np.nanmean, axis=0),
    "median": partial(np.nanmedian, axis=0),
    "min|minimum": partial(np.nanmin, axis=0),
    "max|maximum": partial(np.nanmax, axis=0),
    r"sd|std\.? ?(dev)?": partial(np.nanstd, axis=0, ddof=1),
    "count": lambda values: np.isfinite(values).sum(axis=0),
}
"""The statistic that each label names. The label alone proves nothing, since Max is also a person's name."""
_hints_at_a_sum = re.compile("(?i)total|sum|gesamt").search


def summary_rows(frame: pd.DataFrame, numeric: Sequence[str], labels: dict[int, str]) -> list[int]:
    """The positions of totals and other statistics. `labels` are those of the last rows, by position."""
    values = np.array([floats_of(frame[name]) for name in numeric[:MAX_CHECKED_COLUMNS]]).T
    values[np.isinf(values)] = np.nan
    count, first = len(values), max(len(values) - MAX_SUMMARY_ROWS, 2)
    has_labels = len(numeric) < frame.shape[1]
    sums = values[:first].sum(axis=0, where=~np.isnan(values[:first]))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column may have no value
        for start in range(first, count):
            rows = range(start, count)
            if all(_is_summary(values[row], values[:start], sums, labels[row], has_labels) for row in rows):
                return list(rows)
            sums = sums + np.nan_to_num(values[start])
        if has_labels and _is_sum(values[0], values[1:], sums - np.nan_to_num(values[0]), is_labelled=False):
            return [0]
        return _with_subtotals(values, sums) if has_labels and count <= MAX_SUBTOTALLED_ROWS else []


def _is_summary(row: Floats, above: Floats, sums: Floats, label: str, has_labels: bool) -> bool:
    if is_total_word(label) or _is_sum(row, above, sums, is_labelled=has_labels or bool(label)):
        return True
    # A sum may cover rows that were skipped, but it still exceeds all the others.
    if re.fullmatch(f"(?i)({SUM}):?", label) and not (row <= np.nanmax(above, axis=0)).any():
        return True
    named = [statistic for names, statistic in STATISTICS.items() if re.fullmatch(rf"(?i)({names})\.?\s*:?", label)]
    for expected in [statistic(above) for statistic in named] + [sums] * bool(_hints_at_a_sum(label)):
        is_close = _agree(row, expected) | (np.abs(row - expected) < 0.002 * np.abs(expected))
        if is_close.sum() > np.isfinite(row).sum() / 2:
            return True
    # A row of data can equal the means too, so many digits must agree.
    if not label or len(above) < 3 or _digits(row[np.isfinite(row)]) < 8:
        return False
    return bool(_agree(row, sums / np.count_nonzero(np.isfinite(above), axis=0))[np.isfinite(row)].all())


def _is_sum(row: Floats, others: Floats, sums: Floats, *, is_labelled: bool) -> bool:
    """Whether at least half of the row's numbers are the sums of the others, in a way that chance does not explain."""
    is_exact = _agree(row, sums) & (row != 0)
    is_close = is_exact | (is_labelled & (np.abs(row - sums) < 0.002 * np.abs(sums)))
    if not is_close.any() or 2 * is_close.sum() < np.count_nonzero(np.nan_to_num(row)):
        return False
    addends = np.nan_to_num(others[:, is_close])
    n_addends = np.count_nonzero(addends, axis=0)
    dwarfs_its_column = (n_addends >= 5) & (np.abs(row[is_close]) > 2 * np.abs(addends).max(axis=0))
    evidence = _digits(row[is_close][is_exact[is_close] & (n_addends >= 2)]) + 2 * (n_addends >= 3).sum()
    needed = (4 if is_labelled else 7) + 2 * (is_close.sum() < np.count_nonzero(np.nan_to_num(row)))
    return bool(dwarfs_its_column.any() or evidence >= needed)


def _with_subtotals(values: Floats, everything: Floats) -> list[int]:
    """A last row that is half the sum of the others is the grand total of a table with a subtotal after each group."""
    if not _is_sum(values[-1], values[:-1] / 2, (everything - np.nan_to_num(values[-1])) / 2, is_labelled=False):
        return []
    column = np.nan_to_num(values[:, np.argmax(_agree(values[-1], everything / 3) & (values[-1] != 0))]).tolist()
    found, running = [], 0.0
    for row, value in enumerate(column[:-1]):
        is_subtotal = running != 0 and abs(value - running) <= 1e-9 * abs(running)
        # Two equal rows followed by their sum are both data.
        if is_subtotal and abs(column[row + 1] - 2 * running) > 1e-9 * abs(running):
            found.append(row)
            running = 0.0
        else:
            running += value
    return [*found, len(values) - 1] if running == 0 else []


def _agree(written: Floats, computed: Floats) -> np.typing.NDArray[np.bool_]:
    """Equal, after rounding to the decimals that are written."""
    decimals = np.array([len(f"{value:.10f}".rstrip("0").partition(".")[2]) for value in written])
    return np.asarray(np.abs(written - computed) <= 0.5001 * 10.0**-decimals + 1e-12 * np.abs(written))


def _digits(values: Floats) -> int:
    return sum(len(f"{abs(value):.9e}".partition("e")[0].replace(".", "").rstrip("0")) for value in values)
