"""Tells the rows of data from totals, notes and repeated headers.

Each of a model's new rows is owed a prediction, so among those only sure strays are skipped.
"""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Note, rows_note
from engine.data.reading.cells.numbers import DecimalMark, parse_numbers
from engine.data.reading.cells.unique_strings import UniqueStrings, flags, matches
from engine.data.reading.layout.blocks import other_tables
from engine.data.reading.layout.header import Header
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import Grid

_TOTAL = r"(grand |sub-?)?totals?|totale|summe|gesamt(summe|ergebnis)?|合計|合计|итого"
_SUMMARY = rf"{_TOTAL}|sum|mean|average|avg|median|count|min(imum)?|max(imum)?|sd|st\.? ?dev"
_FOOTER_ROWS = 10

# Each has the reason for skipping rows, and what finds them among the rows that are left.
RowFilters = tuple[tuple[str, Callable[[Grid, RowProfile, Header, Array], Array]], ...]
_REMARK = re.compile(
    r"(?i)[#*†©`]|(notes?|sources?|n ?=|end of|generated|exported|printed)\b|\D+: "
)


def find_body(grid: Grid, profile: RowProfile, header: Header) -> tuple[Array, list[Note]]:
    """Return the rows of data, and a note for each sort of row that was skipped."""
    return _select_rows(grid, profile, header, _TRAINING_FILTERS)


def _select_rows(
    grid: Grid, profile: RowProfile, header: Header, filters: RowFilters, quiet_blanks: bool = True
) -> tuple[Array, list[Note]]:
    rows = profile.rows[profile.rows >= header.first_data_row]
    above = profile.rows[(profile.rows < header.first_data_row) & (profile.rows != header.row)]
    skipped = {"Skipped above the data, as titles, group names or units": above}
    for reason, find in filters:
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


