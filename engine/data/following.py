"""What a target that was made from follow-up means for the rows, the inputs and other steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.durations import duration_text, unit_named_in
from engine.data.names import name_key
from engine.data.steps.base import OnNewData, Step
from engine.data.steps.event_within import EventOutcome, EventWithin, Landmark
from engine.data.steps.history import History
from engine.data.steps.lineage import AppliedStep, ancestors, final_names, follow_renames
from engine.data.steps.rebuilding import first_case_step
from engine.stats.censoring import FollowUp


def with_landmarks(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Let follow-up start at the cut-off of each history, whichever of the steps comes first."""
    start = first_case_step(steps)
    histories = [
        (at, step)
        for at, step in enumerate(steps[start:], start)
        if isinstance(step, History) and (step.as_of or step.as_of_column)
    ]

    def landmark(at: int, history: History, position: int) -> Landmark:
        between = steps[min(at, position) : max(at, position)]
        column = follow_renames(history.as_of_column, between, at > position, name_key)[-1]
        return Landmark(history.as_of, column, unit_named_in(history.time))

    return tuple(
        replace(step, landmarks=tuple(landmark(*each, position) for each in histories))
        if isinstance(step, EventWithin) and position >= start
        else step
        for position, step in enumerate(steps)
    )


def event_position(applied: Sequence[AppliedStep], target: str) -> int | None:
    """Find the step whose event is the target, or is all that the target is worked out from."""
    start = first_case_step([each.step for each in applied])
    for position, each in enumerate(applied[start:], start):
        if isinstance(each.step, EventWithin):
            (event,) = final_names(each.step.makes, applied[position + 1 :])
            made_from = ancestors(applied)
            if target == event or made_from.get(target) == {event, *made_from[event]}:
                return position
    return None


def event_outcome(applied: Sequence[AppliedStep], target: str) -> EventOutcome | None:
    position = event_position(applied, target)
    if position is None:
        return None
    if any(each.step.is_reshaping for each in applied[position:]):
        raise InputError("The step for follow-up must come after any step that adds rows.")
    outcome = applied[position]
    assert isinstance(outcome, EventOutcome)
    return outcome


def columns_read(applied: Sequence[AppliedStep], target: str) -> tuple[str, ...]:
    """Return the final names of the time and the status, and then of any start or cut-off."""
    position = event_position(applied, target)
    return () if position is None else final_names(applied[position].reads, applied[position:])


def outcome_columns(applied: Sequence[AppliedStep], target: str, table: Dataset) -> frozenset[str]:
    """Return the time and the status, what they were made of, and all that is made from these."""
    names = set(columns_read(applied, target)[:2])
    if not names:
        return frozenset()
    made_from = ancestors([e for e in applied if e.step.on_new_data is not OnNewData.LOOK_UP])
    for name in list(names):
        sources = made_from.get(name, set()).difference(made_from)
        dates = [c for c in map(table.find, sources) if c and c.kind == "date"]
        if len(sources) == 1:
            names |= sources
        elif dates:  # Of the two that a time lies between, the first is known from the start.
            names.add(max(dates, key=lambda c: np.nansum(c.values) / (~c.blank).sum()).name)
    return frozenset(names.union(name for name, each in made_from.items() if each & names))


def with_censored_rows(target: Column, follow_up: FollowUp) -> Column:
    """Give the censored rows the class of those with no event. They will have no weight."""
    has_none = ~np.isnan(follow_up.times) & ~follow_up.has_event
    known = target.values[has_none & ~target.blank]
    code = known[0] if len(known) else 0
    return replace(target, values=np.where(has_none & target.blank, code, target.values))


@dataclass(frozen=True)
class TooFewFollowed(Finding, code="short-follow-up"):
    followed: int
    rows: int
    limit: float
    longest: float
    unit: str

    @property
    def seen(self) -> str:
        return (
            f"Follow-up reaches {duration_text(self.limit, self.unit)} in {self.followed:,} of "
            f"{words.counted(self.rows, 'row')}, which is too few to tell the risk by then."
        )

    @property
    def why(self) -> str:
        if self.longest <= 0:
            return "These rows are too few for any limit."
        return f"A limit of {duration_text(self.longest, self.unit)} or less would work."


def too_few_followed(follow_up: FollowUp, step: Step) -> TooFewFollowed | None:
    assert isinstance(step, EventWithin)
    if follow_up.reaches_limit:
        return None
    times, limit = follow_up.times, follow_up.limit
    followed = int(np.count_nonzero(times >= limit))
    return TooFewFollowed(followed, len(times), limit, follow_up.longest_limit, step.time_unit)


@dataclass(frozen=True)
class CutOffNeeded(Finding, code="short-follow-up", variant="cut-off"):
    @property
    def seen(self) -> str:
        return "The history runs to the end of the new log, so no follow-up is left to score."

    @property
    def why(self) -> str:
        return (
            "To score these rows, predict with an earlier cut-off (on the command line, --as-of)."
        )
