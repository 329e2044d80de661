"""Text whose columns are set apart by spaces, rewritten with exactly one separator between cells."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .cells import in_parallel
from .numerals import is_number
from .splitting import line_blocks

WORD = re.compile(r'"(?:[^"]|"")*"|\S+')
PHRASE = re.compile(r"\S+(?: \S+)*")


def one_separator(text: bytes, lines: list[str]) -> tuple[bytes, str]:
    """The rewritten text and its separator. `lines` are the text's first."""
    numeric = [index for index, line in enumerate(lines) if _is_mostly_cells(line)]
    if not numeric:
        return squeezed(text, " "), " "
    # The earliest lines with numbers may be prose.
    body = [lines[index].rstrip("\r\n") for index in numeric[len(numeric) // 10 :]]
    counts = Counter(len(WORD.findall(line)) for line in body)
    above = lines[max(numeric[0] - 1, 0)]
    has_long_names = len(WORD.findall(above)) > max(counts) == len(PHRASE.findall(above))
    if len(counts) > 1 or has_long_names:
        if len({WORD.sub("", line) for line in body}) == 1 and not has_long_names:
            return text, " "  # Single spaces, with empty cells between some.
        if cuts := _gutters(body):
            return "\n".join(_cut(line, cuts) for line in text.decode().split("\n")).encode(), "\t"
        if len({len(PHRASE.findall(line)) for line in body}) == 1 and "  " in body[0].strip():
            return "\n".join("\t".join(PHRASE.findall(line)) for line in text.decode().split("\n")).encode(), "\t"
    return squeezed(text, " "), " "


def squeezed(text: bytes, separator: str) -> bytes:
    """The text with no padding at the start of a line or after a separator, nor, for spaces, at the end of a line."""
    return b"".join(in_parallel(lambda block: _squeezed_lines(text[block], separator), line_blocks(text, 0, 2**18)))


def _squeezed_lines(text: bytes, separator: str) -> bytes:
    chars = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    is_blank = chars == ord(" ")
    if separator == " " and b"\t" in text:
        is_blank |= chars == ord("\t")
    if b'"' in text:
        is_blank &= ~_is_quoted(chars)
    if separator == " " and b"\t" in text:
        chars = np.where(is_blank, np.uint8(ord(" ")), chars)
    # Each run of blanks is cut to one, which goes too if it only pads.
    keep = np.append(True, ~(is_blank[1:] & is_blank[:-1]))
    if not keep.all():
        kept = np.flatnonzero(keep)
        chars, is_blank = chars.take(kept), is_blank.take(kept)
    before, after = chars[:-2], chars[2:]
    pads = (before == ord("\n")) | (before == ord(separator))
    if separator == " ":
        pads |= (after == ord("\n")) | (after == ord("\r"))
    pads &= is_blank[1:-1]
    return (chars[1:-1][~pads] if pads.any() else chars[1:-1]).tobytes()


def _is_quoted(chars: NDArray[np.uint8]) -> NDArray[np.bool_]:
    toggles = chars == ord('"')
    # A quote that a line leaves open, as prose may, closes with the line.
    line_ends = np.flatnonzero(chars == ord("\n"))
    is_open = np.logical_xor.accumulate(toggles)[line_ends]
    toggles[line_ends] = np.diff(is_open, prepend=False)
    return np.logical_xor.accumulate(toggles)


def _is_mostly_cells(line: str) -> bool:
    words = WORD.findall(line)
    return 4 * sum(bool(is_number(word)) for word in words) >= max(len(words), 1)


def _gutters(body: list[str]) -> list[float]:
    """The middles of the blank strips that run down every line, if they leave no two numbers in one cell."""
    if any("\t" in line or '"' in line for line in body):
        return []
    is_used = np.zeros(max(map(len, body)), dtype=bool)
    for line in body:
        is_used[: len(line)] |= np.array(list(line)) != " "
    gutters = [float(left + right + 1) / 2 for left, right in pairwise(np.flatnonzero(is_used)) if right - left > 1]
    cells = (cell.split() for line in body for cell in _cut(line, gutters).split("\t"))
    return [] if any(len(words) > 1 and all(map(is_number, words)) for words in cells) else gutters


def _cut(line: str, gutters: list[float]) -> str:
    """Each word goes to the column under its middle, unless the line is a title or plainly one name a column."""
    pieces = PHRASE.findall(line)
    is_title = len(pieces) == 1 and len(line.split()) != len(gutters) + 1
    if (is_title or len(pieces) == len(gutters) + 1) and not any(map(is_number, line.split())):
        return "\t".join(pieces)
    cells: list[list[str]] = [[] for _ in range(len(gutters) + 1)]
    for word in WORD.finditer(line):
        cells[bisect(gutters, sum(word.span()) / 2)].append(word[0])
    return "\t".join(map(" ".join, cells))
