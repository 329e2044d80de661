"""Text whose columns are set apart by spaces, rewritten with exactly one separator between cells."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise, zip_longest

from ..numerals import is_number

WORD = re.compile(r'"(?:[^"]|"")*"|\S+')
PHRASE = re.compile(r"\S+(?: \S+)*")


def one_separator(text: bytes, lines: list[str]) -> tuple[bytes, str]:
    """The rewritten text and its separator. `lines` are the text's first."""
    numeric = [index for index, line in enumerate(lines) if _is_mostly_cells(line)]
    if not numeric:
        return _single_spaced(text), " "
    # The earliest lines with numbers may be prose.
    body = [lines[index].rstrip("\r\n") for index in numeric[len(numeric) // 10 :]]
    counts = Counter(len(WORD.findall(line)) for line in body)
    above = lines[max(numeric[0] - 1, 0)]
    has_long_names = len(WORD.findall(above)) > max(counts) == len(PHRASE.findall(above))
    n_names = len(WORD.findall(above))
    ends_in_remarks = (
        min(counts) == n_names
        and not any(is_number(word) for line in body for word in WORD.findall(line)[n_names:])
        and all(is_number(WORD.findall(line)[n_names - 1]) for line in body)
    )
    if (len(counts) > 1 and not ends_in_remarks) or has_long_names:
        if len({WORD.sub("", line) for line in body}) == 1 and not has_long_names:
            return text, " "  # Single spaces, with empty cells between some.
        if spans := _fixed_widths(body):
            return _with_tabs(text.decode().split("\n"), spans).encode(), "\t"
        if len({len(PHRASE.findall(line)) for line in body}) == 1 and "  " in body[0].strip():
            return "\n".join("\t".join(PHRASE.findall(line)) for line in text.decode().split("\n")).encode(), "\t"
    return _single_spaced(text), " "


def _is_mostly_cells(line: str) -> bool:
    words = WORD.findall(line)
    return 4 * sum(bool(is_number(word)) for word in words) >= max(len(words), 1)


def unpadded(text: bytes, separator: str) -> bytes:
    """The text with no spaces before a cell, where they would keep a CSV reader from seeing its quotes."""
    return re.sub(rf'(?m)("(?:[^"\n]|"")*")|(^|{re.escape(separator)}) +'.encode(), rb"\1\2", text)


def _single_spaced(text: bytes) -> bytes:
    if b'"' in text:
        return "\n".join(" ".join(WORD.findall(line)) for line in text.decode().split("\n")).encode()
    return b"\n".join(b" ".join(line.split()) for line in text.split(b"\n"))


def _fixed_widths(body: list[str]) -> list[tuple[int, int]]:
    """The span of each column, if the lines are aligned so that no cell holds two numbers."""
    if any("\t" in line or '"' in line for line in body):
        return []
    used = "".join("x" if "".join(column).strip() else " " for column in zip_longest(*body, fillvalue=""))
    spans = [word.span() for word in WORD.finditer(used)]
    cells = (line[start:end].split() for line in body for start, end in spans)
    return [] if len(spans) < 2 or any(len(words) > 1 and all(map(is_number, words)) for words in cells) else spans


def _with_tabs(lines: list[str], spans: list[tuple[int, int]]) -> str:
    """Each word goes to the column under its middle. `pandas.read_fwf` would cut names and later, wider numbers."""
    cuts = [(left + right) / 2 for (_, left), (right, _) in pairwise(spans)]

    def cells_of(line: str) -> list[str]:
        pieces = PHRASE.findall(line)
        is_title = len(pieces) == 1 and len(line.split()) != len(spans)
        if (is_title or len(pieces) == len(spans)) and not any(map(is_number, line.split())):
            return pieces
        cells: list[list[str]] = [[] for _ in spans]
        for word in WORD.finditer(line):
            cells[bisect(cuts, sum(word.span()) / 2)].append(word[0])
        return list(map(" ".join, cells))

    return "\n".join("\t".join(cells_of(line)) for line in lines)
