"""One case to ask a model about: typical values or a row, with what the user types over them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset, date_text
from engine.data.schema import ColumnSchema
from engine.data.steps.sequence import apply_step
from engine.data.steps.stage import Stage
from engine.inspection.explainer import Explainer
from engine.inspection.reasons import cell_text
from engine.model.recipe import FittedStep

_REMARKED_ON_HERE = ("out-of-range", "unreadable", "unseen-category")
_BARE_NUMBER = re.compile(r"[-+\d.,\s]+")


@dataclass(frozen=True, eq=False)
class Case:
    schemas: tuple[ColumnSchema, ...]
    cells: tuple[Column, ...]  # Of one row each.
    troubles: dict[int, str] = field(default_factory=dict)  # With what was typed, by column.

    @classmethod
    def typical(cls, explainer: Explainer) -> "Case":
        pairs = zip(explainer.columns, explainer.summaries, strict=True)
        return cls(explainer.columns, tuple(_cell(schema, each.typical) for schema, each in pairs))

    @classmethod
    def of_row(cls, explainer: Explainer, inputs: Sequence[Column], row: int) -> "Case":
        return cls(explainer.columns, tuple(each.take(np.array([row])) for each in inputs))

    def text(self, place: int) -> str:
        return cell_text(self.cells[place], 0)

    def remark(self, place: int) -> str:
        """Say why the model's answer to this value is not to be trusted, if it is not."""
        return f"{self._strangeness(place)} {self.troubles.get(place, '')}".strip()

    def _strangeness(self, place: int) -> str:
        schema, value = self.schemas[place], float(self.cells[place].values[0])
        if schema.kind == "category" and value >= len(schema.levels):
            return "The model never saw this value."
        if schema.least is None or schema.most is None or schema.is_ordinary(value):
            return ""
        if schema.bounds[0] <= value <= schema.most:
            return f"Far below any seen but 0 (from about {words.brief(schema.smallest or 0)})."
        show = date_text if schema.kind == "date" else words.brief
        side = "above" if value > schema.most else "below"
        return f"Far {side} any seen ({show(schema.least)} to {show(schema.most)})."

    def with_text(self, place: int, text: str, steps: Sequence[FittedStep] = ()) -> "Case":
        """Set one cell from what was typed, and recompute the columns that steps derive from it."""
        case, changed = self._with(place, text), {self.schemas[place].name}
        places = {schema.name: at for at, schema in enumerate(self.schemas)}
        for position, fitted in enumerate(steps):
            made = fitted.step.derives
            if made not in places or changed.isdisjoint(fitted.reads):
                continue
            changed.add(made)
            recomputed = case._recompute(fitted, steps[position + 1 :], places)
            if recomputed is None:
                note = f"Worked out from {words.named(fitted.reads)}: change it to match."
                case = replace(case, troubles=case.troubles | {places[made]: note})
            else:
                case = case._with(places[made], recomputed)
        return case

    def _recompute(
        self, fitted: FittedStep, later: Sequence[FittedStep], places: dict[str, int]
    ) -> str | Column | None:
        """Return None where the case lacks what the step read, or a later step altered it."""
        involved = {*fitted.reads, *fitted.step.makes}
        is_altered = any(involved & set(each.alters) for each in later)
        if is_altered or not involved <= set(places):
            return None
        cells = tuple(self.cells[places[name]] for name in fitted.reads)
        try:
            stage = apply_step(Stage.of(_table(cells)), fitted.step, (), 0, is_strict=False)
        except InputError:
            return None
        made = stage.column(fitted.step.makes[0])
        schema = self.schemas[places[made.name]]
        if made.kind == schema.kind and not made.is_coded:
            return made
        return made.text(0)

    def _with(self, place: int, given: str | Column) -> "Case":
        cell, trouble = _read(self.schemas[place], given) if isinstance(given, str) else (given, "")
        troubles = {at: each for at, each in self.troubles.items() if at != place}
        if trouble:
            troubles[place] = trouble
        return Case(self.schemas, (*self.cells[:place], cell, *self.cells[place + 1 :]), troubles)


def _table(cells: tuple[Column, ...]) -> Dataset:
    return Dataset("This case", cells, np.ones(1, int))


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
    reading = conform_table([schema], _table((_text_cell(schema.name, text),)))
    cell = reading.columns[0]
    messages = [each.message for each in reading.findings if each.code not in _REMARKED_ON_HERE]
    if cell.blank[0] and not messages:
        return cell, f"Not a {schema.kind}, so it counts as blank."
    return cell, " ".join(messages)
