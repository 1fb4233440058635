"""Decides a column's kind, and reads its cells."""

import re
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
from engine.data.reading.cells.centuries import last_birth_year
from engine.data.reading.cells.number_cells import NumberCells, bounded
from engine.data.reading.cells.numbers import DecimalMark, ParsedNumbers, parse_numbers, stand_ins
from engine.data.reading.cells.plain import LARGEST, PADDED_NUMBER
from engine.data.reading.cells.raw_column import RawColumn, unread_column
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings, flags, matches

_DATE_WORDS = frozenset(
    {"date", "datum", "fecha", "dob", "day", "when", "timestamp", "birthdate", "joined", "born"}
)
_BIRTH = re.compile(
    r"\b(dob|d o b|born|bday|geb)\b|birth|geburt|geboorte|naissance|nacimiento|nascimento|nascita"
    r"|födelse|fødsel|urodzenia|narození|рождения"
)
_NEAR_DAYS = 3650
_GLANCE = 300
_MOST_CODES = 20_000  # More different numbers than this are measures, whose last zeros are idle.
_MOST_SET_PHRASES = 100  # More different sentences than this are free text.


@dataclass(frozen=True)
class ColumnReader:
    """Reads the columns of one table."""

    options: ImportOptions
    file_mark: DecimalMark
    receipt: Receipt
    latest_year: int | None = None  # Of the table's dates, other than those of birth.

    def read(self, name: str, raw: RawColumn) -> Column:
        """Read the cells as their declared kind, or else as the kind that they look like."""
        if self._left_for_model and name_key(name) in self._left_for_model:
            return unread_column(name, raw)
        if raw.texts is None:
            assert raw.typed is not None
            column = self._typed_column(name, raw.typed, raw.kind)
        else:
            strings = UniqueStrings.of(raw.texts, raw.typed)
            column = self.read_strings(name, strings, raw.kind, raw.levels)
        return replace(
            column,
            notation=replace(column.notation, labels=raw.labels),
            typed=None if column.written is None else raw.typed,
            description=raw.description,
        )

    @cached_property
    def _left_for_model(self) -> set[str]:
        return set(map(name_key, self.options.model_columns or ()))

    def read_strings(
        self, name: str, strings: UniqueStrings, kind: Kind | None, order: tuple[str, ...] = ()
    ) -> Column:
        if kind == "text":
            return read_text(name, strings)
        numbers = None if order else self._numbers(strings, kind)
        numeric = numbers is not None and _mostly_read(strings, numbers.values)
        if numbers and kind is None and _has_lost_date_formats(name, strings, numbers.values):
            kind = "date"
        if numbers and (kind == "number" or (numeric and kind is None)):
            column = self._number_column(name, strings, numbers)
            return column if kind else self._as_date_if_named_so(column, strings)
        if kind in ("date", None):
            date_column = self._date_column(name, strings, numbers, kind)
            if date_column:
                return date_column
        blank = strings.no_number if numeric else blank_among_categories(strings)
        if kind is None and numbers:
            self.receipt.mixture(name, strings, numbers.values)
        if kind is None and _is_free_text(strings, blank):
            return read_text(name, strings)
        is_varied = kind is None and len(strings.texts) > _MOST_SET_PHRASES
        if is_varied:
            column = read_text(name, strings)
            if is_prose(column):
                return column
        self.receipt.blanks(name, strings, blank, ordinary=True)
        return read_categories(name, strings, blank, self.options.keep_case, self.receipt, order)

    def _typed_column(self, name: str, values: Array, kind: Kind | None) -> Column:
        if kind == "date":
            return Column(name, "date", dates.drawable(values))
        if not (np.abs(values) >= LARGEST).any():
            return Column(name, "number", values)
        strings = UniqueStrings.of(pc.cast(values, "string"), bounded(values))
        return self.read_strings(name, strings, "number")

    def _numbers(self, strings: UniqueStrings, kind: Kind | None) -> ParsedNumbers | None:
        texts = strings.candidates()
        typed = strings.typed_candidates()
        if kind != "number" and typed is None and len(texts) and not _has_numbers(strings):
            return None
        if kind is None and not len(texts) and not strings.never_a_value.all():
            return None
        counts = strings.counts[~strings.no_number]
        numbers = parse_numbers(texts, counts, self.file_mark, typed, kind == "number")
        return replace(
            numbers,
            values=strings.spread(numbers.values),
            limits=None if numbers.limits is None else strings.spread(numbers.limits),
            multiplied=None if numbers.multiplied is None else strings.spread(numbers.multiplied),
        )

    def _number_column(self, name: str, strings: UniqueStrings, numbers: ParsedNumbers) -> Column:
        values = numbers.values
        notation = Notation(numbers.unit, numbers.mark, is_assumed=bool(numbers.assumed))
        if np.isinf(values).any():
            infinities = stand_ins(values)
            values = np.clip(values, *infinities)
            notation = replace(notation, infinities=infinities)
        self.receipt.numbers(name, strings, numbers, values, self.file_mark)
        # A model's new rows are written out again, each cell just as it came.
        is_new = self.options.model_columns is not None
        written = strings.written if is_new or _cells_say_more(strings, numbers) else None
        return Column(name, "number", values[strings.of_row], (), written, notation)

    def _as_date_if_named_so(self, column: Column, strings: UniqueStrings) -> Column:
        if not is_named_as_date(column.name):
            return column
        days = dates.dates_from_numbers(column.values)
        # Beside zeros, "sales day" may well hold amounts.
        may_be_amounts = name_words(column.name)[-1] == "day" and (column.values == 0).any()
        if days is None or (may_be_amounts and np.nanmax(column.values) <= dates.LAST_DAY_NUMBER):
            return column
        self.receipt.numbers_as_dates(column.name)
        return Column(column.name, "date", days, (), strings.written)

    def _date_column(
        self, name: str, strings: UniqueStrings, numbers: ParsedNumbers | None, kind: Kind | None
    ) -> Column | None:
        glance = strings.candidates()[:_GLANCE]
        glance = glance.filter(~matches(glance, dates.NO_DATE))
        if kind is None and dates.look_like_dates(glance).sum() * 2 <= len(glance):
            return None
        is_none = matches(strings.texts, dates.NO_DATE)
        strings = replace(strings, no_number=strings.no_number | is_none)
        limit = last_birth_year(self.latest_year) if is_named_as_birth(name) else None
        day_first = self.options.day_first
        read = dates.parse_dates(strings.candidates(), day_first, self.file_mark.sign, limit)
        days = strings.spread(read.days)
        if numbers:  # Dates that lost their format.
            days = np.where(np.isnan(days), dates.days_from_numbers(numbers.values), days)
        if kind is None and not _mostly_read(strings, days):
            return None
        self.receipt.dates(name, strings, days, read.assumed)
        return Column(name, "date", days[strings.of_row], (), strings.written, read.notation)


