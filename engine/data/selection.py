"""The steps that mend a dataset, and which of its columns are then used."""

from dataclasses import dataclass
from functools import cached_property

from engine.data.dataset import Kind
from engine.data.steps.base import Step


@dataclass(frozen=True)
class ScoreColumn:
    """A column that already scores each row, to be evaluated with no fitting."""

    column: str
    lower_is_positive: bool = False
    is_probability: bool | None = None  # None leaves that to be told by how it behaves.


@dataclass(frozen=True)
class ColumnSet:
    """Some columns that every classifier learns from, to be compared with other such sets."""

    name: str
    columns: tuple[str, ...]

    def extends(self, other: "ColumnSet") -> bool:
        return set(self.columns) > set(other.columns)


@dataclass(frozen=True)
class Selection:
    """What to predict, and from what. Columns are named as the steps leave them."""

    target: str  # Empty where it is still to be guessed.
    included: tuple[str, ...] = ()  # Used whatever the checks say.
    excluded: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # By the checks, and not by the user.
    kinds: tuple[tuple[str, Kind], ...] = ()
    scores: tuple[ScoreColumn, ...] = ()
    steps: tuple[Step, ...] = ()
    column_sets: tuple[ColumnSet, ...] = ()  # With any, they alone say which columns are used.
    weights: str = ""  # The column of sampling weights, which is never an input.

    @cached_property
    def set_columns(self) -> frozenset[str]:
        return frozenset(name for each in self.column_sets for name in each.columns)

    @cached_property
    def insisted(self) -> frozenset[str]:
        """The columns that are used whatever the checks say."""
        return self.set_columns or frozenset(self.included)
