"""Each of a model's raw inputs, in terms of the user's column that it comes from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.data.schema import ColumnSchema
from engine.inspection.explainer import Explainer
from engine.model.preprocessor import MISSING, N_RESERVED
from engine.model.summaries import ColumnSummary

BLANK = "(blank)"
OTHER = "(any other)"
_DATE_PARTS = ("date", "time of year, first wave", "time of year, second wave", "hour", "weekday")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Input:
    schema: ColumnSchema
    part: str  # Of a date or a text, which have several inputs.
    # Of a category: the name of each slot that training rows were in, in the column's own order.
    levels: dict[int, str]

    @property
    def name(self) -> str:
        return self.titled(str)

    def titled(self, title: Callable[[str], str]) -> str:
        """Return its name, with its column called by `title`."""
        column = title(self.schema.name)
        return f"{column} ({self.part})" if self.part and not self.is_day else column

    @property
    def is_day(self) -> bool:
        return self.schema.kind == "date" and self.part == _DATE_PARTS[0]

    def reference_slot(self, picked: str | None) -> int:
        """Return the picked level; else of two the first, as “No” is; else the commonest."""
        slots = {name: slot for slot, name in self.levels.items()}
        if picked in slots and picked != BLANK:
            return slots[picked]
        filled = [slot for slot, name in self.levels.items() if slot and name != BLANK]
        return filled[0] if len(filled) == 2 else min(filled, default=0)


def inputs_of(explainer: Explainer) -> list[Input]:
    encoding = explainer.model.encoding
    preprocessor = encoding.preprocessor
    slots = dict(zip(preprocessor.categories.tolist(), preprocessor.slots, strict=True))
    inputs: list[Input] = []
    for schema, summary in zip(explainer.columns, explainer.summaries, strict=True):
        for part in _parts(schema, explainer.model.classes):
            own = slots.get(len(inputs))
            levels = {} if own is None else _levels(schema, summary, own.tolist())
            inputs.append(Input(schema, part, levels))
    return inputs


def _parts(schema: ColumnSchema, classes: tuple[str, ...]) -> tuple[str, ...]:
    if schema.kind == "date":
        return _DATE_PARTS
    if schema.kind == "text":
        scored = classes[1:] if len(classes) == 2 else classes
        return (*(f"words that suggest {name}" for name in scored), "log of its count of words")
    return ("",)


def _levels(schema: ColumnSchema, summary: ColumnSummary, slots: list[int]) -> dict[int, str]:
    names = _WEEKDAYS if schema.kind == "date" else schema.levels
    levels = {slot: name for slot, name in zip(slots[N_RESERVED:], names, strict=False) if slot}
    if slots[MISSING]:
        levels[slots[MISSING]] = BLANK
    seen = np.flatnonzero(summary.shares > 1e-8)
    has_pooled_level = any(not slots[N_RESERVED + code] for code in seen)
    if schema.kind == "category" and summary.blank < 1:  # A saved model withholds rare levels.
        has_pooled_level |= bool(summary.shares.sum() < 1 - 1e-9)
    if levels and (has_pooled_level or (summary.blank and not slots[MISSING])):
        levels[0] = OTHER  # Too rare to be kept apart.
    return levels
