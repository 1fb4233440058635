"""The step that gives a column another name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from engine.common import words
from engine.data.dataset import NO_NAMES, Note
from engine.data.names import tidy
from engine.data.steps.base import ColumnStep, FlagContext
from engine.data.steps.stage import Stage, StepContext, StepOutcome


@dataclass(frozen=True)
class Rename(ColumnStep):
    name: str

    tag = "rename"
    flag_values = ("OLD", "NEW")
    flag_help = "rename a column; other flags use the new name"
    title = "Rename columns"
    tooltip = "Give columns better names."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        old, new = values
        return cls(old, tidy(new))

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        column = stage.column(self.column)
        stage.require_free(self.name, column)
        notes = tuple(_after_renaming(note, column.name, self.name) for note in stage.dataset.notes)
        stage = replace(stage, dataset=replace(stage.dataset, notes=notes))
        outcome = StepOutcome(self, (column.name,), rows=stage.count(), changed=0)
        return stage.replace_column(column, replace(column, name=self.name), outcome)

    def describe(self) -> str:
        return f"Rename {words.quoted(self.column)} to {words.quoted(self.name)}"

    def describe_effect(self, outcome: StepOutcome) -> str:
        return "no values changed"

    @property
    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def renames(self) -> tuple[str, str]:
        return self.column, self.name


def _after_renaming(note: Note, old: str, new: str) -> Note:
    if note.topic == NO_NAMES:
        return replace(note, quiet=True)  # Whoever names a column has seen that it had no name.
    return replace(note, column=new) if note.column == old else note
