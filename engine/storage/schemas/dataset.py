"""A Dataset as it is stored: its description in the manifest, and its cells as a table."""

from collections.abc import Mapping
from typing import Self

import pyarrow as pa
from msgspec import Struct

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, ImportOptions, Kind, Notation, Note
from engine.data.reading.cells.dates import drawable
from engine.data.schema import ColumnSchema
from engine.storage.archive import checked_codes, require


class StoredOptions(Struct, frozen=True):
    sheet: str | None
    header_row: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    day_first: bool | None
    keep_case: bool
    model_columns: tuple[str, ...] | None = None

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
            model_columns=options.model_columns,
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
            model_columns=self.model_columns,
        )


class StoredNotation(Struct, frozen=True):
    unit: str = ""
    decimal: str | None = None
    day_first: bool | None = None
    year_first: bool = False
    date_mark: str = ""
    labels: tuple[tuple[float, str], ...] = ()
    infinities: tuple[float, float] | None = None
    choice: tuple[str, str] | None = None
    choices: tuple[str, ...] = ()

    @classmethod
    def of(cls, notation: Notation) -> Self:
        return cls(
            unit=notation.unit,
            decimal=notation.decimal,
            day_first=notation.day_first,
            year_first=notation.year_first,
            date_mark=notation.date_mark,
            labels=notation.labels,
            infinities=notation.infinities,
            choice=notation.choice,
            choices=notation.choices,
        )

    def restored(self) -> Notation:
        return Notation(
            unit=self.unit,
            decimal=self.decimal,
            day_first=self.day_first,
            year_first=self.year_first,
            date_mark=self.date_mark,
            labels=self.labels,
            infinities=self.infinities,
            choice=self.choice,
            choices=self.choices,
        )


class StoredKnownColumn(Struct, frozen=True):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    least: float | None
    most: float | None
    notation: StoredNotation
    smallest: float | None = None
    places: int | None = None
    description: str = ""

    @classmethod
    def of(cls, column: ColumnSchema) -> Self:
        return cls(
            name=column.name,
            kind=column.kind,
            levels=column.levels,
            least=column.least,
            most=column.most,
            notation=StoredNotation.of(column.notation),
            smallest=column.smallest,
            places=column.places,
            description=column.description,
        )

    def restored(self) -> ColumnSchema:
        return ColumnSchema(
            name=self.name,
            kind=self.kind,
            levels=self.levels,
            least=self.least,
            most=self.most,
            notation=self.notation.restored(),
            smallest=self.smallest,
            places=self.places,
            description=self.description,
        )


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
    description: str = ""

    @classmethod
    def of(cls, column: Column) -> Self:
        notation = StoredNotation.of(column.notation)
        return cls(column.name, column.kind, column.levels, notation, column.description)

    def restored(
        self,
        values: pa.ChunkedArray,
        written: pa.ChunkedArray | None,
        typed: pa.ChunkedArray | None,
    ) -> Column:
        require(self.kind != "text" or written is not None)
        return Column(
            name=self.name,
            kind=self.kind,
            values=self._checked(values),
            levels=self.levels,
            written=None if written is None else written.combine_chunks(),
            notation=self.notation.restored(),
            typed=None if typed is None else typed.to_numpy().astype(float, copy=False),
            description=self.description,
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
            column.restored(
                cells[f"value_{index}"], cells.get(f"written_{index}"), cells.get(f"typed_{index}")
            )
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
        if column.typed is not None:
            cells[f"typed_{index}"] = column.typed
    return cells
