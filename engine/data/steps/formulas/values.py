"""What a part of a formula comes to, for all rows at once, and how one type becomes another."""

import datetime
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column, Dataset, Kind
from engine.data.kinds import as_kind
from engine.data.names import NO_WORDS, YES_WORDS
from engine.data.texts import Texts, number_texts, read_cells, strings, texts_of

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

    def texts(self) -> Texts:
        if isinstance(self.data, Texts):
            return self.data
        if self.type == "truth":
            return Texts(np.nan_to_num(self.data, nan=-1).astype(int), strings(["False", "True"]))
        if self.column is not None and self.column.written is not None and self.type == "number":
            # As categories, codes such as 007 keep their zeros.
            return texts_of(as_kind(self.column, "category", self.context.dataset))
        return number_texts(self.data, "date" if self.type == "date" else "number")

    def numbers(self, required: bool = True) -> Array:
        if not isinstance(self.data, Texts):
            return self.data
        numbers = self._read_as("number")
        answers = _answers(self.data)
        if required and not self._is_yes_or_no(answers):
            self._usable(numbers, "a number")
        return np.where(np.isnan(numbers), answers, numbers)

    def days(self) -> Array:
        if self.type == "date" and not isinstance(self.data, Texts):
            return self.data
        if not isinstance(self.data, Texts):
            return self.data - SPREADSHEET_DAY_OF_1970
        if self.is_constant and not self.is_nothing:
            return np.array([_typed_date(self.data.cells()[0].as_py())])
        return self._usable(self._read_as("date"), "a date")

    def truths(self) -> Array:
        if isinstance(self.data, Texts):
            answers = _answers(self.data)
            if not self._is_yes_or_no(answers):
                self._usable(np.full(1, np.nan), "a condition, such as [age] >= 65,")
            return answers
        return np.where(np.isnan(self.data), np.nan, self.data != 0)

    def _is_yes_or_no(self, answers: Array) -> bool:
        """Accept an odd 'maybe' beside yes and no, but do not take the F beside M for FALSE."""
        has_both = (answers == 0).any() and (answers == 1).any()
        return bool(has_both or not np.isnan(answers[~self.blank]).any())

    def _read_as(self, kind: Kind) -> Array:
        dataset, texts = self.context.dataset, self.texts()
        if self.column is not None:
            return as_kind(self.column, kind, dataset).values
        return texts.spread(read_cells("", texts.distinct, kind, dataset).values, np.nan)

    def _usable(self, converted: Array, wanted: str) -> Array:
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


def _typed_date(text: str) -> float:
    try:
        moment = datetime.datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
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
    if column.is_coded:
        return FormulaValue("text", texts_of(column), context, column)
    return FormulaValue(
        "date" if column.kind == "date" else "number", column.values, context, column
    )
