"""Finds the row of column names among titles, group names and units."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from engine.common import words
from engine.common.errors import InputError
from engine.data.names import BLANK_WORDS
from engine.data.reading.layout.exports import exported_header
from engine.data.reading.layout.heading import Header
from engine.data.reading.layout.profile import RowComparison, RowProfile, is_value
from engine.data.reading.readers.grid import SEARCHED_ROWS, Grid

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[%$€£°].?|\S{1,5}/\S{1,5}|[kmcµun]?[gmls]|mmhg|bpm|usd|eur|gbp|min|hz|kw?h?"
    r"|(year|month|week|day|hour|minute|second|unit|point|count|percent|yr)s?"
)
_TYPES = ("numeric", "number", "integer", "int", "float", "double", "real", "continuous")


def find_header(grid: Grid, profile: RowProfile, asked: int | None) -> Header:
    if asked == 0:
        return Header(None, int(profile.rows[0]))
    if asked is not None and not (0 < asked < len(grid) and profile.filled[asked - 1]):
        raise InputError(f"Row {asked} is empty or the last one, so it cannot be the header.")
    rows = profile.rows[profile.rows >= (asked or 1) - 1][:SEARCHED_ROWS].tolist()
    if exported := exported_header(grid, profile, rows[:1] if asked else rows):
        return exported
    heads, first_data = _heads(grid, profile, rows, asked is not None)
    if not heads and _has_gaps(grid, profile, first_data - 1):
        return Header(first_data - 1, first_data)
    if not heads:
        return Header(None, first_data)
    for names, captions in pairwise(heads):
        if asked in (None, names + 1) and _describes(grid, profile, captions, names):
            return Header(names, heads[-1] + 1, captions=captions)
    row = asked - 1 if asked else max(heads, key=lambda each: _worth(grid, profile, each))
    above = row - 1 if row > 0 and profile.filled[row - 1] else None
    described = above is not None and _describes(grid, profile, above, row)
    return Header(row, heads[-1] + 1, above, above if described else None)


def _has_gaps(grid: Grid, profile: RowProfile, row: int) -> bool:
    """Whether a row that is too sparse for a header is one after all. A title is one cell."""
    if row < 0 or profile.filled[row] < max(2, 0.25 * profile.usual_fill):
        return False
    evidence = profile.evidence(grid, row)
    texts = grid.row(row, profile.columns)
    is_plain = not any(is_value(text) or text.endswith(":") for text in texts)
    return is_plain and not evidence.familiar and evidence.words + evidence.strangers > 0


def _describes(grid: Grid, profile: RowProfile, captions: int, names: int) -> bool:
    """Whether one row has short names, and the other a phrase for each, such as its question."""
    short, long = (list(filter(None, grid.row(row, profile.columns))) for row in (names, captions))
    if len(set(short)) < max(len(short), len(long)) or len(set(long)) < 0.7 * len(short):
        return False
    phrases = sum(" " in text for text in long)
    return phrases >= 0.4 * len(long) > 2 * sum(" " in text for text in short) and (
        sum(map(len, long)) > 1.3 * sum(map(len, short))
    )


def _is_variable(grid: Grid, profile: RowProfile, row: int) -> bool:
    """With the cases in columns, their classes are a named row of a few words that repeat."""
    above = grid.row(row - 1, profile.columns[1:])
    name, *texts = grid.row(row, profile.columns)
    counts = Counter(texts)
    return (
        bool(name)
        and not profile.numeric[0]
        and len(set(above)) == len(above) >= 4
        and 2 <= len(counts) <= len(texts) / 2
        and not any(_UNIT.fullmatch(text) or text.casefold() in _TYPES for text in counts)
    )


def _heads(grid: Grid, profile: RowProfile, rows: list[int], given: bool) -> tuple[list[int], int]:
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
            heading = heading and not (adjacent and _is_variable(grid, profile, row))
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


def _likely_heading(evidence: RowComparison, profile: RowProfile) -> bool:
    against = evidence.familiar + (0 if _counts_up(evidence.values) else len(evidence.values))
    support = 2 * evidence.words + evidence.strangers
    # Columns may be named by numbers in any order, which are then unlike the numbers below.
    unlike = evidence.outliers >= max(2, 0.8 * len(evidence.values))
    if not evidence.familiar and evidence.outsiders + unlike + min(evidence.words, unlike) >= 2:
        return True
    if not any(profile.numeric):
        return support >= against
    return support > against or (not against and _counts_up(evidence.values, strictly=True))


def _surely_heading(evidence: RowComparison, profile: RowProfile, row: int) -> bool:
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
    """A dash says that a column has no unit."""
    present = [text for text in texts if text.casefold() not in BLANK_WORDS]
    if not present:
        return set(texts) in ({"", "-"}, {"", "–"})
    return all(text[0] in "([" or (not bracketed and _UNIT.fullmatch(text)) for text in present)


def _worth(grid: Grid, profile: RowProfile, row: int) -> tuple[int, int]:
    """Names are many and different; group names and units are few and repeat."""
    texts = {text for text in grid.row(row, profile.columns) if text.casefold() not in BLANK_WORDS}
    return 2 * len(texts) - sum(bool(_UNIT.fullmatch(text)) for text in texts), row


def describe(header: Header) -> str:
    if header.row is None:
        return (
            "No row of names was found, so the columns are named "
            f"{words.quoted('Column 1')} and so on."
        )
    return f"The column names are taken from row {header.row + 1}."
