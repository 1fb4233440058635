"""The step that writes out a table of counts, in which a row stands for several cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import name_key
from engine.data.steps.base import ColumnStep, FlagContext, OnNewData, RowEffect, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.stage import Stage, StepContext, StepOutcome

_MOST_NAMED = 12


@dataclass(frozen=True)
class RepeatRows(ColumnStep):
    """The counts leave the table, so nothing can learn from them. A copy keeps its row's number."""

    tag = "repeat-rows"
    flag_values = ("COLUMN",)
    flag_help = "a table of counts: each row stands for COLUMN cases"
    title = "A table of counts"
    tooltip = "When a column says how many cases each row stands for."
    row_effect = RowEffect.ADDS
    on_new_data = OnNewData.SKIP
    rows_are_distinct = True

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        return cls(context.stage().column(values[0]).name)

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Do not repeat the rows again if the stored plan repeats them by this column."""
        columns = [name_key(step.column) for step in stored if isinstance(step, cls)]
        return stored if name_key(values[0]) in columns else None

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.steps.combining import take_rows

        dataset, counts = stage.dataset, stage.column(self.column)
        earlier = stage.outcomes[first_case_step([each.step for each in stage.outcomes]) :]
        names = follow_renames(counts.name, earlier, backwards=True)
        if any(set(names) & set(each.writes) for each in earlier if not each.renames):
            raise InputError(
                f"An earlier step works {words.quoted(counts.name)} out, and the counts must be "
                "the file's own. Put them in the file."
            )
        rows = repeated_rows(dataset, counts, stage.kept)
        columns = tuple(take_rows(each, rows) for each in dataset.columns if each is not counts)
        longer = replace(dataset, columns=columns, row_numbers=dataset.row_numbers[rows])
        outcome = StepOutcome(
            self, (counts.name,), rows=stage.count(), changed=int(stage.kept[rows].sum())
        )
        return Stage(longer, stage.removed_by[rows], (*stage.outcomes, outcome))

    def describe(self) -> str:
        return f"Repeat each row as often as {words.quoted(self.column)} says"

    def describe_effect(self, outcome: StepOutcome) -> str:
        rows = words.counted(outcome.rows, "row")
        return f"{words.counted(outcome.changed, 'case')} from {rows}"


def repeated_rows(dataset: Dataset, column: Column, kept: Array) -> Array:
    """Return each row's position as often as its count. One that is not kept needs no count."""
    name, counts = words.quoted(column.name), as_kind(column, "number", dataset).values
    if column.kind == "date" or column.notation.unit == "%":
        raise InputError(f"{name} holds no counts. Choose a column of whole numbers.")
    faults = {
        "is blank or no number": np.isnan(counts),
        "is negative": counts < 0,
        "is not a whole number": np.abs(counts - counts.round()) > 1e-9,
    }
    for fault, is_faulty in faults.items():
        if (is_faulty & kept).any():
            raise InputError(
                f"{name} {fault} in {_rows_text(dataset, is_faulty & kept)}. A count is 0, 1, 2 "
                "and so on. Mend it in the file."
            )
    counts = np.where(np.any(list(faults.values()), axis=0), 1, counts.round())
    total = counts.sum()
    if total > limits.MOST_ROWS or total * (len(dataset.columns) - 1) > limits.MOST_CELLS:
        raise InputError(
            f"{name} adds up to {total:,.0f} rows, and the limits are {limits.MOST_ROWS:,} rows "
            f"and {limits.MOST_CELLS:,} cells. The largest count is in "
            f"{_rows_text(dataset, counts == counts.max())}."
        )
    if not counts[kept].any():
        raise InputError(f"{name} is 0 in every row, so there is no case.")
    return np.repeat(np.arange(len(counts)), counts.astype(int))


def _rows_text(dataset: Dataset, is_named: Array) -> str:
    numbers = dataset.row_numbers[is_named]
    listed = words.listed(numbers[:_MOST_NAMED].tolist(), _MOST_NAMED, len(numbers))
    return f"row {listed}" if len(numbers) == 1 else f"rows {listed}"


def counts_in(dataset: Dataset, steps: Sequence[Step]) -> Column | None:
    """Return a new table's counts, if one of these steps repeats rows and the table has them."""
    for position, step in enumerate(steps):
        if isinstance(step, RepeatRows):
            names = follow_renames(step.column, steps[:position], backwards=True, key=name_key)
            column = next(filter(None, map(dataset.find, reversed(names))), None)
            return None if column is None or column.blank.all() else column
    return None
