"""A Dataset as it is stored: its description in the manifest, and its cells as a table."""

from typing import Self

import pyarrow as pa
from msgspec import Struct

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, ImportOptions, Kind, Notation, Note
from engine.data.limits import MOST_ROWS
from engine.data.reading.cells.dates import drawable
from engine.storage.archive import ArrowColumns, checked_codes, require, to_parquet


class StoredColumn(Struct, frozen=True):
    """A Column without its cells."""

    name: str
    kind: Kind
    levels: tuple[str, ...]
    notation: Notation
    description: str = ""

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(column.name, column.kind, column.levels, column.notation, column.description)

    def restore(self, cells: ArrowColumns, index: int) -> Column:
        written, typed = cells.get(f"written_{index}"), cells.get(f"typed_{index}")
        require(self.kind != "text" or written is not None)
        return Column(
            name=self.name,
            kind=self.kind,
            values=self._checked_values(cells[f"value_{index}"]),
            levels=self.levels,
            written=None if written is None else written.combine_chunks(),
            notation=self.notation,
            typed=None if typed is None else typed.to_numpy().astype(float, copy=False),
            description=self.description,
        )

    def _checked_values(self, values: pa.ChunkedArray) -> Array:
        if self.kind == "category":
            return checked_codes(values, -1, len(self.levels))
        if self.kind == "text":
            # Its rows may have been taken from a longer table.
            return checked_codes(values, -1, max(len(values), MOST_ROWS))
        numbers = values.to_numpy().astype(float, copy=False)
        return drawable(numbers) if self.kind == "date" else numbers


class StoredDataset(Struct, frozen=True):
    """A Dataset without its cells."""

    name: str
    columns: tuple[StoredColumn, ...]
    notes: tuple[Note, ...]
    asked: ImportOptions
    used: ImportOptions
    sheets: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        columns = tuple(map(StoredColumn.of, dataset.columns))
        return cls(
            dataset.name, columns, dataset.notes, dataset.asked, dataset.used, dataset.sheets
        )

    def restore(self, cells: ArrowColumns) -> Dataset:
        return Dataset(
            name=self.name,
            columns=tuple(each.restore(cells, index) for index, each in enumerate(self.columns)),
            row_numbers=cells["row"].to_numpy(),
            notes=self.notes,
            asked=self.asked,
            used=self.used,
            sheets=self.sheets,
        )


def cells_to_parquet(dataset: Dataset) -> bytes:
    cells = {"row": dataset.row_numbers}
    for index, column in enumerate(dataset.columns):
        cells[f"value_{index}"] = column.values
        if column.written is not None:
            cells[f"written_{index}"] = column.written
        if column.typed is not None:
            cells[f"typed_{index}"] = column.typed
    return to_parquet(cells)
