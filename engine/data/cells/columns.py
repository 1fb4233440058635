"""Decides a column's kind, reads its cells, and notes whatever could not be read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data import limits
from engine.data.cells import dates
from engine.data.cells.categories import blank_among_categories, read_categories, read_text
from engine.data.cells.numbers import Mark, Numbers, parse_numbers
from engine.data.cells.spellings import Spellings, flags, matches
from engine.data.dataset import Column, ImportOptions, Kind, Notation, Note, rows_note
from engine.data.names import name_words

_DATE_WORDS = frozenset(
    {"date", "datum", "fecha", "dob", "day", "when", "timestamp", "birthdate", "joined", "born"}
)
_FEW_BLANKS = 20  # More than this is a habit of the file, and no surprise to its owner.
_GLANCE = 300
_TENTH_CODE = r"[.,][1-9]0$"  # Among numbered codes, 1.10 is not 1.1.


@dataclass
class ColumnReader:
    """Reads the columns of one table, and gathers the notes for its receipt."""

    row_numbers: Array
    options: ImportOptions
    file_mark: Mark
    notes: list[Note]

    def read(self, name: str, cells: Any, kind: Kind | None = None) -> Column:
        """The cells as the given kind, or else as the kind that they look like."""
        spellings = Spellings.of(cells)
        if kind == "text":
            return read_text(name, spellings)
        numbers = self._numbers(spellings, kind)
        numeric = numbers is not None and _mostly_read(spellings, numbers.values)
        if numbers and (kind == "number" or (numeric and kind is None)):
            column = self._number_column(name, spellings, numbers)
            return column if kind else self._as_date_if_named_so(column)
        if kind in ("date", None) and (dated := self._date_column(name, spellings, numbers, kind)):
            return dated
        blank = spellings.no_number if numeric else blank_among_categories(spellings)
        if kind is None and numbers:
            self._note_mixture(name, spellings, numbers.values)
        if kind is None and _is_free_text(spellings, blank):
            return read_text(name, spellings)
        self._note_blanks(name, spellings, blank & (spellings.counts > 0), ordinary=True)
        keep_case = self.options.keep_case
        column, notes = read_categories(name, spellings, blank, self.row_numbers, keep_case)
        self.notes += notes
        return column

    def _numbers(self, spellings: Spellings, kind: Kind | None) -> Numbers | None:
        texts = spellings.candidates()
        if kind != "number" and len(texts) and not matches(texts[:_GLANCE], "[0-9０-９]").any():
            return None
        if kind is None and not len(texts) and not spellings.never_a_value.all():
            return None
        numbers = parse_numbers(texts, spellings.counts[~spellings.no_number], self.file_mark)
        return replace(numbers, values=spellings.spread(numbers.values))

    def _number_column(self, name: str, spellings: Spellings, numbers: Numbers) -> Column:
        where = f"In {words.quoted(name)}, "
        if numbers.assumed:
            self._guess(where + numbers.assumed + ". If not, change the import options.", name)
        elif numbers.mark not in (None, self.file_mark.sign):
            self._guess(where + "the decimal mark differs from the rest of the file's.", name)
        if numbers.unit:
            message = f"{where}{words.quoted(numbers.unit)} is taken off the numbers."
            if numbers.unitless:
                rows = words.counted(numbers.unitless, "row")
                message += f" The {rows} without it must be on the same scale, or be mended."
            self._guess(message, name, not numbers.unitless)
        self._note_unread(name, spellings, numbers.values, "a number")
        unread = np.isnan(numbers.values)
        telling = r"^0\d|^\d{16}|^\+|[eE]\d"
        if len(spellings.texts) <= limits.MOST_CLASSES:
            telling += f"|{_TENTH_CODE}"
        self_evident = (
            numbers.plain
            and not (unread & flags(pc.not_equal(spellings.texts, ""))).any()
            and not matches(spellings.texts, telling).any()
        )
        written = None if self_evident else spellings.written
        notation = Notation(numbers.unit, numbers.mark)
        return Column(name, "number", numbers.values[spellings.of_row], (), written, notation)

    def _as_date_if_named_so(self, column: Column) -> Column:
        if _DATE_WORDS.isdisjoint(name_words(column.name)[-1:]) and (
            "date" not in name_words(column.name)[:1]
        ):
            return column
        days = dates.dates_from_numbers(column.values)
        if days is None or "to" in name_words(column.name) or "per" in name_words(column.name):
            return column
        self._guess(f"The numbers in {words.quoted(column.name)} are read as dates.", column.name)
        return Column(column.name, "date", days, (), cells_of(column))

    def _date_column(
        self, name: str, spellings: Spellings, numbers: Numbers | None, kind: Kind | None
    ) -> Column | None:
        texts = spellings.candidates()
        if kind is None and dates.look_like_dates(texts[:_GLANCE]).sum() * 2 <= len(
            texts[:_GLANCE]
        ):
            return None
        read = dates.parse_dates(texts, self.options.day_first, self.file_mark.sign)
        days = spellings.spread(read.days)
        if kind and numbers and (counted := dates.dates_from_numbers(numbers.values)) is not None:
            days = np.where(np.isnan(days), counted, days)
        if kind is None and not _mostly_read(spellings, days):
            return None
        for assumed in read.assumed:
            self._guess(f"The dates in {words.quoted(name)} {assumed}", name)
        self._note_unread(name, spellings, days, "a date")
        notation = Notation(day_first=read.day_first)
        return Column(name, "date", days[spellings.of_row], (), spellings.written, notation)

    def _guess(self, message: str, column: str, quiet: bool = False) -> None:
        self.notes.append(Note("Guess", message, column, quiet=quiet))

    def _note_mixture(self, name: str, spellings: Spellings, values: Array) -> None:
        """A measure with many cells that are no number would otherwise vanish as text."""
        read = ~np.isnan(values)
        failed = ~read & ~spellings.no_number
        wordy = spellings.cells_in(failed & ~matches(spellings.texts, r"^\W?\d"))
        if (
            read.sum() > 10
            and 3 * spellings.cells_in(read) > spellings.cells_in(failed) > 5 * wordy
        ):
            one, other = (spellings.texts[int(np.argmax(each))] for each in (read, failed))
            self._guess(
                f"{words.quoted(name)} is not read as numbers, since it mixes cells such as "
                f"{words.quoted(one)} and {words.quoted(other)}.",
                name,
            )

    def _note_unread(self, name: str, spellings: Spellings, values: Array, wanted: str) -> None:
        unread = np.isnan(values) & ~spellings.no_number
        if unread.any():
            examples = words.named(spellings.texts.filter(pa.array(unread))[:4].to_pylist(), 4)
            message = (
                f"In {words.quoted(name)}, what is not {wanted} ({examples}) counts as missing"
            )
            rows = self.row_numbers[unread[spellings.of_row]]
            self.notes.append(rows_note("Unreadable cell", message, rows, name))
        self._note_blanks(name, spellings, spellings.no_number)

    def _note_blanks(
        self, name: str, spellings: Spellings, blank: Array, ordinary: bool = False
    ) -> None:
        for index in np.flatnonzero(blank).tolist():
            written = spellings.written.dictionary[index].as_py()
            what = "a cell of spaces" if written.isspace() else words.quoted(written.strip())
            message = (
                f"In {words.quoted(name)}, {what if written else 'an empty cell'} counts as missing"
            )
            rows = self.row_numbers[spellings.of_row == index]
            is_error = written.startswith("#")
            quiet = not is_error and (ordinary or not written or len(rows) > _FEW_BLANKS)
            self.notes.append(rows_note("Missing value", message, rows, name, quiet))


def _mostly_read(spellings: Spellings, values: Array) -> bool:
    """Whether the cells that failed are slips, and not categories such as '3+' beside 0, 1, 2."""
    read = ~np.isnan(values)
    failed = ~read & ~spellings.no_number
    good, bad = spellings.cells_in(read), spellings.cells_in(failed)
    if bad <= max(0.01 * good, 1 if good > 1 else 0):
        return True
    if read.sum() > 20 and failed.sum() <= 3:
        return bad <= good
    return bool(read.sum() > min(10, good / 2) and bad <= 0.12 * good)


def _is_free_text(spellings: Spellings, blank: Array) -> bool:
    distinct, filled = np.count_nonzero(~blank), spellings.cells_in(~blank)
    return bool(distinct > max(30, filled / 2) or 10 <= distinct == filled)


def cells_of(column: Column) -> Any:
    """A column's cells as Arrow text."""
    if column.written is not None:
        return column.written.cast(pa.string())
    distinct, positions = np.unique(column.values, return_inverse=True)
    return pa.array([column.label(value) for value in distinct.tolist()], pa.string()).take(
        positions
    )


def has_own_labels(column: Column) -> bool:
    """Whether a number column's cells say more than its values: '007', '3+', '36 months'."""
    if column.written is None:
        return False
    texts = Spellings.of(cells_of(column)).candidates()
    tenths = texts.filter(pa.array(matches(texts, _TENTH_CODE)))
    if flags(pc.is_in(pc.utf8_rtrim(tenths, "0"), texts)).any():
        return True
    return bool(matches(texts, r"^0\d|^\d{16}|[^-+\d.,]|\d[-+]").any())
