"""From the text of a control or a link to a value. An error finishes the sentence "The bandwidth ..."."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from meanshift_lab import data
from meanshift_lab.components.words import clipped

Parser = Callable[[str], Any]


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


def whole(low: int = 0, high: int = data.MAX_ROWS) -> Parser:
    def parse(text: str) -> int:
        digits = text.strip()
        groups = digits.replace(" ", ",").split(",")
        if all(len(group) == 3 for group in groups[1:]):
            digits = "".join(groups)
        if not (digits.isdecimal() and len(digits) < 20 and low <= int(digits) <= high):
            raise _refuse(f"a whole number from {low:,} to {high:,}", text)
        return int(digits)

    return parse


def number(low: float = -math.inf, high: float = math.inf, wanted: str | None = None) -> Parser:
    def parse(text: str) -> float:
        before, comma, after = text.strip().partition(",")
        if comma and len(after) == 3 and before.strip("0"):
            raise ValueError(
                f"“{clipped(text)}” could be {before}{after} or {before}.{after}. Type it without the comma"
            )
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and low <= value <= high):
            raise _refuse(wanted or f"a number from {low:g} to {high:g}", text)
        return value

    return parse


finite = number(wanted="a number")
positive = number(1e-100, 1e100, wanted="a number above 0")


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
