"""Reads texts as numbers, times and ranges, in a given notation and each on its own."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.names import BLANK_WORDS
from engine.data.reading.cells.number_cells import NumberCells, same_unit
from engine.data.reading.cells.plain import plain_numbers

ENDLESS = 1e99
JUST = 1e-6  # How far short of its number a range such as '<18' ends.
_CLOCK = r"^(?P<hour>\d+):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))? ?(?P<half>[ap]m)?$"
_DIGITS = r"\d+(?:[.,]\d+)*"


class Ends(NamedTuple):
    """How far a range reaches below its first number, and above its last."""

    below: float
    above: float


# By form: the text in small letters and without spaces, with # for each number.
RANGES = {
    **dict.fromkeys(
        ("#+", "#plus", "#ormore", "#orover", "#orabove", "#orolder", "#andover", "#andabove"),
        Ends(0, ENDLESS),
    ),
    **dict.fromkeys(("#andolder", "#andup", ">=#", "≥#", "atleast#"), Ends(0, ENDLESS)),
    **dict.fromkeys((">#", "over#", "above#", "morethan#"), Ends(-JUST, ENDLESS)),
    **dict.fromkeys(("#orless", "#orfewer", "#orunder", "#andunder"), Ends(ENDLESS, 0)),
    **dict.fromkeys(("<=#", "≤#", "upto#", "atmost#"), Ends(ENDLESS, 0)),
    **dict.fromkeys(("<#", "under#", "below#", "lessthan#", "fewerthan#"), Ends(ENDLESS, -JUST)),
    **dict.fromkeys(("#-#", "#–#", "#to#"), Ends(0, 0)),
    "#tounder#": Ends(0, -JUST),
}


def are_missing(texts: pa.Array) -> Array:
    """Mark the texts that stand for no value among numbers, such as NA."""
    keys = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    return pc.is_in(keys, pa.array(sorted(BLANK_WORDS))).to_numpy(zero_copy_only=False)


def numbers(texts: pa.Array, mark: str, unit: str) -> Array:
    """Read numbers that have this unit or none. `mark` decides only such cells as 1.250."""
    values = plain_numbers(texts) if mark == "." and len(texts) else None
    if values is None:
        cells = NumberCells.of(pc.utf8_trim_whitespace(texts))
        values = cells.values(mark)
        values = np.where(np.isnan(values), np.fmin(cells.with_point, cells.with_comma), values)
        has_other_unit = [bool(each) and not same_unit(each, unit) for each in cells.units]
        values[cells.where(has_other_unit)] = np.nan
    return np.where(np.isinf(values), np.nan, values)


def times(texts: pa.Array) -> Array:
    """Read 21:15, 9:15:30 pm or 36:00 as days."""
    found = pc.extract_regex(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), _CLOCK)
    *parts, half = found.flatten()
    hour, minute, second = (
        pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts
    )
    half = half.fill_null("").to_numpy(zero_copy_only=False)
    hour = np.where(half == "", hour, hour % 12 + np.where(half == "pm", 12, 0))
    return ((hour * 60 + minute) * 60 + second) / 86400


def _squeezed(texts: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.utf8_lower(texts), " ", "")


def range_forms(texts: pa.Array) -> list[str]:
    """Return each text's form if it is a range, such as '3+' or '18 to 24', and else ""."""
    forms = pc.replace_substring_regex(_squeezed(texts), _DIGITS, "#").to_pylist()
    return [form if form in RANGES else "" for form in forms]


def ranges(texts: pa.Array, mark: str, forms: Iterable[str]) -> tuple[Array, Array]:
    """Return the least and the greatest value of each range of these forms, and NaN for others."""
    low, high = np.full((2, len(texts)), np.nan)
    squeezed = _squeezed(texts)
    for form in forms:
        start, *rest = map(re.escape, form.split("#"))
        pattern = start + "".join(f"(?P<n{at}>{_DIGITS}){part}" for at, part in enumerate(rest))
        found = pc.extract_regex(squeezed, f"^{pattern}$")
        rows = np.flatnonzero(found.is_valid().to_numpy(zero_copy_only=False))
        if len(rows):
            ends = [numbers(part, mark, "") for part in found.take(rows).flatten()]
            low[rows], high[rows] = ends[0] - RANGES[form].below, ends[-1] + RANGES[form].above
    is_sound = low <= high
    return np.where(is_sound, low, np.nan), np.where(is_sound, high, np.nan)
