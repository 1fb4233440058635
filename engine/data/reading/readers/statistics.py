"""Reads SPSS, Stata and SAS files."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import DamagedFile, InputError
from engine.data import limits
from engine.data.dataset import ImportOptions
from engine.data.names import tidy
from engine.data.reading.cells.dates import MILLISECONDS_A_DAY
from engine.data.reading.readers.declared import DeclaredColumn

STATISTICS_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_SPSS, _SAS = (".sav", ".zsav", ".por"), (".sas7bdat", ".xpt")
# By the suffixes of a program's files: a pattern of its formats, the milliseconds in one of their
# steps, and the day that they count from, which a duration lacks.
_TIME_FORMATS: tuple[tuple[tuple[str, ...], str, int, str | None], ...] = (
    (_SPSS, r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR", 1000, "1582-10-14"),
    (_SPSS, r"[DM]?TIME", 1000, None),
    ((".dta",), r"%-?t[cC].*", 1, "1960-01-01"),
    ((".dta",), r"%-?t?d.*", MILLISECONDS_A_DAY, "1960-01-01"),
    (
        _SAS,
        r"DATETIME|DATEAMPM|MDYAMPM|NLDATM\w*|DT(DATE|MONYY|WKDATX|YEAR|YYQC)"
        r"|([BE]|IS)8601D[TNXZ]",
        1000,
        "1960-01-01",
    ),
    (_SAS, r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|([BE]|IS)8601TM", 1000, None),
    (
        _SAS,
        r"DATE|NLDATE\w*|WEEKDAT[EX]|WORDDAT[EX]|MONYY|YYMON|JULIAN|([BE]|IS)8601DA"
        r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?",
        MILLISECONDS_A_DAY,
        "1960-01-01",
    ),
)
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_Labels = Mapping[Any, str]  # By code: a number, or a letter.


def read_statistics(path: Path, options: ImportOptions) -> list[DeclaredColumn]:
    import pyreadstat

    suffix = path.suffix.lower()
    read = partial(getattr(pyreadstat, STATISTICS_READERS[suffix]), output_format="dict")
    asked = {"encoding": options.encoding} if options.encoding and suffix != ".por" else {}
    try:
        _, about = read(str(path), metadataonly=True, **asked)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        most_rows = limits.MOST_CELLS // max(about.number_columns, 1) + 1
        by_name, about = read(
            str(path), row_limit=most_rows, disable_datetime_conversion=True, **asked
        )
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if not (asked or isinstance(error, UnicodeError)):
            raise DamagedFile from error
        raise InputError(
            f"{words.quoted(path.name)} is not readable as {options.encoding or 'Unicode'} text. "
            "Choose another encoding in the import options."
        ) from error
    labels = dict(about.variable_value_labels) | _catalogued(path, about.variable_to_label)
    columns = []
    for name in list(by_name):
        cells = pa.array(by_name.pop(name), from_pandas=True)
        if pa.types.is_null(cells.type):
            cells = cells.cast(pa.float64())
        if about.readstat_variable_types[name] == "float":
            cells = cells.cast(pa.float32())
        cells = _as_times(cells, suffix, about.original_variable_types.get(name) or "")
        description = tidy(about.column_names_to_labels.get(name) or "")
        columns.append(_declared(name, cells, labels.get(name, {}), description))
    return columns


def _catalogued(path: Path, format_names: Mapping[str, str]) -> dict[str, _Labels]:
    """SAS keeps value labels in a catalogue file beside the data."""
    import pyreadstat

    labels: dict[str, _Labels] = {}
    for catalogue in (path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")):
        if path.suffix.lower() == ".sas7bdat" and catalogue.is_file():
            formats = pyreadstat.read_sas7bcat(str(catalogue), output_format="dict")[1].value_labels
            labels |= {name: formats[key] for name, key in format_names.items() if key in formats}
    return labels


def _declared(name: str, cells: pa.Array, labels: _Labels, description: str) -> DeclaredColumn:
    if description == name:
        description = ""
    if _is_number(cells):
        coded = tuple((float(k), label) for k, label in labels.items() if not isinstance(k, str))
        return DeclaredColumn(name, cells, labels=coded, description=description)
    if labels and pa.types.is_string(cells.type):
        texts = [labels.get(cell, "").strip() or cell for cell in cells.to_pylist()]
        return DeclaredColumn(
            name, pa.array(texts, pa.string()), "category", description=description
        )
    return DeclaredColumn(name, cells, description=description)


def _is_number(cells: pa.Array) -> bool:
    return bool(pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type))


def _as_times(cells: pa.Array, suffix: str, shown_as: str) -> pa.Array:
    """Convert dates and durations, which these files hold as numbers with a format."""
    if not _is_number(cells):
        return cells
    values = cells.to_numpy(zero_copy_only=False).astype(float)
    if period := re.match(r"%-?t([wmqh])", shown_as):
        return _stata_periods(values, period[1])
    name = shown_as if suffix == ".dta" else shown_as.upper().rstrip("0123456789.")
    for suffixes, pattern, step, start in _TIME_FORMATS:
        if suffix in suffixes and re.fullmatch(pattern, name):
            blank = ~(np.abs(values) < 1e17 / step)
            lengths = np.round(np.where(blank, 0, values) * step).astype("timedelta64[ms]")
            return pa.array(
                lengths if start is None else np.datetime64(start) + lengths, mask=blank
            )
    return cells


def _stata_periods(values: Array, period: str) -> pa.Array:
    """Return the first day of each week, month, quarter or half year, counted from 1960."""
    blank = ~(np.abs(values) < 1e6)
    counts = np.where(blank, 0, values).astype(np.int64)
    if period == "w":  # Stata's years all have 52.
        years = np.datetime64("1960") + (counts // 52).astype("timedelta64[Y]")
        days = years.astype("datetime64[D]") + (counts % 52 * 7).astype("timedelta64[D]")
    else:
        months = (counts * _STATA_MONTHS[period]).astype("timedelta64[M]")
        days = (np.datetime64("1960-01") + months).astype("datetime64[D]")
    return pa.array(days, mask=blank)
