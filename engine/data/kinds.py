"""Changing a column's kind. The readers load only when needed, so the window can start without."""

from dataclasses import replace

import numpy as np

from engine.common import words
from engine.data.dataset import Column, Dataset, Kind


def as_kind(column: Column, kind: Kind, dataset: Dataset) -> Column:
    if column.kind == kind:
        return column
    from engine.data.reading.cells.raw_column import has_own_labels

    if kind == "category" and column.kind == "number" and not has_own_labels(column):
        distinct = np.unique(column.values[~column.blank])
        codes = np.where(column.blank, -1, np.searchsorted(distinct, column.values))
        labels = dict(column.notation.labels)
        levels = tuple(labels.get(value) or words.number(value) for value in distinct.tolist())
        return replace(column, kind=kind, values=codes.astype(np.int32), levels=levels)
    return read_again(column, kind, dataset)


def read_again(column: Column, kind: Kind | None, dataset: Dataset) -> Column:
    """Read the column's cells as this kind, or as the kind that they look like."""
    from engine.data.reading.cells.columns import ColumnReader
    from engine.data.reading.cells.numbers import DecimalMark
    from engine.data.reading.cells.raw_column import unique_strings_of
    from engine.data.reading.cells.receipt import Receipt

    asked = dataset.asked
    sign = asked.decimal or column.notation.decimal or dataset.used.decimal or "."
    mark = DecimalMark(sign, "asked" if asked.decimal else "seen")
    reader = ColumnReader(asked, mark, Receipt(dataset.row_numbers))
    spellings = unique_strings_of(column)
    read = reader.read_strings(column.name, spellings, kind)
    typed = None if spellings.typed is None else spellings.typed[spellings.of_row]
    return replace(
        read,
        notation=replace(read.notation, labels=column.notation.labels),
        typed=None if read.written is None else typed,
        description=column.description,
    )
