"""Dates in their usual spellings, as days since 1970."""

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
_SPREADSHEET_DAY_OF_1970 = 25569


def look_like_dates(texts: Any) -> Array:
    return matches(texts, _ANY_SHAPE)


def parse_dates(texts: Any, day_first: bool | None, mark: str) -> tuple[Array, str]:
    """The days, NaN where a text is no date, and what was assumed about day and month."""
    import pandas as pd

    texts = pc.if_else(pa.array(look_like_dates(texts)), texts, "")
    found = pc.extract_regex(texts, _YEAR_LAST + r"(?:\D|$)").drop_null()
    assumed = ""
    if len(found) and day_first is None:
        first, second = (pc.cast(found.field(p), pa.int8()).to_numpy() for p in ("first", "second"))
        day_first = bool((first > 12).sum() > (second > 12).sum())
        if max(first.max(), second.max()) <= 12:
            day_first = mark == "," or found.field("mark")[0].as_py() != "/"
            assumed = "day, month, year" if day_first else "month, day, year"
    order = r"\3-\1" if day_first else r"\1-\3"
    spelled = pc.replace_substring_regex(texts, _YEAR_FIRST, r"\1-\2-\3")
    for year, century in ((r"\d{4}", ""), (r"[0-4]\d", "20"), (r"[5-9]\d", "19")):
        pattern = rf"^(\d{{1,2}})([-/.])(\d{{1,2}})[-/.]({year})(\D|$)"
        spelled = pc.replace_substring_regex(spelled, pattern, rf"{century}\4-{order}\5")
    series = pd.Series(spelled.to_pylist(), dtype=object)
    moments = pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True)
    days = ((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(float, copy=True)
    worded = np.isnan(days) & matches(spelled, "[A-Za-z]")
    if worded.any():
        moments = pd.to_datetime(series[worded], format="mixed", errors="coerce", utc=True)
        days[worded] = (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return drawable(days), assumed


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
