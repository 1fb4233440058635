"""Reads a file as a Dataset, with the reader that suits it."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from engine.common import words
from engine.common.errors import ZIP_ERRORS, reading_file
from engine.common.files import size_of
from engine.data import limits
from engine.data.dataset import Dataset, ImportOptions
from engine.data.limits import WORKBOOK_SUFFIXES
from engine.data.reading.readers.arff import read_arff
from engine.data.reading.readers.declared import read_parquet
from engine.data.reading.readers.delimited import read_delimited
from engine.data.reading.readers.statistics import STATISTICS_READERS, read_statistics
from engine.data.reading.readers.workbook import read_workbook, workbook_sheets
from engine.data.reading.tables import from_declared, from_grid

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_file(path: Path, options: ImportOptions | None = None) -> Dataset:
    options = options or ImportOptions()
    limits.check_bytes(size_of(path))
    suffix = path.suffix.lower()
    with _reading(path):
        if _is_workbook(path):
            grid, used, sheets = read_workbook(path, options)
            return replace(from_grid(path.name, grid, options, used), sheets=tuple(sheets))
        if suffix in (".parquet", ".pq"):
            return from_declared(path.name, read_parquet(path), options)
        if suffix in STATISTICS_READERS:
            return from_declared(path.name, read_statistics(path, options), options)
        if suffix == ".arff":
            columns, notes = read_arff(path.read_bytes(), options)
            return from_declared(path.name, columns, options, notes)
        grid, used = read_delimited(path.read_bytes(), options)
        return from_grid(path.name, grid, options, used)


def _reading(path: Path) -> AbstractContextManager[None]:
    name = words.quoted(path.name)
    damaged = (
        f"{name} could not be read: it is damaged, or not the kind of file that its name says. "
        "Open it in the program that made it, and save it again."
    )
    return reading_file(name, damaged, (*ZIP_ERRORS, ParseError))


def _is_workbook(path: Path) -> bool:
    """Tell by the content first, since much that is named .xls is really text."""
    with path.open("rb") as file:
        start = file.read(4)
    return start in _WORKBOOK_STARTS or path.suffix.lower() in set(WORKBOOK_SUFFIXES) - {".xls"}


def sheet_names(path: Path) -> list[str]:
    with _reading(path):
        return workbook_sheets(path) if _is_workbook(path) else []


def read_pasted(text: str, options: ImportOptions | None = None) -> Dataset:
    options = options or ImportOptions()
    grid, used = read_delimited(text.encode(errors="replace"), replace(options, encoding="utf-8"))
    return from_grid("Pasted cells", grid, options, used)
