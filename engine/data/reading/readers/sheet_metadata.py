"""What the workbook library does not tell, or tells too late, found in a workbook's own XML.

It gives an error cell as an empty one and 40% as 0.4, and it sets memory aside for every cell up
to the farthest, and for every use of a shared text.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from xml.etree import ElementTree

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits

CellPosition = tuple[int, int]  # Row and column, from 0.
SMALL_AREA = 1_500_000
_SPARSEST = 100  # Cells for each filled one.
_BUILT_IN_PERCENTAGES = ("9", "10")
_FREE_TEXT = 48 << 20  # Bytes that shared texts may come to, beyond twice the sheet's own size.
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_FORMULA = rb"<f\b[^>]*(?:/>|>[^<]*</f>)"
_OF_INTEREST = re.compile(rb'"percentage"|:visibility="|-repeated="\d{4}')


@dataclass
class SheetMetadata:
    """Where one sheet has errors, percentages, hidden rows and formulas that were never run."""

    errors: list[CellPosition] = field(default_factory=list)
    percentages: list[CellPosition] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: list[CellPosition] = field(default_factory=list)


def check_extent(sheet: str, lowest: CellPosition, rightmost: CellPosition, filled: int) -> None:
    rows = lowest[0] + 1
    columns = rightmost[1] + 1
    if rows * columns > max(SMALL_AREA, _SPARSEST * filled):
        strays = words.listed(dict.fromkeys(map(cell_name, (lowest, rightmost))))
        raise InputError(
            f"The sheet {words.quoted(sheet)} is nearly all empty cells, since it reaches as far "
            f"as {strays}. Clear what lies outside the table, or copy the table to a new workbook."
        )
    limits.check_shape(rows, columns)


def cell_name(place: CellPosition) -> str:
    letters = ""
    count = place[1] + 1
    while count:
        count, letter = divmod(count - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


class XlsxMetadata:
    """Finds the metadata of each sheet of an xlsx workbook, when it is asked for."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._present = set(archive.namelist())

    def of_sheet(self, sheet: str) -> SheetMetadata | None:
        """Raises InputError for a sheet that would take too much memory."""
        if sheet not in self._parts:
            return None
        xml = self._archive.read(self._parts[sheet])
        if prefixed := re.search(rb"<(\w+:)sheetData", xml[:100_000]):
            xml = xml.replace(prefixed[1], b"")
        _check_xlsx_extent(sheet, xml)
        self._check_text(sheet, xml)
        metadata = SheetMetadata()
        if b't="e"' in xml:
            metadata.errors = _cells_matching(rb'[^>]* t="e"', xml)
        if styles := b"|".join(self._percent_styles):
            metadata.percentages = _cells_matching(rb'[^>]* s="(?:%b)"' % styles, xml)
        if b' hidden="1"' in xml or b' hidden="true"' in xml:
            hidden = re.findall(rb'<row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"', xml)
            metadata.hidden_rows = [int(row) - 1 for row in hidden]
        if b"<f" in xml:
            metadata.uncalculated = self._uncalculated(xml)
        return metadata

    def _uncalculated(self, xml: bytes) -> list[CellPosition]:
        """A program that cannot calculate leaves a formula's value out, or writes 0 for each."""
        settings = self._part("xl/workbook.xml").find("{*}calcPr")
        is_owed = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        if is_owed and not re.search(_FORMULA + rb"<v>(?!0?</v>)", xml):
            return _cells_matching(rb"[^>/]*>" + _FORMULA, xml)
        no_value = rb"(?:<v ?/>|<v></v>)?</c>"
        return _cells_matching(rb'(?![^>]* t="str")[^>/]*>' + _FORMULA + no_value, xml)

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(name) if name in self._present else "<a/>")

    @cached_property
    def _parts(self) -> dict[str, str]:
        targets = {
            link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
            for link in self._part("xl/_rels/workbook.xml.rels")
        }
        return {
            sheet.get("name", ""): targets[value]
            for sheet in self._part("xl/workbook.xml").findall(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and targets.get(value) in self._present
        }

    @cached_property
    def _percent_styles(self) -> list[bytes]:
        styles = self._part("xl/styles.xml")
        formats = {*_BUILT_IN_PERCENTAGES}
        for each in styles.findall("{*}numFmts/{*}numFmt"):
            # A quoted or escaped sign is only shown, and scales nothing.
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", each.get("formatCode", "")):
                formats.add(each.get("numFmtId", ""))
        cells = enumerate(styles.findall("{*}cellXfs/{*}xf"))
        return [b"%d" % index for index, each in cells if each.get("numFmtId") in formats]

    @cached_property
    def _text_sizes(self) -> list[int]:
        if "xl/sharedStrings.xml" not in self._present:
            return []
        texts = re.split(rb"<(?:\w+:)?si[>/ ]", self._archive.read("xl/sharedStrings.xml"))
        return [len(text) for text in texts[1:]]

    def _check_text(self, sheet: str, xml: bytes) -> None:
        sizes = self._text_sizes
        most = _FREE_TEXT + 2 * len(xml) + sum(sizes)
        if max(sizes, default=0) * xml.count(b't="s"') <= most:
            return
        uses = Counter(map(int, re.findall(rb't="s"[^>]*>\s*<v>(\d+)', xml)))
        size = sum(sizes[index] * count for index, count in uses.items())
        if size > most:
            raise InputError(
                f"The sheet {words.quoted(sheet)} repeats long texts so often that they come to "
                f"{size / 2**20:,.0f} MB. Remove or shorten those cells, or save it as CSV."
            )


def _check_xlsx_extent(sheet: str, xml: bytes) -> None:
    last_row = re.match(rb'<row [^>]*?r="(\d+)"', xml[max(xml.rfind(b"<row "), 0) :][:500])
    widest = max(map(_column_index, set(re.findall(rb'<c r="([A-Z]{2,3})', xml))), default=0)
    rows = int(last_row[1]) if last_row else 0
    if rows * max(widest + 1, 26) <= max(SMALL_AREA, len(xml)):
        limits.check_shape(rows, widest + 1)
        return
    # A cell that is only coloured takes no memory.
    if filled := _cells_matching(rb"[^>/]*>(?!</c>)", xml):
        check_extent(sheet, max(filled), max(filled, key=lambda place: place[1]), len(filled))


def _cells_matching(condition: bytes, xml: bytes) -> list[CellPosition]:
    cells = re.findall(rb'<c r="([A-Z]+)(\d+)"' + condition, xml)
    return [(int(row) - 1, _column_index(letters)) for letters, row in cells]


@lru_cache(maxsize=20_000)
def _column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def ods_metadata(archive: zipfile.ZipFile) -> dict[str, SheetMetadata]:
    """Read all sheets at once, as the library does. Raise InputError if one is too large."""
    xml = archive.read("content.xml")
    if not _OF_INTEREST.search(xml):
        return {}
    by_sheet = {}
    rows: list[_Rows] = []
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table-row":
            start = rows[-1][0].stop if rows else 0
            span = range(start, start + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
            rows.append((span, hidden, list(_filled_cells(element))))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name", "")
            by_sheet[name] = _ods_sheet_metadata(name, [row for row in rows if row[2]])
            rows = []
    return by_sheet


_Cells = tuple[range, bool]  # Columns that are alike, and whether they hold a percentage.
_Rows = tuple[range, bool, list[_Cells]]  # Rows that are alike, whether hidden, and their cells.


def _filled_cells(row: ElementTree.Element) -> Iterator[_Cells]:
    start = 0
    for cell in row:
        stop = start + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if kind := cell.get(_VALUE_TYPE):
            yield range(start, stop), kind == "percentage"
        start = stop


def _ods_sheet_metadata(name: str, rows: list[_Rows]) -> SheetMetadata:
    metadata = SheetMetadata()
    if not rows:
        return metadata
    ends: list[CellPosition] = [(span.stop - 1, cells[-1][0].stop - 1) for span, _, cells in rows]
    filled = sum(len(span) * len(columns) for span, _, cells in rows for columns, _ in cells)
    check_extent(name, ends[-1], max(ends, key=lambda place: place[1]), filled)
    for span, hidden, cells in rows:
        if hidden:
            metadata.hidden_rows += span
        for columns, is_percentage in cells:
            if is_percentage:
                metadata.percentages += [(row, column) for row in span for column in columns]
    return metadata
