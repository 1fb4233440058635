"""Operators and functions on numbers."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from engine.common.arrays import Array
from engine.data.steps.formulas.values import LARGEST, ArgumentError, FormulaValue

_MOST_EXPONENT = 1000


def elementwise(function: Callable[..., Array]) -> Callable[..., FormulaValue]:
    def apply(*values: FormulaValue) -> FormulaValue:
        return values[0].like("number", function(*(value.numbers() for value in values)))

    return apply


def add(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if left.type == right.type == "date":
        raise ArgumentError(
            "two dates cannot be added. Subtract one from the other for the days between."
        )
    is_date = "date" in (left.type, right.type)
    return left.like("date" if is_date else "number", left.numbers() + right.numbers())


def subtract(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if right.type == "date" or (left.type == "date" and right.type == "text"):
        return left.like("number", left.days() - right.days())
    return left.like("date" if left.type == "date" else "number", left.numbers() - right.numbers())


def power(base: FormulaValue, exponent: FormulaValue) -> FormulaValue:
    bases, exponents = base.numbers(), exponent.numbers()
    # NumPy has 1 for a blank to the power of 0.
    result = np.where(np.isnan(bases + exponents), np.nan, bases**exponents)
    is_huge = exponent.is_constant and (np.abs(exponents) > _MOST_EXPONENT).any()
    if base.context.is_strict and (is_huge or ((np.abs(result) >= LARGEST) & (bases != 0)).any()):
        raise ArgumentError("this power is too large to work out.")
    return base.like("number", result)


def logarithm(values: Array, base: Array | float = 10.0) -> Array:
    return np.log10(values) / np.log10(base)


def rounded(values: Array, digits: Array | float = 0.0) -> Array:
    """Halves go away from zero, as in a spreadsheet, even 2.675, which is stored a little low."""
    scale = 10.0 ** np.clip(np.trunc(digits), -100, 100)
    scaled = np.abs(values) * scale
    nearest = np.sign(values) * np.floor(scaled + 0.5 + 2 * np.spacing(scaled)) / scale
    return np.where(scaled >= 1e14, values, nearest)


def whole(value: FormulaValue) -> FormulaValue:
    return value.like("date" if value.type == "date" else "number", np.floor(value.numbers()))


def extreme(choose: np.ufunc) -> Callable[..., FormulaValue]:
    def apply(*values: FormulaValue) -> FormulaValue:
        _require_several(len(values))
        if any(value.type == "date" for value in values):
            return values[0].like("date", reduce(choose, (value.days() for value in values)))
        return values[0].like("number", reduce(choose, (value.numbers() for value in values)))

    return apply


def total(*numbers: Array) -> Array:
    _require_several(len(numbers))
    return reduce(np.add, numbers)


def average(*numbers: Array) -> Array:
    return total(*numbers) / len(numbers)


def _require_several(count: int) -> None:
    if count < 2:
        raise ArgumentError(
            "a formula sees one row at a time, so this needs two or more values of a row."
        )
