"""Reads Excel and OpenDocument workbooks: opens one, picks its sheet, and takes the cells."""

import datetime
import math
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
    XmlError,
    ZipError,
)

from engine.common import words
from engine.common.errors import DamagedFile, InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Note, rows_note
from engine.data.names import ERROR_CELL, match_label
from engine.data.reading.cells.raw_column import duration_text
from engine.data.reading.readers.grid import Grid
from engine.data.reading.readers.sheet_metadata import (
    CellPosition,
    SheetMetadata,
    XlsxMetadata,
    ods_metadata,
)

_PASSWORD = "The workbook has a password. Open it, save a copy without one, and open that here."
_MetadataFinder = Callable[[str], SheetMetadata | None]
_HOUR = datetime.timedelta(hours=1)
_TYPED_PERCENTAGE = re.compile(r"\s*-?(\d+)([.,]\d+)?\s?%\s*")


def read_workbook(path: Path, options: ImportOptions) -> tuple[Grid, ImportOptions, list[str]]:
    """Return the chosen or likeliest sheet, the options as used, and the names of all sheets."""
    grids: dict[str, Grid] = {}
    refusals: dict[str, InputError] = {}
    with _opened(path) as (book, find_metadata):
        names, wanted = _sheets(book, options.sheet)
        for name in wanted:
            try:
                grids[name] = sheet_grid(book, name, find_metadata(name))
            except InputError as refusal:
                refusals[name] = refusal
    if refusals and not any(map(_table_size, grids.values())):
        raise next(iter(refusals.values()))
    chosen = _likeliest(grids, options)
    grid = grids[chosen]
    if len(wanted) > 1:
        others = words.named(name for name in wanted if name != chosen)
        message = f"The sheet {words.quoted(chosen)} is read, and not {others}."
        grid.notes.append(Note("Guess", message, quiet=_tables(grids) == names[:1] == [chosen]))
    grid.notes += [
        Note("Sheet", f"{words.quoted(name)} is passed over. {refusal}")
        for name, refusal in refusals.items()
    ]
    return grid, replace(options, sheet=chosen), names


def workbook_sheets(path: Path) -> list[str]:
    with _opened(path) as (book, _):
        return list(book.sheet_names)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[CalamineWorkbook, _MetadataFinder]]:
    with ExitStack() as stack:
        find_metadata: _MetadataFinder = dict[str, SheetMetadata]().get
        if zipfile.is_zipfile(path):
            find_metadata = _metadata_finder(stack.enter_context(zipfile.ZipFile(path)))
        try:
            yield stack.enter_context(closing(_book(path))), find_metadata
        except CalamineError as error:
            # Its other subclasses are about how the library was called, and not about the file.
            if type(error) in (CalamineError, XmlError, ZipError):
                raise DamagedFile from error
            raise


def _metadata_finder(archive: zipfile.ZipFile) -> _MetadataFinder:
    limits.check_bytes(sum(item.file_size for item in archive.infolist()), "unpacks to")
    parts = archive.namelist()
    if "META-INF/manifest.xml" not in parts:
        return XlsxMetadata(archive).of_sheet
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(_PASSWORD)
    return ods_metadata(archive).get


def _book(path: Path) -> CalamineWorkbook:
    try:
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)
    except CalamineError:
        if "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise InputError(_PASSWORD) from None
    try:  # Only when the library goes by the file's ending does it say what is wrong.
        return CalamineWorkbook.from_path(path)
    except PasswordError:
        raise InputError(_PASSWORD) from None


def _sheets(book: CalamineWorkbook, asked: str | None) -> tuple[list[str], list[str]]:
    """Return the names of all sheets, and of those among which to choose."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if asked is None:
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        return names, visible or names
    if match := match_label(asked, names):
        return names, [match]
    raise InputError(
        f"There is no sheet {words.quoted(asked)}. The sheets are {words.named(names, 12)}."
    )


def _likeliest(grids: dict[str, Grid], options: ImportOptions) -> str:
    if needed := options.model_columns:
        shared = {name: max(grid.names_by_row(needed)) for name, grid in grids.items()}
        grids = {name: grids[name] for name in grids if shared[name] == max(shared.values())}
    return _tables(grids)[0]


def _tables(grids: dict[str, Grid]) -> list[str]:
    sizes = {name: _table_size(grid) for name, grid in grids.items()}
    return [name for name, size in sizes.items() if size >= max(sizes.values()) / 4]


def _table_size(grid: Grid) -> int:
    """Count the filled cells in rows of two or more. Prose has few."""
    per_row = grid.filled.sum(axis=1)
    return int(per_row[per_row > 1].sum())


@dataclass(frozen=True)
class _Percentage:
    points: float

    def __str__(self) -> str:
        return f"{self.points:.15g}%"


def sheet_grid(book: CalamineWorkbook, name: str, metadata: SheetMetadata | None) -> Grid:
    """Return one sheet as a Grid, with each cell's text and the number behind it."""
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
    metadata = metadata or SheetMetadata(percentages=_likely_percentages(rows))
    _mark_percentages_and_errors(rows, metadata)
    width = len(rows[0]) if rows else 0
    for (top, left), (bottom, right) in merged:
        if left == right < width:  # A cell merged downwards speaks for each of its rows.
            for row in range(top + 1, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
    grid = Grid.of([_text(cell) for cell in row] for row in rows)
    grid.typed = np.fromiter(map(_number, chain(*rows, [""])), float, len(grid.cells))
    for row, column in metadata.uncalculated:
        grid.uncalculated.setdefault(column, []).append(row)
    hidden = np.array([row for row in metadata.hidden_rows if row < len(rows)], int)
    hidden = hidden[grid.filled[hidden].any(axis=1)]
    if len(hidden):
        message = "Rows that are hidden or filtered out in the sheet are read like any others"
        grid.notes.append(rows_note("Hidden row", message, hidden + 1))
    return grid


def _mark_percentages_and_errors(rows: list[list[object]], metadata: SheetMetadata) -> None:
    def inside(places: list[CellPosition]) -> list[CellPosition]:
        return [
            (row, column) for row, column in places if row < len(rows) and column < len(rows[0])
        ]

    for row, column in inside(metadata.percentages):
        if not math.isnan(value := _number(rows[row][column])):
            rows[row][column] = _Percentage(float(f"{100 * value:.15g}"))
    for row, column in inside(metadata.errors):
        rows[row][column] = ERROR_CELL
    for row, column in inside(metadata.uncalculated):
        rows[row][column] = ""


def _likely_percentages(rows: list[list[object]]) -> list[CellPosition]:
    """Without formats to go by, find fractions in a column whose other cells are typed as 40%."""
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
