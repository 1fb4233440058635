"""Functions on dates, which are days since 1970."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Array
from engine.data.reading.cells.dates import drawable
from engine.data.steps.formulas.values import ArgumentError, FormulaValue


def _months(days: Array) -> Array:
    """Whole months since 1970."""
    days = drawable(days)
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, dates.astype("datetime64[M]").astype(np.int64))


def _first_day(months: Array) -> Array:
    whole = np.clip(np.nan_to_num(months), -1e6, 1e6).astype(np.int64)
    days = whole.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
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


def part(function: Callable[[Array], Array]) -> Callable[[FormulaValue], FormulaValue]:
    return lambda value: value.like("number", function(value.days()))


def date(years: FormulaValue, months: FormulaValue, days: FormulaValue) -> FormulaValue:
    count = 12 * (np.trunc(years.numbers()) - 1970) + np.trunc(months.numbers()) - 1
    return years.like("date", _first_day(count) + np.trunc(days.numbers()) - 1)


def days_between(end: FormulaValue, start: FormulaValue) -> FormulaValue:
    return end.like("number", np.floor(end.days()) - np.floor(start.days()))


def difference(start: FormulaValue, end: FormulaValue, unit: FormulaValue) -> FormulaValue:
    """Completed years, months or days. Blank where the end is before the start."""
    letter = unit.texts().cells()[0].as_py().upper() if unit.is_constant else ""
    if letter not in ("Y", "M", "D"):
        raise ArgumentError('DATEDIF ends with "Y", "M" or "D", for years, months or days.')
    first, last = np.floor(start.days()), np.floor(end.days())
    result = last - first
    if letter != "D":
        months = _months(last) - _months(first) - np.where(day(last) < day(first), 1, 0)
        result = months // 12 if letter == "Y" else months
    return start.like("number", np.where(last < first, np.nan, result))
