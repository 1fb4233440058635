"""Scores of the predictions as they stand, with no threshold: average precision and calibration."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.common.arrays import Array
from engine.stats import calibration
from engine.stats.calibration import Fit, Points
from engine.stats.curves import average_precision


def _no_influence() -> Array:
    return np.zeros(0)


@dataclass(frozen=True, eq=False)
class Linearised:
    """A score, and what its error can be worked out from."""

    value: float
    error: float = math.nan  # By its usual formula, as if every prediction were independent.
    influence: Callable[[], Array] = _no_influence  # Of each prediction.


UNDEFINED = Linearised(math.nan)


class Risks:
    """One class's predicted probabilities, beside what came true."""

    def __init__(self, hits: Array, risks: Array) -> None:
        self.hits = hits
        self.risks = risks

    @cached_property
    def points(self) -> Points:
        return Points.of(calibration.log_odds(self.risks), self.hits)

    @cached_property
    def line(self) -> Fit:
        return calibration.slope_fit(self.points)

    @cached_property
    def slope(self) -> Linearised:
        fit = self.line
        if not fit.has_converged:
            return UNDEFINED
        return Linearised(float(fit.weights[1]), math.sqrt(fit.covariance[1, 1]), self._on_slope)

    def _on_slope(self) -> Array:
        design = calibration.line_design(calibration.log_odds(self.risks))
        residuals = self.hits - calibration.risks_of(design @ self.line.weights)
        return residuals * (design @ self.line.covariance[1])

    @cached_property
    def intercept(self) -> Linearised:
        fit = calibration.intercept_fit(self.points)
        if not fit.has_converged:
            return UNDEFINED
        influence = partial(self._on_intercept, fit)
        return Linearised(float(fit.weights[0]), math.sqrt(fit.covariance[0, 0]), influence)

    def _on_intercept(self, fit: Fit) -> Array:
        odds = calibration.log_odds(self.risks) + fit.weights[0]
        return (self.hits - calibration.risks_of(odds)) * fit.covariance[0, 0]

    @cached_property
    def observed_expected(self) -> Linearised:
        observed = float(self.hits.sum())
        expected = float(self.risks.sum())
        if not expected:
            return UNDEFINED
        value = observed / expected
        error = math.sqrt(observed * (1 - observed / len(self.hits))) / expected
        return Linearised(value, error, partial(self._on_ratio, value, expected))

    def _on_ratio(self, value: float, expected: float) -> Array:
        return (self.hits - value * self.risks) / expected


def mean_average_precision(y_true: Array, scores: dict[int, Array]) -> Linearised:
    """Over the classes whose scores are given, less any that was never tested."""
    values = []
    influence = np.zeros(len(y_true), np.float32)
    for code, own in scores.items():
        value, part = average_precision(y_true == code, own)
        if not math.isnan(value):
            values.append(value)
            influence += part
    if not values:
        return UNDEFINED
    influence /= len(values)
    return Linearised(float(np.mean(values)), float(np.linalg.norm(influence)), influence.copy)
