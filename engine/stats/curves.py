"""Counts at every threshold, from which each curve follows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.arrays import Array, ratio
from engine.stats.sample import Sample


@dataclass(frozen=True)
class ThresholdCounts:
    """For falling thresholds, how many positive and negative rows score at or above each.

    The first threshold is infinite and flags nothing. Tied scores make a single step.
    """

    thresholds: Array
    found: Array
    false_alarms: Array
    effective_sizes: Array | None = None  # Of the negative and the positive rows, under weights.

    @classmethod
    def of(cls, sample: Sample, scores: Array) -> Self:
        """Count a sample of two classes, whose second is the positive one."""
        order = np.argsort(-scores)
        return cls.of_sorted(sample.take(order), scores[order])

    @classmethod
    def of_sorted(cls, sample: Sample, scores: Array) -> Self:
        is_new = np.r_[True, scores[1:] != scores[:-1]][: len(scores)]
        thresholds = np.r_[np.inf, scores[is_new]]
        counts = sample.counts_by(np.cumsum(is_new), len(thresholds))
        sizes = sample.effective_class_sizes if sample.is_weighted else None
        return cls(thresholds, np.cumsum(counts[:, 1]), np.cumsum(counts[:, 0]), sizes)

    @property
    def positives(self) -> float:
        return float(self.found[-1])

    @property
    def negatives(self) -> float:
        return float(self.false_alarms[-1])

    def rows(self, code: int) -> float:
        """Return how many rows the negative (0) or positive (1) side is worth."""
        totals = self.negatives, self.positives
        return totals[code] if self.effective_sizes is None else float(self.effective_sizes[code])

    @property
    def sensitivity(self) -> Array:
        return ratio(self.found, self.positives)

    @property
    def false_alarm_rate(self) -> Array:
        return ratio(self.false_alarms, self.negatives)

    @property
    def flagged(self) -> Array:
        return self.found + self.false_alarms

    @property
    def precision(self) -> Array:
        return ratio(self.found, self.flagged)

    @property
    def f1(self) -> Array:
        return ratio(2 * self.found, self.flagged + self.positives)

    @property
    def average_precision(self) -> float:
        return float(np.sum(np.diff(self.sensitivity) * np.nan_to_num(self.precision[1:])))

    def step_at(self, threshold: float | Array) -> Array:
        """Return the position whose counts hold when rows at or above `threshold` are flagged."""
        rising = self.thresholds[::-1]
        return len(rising) - 1 - np.searchsorted(rising, threshold, side="left")

    def corners(self, most: int = 1000) -> Array:
        """Return positions enough to draw a curve, spread evenly along its length."""
        if len(self.found) <= most:
            return np.arange(len(self.found))
        along = np.nan_to_num(self.sensitivity) + np.nan_to_num(self.false_alarm_rate)
        after = np.searchsorted(along, np.linspace(0, along[-1], most // 2))
        return np.unique(np.r_[after, np.maximum(after - 1, 0)])

    def sensitivity_at(self, false_alarm_rates: Array) -> Array:
        return np.interp(false_alarm_rates, self.false_alarm_rate, self.sensitivity)

    def net_benefit(self, thresholds: Array) -> Array:
        """Return (found − false alarms × the threshold's odds) / rows, for each threshold."""
        steps = self.step_at(thresholds)
        odds = thresholds / (1 - thresholds)
        return (self.found[steps] - odds * self.false_alarms[steps]) / self.flagged[-1]


def average_precision(sample: Sample, scores: Array) -> tuple[float, Array]:
    """Return Σ Δrecall × precision, and its derivative by each row's weight. Ties make one step."""
    hits, cases = sample.y_true, sample.class_totals[1]
    if not cases:
        return math.nan, np.zeros(len(hits))
    order = np.argsort(-scores)
    ordered = scores[order]
    step = np.empty(len(order), np.int64)
    step[order] = np.cumsum(np.r_[False, ordered[1:] != ordered[:-1]])
    gained = sample.sum_by(step, hits)
    flagged = np.maximum(np.cumsum(sample.sum_by(step)), 1e-300)  # The first may have no weight.
    precision = np.cumsum(gained) / flagged
    value = float(gained @ precision / cases)
    # A row counts among the flagged at its own step and at every later one.
    as_flagged = np.cumsum((gained * precision / flagged)[::-1])[::-1]
    as_found = np.cumsum((gained / flagged)[::-1])[::-1]
    return value, (hits * (precision - value + as_found)[step] - as_flagged[step]) / cases
