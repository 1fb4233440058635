"""Finds every way in which each text can be a number. The caller decides which is meant.

A text's shape is a number only if every character of it has a meaning.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.reading.cells.plain import LARGEST
from engine.data.reading.cells.shapes import LONGEST, ZERO, ShapeGroup, Shapes

_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¤¥֏৳฿\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\.?|Rs\.?)"
_LETTER = r"[^\W\d_]"
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? *(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY})? *(?P<inner>[-(]?)"
    r"(?P<digits>0(?:[0.,' ]*0)?\.?|[.,]0+)(?P<exponent>(?:[eE][-+]?0{1,3})?)(?P<close>\)?) *"
    rf"(?P<unit>(?:[%‰°℃℉\u3380-\u33df]|{_LETTER})(?:[%°/.]|{_LETTER}|(?<=m)0){{0,11}}?)??"
    rf" *(?P<after>{_CURRENCY})?(?P<last>[-)]?)"
)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_INFINITY = re.compile(r"(?i)([-+]?)(inf|infinity|∞)")
_DURATION = re.compile(r"(-?)(0+):(00)(?::(00))?")
_GROUPED = {
    mark: re.compile(rf"(0*|0{{1,3}}(([{group}]00)*[{group}]000)+)([{mark}]0*)?")
    for mark, group in ((".", ",' "), (",", ".' "))
}
# Only beside a currency. Alone, an m may be metres.
POWERS = {"k": 3, "tsd": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6}
POWERS |= {"b": 9, "bn": 9, "mrd": 9, "billion": 9}
_SAME_UNITS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹", "percent": "%"}
_SAME_UNITS |= {"yr": "year", "y": "year", "hr": "h", "hour": "h", "minute": "min", "lbs": "lb"}
_LOOKALIKES = str.maketrans("−–—’", "---'")
HOURS = "h"

CharacterRange = tuple[int, int]


@dataclass(frozen=True)
class NumberForm:
    unit: str = ""
    negative: bool = False
    digits: CharacterRange = (0, 0)  # With their marks, and any exponent.
    marks: str = ".,"  # The decimal marks that it can be read with.
    bound: str = ""  # '<' or '>' for a value beyond a limit, '=' for one that may be on it.
    power: int = 0  # Of ten, for the k of $180k.
    constant: float | None = None  # Of a form that has no digits.
    clock: tuple[CharacterRange, ...] = ()  # The hours, minutes and seconds of a duration.


@lru_cache(maxsize=4096)
def number_form(shape: str) -> NumberForm | None:
    shape = plain_letters(shape)
    if found := _NUMBER.fullmatch(shape):
        return _form_of_match(found)
    if found := _ACCOUNTING_ZERO.fullmatch(shape):
        return NumberForm(found[1] or found[2], constant=0.0)
    if found := _INFINITY.fullmatch(shape):
        return NumberForm(negative=found[1] == "-", constant=float("inf"))
    if found := _DURATION.fullmatch(shape):
        clock = tuple(found.span(part) for part in (2, 3, 4) if found[part])
        return NumberForm(HOURS, found[1] == "-", clock=clock)
    return None


def plain_letters(shape: str) -> str:
    """Replace wide signs, hard spaces and dashes by their plain kin, one for one."""
    if shape.isascii():
        return shape
    plain = (unicodedata.normalize("NFKC", letter) for letter in shape)
    kept = (new if len(new) == 1 else old for old, new in zip(shape, plain, strict=True))
    return re.sub(r"(?<=m)[23]", "0", "".join(kept).translate(_LOOKALIKES))


def _form_of_match(found: re.Match[str]) -> NumberForm | None:
    signs = found["sign"] + found["inner"] + found["close"] + found["last"]
    marks = "".join(mark for mark, form in _GROUPED.items() if form.fullmatch(found["digits"]))
    if signs not in ("", "+", "-", "()") or not marks:
        return None
    currency = found["currency"] or found["after"] or ""
    unit = found["unit"] or ""
    power = POWERS.get(unit.casefold().rstrip("."), 0) if currency else 0
    if found["currency"] and found["after"] and not same_unit(currency, found["after"]):
        currency = f"{currency} {found['after']}"
    bound = found["bound"] or ""
    return NumberForm(
        unit=currency if power else f"{currency} {unit}".strip(),
        negative=signs in ("-", "()"),
        digits=(found.start("digits"), found.end("exponent")),
        marks=marks,
        bound=bound if bound in ("", "<", ">") else "=",
        power=power,
    )


def unit_key(unit: str) -> str:
    """'USD' and '$' are one unit, as are 'year' and 'Years'."""
    key = unicodedata.normalize("NFKC", unit).casefold().rstrip(".")
    if len(key) > 2 and key not in _SAME_UNITS and "/" not in key:
        key = key.removesuffix("s")
    return _SAME_UNITS.get(key, key)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def same_unit(one: str, other: str) -> bool:
    return one == other or unit_key(one) == unit_key(other)


_NO_FORM = NumberForm()


@dataclass(frozen=True)
class NumberCells:
    """The value and the form of each text, with either decimal mark."""

    with_point: Array  # Each text's value if the decimal mark is a point; NaN if it cannot be.
    with_comma: Array
    forms: list[NumberForm]  # For each shape.
    units: list[str]  # Likewise.
    shape: Array  # Of each text.

    @classmethod
    def of(cls, texts: pa.Array, typed: Array | None = None, durations: bool = False) -> Self:
        """`typed` has the number that the file itself held for a text, or else NaN."""
        shapes = Shapes.of(texts)
        forms = [number_form(each) if len(each) <= LONGEST else None for each in shapes.shapes]
        by_shape = dict(zip(shapes.shapes, forms, strict=True))
        values = {mark: np.full(len(texts), np.nan) for mark in ".,"}
        units = {}
        for group in shapes.groups([form is not None for form in forms]):
            form = by_shape[group.shape] or _NO_FORM
            units[group.shape] = _unit(group, form)
            if form.clock and not durations:
                continue
            for mark in form.marks:
                values[mark][group.positions] = _values(group, form, mark)
        if typed is not None:
            values = {mark: np.where(np.isnan(typed), values[mark], typed) for mark in values}
        return cls(
            bounded(values["."]),
            bounded(values[","]),
            [form or _NO_FORM for form in forms],
            [units.get(each, "") for each in shapes.shapes],
            shapes.of_text,
        )

    def values(self, mark: str) -> Array:
        return self.with_comma if mark == "," else self.with_point

    def only_with(self, mark: str) -> Array:
        """Return which texts prove this mark, as 2,5 proves the comma."""
        return ~np.isnan(self.values(mark)) & np.isnan(self.values(other_mark(mark)))

    @property
    def two_ways(self) -> Array:
        """Which texts have a value that depends on the mark, as 1.250 has."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    def where(self, of_shapes: list[bool]) -> Array:
        """Spread a flag for each shape to a flag for each text."""
        return np.array(of_shapes, bool)[self.shape]


