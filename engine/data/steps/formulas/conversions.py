"""The functions by which a settled formula says how each value is read. No user types them.

Each takes a value that has its type already, since a model may be given a column in the kind that
the user chose for it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow.compute as pc

from engine.data.reading.cells.dates import DateCells, Order, days_from_numbers
from engine.data.steps.formulas import cells
from engine.data.steps.formulas.values import FormulaValue
from engine.data.texts import Texts, written_texts

NO_NUMBER = -cells.ENDLESS  # What a word counts as where it must equal no number.


def read_number(value: FormulaValue, mark: FormulaValue, unit: FormulaValue) -> FormulaValue:
    return value.like("number", value.numbers(mark.word, unit.word))


def read_number_or_word(value: FormulaValue, *notation: FormulaValue) -> FormulaValue:
    numbers = read_number(value, *notation).numbers()
    return value.like("number", np.where(np.isnan(numbers) & ~value.blank, NO_NUMBER, numbers))


def read_range(
    value: FormulaValue, mark: FormulaValue, unit: FormulaValue, *forms: FormulaValue
) -> FormulaValue:
    """Read '3+' as all numbers from 3 up, which is enough to answer most comparisons."""
    texts = value.words()
    ends = cells.ranges(texts.distinct, mark.word, [form.word for form in forms])
    low, high = (texts.spread(each, np.nan) for each in ends)
    numbers = value.numbers(mark.word, unit.word, required=False)
    if value.type == "text":
        numbers = np.where(np.isnan(low), numbers, np.nan)
    bounds = tuple(np.where(np.isnan(numbers), end, numbers) for end in (low, high))
    return replace(value.like("number", numbers), bounds=(bounds[0], bounds[1]))


def read_time(value: FormulaValue) -> FormulaValue:
    """Read a time as a part of a day. A column of numbers holds its times as hours."""
    if not isinstance(value.data, Texts):
        return value.like("number", value.data / 24)
    return value.like("number", value.data.spread(cells.times(value.data.distinct), np.nan))


def read_date(value: FormulaValue, order: FormulaValue) -> FormulaValue:
    """Read a text in this order of its parts, or a number such as 20240131 or 45322."""
    if value.type == "date" or (value.type == "text" and value.is_constant):
        return value.like("date", value.days())
    if not isinstance(value.data, Texts):
        return value.like("date", days_from_numbers(value.data))
    texts = pc.utf8_trim_whitespace(value.data.distinct)
    days = DateCells.of(texts).days(cast(Order, order.word))
    unread = np.flatnonzero(np.isnan(days))
    if len(unread):
        days[unread] = days_from_numbers(cells.numbers(texts.take(unread), ".", ""))
    return value.like("date", value.usable(value.data.spread(days, np.nan), "a date"))


def read_text(value: FormulaValue) -> FormulaValue:
    return replace(value.like("text", value.texts()), labels=value.labels)


def read_cell(value: FormulaValue) -> FormulaValue:
    """Read a number as it is written, so that codes such as 007 and 401.90 keep their zeros."""
    if value.type == "text" or value.column is None or value.column.written is None:
        return read_text(value)
    texts = written_texts(value.column)
    is_missing = value.blank & texts.spread(cells.are_missing(texts.distinct), True)
    text = Texts(np.where(is_missing, -1, texts.codes), texts.distinct)
    return replace(value.like("text", text), labels=value.labels)


CONVERSIONS: dict[str, Callable[..., FormulaValue]] = {
    "READ.NUMBER": read_number,
    "READ.EITHER": read_number_or_word,
    "READ.RANGE": read_range,
    "READ.TIME": read_time,
    "READ.DATE": read_date,
    "READ.TEXT": read_text,
    "READ.CELL": read_cell,
}
