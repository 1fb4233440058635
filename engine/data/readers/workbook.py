"""Excel and OpenDocument workbooks."""

import datetime
import math
import re
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.cells.given import duration_text
from engine.data.dataset import ImportOptions, Note
from engine.data.names import ERROR_CELL, match_label
from engine.data.readers.grid import Grid

_HOUR = datetime.timedelta(hours=1)


def read_workbook(path: Path, options: ImportOptions) -> tuple[Grid, ImportOptions, list[str]]:
    """The chosen or likeliest sheet, the options as used, and the names of all sheets."""
    errors = _survey(path)
    with path.open("rb") as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
        except PasswordError:
            raise InputError("The workbook has a password. Save a copy without one.") from None
    with closing(book):
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if options.sheet is None:
            wanted = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        elif match := match_label(options.sheet, names):
            wanted = [match]
        else:
            raise InputError(
                f"There is no sheet {words.quoted(options.sheet)}. "
                f"The sheets are {words.named(names, 12)}."
            )
        grids = {
            name: _grid(book.get_sheet_by_name(name), errors.get(name, []))
            for name in wanted or names
        }
    sizes = {name: _table_size(grid) for name, grid in grids.items()}
    tables = [name for name, size in sizes.items() if size >= max(sizes.values()) / 4]
    if options.model_columns:
        shared = {
            name: max(grid.names_by_row(options.model_columns)) for name, grid in grids.items()
        }
        tables = [name for name in grids if shared[name] == max(shared.values()) > 0] or tables
    grid = grids[tables[0]]
    if len(grids) > 1:
        others = words.named(name for name in grids if name != tables[0])
        message = f"The sheet {words.quoted(tables[0])} is read, and not {others}."
        grid.notes.append(Note("Guess", message, quiet=tables == names[:1]))
    return grid, replace(options, sheet=tables[0]), names


def workbook_sheets(path: Path) -> list[str]:
    _survey(path)
    with path.open("rb") as file, closing(CalamineWorkbook.from_filelike(file)) as book:
        return list(book.sheet_names)


def _table_size(grid: Grid) -> int:
    """The filled cells in rows of two or more. Prose has few."""
    per_row = grid.filled.sum(axis=1)
    return int(per_row[per_row > 1].sum())


def _grid(sheet: Any, errors: list[tuple[int, int]]) -> Grid:
    if sheet.end is None:
        return Grid.of([])
    limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    rows = sheet.to_python(skip_empty_area=False)
    height, width = len(rows), len(rows[0]) if rows else 0
    for row, column in errors:
        if row < height and column < width:
            rows[row][column] = ERROR_CELL
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right < width:  # A cell merged downwards speaks for each of its rows.
            for row in range(top + 1, min(bottom + 1, height)):
                rows[row][left] = rows[top][left]
    grid = Grid.of([_cell_text(cell) for cell in row] for row in rows)
    grid.typed = np.fromiter(map(_cell_number, chain(*rows, [""])), float, len(grid.cells))
    return grid


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime.timedelta):
        return duration_text(_cell_number(cell))
    return str(cell).removesuffix(".0" if isinstance(cell, float) else " 00:00:00")


def _cell_number(cell: object) -> float:
    if isinstance(cell, float) or type(cell) is int:
        return cell
    return cell / _HOUR if isinstance(cell, datetime.timedelta) else math.nan


def _survey(path: Path) -> dict[str, list[tuple[int, int]]]:
    """Refuse a workbook that would unpack past the limits, and find each xlsx sheet's error cells.

    The reader gives an error cell as an empty one, and sets memory aside for every cell up to
    the farthest.
    """
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(item.file_size for item in archive.infolist()), "unpacks to")
        errors = {}
        for name, part in _sheet_parts(archive).items():
            xml = archive.read(part)
            last_row = re.match(rb'<row [^>]*?r="(\d+)"', xml[max(xml.rfind(b"<row "), 0) :][:500])
            far = set(re.findall(rb'<c r="([A-Z]{2,3})', xml))
            widest = max(map(_column_index, far), default=25) + 1
            limits.check_shape(int(last_row[1]) if last_row else 0, widest)
            pattern = rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"'
            cells = re.findall(pattern, xml) if b't="e"' in xml else []
            errors[name] = [(int(row) - 1, _column_index(letters)) for letters, row in cells]
        return errors


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    index, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    present = set(archive.namelist())
    if not {index, links} <= present:
        return {}
    targets = {
        link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        for link in ElementTree.fromstring(archive.read(links))
    }
    return {
        sheet.get("name", ""): targets[value]
        for sheet in ElementTree.fromstring(archive.read(index)).findall(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and targets.get(value) in present
    }


def _column_index(letters: bytes) -> int:
    return int(np.polyval([letter - 64 for letter in letters], 26)) - 1
