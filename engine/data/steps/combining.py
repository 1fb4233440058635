"""Combines the columns of two tables: side by side for a join, and end to end for an append."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import take

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import label_key, name_key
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


def stack_columns(
    pairs: Sequence[tuple[Column, Column]], dataset: Dataset, other: Dataset
) -> tuple[Column, ...]:
    """Return each of our columns with its partner from the other table below it."""
    aligned = [_align_pair(ours, dataset, theirs, other) for ours, theirs in pairs]
    top = pd.DataFrame(dict(enumerate(ours.values for ours, _ in aligned)))
    bottom = pd.DataFrame(dict(enumerate(theirs.values for _, theirs in aligned)))
    stacked = pd.concat([top, bottom], ignore_index=True)
    columns = []
    for (ours, theirs), (_, values) in zip(aligned, stacked.items(), strict=True):
        column = replace(_stack_cells(ours, dataset, theirs), values=values.to_numpy())
        if column.kind == "text":  # Each table had numbered its texts for itself.
            codes = read_cells(column.name, column.written, "text", dataset).values
            column = replace(column, values=codes)
        columns.append(column)
    return tuple(columns)


def _align_pair(
    ours: Column, dataset: Dataset, theirs: Column, other: Dataset
) -> tuple[Column, Column]:
    """Return the two columns in one kind, and with one list of categories."""
    if ours.blank.all() and ours.kind != theirs.kind:
        ours = replace(blank_like(theirs, len(dataset)), name=ours.name)
    _require_one_unit(ours, theirs, other)
    theirs = as_kind(theirs, ours.kind, other)
    if ours.kind != "category":
        return ours, theirs
    key = str if dataset.asked.keep_case else label_key
    levels = list(ours.levels)
    codes = {key(level): code for code, level in enumerate(levels)}
    for level in theirs.levels:
        if key(level) not in codes:
            codes[key(level)] = len(levels)
            levels.append(level)
    new_codes = np.array([*(codes[key(level)] for level in theirs.levels), -1], np.int32)
    theirs = replace(theirs, values=new_codes[theirs.values], levels=tuple(levels))
    return replace(ours, levels=tuple(levels)), theirs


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


def _require_one_unit(ours: Column, theirs: Column, other: Dataset) -> None:
    here, there = ours.notation.unit, theirs.notation.unit
    if here and there and name_key(here) != name_key(there):
        raise InputError(
            f"{words.quoted(ours.name)} is in {words.quoted(here)} here, and in "
            f"{words.quoted(there)} in {words.quoted(other.name)}. Convert one of them first."
        )
