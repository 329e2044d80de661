"""How a text file is written: its encoding, separator, quotes and line ends."""

import codecs
import io
import re
from dataclasses import dataclass

import chardet

from ..report import Question
from .numerals import is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
ENCODINGS = {
    "ascii": "ASCII",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
    "cp1252": "Windows-1252",
    "iso8859-1": "Latin-1",
}
HEAD_LINES = 400
HEAD_BYTES = 2**18
MAX_LINE_BYTES = 2**20
NOT_A_TABLE = "Choose a CSV, TSV, text, xlsx, xls or ods file."


@dataclass(frozen=True)
class Dialect:
    """`quoting` says which cells are quoted though they need not be: "none", "text" or "all"."""

    separator: str = ","
    quote: str = '"'
    quoting: str = "none"
    newline: str = "\r\n"
    encoding: str = "utf-8"


def decode(raw: bytes) -> tuple[bytes, Dialect]:
    """The text as UTF-8 whose lines end in a line feed, and as much of its dialect as that reveals."""
    # A table has too few words to tell other code pages from the Western one. Latin-1 takes any bytes.
    found = chardet.detect(raw, max_bytes=len(raw) or 1, include_encodings=ENCODINGS, no_match_encoding="latin-1")
    encoding = codecs.lookup(found["encoding"] or "latin-1").name.replace("ascii", "utf-8")
    text = raw.decode(encoding, "replace").encode().rstrip(b"\x1a\0")
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", text[:4096])) > 4 + len(text[:4096]) / 50:
        raise ValueError(f"The file is not text. {NOT_A_TABLE}")

    line_end = re.search(rb"\r*\n|\r", text)
    newline = line_end[0] if line_end else b"\n"
    if newline not in (b"\n", b"\r\n"):
        text = text.replace(newline, b"\n")
    return text, Dialect(newline=newline[-2:].decode(), encoding=encoding)


def head_lines(text: bytes) -> list[str]:
    """The first lines with their ends: enough to get past any title."""
    stream = io.BytesIO(text)
    lines: list[str] = []
    while len(lines) < HEAD_LINES and (stream.tell() < HEAD_BYTES or len(lines) < 20):
        if not (line := stream.readline(MAX_LINE_BYTES)):
            break
        if len(line) == MAX_LINE_BYTES:
            raise ValueError(f"Line {len(lines) + 1} is over the limit of 1 MB a line. {NOT_A_TABLE}")
        lines.extend(part.decode() for part in line.splitlines(keepends=True))
    return lines


def find_separator(lines: list[str], given: str | None) -> tuple[str, str, Question | None]:
    """The separator, the quote character, and any doubt about them.

    CleverCSV chooses among the marks that cut out numbers. Left to itself it splits one column of decimal commas in
    two, cuts "5 kg" at the space, and takes tabs that only align columns for empty cells.
    """
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        given = given or (hint[1] if hint[1].isascii() else None)
    lines = [line.strip("\r\n ")[:2_000] for line in lines if line.strip()]
    lines = lines[:20] + lines[20:][-80:]
    masked = [_masked(line) for line in lines]
    scores = {separator: sum(_cuts_out_a_number(line, separator) for line in masked) for separator in SEPARATORS}
    if not given and sum(bool(is_number(line.strip('"'))) for line in lines) >= max(1, *scores.values()):
        return _one_column(lines)

    # Spaces also come between words, so any other mark that does nearly as well is the likelier separator.
    enough = max(scores.values()) / 2
    candidates = [mark for mark in "\t;|," if scores[mark] >= enough and (enough or mark in masked[-1])]
    if candidates == ["\t"] and _is_padded_with_tabs(masked):
        candidates = [" "]
    candidates = [given] if given else candidates or [" " if enough else ","]
    tail = [line for line in masked if any(mark in line for mark in candidates)][-30:]
    candidates = [mark for mark in candidates if len({line.count(mark) for line in tail}) == 1] or candidates
    body = "\n".join(tail).replace("\0", "")
    if len(candidates) == 1 and "'" not in body:
        return candidates[0], '"', None

    from clevercsv.detect import Detector

    found = Detector().detect(body, delimiters=candidates)
    separator = found.delimiter if found and found.delimiter in candidates else candidates[0]
    has_single_quotes = found and found.quotechar == "'" and not any('"' in line for line in lines)
    return separator or candidates[0], "'" if has_single_quotes else '"', None


def _masked(line: str) -> str:
    """The line with no marks inside its numbers and quoted cells, where they could pass for separators."""
    line = re.sub(r'(?<![^\s;|,])"((?:[^"]|"")*)"', lambda cell: "1" if is_number(cell[1].strip()) else "a", line)
    return re.sub(r"[^\s;|]+", lambda word: "1" if is_number(word[0]) else word[0], line)


def _cuts_out_a_number(line: str, separator: str) -> bool:
    return separator in line and any(is_number(cell.strip().strip("'")) for cell in line.split(separator))


def _is_padded_with_tabs(masked: list[str]) -> bool:
    """Whether tabs merely line the columns up, as spaces do."""
    body = [line for line in masked if "1" in line.split()][-50:]
    widths = {len(line.split()) for line in body}
    has_empty_cells = len(widths) == 1 and any(
        len(line.split("\t")) == len(line.split()) > max(widths) for line in masked
    )
    if len(widths) != 1 or has_empty_cells:
        return False
    is_ragged = len({line.count("\t") for line in body}) > 1
    return is_ragged or all(re.search(r"(^|\t) *1 +1 *(\t|$)", line) for line in body)


def _one_column(lines: list[str]) -> tuple[str, str, Question | None]:
    """Each line reads as one number. "12,5" and "12 500" could also be two."""
    first = next(index for index, line in enumerate(lines) if is_number(line.strip('"')))
    body = [line for line in lines[first:] if is_number(line)]
    for mark in ", ":
        counts = {line.count(mark) for line in body}
        if not any(counts):
            continue
        if first and lines[first - 1].count(mark) == max(counts) and (mark == "," or len(counts) == 1):
            return mark, '"', None
        is_fraction = any(re.search(f"{mark}0[0-9]|[^-+.,0-9 ]", line) for line in body)
        if len(counts) > 1 or is_fraction:
            return ";", '"', None
        example = next(line for line in body if mark in line)
        choices = ((";", "One number a line"), (mark, f"Columns between {SEPARATORS[mark]}"))
        choices = choices if first else choices[::-1]
        return choices[0][0], '"', Question("separator", f"Is “{example}” one number, or several?", choices)
    return ",", '"', None
