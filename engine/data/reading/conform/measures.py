"""Reads new cells as the numbers or dates of a model's column.

No unit appears, goes or changes unremarked.
"""

import math

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.checks import new_data
from engine.data.checks import new_data as new_units
from engine.data.checks.finding import Severity
from engine.data.dataset import SPREADSHEET_DAY_OF_1970
from engine.data.names import NO_WORDS, YES_WORDS, label_key
from engine.data.reading.cells.dates import (
    FIRST_DAY_NUMBER,
    LAST_DAY_NUMBER,
    ORDER_NAMES,
    DateCells,
    Order,
    days_from_numbers,
    order_of,
    shown_order,
    usual_order,
)
from engine.data.reading.cells.number_cells import (
    HOURS,
    POWERS,
    NumberCells,
    is_currency,
    other_mark,
    same_unit,
)
from engine.data.reading.cells.numbers import clear_mark
from engine.data.reading.cells.plain import (
    LARGEST,
    THOUSANDS_PLACES,
    decimal_places,
    plain_number,
    plain_numbers,
    prove_decimal_point,
)
from engine.data.reading.conform.incoming import IncomingColumn
from engine.data.schema import ColumnSchema

_FEW = 32
_SHORT = 5000  # Rows. A longer column gains from being read by its distinct spellings.


def typed_numbers(incoming: IncomingColumn) -> Array:
    """Return each row's number, for a column that the file itself holds as numbers."""
    values = incoming.column.values
    return _finite(incoming, without_unit(incoming, values, np.ones(len(values), int)), None)


def written_numbers(incoming: IncomingColumn) -> Array:
    """Return each spelling's number."""
    strings = incoming.strings
    values = _plain(incoming)
    if values is not None:
        return _finite(incoming, without_unit(incoming, values, strings.counts), strings.counts)
    cells = NumberCells.of(strings.texts, strings.typed, incoming.schema.notation.unit == HOURS)
    values = cells.values(_decimal_mark(incoming, cells))
    # Whatever the other cells do, 2,5 and 2.5 can each be only one number.
    values = np.where(np.isnan(values), np.fmin(cells.with_point, cells.with_comma), values)
    _remark_on_limits(incoming, cells, values)
    values = in_known_unit(incoming, cells, values)
    unread = np.flatnonzero(np.isnan(values) & ~strings.never_a_value)
    if len(unread):
        values[unread] = _from_words(incoming, unread)
    return _finite(incoming, values, strings.counts)


def _plain(incoming: IncomingColumn) -> Array | None:
    """Read the texts quickly if they are plain numbers whose decimal mark is in no doubt."""
    strings = incoming.strings
    if strings.typed is not None or incoming.dataset.asked.decimal == ",":
        return None
    if incoming.schema.notation.labels and strings.no_number.any():
        return None
    texts = strings.candidates()
    values = plain_numbers(texts)
    if values is None:
        return None
    first = texts[:_FEW].to_pylist()
    if len(texts) <= _FEW:
        are_whole = not any(map(decimal_places, first))
    else:
        are_whole = (values == np.floor(values)).all() and not _has_point(texts)
    return strings.spread(values) if are_whole or prove_decimal_point(first) else None


def _has_point(texts: pa.Array) -> bool:
    return b"." in texts.buffers()[2].to_pybytes()


def _decimal_mark(incoming: IncomingColumn, cells: NumberCells) -> str:
    """Return the mark for such cells as 1.250: the column's own, or else the likelier one."""
    counts = incoming.strings.counts
    doubtful = cells.two_ways & (counts > 0)
    own = incoming.dataset.asked.decimal or clear_mark(cells, np.ones(len(counts)))
    if own or not doubtful.any():
        return own or "."
    schema = incoming.schema
    of_file = incoming.dataset.used.decimal
    trained = schema.notation.decimal or "."
    mark = of_file or trained
    likely = {each: _count_likely(incoming, cells, doubtful, each) for each in ".,"}
    if likely[other_mark(mark)] > likely[mark]:
        mark = other_mark(mark)
    elif not any(likely.values()) and (size := _largest_trained(incoming)):
        sizes = {each: np.median(abs(cells.values(each)[doubtful])) for each in ".,"}
        mark = min(sizes, key=lambda each: max(sizes[each] / size, size / sizes[each]))
    values = cells.values(mark)
    as_decimals = doubtful & (abs(values) < abs(cells.values(other_mark(mark))))
    new_places = schema.places != 3 and as_decimals.any() and likely[other_mark(mark)] > 0
    if new_places or mark != (of_file or trained):
        first = int(np.argmax(doubtful))
        rows = incoming.strings.cells_in(doubtful)
        text = incoming.strings.texts[first].as_py()
        incoming.remark(
            new_data.TwoWayNumber(incoming.name, rows, text, float(values[first])), rows
        )
    return mark


