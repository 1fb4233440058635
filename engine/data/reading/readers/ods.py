"""Surveys the sheets of an OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from engine.data.reading.readers.survey import CellPosition, SheetMetadata, check_extent

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_OF_INTEREST = re.compile(rb'"percentage"|:visibility="|-repeated="\d{4}')


def survey_ods(archive: zipfile.ZipFile) -> dict[str, SheetMetadata]:
    """All of them at once, as the library loads them. Raises InputError if one is too large."""
    xml = archive.read("content.xml")
    if not _OF_INTEREST.search(xml):
        return {}
    surveys = {}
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
            surveys[name] = _survey(name, [row for row in rows if row[2]])
            rows = []
    return surveys


_Cells = tuple[range, bool]  # Columns that are alike, and whether they hold a percentage.
_Rows = tuple[range, bool, list[_Cells]]  # Rows that are alike, whether hidden, and their cells.


def _filled_cells(row: ElementTree.Element) -> Iterator[_Cells]:
    start = 0
    for cell in row:
        stop = start + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if kind := cell.get(_VALUE_TYPE):
            yield range(start, stop), kind == "percentage"
        start = stop


def _survey(name: str, rows: list[_Rows]) -> SheetMetadata:
    survey = SheetMetadata()
    if not rows:
        return survey
    ends: list[CellPosition] = [(span.stop - 1, cells[-1][0].stop - 1) for span, _, cells in rows]
    filled = sum(len(span) * len(columns) for span, _, cells in rows for columns, _ in cells)
    check_extent(name, ends[-1], max(ends, key=lambda place: place[1]), filled)
    for span, hidden, cells in rows:
        if hidden:
            survey.hidden_rows += span
        for columns, is_percentage in cells:
            if is_percentage:
                survey.percentages += [(row, column) for row in span for column in columns]
    return survey
