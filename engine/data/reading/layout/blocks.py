"""Finds further blocks below a table, each under a heading of its own.

A block with the same columns in another order is put in the table's order. Any other is another
table, such as a summary, and is skipped.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import rows_note
from engine.data.names import name_key
from engine.data.reading.cells.unique_strings import flags
from engine.data.reading.layout.header import Header
from engine.data.reading.layout.profile import RowProfile, looks_like_value
from engine.data.reading.readers.grid import Grid

_MOST_GAPS = 200  # Rows after an empty one that are looked at.
_NAMES_SOUGHT = 3


def in_header_order(grid: Grid, profile: RowProfile, header: Header) -> Grid:
    """Return the grid with the columns of every block in the order of the header."""
    names = _names(grid, header.row) if header.row is not None else []
    named = sorted(filter(None, names))
    if len(set(named)) < max(2, len(named)):
        return grid
    starts, orders = [0], [list(range(grid.width))]
    for row in _rows_of_names(grid, profile, header).tolist():
        theirs = _names(grid, row)
        if sorted(filter(None, theirs)) == named:
            unnamed = (place for place, name in enumerate(theirs) if not name)
            starts.append(row)
            orders.append([theirs.index(name) if name else next(unnamed) for name in names])
    moved = [start + 1 for start, order in zip(starts, orders, strict=True) if order != orders[0]]
    if not moved:
        return grid
    rows = np.arange(len(grid))
    columns = np.array(orders)[np.searchsorted(starts, rows, side="right") - 1]
    message = "The columns are in another order, and are matched by name, below"
    return replace(
        grid.rearranged(columns), notes=[*grid.notes, rows_note("Guess", message, moved)]
    )


def _names(grid: Grid, row: int) -> list[str]:
    return [name_key(text) for text in grid.row(row, np.arange(grid.width))]


def _rows_of_names(grid: Grid, profile: RowProfile, header: Header) -> Array:
    """Return the rows of the body that start with some of the header's names."""
    assert header.row is not None
    rows = profile.rows[profile.rows >= header.first_data_row]
    texts = pa.array([*filter(None, grid.row(header.row, np.arange(grid.width)))], pa.string())
    for column in np.flatnonzero(grid.filled[header.row])[:_NAMES_SOUGHT].tolist():
        cells = pc.utf8_lower(pc.utf8_trim(grid.column(column, rows), " \ufeff"))
        rows = rows[flags(pc.is_in(cells, pc.utf8_lower(texts)))]
    return rows


def other_tables(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """Mark the rows from a heading of other names, after an empty row, until the header's again."""
    found = np.zeros(len(rows), bool)
    if header.row is None:
        return found
    names = _names(grid, header.row)
    headings = [
        row for row in _block_starts(profile, rows) if _is_heading(grid, profile, row, rows)
    ]
    if not headings:
        return found
    repeats = _rows_of_names(grid, profile, header)
    for row in headings:
        if not all(name in ("", own) for name, own in zip(names, _names(grid, row), strict=True)):
            end = repeats[repeats > row].min(initial=len(grid))
            found |= (rows >= row) & (rows < end)
    return found


def _block_starts(profile: RowProfile, rows: Array) -> list[int]:
    """Return the first row of several cells after each empty one. A title may come between."""
    gaps = rows[1:][profile.filled[rows[1:] - 1] == 0]
    if len(gaps) > max(3, len(rows) / 5):  # The rows are spaced out.
        return []
    tabular = rows[profile.filled[rows] > 1]
    places = np.unique(np.searchsorted(tabular, gaps[-_MOST_GAPS:]))
    return [int(tabular[place]) for place in places if place < len(tabular) - 1]


def _is_heading(grid: Grid, profile: RowProfile, row: int, rows: Array) -> bool:
    """A case may have words for its numbers, but has a category, or cases like the rest below."""
    texts = [text for text in grid.row(row, np.arange(grid.width)) if text]
    if len(set(texts)) < len(texts) or any(map(looks_like_value, texts)):
        return False
    comparison = profile.compare_row(grid, row)
    if comparison.familiar:
        return False
    if comparison.words > 1:
        return True
    below = [profile.compare_row(grid, each) for each in rows[rows > row][:3].tolist()]
    is_unlike = all((each.words or each.strangers) and not each.familiar for each in below)
    return is_unlike and comparison.words + comparison.strangers > 1
