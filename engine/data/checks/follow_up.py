"""A follow-up time beside a status: it ends with the outcome, and so is only known afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import draw_rows
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.names import name_words
from engine.data.problem import Problem
from engine.stats.metrics import AUC

_DEATH_WORDS = {"death", "dead", "died", "deceased", "mortality", "alive", "survived", "vital"}
_FOLLOWED_WORDS = {
    *("follow", "followup", "followed", "fu", "fup", "survival", "surv", "censor", "censored"),
    *("censoring", "cens", "os", "pfs", "dfs", "rfs", "efs", "dss", "tte"),
}
_EVENT_WORDS = {"event", "relapse", "relapsed", "recurrence", "progression", "failure", "arrest"}
_STATUS_WORDS = {"status", "fustat", "stat", "outcome", *_EVENT_WORDS, *_DEATH_WORDS}
_TIME_WORDS = {
    *("time", "t", "day", "days", "week", "weeks", "month", "months", "mos", "year", "years"),
    "yrs",
}
_FILLERS = {
    *("up", "to", "until", "of", "in", "or", "last", "total", "overall", "free", "disease"),
    *("length", "duration", "period", "contact", "observed", "observation"),
}
_JOINED_STARTS = {"d", "r", "f", "s", *_FOLLOWED_WORDS, *_EVENT_WORDS, *_DEATH_WORDS}
_KNOWN_WORDS = _TIME_WORDS | _FILLERS | _JOINED_STARTS
_FEWEST_VALUES = 15  # A loan's term has fewer.


@dataclass(frozen=True)
class FollowUpTime(Finding, code="leak", variant="follow-up"):
    target: str

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} looks like the follow-up time of "
            f"{words.quoted(self.target)}: a leak{outcome}."
        )

    @property
    def why(self) -> str:
        return "Follow-up ends when the outcome comes, so its length is not known for a new case."


def find_follow_up_times(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    target = problem.selection.target
    if len(problem.classes) > 4:  # An event, no event, and a few competing ones.
        return
    told = {word for name in (target, *problem.classes) for word in name_words(name)}
    is_status = not told.isdisjoint(_STATUS_WORDS | _FOLLOWED_WORDS)
    is_event = not told.isdisjoint(_EVENT_WORDS | _DEATH_WORDS | _FOLLOWED_WORDS)
    outcomes = _EVENT_WORDS | _DEATH_WORDS | set(name_words(target))
    for column in problem.inputs:
        if column.kind != "number":
            continue
        is_duration = is_event and column.name.casefold() == "duration"
        if not (is_duration or _is_named_so(column.name, outcomes, is_status)):
            continue
        if column.name in context.named or not _goes_with_class(column, problem):
            continue
        names = (column.name,)
        if context.insisted(column.name) or len(problem.inputs) < 2:
            remedies = (leave_out(*names),)
            yield FollowUpTime(target, columns=names, remedies=remedies, severity=Severity.WARNING)
        else:
            yield FollowUpTime(
                target, columns=names, remedies=(use_anyway(*names),), leaves_out=True
            )


def _is_named_so(name: str, outcomes: set[str], is_status: bool) -> bool:
    """Recognise “survival_months” and “days_to_churn” anywhere, and “time” beside a status."""
    parts = []
    for word in name_words(name):
        is_joined = word.endswith("time") and word[:-4] in _JOINED_STARTS
        parts += [word[:-4], "time"] if is_joined else [word]
    said = set(parts)
    if not said - outcomes <= _KNOWN_WORDS:
        return False
    has_time = not said.isdisjoint(_TIME_WORDS)
    if not said.isdisjoint(_FOLLOWED_WORDS):
        return has_time or is_status
    if has_time and said & outcomes and said & {"to", "until"}:
        return True
    # A lone “year” or “day” is a place in the calendar, and no length of time.
    return is_status and has_time and not said <= {"day", "month", "year"} and "last" not in said


def _goes_with_class(column: Column, problem: Problem) -> bool:
    """Return whether it holds lengths of time that differ by class, by Mann and Whitney's test."""
    values = column.values[problem.rows]
    known = np.flatnonzero(~np.isnan(values))
    known = known[draw_rows(len(known), 20_000)]
    values, sample = values[known], problem.sample.take(known)
    if len(np.unique(values)) < _FEWEST_VALUES or values.min() < 0:
        return False
    for code, inside in enumerate(sample.class_counts):
        if outside := len(sample) - inside if inside else 0:
            auc = AUC.of_probabilities(sample.one_vs_rest(code), np.c_[-values, values])
            if abs(auc - 0.5) > 1.96 * np.sqrt((len(sample) + 1) / (12 * inside * outside)):
                return True
    return False
