"""A table that is a log with no outcome of its own, and what can be made of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, add_steps
from engine.data.checks.log_shape import log_shape
from engine.data.dataset import Dataset
from engine.data.logs.parts import row_noun
from engine.data.steps.cases import Cases
from engine.data.steps.join import joins_in
from engine.data.steps.lineage import final_names
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.summarise import Summarise


@dataclass(frozen=True)
class LooksLikeLog(Finding, code="log"):
    """Its columns are the key and the time."""

    rows: int
    keys: int
    noun: str

    @property
    def seen(self) -> str:
        key, time = map(words.quoted, self.columns)
        return (
            f"This looks like a log: {words.counted(self.rows, self.noun)}, each with its {key} "
            f"({self.keys:,} in all) and its {time}."
        )

    @property
    def why(self) -> str:
        return "It has no outcome to predict yet."


def offer_for_log(dataset: Dataset) -> Finding | None:
    """Offer both ways to make cases. Results by day number are seldom about coming again."""
    shape = log_shape(dataset)
    if shape is None or not shape.is_clear:
        return None
    noun = row_noun(dataset)
    cases = Cases(shape.key, shape.time, ahead=shape.ahead, noun=noun)
    key = words.quoted(words.clipped(shape.key, 20))
    remedies = (
        add_steps("Predict who comes again", cases),
        add_steps(f"One row for each {key}", Summarise(shape.key)),
    )
    if noun == "test" or not (shape.has_dates or noun == "order"):
        remedies = remedies[::-1]
    return LooksLikeLog(
        len(dataset),
        shape.n_keys,
        noun,
        columns=(shape.key, shape.time),
        remedies=remedies,
        severity=Severity.ADVICE,
    )


@dataclass(frozen=True)
class WholeSummary(Finding, code="history", variant="summary"):
    table: str
    outcomes: str  # The table that the target was looked up in.

    @property
    def seen(self) -> str:
        return (
            f"All of {words.quoted(self.table)} is summed up, with any rows from after the day "
            "on which you would predict."
        )

    @property
    def why(self) -> str:
        return (
            "Those would give the answer away. To stop at a day, open "
            f"{words.quoted(self.outcomes)} and add this log as a history."
        )


def find_whole_summary(context: CheckContext) -> Iterator[Finding]:
    """Warn where all of a log is summed up to predict an outcome from another table."""
    problem = context.problem
    steps, outcomes = problem.selection.steps, problem.outcomes
    start = first_case_step(steps)
    if not start or not isinstance(steps[start - 1], Summarise):
        return
    for position, join in joins_in(steps).items():
        brought = final_names(join.makes, outcomes[position + 1 :])
        if position >= start and problem.selection.target in brought and log_shape(problem.source):
            yield WholeSummary(problem.source.name, join.table.name, severity=Severity.WARNING)
