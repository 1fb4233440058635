"""Turns a step's column into categories by rules that look at one cell at a time."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.data.dataset import Column, Dataset, Kind
from engine.data.kinds import as_kind
from engine.data.reading.cells.categories import read_categories
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings
from engine.data.texts import texts_of


def categories_of(name: str, cells: pa.Array, dataset: Dataset, are_codes: bool = False) -> Column:
    """Read cells as categories. Among codes, as among numbers, a word such as NA is blank."""
    strings = UniqueStrings.of(cells)
    blank = strings.no_number if are_codes else strings.never_a_value
    receipt = Receipt(np.arange(len(cells)))
    return read_categories(name, strings, blank, dataset.asked.keep_case, receipt)


def numbers_as_categories(column: Column, dataset: Dataset, are_codes: bool) -> Column:
    """Name each number by its cell if the numbers are codes, and else by its value."""
    if are_codes and column.written is not None and not column.notation.labels:
        named = categories_of(column.name, column.written, dataset, are_codes)
    elif are_codes:
        return as_kind(column, "category", dataset)
    else:
        named = as_kind(replace(column, written=None), "category", dataset)
    return replace(column, kind="category", values=named.values, levels=named.levels)


def as_trained_kind(column: Column, kind: Kind, dataset: Dataset) -> Column:
    """Give a step's column the kind that it had in training, which a few rows may not show."""
    if column.kind == "text" and kind == "category":
        named = categories_of(column.name, texts_of(column).cells(), dataset)
        return replace(named, notation=column.notation)
    return as_kind(column, kind, dataset)
