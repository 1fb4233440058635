"""Turns columns into the matrices that classifiers take, by what was learned from training rows.

Each kind of column has an Encoder, which makes its raw inputs. A new kind is one Encoder and its
entry in ENCODERS.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Kind
from engine.model.parts import Encoder
from engine.model.preprocessor import MatrixFormat, Preprocessor
from engine.model.words import WordEncoder
from engine.stats.sample import Sample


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


class Features:
    """Some rows' raw inputs, with each form of them made once for all the classifiers."""

    def __init__(self, preprocessor: Preprocessor, raw: Array) -> None:
        self.preprocessor = preprocessor
        self.raw = raw
        self._matrices: dict[MatrixFormat, Array] = {}

    def __len__(self) -> int:
        return len(self.raw)

    def matrix(self, form: MatrixFormat) -> Array:
        if form not in self._matrices:
            self._matrices[form] = self.preprocessor.transform(self.raw, form)
        return self._matrices[form]

    def take(self, rows: Array) -> "Features":
        return self if len(rows) == len(self) else Features(self.preprocessor, self.raw[rows])

    def mixed(
        self, positions: Array, donors: "Features", rows: Array, forms: Iterable[MatrixFormat]
    ) -> "Features":
        """Return these rows over and over, with some inputs taken from those rows of the donors.

        Blanks are filled before that, so what is estimated from a taken input stays as it was.
        """
        copies = len(rows) // len(self)
        mixed = Features(self.preprocessor, np.tile(self.raw, (copies, 1)))
        mixed.raw[:, positions] = donors.raw[np.ix_(rows, positions)]
        for form in forms:
            own = np.flatnonzero(np.isin(self.preprocessor.sources(form), positions))
            mixed._matrices[form] = np.tile(self.matrix(form), (copies, 1))
            mixed._matrices[form][:, own] = donors.matrix(form)[np.ix_(rows, own)]
        return mixed

    @property
    def nbytes(self) -> int:
        return self.raw.nbytes + sum(each.nbytes for each in self._matrices.values())


@dataclass(frozen=True, eq=False)
class Encoding:
    encoders: tuple[Encoder, ...]  # One for each column.
    preprocessor: Preprocessor

    @classmethod
    def fit_transform(
        cls, columns: Sequence[Column], rows: Array, sample: Sample
    ) -> tuple["Encoding", Features]:
        fitted = [ENCODERS[column.kind].fit_transform(column, rows, sample) for column in columns]
        encoders = tuple(encoder for encoder, _ in fitted)
        raw = np.vstack([inputs for _, inputs in fitted], dtype=float).T
        del fitted
        is_category = np.array([flag for each in encoders for flag in each.are_categories])
        widths = [len(each.are_categories) for each in encoders]
        has_levels = np.repeat([isinstance(each, CategoryEncoder) for each in encoders], widths)
        preprocessor = Preprocessor.fit(raw, is_category, sample, set(np.flatnonzero(has_levels)))
        # A date's parts and a text's scores are neither filled nor read by a fill.
        is_plain = [isinstance(each, NumberEncoder | CategoryEncoder) for each in encoders]
        preprocessor = preprocessor.with_fills(raw, np.repeat(is_plain, widths), sample)
        return cls(encoders, preprocessor), Features(preprocessor, raw)

    def transform(self, columns: Sequence[Column], rows: Array) -> Features:
        pairs = zip(self.encoders, columns, strict=True)
        raw = np.vstack([encoder.transform(column, rows) for encoder, column in pairs], dtype=float)
        return Features(self.preprocessor, raw.T)

    @cached_property
    def owners(self) -> Array:
        """For each raw input, the position of the column that it came from."""
        widths = [len(encoder.are_categories) for encoder in self.encoders]
        return np.repeat(np.arange(len(widths)), widths)
