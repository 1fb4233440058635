"""Comparisons and choices. A blank is 'not known': OR(TRUE, blank) is TRUE all the same."""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.steps.formulas.values import FormulaValue, ValueType
from engine.data.texts import Texts, keys, positions_in

_LAST_DIGIT = 5e-16  # So that 0.1 + 0.2 = 0.3.


def _sign(left: Array, right: Array) -> Array:
    difference = left - right
    is_rounding = np.abs(difference) <= _LAST_DIGIT * np.abs(left)
    return np.where(is_rounding, 0.0, np.sign(difference))


def _text_order(left: Texts, right: Texts) -> Array:
    both = keys(pa.concat_arrays([left.distinct, right.distinct]))
    ranks = pc.rank(both, tiebreaker="dense").to_numpy().astype(float)
    count = len(left.distinct)
    return np.sign(left.spread(ranks[:count], np.nan) - right.spread(ranks[count:], np.nan))


def _order(left: FormulaValue, right: FormulaValue) -> Array:
    """Return -1, 0 or 1 for each row. A date typed without a time stands for its whole day."""
    if "date" in (left.type, right.type):
        first, second = left.days(), right.days()
        if any(side.is_constant and side.days()[0] % 1 == 0 for side in (left, right)):
            return np.sign(np.floor(first) - np.floor(second))
        return _sign(first, second)
    if left.type == right.type == "text":
        return _text_order(left.texts(), right.texts())
    return _sign(left.numbers(), right.numbers())


def comparison(test: np.ufunc) -> Callable[[FormulaValue, FormulaValue], FormulaValue]:
    def compare(left: FormulaValue, right: FormulaValue) -> FormulaValue:
        order = _order(left, right)
        return left.like("truth", np.where(np.isnan(order), np.nan, test(order, 0)))

    return compare


def equal(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if left.is_nothing or right.is_nothing:
        return left.like("truth", (left.blank & right.blank).astype(float))
    types = {left.type, right.type}
    if types == {"text"}:
        same = _same_text(left.texts(), right.texts())
    elif "text" in types and "date" not in types:
        # A typed word must be a number to equal one, but a column may hold words among its numbers.
        first, second = (side.numbers(required=side.is_constant) for side in (left, right))
        if np.isnan(first + second).all():
            first, second = left.numbers(), right.numbers()
        same = _sign(first, second) == 0
    else:
        same = _order(left, right) == 0
    return left.like("truth", np.where(left.blank | right.blank, np.nan, same))


def _same_text(left: Texts, right: Texts) -> Array:
    right_keys = keys(right.distinct)
    own = right.spread(positions_in(right_keys, right_keys), -1)
    return left.spread(positions_in(keys(left.distinct), right_keys), -1) == own


def unequal(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    return negation(equal(left, right))


def one_of(value: FormulaValue, *options: FormulaValue) -> FormulaValue:
    wanted = [o.texts().cells()[0].as_py() for o in options if o.is_constant and o.type == "text"]
    by_name = len(wanted) == len(options) and value.type in ("text", "number")
    if by_name and value.type == "number":  # As classes, 1.1 and 1.10 are two.
        by_name = set(wanted) <= {"", *value.texts().distinct.to_pylist()}
    if not by_name:
        return any_of(*(equal(value, option) for option in options))
    of_blank = 1.0 if "" in wanted else np.nan
    return value.like("truth", np.where(value.blank, of_blank, value.texts().among(wanted) >= 0))


def negation(value: FormulaValue) -> FormulaValue:
    return value.like("truth", 1 - value.truths())


def is_blank(value: FormulaValue) -> FormulaValue:
    return value.like("truth", value.blank.astype(float))


def _combined(choose: np.ufunc, values: tuple[FormulaValue, ...]) -> FormulaValue:
    """Combine conditions, with a blank as halfway between FALSE and TRUE."""
    result = reduce(choose, (np.nan_to_num(value.truths(), nan=0.5) for value in values))
    return values[0].like("truth", np.where(result == 0.5, np.nan, result))


def all_of(*values: FormulaValue) -> FormulaValue:
    return _combined(np.minimum, values)


def any_of(*values: FormulaValue) -> FormulaValue:
    return _combined(np.maximum, values)


def choice(
    condition: FormulaValue, when_true: FormulaValue, when_false: FormulaValue | None = None
) -> FormulaValue:
    holds = condition.truths()
    if when_false is None:
        when_false = condition.like(when_true.type, _no_value(when_true.type))
    types = {each.type for each in (when_true, when_false) if not each.is_nothing}
    if "text" in types or not types or ("date" in types and len(types) > 1):
        first, second = when_true.texts(), when_false.texts()
        moved = np.where(second.codes < 0, -1, second.codes + len(first.distinct))
        codes = np.where(np.isnan(holds), -1, np.where(holds == 1, first.codes, moved))
        distinct = pa.concat_arrays([first.distinct, second.distinct])
        return condition.like("text", Texts(codes, distinct))
    chosen = np.where(holds == 1, when_true.numbers(), when_false.numbers())
    kind = types.pop() if len(types) == 1 else "number"
    return condition.like(kind, np.where(np.isnan(holds), np.nan, chosen))


def _no_value(kind: ValueType) -> Array | Texts:
    if kind == "text":
        return Texts(np.full(1, -1), pa.array([], pa.string()))
    return np.full(1, np.nan)


def otherwise(value: FormulaValue, fallback: FormulaValue) -> FormulaValue:
    return choice(is_blank(value), fallback, value)
