"""What is checked, and what need not be, when the cases come from a log."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.repeats import Heeded
from engine.data.problem import Problem
from engine.data.steps.cases import AGAIN, Cases
from engine.data.steps.history import History
from engine.data.steps.join import Join
from engine.data.steps.lineage import final_names
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.sequence import stage_before


@dataclass(frozen=True)
class Bookkeeping(Finding, code="identifier", variant="log"):
    @property
    def seen(self) -> str:
        verb = (
            "says which case a row is, so it is"
            if len(self.columns) == 1
            else ("say which case a row is, so they are")
        )
        return f"{words.named(self.columns)} {verb} left out."


def find_bookkeeping(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    outcomes, inputs = problem.outcomes, {column.name for column in problem.inputs}
    start = max(first_case_step(problem.selection.steps) - 1, 0)
    names = [
        name
        for after, outcome in enumerate(outcomes[start:], start + 1)
        for name in final_names(outcome.step.bookkeeping, outcomes[after:])
        if name in inputs and not context.insisted(name)
    ]
    if names:
        yield Bookkeeping(columns=tuple(names), severity=Severity.NOTE, leaves_out=True)


def columns_before_the_outcome(problem: Problem) -> set[str]:
    """Return the summaries that cannot hold the outcome, since that came after their cut-off."""
    design = problem.cut_offs
    if design is None or not design.horizon:
        return set()
    selection, outcomes = problem.selection, problem.outcomes
    start = first_case_step(selection.steps)
    cases = stage_before(problem.source, selection.steps, start, selection.kinds)
    names = set(cases.names).difference(_fixed_in_log(problem), [AGAIN])
    return set(final_names(names, outcomes[start:]))


def _fixed_in_log(problem: Problem) -> list[str]:
    fitted = problem.outcomes[first_case_step(problem.selection.steps) - 1].fitted
    parts = fitted.parts or () if isinstance(fitted, Cases) else ()
    return [name for name, treatment in parts if treatment == "fixed"]


@dataclass(frozen=True)
class KnownAtTheTime(Finding, code="known-at-the-time"):
    table: str

    @property
    def seen(self) -> str:
        verb = "Was" if len(self.columns) == 1 else "Were"
        return (
            f"{verb} {words.named(self.columns)}, from {words.quoted(self.table)}, already known "
            "at each cut-off?"
        )

    @property
    def why(self) -> str:
        return "A value as of today, such as a status or a total, gives the future away."


def find_columns_of_today(context: CheckContext) -> Iterator[Finding]:
    """Ask about what a sheet says of each key, and what the log repeats on each of its rows."""
    problem = context.problem
    if problem.cut_offs is None:
        return
    start, outcomes = first_case_step(problem.selection.steps), problem.outcomes
    sources = [(problem.source.name, _fixed_in_log(problem), start, Severity.ADVICE)]
    for after, outcome in enumerate(outcomes[start:], start + 1):
        step = outcome.step
        if isinstance(step, Join) and not isinstance(step, History) and not step.more_keys:
            sources.append((step.table.name, list(step.makes), after, Severity.WARNING))
    inputs = {column.name for column in problem.inputs}
    for table, made, after, severity in sources:
        final = final_names(made, outcomes[after:])
        if names := tuple(name for name in final if name in inputs and not context.insisted(name)):
            remedies = (Remedy("Yes, use them", "include", names), Remedy("No", "exclude", names))
            yield KnownAtTheTime(table, columns=names, remedies=remedies, severity=severity)


@dataclass(frozen=True)
class OrderedByCutOff(Heeded, code="cut-offs"):
    cut_offs: int

    @property
    def reason(self) -> str:
        return f"the cases come from {self.cut_offs} cut-offs in a log"

    @property
    def seen(self) -> str:
        return f"The cases come from {self.cut_offs} cut-offs, and the latest cases are the test."

    @property
    def why(self) -> str:
        return "They are predicted only from outcomes that were known by then."


@dataclass(frozen=True)
class MixedCutOffs(Finding, code="cut-offs", variant="mixed"):
    @property
    def seen(self) -> str:
        return "These folds mix the log's cut-offs, so models learn from their tests' future."

    @property
    def why(self) -> str:
        return "A later case's history shows the outcome of an earlier one."
