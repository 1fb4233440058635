"""The step that adds a column by a formula, and what it shares with the filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.finding import Finding
from engine.data.names import tidy
from engine.data.steps.base import FlagContext, Step
from engine.data.steps.formulas.differences import FormulaReading
from engine.data.steps.formulas.tree import (
    Call,
    Expression,
    FormulaError,
    LiteralValue,
    formula_text,
    references,
    walk,
)
from engine.data.steps.stage import Stage, StepContext, StepOutcome

if TYPE_CHECKING:
    from engine.data.steps.formulas.values import FormulaValue

MOST_EXAMPLES = 6


@dataclass(frozen=True, eq=False)
class Worked:
    """A formula's value on a table, and what else was learned in working it out."""

    value: "FormulaValue"
    inputs: dict[str, "FormulaValue"]  # The columns that it read, by name.
    settled: str
    unit: str = ""
    readings: tuple[FormulaReading, ...] = ()

    def lacks_input(self) -> Array:
        """Mark the rows in which any column that it read is blank."""
        lacking = np.zeros(len(self.value.context.dataset), bool)
        for value in self.inputs.values():
            lacking |= value.blank
        return lacking


@dataclass(frozen=True)
class BlanksInDoubt:
    columns: tuple[str, ...]
    rows: int
    counted: str  # The formula in which a blank counts as nothing, or "" if there can be none.


class ExpressionStep(Step):
    """A step that evaluates a formula for each row. A subclass has these two fields."""

    expression: str
    settled: str  # In a model: the formula with every conversion as training settled it.

    @property
    def typed_tree(self) -> Expression:
        from engine.data.steps.formulas.parser import parse

        return parse(self.expression)

    @property
    def tree(self) -> Expression:
        """The formula that is worked out."""
        from engine.data.steps.formulas.parser import parse_settled

        return parse_settled(self.settled) if self.settled else self.typed_tree

    def work_out(self, stage: Stage, context: StepContext) -> Worked:
        from engine.data.steps.formulas.evaluation import Evaluator
        from engine.data.steps.formulas.settling import Settler

        evaluator = Evaluator(stage.dataset, context.is_strict)
        if self.settled:
            return Worked(evaluator.value(self.tree), evaluator.inputs, self.settled)
        settler = Settler(evaluator, context.kinds)
        part = settler.settle(self.tree)
        unit = "%" if part.scale == "points" else ""
        readings = tuple(settler.readings.values())
        return Worked(part.value, evaluator.inputs, formula_text(part.tree), unit, readings)

    def outcome(
        self, worked: Worked, stage: Stage, changed: int, failed: int, found: Sequence[Finding]
    ) -> StepOutcome:
        return StepOutcome(
            self,
            tuple(worked.inputs),
            rows=stage.count(),
            changed=changed,
            failed=failed,
            fitted=replace(self, settled=worked.settled),  # type: ignore[type-var]
            reported=(*found, *(each for each in worked.readings if each.is_reported)),
            remarks=tuple(each for each in worked.readings if not each.is_reported),
        )

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        yield from outcome.reported

    def blanks_in_doubt(self, stage: Stage, context: StepContext) -> BlanksInDoubt | None:
        """Return the rows that a blank leaves without the answer that a spreadsheet would give."""
        from engine.data.steps.formulas.blanks import with_blanks_counted

        worked = self.work_out(stage, context)
        unknown = worked.value.blank & stage.kept
        lacking = {
            name: each for name, each in worked.inputs.items() if (each.blank & unknown).any()
        }
        if not lacking:
            return None
        types = {name: each.type for name, each in lacking.items()}
        expression = with_blanks_counted(self.expression, types)
        try:
            counted = replace(self, expression=expression).work_out(stage, context)  # type: ignore[type-var]
        except FormulaError:
            return BlanksInDoubt(tuple(lacking), stage.count(unknown), "")
        if rows := stage.count(unknown & ~counted.value.blank):
            return BlanksInDoubt(tuple(lacking), rows, expression)
        return BlanksInDoubt(tuple(lacking), stage.count(unknown & worked.lacks_input()), "")

    @property
    def reads(self) -> tuple[str, ...]:
        try:
            return tuple(dict.fromkeys(each.column for each in references(self.typed_tree)))
        except FormulaError:  # It is reported when the step is applied.
            return ()

    @property
    def reads_in_chosen_kind(self) -> tuple[str, ...]:
        return () if self.settled else self.reads

    def with_column_renamed(self, old: str, new: str) -> Self:
        from engine.data.steps.formulas.parser import with_column_renamed

        if not self.reads:
            return self
        expression = with_column_renamed(self.expression, old, new)
        settled = self.settled and with_column_renamed(self.settled, old, new)
        return replace(self, expression=expression, settled=settled)  # type: ignore[type-var]


