"""How predicted risks compare with outcomes: logistic fits of the outcome on their log-odds."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.stats.sample import Sample

_EDGE = 1e-6  # A tree may say 0 or 1, whose log-odds are infinite.
_MOST_POINTS = 20_000  # More are gathered into narrow bins.
_MOST_STEPS = 60
# A published risk may be twice too high elsewhere. Values that are further off are no risks.
_MOST_TIMES_OFF = 2.5
_BEYOND_LUCK = 2.6  # Standard errors.


def logit(risks: Array) -> Array:
    risks = np.clip(risks, _EDGE, 1 - _EDGE)
    return np.log(risks / (1 - risks))


def expit(log_odds: Array) -> Array:
    return np.exp(-np.logaddexp(0, -log_odds))


def with_prior(probabilities: Array, factors: Array) -> Array:
    """Return the probabilities where each class is so many times as common, by Bayes' rule."""
    scaled = probabilities * factors
    return scaled / scaled.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Points:
    """Values, with how many rows and how many cases lie at each."""

    values: Array
    rows: Array
    cases: Array

    @classmethod
    def of(cls, values: Array, sample: Sample) -> "Points":
        """Gather a sample of two classes, whose second is the cases."""
        bins = np.arange(len(values))
        if len(values) > _MOST_POINTS:
            bins = ((values - values.min()) / (np.ptp(values) or 1) * _MOST_POINTS).astype(int)
        rows = sample.sum_by(bins).astype(float)
        filled = rows > 0
        cases = sample.sum_by(bins, sample.y_true)
        return cls(sample.mean_by(bins, values)[filled], rows[filled], cases[filled])


@dataclass(frozen=True, eq=False)
class LogisticFit:
    weights: Array
    covariance: Array  # As if every row were independent.
    log_likelihood: float
    has_converged: bool  # It has not where the outcomes can be parted without a mistake.


def fit_logistic(design: Array, points: Points, offset: Array | float = 0.0) -> LogisticFit:
    """Fit by Newton's method, since the window needs this and loads no scikit-learn."""

    def likelihood(weights: Array) -> float:
        odds = design @ weights + offset
        return float(points.cases @ odds - points.rows @ np.logaddexp(0, odds))

    weights = np.zeros(design.shape[1])
    best = likelihood(weights)
    for _ in range(_MOST_STEPS):
        risks = expit(design @ weights + offset)
        information = design.T @ (design * (points.rows * risks * (1 - risks))[:, None])
        spectrum = np.linalg.eigvalsh(information)
        if spectrum[0] <= 1e-12 * max(spectrum[-1], 1):
            break
        covariance = np.linalg.inv(information)
        step = covariance @ (design.T @ (points.cases - points.rows * risks))
        if np.abs(step).max() < 1e-6:
            return LogisticFit(weights + step, covariance, best, True)
        while (trial := likelihood(weights + step)) < best - 1e-9 * abs(best):
            step = step / 2
        weights = weights + step
        best = trial
    return LogisticFit(weights, np.full((len(weights),) * 2, math.nan), best, False)


def line_design(values: Array) -> Array:
    return np.c_[np.ones(len(values)), values]


def fit_line(points: Points) -> LogisticFit:
    return fit_logistic(line_design(points.values), points)


def fit_intercept(points: Points) -> LogisticFit:
    """Fit the intercept alone, with the slope held at 1."""
    return fit_logistic(np.ones((len(points.values), 1)), points, points.values)


class Risks:
    """One class's predicted probabilities, beside whether each came true."""

    def __init__(self, sample: Sample, y_prob: Array) -> None:
        self.sample = sample  # That class against the rest.
        self.hits = sample.y_true
        self.y_prob = y_prob

    @cached_property
    def points(self) -> Points:
        return Points.of(logit(self.y_prob), self.sample)

    @cached_property
    def line(self) -> LogisticFit:
        return fit_line(self.points)

    @property
    def are_plausible(self) -> bool:
        """Whether these behave as probabilities, if poor ones, and not as a measurement under 1.

        They do not if the rows of either outcome are clearly over 2.5 times too many or too few
        for them, or if the log-odds rise clearly over 2.5 times as fast as they say.
        """
        n_rows = self.sample.kish_size
        cases, expected = (n_rows * self.sample.mean(each) for each in (self.hits, self.y_prob))
        is_far_off = any(
            max(seen, due) > _MOST_TIMES_OFF * min(seen, due)
            for seen, due in ((cases, expected), (n_rows - cases, n_rows - expected))
        )
        variance = max(count * (1 - count / n_rows) for count in (cases, expected))
        if is_far_off and abs(cases - expected) > _BEYOND_LUCK * math.sqrt(variance):
            return False
        if not self.line.has_converged:
            return True
        slope = self.line.weights[1]
        error = math.sqrt(self.line.covariance[1, 1] * self.sample.total / n_rows)
        return bool(slope <= _MOST_TIMES_OFF + _BEYOND_LUCK * error)

    def binned(self) -> tuple[Array, Array]:
        """Return the predicted and the observed share in each of up to ten equally filled bins."""
        sample = self.sample
        n_bins = int(np.clip(sample.kish_size // 20, 2, 10))
        edges = np.unique(sample.quantiles(self.y_prob, np.linspace(0, 1, n_bins + 1)[1:-1]))
        bins = np.searchsorted(edges, self.y_prob)
        filled = sample.sum_by(bins) > 0
        return sample.mean_by(bins, self.y_prob)[filled], sample.mean_by(bins, self.hits)[filled]


def spline_design(values: Array, knots: Array) -> Array:
    """Return a restricted cubic spline's basis or, with under three knots, a line's."""
    if len(knots) < 3:
        return line_design(values)
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    bent = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.c_[line_design(values), (bent[:, :-1] - bent[:, -1:]) / (knots[-1] - knots[0])]
