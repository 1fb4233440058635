"""A support vector machine: a border between each pair of classes."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import Predictor, calibrated, in_blocks
from engine.model.terms import gaussians


@dataclass(frozen=True, eq=False)
class Kernel(Predictor):
    """A support vector machine, with a border between each pair of classes."""

    vectors: Array  # Training rows, class by class.
    counts: Array  # How many of them each class has.
    weights: Array  # Each vector's, against each other class in turn.
    intercepts: Array  # Of the pairs (0, 1), (0, 2) and so on.
    gamma: float | None  # None for a straight border.
    calibration: Array

    def predict_proba(self, X: Array) -> Array:
        return calibrated(self.margins(X), self.calibration)

    def margins(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, len(self.vectors) + 3 * len(self.counts) ** 2)

    def _of_block(self, X: Array) -> Array:
        X, classes = X.astype(float), len(self.counts)
        near = X @ self.vectors.T if self.gamma is None else gaussians(X, self.vectors, self.gamma)
        ends = np.cumsum(self.counts)
        own = [slice(end - count, end) for end, count in zip(ends, self.counts, strict=True)]
        sums = np.array([self.weights[:, part] @ near[:, part].T for part in own])
        first, second = np.triu_indices(classes, 1)
        leads = (sums[first, second - 1] + sums[second, first]).T + self.intercepts
        if classes == 2:
            return np.c_[leads, -leads]
        # A vote from each pair, with the summed leads to break ties.
        firsts, seconds = np.eye(classes)[first], np.eye(classes)[second]
        votes = (leads >= 0) @ firsts + (leads < 0) @ seconds
        total = leads @ (firsts - seconds)
        return votes + total / (3 * (np.abs(total) + 1))
