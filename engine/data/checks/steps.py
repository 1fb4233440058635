"""What the steps did that the user may not expect."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding
from engine.data.steps.kinds import Append, Blank, Formula, Join, Keep, Recode
from engine.data.steps.lineage import final_names
from engine.data.steps.stage import StepOutcome


@dataclass(frozen=True)
class Unmatched(Finding, code="join"):
    table: str
    unmatched: int
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        verb = "has" if self.unmatched == 1 else "have"
        examples = f", such as {words.named(self.examples)}" if self.examples else ""
        return (
            f"{self.unmatched:,} of {words.counted(self.rows, 'row')} {verb} no match in "
            f"{words.quoted(self.table)} by {words.named(self.columns)}{examples}."
        )

    @property
    def why(self) -> str:
        return "They are kept, and are blank in the columns that were looked up."


@dataclass(frozen=True)
class UnsharedColumns(Finding, code="append"):
    table: str

    @property
    def seen(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are"
        table = words.quoted(self.table)
        return f"{words.named(self.columns)} {verb} in only one of this table and {table}."

    @property
    def why(self) -> str:
        return "The other one's rows are blank there, which tells which file a row came from."


@dataclass(frozen=True)
class UnreadAppended(Finding, code="append", variant="unread"):
    table: str
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')} of {words.quoted(self.table)}, a cell does not "
            f"suit its column and counts as missing, such as {words.named(self.examples)}."
        )


@dataclass(frozen=True)
class Unanswered(Finding, code="formula"):
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        rows = words.listed(self.examples, 6, self.rows)
        return (
            f"{words.named(self.columns)} cannot be worked out in "
            f"{words.counted(self.rows, 'row')} ({rows}), and is blank there."
        )

    @property
    def why(self) -> str:
        return "The usual cause is a division by zero, a logarithm of zero, or a word for a number."


@dataclass(frozen=True)
class IdleStep(Finding, code="idle-step"):
    number: int
    values: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"Step {self.number} changes nothing: no row in use has "
            f"{words.named(self.values)} in {words.named(self.columns)}."
        )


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


def step_troubles(scene: CheckContext) -> Iterator[Finding]:
    outcomes = scene.problem.outcomes
    for position, outcome in enumerate(outcomes):
        yield from troubles(outcome, outcomes[position + 1 :])
        step = outcome.step
        if isinstance(step, Blank | Recode) and not outcome.changed:
            values = step.values if isinstance(step, Blank) else [old for old, _ in step.pairs]
            columns = final_names(outcome.reads, outcomes[position + 1 :])
            yield IdleStep(position + 1, tuple(values), columns=columns)


def troubles(outcome: StepOutcome, later: tuple[StepOutcome, ...] = ()) -> Iterator[Finding]:
    step = outcome.step
    if isinstance(step, Join) and outcome.failed:
        yield Unmatched(
            step.table.name,
            outcome.failed,
            outcome.rows,
            outcome.examples,
            columns=final_names(outcome.reads, later),
        )
    if isinstance(step, Formula) and outcome.failed:
        yield Unanswered(outcome.failed, outcome.examples, columns=final_names(step.makes, later))
    if isinstance(step, Append) and outcome.unshared:
        yield UnsharedColumns(step.table.name, columns=final_names(outcome.unshared, later))
    if isinstance(step, Append) and outcome.failed:
        yield UnreadAppended(step.table.name, outcome.failed, outcome.examples)
