"""A Dataset as it is stored: its description in the manifest, and its cells as a table."""

from collections.abc import Mapping
from typing import Self

import pyarrow as pa
from msgspec import Struct

from engine.common.arrays import Array
from engine.data.cells.dates import drawable
from engine.data.dataset import Column, Dataset, ImportOptions, Kind, Notation, Note
from engine.documents.archive import require
from engine.documents.parquet import checked_codes


class StoredOptions(Struct, frozen=True):
    sheet: str | None
    header_row: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    day_first: bool | None
    keep_case: bool

    @classmethod
    def of(cls, options: ImportOptions) -> Self:
        return cls(
            sheet=options.sheet,
            header_row=options.header_row,
            separator=options.separator,
            decimal=options.decimal,
            encoding=options.encoding,
            day_first=options.day_first,
            keep_case=options.keep_case,
        )

    def restored(self) -> ImportOptions:
        return ImportOptions(
            sheet=self.sheet,
            header_row=self.header_row,
            separator=self.separator,
            decimal=self.decimal,
            encoding=self.encoding,
            day_first=self.day_first,
            keep_case=self.keep_case,
        )


class StoredNotation(Struct, frozen=True):
    unit: str = ""
    decimal: str | None = None
    day_first: bool | None = None

    @classmethod
    def of(cls, notation: Notation) -> Self:
        return cls(notation.unit, notation.decimal, notation.day_first)

    def restored(self) -> Notation:
        return Notation(unit=self.unit, decimal=self.decimal, day_first=self.day_first)


class StoredNote(Struct, frozen=True):
    topic: str
    message: str
    column: str
    rows: tuple[int, ...]
    quiet: bool

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls(note.topic, note.message, note.column, note.rows, note.quiet)

    def restored(self) -> Note:
        return Note(
            topic=self.topic,
            message=self.message,
            column=self.column,
            rows=self.rows,
            quiet=self.quiet,
        )


class StoredColumn(Struct, frozen=True):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    notation: StoredNotation

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(column.name, column.kind, column.levels, StoredNotation.of(column.notation))

    def restored(self, values: pa.ChunkedArray, written: pa.ChunkedArray | None) -> Column:
        require(self.kind != "text" or written is not None)
        return Column(
            name=self.name,
            kind=self.kind,
            values=self._checked(values),
            levels=self.levels,
            written=None if written is None else written.combine_chunks(),
            notation=self.notation.restored(),
        )

    def _checked(self, values: pa.ChunkedArray) -> Array:
        if self.kind == "category":
            return checked_codes(values, -1, len(self.levels))
        if self.kind == "text":
            return checked_codes(values, -1, len(values))
        numbers = values.to_numpy().astype(float, copy=False)
        return drawable(numbers) if self.kind == "date" else numbers


class StoredDataset(Struct, frozen=True):
    name: str
    columns: tuple[StoredColumn, ...]
    notes: tuple[StoredNote, ...]
    asked: StoredOptions
    used: StoredOptions
    sheets: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(
            name=dataset.name,
            columns=tuple(map(StoredColumn.of, dataset.columns)),
            notes=tuple(map(StoredNote.of, dataset.notes)),
            asked=StoredOptions.of(dataset.asked),
            used=StoredOptions.of(dataset.used),
            sheets=dataset.sheets,
        )

    def restored(self, cells: Mapping[str, pa.ChunkedArray]) -> Dataset:
        columns = tuple(
            column.restored(cells[f"value_{index}"], cells.get(f"written_{index}"))
            for index, column in enumerate(self.columns)
        )
        return Dataset(
            name=self.name,
            columns=columns,
            row_numbers=cells["row"].to_numpy(),
            notes=tuple(note.restored() for note in self.notes),
            asked=self.asked.restored(),
            used=self.used.restored(),
            sheets=self.sheets,
        )


def stored_cells(dataset: Dataset) -> dict[str, Array | pa.Array]:
    cells = {"row": dataset.row_numbers}
    for index, column in enumerate(dataset.columns):
        cells[f"value_{index}"] = column.values
        if column.written is not None:
            cells[f"written_{index}"] = column.written
    return cells
