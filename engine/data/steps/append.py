"""The step that adds another file's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset
from engine.data.steps.attachments import Attachment, notes_from, table_of
from engine.data.steps.base import FlagContext, OnNewData, RowEffect, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.stage import KEPT, Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Append(Step):
    """Columns are matched by name, and the new rows are numbered on from the last."""

    table: Attachment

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
        from engine.data.steps.combining import blank_like, stack_columns

        dataset = stage.dataset
        other, partners = _align(stage, table_of(self.table))
        names = {theirs.name: name for name, theirs in partners.items()}
        extra = [column for column in other.columns if column.name not in names]
        limits.check_shape(len(dataset) + len(other), len(dataset.columns) + len(extra))

        pairs = [
            (ours, partners.get(ours.name) or blank_like(ours, len(other)))
            for ours in dataset.columns
        ]
        pairs += [(blank_like(theirs, len(dataset)), theirs) for theirs in extra]
        columns = stack_columns(pairs, dataset, other)

        failed = np.zeros(len(other), bool)
        examples = []
        for column, (_, theirs) in zip(columns[: len(dataset.columns)], pairs, strict=False):
            unread = column.blank[len(dataset) :] & ~theirs.blank
            failed |= unread
            examples += [theirs.text(row) for row in np.flatnonzero(unread)[:1]]
        only_here = [name for name in stage.names if name not in partners]
        only_there = {column.name: column.name for column in extra}
        outcome = StepOutcome(
            self,
            reads=(),
            rows=stage.count(),
            changed=len(other),
            failed=int(failed.sum()),
            examples=tuple(examples[:4]),
            unshared=(*only_here, *only_there),
        )

        new_row_numbers = dataset.row_numbers[-1] + 1 + np.arange(len(other))
        longer = replace(
            dataset,
            columns=columns,
            row_numbers=np.r_[dataset.row_numbers, new_row_numbers],
            notes=dataset.notes + notes_from(other, names | only_there),
        )
        removed_by = np.r_[stage.removed_by, np.full(len(other), KEPT, np.int32)]
        return Stage(longer, removed_by, (*stage.outcomes, outcome))

    def describe(self) -> str:
        return f"Append the rows of {words.quoted(self.table.name)}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return f"{words.counted(outcome.changed, 'row')} added"

    def findings(self, outcome: StepOutcome) -> Iterator[Finding]:
        if outcome.unshared:
            yield UnsharedColumns(self.table.name, columns=outcome.unshared)
        if outcome.failed:
            yield UnreadAppended(self.table.name, outcome.failed, outcome.examples)

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return (self.table,)

    def without_attached_data(self) -> Self:
        return replace(self, table=self.table.without_data())


def _align(stage: Stage, other: Dataset) -> tuple[Dataset, dict[str, Column]]:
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


@dataclass(frozen=True)
class UnsharedColumns(Finding, code="append"):
    table: str

    @property
    def seen(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are"
        table = words.quoted(self.table)
        return f"{words.named(self.columns)} {verb} in only one of this table and {table}."

    @property
    def why(self) -> str:
        return "The other one's rows are blank there, which tells which file a row came from."


@dataclass(frozen=True)
class UnreadAppended(Finding, code="append", variant="unread"):
    table: str
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')} of {words.quoted(self.table)}, a cell does not "
            f"suit its column and counts as missing, such as {words.named(self.examples)}."
        )
