"""Dates in their usual spellings, as days since 1970."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.cells.spellings import matches

_TIME = r"([ T,]+\d{1,2}:\d\d.{0,22})?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_YEAR_FIRST = r"^([12]\d{3})[-/.年](\d{1,2})[-/.月](\d{1,2})日?"
_YEAR_LAST = r"^(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})[-/.](?P<year>\d{4}|\d\d)"
_NAMED = (
    rf"(?i)^([a-z]{{3,9}},? )?({_DAY}[- /]?{_MONTH},?[- /]?(\d{{4}}|\d\d)"
    rf"|{_MONTH}[- ]{_DAY},?[- ]\d{{4}}|{_MONTH}[- ]\d{{4}}){_TIME}"
)
_SHAPES = (_YEAR_FIRST + _TIME, _YEAR_LAST + _TIME, _NAMED, r"^(19|20)\d\d-(0[1-9]|1[0-2])$")
_ANY_SHAPE = "|".join(f"(?:{shape})" for shape in _SHAPES)
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.]|\d\d?[-/ ]?\pL+\.?,?[-/ ]?)({})($|[ T,])"
_TWO_WAYS = "could be read two ways, and are taken as {}. If not, change the import options."
_SPREADSHEET_DAY_OF_1970 = 25569


def look_like_dates(texts: Any) -> Array:
    return matches(texts, _ANY_SHAPE)


@dataclass(frozen=True)
class Dates:
    days: Array  # NaN where a text is no date.
    day_first: bool | None  # None where it does not matter, or had to be guessed.
    assumed: list[str]  # Each ends a sentence that starts "The dates in this column".


def parse_dates(texts: Any, day_first: bool | None, mark: str) -> Dates:
    texts = pc.if_else(pa.array(look_like_dates(texts)), texts, "")
    found = pc.extract_regex(texts, _YEAR_LAST + r"(?:\D|$)").drop_null()
    known, assumed = day_first, []
    if len(found) and day_first is None:
        first, second, last = (
            pc.cast(found.field(part), pa.int16()).to_numpy()
            for part in ("first", "second", "year")
        )
        day_first = known = bool((first > 12).sum() > (second > 12).sum())
        if _starts_with_year(first, second, last):
            texts, known = pc.replace_substring_regex(texts, r"^(\d\d[-/.])", r"20\1"), None
            assumed.append(_TWO_WAYS.format("year, month, day"))
        elif max(first.max(), second.max()) <= 12:
            day_first, known = mark == "," or found.field("mark")[0].as_py() != "/", None
            assumed.append(_TWO_WAYS.format(f"{'day, month' if day_first else 'month, day'}, year"))
    if matches(texts, _SHORT_YEAR.format(r"[34]\d")).any():
        assumed.append("have two-digit years, which are taken as 1930 to 2029.")
    for year, century in ((r"[0-2]\d", "20"), (r"[3-9]\d", "19")):
        # A digit after \1 is safe: these patterns know no group above 9.
        texts = pc.replace_substring_regex(texts, _SHORT_YEAR.format(year), rf"\1{century}\2\3")
    order = r"\2-\1" if day_first else r"\1-\2"
    texts = pc.replace_substring_regex(texts, _YEAR_FIRST, r"\1-\2-\3")
    texts = pc.replace_substring_regex(
        texts, r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})", rf"\3-{order}"
    )
    return Dates(drawable(_days(texts)), known, assumed)


def _starts_with_year(first: Array, second: Array, last: Array) -> bool:
    """As in 24-11-30: the first part hardly varies, and the last runs through a month."""
    is_day = last.min() >= 1 and last.max() <= 31 and len(np.unique(last)) > 12
    return bool(is_day and second.max() <= 12 and first.min() > 12 and np.ptp(first) < 10)


def _days(texts: Any) -> Array:
    import pandas as pd

    series, days = pd.Series(texts.to_pylist(), dtype=object), np.full(len(texts), np.nan)
    for form, chosen in (("ISO8601", True), ("mixed", matches(texts, "[A-Za-z]"))):
        unread = np.isnan(days) & chosen
        moments = pd.to_datetime(series[unread], format=form, errors="coerce", utc=True)
        days[unread] = (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return days


def drawable(days: Array) -> Array:
    """The days, with NaN for any outside the years 1000 to 9000, which stand for 'no date'."""
    return np.where((days > -354_000) & (days < 2_567_000), days, np.nan)


def dates_from_numbers(values: Array) -> Array | None:
    """Spreadsheet day numbers (45306) or 20240115 as days, if all the values are such."""
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    if known.min() >= 10_000 and known.max() <= 73_000:
        return values - _SPREADSHEET_DAY_OF_1970
    if known.min() >= 19000101 and known.max() <= 21001231:
        import pandas as pd

        moments = pd.to_datetime(pd.Series(values), format="%Y%m%d", errors="coerce")
        days = ((moments - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)
        return days if np.count_nonzero(~np.isnan(days)) == len(known) else None
    return None
