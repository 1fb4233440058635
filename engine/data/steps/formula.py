"""The step that adds a column by a formula, and what it shares with the filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.common import words
from engine.data.checks.finding import Finding
from engine.data.names import tidy
from engine.data.steps.base import FlagContext, Step
from engine.data.steps.formulas.tree import (
    Call,
    Expression,
    FormulaError,
    LiteralValue,
    references,
    walk,
)
from engine.data.steps.stage import Stage, StepContext, StepOutcome

if TYPE_CHECKING:
    from engine.data.steps.formulas.evaluation import Evaluator

_MOST_EXAMPLES = 6


class ExpressionStep(Step):
    """A step that evaluates a formula for each row. A subclass has the field `expression`."""

    expression: str

    @property
    def tree(self) -> Expression:
        from engine.data.steps.formulas.parser import parse

        return parse(self.expression)

    def evaluator(self, stage: Stage, context: StepContext) -> "Evaluator":
        from engine.data.steps.formulas.evaluation import Evaluator

        return Evaluator(stage.dataset, context.kinds, context.is_strict)

    @property
    def reads(self) -> tuple[str, ...]:
        try:
            return tuple(dict.fromkeys(each.column for each in references(self.tree)))
        except FormulaError:  # It is reported when the step is applied.
            return ()

    @property
    def reads_in_chosen_kind(self) -> tuple[str, ...]:
        return self.reads

    def with_column_renamed(self, old: str, new: str) -> Self:
        from engine.data.steps.formulas.parser import with_column_renamed

        if not self.reads:
            return self
        expression = with_column_renamed(self.expression, old, new)
        return replace(self, expression=expression)  # type: ignore[type-var]


@dataclass(frozen=True)
class Formula(ExpressionStep):
    name: str = field(kw_only=True)
    expression: str

    tag = "formula"
    flag_values = ("NAME", "EXPRESSION")
    flag_help = "add a column, such as “[weight] / [height] ^ 2”"
    title = "Add a formula"
    tooltip = "Work a new column out."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        name, expression = values
        return cls(expression, name=tidy(name))

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        evaluator = self.evaluator(stage, context)
        column = evaluator.column(self.name, self.tree)
        stage.require_free(self.name)
        failed = np.zeros(len(stage.dataset), bool)
        if not _may_mean_a_blank(self.tree):
            failed = column.blank & stage.kept
            for value in evaluator.inputs.values():
                failed &= ~value.blank
        failed_rows = stage.dataset.row_numbers[failed]
        outcome = StepOutcome(
            self,
            tuple(evaluator.inputs),
            rows=stage.count(),
            changed=stage.count(~column.blank),
            failed=len(failed_rows),
            examples=tuple(map(str, failed_rows[:_MOST_EXAMPLES].tolist())),
        )
        return stage.add_columns((column,), outcome)

    def describe(self) -> str:
        return f"Add {words.quoted(self.name)} = {self.expression.strip().lstrip('= ')}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        text = f"{words.counted(outcome.changed, 'row')} filled"
        if blank := outcome.rows - outcome.changed:
            text += f", {blank:,} blank"
        return text

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        if outcome.failed:
            yield FormulaFailed(outcome.failed, outcome.examples, columns=self.makes)

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def derives(self) -> str:
        return self.name


def _may_mean_a_blank(tree: Expression) -> bool:
    """Return whether a blank could be the formula's proper answer for a row with no blanks."""
    calls = (node for node, _ in walk(tree) if isinstance(node, Call))
    for call in calls:
        if call.function in ("FIND", "SEARCH"):
            return True
        has_blank_branch = len(call.arguments) == 2 or LiteralValue("") in call.arguments
        if call.function == "IF" and has_blank_branch:
            return True
    return False


@dataclass(frozen=True)
class FormulaFailed(Finding, code="formula"):
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        rows = words.listed(self.examples, _MOST_EXAMPLES, self.rows)
        return (
            f"{words.named(self.columns)} cannot be worked out in "
            f"{words.counted(self.rows, 'row')} ({rows}), and is blank there."
        )

    @property
    def why(self) -> str:
        return "The usual cause is a division by zero, a logarithm of zero, or a word for a number."
