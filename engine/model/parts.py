"""The three sorts of part that a Model is made of: encoders, terms and predictors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.stats.sample import Sample

_BLOCK_CELLS = 2_000_000


class Encoder:
    """Turns one column into raw inputs: numbers or category codes, with NaN for a blank."""

    @classmethod
    def fit_transform(cls, column: Column, rows: Array, sample: Sample) -> tuple[Self, Array]:
        """Fit on these rows and encode them. Only an encoder that learns overrides this."""
        encoder = cls()
        return encoder, encoder.transform(column, rows)

    @property
    def are_categories(self) -> tuple[bool, ...]:
        """Whether each of its inputs is a category."""
        return (False,)

    def transform(self, column: Column, rows: Array) -> Array:
        """Return a row of values for each of its inputs."""
        raise NotImplementedError


class BasisExpansion:
    """Derives further columns from prepared ones."""

    @property
    def width(self) -> int:
        raise NotImplementedError

    def transform(self, X: Array) -> Array:
        raise NotImplementedError


class Predictor:
    def predict_proba(self, X: Array) -> Array:
        """Return a column for each class that it learned from."""
        raise NotImplementedError

    def plain(self) -> "Predictor":
        """Return the same predictor, as arrays that can be stored."""
        return self


@dataclass(frozen=True, eq=False)
class Expanded(Predictor):
    """A predictor on derived terms, which are made a block of rows at a time."""

    terms: BasisExpansion
    predictor: Predictor

    def predict_proba(self, X: Array) -> Array:
        def of_block(block: Array) -> Array:
            return self.predictor.predict_proba(self.terms.transform(block))

        return in_blocks(of_block, X, self.terms.width)

    def plain(self) -> "Expanded":
        return Expanded(self.terms, self.predictor.plain())


def in_blocks(function: Callable[[Array], Array], X: Array, cells_per_row: int) -> Array:
    """Apply the function to a block of rows at a time, so that memory does not grow."""
    step = max(1, _BLOCK_CELLS // max(cells_per_row, 1))
    return np.vstack([function(X[start : start + step]) for start in range(0, len(X), step)])


def softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def calibrated(scores: Array, calibration: Array) -> Array:
    """Return softmax(sharpness × scores + offsets). `calibration` holds those, in that order."""
    return softmax(calibration[0] * scores + calibration[1:])


def log_scores(probabilities: Array) -> Array:
    """Turn probabilities into scores for calibration, where certainty must stay finite."""
    return np.log(probabilities + 1e-6)
