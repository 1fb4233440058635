"""Makes a Dataset of a reader's cells: finds the table, names its columns, and reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import NO_NAMES, Column, Dataset, ImportOptions, Note, rows_note
from engine.data.names import tidy, unique_names
from engine.data.reading import plain_columns
from engine.data.reading.cells.categories import with_choices
from engine.data.reading.cells.centuries import year_of
from engine.data.reading.cells.columns import ColumnReader, is_named_as_birth
from engine.data.reading.cells.numbers import DecimalMark, file_decimal_mark
from engine.data.reading.cells.raw_column import unique_strings_of
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.layout.blocks import in_header_order
from engine.data.reading.layout.body import find_body, find_cases
from engine.data.reading.layout.header import (
    ColumnHeading,
    describe_header,
    find_columns,
    find_header,
    find_model_header,
)
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.declared import DeclaredColumn
from engine.data.reading.readers.grid import Grid

# How much of a table is looked at for its decimal mark.
_GLANCE_ROWS = 500
_GLANCE_COLUMNS = 200
_NAME = "Column name"  # The topic of a Note.


def from_grid(name: str, grid: Grid, asked: ImportOptions, used: ImportOptions) -> Dataset:
    _require_rows(name, int(grid.filled.any()))
    profile = RowProfile.of(grid)
    if asked.model_columns is None:
        header = find_header(grid, profile, asked.header_row)
    else:
        header = find_model_header(grid, profile, asked.header_row, asked.model_columns)
    if (ordered := in_header_order(grid, profile, header)) is not grid:
        grid, profile = ordered, RowProfile.of(ordered)
    find_rows = find_body if asked.model_columns is None else find_cases
    rows, skipped = find_rows(grid, profile, header)
    _require_rows(name, len(rows))
    ordinary = header.row == 0 or asked.header_row is not None
    topic = NO_NAMES if header.row is None else "Guess"
    notes = [*grid.notes, Note(topic, describe_header(header), quiet=ordinary), *skipped]
    headings = find_columns(grid, header, rows)
    names = _usable_names([each.name for each in headings], [] if header.row is None else notes)
    notes += _uncalculated(grid, headings, names)
    mark = _decimal_mark(grid, rows, [each.position for each in headings], asked, used)
    if mark.sign == ",":
        notes.append(Note("Guess", "The decimal mark is a comma.", quiet=True))
    reader = ColumnReader(asked, mark, Receipt(rows + 1, notes))
    read = _with_dates_settled(reader, list(_grid_columns(reader, grid, rows, headings, names)))
    columns = _with_choices(reader, names, read)
    # A model settles for itself what the file leaves open.
    left_open = asked.model_columns is not None and mark.source == "guessed"
    used = replace(
        used,
        header_row=0 if header.row is None else header.row + 1,
        decimal=None if left_open else mark.sign,
    )
    return Dataset(name, columns, rows + 1, tuple(notes), asked, used)


def from_declared(
    name: str,
    declared: Sequence[DeclaredColumn],
    options: ImportOptions,
    notes: Sequence[Note] = (),
) -> Dataset:
    count = len(declared[0].cells) if declared else 0
    _require_rows(name, count)
    limits.check_shape(count, len(declared))
    mark = DecimalMark(options.decimal, "asked") if options.decimal else DecimalMark()
    receipt = Receipt(np.arange(1, count + 1), list(notes))
    names = _usable_names([tidy(each.name) for each in declared], receipt.notes)
    reader = ColumnReader(options, mark, receipt)
    read = list(map(reader.read, names, (each.raw_column() for each in declared)))
    columns = _with_choices(reader, names, _with_dates_settled(reader, read))
    return Dataset(name, columns, receipt.row_numbers, tuple(receipt.notes), options, options)


def _grid_columns(
    reader: ColumnReader, grid: Grid, rows: Array, headings: list[ColumnHeading], names: list[str]
) -> Iterator[Column]:
    plain: Iterator[plain_columns.PlainCells | None] = repeat(None)
    if grid.typed is None and plain_columns.is_wide(len(rows), len(headings)):
        plain = plain_columns.plain_cells(grid, [each.position for each in headings], rows)
    for name, heading, cells in zip(names, headings, plain, strict=False):
        column = cells.column(name, reader) if cells and not heading.kind else None
        if column is None:
            column = reader.read(
                name, replace(grid.raw_column(heading.position, rows), kind=heading.kind)
            )
        yield replace(column, description=heading.description) if heading.description else column


def _uncalculated(grid: Grid, headings: list[ColumnHeading], names: list[str]) -> Iterator[Note]:
    for heading, name in zip(headings, names, strict=True):
        if rows := grid.uncalculated.get(heading.position):
            message = (
                f"The formulas in {words.quoted(name)} were never calculated, and count as missing "
                "until you open the workbook in Excel and save it"
            )
            yield rows_note("Formula", message, np.array(rows) + 1, name)


def _with_dates_settled(reader: ColumnReader, columns: list[Column]) -> Iterator[Column]:
    """Read again the dates whose order, or century, the table's other dates show."""
    dated = [each for each in columns if each.kind == "date" and not each.blank.all()]
    orders: dict[str, set[bool | None]] = defaultdict(set)
    for notation in (each.notation for each in dated):
        if notation.date_mark and not (notation.is_assumed or notation.year_first):
            orders[notation.date_mark].add(notation.day_first)
    ends = [np.nanmax(each.values) for each in dated if not is_named_as_birth(each.name)]
    reader = replace(reader, latest_year=year_of(max(ends)) if ends else None)
    notes = reader.receipt.notes
    for column in columns:
        notation, options = column.notation, reader.options
        if notation.is_assumed and len(orders[notation.date_mark]) == 1:
            options = replace(options, day_first=next(iter(orders[notation.date_mark])))
        elif not (notation.last_year and ends):
            yield column
            continue
        notes[:] = [each for each in notes if each.column != column.name or each.topic == _NAME]
        again = replace(reader, options=options)
        read = again.read_strings(column.name, unique_strings_of(column), "date")
        yield replace(column, values=read.values, notation=read.notation)


