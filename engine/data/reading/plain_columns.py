"""Reads a wide table's columns of plain numbers, many at a time.

Each comes out just as it would alone. With thousands of short columns, the time would otherwise go
on calls rather than on cells.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, Notation
from engine.data.reading.cells.columns import ColumnReader, is_named_as_date
from engine.data.reading.cells.plain import LOSSLESS_NUMBER, PADDED_NUMBER
from engine.data.reading.cells.unique_strings import flags, matches
from engine.data.reading.readers.grid import Grid

_FEWEST_COLUMNS = 200
_MOST_ROWS = 5000
_CELLS_AT_ONCE = 500_000
_BLANKS = ("", "NA", "NaN", "nan", "?")
_NOTATIONS = {False: Notation(), True: Notation(decimal=".")}


@dataclass(frozen=True)
class PlainCells:
    """One column that has only plain numbers and blanks."""

    texts: pa.Array
    values: Array
    blanks: Array | None  # For each row, a position in _BLANKS or else -1. None if it has none.
    has_point: bool
    is_padded: bool  # As 2.50 is.

    def column(self, name: str, reader: ColumnReader) -> Column | None:
        """Return the column, or None if the reader has more to decide."""
        if is_named_as_date(name) or (self.has_point and not reader.file_mark.is_surely_point):
            return None
        keeps_cells = self.is_padded or reader.options.model_columns is not None
        if self.blanks is not None:
            for word in dict.fromkeys(self.blanks[self.blanks >= 0].tolist()):
                reader.receipt.blank(name, _BLANKS[word], self.blanks == word)
                keeps_cells = keeps_cells or bool(_BLANKS[word])
        written = self.texts.dictionary_encode() if keeps_cells else None
        return Column(name, "number", self.values, (), written, _NOTATIONS[self.has_point])


def is_wide(rows: int, columns: int) -> bool:
    return columns >= _FEWEST_COLUMNS and rows <= _MOST_ROWS


def plain_cells(grid: Grid, positions: Sequence[int], rows: Array) -> Iterator[PlainCells | None]:
    """Yield each position's cells, or None for a column that has any other sort of cell."""
    step = _CELLS_AT_ONCE // len(rows)
    for start in range(0, len(positions), step):
        block = np.array(positions[start : start + step])
        texts = grid.column(np.repeat(block, len(rows)), np.tile(rows, len(block)))
        yield from _read_block(texts, (len(block), len(rows)))


def _read_block(texts: pa.Array, shape: tuple[int, int]) -> Iterator[PlainCells | None]:
    is_number = matches(texts, LOSSLESS_NUMBER)
    blanks = np.full(len(texts), -1, np.int8)
    numbers = texts
    if not is_number.all():
        others = np.flatnonzero(~is_number)
        words = pc.index_in(texts.take(others), pa.array(_BLANKS))
        blanks[others] = words.fill_null(-1).to_numpy()
        numbers = pc.if_else(pa.array(is_number), texts, None)
    values = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False).reshape(shape)
    pointed = flags(pc.match_substring(texts, "."))
    padded = flags(pc.ends_with(texts, "0")) & pointed
    padded[padded] = matches(texts.filter(pa.array(padded)), PADDED_NUMBER)
    blanks = blanks.reshape(shape)
    n_numbers = is_number.reshape(shape).sum(axis=1)
    n_blanks = (blanks >= 0).sum(axis=1)
    has_point = pointed.reshape(shape).sum(axis=1) > 0
    is_padded = padded.reshape(shape).sum(axis=1) > 0
    for index in range(shape[0]):
        if not n_numbers[index] or n_numbers[index] + n_blanks[index] < shape[1]:
            yield None
            continue
        yield PlainCells(
            texts.slice(index * shape[1], shape[1]),
            values[index],
            blanks[index] if n_blanks[index] else None,
            bool(has_point[index]),
            bool(is_padded[index]),
        )
