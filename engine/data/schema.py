"""What a model knows of one of its columns. It holds no row of the training data."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind, Notation

_FAR = 0.5  # Of the training range, beyond either end of it.
_TINY = 0.2  # Of the smallest training value.
_MOST_SAMPLED = 1000


@dataclass(frozen=True)
class ColumnSchema:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    least: float | None = None  # Of the training rows, rounded outwards.
    most: float | None = None
    notation: Notation = field(default_factory=Notation)
    smallest: float | None = None  # Of numbers that are never negative: the least but 0, roughly.
    # The most decimals of a number, up to 3. None if it was not recorded, or all cells were blank.
    places: int | None = None
    description: str = ""

    @classmethod
    def of(cls, column: Column, rows: Array | slice = slice(None)) -> Self:
        """Describe a column by the rows that the model learns from."""
        values = column.values[:0] if column.is_coded else column.values[rows]
        values = values[~np.isnan(values)]
        least = most = smallest = places = None
        if len(values):
            least, most = _rounded_range(values)
            if column.kind == "number":
                smallest = _smallest(values)
                places = _places(values, column)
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
        )

    @property
    def source(self) -> str:
        """The name of the column that a file must have for it."""
        return self.notation.choice[0] if self.notation.choice else self.name

    def without_choice(self) -> Self:
        """Return the schema for reading it from a column of its own, and not from lists."""
        return replace(self, notation=replace(self.notation, choice=None))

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


def _rounded_range(values: Array) -> tuple[float, float]:
    step = 10.0 ** (math.floor(math.log10(np.ptp(values) or 1)) - 1)
    return math.floor(values.min() / step) * step, math.ceil(values.max() / step) * step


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
