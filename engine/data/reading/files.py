"""Reads a file, or a folder of them, as a Dataset, with the reader that suits it.

A further source of tables is one more Format, and its line in `format_of`.
"""

import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from engine.common import words
from engine.common.data_files import DATABASE_SUFFIXES, JSON_SUFFIXES, WORKBOOK_SUFFIXES, data_files
from engine.common.errors import ZIP_ERRORS, InputError, reading_file
from engine.common.files import size_of
from engine.data import limits
from engine.data.dataset import Dataset, ImportOptions, Note
from engine.data.reading.readers import archives
from engine.data.reading.readers.arff import read_arff
from engine.data.reading.readers.database import SQLITE_START, database_tables, read_table
from engine.data.reading.readers.declared import read_parquet
from engine.data.reading.readers.delimited import read_delimited
from engine.data.reading.readers.records import read_json
from engine.data.reading.readers.statistics import STATISTICS_READERS, read_statistics
from engine.data.reading.readers.workbook import read_workbook, workbook_sheets
from engine.data.reading.tables import from_declared, from_grid

_ZIP_START, _OLD_OFFICE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
# Files that hold data, but that only their own program reads.
_FOREIGN = {
    ".omv": "a jamovi file",
    ".jasp": "a JASP file",
    ".numbers": "a Numbers spreadsheet",
    ".mat": "a MATLAB file",
    ".jmp": "a JMP table",
    ".pdf": "a PDF document",
    **dict.fromkeys((".rda", ".rdata", ".rds"), "an R data file"),
    **dict.fromkeys((".doc", ".docx", ".odt"), "a text document"),
    **dict.fromkeys((".mdb", ".accdb"), "an Access database"),
    **dict.fromkeys(DATABASE_SUFFIXES, "a database of another kind than SQLite"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz"), "a kind of archive"),
}


@dataclass(frozen=True)
class Format:
    """How one kind of source is read."""

    read: Callable[[Path, str, ImportOptions], Dataset]  # Takes the name for the Dataset too.
    # The names of its tables, if it has several. `ImportOptions.sheet` chooses among them.
    list_tables: Callable[[Path], list[str]] = lambda _: []


def read_file(path: Path, options: ImportOptions | None = None) -> Dataset:
    if path.is_dir():
        from engine.data.reading.folders import read_folder  # Which loads pandas.

        with _reading(path):
            return read_folder(path, options or ImportOptions(), read_file)
    limits.check_bytes(size_of(path))
    with _reading(path):
        return format_of(path, path.name).read(path, path.name, options or ImportOptions())


def sheet_names(path: Path) -> list[str]:
    with _reading(path):
        if path.is_dir():
            return next(map(sheet_names, data_files(path)), [])
        return format_of(path, path.name).list_tables(path)


def read_pasted(text: str, options: ImportOptions | None = None) -> Dataset:
    options = options or ImportOptions()
    grid, used = read_delimited(text.encode(errors="replace"), replace(options, encoding="utf-8"))
    return from_grid("Pasted cells", grid, options, used)


def format_of(path: Path, name: str) -> Format:
    """Tell by the content first, since much that is named .xls is really text."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(len(SQLITE_START))
    if start == SQLITE_START:
        return _DATABASE
    if suffix in _FOREIGN:
        raise InputError(
            f"{words.quoted(name)} is {_FOREIGN[suffix]}, which Foldwise does not read. Open it in "
            "its own program, save the table as CSV or Excel, and open that."
        )
    if start.startswith(_OLD_OFFICE_START) or suffix in set(WORKBOOK_SUFFIXES) - {".xls"}:
        return _WORKBOOK
    if start.startswith(_ZIP_START):
        with zipfile.ZipFile(path) as archive:
            return _ZIP if _WORKBOOK_PARTS.isdisjoint(archive.namelist()) else _WORKBOOK
    return _BY_SUFFIX.get(suffix, _TEXT)


def _reading(path: Path) -> AbstractContextManager[None]:
    name = words.quoted(path.name)
    damaged = (
        f"{name} could not be read: it is damaged, or not the kind of file that its name says. "
        "Open it in the program that made it, and save it again."
    )
    return reading_file(name, damaged, (*ZIP_ERRORS, ParseError))


def _text(path: Path, name: str, options: ImportOptions) -> Dataset:
    grid, used = read_delimited(path.read_bytes(), options)
    return from_grid(name, grid, options, used)


def _workbook(path: Path, name: str, options: ImportOptions) -> Dataset:
    grid, used, sheets = read_workbook(path, options)
    return replace(from_grid(name, grid, options, used), sheets=tuple(sheets))


def _parquet(path: Path, name: str, options: ImportOptions) -> Dataset:
    return from_declared(name, read_parquet(path), options)


def _statistics(path: Path, name: str, options: ImportOptions) -> Dataset:
    return from_declared(name, read_statistics(path, options), options)


def _arff(path: Path, name: str, options: ImportOptions) -> Dataset:
    columns, notes = read_arff(path.read_bytes(), options)
    return from_declared(name, columns, options, notes)


def _json(path: Path, name: str, options: ImportOptions) -> Dataset:
    return from_declared(name, read_json(path.read_bytes(), options.encoding), options)


def _database(path: Path, name: str, options: ImportOptions) -> Dataset:
    """Its tables and views are chosen among, as sheets are."""
    tables = database_tables(path)
    chosen = archives.choose_table(tables, options.sheet)
    notes = []
    if others := [each for each in tables if each != chosen]:
        message = f"The table {words.quoted(chosen)} is read, and not {words.named(others)}."
        notes.append(Note("Guess", message, quiet=options.sheet is not None))
    dataset = from_declared(name, read_table(path, chosen), options, notes)
    return replace(dataset, used=replace(dataset.used, sheet=chosen), sheets=tuple(tables))


def _unpacked(path: Path, name: str, options: ImportOptions) -> Dataset:
    inner = format_of(path, name)
    if inner in (_ZIP, _COMPRESSED):
        raise InputError(
            f"{words.quoted(name)} holds a further archive. Unpack it, and open the table in it."
        )
    return inner.read(path, name, options)


def _compressed(path: Path, name: str, options: ImportOptions) -> Dataset:
    with archives.decompressed(path) as copy:
        return _unpacked(copy, name, options)


def _zip(path: Path, name: str, options: ImportOptions) -> Dataset:
    """A lone file is read as if it were unpacked. Several are chosen among, as sheets are."""
    tables = archives.zipped_tables(path)
    if len(tables) == 1:
        with archives.unzipped(path, tables[0]) as copy:
            return _unpacked(copy, name, options)
    chosen = archives.choose_table(tables, options.sheet)
    with archives.unzipped(path, chosen) as copy:
        dataset = _unpacked(copy, name, replace(options, sheet=None))
    others = words.named(each for each in tables if each != chosen)
    message = f"The file {words.quoted(chosen)} is read, and not {others}."
    return replace(
        dataset,
        notes=(Note("Guess", message, quiet=options.sheet is not None), *dataset.notes),
        asked=options,
        used=replace(dataset.used, sheet=chosen),
        sheets=tuple(tables),
    )


def _zip_tables(path: Path) -> list[str]:
    tables = archives.zipped_tables(path)
    if len(tables) > 1:
        return tables
    with archives.unzipped(path, tables[0]) as copy:
        return workbook_sheets(copy) if format_of(copy, path.name) is _WORKBOOK else []


_TEXT = Format(_text)
_WORKBOOK = Format(_workbook, workbook_sheets)
_ZIP = Format(_zip, _zip_tables)
_DATABASE = Format(_database, database_tables)
_COMPRESSED = Format(_compressed)
_BY_SUFFIX = {
    ".arff": Format(_arff),
    **dict.fromkeys((".parquet", ".pq"), Format(_parquet)),
    **dict.fromkeys(STATISTICS_READERS, Format(_statistics)),
    **dict.fromkeys(JSON_SUFFIXES, Format(_json)),
    **dict.fromkeys(archives.COMPRESSIONS, _COMPRESSED),
}
