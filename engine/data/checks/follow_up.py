"""A follow-up time beside a status: it ends with the outcome, and so is only known afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import draw_rows
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Severity, add_steps, leave_out, use_anyway
from engine.data.dataset import Column, Dataset
from engine.data.names import name_words
from engine.data.problem import Problem
from engine.data.steps.event_within import EventWithin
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
_START_WORDS = {
    *("start", "entry", "enrol", "enroll", "enrolled", "enrolment", "enrollment", "baseline"),
    *("diagnosis", "diagnosed", "dx", "surgery", "randomised", "randomized", "randomisation"),
    *("randomization", "inclusion", "index", "begin", "accept", "joined", "signup", "hired"),
}
_END_WORDS = {"end", "ended", "exit", "last", "stop", *_FOLLOWED_WORDS, *_STATUS_WORDS}
_MOST_ENDINGS = 6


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


@dataclass(frozen=True)
class LooksLikeFollowUp(Finding, code="follow-up"):
    """Its column is the time, or the date on which follow-up ended."""

    status: str

    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} and {words.quoted(self.status)} look like follow-up."

    @property
    def why(self) -> str:
        return (
            "Whoever left early might still have had the event. To allow for them, predict it "
            "within a set time."
        )


def follow_up_pair(dataset: Dataset, target: str = "") -> EventWithin | None:
    """Find a time, or two dates, and a status by their names. The step has no limit yet."""
    named = _STATUS_WORDS | _FOLLOWED_WORDS
    statuses = [
        column
        for column in dataset.columns
        if column.kind in ("number", "category")
        and (column.name == target or not named.isdisjoint(name_words(column.name)))
        and 2 <= len(np.unique(column.values[~column.blank])) <= _MOST_ENDINGS
    ]
    dates = [column for column in dataset.columns if column.kind == "date"]
    statuses.sort(key=lambda c: (named.isdisjoint(name_words(c.name)), c.name != target))
    for status in statuses:
        told = {word for name in (status.name, *status.levels) for word in name_words(name)}
        is_status = not told.isdisjoint(named)
        is_event = not told.isdisjoint(_EVENT_WORDS | _DEATH_WORDS | _FOLLOWED_WORDS)
        outcomes = _EVENT_WORDS | _DEATH_WORDS | set(name_words(status.name))
        for column in dataset.columns:
            is_duration = is_event and column.name.casefold() == "duration"
            is_time = is_duration or _is_named_so(column.name, outcomes, is_status)
            if is_time and column.kind == "number" and _has_many_values(column):
                return EventWithin(column.name, status.name, 0)
        starts = (c for c in dates if _START_WORDS.intersection(name_words(c.name)))
        ends = [c for c in dates if _END_WORDS.intersection(name_words(c.name))]
        for start in starts if is_status else ():
            for end in ends:
                if np.mean(end.values > start.values) > 0.9:
                    return EventWithin(end.name, status.name, 0, start=start.name)
    return None


def _has_many_values(column: Column) -> bool:
    return len(np.unique(column.values[~column.blank])) >= _FEWEST_VALUES


def find_follow_up(context: CheckContext) -> Iterator[Finding]:
    """Offer the step. Where the target is the status, an end date is left out."""
    problem = context.problem
    target = problem.selection.target
    has_step = any(isinstance(each, EventWithin) for each in problem.selection.steps)
    step = None if has_step else follow_up_pair(problem.dataset, target)
    if step is None:
        return
    is_input = target == step.status and any(column.name == step.time for column in problem.inputs)
    yield LooksLikeFollowUp(
        step.status,
        columns=(step.time,),
        remedies=(add_steps("Predict the event within a time", step),),
        severity=Severity.WARNING if target in step.reads else Severity.ADVICE,
        leaves_out=bool(step.start) and is_input and not context.insisted(step.time),
    )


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
