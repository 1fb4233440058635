"""The step that looks columns up in another table. No row is ever added, repeated or lost."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.names import name_key, split_names, unique_names
from engine.data.steps.attachments import Attachment, notes_from, table_of
from engine.data.steps.base import ColumnStep, FlagContext, OnNewData, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.stage import Stage, StepContext, StepOutcome

KeyPairs = tuple[tuple[str, str], ...]  # Each key column's name here, and there.
_MOST_LIKELY_KEYS = 3


@dataclass(frozen=True)
class JoinOutcome(StepOutcome):
    loose: int = 0  # Rows that matched only a key that is written another way.
    loose_example: tuple[str, str] = ("", "")  # Our key, and the other table's.


@dataclass(frozen=True)
class Join(ColumnStep):
    table: Attachment
    key: str  # The other table's name for `column`.
    brought: tuple[tuple[str, str], ...]  # Each column's name there, and here.
    more_keys: KeyPairs = ()  # Further columns that must match too.

    tag = "join"
    flag_values: ClassVar[tuple[str, ...]] = ("FILE", "KEY")
    flag_help = "add this file's columns, looked up by KEY, or by several: KEY,KEY"
    title = "Join a file"
    tooltip = "More columns, looked up by one key or several."
    on_new_data = OnNewData.LOOK_UP

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> "Join":
        file, typed_keys = values
        stage = context.stage()
        table = context.read(Path(file))
        pairs = []
        for typed in split_names(typed_keys, stage.dataset.find) or [typed_keys]:
            column = stage.column(typed).name
            # The other file may still have the name that the key had before it was renamed.
            names = follow_renames(column, context.steps, backwards=True)
            pairs.append((column, next(filter(table_of(table).find, names), column)))
        return join_by(stage.dataset, table, pairs)

    @classmethod
    def amend_stored(
        cls, stored: tuple[Step, ...], values: Sequence[str], context: FlagContext
    ) -> tuple[Step, ...] | None:
        """Give the flag's table to a stored join by the same key."""
        file, key = values
        matches = [(at, join) for at, join in joins_in(stored).items() if join.is_by(key)]
        matches = [(at, join) for at, join in matches if join.tag == cls.tag]
        if not matches:
            return None
        if len(matches) > 1:
            raise InputError("The plan has several joins by this key. Change them in the window.")
        position, join = matches[0]
        join = replace(join, table=context.read(Path(file)))
        return (*stored[:position], join, *stored[position + 1 :])

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.steps.combining import take_rows
        from engine.data.steps.matching import match_rows

        other = table_of(self.table)
        ours = [stage.column(name) for name in self.reads]
        if not self.brought:
            raise InputError(
                f"{words.quoted(other.name)} has no column to bring, other than its key."
            )
        theirs = [other.column(name) for name in self.keys]
        sources = [other.column(there) for there, _ in self.brought]
        found = list(match_rows(list(zip(ours, theirs, strict=True)), stage.dataset, other))
        for each in found:
            _require_one_answer(other, theirs, sources, each.theirs, each.ours[stage.kept])
        matches = np.max([each.ours for each in found], axis=0)
        unmatched = np.flatnonzero(stage.kept & (matches < 0))
        if context.is_strict and len(unmatched) == stage.count():
            raise InputError(
                f"No row has a match in {words.quoted(other.name)}. Here "
                f"{words.named(self.reads)} {'hold' if self.more_keys else 'holds'} values such "
                f"as {_example(ours)}, and there {_example(theirs)}."
            )
        for name in self.makes:
            stage.require_free(name)
        examples = dict.fromkeys(_key_text(ours, row) for row in unmatched[:200])
        loose = np.flatnonzero(stage.kept & (matches != found[0].ours))
        outcome = JoinOutcome(
            self,
            tuple(column.name for column in ours),
            rows=stage.count(),
            changed=stage.count(matches >= 0),
            failed=len(unmatched),
            examples=tuple(filter(None, examples))[:4],
            loose=len(loose),
        )
        if len(loose):
            example = _key_text(ours, loose[0]), _key_text(theirs, matches[loose[0]])
            outcome = replace(outcome, loose_example=example)
        notes = stage.dataset.notes + notes_from(other, dict(self.brought))
        stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
        columns = tuple(
            replace(take_rows(source, matches), name=name)
            for source, name in zip(sources, self.makes, strict=True)
        )
        return stage.add_columns(columns, outcome)

    def with_new_table(self, table: Dataset, columns: tuple[Column, ...]) -> "Join":
        """Return the join that brings these columns of a new table, already named as here."""
        found = [
            table.find(there) or table.find(here) or table.column(there)
            for here, there in self.key_pairs
        ]
        names = [column.name for column in columns]
        key_names = unique_names([*names, *(key.name for key in found)])[len(names) :]
        keys = (replace(key, name=name) for key, name in zip(found, key_names, strict=True))
        other = replace(table, columns=(*keys, *columns), notes=())
        return replace(
            self._with_keys(tuple(zip(self.reads, key_names, strict=True))),
            table=replace(self.table, name=table.name, dataset=other),
            brought=tuple(zip(names, names, strict=True)),
        )

    def with_column_renamed(self, old: str, new: str) -> Self:
        names = (new if name_key(name) == name_key(old) else name for name in self.reads)
        return self._with_keys(tuple(zip(names, self.keys, strict=True)))

    def _with_keys(self, pairs: KeyPairs) -> Self:
        return replace(self, column=pairs[0][0], key=pairs[0][1], more_keys=pairs[1:])

    def is_by(self, typed_keys: str) -> bool:
        """Return whether these are the keys' names in either table, with commas between them."""
        pairs = [set(map(name_key, pair)) for pair in self.key_pairs]
        known = set().union(*pairs)
        typed = set(map(name_key, split_names(typed_keys, lambda name: name_key(name) in known)))
        return typed <= known and all(typed & pair for pair in pairs)

    def describe(self) -> str:
        names = words.named(self.makes, 4)
        return f"Look up {names} in {words.quoted(self.table.name)} by {words.named(self.reads)}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return f"{outcome.changed:,} of {words.counted(outcome.rows, 'row')} matched"

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        if outcome.failed:
            counts = outcome.failed, outcome.rows
            yield Unmatched(self.table.name, *counts, outcome.examples, columns=outcome.reads)
        if isinstance(outcome, JoinOutcome) and outcome.loose:
            counts = outcome.loose, outcome.rows
            yield LooselyMatched(
                self.table.name, *counts, *outcome.loose_example, columns=outcome.reads
            )

    @property
    def key_pairs(self) -> KeyPairs:
        return ((self.column, self.key), *self.more_keys)

    @property
    def keys(self) -> tuple[str, ...]:
        """The other table's names for the key columns."""
        return tuple(there for _, there in self.key_pairs)

    @property
    def columns_there(self) -> tuple[str, ...]:
        """The other table's columns that it needs."""
        return (*self.keys, *dict(self.brought))

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(here for here, _ in self.key_pairs)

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


