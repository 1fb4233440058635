"""The step that marks some of a column's values as not known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from engine.common import words
from engine.data.names import tidy
from engine.data.steps.base import FlagContext, ReplacingStep


@dataclass(frozen=True)
class Blank(ReplacingStep):
    values: tuple[str, ...]

    tag = "blank"
    flag_values = ("COLUMN", "VALUE")
    flag_help = "this value means “not known”"
    title = "Mark values as blank"
    tooltip = "Such as 999 for “refused”."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        column, value = values
        return cls(column, (tidy(value),))

    def describe(self) -> str:
        return f"In {words.quoted(self.column)}, mark {words.named(self.values, 12)} as blank"

    @property
    def replacements(self) -> tuple[tuple[str, str], ...]:
        return tuple((value, "") for value in self.values)
