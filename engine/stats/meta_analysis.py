"""A random-effects meta-analysis: the mean of a few centres' scores, and a new centre's range."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.stats.intervals import Estimate


class Pooled(NamedTuple):
    mean: Estimate
    new: Estimate  # The true score in one more centre.
    between: float  # The variance between centres, τ².


def pooled(values: Array, errors: Array) -> Pooled:
    """Pool three or more, by Paule and Mandel's variance and Hartung and Knapp's t.

    A few centres may agree by luck, and τ² is then 0. So a new centre's range takes τ² as at least
    a third of the typical variance within a centre.
    """
    from scipy.optimize import brentq

    freedom, within = len(values) - 1, errors**2

    def excess(between: float) -> float:
        weights = 1 / (within + between)
        return float(weights @ (values - np.average(values, weights=weights)) ** 2) - freedom

    between = brentq(excess, 0, 2 * values.var(ddof=1)) if excess(0) > 0 else 0.0
    weights = 1 / (within + between)
    mean, variance = float(np.average(values, weights=weights)), 1 / weights.sum()
    spread = max(between, float(np.median(within)) / 3)
    return Pooled(
        Estimate(mean, math.sqrt(variance), freedom),
        Estimate(mean, math.sqrt(variance + spread), freedom),
        between,
    )
