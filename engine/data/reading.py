"""File -> Dataset: picks the reader, finds the table, and has its columns read."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.errors import InputError, refusing
from engine.common.files import size_of
from engine.data import limits
from engine.data.cells.columns import ColumnReader
from engine.data.cells.dates import drawable
from engine.data.cells.numbers import Mark, file_decimal_mark
from engine.data.dataset import Column, Dataset, ImportOptions, Note
from engine.data.formats import WORKBOOK_SUFFIXES
from engine.data.layout.body import find_body
from engine.data.layout.header import describe, find_columns, find_header
from engine.data.layout.profile import Profile
from engine.data.names import tidy, unique_names
from engine.data.readers import typed
from engine.data.readers.delimited import read_delimited
from engine.data.readers.grid import Grid
from engine.data.readers.workbook import read_workbook, workbook_sheets

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_file(path: Path, options: ImportOptions | None = None) -> Dataset:
    options = options or ImportOptions()
    limits.check_bytes(size_of(path))
    suffix = path.suffix.lower()
    with refusing(
        f"{words.quoted(path.name)} could not be read: it is damaged, or not the kind of file that "
        "its name says. Open it in the program that made it, and save it again."
    ):
        if _is_workbook(path):
            grid, used, sheets = read_workbook(path, options)
            return replace(_from_grid(path.name, grid, options, used), sheets=tuple(sheets))
        if suffix in (".parquet", ".pq"):
            return from_declared(path.name, typed.read_parquet(path), options)
        if suffix in typed.STATISTICS_READERS:
            return from_declared(path.name, typed.read_statistics(path), options)
        if suffix == ".arff":
            return from_declared(path.name, typed.read_arff(path.read_bytes(), options), options)
        grid, used = read_delimited(path.read_bytes(), options)
        return _from_grid(path.name, grid, options, used)


def _is_workbook(path: Path) -> bool:
    """By its content first: much that is named .xls is really text."""
    with path.open("rb") as file:
        start = file.read(4)
    return start in _WORKBOOK_STARTS or path.suffix.lower() in set(WORKBOOK_SUFFIXES) - {".xls"}


def sheet_names(path: Path) -> list[str]:
    with refusing(f"{words.quoted(path.name)} could not be read."):
        return workbook_sheets(path) if _is_workbook(path) else []


def read_pasted(text: str, options: ImportOptions | None = None) -> Dataset:
    options = options or ImportOptions()
    grid, used = read_delimited(text.encode(errors="replace"), replace(options, encoding="utf-8"))
    return _from_grid("Pasted cells", grid, options, used)


def _from_grid(name: str, grid: Grid, asked: ImportOptions, used: ImportOptions) -> Dataset:
    _require_rows(name, int(grid.filled.any()))
    profile = Profile.of(grid)
    header = find_header(grid, profile, asked.header_row)
    rows, skipped = find_body(grid, profile, header)
    _require_rows(name, len(rows))
    ordinary = header.row == 0 or asked.header_row is not None
    notes = [*grid.notes, Note("Guess", describe(header), quiet=ordinary), *skipped]
    positions, names = find_columns(grid, header, rows)
    names = _usable_names(names, notes if header.row is not None else [])
    glance = rows[np.linspace(0, len(rows) - 1, min(len(rows), 500)).astype(int)]
    samples = (grid.column(column, glance) for column in positions[:200].tolist())
    mark = Mark(asked.decimal, "asked") if asked.decimal else None
    mark = mark or file_decimal_mark(samples, used.separator)
    if mark.sign == ",":
        notes.append(Note("Guess", "The decimal mark is a comma.", quiet=True))
    reader = ColumnReader(rows + 1, asked, mark, notes)
    columns = tuple(
        reader.read(name, grid.column(position, rows))
        for name, position in zip(names, positions.tolist(), strict=True)
    )
    used = replace(used, header_row=0 if header.row is None else header.row + 1, decimal=mark.sign)
    return Dataset(name, columns, rows + 1, tuple(notes), asked, used)


def from_declared(name: str, declared: list[typed.Declared], options: ImportOptions) -> Dataset:
    count = len(declared[0].cells) if declared else 0
    _require_rows(name, count)
    limits.check_shape(count, len(declared))
    mark = Mark(options.decimal, "asked") if options.decimal else Mark()
    reader = ColumnReader(np.arange(1, count + 1), options, mark, [])
    names = _usable_names([tidy(each.name) for each in declared], reader.notes)
    columns = tuple(_typed_column(reader, *pair) for pair in zip(names, declared, strict=True))
    return Dataset(name, columns, reader.row_numbers, tuple(reader.notes), options, options)


def _typed_column(reader: ColumnReader, name: str, declared: typed.Declared) -> Column:
    cells: Any = declared.cells
    if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
        moments = cells.to_numpy(zero_copy_only=False).astype("datetime64[s]")
        days = (moments - np.datetime64(0, "s")) / np.timedelta64(1, "D")
        return Column(name, "date", drawable(days))
    if pa.types.is_floating(cells.type):
        values = cells.to_numpy(zero_copy_only=False).astype(float)
        if not (np.abs(values) >= 1e100).any():
            return Column(name, "number", values)
    if pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    try:
        texts = cells.cast(pa.string())
    except pa.ArrowException:  # Lists and other things that are no single value.
        texts = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()])
        return reader.read(name, texts.cast(pa.string()).fill_null(""), "text")
    return reader.read(name, texts.fill_null(""), declared.kind)


def _usable_names(names: list[str], notes: list[Note]) -> list[str]:
    usable = unique_names(name or f"Column {place}" for place, name in enumerate(names, 1))
    for old, new in zip(names, usable, strict=True):
        if old != new:
            which = f"A second column named {words.quoted(old)}" if old else "A column with no name"
            notes.append(Note("Column name", f"{which} is called {words.quoted(new)}.", new))
    return usable


def _require_rows(name: str, count: int) -> None:
    if not count:
        raise InputError(
            f"{words.quoted(name)} has no rows of data. Foldwise needs a table with one row for "
            "each case, and one column for each thing known about it."
        )
