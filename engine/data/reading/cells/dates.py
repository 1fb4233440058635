"""A column of dates about which nothing is known: the order of its parts is worked out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Notation
from engine.data.reading.cells.date_cells import (
    MILLISECONDS_A_DAY,
    DateCells,
    Order,
    days_from_parts,
)

ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_TWO_WAYS = "could be read two ways, and are taken as {}. If not, change the import options."


@dataclass(frozen=True)
class ParsedDates:
    days: Array  # Since 1970. NaN where a text is no date.
    notation: Notation
    assumed: list[str]  # Each ends a sentence that starts "The dates in this column".


def look_like_dates(texts: pa.Array) -> Array:
    cells = DateCells.of(texts)
    return ~(np.isnan(cells.days("dmy")) & np.isnan(cells.days("mdy")))


def parse_dates(texts: pa.Array, day_first: bool | None, decimal_mark: str) -> ParsedDates:
    cells = DateCells.of(texts)
    assumed = []
    if not cells.turnable.any():
        order: Order = "dmy"
        notation = Notation(day_first=day_first)
    else:
        shown = shown_order(cells) if day_first is None else order_of(day_first)
        order = shown or usual_order(cells.mark, decimal_mark)
        if shown in (None, "ymd"):
            assumed.append(_TWO_WAYS.format(ORDER_NAMES[order]))
        notation = Notation(
            day_first=order == "dmy", year_first=order == "ymd", date_mark=cells.mark
        )
    if order != "ymd" and (cells.short_year & (cells.year >= 30) & (cells.year < 50)).any():
        assumed.append("have two-digit years, which are taken as 1930 to 2029.")
    return ParsedDates(cells.days(order), notation, assumed)


def order_of(day_first: bool) -> Order:
    return "dmy" if day_first else "mdy"


def usual_order(date_mark: str, decimal_mark: str) -> Order:
    """Only those who write slashes and decimal points put the month first."""
    return order_of(decimal_mark == "," or date_mark != "/")


def shown_order(cells: DateCells) -> Order | None:
    """The order that the texts themselves prove."""
    first, second, last = (part[cells.turnable] for part in (cells.month, cells.day, cells.year))
    if _starts_with_year(first, second, last):
        return "ymd"
    if max(first.max(), second.max()) <= 12:
        return None
    return order_of((first > 12).sum() > (second > 12).sum())


def _starts_with_year(first: Array, second: Array, last: Array) -> bool:
    """As in 24-11-30: the first part hardly varies, and the last runs through a month."""
    is_day = last.min() >= 1 and last.max() <= 31 and len(np.unique(last)) > 12
    return bool(is_day and second.max() <= 12 and first.min() > 12 and np.ptp(first) < 10)


def drawable(days: Array) -> Array:
    """The days, with NaN for any outside the years 1000 to 9000, which stand for 'no date'."""
    return np.where((days > -354_000) & (days < 2_567_000), days, np.nan)


def days_from_numbers(values: Array) -> Array:
    """Spreadsheet day numbers (45306) and 20240115 as days. NaN for any other number."""
    days = np.full(len(values), np.nan)
    serial = (values >= 10_000) & (values <= 73_000)
    moments = np.round((values[serial] - SPREADSHEET_DAY_OF_1970) * MILLISECONDS_A_DAY)
    days[serial] = moments / MILLISECONDS_A_DAY
    packed = (values >= 19000101) & (values <= 21001231) & (values == np.floor(values))
    if packed.any():
        digits = values[packed].astype(np.int64)
        days[packed] = days_from_parts(digits // 10_000, digits // 100 % 100, digits % 100)
    return days


def dates_from_numbers(values: Array) -> Array | None:
    """The numbers as days, if all of them can be."""
    days = days_from_numbers(values)
    blank = np.isnan(values)
    return days if not blank.all() and (np.isnan(days) == blank).all() else None
