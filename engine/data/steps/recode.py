"""The step that merges or labels a column's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from engine.common import words
from engine.data.names import tidy
from engine.data.steps.base import FlagContext, ReplacingStep

_MOST_LISTED = 12


@dataclass(frozen=True)
class Recode(ReplacingStep):
    pairs: tuple[tuple[str, str], ...]  # A value, and what it becomes. "" is a blank.

    tag = "recode"
    flag_values = ("COLUMN", "OLD", "NEW")
    flag_help = "merge or label a value"
    title = "Merge or label values"
    tooltip = "Mend spellings, or name codes."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        column, old, new = values
        return cls(column, ((tidy(old), tidy(new)),))

    def describe(self) -> str:
        groups: dict[str, list[str]] = {}
        for old, new in self.pairs:
            groups.setdefault(new, []).append(_value_text(old))
        changes = [
            f"{words.listed(olds, _MOST_LISTED)} to {_value_text(new)}"
            for new, olds in groups.items()
        ]
        if len(changes) > _MOST_LISTED:
            changes[_MOST_LISTED:] = [f"and {len(changes) - _MOST_LISTED:,} more"]
        return f"In {words.quoted(self.column)}, change {'; '.join(changes)}"

    @property
    def replacements(self) -> tuple[tuple[str, str], ...]:
        return self.pairs


def merge_values(column: str, values: Sequence[str]) -> Recode:
    return Recode(column, tuple((value, _joint_name(values)) for value in values))


def one_vs_rest(column: str, chosen: Sequence[str], values: Sequence[str]) -> Recode:
    """Return the step that leaves two values: the chosen ones, and all the others."""
    name = _joint_name(chosen)
    pairs = ((value, name if value in chosen else f"Not {name}") for value in values)
    return Recode(column, tuple((old, new) for old, new in pairs if old != new))


def _joint_name(values: Sequence[str]) -> str:
    return " or ".join(values) if len(values) <= 3 else f"{values[0]} or {len(values) - 1} more"


def _value_text(value: str) -> str:
    return words.quoted(value) if value else "blank"
