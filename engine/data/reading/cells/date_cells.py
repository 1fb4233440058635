"""Every way in which each text can be a date. A time zone is passed over: the clock time counts."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array
from engine.data.reading.cells.number_forms import plain_letters
from engine.data.reading.cells.shapes import LONGEST, ShapeGroup, Shapes

Order = Literal["dmy", "mdy", "ymd"]
MILLISECONDS_A_DAY = 86_400_000
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_TIME = (
    r"(?:(?:[ T,:]+| at )(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,9}))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:z|(?-i:[A-Z]{2,4}T|UTC))?(?: ?[-+]00?(?::?00)?)?)(?: ?\[[\w/+-]+\])?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_WEEKDAY}(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)[日.]?{_TIME}",
        rf"{_WEEKDAY}(?P<month>00?)(?P<mark>[-/.]) ?(?P<day>00?)[-/.] ?(?P<year>0000|00){_TIME}",
        rf"{_WEEKDAY}{_DAY}(?: of |[- /])?{_NAME},?[- /]?(?P<year>0000|00){_TIME}",
        rf"{_WEEKDAY}{_NAME}[- /]{_DAY},?[- /](?P<year>0000){_TIME}",
        rf"(?P<year>0000)[- /]{_NAME}[- /]{_DAY}{_TIME}",
        rf"{_NAME}[- ](?P<year>0000)",
        r"(?P<year>0000)-(?P<month>00)",
    )
)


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
        for alike in shapes.groups([_date_form(shape) is not None for shape in shapes.shapes]):
            form = _date_form(alike.shape)
            assert form is not None
            parts = form.groupdict()
            rows = alike.positions
            year[rows] = alike.whole(*form.span("year"))
            month[rows] = _month(parts["name"]) if "name" in parts else _part(alike, form, "month")
            day[rows] = _part(alike, form, "day") if "day" in parts else 1
            milliseconds[rows] = _time(alike, form) if parts.get("hour") else 0
            if "day" not in parts:  # 1234-05 is a part number.
                milliseconds[rows[(year[rows] < 1900) | (year[rows] > 2099)]] = np.nan
            turnable[rows] = "mark" in parts
            short_year[rows] = len(parts["year"]) == 2
            mark = mark or parts.get("mark", "")
        return cls(year, month, day, milliseconds, turnable, short_year, mark)

    def days(self, order: Order) -> Array:
        """Since 1970, with turnable texts read in this order. NaN where that gives no date."""
        year, month, day = self.year, self.month, self.day
        if order != "mdy" and self.turnable.any():
            month = np.where(self.turnable, self.day, self.month)
            day = np.where(self.turnable, self.month, self.day)
            if order == "ymd":
                turned = self.turnable & self.short_year
                year, day = np.where(turned, day, year), np.where(turned, year, day)
        year = np.where(self.short_year, year + np.where(year < 30, 2000, 1900), year)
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
        if found and ("name" not in form.groupindex or _month(found["name"])):
            return found
    return None


def _month(name: str) -> int:
    starts = [each.startswith(name.lower()) for each in _MONTHS]
    return starts.index(True) + 1 if any(starts) else 0


def _part(alike: ShapeGroup, form: re.Match[str], name: str) -> Array:
    return alike.whole(*form.span(name))


def _time(alike: ShapeGroup, form: re.Match[str]) -> Array:
    hour = _part(alike, form, "hour")
    minute = _part(alike, form, "minute")
    second = _part(alike, form, "second") if form["second"] else 0
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    if form["half"]:
        hour = np.where(hour > 12, hour, hour % 12 + (12 if form["half"] in "pP" else 0))
    milliseconds = ((hour * 60 + minute) * 60 + second) * 1000
    if form["part"]:
        milliseconds += _part(alike, form, "part") * 1000 // 10 ** len(form["part"])
    return np.where(real, milliseconds, np.nan)
