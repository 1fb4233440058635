"""Made-up cells that are written as a column's own are, such as ($3,123.11) or 21 Jul 2013."""

import calendar
import re
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.data.reading.cells.shapes import LONGEST, Shapes

MOST_SPECIMENS = 60
_MOST_OF_TEXT, _TEXT_ROWS = 12, 300
_PLAIN = re.compile(r"-?0+(\.0+)?|0000-00-00( 00:00(:00)?)?")
_DIGITS = re.compile(r"0([0.,' ]*0)?")
_MONTHS = frozenset(name.lower() for name in (*calendar.month_name, *calendar.month_abbr))
# By length: a year, a spreadsheet's day number, and a date without marks.
_RUNS = {4: "2013", 5: "41234", 8: "20131021"}


def specimens_of(column: Column, rows: Array) -> tuple[str, ...]:
    """Return one for each way in which these rows' cells are written, but for the plainest."""
    if column.written is None:
        return ()
    rows = rows[~column.blank[rows]]
    if column.typed is not None:  # Such a cell is a number, however it is shown.
        rows = rows[np.isnan(column.typed[rows])]
    if column.is_coded:
        rows = rows[draw_rows(len(rows), _TEXT_ROWS)]
    texts = pc.unique(column.written.take(rows)).cast(pa.string())
    shapes = Shapes.of(pc.utf8_trim_whitespace(texts).fill_null(""))
    _, firsts, counts = np.unique(shapes.of_text, return_index=True, return_counts=True)
    found: dict[object, str] = {}
    for first in firsts[np.argsort(-counts, kind="stable")].tolist():
        shape = shapes.shapes[shapes.of_text[first]]
        is_dash = column.kind == "number" and "-" in shape and not column.notation.labels
        if not ("0" in shape or is_dash) or len(shape) > LONGEST:
            continue
        is_day_number = column.kind == "date" and "-" not in shape
        if _PLAIN.fullmatch(shape) and not is_day_number:
            continue
        way: object = shape
        if column.kind == "number":  # The length of a number would tell of its size.
            way = _DIGITS.sub("0", shape), *(mark in shape for mark in ".,' ")
        elif column.kind == "date":
            way = shape.replace("00", "0")
        if way not in found:
            found[way] = _made_up(shapes.texts[first].as_py(), column.is_coded)
    most = _MOST_OF_TEXT if column.is_coded else MOST_SPECIMENS
    return tuple(dict.fromkeys(found.values()))[:most]


def _made_up(text: str, hides_words: bool) -> str:
    """Replace the digits by others that could still be the same part of a date."""
    turns = count()

    def digits(found: re.Match[str]) -> str:
        length, turn = len(found[0]), next(turns) % 2
        if length > 2:
            return _RUNS.get(length) or ("1234567890" * 9)[:length]
        if length == 1:
            return "34"[turn]
        if int(found[0]) <= 12:
            return ("10", "11")[turn]
        return "21" if int(found[0]) <= 31 else "45"

    def letters(found: re.Match[str]) -> str:
        word = found[0]
        return word if word.lower() in _MONTHS else "x" * len(word)

    if hides_words:
        return re.sub(r"\d+", digits, re.sub(r"[^\W\d_]+", letters, text))
    return re.sub(r"(?<!m)\d+|(?<=m)\d\d+", digits, text)  # The 2 of m2 is part of a unit.
