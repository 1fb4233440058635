"""Weighted sums: none, one layer of them, or several."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import Predictor, in_blocks, softmax


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    shares: Array

    def predict_proba(self, X: Array) -> Array:
        return np.tile(self.shares, (len(X), 1))


@dataclass(frozen=True, eq=False)
class Linear(Predictor):
    weights: Array  # Columns by classes.
    intercepts: Array

    def calibrated(self, calibration: Array) -> "Linear":
        sharpness, offsets = calibration[0], calibration[1:]
        return Linear(sharpness * self.weights, sharpness * self.intercepts + offsets)

    def scores(self, X: Array) -> Array:
        return in_blocks(lambda block: block @ self.weights, X, X.shape[1]) + self.intercepts

    def predict_proba(self, X: Array) -> Array:
        return softmax(self.scores(X))


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """Layers of rectified units, under a linear one."""

    weights: tuple[Array, ...]
    intercepts: tuple[Array, ...]
    output: Linear

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, max(max(each.shape) for each in self.weights))

    def _of_block(self, units: Array) -> Array:
        for weights, intercepts in zip(self.weights, self.intercepts, strict=True):
            units = np.maximum(units @ weights + intercepts, 0)
        return self.output.predict_proba(units)
