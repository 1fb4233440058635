"""New cells as the dates of a known column."""

import numpy as np

from engine.common.arrays import Array
from engine.data.checks import new_data
from engine.data.reading.cells import dates
from engine.data.reading.cells.date_cells import DateCells, Order
from engine.data.reading.cells.number_cells import NumberCells
from engine.data.reading.conform.found import ConformedColumn


def written_dates(found: ConformedColumn) -> Array:
    """By spelling, in days since 1970."""
    spellings = found.spellings
    cells = DateCells.of(spellings.texts)
    days = cells.days(_order(found, cells) if cells.turnable.any() else "mdy")
    if (np.isnan(days) & ~spellings.no_number).any():  # Dates that lost their format.
        numbers = NumberCells.of(spellings.texts, spellings.typed)
        bare = numbers.where([not unit for unit in numbers.units]) & ~numbers.two_ways
        counted = dates.days_from_numbers(np.fmin(numbers.with_point, numbers.with_comma))
        days = np.where(np.isnan(days) & bare, counted, days)
    return days


def _order(found: ConformedColumn, cells: DateCells) -> Order:
    """As the column proves, or as in training if it is written alike, or else by a guess."""
    notation = found.known.notation
    if notation.year_first and cells.short_year[cells.turnable].all():
        return "ymd"
    if shown := dates.shown_order(cells):
        return shown
    trained = None if notation.day_first is None else dates.order_of(notation.day_first)
    usual = dates.usual_order(cells.mark, found.dataset.used.decimal or ".")
    same_mark = cells.mark == (notation.date_mark or "/")
    order = trained if trained and (same_mark or cells.mark != ".") else usual
    # Decimal commas beside dates with the month first are a sign of another country's file.
    foreign = order == "mdy" and found.dataset.used.decimal == ","
    if order == trained and (same_mark or order == usual) and not foreign:
        return order
    doubtful = cells.turnable & (cells.month != cells.day) & (found.spellings.counts > 0)
    if rows := found.spellings.cells_in(doubtful):
        first = int(np.argmax(doubtful))
        text = found.spellings.texts[first].as_py()
        found.remark(new_data.TwoWayDate(found.name, rows, text, dates.ORDER_NAMES[order]), rows)
    return order
