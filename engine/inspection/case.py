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
from engine.data.steps.sequence import applied
from engine.data.steps.stage import Stage
from engine.inspection.explainer import Explainer
from engine.inspection.reasons import cell_text
from engine.model.recipe import FittedStep

_REMARKED_ON_HERE = ("out-of-range", "unreadable", "unseen-category")
_BARE_NUMBER = re.compile(r"[-+\d.,\s]+")


@dataclass(frozen=True, eq=False)
class Case:
    known: tuple[ColumnSchema, ...]
    cells: tuple[Column, ...]  # Of one row each.
    troubles: dict[int, str] = field(default_factory=dict)  # With what was typed, by column.

    @classmethod
    def typical(cls, explainer: Explainer) -> "Case":
        pairs = zip(explainer.columns, explainer.summaries, strict=True)
        return cls(explainer.columns, tuple(_cell(known, each.typical) for known, each in pairs))

    @classmethod
    def of_row(cls, explainer: Explainer, inputs: Sequence[Column], row: int) -> "Case":
        return cls(explainer.columns, tuple(each.take(np.array([row])) for each in inputs))

    def text(self, place: int) -> str:
        return cell_text(self.cells[place], 0)

    def remark(self, place: int) -> str:
        """Say why the model's answer to this value is not to be trusted, if it is not."""
        return f"{self._strangeness(place)} {self.troubles.get(place, '')}".strip()

    def _strangeness(self, place: int) -> str:
        known, value = self.known[place], float(self.cells[place].values[0])
        if known.kind == "category" and value >= len(known.levels):
            return "The model never saw this value."
        if known.least is None or known.most is None or known.is_ordinary(value):
            return ""
        if known.bounds[0] <= value <= known.most:
            return f"Far below any seen but 0 (from about {words.brief(known.smallest or 0)})."
        show = date_text if known.kind == "date" else words.brief
        side = "above" if value > known.most else "below"
        return f"Far {side} any seen ({show(known.least)} to {show(known.most)})."

    def with_text(self, place: int, text: str, steps: Sequence[FittedStep] = ()) -> "Case":
        """Set one cell from what was typed, and recompute the columns that steps derive from it."""
        case, changed = self._with(place, text), {self.known[place].name}
        places = {known.name: at for at, known in enumerate(self.known)}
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
            stage = applied(Stage.of(_table(cells)), fitted.step, (), 0, is_strict=False)
        except InputError:
            return None
        made = stage.column(fitted.step.makes[0])
        known = self.known[places[made.name]]
        if made.kind == known.kind and not made.is_coded:
            return made
        return made.text(0)

    def _with(self, place: int, given: str | Column) -> "Case":
        cell, trouble = _read(self.known[place], given) if isinstance(given, str) else (given, "")
        troubles = {at: each for at, each in self.troubles.items() if at != place}
        if trouble:
            troubles[place] = trouble
        return Case(self.known, (*self.cells[:place], cell, *self.cells[place + 1 :]), troubles)


def _table(cells: tuple[Column, ...]) -> Dataset:
    return Dataset("This case", cells, np.ones(1, int))


def _text_cell(name: str, text: str) -> Column:
    import pyarrow as pa

    code = np.array([0 if text.strip() else -1], np.int32)
    return Column(name, "text", code, written=pa.array([text], pa.string()))


def _cell(known: ColumnSchema, value: float) -> Column:
    if known.kind == "text":
        return _text_cell(known.name, "")
    if known.kind == "category":
        code = np.array([-1 if math.isnan(value) else value], np.int32)
        return Column(known.name, known.kind, code, known.levels)
    return Column(known.name, known.kind, np.array([value]))


def _read(known: ColumnSchema, text: str) -> tuple[Column, str]:
    """Read it as a cell of new data would be read, and return it with any message."""
    from engine.data.reading.conform.table import conform_table

    text = words.printable(text)
    if known.kind == "text":
        return _text_cell(known.name, text), ""
    if not text.strip():
        return _cell(known, math.nan), ""
    if text in known.levels:
        return _cell(known, known.levels.index(text)), ""
    unit = "" if _BARE_NUMBER.fullmatch(text) else known.notation.unit  # Its field names the unit.
    known = replace(known, notation=replace(known.notation, choice=None, unit=unit))
    reading = conform_table([known], _table((_text_cell(known.name, text),)))
    cell = reading.columns[0]
    messages = [each.message for each in reading.findings if each.code not in _REMARKED_ON_HERE]
    if cell.blank[0] and not messages:
        return cell, f"Not a {known.kind}, so it counts as blank."
    return cell, " ".join(messages)
