"""How a text file is written: its encoding, separator, quotes and line ends."""

import codecs
import io
import re
from dataclasses import dataclass

import chardet

from ..limits import MAX_LINE_BYTES
from ..messages import quoted
from ..report import Question
from .numerals import is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp850": "Western (DOS 850)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp932": "Japanese (Shift-JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "gb18030": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
}
"""The usual codecs, with their labels for a menu."""
# A table has too few words to tell other code pages from the Western one. Latin-1 takes any bytes.
GUESSED = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "iso2022_jp_2",
    "cp1252",
    "latin-1",
)
HEAD_LINES = 400
HEAD_BYTES = 2**18
NOT_A_TABLE = "Choose a CSV, TSV, text, xlsx, xls, ods, ARFF or Parquet file."
LONG_LINE = (
    f"Line {{:,}} is over the limit of {MAX_LINE_BYTES >> 20} MB a line. Shorten its cells, or save fewer columns."
)


@dataclass(frozen=True)
class Dialect:
    """`quoting` says which cells are quoted though they need not be: "none", "text" or "all".

    `quotes_na` is for a file with a quoted "NA", which R writes for text and never for a gap.
    """

    separator: str = ","
    quote: str = '"'
    quoting: str = "none"
    newline: str = "\r\n"
    encoding: str = "utf-8"
    quotes_na: bool = False


def check_encoding(encoding: str) -> None:
    try:
        b"table".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"There is no encoding {quoted(str(encoding))}. Choose one such as utf-8 or cp1250.") from None


def encoding_label(encoding: str) -> str:
    known = ENCODINGS | {"iso8859-1": "Latin-1"}
    return known.get(re.sub("-(sig|le|be)$", "", encoding), encoding.upper()).split("(")[-1].rstrip(")")


def decode(raw: bytes, encoding: str | None) -> tuple[bytes, Dialect]:
    """The text as UTF-8 whose lines end in a line feed, and as much of its dialect as that reveals."""
    # chardet ignores a byte order mark if it sees one invalid byte after it.
    has_mark = raw.startswith(codecs.BOM_UTF8)
    examined = len(codecs.BOM_UTF8) if has_mark else len(raw)
    encoding = encoding or chardet.detect(raw, max_bytes=examined, include_encodings=GUESSED)["encoding"]
    encoding = codecs.lookup(encoding or "latin-1").name.replace("ascii", "utf-8")
    encoding = "utf-8-sig" if encoding == "utf-8" and has_mark else encoding
    text = raw.decode(encoding, "replace").encode().removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", text[:4096])) > 4 + len(text[:4096]) / 50:
        raise ValueError(f"The file is not text. {NOT_A_TABLE}")

    line_end = re.search(rb"\r*\n|\r", text)
    newline = line_end[0] if line_end else b"\n"
    if newline not in (b"\n", b"\r\n"):
        text = text.replace(newline, b"\n")
    return text, Dialect(newline=newline[-2:].decode(), encoding=encoding, quotes_na=b'"NA"' in text)


def head_lines(text: bytes) -> list[str]:
    """The first lines with their ends: enough to get past any title."""
    stream = io.BytesIO(text)
    lines: list[str] = []
    while len(lines) < HEAD_LINES and (stream.tell() < HEAD_BYTES or len(lines) < 20):
        if not (line := stream.readline(MAX_LINE_BYTES)):
            break
        if len(line) == MAX_LINE_BYTES:
            raise ValueError(LONG_LINE.format(len(lines) + 1))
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
    """The separator when each line reads as one number, though "12,5" and "12 500" could also be two."""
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
