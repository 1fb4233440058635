"""Tables as Excel, CSV or clipboard text, in which a user's text never becomes a formula."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from engine.common import words
from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.table import Field, Table
from engine.data.names import unique_names

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?([eE][-+]?\d+)?")


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell such as =1+1."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _cell(field: Field, row: int) -> str | float | None:
    value = field.values[row]
    if isinstance(value, str) or not field.show:
        return str(value)
    return float(value) if math.isfinite(value) else None


def _rows(table: Table) -> Iterator[list[Any]]:
    yield [field.name for field in table.fields]
    for row in range(len(table)):
        yield [_cell(field, row) for field in table.fields]


def clipboard_text(rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([as_text("" if cell == words.DASH else cell) for cell in row] for row in rows)
    return text.getvalue()


def write_csv(table: Table, path: Path) -> None:
    def plain(cell: str | float | None) -> str:
        return (
            as_text(cell)
            if isinstance(cell, str)
            else ""
            if cell is None
            else repr(cell).removesuffix(".0")
        )

    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        # Excel needs the mark to read accents, and other programs are better off without it.
        rows = ([plain(cell) for cell in row] for row in _rows(table))
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        file.write("\ufeff" * (not text.getvalue().isascii()) + text.getvalue())


def write_workbook(tables: Sequence[Table], path: Path, notes: bool = True) -> list[str]:
    """A sheet for each table. One too large for Excel goes to a CSV file; returns word of those."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    names = unique_names(
        re.sub(r"[\[\]:*?/\\']", " ", t.title)[:26].strip() or "Sheet" for t in tables
    )
    messages = []
    with replacing(path) as draft, io.BytesIO() as file:
        # Streaming spares memory but uses temporary files, so it is only for large tables.
        large = sum(len(table) * len(table.fields) for table in tables) > 2_000_000
        book = xlsxwriter.Workbook(file, {"constant_memory": large, "in_memory": not large})
        for table, name in zip(tables, names, strict=True):
            if len(table) + 3 > EXCEL_ROWS or len(table.fields) > EXCEL_COLUMNS:
                aside = path.with_name(f"{path.stem} - {name}.csv")
                write_csv(table, aside)
                messages.append(
                    f"{words.quoted(name)} is larger than an Excel sheet can be "
                    f"({words.counted(len(table), 'row')}), so it is in {words.quoted(aside.name)}."
                )
                table = Table(name, [Field("Note", messages[-1:])])
            _write_sheet(book, name, table, notes)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        draft.write_bytes(file.getvalue())
    return messages


def _write_sheet(book: Any, name: str, table: Table, notes: bool) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    shown = {words.percent: "0.0%", words.decimal: "0.000", words.runtime: "0.00"}
    formats = {show: book.add_format({"num_format": code}) for show, code in shown.items()}
    looks = [formats.get(field.show) for field in table.fields]  # type: ignore[arg-type]
    for column, field in enumerate(table.fields[:500]):
        widest = max(
            len(text) for text in [field.name, *map(field.text, range(min(len(table), 50)))]
        )
        sheet.set_column(column, column, min(widest + 2, 100 if len(table.fields) < 3 else 45))
    sheet.freeze_panes(1, 0)
    for row, cells in enumerate(_rows(table)):
        for column, cell in enumerate(cells):
            if isinstance(cell, float):
                sheet.write_number(row, column, cell, looks[column])
            elif cell:
                sheet.write_string(row, column, cell, None if row else bold)
    if notes and table.note:
        sheet.write_string(len(table) + 2, 0, table.note)


def require_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{words.quoted(path.name)} must end in .xlsx or .csv.")


def write_table(table: Table, path: Path) -> list[str]:
    require_table_name(path)
    if path.suffix.lower() == ".xlsx":
        return write_workbook([table], path, notes=False)
    write_csv(table, path)
    return []
