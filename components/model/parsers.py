"""From the text of a control or a link to a value. An error finishes the sentence "The bandwidth ..."."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from meanshift_lab.components.words import clipped

Parser = Callable[[str], Any]
MOST_DIGITS = 18


def _refuse(wanted: str, text: str) -> ValueError:
    return ValueError(f"must be {wanted}, not “{clipped(text)}”" if text.strip() else f"is empty. Type {wanted}")


def one_of(names: Iterable[str]) -> Parser:
    choices = tuple(names)

    def parse(text: str) -> str:
        if text not in choices:
            raise _refuse(f"one of {', '.join(choices)}", text)
        return text

    return parse


def flag(text: str) -> bool:
    return one_of(("0", "1"))(text) == "1"


def whole(low: int = 0, high: int | None = None) -> Parser:
    """Give `high` only if it is the real limit. One that depends on the data is checked where they are known."""
    wanted = f"a whole number from {low:,} " + ("up" if high is None else f"to {high:,}")

    def parse(text: str) -> int:
        digits = text.strip()
        groups = digits.replace(" ", ",").split(",")
        if all(len(group) == 3 for group in groups[1:]):
            digits = "".join(groups)
        if digits.isdecimal() and len(digits) > MOST_DIGITS and high is None:
            raise ValueError(f"“{clipped(text)}” is too large")
        if not (digits.isdecimal() and len(digits) <= MOST_DIGITS and low <= int(digits) <= (high or math.inf)):
            raise _refuse(wanted, text)
        return int(digits)

    return parse


def finite(text: str, wanted: str = "a number") -> float:
    before, comma, after = text.strip().partition(",")
    if comma and len(after) == 3 and before.strip("0"):
        raise ValueError(f"“{clipped(text)}” could be {before}{after} or {before}.{after}. Type it without the comma")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise _refuse(wanted, text)
    return value


def positive(text: str) -> float:
    value = finite(text, "a number above 0")
    if not 1e-100 <= value <= 1e100:
        raise _refuse("a number from 1e-100 to 1e100" if value > 0 else "a number above 0", text)
    return value


def optional(parser: Parser, word: str = "") -> Parser:
    """None for `word`."""
    return lambda text: None if text == word else parser(text)


def word_or(words: Iterable[str], parser: Parser) -> Parser:
    known = tuple(words)
    return lambda text: text if text in known else parser(text)


def list_of(parser: Parser, most: int) -> Parser:
    def parse(text: str) -> tuple[Any, ...]:
        items = text.split(",") if text else []
        if len(items) > most:
            raise ValueError(f"can hold at most {most}, not {len(items)}")
        return tuple(parser(item) for item in items)

    return parse


def record(*parsers: Parser) -> Parser:
    def parse(text: str) -> tuple[Any, ...]:
        parts = text.replace("_", " ").split()
        if len(parts) != len(parsers):
            raise _refuse(f"{len(parsers)} values with spaces between them", text)
        return tuple(parser(part) for parser, part in zip(parsers, parts, strict=True))

    return parse


def as_text(value: object, separator: str = ",") -> str:
    """The inverse of the parsers."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, tuple):
        return separator.join(as_text(item, "_") for item in value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
