"""Changing a column's kind. The readers load only when needed, so the window can start without."""

from dataclasses import replace

import numpy as np

from engine.common import words
from engine.data.dataset import Column, Dataset, ImportOptions, Kind, Notation, Note


def as_kind(column: Column, kind: Kind, dataset: Dataset) -> Column:
    """The column read again, as another kind."""
    if column.kind == kind:
        return column
    from engine.data.cells.columns import has_own_labels

    if kind == "category" and column.kind == "number" and not has_own_labels(column):
        distinct = np.unique(column.values[~column.blank])
        codes = np.where(column.blank, -1, np.searchsorted(distinct, column.values))
        levels = tuple(words.number(value) for value in distinct.tolist())
        return Column(column.name, kind, codes.astype(np.int32), levels, column.written)
    return read_again(column, kind, dataset, Notation())[0]


def read_again(
    column: Column, kind: Kind, dataset: Dataset, like: Notation
) -> tuple[Column, list[Note]]:
    """With its notes for the receipt. `like` settles whatever the user has not."""
    from engine.data.cells.columns import ColumnReader, cells_of
    from engine.data.cells.numbers import Mark

    options, mark = ImportOptions(), Mark()  # Cells that were not kept come back in our spelling.
    if column.written is not None:
        asked = dataset.asked
        day_first = like.day_first if asked.day_first is None else asked.day_first
        options = replace(asked, day_first=day_first)
        sign = asked.decimal or like.decimal or dataset.used.decimal or "."
        mark = Mark(sign, "asked" if asked.decimal else "seen")
    reader = ColumnReader(dataset.row_numbers, options, mark, [])
    return reader.read(column.name, cells_of(column), kind), reader.notes
