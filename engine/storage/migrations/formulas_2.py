"""Formulas, filters, cuts, recodes and blanks as format 2 stored and applied them."""

from collections.abc import Callable

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.data.steps.base import ReplacingStep, Step
from engine.data.steps.cut import Cut
from engine.data.steps.formula import ExpressionStep
from engine.data.steps.formulas.tree import Call, Expression, LiteralValue, Reference, walk
from engine.data.steps.stage import Stage, StepContext
from engine.storage.archive import Json

_UNSETTLED_VALUES: Json = {"are_codes": None, "exact_values": [], "number_mark": ""}
_NEW_FIELDS: dict[str, Json] = {
    **{tag: {"settled": ""} for tag in ("formula", "where", "cut")},
    **dict.fromkeys(("recode", "blank"), _UNSETTLED_VALUES),
}
_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=", "ONEOF")
_LOGIC = ("AND", "OR", "NOT", "ISBLANK")
_ARITHMETIC = ("+", "-", "*", "/", "%", "ABS", "NEGATE", "SQRT", "EXP", "LN", "LOG10")
_ARITHMETIC_OF_SEVERAL = ("MIN", "MAX", "SUM", "AVERAGE")
_OF_DATES = ("YEAR", "MONTH", "DAY", "WEEKDAY", "HOUR", "DAYS", "DATEDIF")
_OF_TEXT = ("&", "CONCAT", "CONCATENATE", "UPPER", "LOWER", "TRIM", "SUBSTITUTE")
_PARTS_OF_TEXT = ("LEFT", "RIGHT", "MID")
_SMALL_POWERS = (LiteralValue(2.0), LiteralValue(3.0))
_NEAR = 1e-7
Lookup = Callable[[str], Column | ColumnSchema | None]


def upgrade(step: Json) -> Json:
    """Return a stored step with the fields that format 3 gave it."""
    return _NEW_FIELDS.get(step["step"], {}) | step


def may_differ(step: Step, before: Stage) -> bool:
    """Tell whether the step may give other values on this table than it did in format 2."""
    find = before.dataset.find
    if isinstance(step, Cut) and (column := find(step.column)) and column.kind == "number":
        is_made = any(column.name in each.step.makes for each in before.outcomes)
        gaps = (np.abs(column.values - edge) for edge in step.edges)
        is_close = any(((gap < _NEAR) & (is_made | (gap > 0))).any() for gap in gaps)
        return is_close or (column.written is not None and bool(column.blank.any()))
    if not isinstance(step, ExpressionStep):
        return may_differ_by_kinds(step, find)
    try:
        worked = step.work_out(before, StepContext(is_strict=False))
    except InputError:
        return True
    is_reread = any(each.topic in ("packed", "ranges", "time", "hours") for each in worked.readings)
    return is_reread or has_percentages(step, find) or may_differ_by_kinds(step, find)


def has_percentages(step: Step, find: Lookup) -> bool:
    return any(column and column.notation.unit == "%" for column in map(find, step.reads))


def may_differ_by_kinds(step: Step, find: Lookup) -> bool:
    """Tell the same from the kinds of the columns alone, which is all that a model has."""
    if isinstance(step, ExpressionStep):
        return not step.reads or _unchanged_type(step.typed_tree, find) is None
    columns = [column for column in map(find, step.reads) if column]
    if isinstance(step, Cut):
        return any(column.kind != "number" for column in columns)
    if isinstance(step, ReplacingStep):
        return any(column.kind == "date" or column.notation.labels for column in columns)
    return False


def _unchanged_type(tree: Expression, find: Lookup) -> str | None:
    """Return the type of a formula that surely gives what it gave, or else None."""
    if isinstance(tree, LiteralValue):
        return "text" if isinstance(tree.value, str) else "number"
    if isinstance(tree, Reference):
        column = find(tree.column)
        if column is None:
            return None
        return "text" if column.kind == "category" else column.kind
    assert isinstance(tree, Call)
    name, types = tree.function, [_unchanged_type(each, find) for each in tree.arguments]
    if None in types:
        return None
    pairs = list(zip(tree.arguments, types, strict=True))
    given = {kind for each, kind in pairs if each != LiteralValue("")}
    varying = {kind for each, kind in pairs if not isinstance(each, LiteralValue)}
    if name in _COMPARISONS:
        is_plain = varying == {"date"} or (given == {"text"} and name in ("=", "<>", "ONEOF"))
        is_plain |= varying == {"number"} and not any(map(_is_rounded, tree.arguments))
        return "number" if is_plain else None
    if name in ("IF", "IFBLANK"):
        options = {kind for each, kind in pairs[name == "IF" :] if each != LiteralValue("")}
        return options.pop() if len(options) == 1 else None
    is_whole_power = name in ("^", "POWER") and tree.arguments[-1] in _SMALL_POWERS
    if name in _LOGIC or (name in _OF_DATES and varying == {"date"}):
        return "number"
    if given == {"number"} and (name in (*_ARITHMETIC, *_ARITHMETIC_OF_SEVERAL) or is_whole_power):
        return "number"
    if name == "-" and given == {"date"}:
        return "number"
    if given == {"text"} and name in (*_OF_TEXT, "CONTAINS", "FIND", "LEN"):
        return "text" if name in _OF_TEXT else "number"
    return "text" if name in _PARTS_OF_TEXT and varying == {"text"} else None


def _is_rounded(tree: Expression) -> bool:
    """Return whether it does arithmetic, whose last digits could tip a comparison."""
    exact = (*_OF_DATES, "LEN", "FIND", "IFBLANK")
    return any(isinstance(node, Call) and node.function not in exact for node, _ in walk(tree))
