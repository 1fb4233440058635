"""A column's cells as its file gave them: text, or a typed value. Nothing here is guessed."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind, Notation
from engine.data.reading.cells.plain import plain_numbers
from engine.data.reading.cells.unique_strings import UniqueStrings, flags, matches

TENTH_CODE = r"[.,][1-9]0$"  # Among numbered codes, 1.10 is not 1.1.
_LARGEST_EXACT = 1e15  # From here on, a float may not hold every digit.


@dataclass(frozen=True)
class RawColumn:
    """Either `texts`, with any numbers that the file held behind them, or `typed` values alone."""

    texts: pa.Array | None
    typed: Array | None = None  # NaN for a cell of text, or an empty one.
    kind: Kind | None = None  # Where the file declares it. A typed date is in days since 1970.
    labels: tuple[tuple[float, str], ...] = ()
    levels: tuple[str, ...] = ()  # Where the file declares their order.
    description: str = ""


def unread_column(name: str, raw: RawColumn) -> Column:
    """Return a column for a model to read by its own schema. Cells of text stay text."""
    notation = Notation(labels=raw.labels)
    if raw.texts is None:
        assert raw.typed is not None
        kind: Kind = "date" if raw.kind == "date" else "number"
        return Column(name, kind, raw.typed, (), None, notation, None, raw.description)
    strings = UniqueStrings.of(raw.texts, raw.typed)
    codes = np.where(strings.never_a_value, -1, np.arange(len(strings.texts), dtype=np.int32))
    values = codes[strings.of_row]
    return Column(name, "text", values, (), strings.written, notation, raw.typed, raw.description)


def duration_text(hours: float) -> str:
    if math.isnan(hours):
        return ""
    minutes, seconds = divmod(round(abs(hours) * 3600), 60)
    text = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return f"-{text}" if hours < 0 else text


def cells_of(column: Column) -> pa.Array:
    """Return a column's cells as Arrow text."""
    if column.written is not None:
        return column.written.cast(pa.string())
    return _labelled(column).cast(pa.string())


def unique_strings_of(column: Column) -> UniqueStrings:
    """Return a column's distinct cells.

    Values with no cells behind them are typed, and their spellings are only for show.
    """
    if column.written is not None:
        return UniqueStrings.of(column.written, column.typed)
    if column.kind == "category" and column.notation.labels:
        codes = {label: code for code, label in column.notation.labels}
        of_levels = np.array([*(codes.get(level, np.nan) for level in column.levels), np.nan])
        return UniqueStrings.of(_labelled(column), of_levels[column.values])
    return UniqueStrings.of(_labelled(column), column.values if column.kind == "number" else None)


def _labelled(column: Column) -> pa.DictionaryArray:
    distinct, positions = np.unique(column.values, return_inverse=True)
    labels = pa.array([column.label(value) for value in distinct.tolist()], pa.string())
    return pa.DictionaryArray.from_arrays(positions.astype(np.int32), labels)


def has_own_labels(column: Column) -> bool:
    """Return whether a number column's cells say more than its values: '007', '36 months'."""
    if column.written is None:
        return False
    texts = unique_strings_of(column).candidates()
    tenths = texts.filter(pa.array(matches(texts, TENTH_CODE)))
    if flags(pc.is_in(pc.utf8_rtrim(tenths, "0"), texts)).any():
        return True
    return bool(matches(texts, r"^0\d|^\d{16}|[^-+\d.,]|\d[-+]").any())


def bare_numbers(column: Column) -> Array:
    """Return the values of the cells that say no more than their value, and NaN for others.

    007, +49, 12E3, 90% and 555 123 456 say more. So do 250.0, 250.00 and 250.10 side by side.
    """
    if column.kind == "number" and column.written is None:
        return np.where(np.abs(column.values) < _LARGEST_EXACT, column.values, np.nan)
    strings = unique_strings_of(column)
    values = column.values if column.kind == "number" else _coded_numbers(strings)
    texts = strings.texts
    space = r"\s\x{a0}\x{202f}" if column.notation.decimal else ""
    bare = matches(texts, rf"^[-−]?[\d.,'{space}]+([eE][-+]\d+)?$") & ~matches(texts, r"^-?0\d")
    mark = column.notation.decimal or "."
    places = pc.utf8_length(pc.replace_substring_regex(texts, rf"^[^{mark}]*", "")).to_numpy()
    padded = bare & matches(texts, rf"[{mark}]\d+0$")
    if padded.any() and len(np.unique(places[bare & (places > 0)])) > 1:
        bare = np.zeros(len(texts), bool)
    return np.where(bare[strings.of_row] & (np.abs(values) < _LARGEST_EXACT), values, np.nan)


def _coded_numbers(strings: UniqueStrings) -> Array:
    """Return each row's number if the categories or texts are all numbers, or else NaN."""
    plain = plain_numbers(strings.candidates())
    if plain is None:
        return np.full(len(strings.of_row), np.nan)
    return strings.spread(plain)[strings.of_row]
