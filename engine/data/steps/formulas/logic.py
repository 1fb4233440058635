"""Comparisons and choices. A blank is 'not known': OR(TRUE, blank) is TRUE all the same."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.steps.formulas.rounding import sign_of_lead
from engine.data.steps.formulas.values import FormulaValue, ValueType
from engine.data.texts import Texts, keys, positions_in


def _text_order(left: Texts, right: Texts) -> Array:
    both = keys(pa.concat_arrays([left.distinct, right.distinct]))
    ranks = pc.rank(both, tiebreaker="dense").to_numpy().astype(float)
    count = len(left.distinct)
    return np.sign(left.spread(ranks[:count], np.nan) - right.spread(ranks[count:], np.nan))


def is_whole_day(value: FormulaValue) -> bool:
    """Return whether it is a date typed without a time, which stands for its whole day."""
    return value.is_constant and bool(value.days()[0] % 1 == 0)


def _order(left: FormulaValue, right: FormulaValue) -> Array:
    """Return -1, 0 or 1 for each row."""
    if "date" in (left.type, right.type):
        first, second = left.days(), right.days()
        if is_whole_day(left) or is_whole_day(right):
            return np.sign(np.floor(first) - np.floor(second))
        return sign_of_lead(first, second)
    if left.type == right.type == "text":
        return _text_order(left.texts(), right.texts())
    return sign_of_lead(left.numbers(), right.numbers())


def comparison(test: np.ufunc) -> Callable[[FormulaValue, FormulaValue], FormulaValue]:
    """Compare by size. With a range, the answer is known only if it holds for all of the range."""

    def answer(order: Array) -> Array:
        return np.where(np.isnan(order), np.nan, test(order, 0))

    def compare(left: FormulaValue, right: FormulaValue) -> FormulaValue:
        if not left.bounds and not right.bounds:
            return left.like("truth", answer(_order(left, right)))
        low, high = left.bounds or (left.numbers(),) * 2
        other_low, other_high = right.bounds or (right.numbers(),) * 2
        least, most = answer(sign_of_lead(low, other_high)), answer(sign_of_lead(high, other_low))
        return left.like("truth", np.where(least == most, least, np.nan))

    return compare


def equal(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    if left.is_nothing or right.is_nothing:
        return left.like("truth", (left.blank & right.blank).astype(float))
    if left.type == right.type == "text":
        same = _same_text(left.texts(), right.texts(), keys)
    else:
        same = _order(left, right) == 0
    return left.like("truth", np.where(left.blank | right.blank, np.nan, same))


def _same_text(left: Texts, right: Texts, key: Callable[[pa.Array], pa.Array]) -> Array:
    right_keys = key(right.distinct)
    own = right.spread(positions_in(right_keys, right_keys), -1)
    return left.spread(positions_in(key(left.distinct), right_keys), -1) == own


def match_loosely(left: FormulaValue, right: FormulaValue) -> bool:
    """Return whether any two texts are equal here that a spreadsheet would tell apart."""
    ours, theirs = (_same_text(left.texts(), right.texts(), key) for key in (keys, pc.utf8_lower))
    return bool((ours & ~theirs & ~left.blank).any())


def unequal(left: FormulaValue, right: FormulaValue) -> FormulaValue:
    return negation(equal(left, right))


def are_names(value: FormulaValue, *options: FormulaValue) -> bool:
    """Return whether text is looked for among typed texts."""
    return value.type == "text" and all(
        each.is_constant and each.type == "text" for each in options
    )


def one_of(value: FormulaValue, *options: FormulaValue) -> FormulaValue:
    if not are_names(value, *options):
        return any_of(*(equal(value, option) for option in options))
    wanted = [option.word for option in options]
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
        labels = when_true.labels or when_false.labels
        return replace(condition.like("text", Texts(codes, distinct)), labels=labels)
    kind = types.pop() if len(types) == 1 else "number"
    read = FormulaValue.days if kind == "date" else FormulaValue.numbers
    chosen = np.where(holds == 1, read(when_true), read(when_false))
    return condition.like(kind, np.where(np.isnan(holds), np.nan, chosen))


def _no_value(kind: ValueType) -> Array | Texts:
    if kind == "text":
        return Texts(np.full(1, -1), pa.array([], pa.string()))
    return np.full(1, np.nan)


def otherwise(value: FormulaValue, fallback: FormulaValue) -> FormulaValue:
    return choice(is_blank(value), fallback, value)
