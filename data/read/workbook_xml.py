"""What calamine does not tell about an xlsx or ods sheet, read from the sheet's XML.

calamine allocates the whole rectangle around a sheet's cells, so stray cells must be found before it runs. It also
drops number formats, dates before 1900, formulas with no stored value, and the merged cells of ods.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import cached_property
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from ..limits import MAX_SHEET_CELLS, TOO_MANY_CELLS

Place = tuple[int, int]
Span = tuple[Place, Place]

DATE_TYPES = {datetime.date, datetime.datetime, datetime.time}
SMALL_SHEET_CELLS = 1_000_000
STRAY_DISTANCES = (1_000, 50)
"""This many empty rows, or empty columns, set a stray cell apart from the table."""
_CELL = re.compile(rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)([0-9]+)")([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)<")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_NO_RESULT = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f [^>]*/>)(?!\s*<(?:\w+:)?v>[^<])")
_ODS_EMPTY_RUN = re.compile(
    rb'(<table:table-row [^>]*number-rows-repeated=)"[0-9]{4,}"(?=[^>]*>(?:<table:table-cell[^>]*/>)*</table:table-row>'
    rb"(?:<table:table-row[^>]*>(?:<table:table-cell[^>]*/>)*</table:table-row>)*+(?!</table:table>))"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_early_date(cell: datetime.date | datetime.time) -> bool:
    """calamine turns a date before 1900 into a time of day."""
    return isinstance(cell, datetime.time) or (cell.year, cell.month) < (1900, 3)


class WorkbookXml:
    """`raw` is the file to give calamine. For xls and xlsb files, the methods find nothing."""

    def __init__(self, raw: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
        self._names = set(self._archive.namelist() if self._archive else ())
        self.is_ods = "content.xml" in self._names
        self._content, n_runs = _ODS_EMPTY_RUN.subn(rb'\1"2"', self._part("content.xml"))
        self.raw = self._replaced("content.xml", self._content) if n_runs else raw

    def without_strays(self, sheet: str) -> tuple[bytes, list[str]]:
        """If a few far cells make the sheet's rectangle huge: the file without them, and their addresses."""
        xml = self._sheet(sheet)
        stated = re.search(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', xml[:4096])
        plausible = max(SMALL_SHEET_CELLS, len(xml) // 10)
        if not xml or (stated and int(stated[2]) * (_place(stated)[1] + 1) <= plausible):
            return self.raw, []
        places = np.fromiter((each for cell in _CELL.finditer(xml) for each in _place(cell)), np.int64).reshape(-1, 2)
        if not len(places) or _area(places) <= plausible:
            return self.raw, []
        is_near = _in_main_run(places[:, 0], STRAY_DISTANCES[0]) & _in_main_run(places[:, 1], STRAY_DISTANCES[1])
        if np.count_nonzero(~is_near) > min(len(places) / 3, 100):
            is_near[:] = True
        if _area(places[is_near]) > MAX_SHEET_CELLS:
            raise ValueError(TOO_MANY_CELLS)
        strays, keeps = [], iter(is_near)

        def kept(cell: re.Match[bytes]) -> bytes:
            if next(keeps):
                return cell[0]
            strays.append(_address(cell))
            return b""

        return self._replaced(self._paths[sheet], _CELL.sub(kept, xml)), strays

    def corrections(
        self, sheet: str, cell_at: Callable[[int, int], object], *, has_early_dates: bool
    ) -> tuple[dict[Place, object], list[str]]:
        """The right values of the cells that calamine misreads, and the addresses of formulas with no value."""
        if self.is_ods:
            cells = self._ods_cells(sheet) if re.search(rb"<text:p>0[0-9]{2}", self._content) else ()
            shown = ((place, "".join(cell.itertext())) for place, cell in cells)
            return {place: text for place, text in shown if re.fullmatch("0[0-9]{2,}", text)}, []
        xml, corrected, uncalculated = self._sheet(sheet), dict[Place, object](), []
        has_placeholders = self._has_placeholders(xml)
        if not (has_early_dates or self._paddings or has_placeholders or _NO_RESULT.search(xml)):
            return {}, []
        for cell in _CELL.finditer(xml):
            place, value = _place(cell), _VALUE.search(cell[4])
            read, style = cell_at(*place), re.search(rb'\bs="([0-9]+)"', cell[3])
            if _FORMULA.search(cell[4]) and (has_placeholders or not (value or b't="str"' in cell[3])):
                corrected[place] = ""
                uncalculated.append(_address(cell))
            elif value and isinstance(read, datetime.date | datetime.time) and is_early_date(read):
                corrected[place] = read if b't="d"' in cell[3] else self._early_date(float(value[1])) or read
            elif style and (padding := self._paddings.get(int(style[1]))) and isinstance(read, float | int):
                corrected[place] = _padded(read, padding)
        return corrected, uncalculated

    def merged(self, sheet: str) -> list[Span]:
        """The merged cells of an ods sheet, each as its first column."""
        cells = self._ods_cells(sheet) if b"number-rows-spanned" in self._content else ()
        heights = ((place, int(cell.get(f"{_TABLE}number-rows-spanned", 1))) for place, cell in cells)
        return [((row, column), (row + height - 1, column)) for (row, column), height in heights if height > 1]

    def _part(self, name: str) -> bytes:
        return self._archive.read(name) if self._archive and name in self._names else b""

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(self._part(part) or b"<none/>").findall(path)

    def _replaced(self, part: str, content: bytes) -> bytes:
        with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
            for name in sorted(self._names):
                archive.writestr(name, content if name == part else self._part(name))
        return output.getvalue()

    @cached_property
    def _paths(self) -> dict[str, str]:
        targets = {each.get("Id"): each.get("Target", "") for each in self._elements("xl/_rels/workbook.xml.rels", "*")}
        return {
            sheet.get("name", ""): "xl/" + targets.get(value, "").lstrip("/").removeprefix("xl/")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/*")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    def _sheet(self, sheet: str) -> bytes:
        return self._part(self._paths.get(sheet, ""))

    @cached_property
    def _paddings(self) -> dict[int, str]:
        """The styles that show leading zeros, with their formats, such as 00000 or 00000-0000."""
        formats = self._elements("xl/styles.xml", "{*}numFmts/*")
        codes = {each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", "")) for each in formats}
        styles = enumerate(
            codes.get(each.get("numFmtId"), "") for each in self._elements("xl/styles.xml", "{*}cellXfs/*")
        )
        return {index: code for index, code in styles if re.fullmatch("0[-0 ]+0", code)}

    def _has_placeholders(self, xml: bytes) -> bool:
        """Programs that cannot calculate may store 0 for every formula, and ask for a calculation on opening."""
        asks = re.search(rb'fullCalcOnLoad="(1|true)"', self._part("xl/workbook.xml"))
        return bool(asks) and set(re.findall(rb"</f><v>([^<]+)<", xml)) == {b"0"}

    @cached_property
    def _calendar(self) -> tuple[datetime.datetime, float]:
        """Day 0, and the first serial number that calamine reads rightly."""
        if re.search(rb'date1904="(1|true)"', self._part("xl/workbook.xml")):
            return datetime.datetime(1904, 1, 1), 0
        # Excel counts a 29 February 1900 that never was, and LibreOffice does not.
        return datetime.datetime(1899, 12, 30), 61 if b"LibreOffice" in self._part("docProps/app.xml") else 0

    def _early_date(self, serial: float) -> datetime.date | None:
        epoch, first_right = self._calendar
        if serial >= first_right or abs(serial) < 1 or serial < -690_000:
            return None
        moment = epoch + datetime.timedelta(seconds=round(serial * 86_400))
        return moment if serial % 1 else moment.date()

    def _ods_cells(self, sheet: str) -> Iterator[tuple[Place, ElementTree.Element]]:
        """The cells that are not empty."""
        row = column = height = 0
        name = None
        for event, element in ElementTree.iterparse(io.BytesIO(self._content), ("start", "end")):
            tag = element.tag.removeprefix(_TABLE)
            if event == "start" and tag == "table":
                name, row = element.get(f"{_TABLE}name"), 0
            elif event == "start" and tag == "table-row":
                column, height = 0, int(element.get(f"{_TABLE}number-rows-repeated", 1))
            elif event == "end" and tag == "table-row":
                row += height
                element.clear()
            elif event == "end" and tag.endswith("table-cell"):
                width = int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if name == sheet and len(element):
                    yield from (((row + down, column + right), element) for down, right in np.ndindex(height, width))
                column += width


def _place(cell: re.Match[bytes]) -> Place:
    column = 0
    for letter in cell[1]:
        column = 26 * column + letter - ord("A") + 1
    return int(cell[2]) - 1, column - 1


def _address(cell: re.Match[bytes]) -> str:
    return (cell[1] + cell[2]).decode()


def _area(places: NDArray[np.int64]) -> int:
    return int((np.ptp(places, axis=0) + 1).prod())


def _in_main_run(positions: NDArray[np.int64], distance: int) -> NDArray[np.bool_]:
    """Which positions are in the largest group, when gaps of over `distance` part the groups."""
    used = np.unique(positions)
    groups = np.searchsorted(used[1:][np.diff(used) > distance], positions, side="right")
    return np.asarray(groups == np.bincount(groups).argmax())


def _padded(number: float, pattern: str) -> object:
    """The text that the format shows, if that is more than the number."""
    digits = f"{number:.0f}".zfill(pattern.count("0"))
    if number < 0 or number % 1 or len(digits) > pattern.count("0"):
        return number
    shown = pattern.replace("0", "{}").format(*digits)
    return number if shown == f"{number:.0f}" else shown
