"""Plain numbers: those written as a program writes them, such as -12.5.

They need no work on units, signs or thousands marks, so every quick way of reading starts here.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array

LARGEST = 1e100  # A larger number can only be a code, such as 12E345.
_PLAIN_NUMBER = r"-?{whole}(?:\.[0-9]+)?"
_ANY_PLAIN = re.compile(_PLAIN_NUMBER.format(whole="[0-9]+"))
# A plain number whose value holds all of its digits: not 007, or one of over 15. It may end in
# an exponent such as the e-05 that programs give to small values.
LOSSLESS_NUMBER = "^" + _PLAIN_NUMBER.format(whole="(?:0|[1-9][0-9]{0,14})") + "(?:e-[0-9]{2})?$"
PADDED_NUMBER = r"\.\d+0$"  # As 2.50 is.
THOUSANDS_PLACES = 3  # With so many digits after it, a point may be a thousands mark.


def plain_number(text: str) -> float | None:
    """Return the value of one text, or None if it is not a plain number."""
    return float(text) if _ANY_PLAIN.fullmatch(text) else None


def plain_numbers(texts: pa.Array) -> Array | None:
    """Return the values of many texts at once, or None unless all are plain numbers.

    Arrow does the reading, and also takes a plus sign, an exponent, a bare point and NaN.
    """
    with suppress(pa.ArrowInvalid):
        values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return None if (np.abs(values) >= LARGEST).any() else values
    return None


def decimal_places(text: str) -> int:
    return len(text.partition(".")[2])


def prove_decimal_point(texts: Iterable[str]) -> bool:
    """Return whether any of these plain numbers has a point that can only be a decimal mark."""
    return any(decimal_places(text) not in (0, THOUSANDS_PLACES) for text in texts)
