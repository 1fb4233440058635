"""A log's days: where it ends, and the cut-offs that it allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset, date_text
from engine.data.kinds import as_kind

MOST_CHOSEN = 6
LATEST_KNOWN = "latest known"  # The last cut-off whose outcomes are all in the log.
_FEW_STRAYS, _SHARE_OF_STRAYS = 3, 0.002
_LEAST_SILENCE = 60  # Days.


@dataclass(frozen=True)
class Timeline:
    first: float
    last: float
    has_dates: bool  # Otherwise its days are numbers, as from the start of a study.
    day_first: bool | None = None

    @classmethod
    def of(cls, days: Array, column: Column) -> "Timeline":
        """`days` has no blanks. A few that lie far beyond all the others are typing errors."""
        distinct, counts = np.unique(days, return_counts=True)
        gaps = np.diff(distinct)
        n_later = len(days) - np.cumsum(counts)[:-1]
        longest_before = np.r_[0, np.maximum.accumulate(gaps)][:-1]
        is_silence = gaps > np.maximum(_LEAST_SILENCE, 5 * longest_before)
        is_silence &= gaps > (distinct[:-1] - distinct[0]) / 4
        is_silence &= n_later <= min(max(_FEW_STRAYS, _SHARE_OF_STRAYS * len(days)), len(days) / 20)
        last = distinct[np.argmax(is_silence)] if is_silence.any() else distinct[-1]
        is_date = column.kind == "date"
        return cls(float(distinct[0]), float(last), is_date, column.notation.day_first)

    def name(self, day: float) -> str:
        return date_text(day) if self.has_dates else f"day {words.number(day)}"

    def day_of(self, text: str) -> float:
        """Read a cut-off as it was typed."""
        import pyarrow as pa

        from engine.data.dataset import ImportOptions
        from engine.data.texts import read_cells

        row = Dataset("", (), np.ones(1, int), asked=ImportOptions(day_first=self.day_first))
        text = text.strip().removeprefix("day ")
        day = read_cells("", pa.array([text]), "date" if self.has_dates else "number", row).values[
            0
        ]
        if np.isnan(day) or (self.has_dates and text.isdigit() and len(text) != len("YYYYMMDD")):
            kind = "date" if self.has_dates else "day number"
            example = self.name(self.last).removeprefix("day ")
            raise InputError(
                f"The cut-off {words.quoted(text)} is not a {kind}, such as {example}."
            )
        return float(np.floor(day))

    def cut_offs(self, typed: Sequence[str], ahead: int) -> Array:
        """Return the cut-offs in order. With none typed, they are `ahead` days apart."""
        if not ahead and (not typed or LATEST_KNOWN in typed):
            return np.array([self.last])
        if typed and LATEST_KNOWN not in typed:
            days = np.unique([self.day_of(text) for text in typed])
            if days[0] < self.first:
                raise InputError(
                    f"The cut-off {self.name(days[0])} is before the log's first row, on "
                    f"{self.name(self.first)}."
                )
            return days
        days = self.last - ahead * np.arange(1 if typed else MOST_CHOSEN, 0, -1)
        if days[-1] < self.first:
            raise InputError(
                f"The log covers {words.counted(round(self.last - self.first) + 1, 'day')}, from "
                f"{self.name(self.first)} to {self.name(self.last)}, so it cannot show what "
                f"happens in the {words.counted(ahead, 'day')} after a cut-off. Choose fewer days."
            )
        # A cut-off needs about as much history as it looks ahead, unless it is the only one.
        return days[(days >= self.first + ahead - 1) | (days == days[-1])]


def time_column(column: Column, dataset: Dataset) -> Column:
    """Return a log's column of dates or day numbers, or raise InputError."""
    if column.kind == "number":
        from engine.data.reading.cells.dates import dates_from_numbers

        packed = column.values[~column.blank]
        if len(packed) and packed.min() >= 1900_01_01 and dates_from_numbers(packed) is not None:
            return as_kind(column, "date", dataset)
    elif column.is_coded:
        column = as_kind(column, "date", dataset)
    if column.blank.all():
        raise InputError(
            f"{words.quoted(column.name)} holds no dates or day numbers. Choose the column that "
            "says when each row happened."
        )
    return column
