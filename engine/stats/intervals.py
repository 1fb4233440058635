"""95% intervals and tests."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Array

Z = 1.959963984540054
Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error: Student's t where it has degrees of freedom, else normal."""

    value: float
    standard_error: float
    degrees_of_freedom: float | None = None

    def around(self, value: float) -> "Estimate":
        return replace(self, value=value)

    @property
    def statistic(self) -> float:
        if self.standard_error > 1e-12:
            return self.value / self.standard_error
        return math.copysign(math.inf, self.value) if abs(self.value) > 1e-12 else 0.0

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        from scipy.special import stdtrit

        quantile = float(stdtrit(self.degrees_of_freedom, 0.975)) if self.degrees_of_freedom else Z
        return quantile * self.standard_error

    @property
    def interval(self) -> Interval:
        margin = self.margin
        return self.value - margin, self.value + margin

    @property
    def p_above_zero(self) -> float:
        from scipy.special import ndtr, stdtr

        if self.degrees_of_freedom:
            return float(stdtr(self.degrees_of_freedom, -self.statistic))
        return float(ndtr(-self.statistic))

    @property
    def p_two_sided(self) -> float:
        return 2 * self.around(abs(self.value)).p_above_zero


def corrected_t(scores: Array, test_to_train: float) -> Estimate | None:
    """Return Nadeau and Bengio's estimate, which allows for folds that share training rows.

    Of k fold scores with variance s², its variance is s² (1/k + test rows / training rows).
    """
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return None
    variance = scores.var(ddof=1) * (1 / len(scores) + test_to_train)
    return Estimate(float(scores.mean()), math.sqrt(variance), len(scores) - 1)


def jackknife_error(left_out: Array) -> float:
    """Return √((k − 1) · variance) of a score with each of k blocks left out in turn."""
    if len(left_out) < 2:
        return math.nan
    return float(np.sqrt((len(left_out) - 1) * left_out.var()))


def wilson(rate: float, count: float) -> Interval:
    """Return Wilson's score interval for a share of `count` independent rows."""
    centre = (rate + Z**2 / (2 * count)) / (1 + Z**2 / count)
    margin = Z * math.sqrt(rate * (1 - rate) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))


def newcombe(area: float, positives: float, negatives: float) -> Interval:
    """Return Newcombe's score interval for an AUC (2006), which holds near 1 and for few rows."""
    true, size = np.linspace(0, 1, 10_001), max((positives + negatives) / 2 - 1, 0)
    shape = 1 + size * ((1 - true) / (2 - true) + true / (1 + true))
    plausible = true[
        (true - area) ** 2 <= Z**2 * true * (1 - true) * shape / (positives * negatives)
    ]
    return float(plausible.min(initial=area)), float(plausible.max(initial=area))


def mean_interval(values: list[float], intervals: list[Interval]) -> Interval:
    """Combine independent values' intervals into that of their mean (Zou and Donner's MOVER)."""
    margins = np.array(intervals) - np.array(values)[:, None]
    below, above = np.sqrt((margins**2).sum(axis=0)) / len(values)
    return float(np.mean(values) - below), float(np.mean(values) + above)


def mcnemar(only_first: int, only_second: int) -> float:
    """Return the signed root of McNemar's corrected chi-square, from the discordant rows."""
    lead = only_first - only_second
    if not lead:
        return 0.0
    return math.copysign((abs(lead) - 1) / math.sqrt(only_first + only_second), lead)


def holm(p_values: list[float]) -> list[float]:
    """Adjust by Holm's step-down method. NaN, a test that could not be made, stays NaN."""
    values = np.array(p_values, float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1))
    return np.minimum(values, 1).tolist()