def _count_likely(incoming: IncomingColumn, cells: NumberCells, doubtful: Array, mark: str) -> int:
    """Count the doubtful cells that would be like the training rows if read with this mark."""
    schema = incoming.schema
    values = cells.values(mark)[doubtful]
    likely = schema.likely(values)
    may_be_rounded = schema.places != 0 and mark == incoming.dataset.used.decimal
    if schema.places not in (None, 3) and not may_be_rounded:
        likely &= abs(values) > abs(cells.values(other_mark(mark))[doubtful])
    return int(incoming.strings.counts[doubtful][likely].sum())


def _remark_on_limits(incoming: IncomingColumn, cells: NumberCells, values: Array) -> None:
    if not any(form.bound for form in cells.forms):
        return
    limits = cells.where([bool(form.bound) for form in cells.forms]) & ~np.isnan(values)
    if rows := incoming.strings.cells_in(limits):
        first = int(np.argmax(limits & (incoming.strings.counts > 0)))
        text = incoming.strings.texts[first].as_py()
        finding = new_data.StandIn(incoming.name, rows, text, float(values[first]))
        incoming.remark(finding, severity=Severity.NOTE)


def _from_words(incoming: IncomingColumn, unread: Array) -> Array:
    """Read value labels, yes and no as 1 and 0, and dates where training had day numbers."""
    schema = incoming.schema
    texts = incoming.strings.texts.take(unread)
    meanings = {label_key(label): code for code, label in schema.notation.labels}
    if (schema.least, schema.most) == (0, 1) and not schema.places:
        meanings = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0) | meanings
    if meanings:
        return np.array([meanings.get(label_key(text), np.nan) for text in texts.to_pylist()])
    if FIRST_DAY_NUMBER <= (schema.least or 0) <= (schema.most or 0) <= LAST_DAY_NUMBER:
        cells = DateCells.of(texts)
        return np.where(cells.turnable, np.nan, cells.days("dmy") + SPREADSHEET_DAY_OF_1970)
    return np.full(len(unread), np.nan)


def _finite(incoming: IncomingColumn, values: Array, counts: Array | None) -> Array:
    infinite = np.isinf(values)
    if not infinite.any():
        return values
    schema = incoming.schema
    low, high = schema.notation.infinities or (schema.least or 0.0, schema.most or 0.0)
    finite = np.nan_to_num(values, nan=np.nan, neginf=low, posinf=high)
    first = int(np.argmax(infinite))
    rows = int(infinite.sum() if counts is None else counts[infinite].sum())
    if rows and not schema.notation.infinities:
        text = "Inf" if values[first] > 0 else "-Inf"
        incoming.remark(new_data.StandIn(incoming.name, rows, text, float(finite[first])), rows)
    return finite


def obvious_numbers(incoming: IncomingColumn) -> Array | None:
    """Read a short column of plain numbers by row, without finding its distinct spellings.

    Return None unless each cell can mean only one thing, and calls for no remark.
    """
    column = incoming.column
    if column.written is None or column.typed is not None or incoming.schema.notation.unit:
        return None
    if len(column.values) > _SHORT or incoming.dataset.used.decimal == ",":
        return None
    if len(column.values) == 1:
        value = _lone_number(incoming)
        return None if value is None else np.array([value])
    if not prove_decimal_point(column.text(row) for row in (0, 1, -1)):
        return None
    values = plain_numbers(column.written)
    return values if values is not None and np.isfinite(values).all() else None


def _lone_number(incoming: IncomingColumn) -> float | None:
    schema = incoming.schema
    text = incoming.column.text(0)
    if not text:
        return math.nan
    value = plain_number(text)
    if value is None or abs(value) >= LARGEST:
        return None
    if decimal_places(text) != THOUSANDS_PLACES:
        return value
    as_trained = schema.places == 3 and schema.notation.decimal != ","
    return value if as_trained and schema.is_ordinary(value) else None


def in_known_unit(incoming: IncomingColumn, cells: NumberCells, values: Array) -> Array:
    """Return each spelling's number in the model's unit, or NaN if it is in another."""
    trained = incoming.schema.notation.unit
    values = _short_sums_as_trained(incoming, cells, values)
    for unit in dict.fromkeys(cells.units):
        if unit and same_unit(unit, trained):
            continue
        chosen = cells.where([each == unit for each in cells.units]) & ~np.isnan(values)
        counts = incoming.strings.counts[chosen]
        if not unit:
            values[chosen] = without_unit(incoming, values[chosen], counts)
        elif counts.any():
            values[chosen] = _from_unit(incoming, unit, values[chosen], int(counts.sum()))
    return values


