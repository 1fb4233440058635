"""The step that makes a target of follow-up: whether an event came within a limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.dataset import Column
from engine.data.durations import DAYS_IN, converted, duration_text, parse_duration, unit_named_in
from engine.data.kinds import as_kind
from engine.data.logs.timeline import Timeline, time_column
from engine.data.names import name_key, split_names
from engine.data.steps.base import FlagContext, Step
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.steps.statuses import Statuses
from engine.stats.censoring import Ending, FollowUp

EVENT = "event"
Fault = Literal["blank", "negative", "unknown-status", "not-at-risk"]
_MOST_ROWS_NAMED = 8


@dataclass(frozen=True)
class Landmark:
    """The cut-off of a history: a day as it was typed, or else a column."""

    day: str = ""
    column: str = ""
    unit: str = ""  # Of the log's times, where they are numbers.


@dataclass(frozen=True, kw_only=True)
class EventOutcome(StepOutcome):
    follow_up: FollowUp = field(compare=False)  # Of every row. One with a fault has no time.
    not_at_risk: Array = field(compare=False)
    is_new_case: Array = field(compare=False)  # Whether its time or its status is still blank.
    censored: int


@dataclass(frozen=True)
class EventWithin(Step):
    """Its column is blank for a censored row, which a Problem keeps all the same."""

    time: str  # How long a row was followed or, with `start`, the date on which that ended.
    status: str
    limit: float
    events: tuple[str, ...] = ("1",)
    censored: tuple[str, ...] = ("0",)
    start: str = ""
    time_unit: str = ""
    limit_unit: str = ""
    name: str = EVENT
    landmarks: tuple[Landmark, ...] = ()  # Follow-up starts at the latest of them.
    competing: tuple[str, ...] | None = None  # Settled in a model. None means any other status.

    tag = "follow-up"
    flag_values = ("TIME", "STATUS", "LIMIT")
    flag_help = "predict “event”: whether it came by LIMIT. TIME may be two dates, START,END"
    title = "Predict an event within a time"
    tooltip = "From a follow-up time and a status: relapse within five years, say."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        stage, options = context.stage(), context.log_options
        names = [stage.column(each).name for each in split_names(values[0], stage.dataset.find)]
        if len(names) > 2:
            raise InputError("--follow-up takes one column of times, or two of dates: START,END.")
        start, time = ["", *names][-2:]
        limit, limit_unit = parse_duration(values[2])
        unit = "days" if start else unit_named_in(time)
        if limit_unit and not unit:
            raise InputError(
                f"Nothing says what unit {words.quoted(time)} is in. Give the limit as a plain "
                "number, in that column's own unit."
            )
        events, censored = options.events or ("1",), tuple(filter(None, options.censored or ("0",)))
        status = stage.column(values[1]).name
        name = free_name(stage)
        return cls(time, status, limit, events, censored, start, unit, limit_unit or unit, name)

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        reads = tuple(stage.column(name).name for name in self.reads)
        if len({*reads[:2], *(reads[2:3] if self.start else ())}) < 2 + bool(self.start):
            raise InputError("The time and the status must be in different columns.")
        if not self.limit > 0 or not {self.time_unit, self.limit_unit} <= {"", *DAYS_IN}:
            raise InputError("The limit must be a length of time above 0.")
        stage.require_free(self.name)
        statuses = Statuses.of(stage.column(self.status), stage.dataset)
        if context.is_strict:
            statuses.require(self.events, self.censored)
        endings, fitted = self._endings(statuses)
        times, elapsed = self._times(stage)
        is_blank = np.isnan(times + elapsed) | (statuses.codes < 0)
        faults: dict[Fault, Array] = {
            "blank": is_blank,
            "negative": ~is_blank & (times < 0),
            "unknown-status": ~is_blank & (times >= 0) & (endings < 0),
            "not-at-risk": (endings >= 0) & (times >= 0) & (elapsed > 0) & (times <= elapsed),
        }
        is_sound = ~np.any(list(faults.values()), axis=0)
        times = np.where(is_sound, (times - elapsed).round(9), np.nan)
        limit = converted(self.limit, self.limit_unit, self.time_unit)
        kept = FollowUp.of(times[stage.kept], endings[stage.kept], limit)
        follow_up = replace(kept, times=times, endings=endings)
        codes = np.where(is_sound & ~follow_up.is_censored, follow_up.has_event, -1)
        column = Column(
            self.name, "category", codes.astype(np.int32), ("no", "yes"), description=self.label
        )
        outcome = EventOutcome(
            self,
            reads,
            rows=stage.count(),
            changed=stage.count(follow_up.has_event),
            fitted=fitted,
            reported=tuple(self._findings(faults, stage)),
            follow_up=follow_up,
            not_at_risk=faults["not-at-risk"],
            is_new_case=is_blank,
            censored=stage.count(follow_up.is_censored),
        )
        return stage.add_columns((column,), outcome)

    def _endings(self, statuses: Statuses) -> tuple[Array, Self]:
        """Return each row's Ending or -1, and the step with the statuses that it has met."""
        endings = np.full(len(statuses.spellings) + 1, -1, np.int8)
        others = statuses.names if self.competing is None else self.competing
        endings[statuses.among(others)] = Ending.COMPETING
        endings[statuses.among(self.censored)] = Ending.CENSORED
        endings[statuses.among(self.events)] = Ending.EVENT
        censored, events, competing = (
            statuses.spelled(np.flatnonzero(endings == each)) for each in Ending
        )
        censored = censored or self.censored
        fitted = replace(self, events=events or self.events, censored=censored, competing=competing)
        return endings[statuses.codes], fitted

    def _times(self, stage: Stage) -> tuple[Array, Array]:
        """Return how long each row was followed, and how much of that was before a cut-off."""
        time, start = stage.column(self.time), None
        if self.start:
            start = _dates(stage.column(self.start), stage)
            times = _dates(time, stage).values - start.values
        elif time.kind == "date":
            raise InputError(
                f"{words.quoted(time.name)} holds dates. Give the date on which follow-up began "
                "too (on the command line, START,END in the place of TIME)."
            )
        else:
            times = as_kind(time, "number", stage.dataset).values
        elapsed = np.zeros(len(times))
        for landmark in self.landmarks:
            elapsed = np.maximum(elapsed, self._time_until(landmark, start, stage))
        return times, elapsed

    def _time_until(self, landmark: Landmark, start: Column | None, stage: Stage) -> Array | float:
        if landmark.column:
            column = time_column(stage.column(landmark.column), stage.dataset)
            if column.kind == "date":  # A length of time can only count from the row's own date.
                return np.floor(column.values) - start.values if start else 0
            return column.values * self._scale(landmark)
        day = landmark.day.strip().removeprefix("day ")
        if day.lstrip("-").replace(".", "", 1).isdecimal() and len(day) != len("YYYYMMDD"):
            return float(day) * self._scale(landmark)
        if start is None:
            raise InputError(
                f"The history stops on a date, and {words.quoted(self.time)} is a length of time, "
                "so nothing says who was still at risk then. Give follow-up as two dates."
            )
        return Timeline(0, 0, True, start.notation.day_first).day_of(day) - start.values

    def _scale(self, landmark: Landmark) -> float:
        if landmark.unit in DAYS_IN and self.time_unit:
            return DAYS_IN[landmark.unit] / DAYS_IN[self.time_unit]
        return 1

    def _findings(self, faults: dict[Fault, Array], stage: Stage) -> Iterator[Finding]:
        for fault, is_at_fault in faults.items():
            rows = stage.dataset.row_numbers[is_at_fault & stage.kept]
            if len(rows):
                first = tuple(rows[:_MOST_ROWS_NAMED].tolist())
                yield NotFollowed(fault, len(rows), first, columns=(self.time, self.status))

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        yield from outcome.reported

    def on_day(self, as_of: str, columns: Sequence[str]) -> Self:
        """Return it with the cut-off that the user gave for new rows, if any."""
        if not (as_of and self.landmarks):
            return self
        day, column = ("", as_of) if name_key(as_of) in map(name_key, columns) else (as_of, "")
        return replace(self, landmarks=(Landmark(day, column, self.landmarks[0].unit),))

    @property
    def within(self) -> str:
        after = " of the cut-off" if self.landmarks else ""
        return f"within {duration_text(self.limit, self.limit_unit)}{after}"

    @property
    def label(self) -> str:
        said = self.events[0] if self.events and self.events[0][:1].isalpha() else "event"
        said = "event" if said.casefold() in ("yes", "true") else said
        said = said if self.name.startswith(EVENT) else self.name
        return f"{said[0].upper()}{said[1:]} {self.within}"

    def describe(self) -> str:
        time = words.quoted(self.time)
        by = f"from {words.quoted(self.start)} to {time}" if self.start else f"by {time}"
        return (
            f"Make {words.quoted(self.name)}: whether {words.quoted(self.status)} is "
            f"{' or '.join(map(words.quoted, self.events))} {self.within}, {by}"
        )

    def describe_effect(self, outcome: StepOutcome) -> str:
        assert isinstance(outcome, EventOutcome)
        return f"{words.counted(outcome.changed, 'event')}, and {outcome.censored:,} censored"

    @property
    def reads(self) -> tuple[str, ...]:
        """The time and the status come first. The others are known from the start."""
        cut_offs = (each.column for each in self.landmarks)
        return (self.time, self.status, *filter(None, (self.start, *cut_offs)))

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def target(self) -> str:
        return self.name

    def with_column_renamed(self, old: str, new: str) -> Self:
        def name(each: str) -> str:
            return new if name_key(each) == name_key(old) else each

        return replace(
            self,
            time=name(self.time),
            status=name(self.status),
            start=name(self.start),
            landmarks=tuple(replace(each, column=name(each.column)) for each in self.landmarks),
        )


