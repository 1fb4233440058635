"""Quick ways for a short column of plain numbers, which need no sorting of spellings."""

import math
import re

import numpy as np

from engine.common.arrays import Array
from engine.data.reading.cells.number_cells import plain_numbers
from engine.data.reading.conform.found import ConformedColumn

_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.([0-9]+))?")
_SHORT = 5000


def obvious_numbers(found: ConformedColumn) -> Array | None:
    """By row. None unless each cell can mean only one thing, and calls for no remark."""
    column = found.column
    if column.written is None or column.typed is not None or found.known.notation.unit:
        return None
    if len(column.values) > _SHORT or found.dataset.used.decimal == ",":
        return None
    if len(column.values) == 1:
        value = _lone_number(found)
        return None if value is None else np.array([value])
    places = {len(column.text(row).partition(".")[2]) for row in (0, 1, -1)}
    values = plain_numbers(column.written) if places - {0, 3} else None
    return values if values is not None and np.isfinite(values).all() else None


def _lone_number(found: ConformedColumn) -> float | None:
    known = found.known
    text = found.column.text(0)
    if not text:
        return math.nan
    plain = _PLAIN.fullmatch(text)
    if not plain:
        return None
    value = float(text)
    if len(plain[1] or "") != 3:
        return value
    as_trained = known.places == 3 and known.notation.decimal != ","
    return value if as_trained and known.is_ordinary(value) else None
