"""A Dataset: typed columns, and the receipt of how they were read."""

import datetime
import math
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.names import name_key

if TYPE_CHECKING:
    import pyarrow as pa

Kind = Literal["number", "category", "date", "text"]
KINDS: tuple[Kind, ...] = ("number", "category", "date", "text")
NO_NAMES = "No names"  # The topic of the Note that the columns had to be numbered.
CREDIT = "Source"  # The topic of the Note that says whose data an example is.
_MOST_LISTED_ROWS = 10_000
SPREADSHEET_DAY_OF_1970 = 25569
_EPOCH = datetime.datetime(1970, 1, 1)


@dataclass(frozen=True)
class ImportOptions:
    """The user's say in how a file is read. None leaves the matter to Foldwise."""

    sheet: str | None = None
    header_row: int | None = None  # As the spreadsheet counts; 0 for no header.
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    keep_case: bool = False
    # Given for a model's new rows: these columns are left for it to read, and every row is kept.
    model_columns: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Note:
    """One line of the import receipt. A quiet one is too ordinary to raise as a Finding."""

    topic: str
    message: str
    column: str = ""
    rows: tuple[int, ...] = ()
    quiet: bool = False


def rows_note(topic: str, message: str, rows: Any, column: str = "", quiet: bool = False) -> Note:
    """Return a Note whose message ends by naming its first spreadsheet rows."""
    kept = tuple(np.asarray(rows)[:_MOST_LISTED_ROWS].tolist())
    where = ("row " if len(rows) == 1 else "rows ") + words.listed(kept[:12], 12, len(rows))
    return Note(topic, f"{message}: {where}.", column, kept, quiet)


@dataclass(frozen=True)
class Notation:
    """How a column's cells were written. None where no cell could tell."""

    unit: str = ""
    decimal: str | None = None
    day_first: bool | None = None
    year_first: bool = False  # As in 24-11-30.
    date_mark: str = ""  # Between the parts of a date whose order is not plain.
    last_year: int | None = None  # The latest that two digits stand for. None is 2029.
    is_assumed: bool = False  # The decimal mark, or the order of day and month, is a guess.
    labels: tuple[tuple[float, str], ...] = ()  # Codes and their names, from SPSS, Stata or SAS.
    infinities: tuple[float, float] | None = None  # The numbers that stand in for -Inf and Inf.
    choice: tuple[str, str] | None = None  # Of a yes or no: the column of lists, and its choice.
    choices: tuple[str, ...] = ()  # All that the lists offer. Their own column has these too.


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates (days since 1970) are floats with NaN for a blank.

    Categories and text are codes with -1 for a blank; only categories have `levels`.
    `written` keeps the cells as they were in the file, wherever the values would not tell.
    Where the file held numbers behind those texts, `typed` has them, with NaN for the other cells.
    """

    name: str
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    written: "pa.Array | None" = None
    notation: Notation = Notation()
    typed: Array | None = None
    description: str = ""  # A variable's label, or a survey's question.

    def __reduce__(self) -> tuple[Any, ...]:
        # Through __init__, so that loading thousands of columns lets other threads run.
        return Column, tuple(getattr(self, each.name) for each in fields(self))

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            values=self.values[rows],
            written=None if self.written is None else self.written.take(rows),
            typed=None if self.typed is None else self.typed[rows],
        )

    def bare(self, rows: Array | slice = slice(None)) -> "Column":
        """Return only what a model needs of it, to send to a worker."""
        written = self.written if self.kind == "text" else None
        if written is not None and not isinstance(rows, slice):
            written = written.take(rows)
        return Column(self.name, self.kind, self.values[rows], written=written)

    @property
    def is_list(self) -> bool:
        """Whether it holds lists of ticked choices, each of which has a column of its own."""
        return self.kind == "text" and bool(self.notation.choices)

    @property
    def is_coded(self) -> bool:
        return self.kind in ("category", "text")

    @property
    def blank(self) -> Array:
        return self.values < 0 if self.is_coded else np.isnan(self.values)

    def floats(self, rows: Any = slice(None)) -> Array:
        values = self.values[rows]
        return np.where(values < 0, np.nan, values) if self.is_coded else values

    def label(self, value: float) -> str:
        """Return one value of a number, date or category column, in words."""
        if self.kind == "category":
            return self.levels[int(value)] if value >= 0 else ""
        return date_text(value) if self.kind == "date" else words.number(value)

    def text(self, row: int) -> str:
        """Return a cell as the file has it."""
        if self.written is not None:
            return str(self.written[int(row)].as_py() or "").strip()
        if self.kind == "date":
            return date_text(self.values[row], 3)
        return self.label(self.values[row])


def date_text(days: float, places: int = 0) -> str:
    """Write days since 1970 in ISO form, with up to 3 `places` for the seconds."""
    if math.isnan(days):
        return ""
    moment = _EPOCH + datetime.timedelta(seconds=round(float(days) * 86400, places))
    text = moment.isoformat(" ", "milliseconds")
    return text.removesuffix(".000").removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    columns: tuple[Column, ...]
    row_numbers: Array  # Where each row is in the spreadsheet.
    notes: tuple[Note, ...] = ()
    asked: ImportOptions = field(default_factory=ImportOptions)
    used: ImportOptions = field(default_factory=ImportOptions)
    sheets: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Array) -> Self:
        """Return these rows alone, without the receipt, which speaks of all of them."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], notes=())

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loose = {name_key(column.name): column for column in self.columns}
        return loose | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """Return the column of this name, whatever its letter case and spacing."""
        return self._by_name.get(name) or self._by_name.get(name_key(name))

    def column(self, name: str) -> Column:
        found = self.find(name)
        if found is None:
            names = words.named((column.name for column in self.columns), 12)
            raise InputError(f"There is no column {words.quoted(name)}. The columns are {names}.")
        return found
