"""Tells the rows of data from totals, notes and repeated headers."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Note, rows_note
from engine.data.reading.cells.numbers import DecimalMark, parse_numbers
from engine.data.reading.cells.unique_strings import UniqueStrings, flags, matches
from engine.data.reading.layout.heading import Header
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import Grid

_TOTAL = r"(grand |sub-?)?totals?|totale|summe|gesamt(summe|ergebnis)?|合計|合计|итого"
_SUMMARY = rf"{_TOTAL}|sum|mean|average|avg|median|count|min(imum)?|max(imum)?|sd|st\.? ?dev"
_FOOT = 10

# Each has the reason for skipping rows, and what finds them among the rows that are left.
Sieves = tuple[tuple[str, Callable[[Grid, RowProfile, Header, Array], Array]], ...]


def find_body(grid: Grid, profile: RowProfile, header: Header) -> tuple[Array, list[Note]]:
    """The rows of data, and a note for each sort of row that was skipped."""
    return sift(grid, profile, header, _STRAY_ROWS)


def sift(
    grid: Grid, profile: RowProfile, header: Header, sieves: Sieves, quiet_blanks: bool = True
) -> tuple[Array, list[Note]]:
    rows = profile.rows[profile.rows >= header.first_data_row]
    above = profile.rows[(profile.rows < header.first_data_row) & (profile.rows != header.row)]
    skipped = {"Skipped above the data, as titles, group names or units": above}
    for reason, find in sieves:
        if len(rows):
            stray = find(grid, profile, header, rows)
            skipped[reason], rows = rows[stray], rows[~stray]
    notes = [
        rows_note("Skipped row", reason, found + 1)
        for reason, found in skipped.items()
        if len(found)
    ]
    if len(rows):
        blank = np.flatnonzero(profile.filled[: rows[-1]] == 0)
        if len(blank):
            quiet = quiet_blanks or blank[-1] < rows[0]
            notes.append(rows_note("Skipped row", "Skipped as empty", blank + 1, quiet=bool(quiet)))
        short = rows[grid.lengths[rows] < np.median(grid.lengths[rows])]
        if len(short):
            message = "Has fewer cells than other rows, so its last columns count as missing"
            notes.append(rows_note("Short row", message, short + 1))
    return rows, notes


def repeated_headers(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    found = np.zeros(len(rows), bool)
    if header.row is None:
        return found
    for head in range(header.group_row or header.row, header.first_data_row):
        columns = np.flatnonzero(grid.filled[head])[:8]
        if len(columns) < 2 or profile.evidence(grid, head).values:
            continue
        same = np.arange(len(rows))
        for column, name in zip(columns.tolist(), grid.row(head, columns), strict=True):
            texts = pc.utf8_lower(pc.utf8_trim(grid.column(column, rows[same]), " \ufeff"))
            same = same[flags(pc.equal(texts, name.lower()))]
        found[same] = True
    return found


def _first_cells(grid: Grid, rows: Array) -> tuple[Array, pa.Array]:
    columns = grid.filled[rows].argmax(axis=1)
    return columns, pc.utf8_trim_whitespace(grid.column(columns, rows))


def totals(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """'Total' and 'Average' can be categories too, so the row must also be unlike the others."""
    _, texts = _first_cells(grid, rows)
    labelled = np.flatnonzero(matches(texts, rf"(?i)^(({_SUMMARY}):?|({_TOTAL})\b.*|.* total:?)$"))
    found = np.zeros(len(rows), bool)
    if len(labelled) > max(5, len(rows) / 3):
        return found
    is_total = matches(texts, rf"(?i)^(({_TOTAL}):?|.* total:?)$")
    for index in labelled.tolist():
        row = int(rows[index])
        evidence, at_foot = profile.evidence(grid, row), index >= len(rows) - _FOOT
        uncategorised = not evidence.familiar and profile.filled[row] < profile.usual_fill
        only_one = at_foot and len(labelled) == 1 and is_total[index] and not evidence.familiar
        found[index] = uncategorised or (evidence.words > 0 and not evidence.familiar) or only_one
    return found


def is_total_label(text: str) -> bool:
    return bool(re.fullmatch(rf"(?i)({_TOTAL}):?|.* total:?", text))


def sums_up(grid: Grid, profile: RowProfile, row: int, others: Array) -> bool:
    """Whether each number of the row is a sum, mean or the like of its column."""
    columns = profile.columns[profile.numeric]
    columns = columns[grid.filled[row, columns]][:5].tolist()
    for column in columns:
        values = _numbers(grid, column, np.append(others, row))
        known = values[:-1][~np.isnan(values[:-1])]
        if len(known) < 2:
            return False
        places = len(re.split("[.,]", grid.row(row, np.array([column]))[0] + ".")[1])
        figures = [known.sum(), known.mean(), np.median(known), known.min(), known.max()]
        figures += [len(known), known.std(ddof=1)]
        if not np.isclose(figures, values[-1], rtol=1e-9, atol=0.51 * 10.0**-places).any():
            return False
    return bool(columns)


def _numbers(grid: Grid, column: int, rows: Array) -> Array:
    given = grid.given(column, rows)
    spellings = UniqueStrings.of(given.texts, given.typed)
    numbers = parse_numbers(spellings.texts, spellings.counts, DecimalMark(), spellings.typed)
    return np.where(np.isinf(numbers.values), np.nan, numbers.values)[spellings.of_row]


def bare_sum(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """A last row with no label, most of whose numbers are the sums of their columns."""
    found, last = np.zeros(len(rows), bool), int(rows[-1])
    if len(rows) < 6 or profile.evidence(grid, last).familiar:
        return found
    columns = profile.columns[profile.numeric]
    columns = columns[grid.filled[last, columns]][:5].tolist()
    misses = 0
    for column in columns:
        values = _numbers(grid, column, rows)
        above = np.nan_to_num(values[:-1])
        is_sum = np.isclose(above.sum(), values[-1], rtol=1e-3, atol=0) and values[-1] != 0
        misses += not (is_sum and np.count_nonzero(above) >= 5 and (above != values[-1]).all())
        if 2 * misses >= len(columns):
            return found
    found[-1] = bool(columns)
    return found


def lone_notes(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """One cell of words, alone in its row."""
    found = profile.filled[rows] == 1
    if profile.usual_fill < 2 or not found.any():
        return np.zeros(len(rows), bool)
    columns, texts = _first_cells(grid, rows[found])
    leftmost = grid.filled[rows[~found]].any(axis=0).argmax()
    wordy = ~matches(texts, r"^[-+\d.,]+$") & (columns <= leftmost)
    # A row with only its ID is a case like those around it.
    ids = {_shape(text) for text in grid.column(leftmost, rows[~found][:500]).to_pylist()}
    is_id = [" " not in text and _shape(text) in ids for text in texts.to_pylist()]
    wordy &= ~np.array(is_id, bool)
    found[found] = wordy & (matches(texts, r"[ :#`*]") | (profile.usual_fill > 2))
    return found


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.strip())


def footer(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """A few sparse rows at the end, set off by a blank one or starting with words out of place."""
    start = len(rows)
    for index in range(len(rows) - 1, max(len(rows) - _FOOT, len(rows) // 2), -1):
        row = int(rows[index])
        evidence = profile.evidence(grid, row)
        if evidence.familiar or profile.filled[row] > 0.6 * profile.usual_fill:
            break
        if not profile.filled[row - 1] or (evidence.words and not evidence.values):
            start = index
    return np.arange(len(rows)) >= start


def overlong(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """An unquoted separator inside a cell pushes the rest of its row into the wrong columns."""
    width = int(np.median(grid.lengths[rows]))
    if header.row is not None:
        width = max(width, int(grid.lengths[header.row]))
    return np.asarray(grid.filled[rows, width:].any(axis=1))


_STRAY_ROWS: Sieves = (
    ("Skipped as a repeat of the header", repeated_headers),
    ("Skipped as a total", totals),
    ("Skipped as a note", lone_notes),
    ("Skipped as a footer", footer),
    ("Skipped as the sum of the rows above", bare_sum),
    ("Skipped for having more cells than there are columns (a stray separator?)", overlong),
)
