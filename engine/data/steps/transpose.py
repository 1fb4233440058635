"""The step that turns a table whose cases are in columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Dataset
from engine.data.steps.base import FlagContext, OnNewData, RowEffect, Step
from engine.data.steps.stage import Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Transpose(Step):
    """The first column's cells become the names, and the names become the first column."""

    tag = "transpose"
    flag_help = "the cases are in columns"
    title = "Turn the table"
    tooltip = "When cases are columns."
    row_effect = RowEffect.REPLACES
    on_new_data = OnNewData.RESHAPE_IF_NEEDED

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        return cls()

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Do not turn the table again if the stored plan turns it already."""
        return stored if cls() in stored else None

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        if stage.outcomes:
            raise InputError("Turning the table must be the first step.")
        turned = self.reshape_new_data(stage.dataset)
        outcome = StepOutcome(self, reads=(), rows=len(turned), changed=len(turned))
        return replace(Stage.of(turned), outcomes=(outcome,))

    def reshape_new_data(self, dataset: Dataset) -> Dataset:
        import pyarrow as pa

        from engine.data.reading.readers.declared import DeclaredColumn
        from engine.data.reading.tables import from_declared
        from engine.data.texts import file_cells

        first, *cases = dataset.columns
        if not cases:
            raise InputError("The table has only one column, so turning it would leave no row.")
        if len(dataset) >= limits.MOST_COLUMNS:
            raise InputError(
                f"Turning the table would make {len(dataset):,} columns, and the limit is "
                f"{limits.MOST_COLUMNS:,}."
            )
        cells = pa.concat_arrays([file_cells(column, dataset) for column in cases])
        cells = cells.take(np.arange(len(cells)).reshape(len(cases), len(dataset)).T.ravel())
        declared = [
            DeclaredColumn(first.text(row), cells.slice(row * len(cases), len(cases)))
            for row in range(len(dataset))
        ]
        if dataset.used.header_row != 0:
            case_names = pa.array([column.name for column in cases])
            declared.insert(0, DeclaredColumn(first.name, case_names, "text"))
        options = replace(dataset.asked, decimal=dataset.used.decimal)
        turned = from_declared(dataset.name, declared, options)
        return replace(turned, asked=dataset.asked, used=dataset.used, sheets=dataset.sheets)

    def describe(self) -> str:
        return "Turn the table, so that each column becomes a row"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return words.counted(outcome.rows, "row")
