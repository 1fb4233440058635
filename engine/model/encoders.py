"""How each kind of column becomes raw inputs. A new kind is one Encoder and its ENCODERS entry."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind
from engine.model.parts import Encoder
from engine.model.words import WordEncoder


@dataclass(frozen=True)
class NumberEncoder(Encoder):
    def transform(self, column: Column, rows: Array) -> Array:
        return column.values[rows]


@dataclass(frozen=True)
class CategoryEncoder(Encoder):
    @property
    def are_categories(self) -> tuple[bool, ...]:
        return (True,)

    def transform(self, column: Column, rows: Array) -> Array:
        return column.floats(rows)


@dataclass(frozen=True)
class DateEncoder(Encoder):
    """The day itself, the season as two waves, the hour, and the weekday as a category."""

    whole_days: bool = True  # If False, the hour counts in the day and the season.

    @property
    def are_categories(self) -> tuple[bool, ...]:
        return False, False, False, False, True

    def transform(self, column: Column, rows: Array) -> Array:
        days = column.values[rows]
        hour = 24 * (days % 1)
        if self.whole_days:
            days, hour = np.floor(days), hour.round(6)
        season = 2 * np.pi * days / 365.2425
        return np.array([days, np.sin(season), np.cos(season), hour, (np.floor(days) + 3) % 7])


ENCODERS: dict[Kind, type[Encoder]] = {
    "number": NumberEncoder,
    "category": CategoryEncoder,
    "date": DateEncoder,
    "text": WordEncoder,
}
