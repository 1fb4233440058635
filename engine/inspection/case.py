"""One case to ask a model about: typical values or a row, with what the user types over them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset, date_text
from engine.data.problem import Problem
from engine.data.schema import ColumnSchema
from engine.inspection.case_fields import CaseField, CaseFields, one_row
from engine.inspection.explainer import Explainer
from engine.inspection.reasons import cell_text

_REMARKED_ON_HERE = ("out-of-range", "unreadable", "unseen-category")
_FEWEST_ALIKE = 5
_BARE_NUMBER = re.compile(r"[-+\d.,\s]+")


@dataclass(frozen=True, eq=False)
class Case:
    form: CaseFields
    values: tuple[Column, ...]  # Of the form's fields, with one row each.
    cells: tuple[Column, ...]  # The model's inputs, which follow from those.
    troubles: dict[int, str] = field(default_factory=dict)  # With what was typed, by field.

    @classmethod
    def typical(cls, explainer: Explainer, problem: Problem | None = None) -> "Case":
        """A field that is not itself an input takes its value from the model's `problem`."""
        form = CaseFields.of(explainer.model, explainer.columns)
        pairs = zip(explainer.columns, explainer.summaries, strict=True)
        cells = tuple(_cell(schema, each.typical) for schema, each in pairs)
        values = tuple(
            _typical_value(form, each, problem) if each.place is None else cells[each.place]
            for each in form.fields
        )
        made = sorted({place for each in form.fields for place in each.feeds})
        return cls(form, values, _replaced(cells, made, form.made_from(values, made)))

    @classmethod
    def of_row(
        cls,
        explainer: Explainer,
        row: Dataset,
        renamed: Mapping[str, str],
        tables: Mapping[str, Dataset],
    ) -> "Case":
        """`row` is one row of a raw table."""
        form = CaseFields.of(explainer.model, explainer.columns)
        return cls(form, *form.read(row, renamed, tables))

    @property
    def fields(self) -> tuple[CaseField, ...]:
        return self.form.fields

    def is_for(self, explainer: Explainer) -> bool:
        form = CaseFields.of(explainer.model, explainer.columns)
        return (self.form.inputs, self.form.recipe) == (form.inputs, form.recipe)

    def text(self, place: int) -> str:
        return cell_text(self.values[place], 0)

    def input_text(self, place: int) -> str:
        return cell_text(self.cells[place], 0)

    def remark(self, place: int) -> str:
        """Say why the model's answer to this value is not to be trusted, if it is not."""
        return f"{self._strangeness(place)} {self.troubles.get(place, '')}".strip()

    def _strangeness(self, place: int) -> str:
        schema, value = self.fields[place].schema, float(self.values[place].values[0])
        is_input = self.fields[place].place is not None
        if schema.kind == "category" and is_input and value >= len(schema.levels):
            return "The model never saw this value."
        if schema.least is None or schema.most is None or schema.is_ordinary(value):
            return ""
        if schema.bounds[0] <= value <= schema.most:
            return f"Far below any seen but 0 (from about {words.brief(schema.smallest or 0)})."
        show = date_text if schema.kind == "date" else words.brief
        side = "above" if value > schema.most else "below"
        return f"Far {side} any seen ({show(schema.least)} to {show(schema.most)})."

    def with_text(self, place: int, text: str) -> "Case":
        """Set one field from what was typed, and remake the inputs that follow from it."""
        typed = self.fields[place]
        value, trouble = _read(typed.schema, text)
        values, cells = _replaced(self.values, [place], [value]), self.cells
        if typed.place is not None:
            cells = _replaced(cells, [typed.place], [replace(value, name=typed.name)])
        try:
            made = self.form.made_from(values, typed.feeds)
        except InputError as error:
            made = tuple(_cell(self.form.inputs[each], math.nan) for each in typed.feeds)
            trouble = f"What is worked out from it counts as blank. {error}"
        troubles = {at: each for at, each in self.troubles.items() if at != place}
        if trouble:
            troubles[place] = trouble
        return Case(self.form, values, _replaced(cells, typed.feeds, made), troubles)


def _replaced(
    columns: Sequence[Column], places: Sequence[int], new: Sequence[Column]
) -> tuple[Column, ...]:
    by_place = dict(zip(places, new, strict=True))
    return tuple(by_place.get(place, column) for place, column in enumerate(columns))


def _typical_value(form: CaseFields, typed: CaseField, problem: Problem | None) -> Column:
    """Return the median, or the commonest value unless that could be one person's."""
    if problem is None:
        return _cell(typed.schema, math.nan)
    column = form.training_column(typed, problem)
    filled = np.flatnonzero(~column.blank)
    if len(filled) and not column.is_coded:
        middle = filled[np.argsort(column.values[filled])[len(filled) // 2]]
        return column.take(np.array([middle]))
    counts = np.bincount(column.values[filled].astype(int), minlength=1)
    if counts.max() < _FEWEST_ALIKE:
        return _cell(typed.schema, math.nan)
    return _read(typed.schema, column.text(int(np.argmax(column.values == counts.argmax()))))[0]


def _text_cell(name: str, text: str) -> Column:
    import pyarrow as pa

    code = np.array([0 if text.strip() else -1], np.int32)
    return Column(name, "text", code, written=pa.array([text], pa.string()))


def _cell(schema: ColumnSchema, value: float) -> Column:
    if schema.kind == "text":
        return _text_cell(schema.name, "")
    if schema.kind == "category":
        code = np.array([-1 if math.isnan(value) else value], np.int32)
        return Column(schema.name, schema.kind, code, schema.levels)
    return Column(schema.name, schema.kind, np.array([value]))


def _read(schema: ColumnSchema, text: str) -> tuple[Column, str]:
    """Read it as a cell of new data would be read, and return it with any message."""
    from engine.data.reading.conform.table import conform_table

    text = words.printable(text)
    if schema.kind == "text":
        return _text_cell(schema.name, text), ""
    if not text.strip():
        return _cell(schema, math.nan), ""
    if text in schema.levels:
        return _cell(schema, schema.levels.index(text)), ""
    unit = "" if _BARE_NUMBER.fullmatch(text) else schema.notation.unit  # Its field names the unit.
    schema = replace(schema, notation=replace(schema.notation, choice=None, unit=unit))
    reading = conform_table([schema], one_row((_text_cell(schema.name, text),)))
    cell = reading.columns[0]
    messages = [each.message for each in reading.findings if each.code not in _REMARKED_ON_HERE]
    if cell.blank[0] and not messages:
        return cell, f"Not a {schema.kind}, so it counts as blank."
    return cell, " ".join(messages)
