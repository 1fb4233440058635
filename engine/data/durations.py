"""Lengths of time, and their units."""

import math
import re

from engine.common import words
from engine.common.errors import InputError
from engine.data.names import name_words

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_SPELLINGS = {
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "wk", "wks", "week", "weeks"),
    "months": ("m", "mo", "mos", "month", "months"),
    "years": ("y", "yr", "yrs", "year", "years"),
}
_UNITS = {word: unit for unit, spellings in _SPELLINGS.items() for word in spellings}


def unit_named_in(name: str) -> str:
    """Return the unit that a column's name gives, or else ""."""
    return next((_UNITS[word] for word in name_words(name) if word[1:] and word in _UNITS), "")


def converted(length: float, unit: str, to: str) -> float:
    """Five years are 1,826 whole days. Where either unit is not known, they are the same."""
    if not unit or not to or unit == to:
        return length
    exact = round(length * DAYS_IN[unit] / DAYS_IN[to], 9)
    return float(math.floor(exact)) if to == "days" and exact >= 1 else exact


def duration_text(length: float, unit: str) -> str:
    return f"{words.number(length)} {unit.removesuffix('s') if length == 1 else unit}".strip()


def parse_duration(text: str) -> tuple[float, str]:
    """Read a length such as 1826 or “5 years”, with its unit if it has one."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    if not found or not float(found[1]) or (found[2] and found[2] not in _UNITS):
        raise InputError(
            f"The limit {words.quoted(text)} is not a length of time above 0, such as 1826 or "
            "“5 years”."
        )
    return float(found[1]), _UNITS.get(found[2], "")
