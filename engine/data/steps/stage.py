"""The table as some steps have left it, and what each of them did."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset, Kind
from engine.data.names import nearest_name, tidy
from engine.data.steps.base import Step
from engine.data.steps.lineage import AppliedStep

KEPT = -1


@dataclass(frozen=True)
class StepOutcome(AppliedStep):
    """What a step did, counted among the rows that no earlier step had filtered out."""

    rows: int
    changed: int  # For a filter, the rows that it removed; for a join, those that it matched.
    failed: int = 0  # Rows with no answer, with no match, or with a cell that could not be read.
    examples: tuple[str, ...] = ()  # Keys, cells or numbers of the rows that failed.
    unshared: tuple[str, ...] = ()  # Columns that only one of two appended tables has.
    fitted: Step | None = None  # The step with what it settled here, if it settles anything.
    reported: tuple[Finding, ...] = ()  # What a formula did that the user may not expect.
    remarks: tuple[Finding, ...] = ()  # The same, where it is enough that its form says so.

    @property
    def effect(self) -> str:
        return self.step.describe_effect(self)

    def describe(self) -> str:
        """Return the step in words, with its effect if it has any on the values."""
        if self.renames:
            return self.step.describe()
        return f"{self.step.describe()} ({self.effect})"


@dataclass(frozen=True)
class StepContext:
    """What a step may know beside the table."""

    kinds: Mapping[str, Kind] = field(default_factory=dict)  # That the user chose, by column.
    is_strict: bool = True  # False on new data, where a step that suits no row is no mistake.


@dataclass(frozen=True, eq=False)
class Stage:
    """The table after some steps. It still has the rows that a filter has marked."""

    dataset: Dataset
    removed_by: Array  # For each row, the position of the first step to filter it out, or KEPT.
    outcomes: tuple[StepOutcome, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset, np.full(len(dataset), KEPT, np.int32))

    @property
    def kept(self) -> Array:
        return self.removed_by == KEPT

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.dataset.columns]

    def count(self, mask: Array | bool = True) -> int:
        """Return how many of the rows that are kept are in the mask."""
        return int(np.count_nonzero(self.kept & mask))

    def column(self, name: str) -> Column:
        nearest = self.dataset.find(name) is None and nearest_name(name, self.names)
        if nearest:
            raise InputError(
                f"There is no column {words.quoted(name)}. Did you mean {words.quoted(nearest)}?"
            )
        return self.dataset.column(name)

    def require_free(self, name: str, own: Column | None = None) -> None:
        """Raise InputError unless the name is valid, and no column but `own` has it."""
        if not name or name != tidy(name):
            raise InputError("A column needs a name, with no stray spaces.")
        taken = self.dataset.find(name)
        if taken is not None and taken is not own:
            raise InputError(
                f"There is already a column {words.quoted(taken.name)}. Choose another name."
            )

    def replace_column(self, old: Column, new: Column, outcome: StepOutcome) -> "Stage":
        columns = tuple(new if column is old else column for column in self.dataset.columns)
        return self._next(columns, outcome)

    def add_columns(self, columns: tuple[Column, ...], outcome: StepOutcome) -> "Stage":
        columns = (*self.dataset.columns, *columns)
        limits.check_shape(len(self.dataset), len(columns))
        return self._next(columns, outcome)

    def _next(self, columns: tuple[Column, ...], outcome: StepOutcome) -> "Stage":
        dataset = replace(self.dataset, columns=columns)
        return Stage(dataset, self.removed_by, (*self.outcomes, outcome))
