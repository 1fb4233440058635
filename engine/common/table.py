"""A table of values with their formats, for the window, reports and spreadsheets alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.common import words
from engine.common.arrays import Array


@dataclass(frozen=True)
class Field:
    """One column of a Table. Values with a `show` format are numbers; the rest are text."""

    name: str
    values: Any  # Anything with a length and positions, so a million cells can stay lazy.
    show: Callable[[Any], str] | None = None
    tip: str = ""
    holds_figures: bool = False  # Text, such as intervals, that lines up with the numbers.
    is_interval: bool = False  # It holds the intervals of the field before it.

    @property
    def is_numeric(self) -> bool:
        return self.show is not None or self.holds_figures

    def text(self, row: int) -> str:
        value = self.values[row]
        return self.show(value) if self.show and not isinstance(value, str) else str(value)

    def order(self, descending: bool) -> Array:
        """Row positions sorted by this field, with undefined values last either way."""
        if hasattr(self.values, "sort_keys"):
            keys = self.values.sort_keys()
        elif self.show:
            keys = np.asarray(self.values, float)
        else:
            keys = np.unique([str(value).casefold() for value in self.values], False, True)[1]
        return np.argsort(-keys if descending else keys, kind="stable")


@dataclass(frozen=True)
class Table:
    title: str
    fields: Sequence[Field]
    note: str = ""
    warning: str = ""  # Unlike the note, this goes wherever the cells go.

    def __len__(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def taking(self, rows: Sequence[int]) -> "Table":
        fields = [replace(each, values=[each.values[row] for row in rows]) for each in self.fields]
        return replace(self, fields=fields)

    def texts(self) -> list[list[str]]:
        """Return the header and every row, as they are shown."""
        rows = [[field.text(row) for field in self.fields] for row in range(len(self))]
        return [[field.name for field in self.fields], *rows]


class Span(str):
    """An interval as it is read, which keeps its ends for a workbook."""

    ends: tuple[float, float]
    show: Callable[[float], str]


def span(ends: Sequence[float], show: Callable[[float], str], joint: str = " – ") -> Span:
    made = Span(joint.join(map(show, ends)))
    made.ends = (float(ends[0]), float(ends[1]))
    made.show = show
    return made


def with_ends_apart(table: Table) -> Table:
    """Return it with each column of intervals as two columns of numbers."""
    fields: list[Field] = []
    for field in table.fields:
        values = field.values if field.holds_figures else ()
        spans = [each for each in values if isinstance(each, Span)]
        if not spans:
            fields.append(field)
            continue
        name = field.name.removesuffix(" interval")
        shows = {each.show for each in spans}
        show = shows.pop() if len(shows) == 1 else words.brief
        for side, word in enumerate(("from", "to")):
            ends = [each.ends[side] if isinstance(each, Span) else np.nan for each in field.values]
            fields.append(Field(f"{name} {word}", ends, show))
    return replace(table, fields=fields)


@dataclass(frozen=True)
class NumericHeading:
    """The heading of text that lines up with numbers."""

    name: str


INTERVALS = NumericHeading("95% interval")
FieldHeading = str | NumericHeading | tuple[str, Callable[[Any], str]]


def _field(heading: FieldHeading, values: Sequence[Any]) -> Field:
    if isinstance(heading, str):
        return Field(heading, values)
    if isinstance(heading, NumericHeading):
        return Field(heading.name, values, holds_figures=True, is_interval=heading is INTERVALS)
    name, show = heading
    return Field(name, values, show)


def table_of(
    title: str, headings: Sequence[FieldHeading], rows: Iterable[Sequence[Any]], note: str = ""
) -> Table:
    """Make a Table from rows. A heading is a name, or a name and the format of its numbers."""
    columns = list(zip(*rows, strict=True)) or [()] * len(headings)
    return Table(title, [_field(*pair) for pair in zip(headings, columns, strict=True)], note)


@dataclass(frozen=True)
class Coded:
    """Text values held as positions in a list of names."""

    codes: Array
    names: Sequence[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.names[self.codes[row]]

    def sort_keys(self) -> Array:
        return self.codes.astype(float)
