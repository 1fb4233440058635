"""The step that gives each case a summary of its rows in another table's log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column, Dataset
from engine.data.logs.findings import unused_rows
from engine.data.logs.parts import Parts, parts_of, row_noun
from engine.data.logs.timeline import time_column
from engine.data.names import name_key, name_words
from engine.data.steps.attachments import Attachment, notes_from, table_of
from engine.data.steps.base import FlagContext, Step
from engine.data.steps.cases import AS_OF, USUAL_DAYS, cases_in
from engine.data.steps.join import Join
from engine.data.steps.lineage import follow_renames
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.steps.summarise import summarised_in

if TYPE_CHECKING:
    from engine.data.logs.summaries import Histories


@dataclass(frozen=True)
class History(Join):
    """`brought` has each summary's usual name, and its name here.

    The cut-off is each case's own in `as_of_column`, or else `as_of`, or else the log's last day.
    """

    time: str = field(kw_only=True)
    as_of: str = field(kw_only=True, default="")
    as_of_column: str = field(kw_only=True, default="")
    parts: Parts = field(kw_only=True, default=())
    noun: str = field(kw_only=True, default="row")

    tag = "history"
    flag_values = ("FILE", "KEY", "DATE")
    flag_help = "add a summary of each case's rows in this log, up to its cut-off"
    title = "Add a history from a log"
    tooltip = "Each case's earlier orders, visits or results, from another file."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> "History":
        file, key, time = values
        stage, table = context.stage(), context.read(Path(file))
        column = stage.column(key).name
        names = follow_renames(column, context.steps, backwards=True)
        there = next(filter(table_of(table).find, names), column)
        as_of = () if cases_in(context.steps) else context.log_options.as_of
        if len(as_of) > 1:
            raise InputError("A table of cases has one cut-off for each row. Give --as-of once.")
        when = as_of[0] if as_of else likely_cut_off(stage, table, time)
        return make_history(stage, table, (column, there), time, when)

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Give the flag's table to the stored history that has the same key, time and columns."""
        file, key, time = values
        for position, step in enumerate(stored):
            if isinstance(step, cls) and step.is_by(key) and name_key(step.time) == name_key(time):
                table = context.read(Path(file))
                if all(map(table_of(table).find, step.columns_there)):
                    return (*stored[:position], replace(step, table=table), *stored[position + 1 :])
        return None

    def histories(self, stage: Stage) -> "Histories":
        from engine.data.logs.log import Log
        from engine.data.logs.summaries import Histories
        from engine.data.steps.matching import match_rows

        other = table_of(self.table)
        key = other.column(self.key)
        log = Log.of(other, key, other.column(self.time), np.ones(len(other), bool))
        each_key = replace(other, columns=(key,)).take(log.rows[log.starts])
        pairs = [(stage.column(self.column), each_key.columns[0])]
        keys = np.max([each.ours for each in match_rows(pairs, stage.dataset, each_key)], axis=0)
        if self.as_of_column:
            cut_offs = self._own_cut_offs(stage, log.timeline.has_dates)
        else:
            day = log.timeline.day_of(self.as_of) if self.as_of else log.timeline.last
            cut_offs = np.full(len(keys), day)
        return Histories(log, keys, cut_offs, self.noun)

    def _own_cut_offs(self, stage: Stage, has_dates: bool) -> Array:
        column = stage.column(self.as_of_column)
        if column.blank.all():
            return np.full(len(column.values), np.nan)
        column = time_column(column, stage.dataset)
        if (column.kind == "date") != has_dates:
            kinds = ("day numbers", "dates") if has_dates else ("dates", "day numbers")
            raise InputError(
                f"{words.quoted(column.name)} holds {kinds[0]}, and the log's "
                f"{words.quoted(self.time)} holds {kinds[1]}. A cut-off must be of the same kind."
            )
        return np.floor(column.values)

    def summaries(self, histories: "Histories") -> Iterator[Column]:
        if not self.as_of_column and histories.log.timeline.has_dates:
            yield histories.cut_off_column()
        yield histories.count()
        yield from histories.timing(USUAL_DAYS)
        yield from histories.summaries(self.parts)

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        histories, other = self.histories(stage), table_of(self.table)
        if context.is_strict:
            for name in self.columns_there:
                other.column(name)
            if not stage.count(histories.ends > histories.starts):
                cause = "by its cut-off" if (histories.keys >= 0).any() else "at all"
                raise InputError(
                    f"No {words.quoted(self.column)} has a row in {words.quoted(other.name)} "
                    f"{cause}. Check the two key columns, and the cut-off."
                )
        made = {column.name: column for column in reversed(list(self.summaries(histories)))}
        columns = tuple(
            replace(made[there], name=here) for there, here in self.brought if there in made
        )
        for column in columns:
            stage.require_free(column.name)
        outcome = StepOutcome(
            self,
            tuple(stage.column(name).name for name in self.reads),
            rows=stage.count(),
            changed=stage.count(histories.ends > histories.starts),
            fitted=self._for_new_logs(histories),
            reported=tuple(self._findings(histories, stage, context)),
        )
        notes = stage.dataset.notes + notes_from(other, {})
        stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
        return stage.add_columns(columns, outcome)

    def _for_new_logs(self, histories: "Histories") -> Self:
        """A day that counts from each case's own start still holds. A date gives way."""
        log = histories.log
        counts_from_start = np.mean(log.days[log.starts] == log.timeline.first) > 0.5
        return self if counts_from_start and not log.timeline.has_dates else replace(self, as_of="")

    def _findings(
        self, histories: "Histories", stage: Stage, context: StepContext
    ) -> Iterator[Finding]:
        yield from unused_rows(histories.log, self.time)
        name, rows = self.table.name, stage.count()
        if undated := stage.count(np.isnan(histories.cut_offs)):
            yield NoCutOff(name, undated, columns=(self.as_of_column,))
        if absent := stage.count(histories.keys < 0):
            yield NotInLog(name, absent, rows, columns=(self.column,))
        if late := stage.count(histories.cut_offs > histories.log.timeline.last + USUAL_DAYS):
            last = histories.log.timeline
            yield LogEndsEarly(name, late, last.name(last.last))
        if context.is_strict and not (self.as_of or self.as_of_column):
            yield WholeLog(name, severity=Severity.WARNING)

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        yield from outcome.reported

    def on_day(self, as_of: str, dataset: Dataset) -> Self:
        """Return it with the cut-off that the user gave for new rows, if any."""
        if not as_of:
            return self
        if column := dataset.find(as_of):
            return replace(self, as_of="", as_of_column=column.name)
        return replace(self, as_of=as_of, as_of_column="")

    def columns_behind(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return the log's columns that these of its own are made from."""
        usual = [there for there, here in self.brought if here in names]
        return (self.key, self.time, *summarised_in(usual, self.parts))

    @property
    def columns_there(self) -> tuple[str, ...]:
        return (self.key, self.time, *dict(self.parts))

    def describe(self) -> str:
        when = words.quoted(self.as_of_column) if self.as_of_column else self.as_of
        return (
            f"Sum up each {words.quoted(self.column)}'s {self.noun}s in "
            f"{words.quoted(self.table.name)}, up to {when or 'its last day'}"
        )

    def describe_effect(self, outcome: StepOutcome) -> str:
        return f"{outcome.changed:,} of {words.counted(outcome.rows, 'row')} have a history"

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.column, self.as_of_column)))

    def with_column_renamed(self, old: str, new: str) -> Self:
        key, when = (
            new if name_key(name) == name_key(old) else name
            for name in (self.column, self.as_of_column)
        )
        return replace(self, column=key, as_of_column=when)

    @property
    def bookkeeping(self) -> tuple[str, ...]:
        return tuple(here for there, here in self.brought if there == AS_OF)

    @property
    def has_labels(self) -> bool:
        return True


