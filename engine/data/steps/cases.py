"""The step that makes cases of a log: each key at a cut-off, and whether it then came again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import Column
from engine.data.logs.findings import unused_rows
from engine.data.logs.parts import SUFFIXES, Parts, parts_of, row_noun
from engine.data.logs.timeline import Timeline
from engine.data.names import name_key
from engine.data.steps.base import ColumnStep, FlagContext, Step
from engine.data.steps.formula import Worked
from engine.data.steps.keep import Keep
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.steps.summarise import summarised_in

if TYPE_CHECKING:
    from engine.data.logs.log import Log

AS_OF, AGAIN = "as_of", "again"
USUAL_DAYS = 90
_OWN_COLUMNS = 9
_MOST_CHOSEN_CASES = 1_000_000


@dataclass(frozen=True)
class CasesOutcome(StepOutcome):
    timeline: Timeline = Timeline(0, 0, False)  # noqa: RUF009  (it is frozen)
    cut_offs: tuple[float, ...] = ()


@dataclass(frozen=True)
class Cases(Rebuilding, ColumnStep):
    """Every key with a row by a cut-off is a case, described by its rows up to and on that day."""

    time: str
    as_of: tuple[str, ...] = ()  # The cut-offs as typed. With none, they follow the log's end.
    ahead: int = 0  # The days after a cut-off in which a row makes the target yes. 0: no target.
    counting: str = ""  # A formula, which such a row must meet.
    noun: str = "row"  # What a row of the log is, for the columns' labels.
    parts: Parts | None = None  # Settled in a model,
    settled: str = ""  # as is its formula.

    tag = "cases"
    flag_values = ("KEY", "DATE")
    flag_help = "the file is a log: make a case of each KEY at each cut-off"
    title = "Predict from a log"
    tooltip = "From orders, visits or payments: who will come again?"

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        stage, options = context.stage(), context.log_options
        key, time = (stage.column(name).name for name in values)
        noun = row_noun(stage.dataset)
        return cls(key, time, options.as_of, options.ahead, options.counting, noun)

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Change the cut-offs and the outcome of a plan that makes cases already."""
        old, options = cases_in(stored), context.log_options
        if old is None:
            return None
        new = replace(old, column=values[0], time=values[1], as_of=options.as_of)
        if options.ahead:
            new = replace(new, ahead=options.ahead, counting=options.counting)
        return tuple(new if step is old else step for step in stored)

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.logs.log import Log
        from engine.data.logs.summaries import Histories
        from engine.data.steps.combining import take_rows

        key, time = stage.column(self.column), stage.column(self.time)
        if key is time:
            raise InputError("Choose two columns: one says whose a row is, and the other when.")
        log = Log.of(stage.dataset, key, time, stage.kept)
        cut_offs = self._cut_offs(log, context)
        firsts = log.days[log.starts]
        keys = [np.flatnonzero(firsts <= day) for day in cut_offs]
        sizes = list(map(len, keys))
        if not sum(sizes):
            raise InputError("No row that is kept comes before the cut-off. Choose a later one.")
        _require_room(sum(sizes), len(cut_offs), _OWN_COLUMNS)
        histories = Histories(log, np.concatenate(keys), np.repeat(cut_offs, sizes), self.noun)
        parts = self.parts
        if parts is None:
            parts = parts_of(log, histories.is_known, [key.name, time.name], is_timed=True)
        n_made = sum(len(SUFFIXES[treatment]) for _, treatment in parts)
        _require_room(sum(sizes), len(cut_offs), _OWN_COLUMNS + n_made)
        columns = [
            take_rows(key, log.rows[log.starts][histories.keys]),
            histories.cut_off_column(),
            histories.count(),
            *histories.timing(self.ahead or USUAL_DAYS),
        ]
        own = {*(name_key(column.name) for column in columns), AGAIN}
        columns += [each for each in histories.summaries(parts) if name_key(each.name) not in own]
        worked = None
        if self.ahead and (context.is_strict or all(map(stage.dataset.find, self._filter.reads))):
            counts, worked = self._rows_that_count(stage, context)
            columns.append(self._target(log, histories.keys, histories.cut_offs, counts))
        reads = (key.name, time.name, *dict(parts), *(worked.inputs if worked else ()))
        outcome = CasesOutcome(
            self,
            tuple(dict.fromkeys(reads)),
            rows=stage.count(),
            changed=0,
            fitted=replace(self, parts=parts, settled=worked.settled if worked else ""),
            reported=tuple(unused_rows(log, time.name)),
            timeline=log.timeline,
            cut_offs=tuple(cut_offs.tolist()),
        )
        return self.rebuilt(stage, columns, outcome)

    def _cut_offs(self, log: "Log", context: StepContext) -> Array:
        timeline = log.timeline
        if self.ahead < 0 or (self.counting and not self.ahead):
            raise InputError("Say how many days to look ahead: 1 or more.")
        days = timeline.cut_offs(self.as_of, self.ahead if context.is_strict or self.as_of else 0)
        if context.is_strict and self.ahead and days[0] + self.ahead > timeline.last:
            raise InputError(
                f"The log ends on {timeline.name(timeline.last)}, before the "
                f"{words.counted(self.ahead, 'day')} after {timeline.name(days[0])} are over, so "
                "no outcome is known. Choose an earlier cut-off, or fewer days."
            )
        if not self.as_of:  # Of very many keys, fewer cut-offs teach as much.
            days = days[-max(2, _MOST_CHOSEN_CASES // len(log.starts)) :]
        return days

    @property
    def _filter(self) -> Keep:
        return Keep(self.counting, self.settled)

    def _rows_that_count(self, stage: Stage, context: StepContext) -> tuple[Array, Worked | None]:
        from engine.data.steps.formulas.evaluation import as_condition

        if not self.counting:
            return stage.kept, None
        worked = self._filter.work_out(stage, context)
        counts = stage.kept & (as_condition(worked.value) == 1)
        if context.is_strict and not counts.any():
            raise InputError("No row meets the condition. Check its values and their spelling.")
        return counts, worked

    def _target(self, log: "Log", keys: Array, cut_offs: Array, counts: Array) -> Column:
        so_far = np.r_[0, np.cumsum(counts[log.rows])]
        ends = cut_offs + self.ahead
        came = so_far[log.ends(keys, ends)] > so_far[log.ends(keys, cut_offs)]
        # A window that runs past the end has no outcome, even if a row has come in it already.
        codes = np.where(ends <= log.timeline.last, came, -1).astype(np.int32)
        label = f"{self._event} in the next {words.counted(self.ahead, 'day')}"
        return Column(AGAIN, "category", codes, ("no", "yes"), description=label)

    @property
    def _event(self) -> str:
        return f"{'such' if self.counting else 'any'} {self.noun}"

    def sources_of(self, names: Collection[str]) -> tuple[str, ...]:
        return (*self.reads, *summarised_in(names, self.parts or ()))

    def on_day(self, as_of: str) -> Self:
        return replace(self, as_of=(as_of,) if as_of else ())

    def describe(self) -> str:
        each = f"For each {words.quoted(self.column)}"
        if not self.ahead:
            return f"{each}, sum up its {self.noun}s by {words.quoted(self.time)}"
        where = f" where {self._filter.condition_text}" if self.counting else ""
        days = words.counted(self.ahead, "day")
        return f"{each}, predict whether there is any {self.noun}{where} in the next {days}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        assert isinstance(outcome, CasesOutcome)
        days = words.listed(map(outcome.timeline.name, outcome.cut_offs))
        return f"{super().describe_effect(outcome)}, as of {days}"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column, self.time)

    def with_column_renamed(self, old: str, new: str) -> Self:
        time = new if name_key(self.time) == name_key(old) else self.time
        counting = self._filter.with_column_renamed(old, new).expression
        return replace(super().with_column_renamed(old, new), time=time, counting=counting)

    @property
    def target(self) -> str | None:
        return AGAIN if self.ahead else None

    @property
    def bookkeeping(self) -> tuple[str, ...]:
        return (self.column, AS_OF)

    @property
    def has_labels(self) -> bool:
        return True


def _require_room(n_cases: int, n_cut_offs: int, n_columns: int) -> None:
    if n_cases > limits.MOST_ROWS or n_cases * n_columns > limits.MOST_CELLS:
        raise InputError(
            f"{words.counted(n_cut_offs, 'cut-off')} would make {n_cases:,} cases of "
            f"{n_columns:,} columns or more, and the limits are {limits.MOST_ROWS:,} rows and "
            f"{limits.MOST_CELLS:,} cells. Choose fewer cut-offs, or keep fewer rows first."
        )


def cases_in(steps: Sequence[Step]) -> Cases | None:
    """Return the step that made the cases from a log, unless another has rebuilt them since."""
    last = next((step for step in reversed(steps) if isinstance(step, Rebuilding)), None)
    return last if isinstance(last, Cases) else None
