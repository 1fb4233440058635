"""The step that keeps only the rows that meet a condition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.steps.base import FlagContext, OnNewData, RowEffect, Step
from engine.data.steps.formula import MOST_EXAMPLES, ExpressionStep, first_rows
from engine.data.steps.formulas.conditions import Condition, Conditions, conditions_of
from engine.data.steps.stage import Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Keep(ExpressionStep):
    """A filter. If a cell that the condition needs is blank, the row is left out."""

    expression: str
    settled: str = ""

    tag = "where"
    flag_values = ("EXPRESSION",)
    flag_help = "keep rows, such as “AND([age] >= 30, [age] <= 60)”"
    title = "Keep rows"
    tooltip = "Use only rows that meet conditions."
    row_effect = RowEffect.FILTERS
    on_new_data = OnNewData.CHECK

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        return cls(values[0])

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.steps.formulas.evaluation import as_condition

        worked = self.work_out(stage, context)
        holds = as_condition(worked.value)
        removed = stage.kept & (holds != 1)
        if context.is_strict and stage.count(removed) == stage.count():
            raise InputError("No row meets this condition. Check its values and their spelling.")
        found: list[Finding] = []
        is_undecided = np.isnan(holds) & ~worked.lacks_input()
        if undecided := stage.count(is_undecided):
            examples = first_rows(stage, is_undecided)
            found.append(FilterUndecided(undecided, examples, columns=tuple(worked.inputs)))
        unknown = stage.count(np.isnan(holds)) - undecided
        outcome = self.outcome(worked, stage, stage.count(removed), unknown, found)
        removed_by = np.where(removed, np.int32(len(stage.outcomes)), stage.removed_by)
        # A copy, since the cache of stages must not keep the source dataset alive.
        return Stage(replace(stage.dataset), removed_by, (*stage.outcomes, outcome))

    def describe(self) -> str:
        return f"Keep rows where {self.condition_text}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        text = f"{outcome.rows - outcome.changed:,} of {words.counted(outcome.rows, 'row')} kept"
        if outcome.failed:
            text += f"; {outcome.failed:,} left out for a blank"
        return text

    @property
    def conditions(self) -> Conditions | None:
        """The formula as simple conditions, if clicking could have built it."""
        return conditions_of(self.typed_tree) if self.reads else None

    @property
    def condition_text(self) -> str:
        conditions = self.conditions
        return conditions.describe() if conditions else self.expression.strip()


def filters_in(steps: Iterable[Step]) -> dict[int, Keep]:
    """Return the filters among the steps, by position."""
    return {position: step for position, step in enumerate(steps) if isinstance(step, Keep)}


def drop_values(column: str, values: Sequence[str]) -> Keep:
    """Return the step that leaves out the rows with any of these values."""
    return Keep(Condition(column, "none-of", tuple(values)).expression())


@dataclass(frozen=True)
class FilterUndecided(Finding, code="formula", variant="filter"):
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        rows = words.listed(self.examples, MOST_EXAMPLES, self.rows)
        return (
            f"The condition on {words.named(self.columns)} has no answer in "
            f"{words.counted(self.rows, 'row')} ({rows}), which are left out."
        )

    @property
    def why(self) -> str:
        return "The usual cause is a word for a number, or a range that lies on both sides."


@dataclass(frozen=True)
class OutsideFilter(Finding, code="outside-filter"):
    expression: str
    rows: int
    examples: tuple[int, ...]

    @property
    def seen(self) -> str:
        return (
            f"The model learned only from rows where {Keep(self.expression).condition_text}, and "
            f"{words.counted(self.rows, 'row is', 'rows are')} outside that "
            f"({words.listed(self.examples, 6, self.rows)})."
        )

    @property
    def why(self) -> str:
        return "They are predicted all the same, but less surely, and are left out of any scores."


@dataclass(frozen=True)
class UncheckedFilter(Finding, code="unchecked-filter"):
    expression: str

    @property
    def seen(self) -> str:
        return (
            f"The model learned only from rows where {Keep(self.expression).condition_text}. "
            "This file lacks the columns to check that."
        )
