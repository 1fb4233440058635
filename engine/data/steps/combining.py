"""Combines the columns of two tables: side by side for a join, and end to end for an append."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import take

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset
from engine.data.kinds import read_again
from engine.data.reading.cells.categories import with_choices
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.conform.further import Alike, read_alike
from engine.data.texts import Texts, file_cells, read_cells


def take_rows(column: Column, rows: Array) -> Column:
    """Return the column's cells in these rows, with a blank for -1 and no unused category."""
    values = take(column.values, rows, allow_fill=True, fill_value=-1 if column.is_coded else None)
    levels, written, typed = column.levels, None, None
    if column.kind == "category":
        used = pd.Categorical.from_codes(values, range(len(levels))).remove_unused_categories()
        values = used.codes.astype(np.int32)
        levels = tuple(levels[code] for code in used.categories)
    if column.written is not None:
        texts = Texts.of(column.written)
        codes = take(texts.codes, rows, allow_fill=True, fill_value=-1)
        written = pc.dictionary_encode(Texts(codes, texts.distinct.cast(pa.string())).cells())
    if column.typed is not None:
        typed = take(column.typed, rows, allow_fill=True)
    return replace(column, values=values, levels=levels, written=written, typed=typed)


def blank_like(column: Column, n_rows: int) -> Column:
    values = np.full(n_rows, -1, np.int32) if column.is_coded else np.full(n_rows, np.nan)
    written = None if column.written is None else pc.dictionary_encode(pa.repeat("", n_rows))
    return replace(column, values=values, written=written, typed=None)


def with_cells_read(other: Dataset) -> Dataset:
    """Read any columns that were left for a model to read, as those of a separate test are."""
    if other.asked.model_columns is None:
        return other
    read = (
        read_again(each, None, other) if each.kind == "text" else each for each in other.columns
    )
    receipt = Receipt(other.row_numbers)
    return replace(other, columns=tuple(part for c in read for part in with_choices(c, receipt)))


def align(ours: Column | None, dataset: Dataset, theirs: Column | None, other: Dataset) -> Alike:
    """Return a column of each table, ready to be stacked. A table that lacks it gets blanks."""
    if ours is not None and (theirs is None or theirs.blank.all()):
        return Alike(ours, blank_like(ours, len(other)))
    assert theirs is not None
    if ours is None or ours.blank.all():
        name = (ours or theirs).name
        return Alike(replace(blank_like(theirs, len(dataset)), name=name), theirs)
    return read_alike(ours, dataset, theirs, other)


def stack_columns(pairs: Sequence[Alike], dataset: Dataset) -> tuple[Column, ...]:
    """Return each of our columns with its partner from the other table below it."""
    columns = []
    for pair in pairs:
        values = np.concatenate([pair.ours.values, pair.theirs.values])
        column = replace(_stack_cells(pair.ours, dataset, pair.theirs), values=values)
        if column.kind == "text":  # Each table had numbered its texts for itself.
            codes = read_cells(column.name, column.written, "text", dataset).values
            column = replace(column, values=codes)
        columns.append(column)
    return tuple(columns)


def _stack_cells(ours: Column, dataset: Dataset, theirs: Column) -> Column:
    """Stack the written cells, and the numbers behind them, which two files may write apart."""
    if ours.written is None and theirs.written is None:
        return ours
    typed = np.r_[_typed(ours), _typed(theirs)]
    written = pa.concat_arrays([_encoded(ours, dataset), _encoded(theirs, dataset)])
    return replace(ours, written=written, typed=None if np.isnan(typed).all() else typed)


def _encoded(column: Column, dataset: Dataset) -> pa.Array:
    cells = file_cells(column, dataset) if column.written is None else column.written
    return pc.dictionary_encode(cells).cast(pa.dictionary(pa.int32(), pa.string()))


def _typed(column: Column) -> Array:
    if column.kind == "number":
        return column.values
    return np.full(len(column.values), np.nan) if column.typed is None else column.typed
