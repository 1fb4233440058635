"""Evaluates a parsed formula for every row of a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset, Kind
from engine.data.kinds import as_kind
from engine.data.names import nearest_name
from engine.data.reading.cells.dates import drawable
from engine.data.steps.formulas.functions import FUNCTIONS, OPERATORS, Apply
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
_NOT_OFFERED = {
    "TODAY": 'it would give another answer each day. Type the date, as "2024-01-31".',
    "NOW": 'it would give another answer each day. Type the date, as "2024-01-31".',
    "IFERROR": "what cannot be worked out is blank, so use IFBLANK.",
    "VLOOKUP": "add the step “Join a file” instead.",
    "XLOOKUP": "add the step “Join a file” instead.",
}


class Evaluator:
    """Evaluates formulas on a dataset. `kinds` are those that the user chose, by column."""

    def __init__(self, dataset: Dataset, kinds: Mapping[str, Kind], is_strict: bool) -> None:
        self._context = Context(dataset, is_strict)
        self._kinds = kinds
        self.inputs: dict[str, FormulaValue] = {}  # The columns read so far, by name.

    def column(self, name: str, tree: Expression) -> Column:
        value, rows = self._value(tree), len(self._context.dataset)
        if value.column is not None:
            return replace(value.column, name=name)
        if value.type == "truth":
            codes = np.broadcast_to(value.texts().codes, rows).astype(np.int32)
            return Column(name, "category", codes, ("False", "True"))
        if not isinstance(value.data, Texts):
            values = np.broadcast_to(value.data, rows) + 0.0
            return Column(name, "date" if value.type == "date" else "number", values)
        texts = Texts(np.broadcast_to(value.data.codes, rows).copy(), value.data.distinct)
        cells = pc.dictionary_encode(texts.cells())
        most = max(_FEW_CATEGORIES, np.count_nonzero(texts.codes >= 0) / 2)
        kind: Kind = "text" if len(cells.dictionary) > most else "category"
        return read_cells(name, cells, kind, self._context.dataset)

    def condition(self, tree: Expression) -> Array:
        """Return 1 where it holds, 0 where it does not, and NaN where that is not known."""
        value = self._value(tree)
        try:
            is_flag = value.type != "number" or np.isin(value.numbers()[~value.blank], (0, 1)).all()
            if value.type == "date" or (self._context.is_strict and not is_flag):
                raise ArgumentError("a condition is needed here, such as [age] >= 65.")
            return np.broadcast_to(value.truths(), len(self._context.dataset))
        except ArgumentError as error:
            raise FormulaError(str(error)) from None

    def _value(self, node: Expression) -> FormulaValue:
        try:
            if isinstance(node, LiteralValue):
                return constant(node.value, self._context)
            if isinstance(node, Reference):
                return self._column_value(node.column)
            assert isinstance(node, Call)
            return _call(_function(node), [self._value(each) for each in node.arguments])
        except ArgumentError as error:
            raise FormulaError(str(error), node.start) from None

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
            retyped = as_kind(column, self._kinds.get(column.name, column.kind), dataset)
            self.inputs[column.name] = of_column(retyped, self._context)
        return self.inputs[column.name]


def _function(call: Call) -> Apply:
    name = call.function
    if name in OPERATORS:
        return OPERATORS[name]
    if name in _NOT_OFFERED:
        raise ArgumentError(f"there is no {name}: {_NOT_OFFERED[name]}")
    if name not in FUNCTIONS:
        advice = "".join(f" Did you mean {each}?" for each in get_close_matches(name, FUNCTIONS, 1))
        raise ArgumentError(f"there is no function {words.quoted(name)}.{advice}")
    if not FUNCTIONS[name].takes(len(call.arguments)):
        raise ArgumentError(f"write it as {FUNCTIONS[name].usage}.")
    return FUNCTIONS[name].apply


def _call(apply: Apply, arguments: list[FormulaValue]) -> FormulaValue:
    """Call a function. What has no answer, such as a division by zero, is blank."""
    with np.errstate(all="ignore"):
        value = apply(*arguments)
    data = value.data
    if not isinstance(data, Texts):
        data = np.where(np.abs(data) < LARGEST, data, np.nan)
        data = drawable(data) if value.type == "date" else data
    return replace(value, data=data, is_constant=all(each.is_constant for each in arguments))
