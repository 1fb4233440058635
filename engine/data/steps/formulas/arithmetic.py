"""Operators and functions on numbers, and on dates, which are days since 1970."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from engine.common.arrays import Array
from engine.data.reading.cells.dates import drawable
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
    """Round halves away from zero as a spreadsheet does, even 2.675, which is stored low."""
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


def _months(days: Array) -> Array:
    """Return whole months since 1970."""
    days = drawable(days)
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, dates.astype("datetime64[M]").astype(np.int64))


def _first_day(months: Array) -> Array:
    count = np.clip(np.nan_to_num(months), -1e6, 1e6).astype(np.int64)
    days = count.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return np.where(np.isnan(months), np.nan, days)


def year(days: Array) -> Array:
    return 1970 + _months(days) // 12


def month(days: Array) -> Array:
    return _months(days) % 12 + 1


def day(days: Array) -> Array:
    return np.floor(days) - _first_day(_months(days)) + 1


def weekday(days: Array) -> Array:
    return (np.floor(days) + 4) % 7 + 1


def hour(days: Array) -> Array:
    return np.round(days * 86400) // 3600 % 24


def date_part(function: Callable[[Array], Array]) -> Callable[[FormulaValue], FormulaValue]:
    return lambda value: value.like("number", function(value.days()))


def date(years: FormulaValue, months: FormulaValue, days: FormulaValue) -> FormulaValue:
    count = 12 * (np.trunc(years.numbers()) - 1970) + np.trunc(months.numbers()) - 1
    return years.like("date", _first_day(count) + np.trunc(days.numbers()) - 1)


def days_between(end: FormulaValue, start: FormulaValue) -> FormulaValue:
    return end.like("number", np.floor(end.days()) - np.floor(start.days()))


def date_difference(start: FormulaValue, end: FormulaValue, unit: FormulaValue) -> FormulaValue:
    """Count completed years, months or days. It is blank where the end is before the start."""
    letter = unit.texts().cells()[0].as_py().upper() if unit.is_constant else ""
    if letter not in ("Y", "M", "D"):
        raise ArgumentError('DATEDIF ends with "Y", "M" or "D", for years, months or days.')
    first, last = np.floor(start.days()), np.floor(end.days())
    result = last - first
    if letter != "D":
        months = _months(last) - _months(first) - np.where(day(last) < day(first), 1, 0)
        result = months // 12 if letter == "Y" else months
    return start.like("number", np.where(last < first, np.nan, result))