def first_rows(stage: Stage, rows: Array) -> tuple[str, ...]:
    """Return the spreadsheet's numbers of the first marked rows that are kept."""
    return tuple(map(str, stage.dataset.row_numbers[rows & stage.kept][:MOST_EXAMPLES].tolist()))


@dataclass(frozen=True)
class Formula(ExpressionStep):
    name: str = field(kw_only=True)
    expression: str
    settled: str = ""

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
        from engine.data.steps.formulas.evaluation import as_column

        worked = self.work_out(stage, context)
        column = as_column(self.name, worked.value, worked.unit)
        stage.require_free(self.name)
        found: list[Finding] = []
        is_failed = column.blank & ~worked.lacks_input()
        failed = 0 if _may_mean_a_blank(self.typed_tree) else stage.count(is_failed)
        if failed:
            found.append(FormulaFailed(failed, first_rows(stage, is_failed), columns=self.makes))
        if not self.settled and _has_choice(self.typed_tree) and column.blank.any():
            doubt = self.blanks_in_doubt(stage, context)
            if doubt and doubt.counted:
                found.append(
                    BlankCondition(doubt.rows, doubt.counted, columns=(self.name, *doubt.columns))
                )
        outcome = self.outcome(worked, stage, stage.count(~column.blank), failed, found)
        return stage.add_columns((column,), outcome)

    def describe(self) -> str:
        return f"Add {words.quoted(self.name)} = {self.expression.strip().lstrip('= ')}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        text = f"{words.counted(outcome.changed, 'row')} filled"
        if blank := outcome.rows - outcome.changed:
            text += f", {blank:,} blank"
        return text

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def derives(self) -> str:
        return self.name


def _has_choice(tree: Expression) -> bool:
    return any(isinstance(node, Call) and node.function == "IF" for node, _ in walk(tree))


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
        rows = words.listed(self.examples, MOST_EXAMPLES, self.rows)
        return (
            f"{words.named(self.columns)} cannot be worked out in "
            f"{words.counted(self.rows, 'row')} ({rows}), and is blank there."
        )

    @property
    def why(self) -> str:
        return "The usual cause is a division by zero, a logarithm of zero, or a word for a number."


@dataclass(frozen=True)
class BlankCondition(Finding, code="blank-condition"):
    """An IF that is blank where a spreadsheet's takes a branch. Its own column comes first."""

    rows: int
    counted: str

    @property
    def seen(self) -> str:
        return (
            f"{words.named(self.columns[:1])} is blank in {words.counted(self.rows, 'row')}, for "
            f"a blank in {words.named(self.columns[1:])}, which is taken as not known."
        )

    @property
    def why(self) -> str:
        return (
            f"If a blank means none, as in a spreadsheet, write {words.clipped(self.counted, 200)}"
        )


@dataclass(frozen=True)
class OutdatedStep(Finding, code="outdated-step"):
    """A saved model's step that may no longer give what it gave in training."""

    number: int
    description: str

    @property
    def seen(self) -> str:
        return (
            f"This model was saved by an earlier Foldwise, in which step {self.number} may have "
            f"given other values: {words.clipped(self.description, 120)}."
        )

    @property
    def why(self) -> str:
        return "If so, its results are off. Open its project, run again and save a new model."
