"""A sheet or text file as bare cells, before anything is known about headers or kinds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data import limits
from engine.data.dataset import Note
from engine.data.names import name_key
from engine.data.reading.cells.raw_column import RawColumn

_BATCH = 2000
SEARCHED_ROWS = 40  # For a header.


@dataclass(eq=False)
class Grid:
    """Every cell has a text, and position 0 is the spreadsheet's row 1."""

    cells: pa.Array  # All rows, end to end, in one Arrow array, and a last empty cell.
    lengths: Array
    notes: list[Note] = field(default_factory=list)
    typed: Array | None = None  # Beside `cells`, the number that a workbook holds, or else NaN.
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # Formulas' rows, by column.

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "Grid":
        rows = iter(rows)
        parts = []
        lengths = [np.zeros(0, np.int32)]
        count = width = 0
        while batch := list(islice(rows, _BATCH)):
            nested = pa.array(batch, pa.list_(pa.string()))
            parts.append(nested.values)
            lengths.append(nested.value_lengths().to_numpy())
            count += len(batch)
            width = max(width, int(lengths[-1].max()))
            limits.check_shape(count, width)
        return cls(pa.concat_arrays([*parts, pa.array([""])]), np.concatenate(lengths))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def width(self) -> int:
        return int(self.lengths.max(initial=0))

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    @cached_property
    def filled(self) -> Array:
        """Whether each cell holds anything but spaces, as rows by columns."""
        present = pc.and_not(pc.not_equal(self.cells, ""), pc.utf8_is_space(self.cells))
        filled = np.arange(self.width) < self.lengths[:, None]
        filled[filled.copy()] = present.to_numpy(zero_copy_only=False)[:-1]
        return filled

    def column(self, column: int | Array, rows: Array) -> pa.Array:
        """Return the cells of these rows in one column, or in a column given for each."""
        return self.cells.take(self._places(column, rows))

    def raw_column(self, column: int, rows: Array) -> RawColumn:
        places = self._places(column, rows)
        typed = None if self.typed is None else self.typed[places]
        if typed is not None and np.isnan(typed).all():
            typed = None
        return RawColumn(self.cells.take(places), typed)

    def untyped(self, column: int, rows: Array) -> pa.Array:
        """Return a column's cells, with an empty one for each that the file holds as a number."""
        places = self._places(column, rows)
        if self.typed is not None:
            places = np.where(np.isnan(self.typed[places]), places, len(self.cells) - 1)
        return self.cells.take(places)

    def rearranged(self, columns: Array) -> "Grid":
        """Return the grid with each row's cells taken from the columns given for that row."""
        places = self._places(columns, np.arange(len(self))[:, None]).ravel()
        places = np.append(places, len(self.cells) - 1)
        return replace(
            self,
            cells=self.cells.take(places),
            lengths=np.full(len(self), self.width),
            typed=None if self.typed is None else self.typed[places],
        )

    def names_by_row(self, names: Iterable[str]) -> list[int]:
        """Count how many of these names each of the first rows has."""
        keys = set(map(name_key, names))
        rows = np.flatnonzero(self.filled[:1000].any(axis=1))[:SEARCHED_ROWS].tolist()
        counts = [0] * (max(rows, default=0) + 1)
        for row in rows:
            texts = self.row(row, np.arange(self.lengths[row]))
            counts[row] = len(keys.intersection(map(name_key, texts)))
            if counts[row] > 0.9 * len(keys):
                break
        return counts

    def _places(self, column: int | Array, rows: Array) -> Array:
        inside = column < self.lengths[rows]
        return np.where(inside, self._starts[rows] + column, len(self.cells) - 1)

    def row(self, row: int, columns: Array) -> list[str]:
        return [
            text.strip() for text in self.column(columns, np.full(len(columns), row)).to_pylist()
        ]
