"""Numbers as people write them: decimal commas, grouped thousands, currencies, units and marks for missing."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..column_patterns import Floats
from .cells import Cells, contains


def _in_any_case(marks: str) -> frozenset[str]:
    return frozenset(form(mark) for mark in marks.split("|") for form in (str, str.lower, str.upper, str.title))


MISSING_TEXT = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N"})
MISSING = _in_any_case(
    "|NA|N/A|n.a.|n.a|NaN|-nan|NaT|null|(null)|<NA>|None|nil|missing|unknown|(blank)|undefined|no data|n.d.|nd|k.A.|\\N"
    "|-|--|---|–|—|−|.|..|...|…|:|?|??|*|**|***|****|*****"
    "|: b|: c|: d|: e|: n|: u|: z"
    "|#N/A|#NA|#NV|#DIV/0!|#VALUE!|#WERT!|#NUM!|#REF!|#NAME?|#NULL!"
)
SYMBOL = r"(?:US|R|A|C)?\$|[€£¥₹₩₽%‰]"
UNIT = (
    r"[kcmµμn]?m[²³23]?|[kmµμ]?g|[mdµμ]?[lL]|[mµμn]?s|sec|min|h|hrs?|days?|years?|yrs?|in|ft|mi|lbs?|oz|°\s?[CF]?|K"
    r"|[kM]?Wh?|[kMG]?Hz|[mk]?V|mA|[hkM]?Pa|bar|mmHg|pp[mb]|dB|k?cal|[kKMG]B|bpm|rpm|mph|[a-zA-Zµμ]+/[a-zA-Z]+[²³23]?"
    r"|EUR|USD|GBP|CHF|kr|zł"
)
FLAG = r" ?(?:[*#†‡!]{1,3}|[ᵃᵇᶜᵈᵉᵖʳ]|\([a-zA-Z]\)|\[[a-zA-Z0-9]{1,2}\])| (?:[a-fnp-suvz]|[bdeprsu]{2,3})"
"""A footnote's mark, or a statistical office's letters for estimated, provisional and the like. Never k or m."""
OTHER_MARK = {".": ",", ",": "."}
_SPACERS = " '’\u00a0\u202f\u2009"


def _digits(decimal: str) -> str:
    """A pattern for an unsigned number. Every pattern here suits both Python's and Arrow's regular expressions."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[decimal]}{_SPACERS}][0-9]{{3}})+"
    if decimal == ".":
        plain = rf"(?:[0-9]+|{grouped}|[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{{3}})(?:\.[0-9]*)?|\.[0-9]+"
    else:
        plain = rf"(?:[0-9]+|{grouped})(?:,[0-9]+)?|,[0-9]+"
    return rf"(?:{plain})(?:[eE][-+]?[0-9]+)?"


def _decorated(digits: str) -> str:
    gap = "[ \u00a0\u202f]?"
    amount = rf"(?:(?:{SYMBOL}){gap})?[-−]?(?:{digits})(?:{gap}(?:{SYMBOL}|{UNIT}))?"
    flagged = rf"[-+−]?(?:(?:{digits})(?:{FLAG})|[0-9]*[.,][0-9]+[acepr])"
    return rf"'?(?:[-+−–] ?)?{amount}|(?:\$ ?)?\({amount}\)|{amount}-|{flagged}|[-+−]?(?:[iI]nf|INF|[iI]nfinity|∞)"


NUMBER = _decorated(f"{_digits('.')}|{_digits(',')}")
# The first branch only saves time.
is_number = re.compile(rf"-?[0-9]+(?:[.,][0-9]+)?|{NUMBER}").fullmatch
reads_with = {decimal: re.compile(_decorated(_digits(decimal))).fullmatch for decimal in OTHER_MARK}
_find_unit = re.compile(rf"{SYMBOL}|(?<=[0-9\s])(?:{UNIT})$").search

ENDING_FLAG = rf"([0-9])(?:{FLAG})$|([.,][0-9]+)[acepr]$"
_RESPELLINGS = (
    (r"^'", ""),
    ("[−–]", "-"),
    ("∞", "inf"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([^-]+)-$", r"-\1"),
    ("^([-+])[ \u00a0\u202f]+", r"\1"),
)


def without_flag(number: str) -> str:
    return re.sub(ENDING_FLAG, r"\1\2", number)


def unit_of(number: str) -> str:
    found = None if number[0].isdigit() and number[-1].isdigit() else _find_unit(number)
    return found[0] if found else ""


def parse_numbers(cells: Cells, decimal: str, unit: str = "") -> Floats:
    """NaN for a null, and for a cell that is no number."""
    if unit:
        cells = pc.utf8_trim_whitespace(
            pc.replace_substring(cells, unit, "")
            if re.fullmatch(SYMBOL, unit)
            else pc.replace_substring_regex(cells, f"{unit}$", "")
        )
    # A failing cast is slow to find out, so a few cells are tried first. Arrow takes any point for a decimal mark.
    with suppress(pa.ArrowInvalid):
        _cast(cells[:100], decimal)
        if decimal == "." or not contains(cells, "."):
            return _cast(cells, decimal)
    values = _parse_matching(cells, decimal)
    rest = np.flatnonzero(np.isnan(values) & np.asarray(cells.is_valid()))
    if not len(rest):
        return values
    cells = cells.take(rest)
    # Digits from an East Asian keyboard. Other cells are left alone, since NFKC would make 5² into 52.
    is_wide = pc.match_substring_regex(cells, "^[-+.,0-9－＋．，０-９]+$")
    cells = pc.if_else(is_wide, pc.utf8_normalize(cells, "NFKC"), cells)
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    # A cell that is a number only with the other decimal mark is read with that mark.
    respelt = _parse_matching(cells, decimal)
    values[rest] = np.where(np.isnan(respelt), _parse_matching(cells, OTHER_MARK[decimal]), respelt)
    return values


def _parse_matching(cells: Cells, decimal: str) -> Floats:
    matches = pc.match_substring_regex(cells, rf"^[-+]?(?:{_digits(decimal)}|[iI]nf|INF|[iI]nfinity)$")
    cells = pc.replace_substring(pc.if_else(matches, cells, None), OTHER_MARK[decimal], "")
    if pc.match_substring_regex(cells, f"[{_SPACERS}]").true_count:
        cells = pc.replace_substring_regex(cells, f"[{_SPACERS}]", "")
    return _cast(cells, decimal)


def _cast(cells: Cells, decimal: str) -> Floats:
    cells = pc.replace_substring(cells, ",", ".") if decimal == "," else cells
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
