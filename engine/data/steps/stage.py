"""The table as some steps have left it, and what each of them did."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column, Dataset, Kind
from engine.data.kinds import as_kind
from engine.data.names import nearest_name, tidy
from engine.data.steps.kinds import Step

KEPT = -1


@dataclass(frozen=True)
class StepOutcome:
    step: Step
    rows: int  # That no earlier step had filtered out.
    changed: int  # Of those. For a filter, the rows that it removed; for a join, those matched.
    reads: tuple[str, ...] = ()  # As the table spelled them then.
    failed: int = 0  # Rows with no answer, with no match, or with a cell that could not be read.
    examples: tuple[str, ...] = ()  # Of those rows' keys or cells.
    unshared: tuple[str, ...] = ()  # Columns that only one of two appended tables has.


@dataclass(frozen=True)
class StepContext:
    """What a step may know beside the table."""

    kinds: Mapping[str, Kind] = field(default_factory=dict)  # That the user chose, by column.
    is_strict: bool = True  # False on new data, where a step that suits no row is no mistake.


@dataclass(frozen=True, eq=False)
class Stage:
    """A filter only marks its rows, so that a model can still predict them."""

    dataset: Dataset
    removed_by: Array  # For each row, the position of the first step to filter it out, or KEPT.
    outcomes: tuple[StepOutcome, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset, np.full(len(dataset), KEPT, np.int32))

    @property
    def kept(self) -> Array:
        return self.removed_by == KEPT

    def count(self, chosen: Array | bool = True) -> int:
        """Among the rows that are kept."""
        return int(np.count_nonzero(self.kept & chosen))

    def column(self, name: str) -> Column:
        nearest = self.dataset.find(name) is None and nearest_name(name, self.names)
        if nearest:
            raise InputError(
                f"There is no column {words.quoted(name)}. Did you mean {words.quoted(nearest)}?"
            )
        return self.dataset.column(name)

    def viewed(self, column: Column, setting: StepContext) -> Column:
        return as_kind(column, setting.kinds.get(column.name, column.kind), self.dataset)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.dataset.columns]

    def require_free(self, name: str, own: Column | None = None) -> None:
        if not name or name != tidy(name):
            raise InputError("A column needs a name, with no stray spaces.")
        taken = self.dataset.find(name)
        if taken is not None and taken is not own:
            raise InputError(
                f"There is already a column {words.quoted(taken.name)}. Choose another name."
            )

    def replacing(self, old: Column, new: Column, outcome: StepOutcome) -> "Stage":
        columns = tuple(new if column is old else column for column in self.dataset.columns)
        return self.becoming(replace(self.dataset, columns=columns), outcome)

    def adding(self, columns: tuple[Column, ...], outcome: StepOutcome) -> "Stage":
        columns = (*self.dataset.columns, *columns)
        limits.check_shape(len(self.dataset), len(columns))
        return self.becoming(replace(self.dataset, columns=columns), outcome)

    def becoming(self, dataset: Dataset, outcome: StepOutcome) -> "Stage":
        return Stage(dataset, self.removed_by, (*self.outcomes, outcome))
