"""Turns columns into the matrices that classifiers take, by what was learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.model.encoders import ENCODERS
from engine.model.parts import Encoder
from engine.model.preprocessor import MatrixFormat, Preprocessor
from engine.stats.sample import Sample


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
        preprocessor = Preprocessor.fit(raw, is_category, sample)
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