def _with_choices(
    reader: ColumnReader, names: list[str], read: Iterable[Column]
) -> tuple[Column, ...]:
    """Add a column for each choice in a column of lists. A model does so for itself."""
    if reader.options.model_columns is not None:
        return tuple(read)
    columns = [part for column in read for part in with_choices(column, reader.receipt)]
    if len(columns) == len(names):
        return tuple(columns)
    made = [column.name for column in columns if column.notation.choice]
    free = iter(unique_names([*names, *made])[len(names) :])
    return tuple(
        replace(each, name=next(free)) if each.notation.choice else each for each in columns
    )


def _decimal_mark(
    grid: Grid, rows: Array, positions: list[int], asked: ImportOptions, used: ImportOptions
) -> DecimalMark:
    if asked.decimal:
        return DecimalMark(asked.decimal, "asked")
    glance = rows[np.linspace(0, len(rows) - 1, min(len(rows), _GLANCE_ROWS)).astype(int)]
    return file_decimal_mark(
        (grid.untyped(each, glance) for each in positions[:_GLANCE_COLUMNS]), used.separator
    )


def _usable_names(names: list[str], notes: list[Note]) -> list[str]:
    usable = unique_names(name or f"Column {place}" for place, name in enumerate(names, 1))
    for old, new in zip(names, usable, strict=True):
        if old != new:
            which = f"A second column named {words.quoted(old)}" if old else "A column with no name"
            notes.append(Note(_NAME, f"{which} is called {words.quoted(new)}.", new))
    return usable


def _require_rows(name: str, count: int) -> None:
    if not count:
        raise InputError(
            f"{words.quoted(name)} has no rows of data. Foldwise needs a table with one row for "
            "each case, and one column for each thing known about it."
        )
