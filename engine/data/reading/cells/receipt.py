"""The import receipt's lines about cells: each guess, and whatever could not be read."""

from dataclasses import dataclass, field

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Note, rows_note
from engine.data.reading.cells.numbers import DecimalMark, ParsedNumbers
from engine.data.reading.cells.unique_strings import UniqueStrings, matches

_FEW_BLANKS = 20  # More than this is a habit of the file, and no surprise to its owner.


@dataclass(frozen=True)
class Receipt:
    row_numbers: Array
    notes: list[Note] = field(default_factory=list)

    def guess(self, message: str, column: str, quiet: bool = False) -> None:
        self.notes.append(Note("Guess", message, column, quiet=quiet))

    def about_cells(self, topic: str, message: str, name: str, rows: Array, quiet: bool) -> None:
        message = f"In {words.quoted(name)}, {message}"
        self.notes.append(rows_note(topic, message, self.row_numbers[rows], name, quiet))

    def numbers(
        self,
        name: str,
        strings: UniqueStrings,
        numbers: ParsedNumbers,
        values: Array,
        file_mark: DecimalMark,
    ) -> None:
        where = f"In {words.quoted(name)}, "
        if numbers.assumed:
            self.guess(f"{where}{numbers.assumed}. If not, change the import options.", name)
        elif numbers.mark not in (None, file_mark.sign):
            self.guess(f"{where}the decimal mark differs from the rest of the file's.", name)
        if numbers.unit:
            message = f"{where}{words.quoted(numbers.unit)} is taken off the numbers."
            if numbers.unitless:
                rows = words.counted(numbers.unitless, "row")
                message += f" The {rows} without it must be on the same scale, or be mended."
            self.guess(message, name, not numbers.unitless)
        for chosen, meaning in (
            (numbers.limits, "a value beyond a limit keeps its rank"),
            (np.isinf(numbers.values), "an infinite value ranks beyond all the others"),
            (numbers.multiplied, "short sums are written out"),
        ):
            if chosen is not None and chosen.any():
                first = int(np.argmax(chosen))
                example = f"{words.quoted(strings.texts[first])} counts as "
                message = f"{meaning} ({example}{words.brief(values[first])})"
                self.about_cells("Stand-in", message, name, chosen[strings.of_row], False)
        self._unread(name, strings, values, "a number")

    def numbers_as_dates(self, name: str) -> None:
        self.guess(f"The numbers in {words.quoted(name)} are read as dates.", name)

    def dates(self, name: str, strings: UniqueStrings, days: Array, assumed: list[str]) -> None:
        for ending in assumed:
            self.guess(f"The dates in {words.quoted(name)} {ending}", name)
        self._unread(name, strings, days, "a date")

    def mixture(self, name: str, strings: UniqueStrings, values: Array) -> None:
        """A measure with many cells that are no number would otherwise vanish as text."""
        read = ~np.isnan(values)
        failed = ~read & ~strings.no_number
        wordy = strings.cells_in(failed & ~matches(strings.texts, r"^\W?\d"))
        if read.sum() > 10 and 3 * strings.cells_in(read) > strings.cells_in(failed) > 5 * wordy:
            one, other = (strings.texts[int(np.argmax(each))] for each in (read, failed))
            self.guess(
                f"{words.quoted(name)} is not read as numbers, since it mixes cells such as "
                f"{words.quoted(one)} and {words.quoted(other)}.",
                name,
            )

    def _unread(self, name: str, strings: UniqueStrings, values: Array, wanted: str) -> None:
        unread = np.isnan(values) & ~strings.no_number & (strings.counts > 0)
        if unread.any():
            examples = strings.texts.take(np.flatnonzero(unread)[:4]).to_pylist()
            message = f"what is not {wanted} ({words.named(examples, 4)}) counts as missing"
            self.about_cells("Unreadable cell", message, name, unread[strings.of_row], False)
        self.blanks(name, strings, strings.no_number)

    def blanks(
        self, name: str, strings: UniqueStrings, blank: Array, ordinary: bool = False
    ) -> None:
        for index in np.flatnonzero(blank & (strings.counts > 0)).tolist():
            written = strings.written.dictionary[index].as_py()
            self.blank(name, written, strings.of_row == index, ordinary)

    def blank(self, name: str, written: str, rows: Array, ordinary: bool = False) -> None:
        if written.strip():
            what = words.quoted(written.strip())
        else:
            what = "a cell of spaces" if written else "an empty cell"
        habit = ordinary or not written or np.count_nonzero(rows) > _FEW_BLANKS
        quiet = bool(habit and not written.startswith("#"))
        self.about_cells("Missing value", f"{what} counts as missing", name, rows, quiet)
