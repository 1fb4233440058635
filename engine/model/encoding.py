"""Columns to the matrices that classifiers take, by what was learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.model.encoders import ENCODERS
from engine.model.parts import Encoder
from engine.model.preprocessor import Form, Preparation
from engine.stats.splits import Labels


class Features:
    """Some rows' raw inputs, with each form of them made once for all the classifiers."""

    def __init__(self, preparation: Preparation, raw: Array) -> None:
        self.preparation = preparation
        self.raw = raw
        self._matrices: dict[Form, Array] = {}

    def __len__(self) -> int:
        return len(self.raw)

    def matrix(self, form: Form) -> Array:
        if form not in self._matrices:
            self._matrices[form] = self.preparation.transform(self.raw, form)
        return self._matrices[form]

    def take(self, rows: Array) -> "Features":
        return self if len(rows) == len(self) else Features(self.preparation, self.raw[rows])

    @property
    def nbytes(self) -> int:
        return self.raw.nbytes + sum(each.nbytes for each in self._matrices.values())


@dataclass(frozen=True, eq=False)
class Encoding:
    encoders: tuple[Encoder, ...]  # One for each column.
    preparation: Preparation

    @classmethod
    def fit_transform(
        cls, columns: Sequence[Column], rows: Array, labels: Labels
    ) -> tuple["Encoding", Features]:
        fitted = [ENCODERS[column.kind].fit_transform(column, rows, labels) for column in columns]
        encoders = tuple(encoder for encoder, _ in fitted)
        raw = np.vstack([inputs for _, inputs in fitted], dtype=float).T
        del fitted
        is_category = np.array([flag for each in encoders for flag in each.are_categories])
        preparation = Preparation.fit(raw, is_category, labels.truth)
        return cls(encoders, preparation), Features(preparation, raw)

    def transform(self, columns: Sequence[Column], rows: Array) -> Features:
        pairs = zip(self.encoders, columns, strict=True)
        raw = np.vstack([encoder.transform(column, rows) for encoder, column in pairs], dtype=float)
        return Features(self.preparation, raw.T)

    @cached_property
    def owners(self) -> Array:
        """For each raw input, the position of the column that it came from."""
        widths = [len(encoder.are_categories) for encoder in self.encoders]
        return np.repeat(np.arange(len(widths)), widths)
