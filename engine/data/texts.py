"""A column's values as text, each distinct one held once, so that work on them is quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, Kind
from engine.data.reading.cells.columns import ColumnReader
from engine.data.reading.cells.numbers import DecimalMark
from engine.data.reading.cells.raw_column import RawColumn
from engine.data.reading.cells.receipt import Receipt


@dataclass(frozen=True, eq=False)
class Texts:
    codes: Array  # Positions in `distinct`, with -1 for a blank.
    distinct: pa.Array

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        """Encode the cells. A null is a blank."""
        encoded = pc.dictionary_encode(cells)
        return cls(encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary)

    def cells(self) -> pa.Array:
        return self.distinct.take(pa.array(self.codes, mask=self.codes < 0)).fill_null("")

    def spread(self, of_distinct: Array, blank: float) -> Array:
        """Lay one value for each distinct text out over the rows."""
        return np.append(of_distinct, np.array(blank, of_distinct.dtype))[self.codes]

    def among(self, wanted: Sequence[str]) -> Array:
        """Return the position in `wanted` of each row's text, however it is spelled, or -1."""
        return self.spread(positions_in(keys(self.distinct), keys(strings(wanted))), -1)


def strings(texts: Sequence[str | None]) -> pa.Array:
    return pa.array(texts, pa.string())


def positions_in(texts: pa.Array, among: pa.Array) -> Array:
    return pc.index_in(texts, among).fill_null(-1).to_numpy()


def keys(texts: pa.Array) -> pa.Array:
    """Return keys that ignore letter case, spaces, a closing stop, and 1 against 1.0."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    if pc.any(pc.match_substring(texts, "  ")).as_py():
        texts = pc.replace_substring_regex(texts, " +", " ")
    if pc.any(pc.match_substring(texts, ".")).as_py():
        texts = pc.replace_substring_regex(texts, r"^([-+]?\d+)\.0{0,2}$|^(.+)\.$", r"\1\2")
    return texts


def number_texts(values: Array, kind: Kind = "number") -> Texts:
    """Write numbers with no needless digits, or dates as 2024-01-31."""
    encoded = pc.dictionary_encode(pa.array(values + 0.0, mask=np.isnan(values)))
    distinct = encoded.dictionary.to_numpy()
    if kind == "date":
        moments = pa.array(np.round(distinct * 86400).astype("datetime64[s]")).cast(pa.string())
        written = pc.replace_substring(moments, " 00:00:00", "")
    else:
        whole = (np.abs(distinct) < 1e16) & (distinct == np.round(distinct))
        integers = pa.array(np.where(whole, distinct, 0).astype(np.int64)).cast(pa.string())
        written = pc.if_else(pa.array(whole), integers, encoded.dictionary.cast(pa.string()))
    return Texts(encoded.indices.fill_null(-1).to_numpy(), written)


def texts_of(column: Column) -> Texts:
    """Return a category's names, a text's cells, or numbers and dates in our own spelling."""
    if column.kind == "category":
        return Texts(column.values, strings(column.levels))
    if column.kind != "text":
        return number_texts(column.values, column.kind)
    written = written_texts(column)
    return Texts(np.where(column.blank, -1, written.codes), written.distinct)


def written_texts(column: Column) -> Texts:
    """Return the cells as the file has them, even those that could not be read."""
    if column.written is None:
        return texts_of(column)
    cells = Texts.of(column.written)
    distinct = pc.utf8_trim_whitespace(cells.distinct.cast(pa.string()))
    is_empty = cells.spread(pc.equal(distinct, "").to_numpy(zero_copy_only=False), True)
    return Texts(np.where(is_empty, -1, cells.codes), distinct)


def file_cells(column: Column, dataset: Dataset) -> pa.Array:
    """Return every cell in the notation of the dataset's file, so that all can be read alike."""
    cells = written_texts(column).cells()
    if column.written is None and column.kind == "number" and dataset.used.decimal == ",":
        return pc.replace_substring(cells, ".", ",")
    return cells


def read_cells(name: str, cells: pa.Array, kind: Kind, dataset: Dataset) -> Column:
    """Read text that a step has made as a column."""
    reader = ColumnReader(dataset.asked, DecimalMark(), Receipt(np.arange(len(cells))))
    return reader.read(name, RawColumn(cells, kind=kind))
