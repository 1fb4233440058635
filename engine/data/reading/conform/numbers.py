"""New cells as the numbers of a known column."""

import numpy as np

from engine.common.arrays import Array
from engine.data.checks import new_data
from engine.data.checks.finding import Severity
from engine.data.dataset import SPREADSHEET_DAY_OF_1970
from engine.data.names import NO_WORDS, YES_WORDS, label_key
from engine.data.reading.cells.date_cells import DateCells
from engine.data.reading.cells.number_cells import NumberCells, other_mark, plain_numbers
from engine.data.reading.cells.number_forms import HOURS
from engine.data.reading.cells.numbers import clear_mark
from engine.data.reading.conform.found import ConformedColumn
from engine.data.reading.conform.units import in_known_unit, without_unit

_FEW = 32


def typed_numbers(found: ConformedColumn) -> Array:
    """By row, of a column that the file itself holds as numbers."""
    values = found.column.values
    return _finite(found, without_unit(found, values, np.ones(len(values), int)), None)


def written_numbers(found: ConformedColumn) -> Array:
    """By spelling."""
    spellings = found.spellings
    values = _plain(found)
    if values is not None:
        return _finite(found, without_unit(found, values, spellings.counts), spellings.counts)
    cells = NumberCells.of(spellings.texts, spellings.typed, found.known.notation.unit == HOURS)
    values = cells.values(_mark(found, cells))
    # Whatever the other cells do, 2,5 and 2.5 can each be only one number.
    values = np.where(np.isnan(values), np.fmin(cells.with_point, cells.with_comma), values)
    _remark_on_limits(found, cells, values)
    values = in_known_unit(found, cells, values)
    unread = np.flatnonzero(np.isnan(values) & ~spellings.never_a_value)
    if len(unread):
        values[unread] = _from_words(found, unread)
    return _finite(found, values, spellings.counts)


def _plain(found: ConformedColumn) -> Array | None:
    """The quick way, for texts as programs write them, of which some prove the point."""
    spellings = found.spellings
    if spellings.typed is not None or found.dataset.asked.decimal == ",":
        return None
    if found.known.notation.labels and spellings.no_number.any():
        return None
    texts = spellings.candidates()
    values = plain_numbers(texts)
    if values is None:
        return None
    places = [len(text.partition(".")[2]) for text in texts[:_FEW].to_pylist()]
    whole = not any(places) and (len(texts) <= _FEW or (values == np.floor(values)).all())
    proven = set(places) - {0, 3}
    if proven or (whole and (len(texts) <= _FEW or b"." not in texts.buffers()[2].to_pybytes())):
        return spellings.spread(values)
    return None


def _mark(found: ConformedColumn, cells: NumberCells) -> str:
    """The decimal mark for such cells as 1.250: the column's own, or else the likelier one."""
    counts = found.spellings.counts
    doubtful = cells.two_ways & (counts > 0)
    own = found.dataset.asked.decimal or clear_mark(cells, np.ones(len(counts)))
    if own or not doubtful.any():
        return own or "."
    known = found.known
    of_file = found.dataset.used.decimal
    trained = known.notation.decimal or "."
    mark = of_file or trained
    likely = {each: _likely(found, cells, doubtful, each) for each in ".,"}
    if likely[other_mark(mark)] > likely[mark]:
        mark = other_mark(mark)
    values = cells.values(mark)
    as_decimals = doubtful & (abs(values) < abs(cells.values(other_mark(mark))))
    new_places = known.places != 3 and as_decimals.any() and likely[other_mark(mark)] > 0
    if new_places or mark != (of_file or trained):
        first = int(np.argmax(doubtful))
        rows = found.spellings.cells_in(doubtful)
        text = found.spellings.texts[first].as_py()
        found.remark(new_data.TwoWayNumber(found.name, rows, text, float(values[first])), rows)
    return mark


def _likely(found: ConformedColumn, cells: NumberCells, doubtful: Array, mark: str) -> int:
    """How many of the doubtful cells would be like the training rows, if read with this mark."""
    known = found.known
    values = cells.values(mark)[doubtful]
    likely = known.likely(values)
    may_be_rounded = known.places != 0 and mark == found.dataset.used.decimal
    if known.places not in (None, 3) and not may_be_rounded:
        likely &= abs(values) > abs(cells.values(other_mark(mark))[doubtful])
    return int(found.spellings.counts[doubtful][likely].sum())


def _remark_on_limits(found: ConformedColumn, cells: NumberCells, values: Array) -> None:
    if not any(form.bound for form in cells.forms):
        return
    limits = cells.where([bool(form.bound) for form in cells.forms]) & ~np.isnan(values)
    if rows := found.spellings.cells_in(limits):
        first = int(np.argmax(limits & (found.spellings.counts > 0)))
        text = found.spellings.texts[first].as_py()
        finding = new_data.StandIn(found.name, rows, text, float(values[first]))
        found.remark(finding, severity=Severity.NOTE)


def _from_words(found: ConformedColumn, unread: Array) -> Array:
    """Value labels, yes and no for 1 and 0, and dates where training had their day numbers."""
    known = found.known
    texts = found.spellings.texts.take(unread)
    meanings = {label_key(label): code for code, label in known.notation.labels}
    if (known.least, known.most) == (0, 1) and not known.places:
        meanings = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0) | meanings
    if meanings:
        return np.array([meanings.get(label_key(text), np.nan) for text in texts.to_pylist()])
    if 10_000 <= (known.least or 0) <= (known.most or 0) <= 73_000:
        dates = DateCells.of(texts)
        return np.where(dates.turnable, np.nan, dates.days("dmy") + SPREADSHEET_DAY_OF_1970)
    return np.full(len(unread), np.nan)


def _finite(found: ConformedColumn, values: Array, counts: Array | None) -> Array:
    infinite = np.isinf(values)
    if not infinite.any():
        return values
    known = found.known
    low, high = known.notation.infinities or (known.least or 0.0, known.most or 0.0)
    finite = np.nan_to_num(values, nan=np.nan, neginf=low, posinf=high)
    first = int(np.argmax(infinite))
    rows = int(infinite.sum() if counts is None else counts[infinite].sum())
    if rows and not known.notation.infinities:
        text = "Inf" if values[first] > 0 else "-Inf"
        found.remark(new_data.StandIn(found.name, rows, text, float(finite[first])), rows)
    return finite