def _repeated_headers(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    found = np.zeros(len(rows), bool)
    if header.row is None:
        return found
    for head in range(header.group_row or header.row, header.first_data_row):
        columns = np.flatnonzero(grid.filled[head])[:8]
        if len(columns) < 2 or profile.compare_row(grid, head).values:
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


def _totals(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """'Total' and 'Average' can be categories too, so the row must also be unlike the others."""
    _, texts = _first_cells(grid, rows)
    labelled = np.flatnonzero(matches(texts, rf"(?i)^(({_SUMMARY}):?|({_TOTAL})\b.*|.* total:?)$"))
    found = np.zeros(len(rows), bool)
    if len(labelled) > max(5, len(rows) / 3):
        return found
    is_total = matches(texts, rf"(?i)^(({_TOTAL}):?|.* total:?)$")
    for index in labelled.tolist():
        row = int(rows[index])
        comparison = profile.compare_row(grid, row)
        at_foot = index >= len(rows) - _FOOTER_ROWS
        uncategorised = not comparison.familiar and profile.filled[row] < profile.usual_fill
        only_one = at_foot and len(labelled) == 1 and is_total[index] and not comparison.familiar
        found[index] = (
            uncategorised or (comparison.words > 0 and not comparison.familiar) or only_one
        )
    return found


def _is_total_label(text: str) -> bool:
    return bool(re.fullmatch(rf"(?i)({_TOTAL}):?|.* total:?", text))


def _sums_up(grid: Grid, profile: RowProfile, row: int, others: Array) -> bool:
    """Return whether each number of the row is a sum, mean or the like of its column."""
    columns = profile.columns[profile.numeric]
    columns = columns[grid.filled[row, columns]][:5].tolist()
    for column in columns:
        values = _numbers(grid, column, np.append(others, row))
        above = values[:-1][~np.isnan(values[:-1])]
        if len(above) < 2:
            return False
        places = len(re.split("[.,]", grid.row(row, np.array([column]))[0] + ".")[1])
        figures = [above.sum(), above.mean(), np.median(above), above.min(), above.max()]
        figures += [len(above), above.std(ddof=1)]
        if not np.isclose(figures, values[-1], rtol=1e-9, atol=0.51 * 10.0**-places).any():
            return False
    return bool(columns)


def _numbers(grid: Grid, column: int, rows: Array) -> Array:
    raw = grid.raw_column(column, rows)
    strings = UniqueStrings.of(raw.texts, raw.typed)
    numbers = parse_numbers(strings.texts, strings.counts, DecimalMark(), strings.typed)
    return np.where(np.isinf(numbers.values), np.nan, numbers.values)[strings.of_row]


def _bare_sum(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """Find a last row with no label, most of whose numbers are the sums of their columns."""
    found, last = np.zeros(len(rows), bool), int(rows[-1])
    if len(rows) < 6 or profile.compare_row(grid, last).familiar:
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


def _lone_notes(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """Find the rows that have one cell of words and nothing else."""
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


def _footer(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """Find a few sparse last rows, set off by a blank one or starting with words out of place."""
    start = len(rows)
    for index in range(len(rows) - 1, max(len(rows) - _FOOTER_ROWS, len(rows) // 2), -1):
        row = int(rows[index])
        comparison = profile.compare_row(grid, row)
        if comparison.familiar or profile.filled[row] > 0.6 * profile.usual_fill:
            break
        if not profile.filled[row - 1] or (comparison.words and not comparison.values):
            start = index
    return np.arange(len(rows)) >= start


def _overlong(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """An unquoted separator inside a cell pushes the rest of its row into the wrong columns."""
    width = int(np.median(grid.lengths[rows]))
    if header.row is not None:
        width = max(width, int(grid.lengths[header.row]))
    return np.asarray(grid.filled[rows, width:].any(axis=1))


_TRAINING_FILTERS: RowFilters = (
    ("Skipped as another table, with columns of its own", other_tables),
    ("Skipped as a repeat of the header", _repeated_headers),
    ("Skipped as a total", _totals),
    ("Skipped as a note", _lone_notes),
    ("Skipped as a footer", _footer),
    ("Skipped as the sum of the rows above", _bare_sum),
    ("Skipped for having more cells than there are columns (a stray separator?)", _overlong),
)


def find_cases(grid: Grid, profile: RowProfile, header: Header) -> tuple[Array, list[Note]]:
    """Return the rows to predict, and a note for each sort that was skipped or is in doubt."""
    rows, notes = _select_rows(grid, profile, header, _NEW_DATA_FILTERS, quiet_blanks=False)
    if not len(rows):
        return rows, notes
    if grid.width == 1:  # An empty line is all that a blank cell can be.
        rows = np.union1d(rows, np.flatnonzero(profile.filled[: rows[-1]] == 0))
        rows = rows[rows >= header.first_data_row]
        notes = [note for note in notes if not np.isin(np.array(note.rows) - 1, rows).all()]
    overlong = rows[_overlong(grid, profile, header, rows)]
    if len(overlong):
        message = (
            "Has more cells than there are columns (a stray separator?), so its values may be in "
            "the wrong ones, and its prediction wrong"
        )
        notes.append(rows_note("Long row", message, overlong + 1))
    return rows, notes


def _sure_totals(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """'Average' may be a grade, and 'Total' an operation, but then no number is its column's."""
    found = _totals(grid, profile, header, rows)
    for index in np.flatnonzero(found).tolist():
        label = next(filter(None, grid.row(rows[index], np.arange(grid.width))))
        found[index] = _is_total_label(label) or _sums_up(grid, profile, rows[index], rows[~found])
    return found


def _sure_notes(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """A lone cell may be the name of a case about which nothing else is known."""
    found = _lone_notes(grid, profile, header, rows)
    last_case = rows[~found].max(initial=0)
    for index in np.flatnonzero(found).tolist():
        row = int(rows[index])
        text = next(filter(None, grid.row(row, np.arange(grid.width))))
        set_off = row > last_case and not profile.filled[last_case:row].all()
        out_of_place = profile.compare_row(grid, row).words > 0 and " " in text
        found[index] = set_off or out_of_place or bool(_REMARK.match(text))
    return found


def _sure_footer(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    found = _footer(grid, profile, header, rows)
    if found.any():
        first = int(rows[found][0])
        set_off = not profile.filled[first - 1]
        found &= set_off and any(
            profile.compare_row(grid, row).words for row in rows[found].tolist()
        )
    return found


_NEW_DATA_FILTERS: RowFilters = (
    ("Skipped as another table, with columns of its own", other_tables),
    ("Skipped as a repeat of the header", _repeated_headers),
    ("Skipped as a total", _sure_totals),
    ("Skipped as a note", _sure_notes),
    ("Skipped as a footer", _sure_footer),
    ("Skipped as the sum of the rows above", _bare_sum),
)
