"""A program is a graph of nodes, with no cycles. Each is an operation on the results of others.

The SQL, the workbook and the page each write the same operations, whose meanings are here. None is
a blank, and TRUE is 1. An operation on a blank, or with no answer, gives a blank.
"""

import datetime
import math
import operator
import re
from collections.abc import Callable, Sequence

from engine.common import words

Plain = float | str | None
_EPOCH = datetime.datetime(1970, 1, 1)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def _moment(days: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(days=math.floor(days))


def _days(moment: datetime.datetime) -> float:
    return (moment - _EPOCH) / datetime.timedelta(days=1)


def _first_day(months: float) -> float:
    """Return the first day of the month that is so many after January 1970."""
    years, month = divmod(int(months), 12)
    return _days(datetime.datetime(1970 + years, month + 1, 1))


def _read_date(text: str) -> float | None:
    if not _DATE.match(text):
        return None
    return _days(datetime.datetime.fromisoformat(text[:19]).replace(tzinfo=None))


def _ramp(value: float, start: float, middle: float, end: float) -> float:
    if value <= start:
        return 0.0
    if value < middle:
        return (value - start) ** 2 / ((middle - start) * (end - start))
    if value < end:
        return 1 - (end - value) ** 2 / ((end - middle) * (end - start))
    return 1.0


def _dot(*values: float) -> float:
    half = len(values) // 2
    return sum(map(operator.mul, values[:half], values[half:]))


_OPERATIONS: dict[str, Callable[..., Plain]] = {
    "named": lambda value: value,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "power": math.pow,
    "abs": abs,
    "floor": math.floor,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log10": math.log10,
    "min": min,
    "max": max,
    "sum": lambda *values: sum(values),
    "dot": _dot,
    "ramp": _ramp,
    # These four take so narrow a range that SQL can do them by arithmetic alone.
    "decay": lambda drop: math.exp(-drop),
    "ln share": math.log,
    "sine": lambda turn: math.sin(2 * math.pi * turn),
    "cosine": lambda turn: math.cos(2 * math.pi * turn),
    "same": operator.eq,
    "before": operator.lt,
    "join": lambda *texts: "".join(texts),
    "middle": lambda text, start, count: text[int(start) - 1 : int(start) - 1 + int(count)],
    "length": len,
    "upper": str.upper,
    "lower": str.lower,
    "strip": str.strip,
    "trim": lambda text: " ".join(text.split()),
    "replace": lambda text, old, new: text.replace(old, new) if old else text,
    "find": lambda part, text: text.find(part) + 1 or None,
    "spell": words.number,
    "read number": lambda text: float(text) if _NUMBER.fullmatch(text) else None,
    "read date": _read_date,
    "year": lambda days: _moment(days).year,
    "month": lambda days: _moment(days).month,
    "day": lambda days: _moment(days).day,
    "first day": _first_day,
}


def apply(operation: str, values: Sequence[Plain]) -> Plain:
    match operation, values:
        case "is blank", [value]:
            return float(value is None)
        case "otherwise", [value, fallback]:
            return fallback if value is None else value
        case "if", [condition, first, second]:
            if condition is None:
                return None
            return first if condition else second
    if None in values:
        return None
    try:
        result = _OPERATIONS[operation](*values)
    except (ArithmeticError, ValueError):
        return None
    if result is None or isinstance(result, str):
        return result
    return float(result) if math.isfinite(result) else None
