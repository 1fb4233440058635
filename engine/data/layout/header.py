"""Finds the row of column names among titles, group names and units."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.layout.profile import Evidence, Profile
from engine.data.names import BLANK_WORDS, tidy
from engine.data.readers.grid import SEARCHED_ROWS, Grid

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[%$€£°].?|\S{1,5}/\S{1,5}|[kmcµun]?[gmls]|mmhg|bpm|usd|eur|gbp|min|hz|kw?h?"
    r"|(year|month|week|day|hour|minute|second|unit|point|count|percent|yr)s?"
)


@dataclass(frozen=True)
class Header:
    row: int | None  # None: the table has no header.
    first_data_row: int
    group_row: int | None = None
    captions: int | None = None  # A row below it that says more of each column.


@dataclass(frozen=True)
class Heading:
    position: int
    name: str
    description: str = ""


def find_header(grid: Grid, profile: Profile, asked: int | None) -> Header:
    if asked == 0:
        return Header(None, int(profile.rows[0]))
    if asked is not None and not (0 < asked < len(grid) and profile.filled[asked - 1]):
        raise InputError(f"Row {asked} is empty or the last one, so it cannot be the header.")
    rows = profile.rows[profile.rows >= (asked or 1) - 1][:SEARCHED_ROWS].tolist()
    heads, first_data = _heads(grid, profile, rows, asked is not None)
    if not heads:
        return Header(None, first_data)
    row = asked - 1 if asked else max(heads, key=lambda each: _worth(grid, profile, each))
    above = row - 1 if row > 0 and profile.filled[row - 1] else None
    return Header(row, heads[-1] + 1, above)


def _heads(grid: Grid, profile: Profile, rows: list[int], given: bool) -> tuple[list[int], int]:
    """The rows that read as headings, and the first that reads as data."""
    heads = rows[:1] if given else []
    data: list[int] = []
    sparse: list[int] = []  # Data, unless a header follows.
    for row in rows[len(heads) :]:
        evidence = profile.evidence(grid, row)
        full = profile.filled[row] >= max(0.7 * profile.usual_fill, min(2, profile.usual_fill))
        # R writes no name above its row names, so its header is one cell short.
        full = full or (row == 0 and 2 <= profile.filled[0] == grid.width - 1)
        if heads or data:
            # Taking a row of data for a heading would lose it, so a later one must be beyond doubt.
            adjacent = not data and row == heads[-1] + 1
            fresh_start = full and not given and not profile.filled[row - 1] and len(data) < 3
            heading = _surely_heading(evidence, profile, row) and (adjacent or fresh_start)
            heading = heading or (adjacent and only_units(grid.row(row, profile.columns)))
        else:
            heading = full and _likely_heading(evidence, profile)
        if heading:
            heads, data = [*heads, row] if heads and row == heads[-1] + 1 else [row], []
        elif full or heads:
            data.append(row)
        elif len(evidence.values) + evidence.familiar > 1:
            sparse.append(row)
    return heads, min(sparse + data or rows)


def _likely_heading(evidence: Evidence, profile: Profile) -> bool:
    against = evidence.familiar + (0 if _counts_up(evidence.values) else len(evidence.values))
    support = 2 * evidence.words + evidence.strangers
    if not any(profile.numeric):
        return support >= against
    return support > against or (not against and _counts_up(evidence.values, strictly=True))


def _surely_heading(evidence: Evidence, profile: Profile, row: int) -> bool:
    if evidence.values or evidence.familiar:
        return False
    if not any(profile.numeric):
        return evidence.strangers >= 3
    # In a very short table, one odd cell is all that a row of data has to stand out by.
    return evidence.words > (len(profile.rows) < 8 and profile.filled[row] > 1)


def _counts_up(values: list[str], strictly: bool = False) -> bool:
    """Whether the numbers could be column names. Strictly: years, or even steps as in 0, 1, 2."""
    try:
        numbers = np.array(values, float)
    except ValueError:
        return False
    steps = np.diff(numbers)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    if len(numbers) > strictly and ((numbers >= 1900) & (numbers <= 2100)).all():
        return True
    # Of a wide table only a spread of columns is seen, which makes even steps a little uneven.
    return len(steps) >= 2 and bool(not strictly or np.ptp(steps) <= (len(steps) > 70) * steps[0])


def only_units(texts: list[str], bracketed: bool = True) -> bool:
    present = [text for text in texts if text.casefold() not in BLANK_WORDS]
    return bool(present) and all(
        text[0] in "([" or (not bracketed and _UNIT.fullmatch(text)) for text in present
    )


def _worth(grid: Grid, profile: Profile, row: int) -> tuple[int, int]:
    """Names are many and different; group names and units are few and repeat."""
    texts = {text for text in grid.row(row, profile.columns) if text.casefold() not in BLANK_WORDS}
    return 2 * len(texts) - sum(bool(_UNIT.fullmatch(text)) for text in texts), row


def find_columns(grid: Grid, header: Header, rows: Array) -> list[Heading]:
    """The columns that have a name or any data."""
    present = np.asarray(grid.filled[rows].any(axis=0))
    if header.row is None:
        return [Heading(position, "") for position in np.flatnonzero(present).tolist()]
    one_short = grid.lengths[header.row] + 1 == len(present) and present[-1] and present[0]
    shift = int(one_short and len(grid.column(0, rows).unique()) == len(rows))  # R's row names.
    positions = np.flatnonzero(present | np.roll(grid.filled[header.row], shift))
    names = [""] * shift + _names(grid, header.row, header, positions[shift:] - shift)
    return list(map(Heading, positions.tolist(), names))


def _names(grid: Grid, row: int, header: Header, columns: Array) -> list[str]:
    """The header's cells. The row above lends its group name to a blank or repeated one."""
    names = [tidy(text) for text in grid.row(row, columns)]
    if header.group_row is None or grid.filled[header.group_row].sum() < 2:
        return names
    counts, group = Counter(names), ""
    for index, above in enumerate(map(tidy, grid.row(header.group_row, columns))):
        group = above or group
        if not names[index]:
            names[index] = above
        elif counts[names[index]] > 1 and not group.isdigit():
            names[index] = f"{group} {names[index]}".strip()
    return names


def describe(header: Header) -> str:
    if header.row is None:
        return (
            "No row of names was found, so the columns are named "
            f"{words.quoted('Column 1')} and so on."
        )
    return f"The column names are taken from row {header.row + 1}."
