"""Evaluates a settled formula for every row of a dataset. No row's answer depends on another."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, Notation
from engine.data.names import nearest_name
from engine.data.reading.cells.dates import drawable
from engine.data.steps.categories import categories_of
from engine.data.steps.formulas.conversions import CONVERSIONS
from engine.data.steps.formulas.functions import FUNCTIONS, OPERATORS, require_known
from engine.data.steps.formulas.tree import (
    Call,
    Expression,
    FormulaError,
    LiteralValue,
    Reference,
    column_text,
)
from engine.data.steps.formulas.values import (
    LARGEST,
    ArgumentError,
    Context,
    FormulaValue,
    constant,
    of_column,
)
from engine.data.texts import Texts, read_cells

_FEW_CATEGORIES = 30
_CALLED = OPERATORS | CONVERSIONS | {name: each.apply for name, each in FUNCTIONS.items()}


class Evaluator:
    def __init__(self, dataset: Dataset, is_strict: bool) -> None:
        self._context = Context(dataset, is_strict)
        self.inputs: dict[str, FormulaValue] = {}  # The columns read so far, by name.

    def value(self, node: Expression) -> FormulaValue:
        try:
            if isinstance(node, LiteralValue):
                return constant(node.value, self._context)
            if isinstance(node, Reference):
                return self._column_value(node.column)
            assert isinstance(node, Call)
            if node.function not in CONVERSIONS:
                require_known(node)
            return self.call(node.function, [self.value(each) for each in node.arguments])
        except ArgumentError as error:
            raise FormulaError(str(error), node.start) from None

    def call(self, name: str, arguments: list[FormulaValue]) -> FormulaValue:
        """Call a function. What has no answer, such as a division by zero, is blank."""
        with np.errstate(all="ignore"):
            value = _CALLED[name](*arguments)
        data = value.data
        if not isinstance(data, Texts):
            data = np.where(np.abs(data) < LARGEST, data, np.nan)
            data = drawable(data) if value.type == "date" else data
        return replace(value, data=data, is_constant=all(each.is_constant for each in arguments))

    def _column_value(self, name: str) -> FormulaValue:
        dataset = self._context.dataset
        column = dataset.find(name)
        if column is None:
            nearest = nearest_name(name, [each.name for each in dataset.columns])
            if nearest:
                advice = f"Did you mean {column_text(nearest)}?"
            else:
                names = words.listed(column_text(each.name) for each in dataset.columns)
                advice = f"The columns are {names}. Text goes in quotation marks."
            raise ArgumentError(f"there is no column {words.quoted(name)}. {advice}")
        if column.name not in self.inputs:
            self.inputs[column.name] = of_column(column, self._context)
        return self.inputs[column.name]


def as_column(name: str, value: FormulaValue, unit: str = "") -> Column:
    dataset = value.context.dataset
    rows = len(dataset)
    if value.column is not None:
        return replace(value.column, name=name)
    if value.type == "truth":
        codes = np.broadcast_to(value.texts().codes, rows).astype(np.int32)
        return Column(name, "category", codes, ("False", "True"))
    if not isinstance(value.data, Texts):
        values = np.broadcast_to(value.data, rows) + 0.0
        if value.type == "date":
            return Column(name, "date", values)
        return Column(name, "number", values, notation=Notation(unit))
    texts = Texts(np.broadcast_to(value.data.codes, rows).copy(), value.data.distinct)
    cells = pc.dictionary_encode(texts.cells())
    if len(cells.dictionary) > max(_FEW_CATEGORIES, np.count_nonzero(texts.codes >= 0) / 2):
        column = read_cells(name, cells, "text", dataset)
    else:
        column = categories_of(name, cells, dataset)
    return replace(column, notation=Notation(labels=value.labels))


def as_condition(value: FormulaValue) -> Array:
    """Return 1 where it holds, 0 where it does not, and NaN where that is not known."""
    try:
        is_flag = value.type != "number" or np.isin(value.numbers()[~value.blank], (0, 1)).all()
        if value.type == "date" or (value.context.is_strict and not is_flag):
            raise ArgumentError("a condition is needed here, such as [age] >= 65.")
        return np.broadcast_to(value.truths(), len(value.context.dataset))
    except ArgumentError as error:
        raise FormulaError(str(error)) from None
