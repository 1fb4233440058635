"""The step that adds another file's rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.appended import UnreadAppended, UnsharedColumns
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset, Notation
from engine.data.names import name_key
from engine.data.steps.attachments import Attachment, make_attachment, notes_from, table_of
from engine.data.steps.base import FlagContext, OnNewData, RowEffect, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.stage import KEPT, Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class AppendOutcome(StepOutcome):
    remarks: tuple[Finding, ...] = ()  # On how the columns were read.
    is_reread: bool = False  # Whether a cell means something else than in its file alone.
    is_repeat: bool = False  # Whether the table had these very rows already.


@dataclass(frozen=True)
class Append(Step):
    """Columns are matched by name, and read as this table's are. The rows are numbered on."""

    table: Attachment
    is_accepted: bool = False  # As it is, even if its rows are repeats or mostly unreadable.

    tag = "append"
    flag_values = ("FILE",)
    flag_help = "add this file's rows"
    title = "Append a file"
    tooltip = "More rows of the same columns."
    row_effect = RowEffect.ADDS
    on_new_data = OnNewData.SKIP

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        return cls(context.read(Path(values[0])))

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.steps.combining import align, stack_columns, with_cells_read

        dataset = stage.dataset
        other, partners = _reshape(stage, with_cells_read(table_of(self.table)))
        names = {theirs.name: name for name, theirs in partners.items()}
        extra = [column for column in other.columns if column.name not in names]
        limits.check_shape(len(dataset) + len(other), len(dataset.columns) + len(extra))

        # A choice that only one table's lists have is read from the lists of the other too.
        own = [_as_matched(column, partners) for column in dataset.columns]
        pairs = [align(ours, dataset, partners.get(_source(ours)), other) for ours in own]
        only_there = {}
        for theirs in extra:
            if theirs.notation.choice and _source(theirs) in names:
                turned = align(theirs, other, stage.column(names[_source(theirs)]), dataset)
                pairs.append(replace(turned, ours=turned.theirs, theirs=theirs, is_reread=True))
            else:
                pairs.append(align(None, dataset, theirs, other))
                only_there[theirs.name] = theirs.name
        columns = _with_all_choices(stack_columns(pairs, dataset))

        only_here = [each.name for each in own if _source(each) not in partners]
        outcome = AppendOutcome(
            self,
            reads=(),
            rows=stage.count(),
            changed=len(other),
            unshared=(*only_here, *only_there),
            remarks=tuple(finding for pair in pairs for finding in pair.findings),
            is_reread=any(pair.is_reread for pair in pairs),
            is_repeat=_is_repeat(stage, columns),
        )
        if context.is_strict and not self.is_accepted:
            self._require_new_rows(outcome)

        measures = {each.name for each in dataset.columns if not each.is_coded}
        noted = {there: here for there, here in names.items() if here not in measures}
        settled = {
            old.name
            for old, new in zip(dataset.columns, columns, strict=False)
            if old.notation.is_assumed and not new.notation.is_assumed
        }
        notes = tuple(n for n in dataset.notes if n.topic != "Guess" or n.column not in settled)
        new_row_numbers = dataset.row_numbers[-1] + 1 + np.arange(len(other))
        longer = replace(
            dataset,
            columns=columns,
            row_numbers=np.r_[dataset.row_numbers, new_row_numbers],
            notes=notes + notes_from(other, noted | only_there),
        )
        removed_by = np.r_[stage.removed_by, np.full(len(other), KEPT, np.int32)]
        return Stage(longer, removed_by, (*stage.outcomes, outcome))

    def _require_new_rows(self, outcome: AppendOutcome) -> None:
        name = words.quoted(self.table.name)
        if outcome.is_repeat:
            raise InputError(
                f"The rows of {name} are in this table already, and would count twice. Choose "
                "another file."
            )
        for each in outcome.remarks:
            if isinstance(each, UnreadAppended) and each.rows > max(1, outcome.changed / 2):
                raise InputError(
                    f"Most of {words.named(each.columns)} in {name} does not suit that column "
                    f"here, such as {words.named(each.examples)}. Write it as this table does, or "
                    "give it another name."
                )

    def describe(self) -> str:
        return f"Append the rows of {words.quoted(self.table.name)}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return f"{words.counted(outcome.changed, 'row')} added"

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        if outcome.unshared:
            yield UnsharedColumns(self.table.name, columns=outcome.unshared)
        if isinstance(outcome, AppendOutcome):
            yield from outcome.remarks

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return (self.table,)

    def without_attached_data(self) -> Self:
        return replace(self, table=self.table.without_data())


def _reshape(stage: Stage, other: Dataset) -> tuple[Dataset, dict[str, Column]]:
    """Return the other table in the shape of ours, and its column for each of ours."""
    partners = _partners(stage, other)
    if len(partners) < 2:
        for outcome in stage.outcomes:
            other = outcome.step.reshape_new_data(other)
        partners = _partners(stage, other)
    if len(partners) < min(2, len(stage.names)):
        raise InputError(
            f"{words.quoted(other.name)} has other columns than this table: "
            f"{words.named(each.name for each in other.columns)}. Give them the same names, or "
            "join the file instead."
        )
    return other, partners


def _source(column: Column) -> str:
    """Return the name of the column whose cells it is read from."""
    return column.notation.choice[0] if column.notation.choice else column.name


def _as_matched(column: Column, partners: dict[str, Column]) -> Column:
    """Return a choice as an ordinary column, where it cannot be read from the other's lists."""
    has_lists = _source(column) in partners and column.levels == ("no", "yes")
    if column.notation.choice and column.name in partners and not has_lists:
        return replace(column, notation=Notation())
    return column


def _with_all_choices(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """Tell each column of lists, and each of its choices, what both tables' lists offer."""
    choices: dict[str, list[str]] = defaultdict(list)
    for column in columns:
        if column.notation.choice:
            choices[_source(column)].append(column.notation.choice[1])
    return tuple(
        replace(each, notation=replace(each.notation, choices=tuple(choices[_source(each)])))
        if each.notation.choices and _source(each) in choices
        else each
        for each in columns
    )


def _is_repeat(stage: Stage, columns: tuple[Column, ...]) -> bool:
    """Return whether the last rows are just those of the first file, or of an appended one."""
    end = len(stage.dataset)
    ends = [end]
    for outcome in reversed(stage.outcomes):
        if isinstance(outcome, AppendOutcome):
            ends.insert(0, ends[0] - outcome.changed)
    return any(
        all(np.array_equal(c.values[start:stop], c.values[end:], equal_nan=True) for c in columns)
        for start, stop in pairwise([0, *ends])
    )


def with_first_names(table: Attachment, steps: Sequence[Step]) -> Attachment:
    """Return the table with its columns named as they are before these steps rename them."""
    other = table_of(table)
    columns = []
    for column in other.columns:
        first = follow_renames(column.name, steps, backwards=True, key=name_key)[-1]
        columns.append(column if other.find(first) else replace(column, name=first))
    if tuple(columns) == other.columns:
        return table
    renamed = make_attachment(replace(other, columns=tuple(columns)))
    return replace(renamed, path=table.path)


def _partners(stage: Stage, other: Dataset) -> dict[str, Column]:
    """Find each of our columns in the other table, under the earliest of its names."""
    our_names = set(stage.names)
    partners = {}
    for name in stage.names:
        history = follow_renames(name, stage.outcomes, backwards=True)
        column = next(filter(None, map(other.find, dict.fromkeys(reversed(history)))), None)
        if column is not None and (column.name in history or column.name not in our_names):
            partners[name] = column
    return partners
