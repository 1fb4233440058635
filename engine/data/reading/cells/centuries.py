"""Chooses the hundred years that a column's two-digit years stand for."""

import datetime

import numpy as np

from engine.common.arrays import Array

LAST_YEAR = 2029  # A spreadsheet's, which holds unless the column shows otherwise.
_LONGEST_STEP = 3  # Years that are no further apart than this are one run.
_EARLIER, _LATER = 14, 30  # How far the last year may be moved.
_YOUNGEST_MARGIN = 2  # Years by which a birth may follow the table's other dates.


def year_of(day: float) -> int:
    return int(np.datetime64(int(day), "D").astype("datetime64[Y]").astype(int)) + 1970


def full_years(years: Array, last_year: int) -> Array:
    return last_year - (last_year - years) % 100


def last_birth_year(latest: int | None) -> int:
    """Return the last year in which anyone was born, given that of the table's other dates."""
    now = datetime.date.today().year
    return now if latest is None else int(np.clip(latest + _YOUNGEST_MARGIN, now - _EARLIER, now))


def with_room(years: Array, last_year: int) -> int:
    """Return a last year that reads these years the same, and leaves room for later births."""
    full = full_years(years, last_year)
    return max(last_year, min(int(full.max()) + _LATER, int(full.min()) + 90))


def choose_last_year(years: Array, limit: int | None = None) -> int:
    """Return the last of the hundred years, so that no run of years is cut in two.

    `limit` is a year that none can be after, as for dates of birth.
    """
    usual = limit or LAST_YEAR

    def gap_after(last_year: int) -> int:
        return 100 - int(np.ptp(full_years(distinct, last_year)))

    def count_moved(last_year: int) -> int:
        return int(counts[full_years(distinct, last_year) != full_years(distinct, usual)].sum())

    distinct, counts = np.unique(years, return_counts=True)
    if gap_after(usual) > _LONGEST_STEP:
        return usual
    candidates = range(usual - _EARLIER, (limit or usual + _LATER) + 1)
    best = max(candidates, key=lambda each: (gap_after(each), -count_moved(each), each))
    return best if gap_after(best) > 2 * _LONGEST_STEP else usual
