"""One sheet of a workbook as a Grid: each cell's text, and the number behind it."""

import datetime
import math
import re
from dataclasses import dataclass
from itertools import chain

import numpy as np
from python_calamine import CalamineWorkbook, MergedCellsNotSupported

from engine.data import limits
from engine.data.dataset import rows_note
from engine.data.names import ERROR_CELL
from engine.data.reading.cells.raw_column import duration_text
from engine.data.reading.readers.grid import Grid
from engine.data.reading.readers.survey import CellPosition, SheetMetadata

_HOUR = datetime.timedelta(hours=1)
_TYPED_PERCENTAGE = re.compile(r"\s*-?(\d+)([.,]\d+)?\s?%\s*")


@dataclass(frozen=True)
class _Percentage:
    points: float

    def __str__(self) -> str:
        return f"{self.points:.15g}%"


def sheet_grid(book: CalamineWorkbook, name: str, survey: SheetMetadata | None) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # The library does not read them from an ODS file.
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merged = []
    if sheet.end is None:
        return Grid.of([])
    limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
    survey = survey or SheetMetadata(percentages=_likely_percentages(rows))
    _mend(rows, survey)
    width = len(rows[0]) if rows else 0
    for (top, left), (bottom, right) in merged:
        if left == right < width:  # A cell merged downwards speaks for each of its rows.
            for row in range(top + 1, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
    grid = Grid.of([_text(cell) for cell in row] for row in rows)
    grid.typed = np.fromiter(map(_number, chain(*rows, [""])), float, len(grid.cells))
    hidden = np.array([row for row in survey.hidden_rows if row < len(rows)], int)
    hidden = hidden[grid.filled[hidden].any(axis=1)]
    if len(hidden):
        message = "Rows that are hidden or filtered out in the sheet are read like any others"
        grid.notes.append(rows_note("Hidden row", message, hidden + 1))
    return grid


def _mend(rows: list[list[object]], survey: SheetMetadata) -> None:
    def inside(places: list[CellPosition]) -> list[CellPosition]:
        return [
            (row, column) for row, column in places if row < len(rows) and column < len(rows[0])
        ]

    for row, column in inside(survey.percentages):
        if not math.isnan(value := _number(rows[row][column])):
            rows[row][column] = _Percentage(float(f"{100 * value:.15g}"))
    for row, column in inside(survey.errors):
        rows[row][column] = ERROR_CELL


def _likely_percentages(rows: list[list[object]]) -> list[CellPosition]:
    """Where formats are not known: fractions in a column whose other cells are typed as 40%."""
    places = []
    for column, cells in enumerate(zip(*rows, strict=True)):
        texts = (cell for cell in cells if isinstance(cell, str) and "%" in cell)
        if points := [int(found[1]) for found in map(_TYPED_PERCENTAGE.fullmatch, texts) if found]:
            sizes = [abs(cell) for cell in cells if isinstance(cell, float)]
            if max(points) > 2 and max(sizes, default=0) <= max(1, max(points) / 20):
                places += [(row, column) for row in range(len(rows))]
    return places


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return duration_text(cell / _HOUR)
    return str(cell).removesuffix(" 00:00:00")


def _number(cell: object) -> float:
    if isinstance(cell, float):
        return cell
    if isinstance(cell, str | bool):
        return math.nan
    if isinstance(cell, _Percentage):
        return cell.points
    if isinstance(cell, datetime.timedelta):
        return cell / _HOUR
    return cell if isinstance(cell, int) else math.nan
