"""Decides a column's kind, and reads its cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, ImportOptions, Kind, Notation
from engine.data.names import name_key, name_words
from engine.data.prose import is_prose
from engine.data.reading.cells import dates
from engine.data.reading.cells.categories import blank_among_categories, read_categories, read_text
from engine.data.reading.cells.number_cells import NumberCells, bounded
from engine.data.reading.cells.numbers import DecimalMark, ParsedNumbers, parse_numbers, stand_ins
from engine.data.reading.cells.raw_column import RawColumn, unread_column
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings, flags, matches

_DATE_WORDS = frozenset(
    {"date", "datum", "fecha", "dob", "day", "when", "timestamp", "birthdate", "joined", "born"}
)
_GLANCE = 300
_MOST_CODES = 20_000  # More different numbers than this are measures, whose last zeros are idle.
_MOST_SET_PHRASES = 100  # More different sentences than this are free text.


@dataclass(frozen=True)
class ColumnReader:
    """Reads the columns of one table."""

    options: ImportOptions
    file_mark: DecimalMark
    receipt: Receipt

    def read(self, name: str, given: RawColumn) -> Column:
        """The cells as their declared kind, or else as the kind that they look like."""
        if self._left_for_model and name_key(name) in self._left_for_model:
            return unread_column(name, given)
        if given.texts is None:
            assert given.typed is not None
            column = self._typed_column(name, given.typed, given.kind)
        else:
            spellings = UniqueStrings.of(given.texts, given.typed)
            column = self.read_spellings(name, spellings, given.kind, given.levels)
        return replace(
            column,
            notation=replace(column.notation, labels=given.labels),
            typed=None if column.written is None else given.typed,
            description=given.description,
        )

    @cached_property
    def _left_for_model(self) -> set[str]:
        return set(map(name_key, self.options.model_columns or ()))

    def read_spellings(
        self, name: str, spellings: UniqueStrings, kind: Kind | None, order: tuple[str, ...] = ()
    ) -> Column:
        if kind == "text":
            return read_text(name, spellings)
        numbers = None if order else self._numbers(spellings, kind)
        numeric = numbers is not None and _mostly_read(spellings, numbers.values)
        if numbers and (kind == "number" or (numeric and kind is None)):
            column = self._number_column(name, spellings, numbers)
            return column if kind else self._as_date_if_named_so(column, spellings)
        if kind in ("date", None) and (dated := self._date_column(name, spellings, numbers, kind)):
            return dated
        blank = spellings.no_number if numeric else blank_among_categories(spellings)
        if kind is None and numbers:
            self.receipt.mixture(name, spellings, numbers.values)
        if kind is None and _is_free_text(spellings, blank):
            return read_text(name, spellings)
        is_varied = kind is None and len(spellings.texts) > _MOST_SET_PHRASES
        if is_varied and is_prose(column := read_text(name, spellings)):
            return column
        self.receipt.blanks(name, spellings, blank, ordinary=True)
        return read_categories(name, spellings, blank, self.options.keep_case, self.receipt, order)

    def _typed_column(self, name: str, values: Array, kind: Kind | None) -> Column:
        if kind == "date":
            return Column(name, "date", dates.drawable(values))
        if not (np.abs(values) >= 1e100).any():
            return Column(name, "number", values)
        spellings = UniqueStrings.of(pc.cast(values, "string"), bounded(values))
        return self.read_spellings(name, spellings, "number")

    def _numbers(self, spellings: UniqueStrings, kind: Kind | None) -> ParsedNumbers | None:
        texts = spellings.candidates()
        typed = spellings.typed_candidates()
        if kind != "number" and typed is None and len(texts) and not _has_numbers(spellings):
            return None
        if kind is None and not len(texts) and not spellings.never_a_value.all():
            return None
        counts = spellings.counts[~spellings.no_number]
        numbers = parse_numbers(texts, counts, self.file_mark, typed, kind == "number")
        return replace(
            numbers,
            values=spellings.spread(numbers.values),
            limits=None if numbers.limits is None else spellings.spread(numbers.limits),
            multiplied=None if numbers.multiplied is None else spellings.spread(numbers.multiplied),
        )

    def _number_column(self, name: str, spellings: UniqueStrings, numbers: ParsedNumbers) -> Column:
        values = numbers.values
        notation = Notation(numbers.unit, numbers.mark)
        if np.isinf(values).any():
            infinities = stand_ins(values)
            values = np.clip(values, *infinities)
            notation = replace(notation, infinities=infinities)
        self.receipt.numbers(name, spellings, numbers, values, self.file_mark)
        # A model's new rows are written out again, each cell just as it came.
        is_new = self.options.model_columns is not None
        written = spellings.written if is_new or _say_more(spellings, numbers) else None
        return Column(name, "number", values[spellings.of_row], (), written, notation)

    def _as_date_if_named_so(self, column: Column, spellings: UniqueStrings) -> Column:
        if not is_named_as_date(column.name):
            return column
        days = dates.dates_from_numbers(column.values)
        if days is None:
            return column
        self.receipt.numbers_as_dates(column.name)
        return Column(column.name, "date", days, (), spellings.written)

    def _date_column(
        self, name: str, spellings: UniqueStrings, numbers: ParsedNumbers | None, kind: Kind | None
    ) -> Column | None:
        texts = spellings.candidates()
        glance = texts[:_GLANCE]
        if kind is None and dates.look_like_dates(glance).sum() * 2 <= len(glance):
            return None
        read = dates.parse_dates(texts, self.options.day_first, self.file_mark.sign)
        days = spellings.spread(read.days)
        if numbers:  # Dates that lost their format.
            days = np.where(np.isnan(days), dates.days_from_numbers(numbers.values), days)
        if kind is None and not _mostly_read(spellings, days):
            return None
        self.receipt.dates(name, spellings, days, read.assumed)
        return Column(name, "date", days[spellings.of_row], (), spellings.written, read.notation)


def is_named_as_date(name: str) -> bool:
    parts = name_words(name)
    named = not _DATE_WORDS.isdisjoint(parts[-1:]) or parts[:1] == ["date"]
    return named and "to" not in parts and "per" not in parts


def _has_numbers(spellings: UniqueStrings) -> bool:
    """A glance, which spares a long column of words or IDs from being parsed."""
    texts = spellings.candidates()
    cells = NumberCells.of(texts.take(np.arange(0, len(texts), 1 + len(texts) // _GLANCE)))
    return not (np.isnan(cells.with_point) & np.isnan(cells.with_comma)).all()


def _say_more(spellings: UniqueStrings, numbers: ParsedNumbers) -> bool:
    """Whether the cells hold anything that their values do not."""
    unread = ~np.isfinite(numbers.values) & flags(pc.not_equal(spellings.texts, ""))
    telling = r"^0\d|^\d{16}|^\+|[eE]\d"
    if len(spellings.texts) <= _MOST_CODES:
        telling += r"|\.\d+0$"
    return not numbers.plain or bool(unread.any() or matches(spellings.texts, telling).any())


def _mostly_read(spellings: UniqueStrings, values: Array) -> bool:
    """Whether the cells that failed are slips, and not categories such as '3+' beside 0, 1, 2."""
    read = ~np.isnan(values)
    failed = ~read & ~spellings.no_number
    good = spellings.cells_in(read)
    bad = spellings.cells_in(failed)
    if good and not np.isfinite(values).any():
        return False  # INF is short for much else.
    if bad <= max(0.01 * good, 1 if good > 1 else 0):
        return True
    if read.sum() > 20 and failed.sum() <= 3:
        return bad <= good
    return bool(read.sum() > min(10, good / 2) and bad <= 0.12 * good)


def _is_free_text(spellings: UniqueStrings, blank: Array) -> bool:
    distinct = np.count_nonzero(~blank)
    filled = spellings.cells_in(~blank)
    return bool(distinct > max(30, filled / 2) or 10 <= distinct == filled)
