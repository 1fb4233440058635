"""Every way in which each text can be a number. Which way is meant is for the caller to decide."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.reading.cells.number_forms import NumberForm, number_form, plain_letters
from engine.data.reading.cells.shapes import LONGEST, ZERO, ShapeGroup, Shapes

_LARGEST = 1e100
_NO_FORM = NumberForm()


@dataclass(frozen=True)
class NumberCells:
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
        for alike in shapes.groups([form is not None for form in forms]):
            form = by_shape[alike.shape] or _NO_FORM
            units[alike.shape] = _unit(alike, form)
            for mark in form.marks if durations or not form.clock else "":
                values[mark][alike.positions] = _values(alike, form, mark)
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
        """The texts that prove this mark, as 2,5 proves the comma."""
        return ~np.isnan(self.values(mark)) & np.isnan(self.values(other_mark(mark)))

    @property
    def two_ways(self) -> Array:
        """The texts whose value depends on the mark, as that of 1.250 does."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    def where(self, of_shapes: list[bool]) -> Array:
        """Something that is known for each shape, for each text."""
        return np.array(of_shapes, bool)[self.shape]


def other_mark(mark: str) -> str:
    return "." if mark == "," else ","


def plain_numbers(texts: pa.Array) -> Array | None:
    """The values, if all the texts are written just as a program would write them."""
    with suppress(pa.ArrowInvalid):
        values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return None if (np.abs(values) >= _LARGEST).any() else values
    return None


def bounded(values: Array) -> Array:
    """Without numbers so large that they can only be codes, such as 12E345."""
    size = np.abs(values)
    return np.where((size < _LARGEST) | (size == np.inf), values, np.nan)


def _unit(alike: ShapeGroup, form: NumberForm) -> str:
    """With the 2 of m2, which the shape has lost."""
    if "0" not in form.unit:
        return form.unit
    tail = alike.letters[0].tobytes().decode()[form.digits[1] :]
    powers = iter(re.findall(r"(?<=m)[\d²³]", tail))
    return re.sub("0", lambda _: next(powers, ""), form.unit)


def _values(alike: ShapeGroup, form: NumberForm, mark: str) -> Array | float:
    sign = -1.0 if form.negative else 1.0
    if form.constant is not None:
        return sign * form.constant
    if form.clock:
        parts = zip(form.clock, (3600, 60, 1), strict=False)
        return sign * sum(alike.whole(*span) * float(seconds) for span, seconds in parts) / 3600
    start, stop = form.digits
    written = plain_letters(alike.shape)[start:stop]
    kept = [place for place, letter in enumerate(written) if letter in f"0eE+-{mark}"]
    offsets = [len(alike.shape[: start + place].encode()) for place in kept]
    letters = np.ascontiguousarray(alike.letters[:, offsets])
    if mark in written:
        letters[:, kept.index(written.index(mark))] = ord(".")
    with np.errstate(over="ignore"):
        values = sign * letters.view(f"S{len(kept)}")[:, 0].astype(float)
    if len(kept) < len(written):
        values[letters[:, 0] == ZERO] = np.nan  # No thousands mark follows a leading zero.
    values[np.isinf(values)] = np.nan
    if form.bound in ("<", ">"):
        values = _beyond(values, form.bound, len(written.partition(mark)[2]))
    return np.round(bounded(values) * 10**form.power, 6) if form.power else values


def _beyond(limits: Array, bound: str, places: int) -> Array:
    """Half of a detection limit stands in for a value below it. Otherwise, the next value does."""
    step = 10.0**-places
    if bound == ">":
        return np.round(limits + step, places)
    return np.where(limits > 0, limits / 2, np.round(limits - step, places))