def make_join(dataset: Dataset, column: str, table: Attachment) -> Join:
    """Return the join by a column that has the same name in both tables."""
    return join_by(dataset, table, [(column, column)])


def join_by(
    dataset: Dataset,
    table: Attachment,
    pairs: Sequence[tuple[str, str]],
    wanted: Collection[str] | None = None,
) -> Join:
    """Return the join that brings the wanted columns, or all but the keys, under free names."""
    other = table_of(table)
    for _, key in pairs:
        if other.find(key) is None:
            raise InputError(
                f"{words.quoted(table.name)} has no column {words.quoted(key)} to look rows up "
                f"by. Its columns are {words.named((each.name for each in other.columns), 12)}."
            )
    pairs = list(dict.fromkeys((here, other.column(there).name) for here, there in pairs))
    keys = {there for _, there in pairs}
    taken = {name_key(each.name) for each in dataset.columns}
    brought = []
    for source in other.columns:
        if source.name not in keys and (wanted is None or source.name in wanted):
            name, copy = source.name, 1
            while name_key(name) in taken:
                copy += 1
                name = f"{source.name} ({copy})"
            taken.add(name_key(name))
            brought.append((source.name, name))
    (column, key), *more_keys = pairs
    return Join(column, table, key, tuple(brought), tuple(more_keys))


def likely_keys(dataset: Dataset, other: Dataset) -> KeyPairs:
    """Return the fewest shared columns that tell the other's rows apart, or else the best one."""
    shared = [column for column in other.columns if dataset.find(column.name)][:50]

    def count_distinct(columns: list[Column]) -> int:
        cells = np.column_stack([column.values[:1000] for column in columns])
        return len(np.unique(cells, axis=0))

    chosen: list[Column] = []
    while len(chosen) < min(_MOST_LIKELY_KEYS, len(shared)):
        rest = (column for column in shared if column not in chosen)
        chosen.append(max(rest, key=lambda column: count_distinct([*chosen, column])))
        if count_distinct(chosen) == min(len(other), 1000):
            break
    else:
        chosen = chosen[:1]
    return tuple((dataset.column(key.name).name, key.name) for key in shared if key in chosen)


def _key_text(columns: list[Column], row: int) -> str:
    return ", ".join(filter(None, (column.text(row) for column in columns)))


def _example(columns: list[Column]) -> str:
    return words.quoted(_key_text(columns, int(np.argmin(columns[0].blank)))[:40])


def _require_one_answer(
    other: Dataset, keys: list[Column], columns: list[Column], first_rows: Array, matches: Array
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
                f"{words.quoted(_key_text(keys, row))} (rows {other.row_numbers[first_rows[row]]} "
                f"and {other.row_numbers[row]}), and they differ in {words.quoted(column.name)}. "
                "Joining it would multiply rows. Match by a further column too, or keep one row "
                f"for each {words.named(key.name for key in keys)}."
            )


@dataclass(frozen=True)
class Unmatched(Finding, code="join"):
    table: str
    unmatched: int
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        examples = f", such as {words.named(self.examples)}" if self.examples else ""
        return self._sentence(examples)

    @property
    def seen_without_cells(self) -> str:
        return self._sentence("")

    def _sentence(self, examples: str) -> str:
        verb = "has" if self.unmatched == 1 else "have"
        return (
            f"{self.unmatched:,} of {words.counted(self.rows, 'row')} {verb} no match in "
            f"{words.quoted(self.table)} by {words.named(self.columns)}{examples}."
        )

    @property
    def why(self) -> str:
        return "They are kept, and are blank in the columns that were looked up."


@dataclass(frozen=True)
class LooselyMatched(Finding, code="join", variant="loose"):
    table: str
    loose: int
    rows: int
    ours: str
    theirs: str

    @property
    def seen(self) -> str:
        example = f"{words.quoted(self.ours)} is taken as {words.quoted(self.theirs)}."
        return f"{self.seen_without_cells} {example}"

    @property
    def seen_without_cells(self) -> str:
        return (
            f"{self.loose:,} of {words.counted(self.rows, 'row')} matched a key that is written "
            f"another way in {words.quoted(self.table)}."
        )

    @property
    def why(self) -> str:
        return "If those are different keys, add the missing ones to that file."