def likely_cut_off(stage: Stage, table: Attachment, time: str) -> str:
    """Return the cases' own column of cut-offs: the one made from a log, or the earliest date."""
    if cases_in([each.step for each in stage.outcomes]) and stage.dataset.find(AS_OF):
        return AS_OF
    other = table_of(table)
    log_time = time_column(other.column(time), other)
    if log_time.kind != "date":
        return ""
    start = np.nanmin(log_time.values)
    dates = [each for each in stage.dataset.columns if each.kind == "date" and not each.blank.all()]
    middles = {each.name: np.nanmedian(each.values) for each in dates}
    # A date of birth comes before the log, and so is no cut-off.
    within = {name: middle for name, middle in middles.items() if middle >= start}
    return min(within, key=within.__getitem__, default="")


def make_history(
    stage: Stage, table: Attachment, keys: tuple[str, str], time: str, when: str
) -> History:
    """`keys` are the key's names here and there. `when` is a column, a day, or empty."""
    other = table_of(table)
    key, time = other.column(keys[1]).name, other.column(time).name
    step = History(keys[0], table, key, (), time=time, noun=row_noun(other))
    step = step.on_day(when, stage.dataset)
    histories = step.histories(stage)
    parts = parts_of(histories.log, histories.is_known, [key, time], is_timed=True)
    find = stage.dataset.find
    step = replace(step, parts=tuple(p for p in parts if p[1] != "fixed" or not find(p[0])))
    nobody = replace(histories, keys=histories.keys[:1], cut_offs=histories.cut_offs[:1])
    names = list(dict.fromkeys(column.name for column in step.summaries(nobody)))
    stem = "_".join(name_words(other.used.sheet or Path(other.name).stem)) or "log"
    prefixes = ("", f"{stem}_", *(f"{stem}{number}_" for number in range(2, 100)))
    prefix = next(each for each in prefixes if not any(find(each + name) for name in names))
    return replace(step, brought=tuple((name, prefix + name) for name in names))


@dataclass(frozen=True)
class NotInLog(Finding, code="history"):
    table: str
    absent: int
    rows: int

    @property
    def seen(self) -> str:
        verb = "has" if self.absent == 1 else "have"
        return (
            f"{self.absent:,} of {words.counted(self.rows, 'row')} {verb} no match in "
            f"{words.quoted(self.table)} by {words.named(self.columns)}."
        )

    @property
    def why(self) -> str:
        return "They are kept, with counts and totals of 0."


@dataclass(frozen=True)
class NoCutOff(Finding, code="history", variant="no-cut-off"):
    table: str
    rows: int

    @property
    def seen(self) -> str:
        return (
            f"{words.named(self.columns)} is blank in {words.counted(self.rows, 'row')}, so "
            f"nothing is taken for them from {words.quoted(self.table)}."
        )


@dataclass(frozen=True)
class LogEndsEarly(Finding, code="history", variant="ends-early"):
    table: str
    rows: int
    last_day: str

    @property
    def seen(self) -> str:
        return (
            f"{words.quoted(self.table)} ends on {self.last_day}, long before the cut-off of "
            f"{words.counted(self.rows, 'row')}."
        )

    @property
    def why(self) -> str:
        return "They will seem to have gone quiet. Use a newer log, if there is one."


@dataclass(frozen=True)
class WholeLog(Finding, code="history", variant="whole"):
    table: str

    @property
    def seen(self) -> str:
        return (
            f"All of {words.quoted(self.table)} is summed up, with any rows from after the outcome."
        )

    @property
    def why(self) -> str:
        return "Those would give the answer away. Give the step the day on which you would predict."
