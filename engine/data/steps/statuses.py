"""Reads a column that says how each row's follow-up ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import label_key

MOST_STATUSES = 30
_CODES = {"yes": "1", "true": "1", "no": "0", "false": "0"}


@dataclass(frozen=True, eq=False)
class Statuses:
    name: str
    codes: Array  # Of each row, with -1 for a blank.
    spellings: tuple[tuple[str, ...], ...]  # Of each status: its name, and any number for it.

    @classmethod
    def of(cls, column: Column, dataset: Dataset) -> Self:
        numbers = {label: words.number(code) for code, label in column.notation.labels}
        column = as_kind(column, "category", dataset)
        spellings = (
            (level, *filter(None, [numbers.get(level) or _CODES.get(label_key(level))]))
            for level in column.levels
        )
        return cls(column.name, column.values, tuple(spellings))

    @property
    def names(self) -> list[str]:
        return [each[0] for each in self.spellings]

    def among(self, values: Iterable[str]) -> list[int]:
        """Return the codes of the statuses that these values name."""
        keys = set(map(label_key, values))
        named = (keys.intersection(map(label_key, each)) for each in self.spellings)
        return [code for code, is_named in enumerate(named) if is_named]

    def spelled(self, codes: Iterable[int]) -> tuple[str, ...]:
        return tuple(spelling for code in codes for spelling in self.spellings[code])

    def require(self, events: tuple[str, ...], censored: tuple[str, ...]) -> None:
        """Refuse a value that no row has, since the one that was meant would then compete."""
        name = words.quoted(self.name)
        if len(self.spellings) > MOST_STATUSES:
            raise InputError(
                f"{name} has {len(self.spellings):,} different values, so it is no status. "
                "Choose the column that says how each row's follow-up ended."
            )
        if set(self.among(events)) & set(self.among(censored)):
            raise InputError("One status cannot mean both the event and censoring.")
        asked = [(value, "the event", "--event") for value in events or ("",)]
        if len(self.among(events)) < len(self.spellings):
            asked += [(value, "censoring", "--censored") for value in censored]
        for value, meaning, flag in asked:
            if not self.among([value]):
                raise InputError(
                    f"{name} is never {words.quoted(value)}. It holds "
                    f"{words.named(self.names, 12) or 'nothing'}. Say which value means {meaning} "
                    f"(on the command line, {flag} VALUE)."
                )
