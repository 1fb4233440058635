"""Finds a table's header among titles, group names and units, and names the columns from it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Kind
from engine.data.names import BLANK_WORDS, name_key, tidy
from engine.data.reading.cells.categories import part_name
from engine.data.reading.layout.profile import RowComparison, RowProfile, looks_like_value
from engine.data.reading.readers.grid import SEARCHED_ROWS, Grid

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[%$€£°].?|\S{1,5}/\S{1,5}|[kmcµun]?[gmls]|mmhg|bpm|usd|eur|gbp|min|hz|kw?h?"
    r"|(year|month|week|day|hour|minute|second|unit|point|count|percent|yr)s?"
)
_TYPES = ("numeric", "number", "integer", "int", "float", "double", "real", "continuous")
_UNNAMED = re.compile(r"Column \d+")
# Of the headers that survey tools and Orange export.
_EXPORT_SEARCHED_ROWS = 6
_WIDEST = 2000
_PLAIN_ANSWERS = ("response", "open-ended response")
_ORANGE_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(("c", "continuous", "t", "time", "basket", ""), None),
    **dict.fromkeys(("d", "discrete"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
}
_ORANGE_ROLE = re.compile(r"(c|class|feature|m|meta|i|ignore|w|weight|\S+=\S*| )*")
_NO_INPUT = frozenset({"m", "meta", "i", "ignore", "w", "weight"})


@dataclass(frozen=True)
class Header:
    row: int | None  # None: the table has no header.
    first_data_row: int
    group_row: int | None = None
    captions: int | None = None  # A row that describes each column, as a question's text does.
    answers: int | None = None  # A row that names the parts of each question.
    types: int | None = None  # A row of kinds, with a row of roles below it.

    @property
    def is_exported(self) -> bool:
        return (self.captions, self.answers, self.types) != (None, None, None)


@dataclass(frozen=True)
class ColumnHeading:
    position: int
    name: str
    description: str = ""
    kind: Kind | None = None


def find_header(grid: Grid, profile: RowProfile, asked: int | None) -> Header:
    if asked == 0:
        return Header(None, int(profile.rows[0]))
    if asked is not None and not (0 < asked < len(grid) and profile.filled[asked - 1]):
        raise InputError(f"Row {asked} is empty or the last one, so it cannot be the header.")
    rows = profile.rows[profile.rows >= (asked or 1) - 1][:SEARCHED_ROWS].tolist()
    if exported := exported_header(grid, profile, rows[:1] if asked else rows):
        return exported
    heads, first_data = _heading_rows(grid, profile, rows, asked is not None)
    if not heads and _has_gaps(grid, profile, first_data - 1):
        return Header(first_data - 1, first_data)
    if not heads:
        return Header(None, first_data)
    for names, captions in pairwise(heads):
        if asked in (None, names + 1) and _describes(grid, profile, captions, names):
            return Header(names, heads[-1] + 1, captions=captions)
    row = asked - 1 if asked else max(heads, key=lambda each: _names_score(grid, profile, each))
    above = row - 1 if row > 0 and profile.filled[row - 1] else None
    described = above is not None and _describes(grid, profile, above, row)
    return Header(row, heads[-1] + 1, above, above if described else None)


def _has_gaps(grid: Grid, profile: RowProfile, row: int) -> bool:
    """Return whether a row that is too sparse for a header is one anyway. A title is one cell."""
    if row < 0 or profile.filled[row] < max(2, 0.25 * profile.usual_fill):
        return False
    comparison = profile.compare_row(grid, row)
    texts = grid.row(row, profile.columns)
    is_plain = not any(looks_like_value(text) or text.endswith(":") for text in texts)
    return is_plain and not comparison.familiar and comparison.words + comparison.strangers > 0


def _describes(grid: Grid, profile: RowProfile, captions: int, names: int) -> bool:
    """Return whether one row has short names and the other a phrase, or question, for each."""
    short, long = (list(filter(None, grid.row(row, profile.columns))) for row in (names, captions))
    if len(set(short)) < max(len(short), len(long)) or len(set(long)) < 0.7 * len(short):
        return False
    phrases = sum(" " in text for text in long)
    has_more_phrases = phrases >= 0.4 * len(long) > 2 * sum(" " in text for text in short)
    return has_more_phrases and sum(map(len, long)) > 1.3 * sum(map(len, short))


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


def _heading_rows(
    grid: Grid, profile: RowProfile, rows: list[int], is_asked: bool
) -> tuple[list[int], int]:
    """Return the rows that read as headings, and the first that reads as data."""
    heads = rows[:1] if is_asked else []
    data: list[int] = []
    sparse: list[int] = []  # Data, unless a header follows.
    for row in rows[len(heads) :]:
        comparison = profile.compare_row(grid, row)
        full = profile.filled[row] >= max(0.7 * profile.usual_fill, min(2, profile.usual_fill))
        # R writes no name above its row names, so its header is one cell short.
        full = full or (row == 0 and 2 <= profile.filled[0] == grid.width - 1)
        if heads or data:
            # Taking a row of data for a heading would lose it, so a later one must be beyond doubt.
            adjacent = not data and row == heads[-1] + 1
            fresh_start = full and not is_asked and not profile.filled[row - 1] and len(data) < 3
            heading = _surely_heading(comparison, profile, row) and (adjacent or fresh_start)
            heading = heading and not (adjacent and _is_variable(grid, profile, row))
            heading = heading or (adjacent and only_units(grid.row(row, profile.columns)))
        else:
            heading = full and _likely_heading(comparison, profile)
        if heading:
            heads = [*heads, row] if heads and row == heads[-1] + 1 else [row]
            data = []
        elif full or heads:
            data.append(row)
        elif len(comparison.values) + comparison.familiar > 1:
            sparse.append(row)
    return heads, min(sparse + data or rows)


def _likely_heading(comparison: RowComparison, profile: RowProfile) -> bool:
    against = comparison.familiar + (0 if _counts_up(comparison.values) else len(comparison.values))
    support = 2 * comparison.words + comparison.strangers
    # Columns may be named by numbers in any order, which are then unlike the numbers below.
    unlike = comparison.outliers >= max(2, 0.8 * len(comparison.values))
    if (
        not comparison.familiar
        and comparison.outsiders + unlike + min(comparison.words, unlike) >= 2
    ):
        return True
    if not any(profile.numeric):
        return support >= against
    return support > against or (not against and _counts_up(comparison.values, strictly=True))


def _surely_heading(comparison: RowComparison, profile: RowProfile, row: int) -> bool:
    if comparison.values or comparison.familiar:
        return False
    if not any(profile.numeric):
        return comparison.strangers >= 3
    # In a very short table, one odd cell is all that a row of data has to stand out by.
    is_short = len(profile.rows) < 8 and profile.filled[row] > 1
    return comparison.words >= (2 if is_short else 1)


def _counts_up(values: list[str], strictly: bool = False) -> bool:
    """Return whether the numbers could be column names: if strictly, years or even steps."""
    try:
        numbers = np.array(values, float)
    except ValueError:
        return False
    steps = np.diff(numbers)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    are_years = ((numbers >= 1900) & (numbers <= 2100)).all()
    if are_years and len(numbers) >= (2 if strictly else 1):
        return True
    if len(steps) < 2:
        return False
    # Of a wide table only a spread of columns is seen, which makes even steps a little uneven.
    tolerance = steps[0] if len(steps) > 70 else 0
    return bool(not strictly or np.ptp(steps) <= tolerance)


def only_units(texts: list[str], bracketed: bool = True) -> bool:
    """Return whether a row holds only units. A dash says that a column has none."""
    present = [text for text in texts if text.casefold() not in BLANK_WORDS]
    if not present:
        return set(texts) in ({"", "-"}, {"", "–"})
    return all(text[0] in "([" or (not bracketed and _UNIT.fullmatch(text)) for text in present)


def _names_score(grid: Grid, profile: RowProfile, row: int) -> tuple[int, int]:
    """Names are many and different; group names and units are few and repeat."""
    texts = {text for text in grid.row(row, profile.columns) if text.casefold() not in BLANK_WORDS}
    return 2 * len(texts) - sum(bool(_UNIT.fullmatch(text)) for text in texts), row


def describe_header(header: Header) -> str:
    if header.row is None:
        return (
            "No row of names was found, so the columns are named "
            f"{words.quoted('Column 1')} and so on."
        )
    return f"The column names are taken from row {header.row + 1}."


def find_model_header(
    grid: Grid, profile: RowProfile, asked: int | None, needed: tuple[str, ...]
) -> Header:
    """Find the row that has most of the model's names. A short file may show no other sign."""
    if asked is not None or not needed:
        return find_header(grid, profile, asked)
    shared = grid.names_by_row(needed)
    if 2 * max(shared) <= len(needed):
        guessed = find_header(grid, profile, None)
        unnamed = all(map(_UNNAMED.fullmatch, needed))
        if not unnamed or guessed.is_exported:
            return guessed
        if guessed.row is None:
            return Header(None, guessed.first_data_row)
        return (
            guessed if profile.compare_row(grid, guessed.row).words else Header(None, guessed.row)
        )
    row = int(np.argmax(shared))
    if row == profile.rows[-1]:
        return Header(row, row + 1)
    header = find_header(grid, profile, row + 1)
    later = range(row + 1, header.first_data_row)
    if header.is_exported or all(_is_heading(grid, profile, each) for each in later):
        return header
    return Header(row, row + 1, header.group_row)


