"""What the steps share that make a table of cases from a table with several rows for each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from engine.common import words
from engine.data import limits
from engine.data.checks.finding import Finding
from engine.data.dataset import Column
from engine.data.names import unique_names
from engine.data.steps.base import OnNewData, RowEffect, Step
from engine.data.steps.stage import Stage, StepOutcome

FIRST_ROW = 2  # As in a spreadsheet with a heading.


class Rebuilding(Step):
    """The steps before it mend its raw table, and those after it see only the cases.

    Its outcome's `reads` are all the columns that it used, and `fitted` is the step with whatever
    it decided about them. It must work on a table that lacks any but those of `Step.reads`.
    """

    row_effect = RowEffect.REPLACES
    on_new_data = OnNewData.REBUILD
    rows_are_distinct = True

    def sources_of(self, names: Collection[str]) -> tuple[str, ...]:
        """Return the raw columns that these of the fitted step's columns are made from."""
        raise NotImplementedError

    def on_day(self, as_of: str) -> Self:
        """Return the fitted step for a newer table. An empty cut-off is its last day."""
        return self

    def rebuilt(self, stage: Stage, columns: Iterable[Column], outcome: StepOutcome) -> Stage:
        """Return the stage of these columns. Of two with one name, the first keeps it."""
        columns = list(columns)
        size = len(columns[0].values)
        limits.check_shape(size, len(columns))
        names = unique_names(column.name for column in columns)
        named = tuple(replace(each, name=name) for each, name in zip(columns, names, strict=True))
        dataset = replace(stage.dataset, columns=named, row_numbers=np.arange(size) + FIRST_ROW)
        outcome = replace(outcome, changed=size)
        return replace(Stage.of(dataset), outcomes=(*stage.outcomes, outcome))

    def describe_effect(self, outcome: StepOutcome) -> str:
        rows = words.counted(outcome.rows, "row")
        return f"{words.counted(outcome.changed, 'case')} from {rows}"

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        yield from outcome.reported


def first_case_step(steps: Sequence[Step]) -> int:
    """Return the position after the last step that rebuilds the table, or 0."""
    return max((at + 1 for at, step in enumerate(steps) if isinstance(step, Rebuilding)), default=0)