def other_mark(mark: str) -> str:
    return "." if mark == "," else ","


def bounded(values: Array) -> Array:
    """Replace by NaN the numbers so large that they can only be codes, such as 12E345."""
    size = np.abs(values)
    return np.where((size < LARGEST) | (size == np.inf), values, np.nan)


def _unit(group: ShapeGroup, form: NumberForm) -> str:
    """Return the unit, with the 2 of m2, which the shape has lost."""
    if "0" not in form.unit:
        return form.unit
    tail = group.letters[0].tobytes().decode()[form.digits[1] :]
    powers = iter(re.findall(r"(?<=m)[\d²³]", tail))
    return re.sub("0", lambda _: next(powers, ""), form.unit)


def _values(group: ShapeGroup, form: NumberForm, mark: str) -> Array | float:
    sign = -1.0 if form.negative else 1.0
    if form.constant is not None:
        return sign * form.constant
    if form.clock:
        parts = zip(form.clock, (3600, 60, 1), strict=False)
        return sign * sum(group.whole(*span) * float(seconds) for span, seconds in parts) / 3600
    start, stop = form.digits
    written = plain_letters(group.shape)[start:stop]
    kept = [place for place, letter in enumerate(written) if letter in f"0eE+-{mark}"]
    offsets = [len(group.shape[: start + place].encode()) for place in kept]
    letters = np.ascontiguousarray(group.letters[:, offsets])
    if mark in written:
        letters[:, kept.index(written.index(mark))] = ord(".")
    with np.errstate(over="ignore"):
        values = sign * letters.view(f"S{len(kept)}")[:, 0].astype(float)
    if len(kept) < len(written):
        values[letters[:, 0] == ZERO] = np.nan  # No thousands mark follows a leading zero.
    values[np.isinf(values)] = np.nan
    if form.bound in ("<", ">"):
        values = _beyond_limit(values, form.bound, len(written.partition(mark)[2]))
    return np.round(bounded(values) * 10**form.power, 6) if form.power else values


def _beyond_limit(limits: Array, bound: str, places: int) -> Array:
    """Half of a detection limit stands in for a value below it. Otherwise, the next value does."""
    step = 10.0**-places
    if bound == ">":
        return np.round(limits + step, places)
    return np.where(limits > 0, limits / 2, np.round(limits - step, places))