def without_unit(incoming: IncomingColumn, values: Array, counts: Array) -> Array:
    """Convert bare numbers. A workbook may hold 90% as 0.9, where a text file has 90."""
    trained = incoming.schema.notation.unit
    if not trained or incoming.column.notation.unit == trained:
        return values
    sizes = np.abs(values)
    present = (sizes > 0) & (sizes < np.inf) & (counts > 0)
    if not present.any():
        return values
    largest = float(sizes[present].max())
    if trained == "%" and largest <= incoming.schema.largest_fraction:
        incoming.remark(new_units.TakenAsPercent(incoming.name, largest))
        return np.round(values * 100, 12)
    rows = int(counts[present].sum())
    incoming.remark(new_units.UnitGone(incoming.name, trained, rows), severity=Severity.NOTE)
    return values


def _from_unit(incoming: IncomingColumn, unit: str, values: Array, rows: int) -> Array:
    schema = incoming.schema
    trained = schema.notation.unit
    largest = float(np.abs(values).max())
    if unit == "%" and not trained and _largest_trained(incoming) <= max(2, largest / 20):
        incoming.remark(new_units.TakenAsFraction(incoming.name, largest))
        return np.round(values / 100, 14)
    if power := POWERS.get(unit.casefold().rstrip(".")):
        full = np.round(values * 10**power, 6)
        fits_better = schema.likely(full).sum() > schema.likely(values).sum()
        is_thousands = unit == "k" and schema.likely(full).all()
        if is_currency(trained) or (not trained and (fits_better or is_thousands)):
            incoming.remark(new_units.Multiplied(incoming.name, unit, rows, 10**power))
            return full
    is_same_currency = not _has_full_notation(schema) and trained == unit.split()[0]
    if not trained or is_same_currency:
        incoming.remark(new_units.NewUnit(incoming.name, unit, rows), rows)
        return values
    incoming.remark(
        new_units.OtherUnit(incoming.name, trained, unit, rows), severity=Severity.WARNING
    )
    return np.full(len(values), np.nan)


def _short_sums_as_trained(incoming: IncomingColumn, cells: NumberCells, values: Array) -> Array:
    """Read $180k as 180, for a model that learned such cells so."""
    schema = incoming.schema
    if _has_full_notation(schema) or not any(form.power for form in cells.forms):
        return values
    short = values / np.array([10.0**form.power for form in cells.forms])[cells.shape]
    beyond_reason = np.abs(values) > 20 * _largest_trained(incoming)
    return np.where(beyond_reason & schema.likely(short), short, values)


def _has_full_notation(schema: ColumnSchema) -> bool:
    """Return whether the model recorded in full how its numbers were written.

    One that does not know their decimal places kept only the $ of '$ pcm', and read $180k as 180.
    """
    return schema.places is not None


def _largest_trained(incoming: IncomingColumn) -> float:
    return max(abs(incoming.schema.least or 0), abs(incoming.schema.most or 0))


def written_dates(incoming: IncomingColumn) -> Array:
    """Return each spelling's date, in days since 1970."""
    strings = incoming.strings
    cells = DateCells.of(strings.texts)
    order = _date_order(incoming, cells) if cells.turnable.any() else "mdy"
    days = cells.days(order, incoming.schema.notation.last_year)
    if (np.isnan(days) & ~strings.no_number).any():  # Dates that lost their format.
        numbers = NumberCells.of(strings.texts, strings.typed)
        bare = numbers.where([not unit for unit in numbers.units]) & ~numbers.two_ways
        counted = days_from_numbers(np.fmin(numbers.with_point, numbers.with_comma))
        days = np.where(np.isnan(days) & bare, counted, days)
    return days


def _date_order(incoming: IncomingColumn, cells: DateCells) -> Order:
    """Take the order that the column proves, or training's if it is written alike, or guess."""
    notation = incoming.schema.notation
    if notation.year_first and cells.short_year[cells.turnable].all():
        return "ymd"
    if shown := shown_order(cells):
        return shown
    trained = None if notation.day_first is None else order_of(notation.day_first)
    usual = usual_order(cells.mark, incoming.dataset.used.decimal or ".")
    same_mark = cells.mark == (notation.date_mark or "/")
    order = trained if trained and (same_mark or cells.mark != ".") else usual
    # Decimal commas beside dates with the month first are a sign of another country's file.
    foreign = order == "mdy" and incoming.dataset.used.decimal == ","
    if order == trained and (same_mark or order == usual) and not foreign:
        return order
    doubtful = cells.turnable & (cells.month != cells.day) & (incoming.strings.counts > 0)
    if rows := incoming.strings.cells_in(doubtful):
        first = int(np.argmax(doubtful))
        text = incoming.strings.texts[first].as_py()
        incoming.remark(new_data.TwoWayDate(incoming.name, rows, text, ORDER_NAMES[order]), rows)
    return order
