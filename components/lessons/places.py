"""Where in a TOML file a value is written. tomllib gives a line only for mistakes of syntax."""

import tomllib
from bisect import bisect_left
from contextlib import suppress
from functools import reduce
from operator import getitem

Keys = tuple[str | int, ...]
"""The way to a value, through tables and arrays."""


def line_of(source: str, keys: Keys) -> int:
    """The line that begins the statement with that value: the first without which the text would lack it."""
    lines = source.split("\n")

    def has_value(count: int) -> bool:
        for end in range(count, len(lines) + 1):
            # A text that stops within a statement is extended to that statement's end.
            with suppress(tomllib.TOMLDecodeError):
                try:
                    reduce(getitem, keys, tomllib.loads("\n".join(lines[:end]) + "\n"))  # type: ignore[arg-type]
                except LookupError:
                    break
                return True
        return False

    return bisect_left(range(len(lines) + 1), True, key=has_value)
