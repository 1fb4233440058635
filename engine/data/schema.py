"""What a model knows of one of its columns. It holds no row of the training data."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind, Notation
from engine.data.privacy import are_common, fewest_rows, is_answer, rough_range

_FAR = 0.5  # Of the training range, beyond either end of it.
_TINY = 0.2  # Of the smallest training value.
_MOST_SAMPLED = 1000


@dataclass(frozen=True)
class ColumnSchema:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    least: float | None = None  # Of the training rows but for outliers, rounded outwards.
    most: float | None = None
    notation: Notation = field(default_factory=Notation)
    smallest: float | None = None  # Of numbers that are never negative: the least but 0, roughly.
    # The most decimals of a number, up to 3. None if it was not recorded, or all cells were blank.
    places: int | None = None
    description: str = ""
    # The training data's codes of the levels that enough rows hold to be named. A file has only
    # those levels, in this order. None if it was not recorded.
    common: tuple[int, ...] | None = None
    specimens: tuple[str, ...] = ()  # Made-up cells, written in the ways that its own were.

    @classmethod
    def of(
        cls, column: Column, rows: Array | slice = slice(None), groups: Array | None = None
    ) -> Self:
        """Describe a column by the rows that the model learns from, and any groups of those."""
        from engine.data.specimens import specimens_of  # Which loads Arrow.

        rows = np.arange(len(column.values))[rows]
        fewest = fewest_rows(len(rows))
        values = column.values[:0] if column.is_coded else column.values[rows]
        values = values[~np.isnan(values)]
        least, most = rough_range(values, fewest) or (None, None)
        smallest = places = common = None
        if len(values) and column.kind == "number":
            smallest = _smallest(values)
            places = _places(values, column)
        if column.kind == "category":
            is_common = are_common(column.values[rows] + 1, len(column.levels) + 1, fewest, groups)
            common = tuple(np.flatnonzero(is_common[1:]).tolist())
        return cls(
            column.name,
            column.kind,
            column.levels,
            least,
            most,
            column.notation,
            smallest,
            places,
            column.description,
            common,
            specimens_of(column, rows),
        )

    @property
    def is_coded(self) -> bool:
        return self.kind in ("category", "text")

    @property
    def named_codes(self) -> list[int]:
        """The places of the levels that a file for others may name."""
        if self.common is None or len(self.common) == len(self.levels):
            return list(range(len(self.levels)))
        common = set(self.common)
        return [at for at, level in enumerate(self.levels) if at in common or is_answer(level)]

    def in_training_codes(self, column: Column) -> Column:
        """Number a column that it has read as it was numbered before levels were withheld."""
        if self.common is None or len(self.common) != len(self.levels):
            return column
        codes = np.full(len(column.levels) + 1, np.iinfo(np.int32).max)
        codes[: len(self.common)] = self.common
        codes[-1] = -1
        return replace(column, values=codes[column.values])

    @property
    def source(self) -> str:
        """The name of the column that a file must have for it."""
        return self.notation.choice[0] if self.notation.choice else self.name

    def without_choice(self) -> Self:
        """Return the schema for reading it from a column of its own, and not from lists."""
        return replace(self, notation=replace(self.notation, choice=None))

    def without_unit(self) -> Self:
        return replace(self, notation=replace(self.notation, unit=""))

    @property
    def largest_fraction(self) -> float:
        """In a column of percentages, the largest bare number that is taken for a fraction."""
        size = max(abs(self.least or 0), abs(self.most or 0))
        return max(size / 80, 1) if size > 5 else size / 40

    @property
    def bounds(self) -> tuple[float, float]:
        """The limits beyond which a value is far outside the training range."""
        if self.least is None or self.most is None:
            return -math.inf, math.inf
        reach = _FAR * (self.most - self.least)
        return self.least - reach, self.most + reach

    def is_ordinary(self, value: float) -> bool:
        """Return whether one value is neither far out nor tiny. A blank is ordinary."""
        low, high = self.bounds
        return not (value < low or value > high or 0 < value < _TINY * (self.smallest or 0))

    def far_out(self, values: Array) -> Array:
        low, high = self.bounds
        return (values < low) | (values > high)

    def tiny(self, values: Array) -> Array:
        """Mark values such as 180 among incomes from 20,000, which `far_out` would let pass."""
        return (values > 0) & (values < _TINY * (self.smallest or 0))

    def likely(self, values: Array) -> Array:
        return ~(np.isnan(values) | self.far_out(values) | self.tiny(values))


def _smallest(values: Array) -> float | None:
    if values.min() < 0 or not values.any():
        return None
    return float(f"{values[values > 0].min():.0e}")


def _places(values: Array, column: Column) -> int:
    if column.written is not None and column.notation.decimal:
        padded = re.compile(re.escape(column.notation.decimal) + r"\d{3}")
        if any(padded.search(text or "") for text in column.written[:_MOST_SAMPLED].to_pylist()):
            return 3
    return next((places for places in range(3) if (values.round(places) == values).all()), 3)
