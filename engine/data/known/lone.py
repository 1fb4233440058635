"""The quick way for a table of one row, where arrays cost far more than the reading itself."""

import math
import re

from engine.data.known.found import Found

_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.([0-9]+))?")


def lone_number(found: Found) -> float | None:
    """A blank, or a plain number that can mean nothing else. None for any other cell."""
    known = found.known
    column = found.column
    if len(column.values) != 1 or column.written is None or column.typed is not None:
        return None
    text = column.text(0)
    if not text:
        return math.nan
    plain = _PLAIN.fullmatch(text)
    if not plain or known.notation.unit or found.dataset.used.decimal == ",":
        return None
    value = float(text)
    if len(plain[1] or "") != 3:
        return value
    as_trained = known.places == 3 and known.notation.decimal != ","
    return value if as_trained and known.is_ordinary(value) else None
