"""Matches rows by their keys: as they are written first, and only then loosely.

How a key is compared depends on the other table alone, so a row finds the same match by itself as
in its file.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset
from engine.data.kinds import as_kind
from engine.data.names import BLANK_WORDS
from engine.data.reading.cells.unique_strings import flags, matches
from engine.data.texts import Texts, keys, strings, written_texts

_EXACT_BELOW = 1e15
_PADDED = r"^0+(\d+)$"


@dataclass(frozen=True)
class Matches:
    """The other table's first row with the same key. A blank key, or one with none, has -1."""

    ours: Array  # For each of our rows that no closer comparison has matched.
    theirs: Array  # For each of its own rows.


def match_rows(
    pairs: Sequence[tuple[Column, Column]], dataset: Dataset, other: Dataset
) -> Iterator[Matches]:
    """Yield the exact matches, and then the loose ones of any rows that are left."""
    key_pairs = [_KeyPair(ours, dataset, theirs, other) for ours, theirs in pairs]
    is_left = np.ones(len(dataset), bool)
    tried: list[Array] = []
    for compare in (_KeyPair.exact, _KeyPair.loose, _KeyPair.unpadded):
        parts = [compare(pair) for pair in key_pairs]
        if tried and all(map(np.array_equal, parts, tried)):
            continue
        tried, codes = parts, _combined(parts)
        present, first = np.unique(codes[: len(other)], return_index=True)
        first_rows = np.full(codes.max() + 2, -1)
        first_rows[present[present >= 0]] = first[present >= 0]
        rows = first_rows[codes]
        ours = np.where(is_left, rows[len(other) :], -1)
        yield Matches(ours, rows[: len(other)])
        is_left &= ours < 0
        if not is_left.any():
            return


def _combined(parts: list[Array]) -> Array:
    """Return one code for each combination of codes, or -1 where any part is blank."""
    codes = parts[0]
    for part in parts[1:]:
        both = codes.astype(np.int64) * (int(part.max()) + 1) + part
        codes = np.where((codes < 0) | (part < 0), -1, pd.factorize(both)[0])
    return codes


@dataclass(frozen=True)
class _KeyPair:
    """One key column of each table. A comparison codes the other's rows, and then ours."""

    ours: Column
    dataset: Dataset
    theirs: Column
    other: Dataset

    def exact(self) -> Array:
        if self._are_dates or (_is_bare_number(self.ours) and _is_bare_number(self.theirs)):
            return self.loose()
        codes = self._by_text(lambda texts: texts)
        if _is_bare_number(self.ours) and self.ours.notation.decimal:
            # Such a column does not tell whether it had 250 or 250.0.
            is_whole = self.ours.values == np.floor(self.ours.values)
            codes[len(self.other) :][is_whole] = -1
        return codes

    def loose(self) -> Array:
        """Ignore letter case and spaces, and compare numbers and dates by their values."""
        return self._loose

    @cached_property
    def _loose(self) -> Array:
        if self._are_dates:
            ours = as_kind(self.ours, "date", self.dataset).values
            theirs = as_kind(self.theirs, "date", self.other).values
        elif self.theirs.kind == "number" and not _says_more(self.theirs).any():
            number = as_kind(self.ours, "number", self.dataset)
            ours, theirs = np.where(_says_more(number), np.nan, number.values), self.theirs.values
        else:
            return self._by_text(keys)
        return pd.factorize(np.r_[theirs, ours])[0]

    def unpadded(self) -> Array:
        """Ignore the zeros that a spreadsheet takes off 007, unless they tell codes apart."""
        if not (is_padded(self.ours) or is_padded(self.theirs)):
            return self.loose()
        texts = written_texts(self.theirs).distinct
        widths = pc.unique(pc.utf8_length(texts.filter(pa.array(matches(texts, _PADDED)))))
        if self._are_dates or len(widths) > 1:
            return self.loose()
        return self._by_text(lambda texts: pc.replace_substring_regex(keys(texts), _PADDED, r"\1"))

    @property
    def _are_dates(self) -> bool:
        return "date" in (self.ours.kind, self.theirs.kind)

    def _by_text(self, key: Callable[[pa.Array], pa.Array]) -> Array:
        theirs, ours = _key_texts(self.theirs), _key_texts(self.ours)
        codes = Texts.of(key(pa.concat_arrays([theirs.distinct, ours.distinct]))).codes
        split = len(theirs.distinct)
        return np.r_[theirs.spread(codes[:split], -1), ours.spread(codes[split:], -1)]


def _is_bare_number(column: Column) -> bool:
    return column.kind == "number" and column.written is None


def is_padded(column: Column) -> bool:
    """Return whether any of its cells has leading zeros, as 007 has."""
    if _is_bare_number(column):
        return False
    return bool(matches(written_texts(column).distinct, _PADDED).any())


def _says_more(column: Column) -> Array:
    """Mark the numbers whose values do not tell their cells apart: those of 16 digits, and 12A."""
    is_long = np.abs(column.values) >= _EXACT_BELOW
    if column.written is None:
        return is_long
    texts = written_texts(column)
    return is_long | texts.spread(matches(texts.distinct, r"\d.*\pL|\pL.*\d"), False)


def key_codes(column: Column) -> Array:
    """Return the same whole number for the cells that are the same key, and -1 for a blank."""
    if column.kind == "category":
        return column.values
    if column.written is None:
        return pd.factorize(column.values)[0]
    texts = _key_texts(column)
    return texts.spread(Texts.of(texts.distinct).codes, -1)


def _key_texts(column: Column) -> Texts:
    texts = written_texts(column)
    if column.kind == "number":  # A cell such as A1 is no number, but is a key all the same.
        is_word = pc.is_in(pc.utf8_lower(texts.distinct), strings(sorted(BLANK_WORDS)))
        is_blank = texts.spread(flags(is_word), True)
    else:
        is_blank = column.blank
    return Texts(np.where(is_blank, -1, texts.codes), texts.distinct)
