"""What the ordinary rows of a sheet look like, so that other rows stand out."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.names import BLANK_WORDS
from engine.data.reading.cells.plain import plain_number
from engine.data.reading.readers.grid import Grid

_VALUE = re.compile(r"""['(+\-−<>≤≥]*[$€£¥]? ?-?[.,]?\d[\d.,:/' \u00a0\u202f+\-eET]*(\S{0,6})$""")
_SAMPLE_ROWS = 400
_SAMPLE_COLUMNS = 80


def looks_like_value(text: str) -> bool:
    """Return whether a cell looks like a number or a date."""
    return bool(_VALUE.match(text))


@dataclass(frozen=True)
class RowComparison:
    """How one row's cells compare with their columns."""

    words: int  # Words in columns of numbers.
    values: list[str]  # Numbers in columns of numbers.
    strangers: int  # Categories that no other row has.
    familiar: int  # Categories that other rows have.
    outsiders: int  # Strangers in columns whose few other categories all repeat.
    outliers: int  # Values far from all the others of their columns.


@dataclass(frozen=True)
class RowProfile:
    rows: Array  # All that are not blank.
    filled: Array  # Per row of the grid, the number of filled cells.
    usual_fill: float
    columns: Array  # Those looked at: all, or a spread of a wide table's.
    numeric: list[bool]
    bare: list[bool]  # Numbers with no unit, among which 24h or 400nm is a name.
    seen: list[Counter[str]]
    ranges: list[tuple[float, float]]  # Within which a column's plain numbers are unremarkable.

    @classmethod
    def of(cls, grid: Grid) -> Self:
        filled = grid.filled.sum(axis=1)
        rows = np.flatnonzero(filled)
        tabular = rows[filled[rows] > 1] if (filled > 1).any() else rows
        spread = np.linspace(0, len(tabular) - 1, _SAMPLE_ROWS).astype(int)
        sample = np.union1d(tabular[:50], tabular[spread])
        columns = np.unique(np.linspace(0, grid.width - 1, _SAMPLE_COLUMNS).astype(int))
        numeric, bare, seen, ranges = [], [], [], []
        for column in columns.tolist():
            texts = [text.strip().casefold() for text in grid.column(column, sample).to_pylist()]
            later = [text for text in texts[(len(texts) + 1) // 3 :] if text not in BLANK_WORDS]
            numeric.append(sum(map(looks_like_value, later)) > 0.6 * len(later))
            bare.append(sum(text[-1].isalpha() for text in later) < 0.1 * len(later))
            seen.append(Counter(texts))
            ranges.append(_usual_range(later))
        usual_fill = float(np.median(filled[tabular]))
        return cls(rows, filled, usual_fill, columns, numeric, bare, seen, ranges)

    def compare_row(self, grid: Grid, row: int) -> RowComparison:
        values = []
        words = strangers = familiar = outsiders = outliers = 0
        texts = [text.casefold() for text in grid.row(row, self.columns)]
        columns = zip(texts, self.numeric, self.bare, self.seen, self.ranges, strict=True)
        for text, numeric, bare, seen, (low, high) in columns:
            if text in BLANK_WORDS:
                continue
            if numeric and looks_like_value(text) and not (bare and text[-1].isalpha()):
                values.append(text)
                number = plain_number(text)
                outliers += number is not None and not low <= number <= high
            elif numeric:
                words += 1
            elif len(seen) <= 0.7 * seen.total():
                # A header may be repeated on every page, but is far rarer than a category.
                rare = seen[text] <= max(1, 0.15 * seen.total() / len(seen))
                strangers += rare
                familiar += not rare
                outsiders += rare and all(seen[each] > 3 for each in seen if each != text)
        return RowComparison(words, values, strangers, familiar, outsiders, outliers)


def _usual_range(texts: list[str]) -> tuple[float, float]:
    numbers = [number for number in map(plain_number, texts) if number is not None]
    if len(numbers) < 8:
        return -math.inf, math.inf
    margin = (max(numbers) - min(numbers)) / 4
    return min(numbers) - margin, max(numbers) + margin
