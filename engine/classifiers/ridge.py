"""Logistic regression with a ridge penalty, solved for several weightings of the rows at once.

The folds of a search are such weightings, so one product of matrices serves them all. The method
is conjugate gradients (Polak and Ribière) along the columns' principal axes, each scaled by the
curvature there, with Newton's steps along each direction. It runs until little log
likelihood is left to gain, which means the same for any number of rows and any rarity.
"""

import numpy as np

from engine.classifiers.class_scores import class_indicators, class_shares, starting_scores
from engine.common.arrays import Array, draw_rows
from engine.model.conversion import as_linear
from engine.model.predictors import Linear

_MOST_AXES = 400  # Of more columns, finding the axes costs more than it saves.
_AXIS_ROWS = 3000
_MOST_STEPS = 300
_MOST_TRIES = 12  # Along one direction.
_FLAT_ENOUGH = 0.25  # Of the slope at the start of a step.
_LONGEST_STEP = 30.0  # In any row's score.


class RidgePath:
    """Each solution starts from the one before. Its arrays are weightings by classes by rows.

    A row of coefficients is the weights of the centred columns, and then the intercept.
    """

    def __init__(self, X: Array, y_true: Array, classes: int, row_weights: Array) -> None:
        self._X = X
        self._indicators = class_indicators(y_true, classes)
        self._means = X.mean(axis=0, dtype=float)
        drawn = X[draw_rows(len(X), _AXIS_ROWS)] - self._means.astype(X.dtype)
        self._axes = None
        if X.shape[1] <= _MOST_AXES:
            variances, self._axes = np.linalg.eigh((drawn.T @ drawn).astype(float))
        else:
            variances = np.einsum("ij,ij->j", drawn, drawn)
        self._variances = (np.maximum(variances, 0) + (len(drawn) < len(X))) / len(drawn)
        self._row_weights = row_weights[:, None]
        self.coefficients = np.zeros((len(row_weights), len(self._indicators), X.shape[1] + 1))
        self.coefficients[..., -1] = starting_scores(self._indicators, row_weights)
        self.scores = self._scores_of(self.coefficients)

    def reweigh(self, row_weights: Array) -> None:
        """Go on with other weightings, each starting from the last one's solution."""
        self._row_weights = row_weights[:, None]
        self.start_from(self.coefficients[-1:])

    def start_from(self, coefficients: Array) -> None:
        shape = len(self._row_weights), *coefficients.shape[1:]
        self.coefficients = np.broadcast_to(coefficients, shape).copy()
        self.scores = self._scores_of(self.coefficients)

    def linear(self) -> Linear:
        """Return the last weighting's solution."""
        weights, intercepts = self.coefficients[-1, :, :-1], self.coefficients[-1, :, -1]
        return as_linear(np.ascontiguousarray(weights.T), intercepts - weights @ self._means)

    def solve(self, penalty: float, tolerance: float) -> None:
        """`tolerance` is for each coefficient. Chance alone gives each a half."""
        penalties = np.r_[np.full(self._X.shape[1], penalty), 0]
        shares = class_shares(self.scores)
        direction = last = np.zeros_like(self.coefficients)
        last_size = np.full(len(direction), np.inf)
        for _ in range(_MOST_STEPS):
            gradient = self._gradient(shares) + penalties * self.coefficients
            scaled = self._scaled(gradient, shares, penalty)
            size = _dot(gradient, scaled)
            if size.max() < 2 * tolerance * gradient[0].size:
                return
            kept = np.maximum((size - _dot(last, scaled)) / last_size, 0)
            direction = kept[:, None, None] * direction - scaled
            is_uphill = _dot(direction, gradient) >= 0
            direction[is_uphill] = -scaled[is_uphill]
            shares = self._step(direction, _dot(direction, gradient), shares, penalties)
            last, last_size = gradient, np.maximum(size, 1e-30)

    def _scores_of(self, coefficients: Array) -> Array:
        flat = coefficients.reshape(-1, coefficients.shape[-1])
        scores = flat[:, :-1].astype(self._X.dtype) @ self._X.T
        scores += (flat[:, -1] - flat[:, :-1] @ self._means)[:, None].astype(scores.dtype)
        return scores.reshape(*coefficients.shape[:2], -1)

    def _gradient(self, shares: Array) -> Array:
        excess = ((shares - self._indicators) * self._row_weights).reshape(-1, len(self._X))
        totals = excess.sum(axis=1, keepdims=True, dtype=float)
        gradient = np.hstack([excess @ self._X - totals * self._means, totals])
        return gradient.reshape(self.coefficients.shape)

    def _scaled(self, gradient: Array, shares: Array, penalty: float) -> Array:
        """Divide by the curvature that there would be if all rows were equally in doubt."""
        doubt = (shares * (1 - shares) * self._row_weights).sum(axis=-1, keepdims=True) + 1e-3
        along = gradient[..., :-1] if self._axes is None else gradient[..., :-1] @ self._axes
        along = along / (doubt * self._variances + penalty)
        weights = along if self._axes is None else along @ self._axes.T
        return np.concatenate([weights, gradient[..., -1:] / doubt], axis=-1)

    def _step(self, direction: Array, first_slope: Array, shares: Array, penalties: Array) -> Array:
        """Go along the direction until the loss is nearly flat, and return the shares there."""
        change = self._scores_of(direction)
        weighed = change * self._row_weights
        stiffness = _dot(direction * penalties, direction)
        first_shares, slope = shares, first_slope
        length, low = np.zeros((2, len(direction)))
        high = _LONGEST_STEP / np.maximum(np.abs(change).max(axis=(1, 2)), 1e-9)
        is_done = np.zeros(len(direction), bool)
        for _ in range(_MOST_TRIES):
            mean = (shares * change).sum(axis=1, keepdims=True) if change.shape[1] > 1 else None
            centred = change * (1 - shares) if mean is None else change - mean
            guess = length - slope / (_dot(shares * centred, weighed) + stiffness + 1e-30)
            guess = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
            length = np.where(is_done, length, guess)
            scores = self.scores + length[:, None, None].astype(change.dtype) * change
            shares = class_shares(scores)
            slope = first_slope + _dot(shares - first_shares, weighed) + length * stiffness
            is_done = (np.abs(slope) <= -_FLAT_ENOUGH * first_slope) | (first_slope > -1e-7)
            if is_done.all():
                break
            low, high = np.where(slope < 0, length, low), np.where(slope > 0, length, high)
        self.scores = scores
        self.coefficients = self.coefficients + length[:, None, None] * direction
        return shares


def _dot(first: Array, second: Array) -> Array:
    """Return a sum of products for each weighting."""
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(second), -1))
