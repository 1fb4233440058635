"""Operators and functions on numbers, and on dates, which are days since 1970."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from engine.common.arrays import Array
from engine.data.reading.cells.dates import drawable
from engine.data.steps.formulas import rounding
from engine.data.steps.formulas.values import LARGEST, ArgumentError, FormulaValue

_MOST_EXPONENT = 1000


def elementwise(function: Callable[..., Array]) -> Callable[..., FormulaValue]:
    def apply(*values: FormulaValue) -> FormulaValue:
        return values[0].like("number", function(*(value.numbers() for value in values)))

    return apply


def add(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if left.type == right.type == "date" and left.context.is_strict:
        raise ArgumentError(
            "two dates cannot be added. Subtract one from the other for the days between."
        )
    if "date" not in (left.type, right.type):
        return left.like("number", _sum((left.numbers(), right.numbers())))
    moment, days = (left, right) if left.type == "date" else (right, left)
    return left.like("date", _sum((moment.days(), days.numbers())))


def subtract(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if right.type == "date":
        return left.like("number", _sum((left.days(), -right.days())))
    if left.type == "date":
        return left.like("date", _sum((left.days(), -right.numbers())))
    return left.like("number", _sum((left.numbers(), -right.numbers())))


def _sum(terms: Sequence[Array]) -> Array:
    return rounding.tidy_sum(reduce(np.add, terms), reduce(np.maximum, map(np.abs, terms)))


def remainder(values: Array, divisor: Array) -> Array:
    return _sum((values, -rounding.floor(values / divisor) * divisor))


def power(base: FormulaValue, exponent: FormulaValue) -> FormulaValue:
    bases, exponents = base.numbers(), exponent.numbers()
    # NumPy has 1 for a blank to the power of 0.
    result = np.where(np.isnan(bases + exponents), np.nan, bases**exponents)
    degree = np.floor(1 / exponents + 0.5)
    is_odd_root = (degree % 2 == 1) & (rounding.sign_of_lead(1 / exponents, degree) == 0)
    if is_odd_root.any():
        result = np.where(is_odd_root & (bases < 0), -(np.abs(bases) ** exponents), result)
    is_huge = exponent.is_constant and (np.abs(exponents) > _MOST_EXPONENT).any()
    if base.context.is_strict and (is_huge or ((np.abs(result) >= LARGEST) & (bases != 0)).any()):
        raise ArgumentError("this power is too large to work out.")
    return base.like("number", result)


def logarithm(values: Array, base: Array | float = 10.0) -> Array:
    return np.where(base > 0, np.log10(values) / np.log10(base), np.nan)


def rounded(values: Array, digits: Array | float = 0.0) -> Array:
    """Round halves away from zero as a spreadsheet does, even 2.675, which is stored low."""
    places = np.clip(np.trunc(digits), -100, 100)
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    scaled = np.abs(values) * up / down
    nearest = np.sign(values) * rounding.floor(scaled + 0.5) * down / up
    return np.where(scaled >= 1e14, values, nearest)


def whole(value: FormulaValue) -> FormulaValue:
    if value.type == "date":
        return value.like("date", rounding.floor(value.days()))
    return value.like("number", rounding.floor(value.numbers()))


def truncated(values: Array) -> Array:
    return np.sign(values) * rounding.floor(np.abs(values))


def extreme(choose: np.ufunc) -> Callable[..., FormulaValue]:
    def apply(*values: FormulaValue) -> FormulaValue:
        _require_several(len(values))
        if any(value.type == "date" for value in values):
            return values[0].like("date", reduce(choose, (value.days() for value in values)))
        return values[0].like("number", reduce(choose, (value.numbers() for value in values)))

    return apply


def total(*numbers: Array) -> Array:
    _require_several(len(numbers))
    return _sum(numbers)


def average(*numbers: Array) -> Array:
    return total(*numbers) / len(numbers)


def count_known(*values: FormulaValue) -> FormulaValue:
    """Count a row's values that are not blank."""
    _require_several(len(values))
    return values[0].like("number", reduce(np.add, (1.0 - value.blank for value in values)))


def of_known(summary: Callable[..., FormulaValue]) -> Callable[..., FormulaValue]:
    """Make a summary of a row's values blank where fewer are known than its first argument."""

    def apply(fewest: FormulaValue, *values: FormulaValue) -> FormulaValue:
        least = fewest.numbers()
        if not fewest.is_constant or least[0] not in range(len(values) + 1):
            raise ArgumentError(
                f"begin with the fewest values that a row must have, from 0 to {len(values)}."
            )
        result = summary(*values)
        is_enough = count_known(*values).numbers() >= least
        return result.like(result.type, np.where(is_enough, result.data, np.nan))  # type: ignore[arg-type]

    return apply


def known_total(*values: FormulaValue) -> FormulaValue:
    return values[0].like("number", _sum([np.nan_to_num(value.numbers()) for value in values]))


def known_average(*values: FormulaValue) -> FormulaValue:
    return values[0].like("number", known_total(*values).numbers() / count_known(*values).numbers())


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


def minute(days: Array) -> Array:
    return np.round(days * 86400) // 60 % 60


def time(hours: Array, minutes: Array, seconds: Array) -> Array:
    total = (hours * 60 + minutes) * 60 + seconds
    return np.where(total < 0, np.nan, total % 86400 / 86400)


def date_part(function: Callable[[Array], Array]) -> Callable[[FormulaValue], FormulaValue]:
    return lambda value: value.like("number", function(value.days()))


def date(years: FormulaValue, months: FormulaValue, days: FormulaValue) -> FormulaValue:
    count = 12 * (truncated(years.numbers()) - 1970) + truncated(months.numbers()) - 1
    return years.like("date", _first_day(count) + truncated(days.numbers()) - 1)


def days_between(end: FormulaValue, start: FormulaValue) -> FormulaValue:
    return end.like("number", np.floor(end.days()) - np.floor(start.days()))


def date_difference(start: FormulaValue, end: FormulaValue, unit: FormulaValue) -> FormulaValue:
    """Count completed years, months or days. It is blank where the end is before the start."""
    letter = unit.word.upper() if unit.is_constant else ""
    if letter not in ("Y", "M", "D"):
        raise ArgumentError('DATEDIF ends with "Y", "M" or "D", for years, months or days.')
    first, last = np.floor(start.days()), np.floor(end.days())
    result = last - first
    if letter != "D":
        months = _months(last) - _months(first) - np.where(day(last) < day(first), 1, 0)
        result = months // 12 if letter == "Y" else months
    return start.like("number", np.where(last < first, np.nan, result))
