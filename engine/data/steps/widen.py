"""The step that turns a long table, with a row for each measurement, into a wide one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.finding import Finding
from engine.data.dataset import Column, Dataset, Notation, Note, rows_note
from engine.data.kinds import read_again
from engine.data.logs.findings import UnusedRows, unused_rows
from engine.data.names import name_key, tidy
from engine.data.steps.base import ColumnStep, FlagContext
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.stage import Stage, StepContext, StepOutcome

if TYPE_CHECKING:
    from engine.data.logs.log import Log

_MOST_NAMED = 12
_UNREAD = "Unreadable cell"  # The topic of a Note.


@dataclass(frozen=True)
class VaryingColumns(Finding, code="widen"):
    key: str

    @property
    def seen(self) -> str:
        verb = "differs" if len(self.columns) == 1 else "differ"
        return (
            f"The wide table leaves out {words.named(self.columns)}, which {verb} among the rows "
            f"of one {words.quoted(self.key)}."
        )


@dataclass(frozen=True)
class Widen(Rebuilding, ColumnStep):
    """Each key gets one row. Any other column stays if it never changes within a key."""

    names: str
    values: str
    headings: tuple[str, ...] | None = None  # Settled in a model: the names that get a column,
    fixed: tuple[str, ...] | None = None  # and the other columns that stay.
    has_words: bool = False  # Whether words among the numbers were values too.

    tag = "widen"
    flag_values = ("KEY", "NAMES", "VALUES")
    flag_help = "make one row for each KEY, with a column of VALUES for each of NAMES"
    title = "Long to wide"
    tooltip = "When each measurement has a row: make a column for each kind."

    @classmethod
    def from_flag(cls, values: Sequence[str], context: FlagContext) -> Self:
        key, names, cells = (context.stage().column(name).name for name in values)
        return cls(key, names, cells)

    def apply(self, stage: Stage, context: StepContext) -> Stage:
        from engine.data.logs.log import Log
        from engine.data.steps.combining import take_rows

        key, names, values = map(stage.column, self.reads)
        if len({key, names, values}) < len(self.reads):
            raise InputError("Choose three columns: whose a row is, what it measures, its value.")
        log = Log.of(stage.dataset, key, None, stage.kept)
        headings, places = self._headings(names, log)
        if len(headings) > limits.MOST_COLUMNS or (
            len(headings) * len(log.starts) > limits.MOST_CELLS
        ):
            raise InputError(
                f"{words.quoted(names.name)} would make {len(headings):,} columns of "
                f"{len(log.starts):,} rows, and the limits are {limits.MOST_COLUMNS:,} columns "
                f"and {limits.MOST_CELLS:,} cells. Choose a column with fewer different names."
            )
        others = [each for each in stage.dataset.columns if each not in (key, names, values)]
        fixed = self.fixed
        if fixed is None:
            fixed = tuple(each.name for each in others if _is_fixed(each, log))
        findings = [*unused_rows(log, ""), *_unnamed_rows(names, log)]
        varying = tuple(each.name for each in others if each.name not in fixed)
        if varying and self.fixed is None:
            findings.append(VaryingColumns(key.name, columns=varying))

        taken = set(map(name_key, (key.name, *fixed)))
        columns = [take_rows(key, log.rows[log.starts])]
        of_keys = replace(stage.dataset, row_numbers=log.rows[log.starts])
        cell_rows = self._cell_rows(log, values, headings, places)
        notes = [each for each in stage.dataset.notes if not _is_about_words(each, values)]
        for heading, rows in zip(headings, cell_rows, strict=True):
            name = f"{values.name}_{heading}" if name_key(heading) in taken else tidy(heading)
            column = replace(take_rows(values, rows), name=name, description="")
            if context.is_strict and column.written is not None:
                # Each measurement may have its own kind and unit. A model reads by its own.
                column = read_again(replace(column, notation=_marks(values)), None, of_keys)
                notes += _unread_cells(column, rows, stage.dataset)
            columns.append(column)
        # What never changes comes last, where a target is looked for.
        columns += [_per_key(each, log) for each in map(stage.dataset.find, fixed) if each]
        has_words = values.kind == "number" and any(
            c.is_coded for c in columns[1 : 1 + len(headings)]
        )
        outcome = StepOutcome(
            self,
            (key.name, names.name, values.name, *fixed),
            rows=stage.count(),
            changed=0,
            fitted=replace(self, headings=headings, fixed=fixed, has_words=has_words),
            reported=tuple(findings),
        )
        stage = replace(stage, dataset=replace(stage.dataset, notes=tuple(notes)))
        return self.rebuilt(stage, columns, outcome)

    def _headings(self, names: Column, log: "Log") -> tuple[tuple[str, ...], Array]:
        """Return the new columns' names, and each position's place among them, or -1."""
        from engine.data.texts import positions_in, strings, texts_of

        texts, headings = texts_of(names), self.headings
        if headings is None:
            codes, firsts = np.unique(texts.codes[log.rows], return_index=True)
            if not names.is_coded:
                codes = codes[np.argsort(names.values[log.rows[firsts]])]
            headings = tuple(dict.fromkeys(texts.distinct.take(codes[codes >= 0]).to_pylist()))
        if not headings:
            raise InputError(f"{words.quoted(names.name)} is blank, so it names no column.")
        exact = texts.spread(positions_in(texts.distinct, strings(headings)), -1)
        return headings, np.where(exact >= 0, exact, texts.among(headings))[log.rows]

    def _cell_rows(
        self, log: "Log", values: Column, headings: Sequence[str], places: Array
    ) -> Array:
        """Return, by heading and key, the row that holds the value, or -1."""
        from engine.data.steps.matching import key_codes

        # A word among numbers is blank as a number, but may be the value of another measurement.
        codes = key_codes(values)
        is_filled = (places >= 0) & (codes[log.rows] >= 0)
        rows, keys, places = log.rows[is_filled], log.keys[is_filled], places[is_filled]
        cell_rows = np.full((len(headings), len(log.starts)), -1, np.int32)
        cell_rows[places, keys] = rows
        chosen = cell_rows[places, keys]
        numbers = values.floats()
        differs = (codes[rows] != codes[chosen]) & (numbers[rows] != numbers[chosen])
        if differs.any():
            at = int(np.argmax(differs))
            one, other = sorted((rows[at], chosen[at]))
            first, second = log.dataset.row_numbers[[one, other]]
            raise InputError(
                f"{words.quoted(self.column)} {words.quoted(log.key.text(one))} has more than one "
                f"{words.quoted(headings[places[at]])}: {words.quoted(values.text(one))} in row "
                f"{first} and {words.quoted(values.text(other))} in row {second}. A cell can hold "
                "only one. Keep the rows of one occasion first, or sum the rows up instead."
            )
        return cell_rows

    def sources_of(self, names: Collection[str]) -> tuple[str, ...]:
        return (*self.reads, *(name for name in self.fixed or () if name in names))

    def describe(self) -> str:
        return (
            f"Make one row for each {words.quoted(self.column)}, with a column of "
            f"{words.quoted(self.values)} for each {words.quoted(self.names)}"
        )

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column, self.names, self.values)

    @property
    def reads_as_text(self) -> tuple[str, ...]:
        return (self.column, self.values) if self.has_words else (self.column,)

    def with_column_renamed(self, old: str, new: str) -> Self:
        key, names, values = (new if name_key(e) == name_key(old) else e for e in self.reads)
        return replace(self, column=key, names=names, values=values)

    @property
    def bookkeeping(self) -> tuple[str, ...]:
        return (self.column,)


def _marks(column: Column) -> Notation:
    return Notation(decimal=column.notation.decimal, labels=column.notation.labels)


def _is_about_words(note: Note, values: Column) -> bool:
    return note.column == values.name and note.topic == _UNREAD


def _unread_cells(column: Column, rows: Array, source: Dataset) -> Iterator[Note]:
    """Yield a line of the receipt for the values that do not suit their new column."""
    is_unread = column.blank & (rows >= 0)
    if not column.is_coded and is_unread.any():
        message = f"In {words.quoted(column.name)}, what is not a {column.kind} counts as missing"
        yield rows_note(_UNREAD, message, source.row_numbers[rows[is_unread]], column.name)


def _is_fixed(column: Column, log: "Log") -> bool:
    is_filled = ~column.blank[log.rows]
    values, keys = column.values[log.rows[is_filled]], log.keys[is_filled]
    return not (np.diff(values)[np.diff(keys) == 0] != 0).any()


def _per_key(column: Column, log: "Log") -> Column:
    from engine.data.steps.combining import take_rows

    ends = np.r_[log.starts[1:], len(log.rows)]
    positions = log.latest(~column.blank[log.rows])[ends - 1]
    return take_rows(column, np.append(log.rows, -1)[positions])


def _unnamed_rows(names: Column, log: "Log") -> Iterator[Finding]:
    rows = np.sort(log.rows[names.blank[log.rows]])
    if len(rows):
        numbers = tuple(log.dataset.row_numbers[rows[:_MOST_NAMED]].tolist())
        yield UnusedRows(log.dataset.name, "blank", len(rows), numbers, columns=(names.name,))
