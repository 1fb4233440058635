"""A sheet or text file as bare cells, before anything is known about headers or kinds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data import limits
from engine.data.dataset import Note

_BATCH = 2000


@dataclass(eq=False)
class Grid:
    """Every cell is text, and position 0 is the spreadsheet's row 1."""

    cells: Any  # All rows, end to end, in one Arrow array, and a last empty cell.
    lengths: Array
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "Grid":
        rows, parts, lengths, count, width = iter(rows), [], [np.zeros(0, np.int32)], 0, 0
        while batch := list(islice(rows, _BATCH)):
            nested = pa.array(batch, pa.list_(pa.string()))
            parts.append(nested.values)
            lengths.append(nested.value_lengths().to_numpy())
            count, width = count + len(batch), max(width, int(lengths[-1].max()))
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
        """Rows by columns: whether the cell holds anything but spaces."""
        present = pc.and_not(pc.not_equal(self.cells, ""), pc.utf8_is_space(self.cells))
        filled = np.arange(self.width) < self.lengths[:, None]
        filled[filled.copy()] = present.to_numpy(zero_copy_only=False)[:-1]
        return filled

    def column(self, column: int | Array, rows: Array) -> Any:
        """The cells of these rows in one column, or in a column given for each."""
        inside = column < self.lengths[rows]
        return self.cells.take(np.where(inside, self._starts[rows] + column, len(self.cells) - 1))

    def row(self, row: int, columns: Array) -> list[str]:
        return [
            text.strip() for text in self.column(columns, np.full(len(columns), row)).to_pylist()
        ]