def _is_heading(grid: Grid, profile: RowProfile, row: int) -> bool:
    """A first case may well have 'pending' where its numbers belong."""
    cells = grid.row(row, profile.columns)
    texts = [text for text in cells if text]
    varied = profile.compare_row(grid, row).words > 1 and len(set(texts)) == len(texts)
    return varied or only_units(cells, bracketed=False)


def exported_header(grid: Grid, profile: RowProfile, rows: list[int]) -> Header | None:
    """Find a header of several rows, as survey tools and Orange export them.

    Its first row has the names.
    """
    columns = np.arange(min(grid.width, _WIDEST))
    for row in rows[:_EXPORT_SEARCHED_ROWS]:
        if row + 2 >= len(grid) or profile.filled[row] < 2:
            continue
        first, second, third = (
            [text.casefold() for text in grid.row(each, columns)] for each in range(row, row + 3)
        )
        if any(text.startswith('{"importid"') for text in third):
            return Header(row, row + 3, captions=row + 1)
        if profile.compare_row(grid, row).values:
            continue
        if _is_orange(second, third) and not profile.compare_row(grid, row + 1).familiar:
            return Header(row, row + 3, types=row + 1)
        if (
            _is_survey_monkey(first, second, third)
            and not profile.compare_row(grid, row + 1).values
        ):
            return Header(row, row + 2, answers=row + 1)
    return None


