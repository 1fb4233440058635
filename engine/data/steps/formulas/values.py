"""What a part of a formula comes to, for all rows at once, and how one type becomes another."""

import datetime
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column, Dataset
from engine.data.names import NO_WORDS, YES_WORDS
from engine.data.steps.formulas import cells, rounding
from engine.data.texts import Texts, number_texts, strings, texts_of, written_texts

ValueType = Literal["number", "date", "truth", "text"]
LARGEST = 1e100
_YES = (*sorted(YES_WORDS), "1")
_NO = (*sorted(NO_WORDS), "0")
_EPOCH = datetime.datetime(1970, 1, 1)


class ArgumentError(Exception):
    """A function cannot take what it was given. The evaluation adds the place."""


@dataclass(frozen=True)
class Context:
    dataset: Dataset
    # On new data, a column of which no cell can be used is blank, where in training it is an error.
    is_strict: bool = True


@dataclass(frozen=True, eq=False)
class FormulaValue:
    """A value for each row, or a single one for all. In `data`, NaN is a blank and TRUE is 1."""

    type: ValueType
    data: Array | Texts
    context: Context
    column: Column | None = None  # If it is one, and nothing more.
    is_constant: bool = False
    labels: tuple[tuple[float, str], ...] = ()  # The codes and names of a labelled scale.
    bounds: tuple[Array, Array] | None = None  # Of numbers, some of which are only ranges.

    def like(self, kind: ValueType, data: Array | Texts) -> "FormulaValue":
        return FormulaValue(kind, data, self.context)

    @property
    def blank(self) -> Array:
        if isinstance(self.data, Texts):
            empty = pc.equal(self.data.distinct, "").to_numpy(zero_copy_only=False)
            return self.data.spread(empty, True)
        return np.isnan(self.data)

    @property
    def is_nothing(self) -> bool:
        """Whether it is the "" of a formula, which stands for a blank of any type."""
        return self.is_constant and self.type == "text" and bool(self.blank.all())

    @property
    def word(self) -> str:
        """The text of a constant."""
        return str(self.texts().cells()[0].as_py())

    def words(self) -> Texts:
        """Return its texts or, of a column of numbers, its cells as they are written."""
        if self.type == "number" and self.column is not None:
            return written_texts(self.column)
        return self.texts()

    def texts(self) -> Texts:
        if isinstance(self.data, Texts):
            return self.data
        if self.type == "truth":
            return Texts(np.nan_to_num(self.data, nan=-1).astype(int), strings(["False", "True"]))
        if self.type == "date":
            return number_texts(self.data, "date")
        texts = number_texts(rounding.fifteen_digits(self.data))
        if not self.labels:
            return texts
        names = {words.number(code): label for code, label in self.labels}
        return Texts(texts.codes, strings([names.get(t, t) for t in texts.distinct.to_pylist()]))

    def numbers(self, mark: str = ".", unit: str = "", required: bool = True) -> Array:
        """A date is a spreadsheet's day number, a label is its code, and yes is 1."""
        if not isinstance(self.data, Texts):
            return self.data + SPREADSHEET_DAY_OF_1970 if self.type == "date" else self.data
        numbers = self.data.spread(cells.numbers(self.data.distinct, mark, unit), np.nan)
        if self.labels:
            place = self.data.among([label for _, label in self.labels])
            numbers = np.where(place < 0, numbers, np.array([c for c, _ in self.labels])[place])
        answers = _answers(self.data)
        if required and not self._is_yes_or_no(answers):
            self.usable(numbers, "a number")
        return np.where(np.isnan(numbers), answers, numbers)

    def days(self) -> Array:
        if self.type == "date" and not isinstance(self.data, Texts):
            return self.data
        if not isinstance(self.data, Texts):
            return self.data - SPREADSHEET_DAY_OF_1970
        if self.is_constant and not self.is_nothing:
            return np.array([_typed_date(self.word, self.context.is_strict)])
        return self.usable(np.full(len(self.data.codes), np.nan), "a date")

    def truths(self) -> Array:
        if isinstance(self.data, Texts):
            answers = _answers(self.data)
            if not self._is_yes_or_no(answers):
                self.usable(np.full(1, np.nan), "a condition, such as [age] >= 65,")
            return answers
        return np.where(np.isnan(self.data), np.nan, self.data != 0)

    def _is_yes_or_no(self, answers: Array) -> bool:
        """Accept an odd 'maybe' beside yes and no, but do not take the F beside M for FALSE."""
        has_both = (answers == 0).any() and (answers == 1).any()
        return bool(has_both or not np.isnan(answers[~self.blank]).any())

    def usable(self, converted: Array, wanted: str) -> Array:
        """Return its converted values, but refuse in training if not one could be converted."""
        if not self.context.is_strict or not np.isnan(converted).all() or self.blank.all():
            return converted
        texts = self.texts()
        example = words.quoted(texts.distinct[texts.codes[np.argmin(self.blank)]].as_py()[:40])
        if self.column is None:
            raise ArgumentError(f"{wanted} is needed here, and {example} is text.")
        name = words.quoted(self.column.name)
        raise ArgumentError(f"{wanted} is needed here, and {name} holds text such as {example}.")


def _answers(texts: Texts) -> Array:
    """Read yes as 1, no as 0, and any other text as NaN."""
    place = texts.among((*_YES, *_NO))
    return np.where(place < 0, np.nan, place < len(_YES))


def _typed_date(text: str, is_strict: bool) -> float:
    try:
        moment = datetime.datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        if not is_strict:
            return np.nan
        raise ArgumentError(
            f'{words.quoted(text)} must be a date written as "2024-01-31".'
        ) from None
    return (moment - _EPOCH) / datetime.timedelta(days=1)


def constant(value: bool | float | str, context: Context) -> FormulaValue:
    if isinstance(value, str):
        return FormulaValue(
            "text", Texts(np.zeros(1, int), strings([value])), context, is_constant=True
        )
    if abs(value) >= LARGEST:
        raise ArgumentError("this number is too large.")
    kind: ValueType = "truth" if isinstance(value, bool) else "number"
    return FormulaValue(kind, np.array([float(value)]), context, is_constant=True)


def of_column(column: Column, context: Context) -> FormulaValue:
    labels = column.notation.labels
    if column.is_coded:
        return FormulaValue("text", texts_of(column), context, column, labels=labels)
    kind: ValueType = "date" if column.kind == "date" else "number"
    return FormulaValue(kind, column.values, context, column, labels=labels)