def is_named_as_date(name: str) -> bool:
    parts = name_words(name)
    named = not _DATE_WORDS.isdisjoint(parts[-1:]) or parts[:1] == ["date"]
    return named and "to" not in parts and "per" not in parts


def is_named_as_birth(name: str) -> bool:
    return bool(_BIRTH.search(" ".join(name_words(name))))


def _has_lost_date_formats(name: str, strings: UniqueStrings, values: Array) -> bool:
    """Return whether the cells are dates beside day numbers of about the same time."""
    others = np.flatnonzero(np.isnan(values) & ~strings.no_number)[:_GLANCE]
    counted = dates.dates_from_numbers(values) if len(others) else None
    if counted is None:
        return False
    cells = dates.DateCells.of(strings.texts.take(others))
    days = np.fmin(cells.days("dmy"), cells.days("mdy"))
    if np.isnan(days).mean() > 0.5:
        return False
    is_near = abs(np.nanmedian(days) - np.nanmedian(counted)) < _NEAR_DAYS
    return is_named_as_date(name) or bool(is_near)


def _has_numbers(strings: UniqueStrings) -> bool:
    """Look at a sample, which spares a long column of words or IDs from being parsed."""
    texts = strings.candidates()
    cells = NumberCells.of(texts.take(np.arange(0, len(texts), 1 + len(texts) // _GLANCE)))
    return not (np.isnan(cells.with_point) & np.isnan(cells.with_comma)).all()


def _cells_say_more(strings: UniqueStrings, numbers: ParsedNumbers) -> bool:
    """Return whether the cells hold anything that their values do not."""
    unread = ~np.isfinite(numbers.values) & flags(pc.not_equal(strings.texts, ""))
    telling = r"^0\d|^\d{16}|^\+|[eE]\d"
    if len(strings.texts) <= _MOST_CODES:
        telling += f"|{PADDED_NUMBER}"
        read = numbers.values[~np.isnan(numbers.values)]
        if len(np.unique(read)) < len(read):  # As codes, 250 and 250.0 are two.
            return True
    return not numbers.plain or bool(unread.any() or matches(strings.texts, telling).any())


def _mostly_read(strings: UniqueStrings, values: Array) -> bool:
    """Return whether the cells that failed are slips, and not such as '3+' beside 0, 1, 2."""
    read = ~np.isnan(values)
    failed = ~read & ~strings.no_number
    n_read = strings.cells_in(read)
    n_failed = strings.cells_in(failed)
    if n_read and not np.isfinite(values).any():
        return False  # INF is short for much else.
    if n_failed <= max(0.01 * n_read, 1 if n_read > 1 else 0):
        return True
    if read.sum() > 20 and failed.sum() <= 3:
        return n_failed <= n_read
    return bool(read.sum() > min(10, n_read / 2) and n_failed <= 0.12 * n_read)


def _is_free_text(strings: UniqueStrings, blank: Array) -> bool:
    distinct = np.count_nonzero(~blank)
    filled = strings.cells_in(~blank)
    return bool(distinct > max(30, filled / 2) or 10 <= distinct == filled)
