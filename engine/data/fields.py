"""A column as a field of a Table."""

from dataclasses import dataclass

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field
from engine.data.dataset import Column


@dataclass(frozen=True)
class Cells:
    """Some rows of a Column as the values of a table Field, looked up only when asked for."""

    column: Column
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> float | str:
        """Return the cell as it came: its text, or the number if that is all there is to it."""
        column = self.column
        row = self.rows[position]
        if column.kind == "number" and column.written is None and abs(column.values[row]) < 1e15:
            return float(column.values[row])
        return column.text(row)

    def numbers(self) -> Array:
        """Return the value of each cell that is a bare number, or NaN, as a workbook needs it."""
        from engine.data.reading.cells.raw_column import bare_numbers

        return bare_numbers(self.column)[self.rows]

    def sort_keys(self) -> Array:
        return self.column.floats(self.rows)


def column_field(column: Column, rows: Array) -> Field:
    return Field(
        column.name, Cells(column, rows), words.number if column.kind == "number" else None
    )
