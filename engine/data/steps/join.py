"""The step that looks columns up in another table. No row is ever added, repeated or lost."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.names import name_key, unique_names
from engine.data.steps.attachments import Attachment, notes_from, table_of
from engine.data.steps.base import ColumnStep, FlagContext, OnNewData, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.stage import Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Join(ColumnStep):
    table: Attachment
    key: str  # The other table's name for `column`.
    brought: tuple[tuple[str, str], ...]  # Each column's name there, and here.

    tag = "join"
    flag_values = ("FILE", "KEY")
    flag_help = "add this file's columns, looked up by KEY"
    title = "Join a file"
    tooltip = "More columns, looked up by a key."
    on_new_data = OnNewData.LOOK_UP

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> "Join":
        file, typed_key = values
        stage = context.stage()
        column = stage.column(typed_key).name
        table = context.read(Path(file))
        # The other file may still have the name that the key had before it was renamed.
        names = follow_renames(column, context.steps, backwards=True)
        key = next(filter(table_of(table).find, names), column)
        return make_join(stage.dataset, column, table, key)

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Give the flag's table to a stored join by the same key."""
        file, key = values
        matches = [(at, join) for at, join in joins_in(stored).items() if join.is_by(key)]
        if not matches:
            return None
        if len(matches) > 1:
            raise InputError("The plan has several joins by this key. Change them in the window.")
        position, join = matches[0]
        join = replace(join, table=context.read(Path(file)))
        return (*stored[:position], join, *stored[position + 1 :])

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.steps.combining import match_keys, take_rows

        other, column = table_of(self.table), stage.column(self.column)
        if not self.brought:
            raise InputError(
                f"{words.quoted(other.name)} has no column to bring, other than its key."
            )
        key = other.column(self.key)
        matches, first_rows = match_keys(column, stage.dataset, key, other)
        sources = [other.column(there) for there, _ in self.brought]
        _require_one_answer(other, key, sources, first_rows, matches[stage.kept])
        unmatched = np.flatnonzero(stage.kept & (matches < 0))
        if context.is_strict and len(unmatched) == stage.count():
            raise InputError(
                f"No row has a match in {words.quoted(other.name)}. Here "
                f"{words.quoted(column.name)} holds values such as {_example(column)}, and there "
                f"{_example(key)}."
            )
        for name in self.makes:
            stage.require_free(name)
        examples = dict.fromkeys(column.text(row) for row in unmatched[:200])
        outcome = StepOutcome(
            self,
            (column.name,),
            rows=stage.count(),
            changed=stage.count(matches >= 0),
            failed=len(unmatched),
            examples=tuple(filter(None, examples))[:4],
        )
        notes = stage.dataset.notes + notes_from(other, dict(self.brought))
        stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
        columns = tuple(
            replace(take_rows(source, matches), name=name)
            for source, name in zip(sources, self.makes, strict=True)
        )
        return stage.add_columns(columns, outcome)

    def with_new_table(self, table: Dataset, columns: tuple[Column, ...]) -> "Join":
        """Return the join that brings these columns of a new table, already named as here."""
        key = table.find(self.key) or table.find(self.column) or table.column(self.key)
        names = [column.name for column in columns]
        key = replace(key, name=unique_names([*names, key.name])[-1])
        other = replace(table, columns=(key, *columns), notes=())
        attachment = replace(self.table, name=table.name, dataset=other)
        return Join(self.column, attachment, key.name, tuple(zip(names, names, strict=True)))

    def is_by(self, key: str) -> bool:
        """Return whether this is the key's name in either table."""
        return name_key(key) in (name_key(self.column), name_key(self.key))

    def describe(self) -> str:
        names = words.named(self.makes, 4)
        table = words.quoted(self.table.name)
        return f"Look up {names} in {table} by {words.quoted(self.column)}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return f"{outcome.changed:,} of {words.counted(outcome.rows, 'row')} matched"

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        if outcome.failed:
            counts = outcome.failed, outcome.rows
            yield Unmatched(self.table.name, *counts, outcome.examples, columns=outcome.reads)

    @property
    def makes(self) -> tuple[str, ...]:
        return tuple(here for _, here in self.brought)

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return (self.table,)

    def without_attached_data(self) -> Self:
        return replace(self, table=self.table.without_data())


def joins_in(steps: Iterable[Step]) -> dict[int, Join]:
    """Return the joins among the steps, by position."""
    return {position: step for position, step in enumerate(steps) if isinstance(step, Join)}


def make_join(
    dataset: Dataset,
    column: str,
    table: Attachment,
    key: str = "",
    wanted: Collection[str] | None = None,
) -> Join:
    """Return the join that brings the wanted columns, or all but the key, under free names."""
    other = table_of(table)
    key_column = other.find(key or column)
    if key_column is None:
        raise InputError(
            f"{words.quoted(table.name)} has no column {words.quoted(key or column)} to look rows "
            f"up by. Its columns are {words.named((each.name for each in other.columns), 12)}."
        )
    taken = {name_key(each.name) for each in dataset.columns}
    brought = []
    for source in other.columns:
        if source is not key_column and (wanted is None or source.name in wanted):
            name, copy = source.name, 1
            while name_key(name) in taken:
                copy += 1
                name = f"{source.name} ({copy})"
            taken.add(name_key(name))
            brought.append((source.name, name))
    return Join(column, table, key_column.name, tuple(brought))


def likely_keys(dataset: Dataset, other: Dataset) -> tuple[str | None, str]:
    """Return each table's name for the shared column that best tells the other's rows apart."""
    shared = [column for column in other.columns if dataset.find(column.name)][:50]
    if not shared:
        return None, other.columns[0].name
    best = max(shared, key=lambda column: len(np.unique(column.values[:1000])))
    return dataset.column(best.name).name, best.name


def _example(column: Column) -> str:
    return words.quoted(column.text(int(np.argmin(column.blank)))[:40])


def _require_one_answer(
    other: Dataset, key: Column, columns: list[Column], first_rows: Array, matches: Array
) -> None:
    """Refuse a key that repeats, unless its rows agree or no row of ours asks for it."""
    is_matched = np.zeros(len(other) + 1, bool)  # The last stands for a blank key.
    is_matched[matches[matches >= 0]] = True
    repeats = np.flatnonzero((first_rows != np.arange(len(other))) & is_matched[first_rows])
    originals = first_rows[repeats]
    for column in columns:
        both_blank = column.blank[repeats] & column.blank[originals]
        differing = repeats[(column.values[repeats] != column.values[originals]) & ~both_blank]
        if len(differing):
            row = differing[0]
            raise InputError(
                f"{words.quoted(other.name)} has more than one row for "
                f"{words.quoted(key.text(row))} (rows {other.row_numbers[first_rows[row]]} and "
                f"{other.row_numbers[row]}), and they differ in {words.quoted(column.name)}. "
                f"Joining it would multiply rows. Keep one row for each {words.quoted(key.name)}."
            )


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
