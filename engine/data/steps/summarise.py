"""The step that makes one row of all the rows with the same key."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.data.logs.findings import unused_rows
from engine.data.logs.parts import SUFFIXES, Parts, parts_of
from engine.data.steps.base import ColumnStep, FlagContext
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.stage import Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Summarise(Rebuilding, ColumnStep):
    """A key's last row is its latest by the table's first date, or else its last in the file."""

    parts: Parts | None = None  # Settled in a model.

    tag = "summarise"
    flag_values = ("KEY",)
    flag_help = "make one row for each KEY"
    title = "One row for each key"
    tooltip = "Counts, totals and last values of the rows that belong together."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        return cls(context.stage().column(values[0]).name)

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.logs.log import Log
        from engine.data.logs.summaries import Histories
        from engine.data.steps.combining import take_rows

        dataset, key = stage.dataset, stage.column(self.column)
        log = Log.of(dataset, key, None, stage.kept)
        parts = self.parts
        if parts is None:
            parts = parts_of(log, np.ones(len(log.rows), bool), [key.name], is_timed=False)
        if time := next((dataset.find(name) for name, kind in parts if kind == "date"), None):
            times = np.nan_to_num(time.floats(log.rows), nan=-np.inf)
            log = replace(log, rows=log.rows[np.lexsort((times, log.keys))])
        histories = Histories(log, np.arange(len(log.starts)), np.zeros(len(log.starts)))
        columns = [take_rows(key, log.rows[log.starts]), histories.count()]
        outcome = StepOutcome(
            self,
            (key.name, *dict(parts)),
            rows=stage.count(),
            changed=0,
            fitted=replace(self, parts=parts),
            reported=tuple(unused_rows(log, "")),
        )
        # What never changes comes last, where a target is looked for.
        ordered = tuple(sorted(parts, key=lambda part: part[1] == "fixed"))
        return self.rebuilt(stage, [*columns, *histories.summaries(ordered)], outcome)

    def sources_of(self, names: Collection[str]) -> tuple[str, ...]:
        parts = self.parts or ()
        order = [name for name, treatment in parts if treatment == "date"][:1]
        return (self.column, *order, *summarised_in(names, parts))

    def describe(self) -> str:
        return f"Make one row for each {words.quoted(self.column)}"

    @property
    def bookkeeping(self) -> tuple[str, ...]:
        return (self.column,)


def summarised_in(names: Collection[str], parts: Parts) -> list[str]:
    """Return the columns of the parts that have a summary among these names."""
    return [
        name
        for name, treatment in parts
        if any(name + suffix in names for suffix in SUFFIXES[treatment])
    ]
