"""Excel and OpenDocument workbooks: opens one, and picks its sheet."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
    XmlError,
    ZipError,
)

from engine.common import words
from engine.common.errors import DamagedFile, InputError
from engine.data import limits
from engine.data.dataset import ImportOptions, Note
from engine.data.names import match_label
from engine.data.reading.readers.grid import Grid
from engine.data.reading.readers.ods import survey_ods
from engine.data.reading.readers.sheet import sheet_grid
from engine.data.reading.readers.survey import SheetMetadata
from engine.data.reading.readers.xlsx import Xlsx

_PASSWORD = "The workbook has a password. Open it, save a copy without one, and open that here."
_Surveyor = Callable[[str], SheetMetadata | None]


def read_workbook(path: Path, options: ImportOptions) -> tuple[Grid, ImportOptions, list[str]]:
    """The chosen or likeliest sheet, the options as used, and the names of all sheets."""
    grids: dict[str, Grid] = {}
    refusals: dict[str, InputError] = {}
    with _opened(path) as (book, survey):
        names, wanted = _sheets(book, options.sheet)
        for name in wanted:
            try:
                grids[name] = sheet_grid(book, name, survey(name))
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
def _opened(path: Path) -> Iterator[tuple[CalamineWorkbook, _Surveyor]]:
    with ExitStack() as stack:
        survey: _Surveyor = dict[str, SheetMetadata]().get
        if zipfile.is_zipfile(path):
            survey = _surveyor(stack.enter_context(zipfile.ZipFile(path)))
        try:
            yield stack.enter_context(closing(_book(path))), survey
        except CalamineError as error:
            # Its other subclasses are about how the library was called, and not about the file.
            if type(error) in (CalamineError, XmlError, ZipError):
                raise DamagedFile from error
            raise


def _surveyor(archive: zipfile.ZipFile) -> _Surveyor:
    limits.check_bytes(sum(item.file_size for item in archive.infolist()), "unpacks to")
    parts = archive.namelist()
    if "META-INF/manifest.xml" not in parts:
        return Xlsx(archive).survey
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(_PASSWORD)
    return survey_ods(archive).get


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
    """All the names, and those among which to choose."""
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
    """The filled cells in rows of two or more. Prose has few."""
    per_row = grid.filled.sum(axis=1)
    return int(per_row[per_row > 1].sum())