def free_name(stage: Stage) -> str:
    """A status is often called “event” itself."""
    names = (EVENT, *(f"{EVENT}_{number}" for number in range(2, len(stage.names) + 2)))
    return next(name for name in names if stage.dataset.find(name) is None)


def _dates(column: Column, stage: Stage) -> Column:
    """Return dates or day numbers. In new rows they may all be blank."""
    if column.blank.all():
        return Column(column.name, "date", np.full(len(column.values), np.nan))
    return time_column(column, stage.dataset)


@dataclass(frozen=True)
class NotFollowed(Finding, code="set-aside", variant="follow-up"):
    """Its columns are the time and the status."""

    fault: Fault
    count: int
    rows: tuple[int, ...]

    @property
    def seen(self) -> str:
        time, status = map(words.quoted, self.columns)
        what = {
            "blank": f"The time in {time}, or {status}, is blank",
            "negative": f"By {time}, follow-up ends before it begins",
            "unknown-status": f"{status} has a value that the model never met",
            "not-at-risk": "Follow-up had ended by the history's cut-off",
        }[self.fault]
        rows = words.listed(self.rows, len(self.rows), self.count)
        return f"{what} in {words.counted(self.count, 'row')} ({rows})."

    @property
    def why(self) -> str:
        if self.fault == "not-at-risk":
            return "Only those still at risk are used, and the limit counts from the cut-off."
        return "Such a row has no outcome, so it is neither learned from nor scored."
