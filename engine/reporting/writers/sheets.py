"""Writes tables as Excel or CSV, in which a user's text never becomes a formula."""

import datetime
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.table import Field, Table, with_ends_apart
from engine.data.fields import Cells
from engine.data.names import unique_names

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
_MOST_CELLS_IN_MEMORY = 2_000_000
_EPOCH = datetime.datetime(1970, 1, 1)
_FIRST_DAY = -25_508  # 1 March 1900. Spreadsheet programs disagree about the days before it.


def _cell(field: Field, row: int) -> str | float | None:
    value = field.values[row]
    if isinstance(value, str) or not field.show:
        return str(value)
    return float(value) if math.isfinite(value) else None


def _rows(table: Table) -> Iterator[list[Any]]:
    yield [field.name for field in table.fields]
    for row in range(len(table)):
        yield [_cell(field, row) for field in table.fields]


def _unused_path(path: Path) -> Path:
    """Nobody was asked about this name, so it may replace nothing."""
    candidates = (path.with_stem(f"{path.stem} ({copy})") for copy in count(2))
    return next(each for each in chain([path], candidates) if not each.exists())


def write_workbook(tables: Sequence[Table], path: Path, notes: bool = True) -> list[str]:
    """Write a sheet for each table. Return a message for whatever was too large for Excel."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    from engine.reporting.writers.csv_file import write_csv

    names = unique_names(
        re.sub(r"[\[\]:*?/\\']", " ", t.title)[:26].strip() or "Sheet" for t in tables
    )
    messages = []
    with replacing(path) as draft, io.BytesIO() as file:
        # Streaming spares memory but uses temporary files, so it is only for large tables.
        large = sum(len(table) * len(table.fields) for table in tables) > _MOST_CELLS_IN_MEMORY
        book = xlsxwriter.Workbook(file, {"constant_memory": large, "in_memory": not large})
        for table, name in zip(map(with_ends_apart, tables), names, strict=True):
            if len(table) + 3 > EXCEL_ROWS or len(table.fields) > EXCEL_COLUMNS:
                aside = _unused_path(path.with_name(f"{path.stem} - {name}.csv"))
                write_csv(table, aside)
                messages.append(
                    f"{words.quoted(name)} is larger than an Excel sheet can be "
                    f"({words.counted(len(table), 'row')}), so it is in {words.quoted(aside.name)}."
                )
                table = Table(name, [Field("Note", messages[-1:])])
            messages += _write_sheet(book, name, table, notes)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        draft.write_bytes(file.getvalue())
    return messages


def _days(field: Field) -> Array | None:
    """Return each cell's days since 1970, if the field is a column of dates."""
    cells = field.values
    if isinstance(cells, Cells) and cells.column.kind == "date":
        return cells.column.values[cells.rows]
    return None


def _numbers(field: Field) -> Array | None:
    """Return each cell's number, or NaN if it must stay text, for a column of a user's file."""
    return field.values.numbers() if isinstance(field.values, Cells) else None


def _number_format(field: Field, days: Array | None) -> str:
    if days is not None:
        return "yyyy-mm-dd hh:mm:ss" if (days % 1 > 0).any() else "yyyy-mm-dd"
    shown: dict[object, str] = {
        words.percent: "0.0%",
        words.decimal: "0.000",
        words.runtime: "0.00",
    }
    return shown.get(field.show, "General")


def _write_sheet(book: Any, name: str, table: Table, notes: bool) -> list[str]:
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": True})
    dates = [_days(field) for field in table.fields]
    numbers = [_numbers(field) for field in table.fields]
    codes = list(map(_number_format, table.fields, dates))
    formats = {code: book.add_format({"num_format": code}) for code in set(codes)}
    for column, field in enumerate(table.fields[:500]):
        texts = [field.name, codes[column], *map(field.text, range(min(len(table), 50)))]
        widest = max(map(len, texts))
        sheet.set_column(column, column, min(widest + 2, 100 if len(table.fields) < 3 else 45))
    sheet.freeze_panes(1, 0)
    cut: dict[str, list[int]] = {}
    for row, cells in enumerate(_rows(table)):
        for column, (cell, days, values) in enumerate(zip(cells, dates, numbers, strict=True)):
            if row and days is not None and days[row - 1] >= _FIRST_DAY:
                moment = _EPOCH + datetime.timedelta(seconds=round(days[row - 1] * 86400))
                sheet.write_datetime(row, column, moment, formats[codes[column]])
            elif row and values is not None and not math.isnan(values[row - 1]):
                sheet.write_number(row, column, values[row - 1], formats[codes[column]])
            elif isinstance(cell, float):
                sheet.write_number(row, column, cell, formats[codes[column]])
            elif cell:
                fitting = _fitting(cell)
                if fitting != cell:
                    cut.setdefault(table.fields[column].name, []).append(row + 1)
                sheet.write_string(row, column, fitting, None if row else bold)
    foot = " ".join(filter(None, [table.warning, table.note if notes else ""]))
    if foot:
        sheet.write_string(len(table) + 2, 0, _fitting(foot))
    return [_cut_short_message(column, rows) for column, rows in cut.items()]


def _cut_short_message(column: str, rows: list[int]) -> str:
    noun = "row" if len(rows) == 1 else "rows"
    return (
        f"An Excel cell holds at most {EXCEL_CHARACTERS:,} characters, so "
        f"{words.quoted(words.clipped(column, 80))} is cut short in "
        f"{noun} {words.listed(rows)}. A CSV file keeps it whole."
    )


def _fitting(text: str) -> str:
    """Excel counts in UTF-16, where an emoji is two."""
    if 2 * len(text) <= EXCEL_CHARACTERS:
        return text
    return text.encode("utf-16-le")[: 2 * EXCEL_CHARACTERS].decode("utf-16-le", "ignore")


def require_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{words.quoted(path.name)} must end in .xlsx or .csv.")


def write_table(
    table: Table, path: Path, more: Sequence[Table] = (), decimal: str = "."
) -> list[str]:
    """A workbook has room for `more`, on later sheets. `decimal` is the mark for a CSV file."""
    from engine.reporting.writers.csv_file import write_csv

    require_table_name(path)
    if path.suffix.lower() == ".xlsx":
        return write_workbook([table, *more], path, notes=False)
    write_csv(table, path, decimal)
    return []