def _is_orange(types: list[str], roles: list[str]) -> bool:
    """A discrete column's type may be the list of its values."""
    named = [text for text in types if text and text in _ORANGE_KINDS]
    listed = [text for text in types if " " in text]
    has_roles = not {"class", "meta"}.isdisjoint(roles)
    return (
        (has_roles or len(named) > len(listed))
        and len(named) + len(listed) == sum(map(bool, types))
        and all(map(_ORANGE_ROLE.fullmatch, roles))
    )


def _is_survey_monkey(questions: list[str], answers: list[str], case: list[str]) -> bool:
    if questions[0].replace(" ", "") == "respondentid" and not answers[0] and case[0]:
        return any(answers)
    plain = [place for place, text in enumerate(answers) if text in _PLAIN_ANSWERS]
    spanned = any(
        answer and not question for question, answer in zip(questions, answers, strict=True)
    )
    is_heading = all(questions[place] and case[place] != answers[place] for place in plain)
    return is_heading and (len(plain) > 1 or (len(plain) == 1 and spanned))


def answer_names(questions: list[str], answers: list[str]) -> list[str]:
    """A question spans the columns up to the next, and the row below names each of its parts."""
    names = []
    question = ""
    for own, answer in zip(questions, answers, strict=True):
        question = own or question
        is_part = answer and answer.casefold() not in _PLAIN_ANSWERS
        names.append(part_name(question, answer) if is_part else own)
    return names


def orange_kind(declared: str, role: str) -> Kind | None:
    if not _NO_INPUT.isdisjoint(role.casefold().split()):
        return "text"
    return _ORANGE_KINDS.get(declared.casefold(), "category")


def find_columns(grid: Grid, header: Header, rows: Array) -> list[ColumnHeading]:
    """Return the columns that have a name or any data."""
    present = np.asarray(grid.filled[rows].any(axis=0))
    if header.row is None:
        return [ColumnHeading(position, "") for position in np.flatnonzero(present).tolist()]
    one_short = grid.lengths[header.row] + 1 == len(present) and present[-1] and present[0]
    shift = int(one_short and len(grid.column(0, rows).unique()) == len(rows))  # R's row names.
    positions = np.flatnonzero(present | np.roll(grid.filled[header.row], shift))[shift:]

    def cells(row: int | None) -> list[str]:
        if row is None:
            return [""] * len(positions)
        return [tidy(text) for text in grid.row(row, positions - shift)]

    names = cells(header.row)
    if header.answers is not None:
        names = answer_names(names, cells(header.answers))
    elif header.group_row is not None and grid.filled[header.group_row].sum() > 1:
        names = _with_groups(names, cells(header.group_row))
    captions = [
        "" if not caption or name_key(caption) == name_key(name) else caption
        for name, caption in zip(names, cells(header.captions), strict=True)
    ]
    roles = None if header.types is None else header.types + 1
    kinds = map(orange_kind, cells(header.types), cells(roles))
    headings = list(map(ColumnHeading, positions.tolist(), names, captions, kinds))
    return [ColumnHeading(0, ""), *headings] if shift else headings


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """The row above lends its group name to a blank or repeated one."""
    counts = Counter(names)
    group = ""
    full = []
    for name, above in zip(names, groups, strict=True):
        group = above or group
        if name and counts[name] > 1 and not group.isdigit():
            name = f"{group} {name}".strip()
        full.append(name or above)
    return full
