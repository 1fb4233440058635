"""Changing a column's kind. The readers load only when needed, so the window can start without."""

import numpy as np

from engine.common import words
from engine.data.dataset import Column, Dataset, ImportOptions, Kind


def as_kind(column: Column, kind: Kind, dataset: Dataset) -> Column:
    """The column read again, as another kind."""
    if column.kind == kind:
        return column
    from engine.data.cells.columns import ColumnReader, cells_of, has_own_labels

    if kind == "category" and column.kind == "number" and not has_own_labels(column):
        distinct = np.unique(column.values[~column.blank])
        codes = np.where(column.blank, -1, np.searchsorted(distinct, column.values))
        levels = tuple(words.number(value) for value in distinct.tolist())
        return Column(column.name, kind, codes.astype(np.int32), levels, column.written)
    written = column.written is not None
    options = dataset.asked if written else ImportOptions()
    mark = (written and dataset.used.decimal) or "."
    reader = ColumnReader(dataset.row_numbers, options, mark, [])
    return reader.read(column.name, cells_of(column), kind)
