"""Numbers and counts as the page writes them, so that one number reads the same everywhere."""

import math
from typing import Any

import pandas as pd

UNDEFINED = "–"


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, with every whole digit kept."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    decimals = digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(0, decimals)}f}"


def score(value: float) -> str:
    """For indices between -1 and 1."""
    return UNDEFINED if math.isnan(value) else f"{value:z.2f}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return UNDEFINED
    return "<1%" if 1e-9 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:z.0%}"


def centre_and_deviation(centre: float, deviation: float) -> str:
    """The centre is written to the deviation's last digit."""
    if not 1e-4 <= deviation < 1e12:
        return f"{number(centre, 6 if deviation else 3)} ± {number(deviation)}"
    decimals = len(number(deviation).partition(".")[2])
    return f"{centre:z,.{decimals}f} ± {number(deviation)}"


def amount(value: float) -> str:
    """A size, which weights can make fractional."""
    return f"{value:,.0f}" if float(value).is_integer() else number(value)


def count(how_many: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(how_many)} {noun if how_many == 1 else plural or noun + 's'}"


def sentences(*parts: str | None) -> str:
    """Joins those that are not empty."""
    return " ".join(filter(None, parts))


def clipped(text: str, most: int = 40) -> str:
    """A user's text, short enough for a cell or a message."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def cell_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value)
