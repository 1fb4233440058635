"""Finds a model's new rows. Each is owed a prediction, so only sure strays are skipped."""

import re

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Note, rows_note
from engine.data.reading.layout import body
from engine.data.reading.layout.header import find_header, only_units
from engine.data.reading.layout.heading import Header
from engine.data.reading.layout.profile import RowProfile
from engine.data.reading.readers.grid import Grid

_UNNAMED = re.compile(r"Column \d+")
_REMARK = re.compile(
    r"(?i)[#*†©`]|(notes?|sources?|n ?=|end of|generated|exported|printed)\b|\D+: "
)


def header_for(
    grid: Grid, profile: RowProfile, asked: int | None, needed: tuple[str, ...]
) -> Header:
    """The row that has most of the model's names. A short file may show no other sign of it."""
    if asked is not None or not needed:
        return find_header(grid, profile, asked)
    shared = grid.names_by_row(needed)
    if 2 * max(shared) <= len(needed):
        guessed = find_header(grid, profile, None)
        unnamed = all(map(_UNNAMED.fullmatch, needed))
        if (
            unnamed
            and not guessed.is_exported
            and not (guessed.row is not None and profile.evidence(grid, guessed.row).words)
        ):
            return Header(None, guessed.first_data_row if guessed.row is None else guessed.row)
        return guessed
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
    varied = profile.evidence(grid, row).words > 1 and len(set(texts)) == len(texts)
    return varied or only_units(cells, bracketed=False)


def find_cases(grid: Grid, profile: RowProfile, header: Header) -> tuple[Array, list[Note]]:
    """The rows to predict, and a note for each sort of row that was skipped or is in doubt."""
    rows, notes = body.sift(grid, profile, header, _STRAY_ROWS, quiet_blanks=False)
    if not len(rows):
        return rows, notes
    if grid.width == 1:  # An empty line is all that a blank cell can be.
        rows = np.union1d(rows, np.flatnonzero(profile.filled[: rows[-1]] == 0))
        rows = rows[rows >= header.first_data_row]
        notes = [note for note in notes if not np.isin(np.array(note.rows) - 1, rows).all()]
    overlong = rows[body.overlong(grid, profile, header, rows)]
    if len(overlong):
        message = (
            "Has more cells than there are columns (a stray separator?), so its values may be in "
            "the wrong ones, and its prediction wrong"
        )
        notes.append(rows_note("Long row", message, overlong + 1))
    return rows, notes


def _totals(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """'Average' may be a grade, and 'Total' an operation, but then no number is its column's."""
    found = body.totals(grid, profile, header, rows)
    for index in np.flatnonzero(found).tolist():
        label = next(filter(None, grid.row(rows[index], np.arange(grid.width))))
        found[index] = body.is_total_label(label) or body.sums_up(
            grid, profile, rows[index], rows[~found]
        )
    return found


def _notes(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    """A lone cell may be the name of a case about which nothing else is known."""
    found = body.lone_notes(grid, profile, header, rows)
    last_case = rows[~found].max(initial=0)
    for index in np.flatnonzero(found).tolist():
        row = int(rows[index])
        text = next(filter(None, grid.row(row, np.arange(grid.width))))
        set_off = row > last_case and not profile.filled[last_case:row].all()
        out_of_place = profile.evidence(grid, row).words > 0 and " " in text
        found[index] = set_off or out_of_place or bool(_REMARK.match(text))
    return found


def _footer(grid: Grid, profile: RowProfile, header: Header, rows: Array) -> Array:
    found = body.footer(grid, profile, header, rows)
    if found.any():
        first = int(rows[found][0])
        set_off = not profile.filled[first - 1]
        found &= set_off and any(profile.evidence(grid, row).words for row in rows[found].tolist())
    return found


_STRAY_ROWS: body.Sieves = (
    ("Skipped as a repeat of the header", body.repeated_headers),
    ("Skipped as a total", _totals),
    ("Skipped as a note", _notes),
    ("Skipped as a footer", _footer),
    ("Skipped as the sum of the rows above", body.bare_sum),
)
