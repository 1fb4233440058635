"""Finds the rows that have a value, as the user typed it."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset
from engine.data.names import label_key
from engine.data.reading.cells.raw_column import has_own_labels
from engine.data.texts import (
    Texts,
    positions_in,
    read_cells,
    strings,
    texts_of,
    written_texts,
)


def matched(column: Column, wanted: list[str], dataset: Dataset) -> Array:
    """For each row, which of these values it has, or -1. "" is a blank."""
    if column.is_coded:
        found = _among(texts_of(column), wanted, dataset)
    else:
        found = np.full(len(column.values), -1)
        for place, value in reversed(list(enumerate(read_typed(column, wanted, dataset)))):
            found[np.isclose(column.values, value, rtol=5e-15, atol=0)] = place
    if column.written is not None and (column.kind == "number" or (found < 0).all()):
        # A cell's own spelling counts first: '<5' apart from 5, or a 'refused' that was not read.
        written = written_texts(column)
        as_written = written.spread(positions_in(written.distinct, strings(wanted)), -1)
        if column.kind == "number":
            found[_other_codes(column, written, found, as_written)] = -1
        found = np.where(as_written >= 0, as_written, found)
    if column.notation.labels:
        found = np.where(found >= 0, found, _by_label_or_code(column, wanted, found))
    if "" in wanted:
        found = np.where(column.blank & (found < 0), wanted.index(""), found)
    return found


def _other_codes(column: Column, written: Texts, found: Array, as_written: Array) -> Array:
    """The rows that match only by value, where 1.10 is not 1.1, nor 007 the same as 7."""
    rows = np.flatnonzero((as_written < 0) & np.isin(found, as_written[as_written >= 0]))
    cells = Texts(written.codes[rows], written.distinct).cells()
    rows = rows[pc.match_substring_regex(cells, r"^[\d.,]+$").to_numpy(zero_copy_only=False)]
    is_code = len(rows) > 0 and not column.notation.unit and has_own_labels(column)
    return rows if is_code else rows[:0]


def _by_label_or_code(column: Column, wanted: list[str], found: Array) -> Array:
    """SPSS and Stata give a value both, and the user may know it by the other one."""
    codes = {label_key(label): code for code, label in column.notation.labels}
    numbers = column.typed if column.is_coded else column.values
    other = np.full(len(found), -1)
    for place, text in enumerate(wanted):
        if numbers is not None and place not in found:
            other[numbers == codes.get(label_key(text), _plain_number(text))] = place
    return other


def _among(texts: Texts, wanted: list[str], dataset: Dataset) -> Array:
    exact = texts.spread(positions_in(texts.distinct, strings(wanted)), -1)
    return exact if dataset.asked.keep_case else np.where(exact >= 0, exact, texts.among(wanted))


def read_typed(column: Column, typed: list[str], dataset: Dataset) -> list[float]:
    """Values as the user typed them, with NaN for any that is no plain number, or no date."""
    if column.kind == "date":
        return [read_cells("", strings([text]), "date", dataset).values[0] for text in typed]
    return [_plain_number(text) for text in typed]


def _plain_number(text: str) -> float:
    """The same for any file, so that a model's steps keep their meaning. 1,000 could be either."""
    if re.search(r"[1-9]\d*,\d{3}$", text):
        return np.nan
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) and "_" not in text else np.nan
