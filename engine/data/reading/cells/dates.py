"""Finds every way in which each text can be a date, and works out the order of a column's parts.

A time zone is passed over: the clock time counts.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Notation
from engine.data.reading.cells.calendar_names import is_weekday, month_number
from engine.data.reading.cells.centuries import LAST_YEAR, choose_last_year, full_years, with_room
from engine.data.reading.cells.number_cells import plain_letters
from engine.data.reading.cells.shapes import LONGEST, ShapeGroup, Shapes

Order = Literal["dmy", "mdy", "ymd"]
MILLISECONDS_A_DAY = 86_400_000
# A spreadsheet's day numbers that are taken for dates: those from 1927 to 2099.
FIRST_DAY_NUMBER = 10_000
LAST_DAY_NUMBER = 73_000
_TIME = (
    r"(?:(?:[ T,:]+| at )(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,9}))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:z|(?-i:[A-Z]{2,4}T|UTC))?(?: ?[-+]00?(?::?00)?)?)(?: ?\[[\w/+-]+\])?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_FOREIGN_WEEKDAY = r"(?P<weekday>[^\W\d_]{2,12}(?:-feira)?)\.?,? (?:den )?"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|er|o|\.)?"
_NAMED_DATE = (
    rf"{_DAY}(?: of | de |[- /.])?{_NAME},?(?: del? |[- /])?(?P<year>0000|00)(?: ?[гр]\.)?"
)
NO_DATE = r"^(0{6,8}|0|9{8}|0+[-/.]0+[-/.]0+( [0:]+)?)$"  # What programs write for none.
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_WEEKDAY}(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)[日.]?{_TIME}",
        rf"{_WEEKDAY}(?P<month>00?)(?P<mark>[-/.]) ?(?P<day>00?)[-/.] ?(?P<year>0000|00){_TIME}",
        rf"{_WEEKDAY}{_NAMED_DATE}{_TIME}",
        rf"{_FOREIGN_WEEKDAY}{_NAMED_DATE}{_TIME}",
        rf"{_WEEKDAY}{_NAME}[- /]{_DAY},?[- /](?P<year>0000){_TIME}",
        rf"(?P<year>0000)\.?[- /]{_NAME}[- /]{_DAY}{_TIME}",
        rf"{_NAME}(?: de |[- ])(?P<year>0000)",
        r"(?P<year>0000)-(?P<month>00)",
    )
)
ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_TWO_WAYS = "could be read two ways, and are taken as {}. If not, change the import options."


@dataclass(frozen=True)
class DateCells:
    """The parts of each text. Where it is `turnable`, they are as if it were month, day, year."""

    year: Array
    month: Array
    day: Array
    milliseconds: Array  # Since midnight; NaN where the text has the shape of no date.
    turnable: Array  # As 01/02/2024 is.
    short_year: Array
    mark: str  # Between the parts of the first turnable text.

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        shapes = Shapes.of(texts)
        year, month, day = np.ones((3, len(texts)), np.int64)
        turnable, short_year = np.zeros((2, len(texts)), bool)
        milliseconds = np.full(len(texts), np.nan)
        mark = ""
        for group in shapes.groups([_date_form(shape) is not None for shape in shapes.shapes]):
            form = _date_form(group.shape)
            assert form is not None
            parts = form.groupdict()
            rows = group.positions
            year[rows] = group.whole(*form.span("year"))
            month[rows] = (
                month_number(parts["name"]) if "name" in parts else _part(group, form, "month")
            )
            day[rows] = _part(group, form, "day") if "day" in parts else 1
            milliseconds[rows] = _time(group, form) if parts.get("hour") else 0
            if "day" not in parts:  # 1234-05 is a part number.
                milliseconds[rows[(year[rows] < 1900) | (year[rows] > 2099)]] = np.nan
            turnable[rows] = "mark" in parts
            short_year[rows] = len(parts["year"]) == 2
            mark = mark or parts.get("mark", "")
        return cls(year, month, day, milliseconds, turnable, short_year, mark)

    def days(self, order: Order, last_year: int | None = None) -> Array:
        """Return days since 1970, or NaN for no date, with turnable texts read in this order."""
        year, month, day = self.year, self.month, self.day
        if order != "mdy" and self.turnable.any():
            month = np.where(self.turnable, self.day, self.month)
            day = np.where(self.turnable, self.month, self.day)
            if order == "ymd":
                turned = self.turnable & self.short_year
                year, day = np.where(turned, day, year), np.where(turned, year, day)
        year = np.where(self.short_year, full_years(year, last_year or LAST_YEAR), year)
        return days_from_parts(year, month, day, self.milliseconds)


def days_from_parts(year: Array, month: Array, day: Array, milliseconds: Array | int = 0) -> Array:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (year >= 1000) & (year < 3000)
    moments = days.astype(np.int64) * MILLISECONDS_A_DAY + milliseconds
    return np.where(real, moments / MILLISECONDS_A_DAY, np.nan)


@lru_cache(maxsize=4096)
def _date_form(shape: str) -> re.Match[str] | None:
    if len(shape) > LONGEST or "00" not in shape:
        return None
    for form in _FORMS:
        found = form.fullmatch(plain_letters(shape))
        if found and _has_real_names(found.groupdict()):
            return found
    return None


def _has_real_names(parts: dict[str, str]) -> bool:
    if "name" in parts and not month_number(parts["name"]):
        return False
    return "weekday" not in parts or is_weekday(parts["weekday"])


def _part(group: ShapeGroup, form: re.Match[str], name: str) -> Array:
    return group.whole(*form.span(name))


def _time(group: ShapeGroup, form: re.Match[str]) -> Array:
    hour = _part(group, form, "hour")
    minute = _part(group, form, "minute")
    second = _part(group, form, "second") if form["second"] else 0
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    if form["half"]:
        afternoon = 12 if form["half"] in "pP" else 0
        hour = np.where(hour > 12, hour, hour % 12 + afternoon)
    milliseconds = ((hour * 60 + minute) * 60 + second) * 1000
    if form["part"]:
        milliseconds += _part(group, form, "part") * 1000 // 10 ** len(form["part"])
    return np.where(real, milliseconds, np.nan)


@dataclass(frozen=True)
class ParsedDates:
    days: Array  # Since 1970. NaN where a text is no date.
    notation: Notation
    assumed: list[str]  # Each ends a sentence that starts "The dates in this column".


def look_like_dates(texts: pa.Array) -> Array:
    cells = DateCells.of(texts)
    return ~(np.isnan(cells.days("dmy")) & np.isnan(cells.days("mdy")))


def parse_dates(
    texts: pa.Array, day_first: bool | None, decimal_mark: str, latest_year: int | None = None
) -> ParsedDates:
    """`latest_year` is one that no two-digit year can be after."""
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
            day_first=order == "dmy",
            year_first=order == "ymd",
            date_mark=cells.mark,
            is_assumed=shown is None,
        )
    years = cells.year[cells.short_year]
    if order != "ymd" and len(years):
        last_year = choose_last_year(years, latest_year)
        is_moved = (full_years(years, last_year) != full_years(years, LAST_YEAR)).any()
        if is_moved or ((years >= 30) & (years < 50)).any():
            span = f"{last_year - 99} to {last_year}"
            assumed.append(f"have two-digit years, which are taken as {span}.")
        if latest_year or last_year != LAST_YEAR:
            last_year = with_room(years, last_year) if latest_year else last_year
            notation = replace(notation, last_year=last_year)
    return ParsedDates(cells.days(order, notation.last_year), notation, assumed)


def order_of(day_first: bool) -> Order:
    return "dmy" if day_first else "mdy"


def usual_order(date_mark: str, decimal_mark: str) -> Order:
    """Only those who write slashes and decimal points put the month first."""
    return order_of(decimal_mark == "," or date_mark != "/")


def shown_order(cells: DateCells) -> Order | None:
    """Return the order that the texts themselves prove, if any."""
    first, second, last = (part[cells.turnable] for part in (cells.month, cells.day, cells.year))
    if _starts_with_year(first, second, last):
        return "ymd"
    if max(first.max(), second.max()) <= 12:
        return None
    return order_of((first > 12).sum() > (second > 12).sum())


def _starts_with_year(first: Array, second: Array, last: Array) -> bool:
    """In such dates as 24-11-30, the first part hardly varies and the last runs through a month."""
    is_day = last.min() >= 1 and last.max() <= 31 and len(np.unique(last)) > 12
    return bool(is_day and second.max() <= 12 and first.min() > 12 and np.ptp(first) < 10)


def drawable(days: Array) -> Array:
    """Replace by NaN the days outside the years 1000 to 9000, which stand for 'no date'."""
    return np.where((days > -354_000) & (days < 2_567_000), days, np.nan)


def days_from_numbers(values: Array) -> Array:
    """Read spreadsheet day numbers (45306) and 20240115 as days, and any other number as NaN."""
    days = np.full(len(values), np.nan)
    serial = (values >= FIRST_DAY_NUMBER) & (values <= LAST_DAY_NUMBER)
    moments = np.round((values[serial] - SPREADSHEET_DAY_OF_1970) * MILLISECONDS_A_DAY)
    days[serial] = moments / MILLISECONDS_A_DAY
    packed = (values >= 19000101) & (values <= 21001231) & (values == np.floor(values))
    if packed.any():
        digits = values[packed].astype(np.int64)
        days[packed] = days_from_parts(digits // 10_000, digits // 100 % 100, digits % 100)
    return days


def dates_from_numbers(values: Array) -> Array | None:
    """Return the numbers as days, if all of them can be, but those that stand for none."""
    days = days_from_numbers(values)
    blank = np.isnan(values) | np.isin(values, (0, 99999999, 99991231))
    return days if not blank.all() and (np.isnan(days) == blank).all() else None
