"""Surveys the sheets of an xlsx workbook."""

import re
import zipfile
from collections import Counter
from functools import cached_property, lru_cache
from xml.etree import ElementTree

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.reading.readers.survey import SMALL_AREA, CellPosition, SheetMetadata, check_extent

_BUILT_IN_PERCENTAGES = ("9", "10")
_FREE_TEXT = 48 << 20  # Bytes that shared texts may come to, beyond twice the sheet's own size.


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._present = set(archive.namelist())

    def survey(self, sheet: str) -> SheetMetadata | None:
        """Raises InputError for a sheet that would take too much memory."""
        if sheet not in self._parts:
            return None
        xml = self._archive.read(self._parts[sheet])
        if prefixed := re.search(rb"<(\w+:)sheetData", xml[:100_000]):
            xml = xml.replace(prefixed[1], b"")
        _check_extent(sheet, xml)
        self._check_text(sheet, xml)
        survey = SheetMetadata()
        if b't="e"' in xml:
            survey.errors = _places(rb'[^>]* t="e"', xml)
        if styles := b"|".join(self._percent_styles):
            survey.percentages = _places(rb'[^>]* s="(?:%b)"' % styles, xml)
        if b' hidden="1"' in xml or b' hidden="true"' in xml:
            hidden = re.findall(rb'<row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"', xml)
            survey.hidden_rows = [int(row) - 1 for row in hidden]
        return survey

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


def _check_extent(sheet: str, xml: bytes) -> None:
    last_row = re.match(rb'<row [^>]*?r="(\d+)"', xml[max(xml.rfind(b"<row "), 0) :][:500])
    widest = max(map(_column, set(re.findall(rb'<c r="([A-Z]{2,3})', xml))), default=0)
    rows = int(last_row[1]) if last_row else 0
    if rows * max(widest + 1, 26) <= max(SMALL_AREA, len(xml)):
        limits.check_shape(rows, widest + 1)
        return
    # A cell that is only coloured takes no memory.
    if filled := _places(rb"[^>/]*>(?!</c>)", xml):
        check_extent(sheet, max(filled), max(filled, key=lambda place: place[1]), len(filled))


def _places(condition: bytes, xml: bytes) -> list[CellPosition]:
    cells = re.findall(rb'<c r="([A-Z]+)(\d+)"' + condition, xml)
    return [(int(row) - 1, _column(letters)) for letters, row in cells]


@lru_cache(maxsize=20_000)
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
