"""Finds the rows that show some text in any cell."""

import re

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset
from engine.jobs.control import Control

_COULD_BE_A_VALUE = re.compile(r"[\d.:e+\- ]+")


def rows_with(dataset: Dataset, rows: Array, search: str, control: Control) -> Array:
    """Those that hold every word of the search, in any letter case and in any columns."""
    for word in search.split():
        found = np.zeros(len(rows), bool)
        for column in dataset.columns:
            control.check()
            found |= _holds(column, rows, word)
        rows = rows[found]
    return rows


def _holds(column: Column, rows: Array, word: str) -> Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    if column.written is not None:
        texts = column.written.take(rows).cast(pa.string())
    elif column.kind == "category":
        levels = [word.casefold() in level.casefold() for level in column.levels]
        return np.array([*levels, False])[column.values[rows]]
    elif not _COULD_BE_A_VALUE.fullmatch(word):
        return np.zeros(len(rows), bool)
    elif column.kind == "date":
        seconds = pa.array(np.round(column.values[rows] * 86400), from_pandas=True)
        texts = seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.string())
        texts = pc.replace_substring(texts, " 00:00:00", "")
    else:
        texts = pa.array(column.values[rows], from_pandas=True).cast(pa.string())
    found = pc.match_substring(texts, word, ignore_case=word.lower() != word.upper())
    return found.fill_null(False).to_numpy(zero_copy_only=False)
