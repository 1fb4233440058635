"""A score's 95% interval: from its spread, and never narrower than so few units allow."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Array, ratio
from engine.evaluation.confusion_metrics import ConfusionMetrics
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.intervals import Estimate, Interval, corrected_t, mean_interval, newcombe, wilson
from engine.stats.metrics import AUC, Counts, Metric
from engine.stats.units import jackknife_error

FEWEST_TEST_ROWS = 20  # Of each class, for an interval from one hold-out.
FEWEST_GROUPS_AT_ALL = 3  # For any interval.
_FEWEST_FOLDS = 4
_FEW_FOR_AUC = 100
# Cross-validated scores share training rows, which about doubles their variance.
SHARED_TRAINING = math.sqrt(2)

Method = Literal[
    "corrected t",
    "jackknife",
    "DeLong",
    "Wilson",
    "Newcombe",
    "combined Wilson",
    "log ratio",
    "Wald",
    "sandwich",
]


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float
    methods: frozenset[Method]

    def spanning(self, other: "Bounds | None") -> "Bounds":
        """Wide enough for the other too, whose methods count only if they widen it."""
        if other is None or (self.low <= other.low and other.high <= self.high):
            return self
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Bounds(low, high, self.methods | other.methods)


def _bounds(interval: Interval, method: Method) -> Bounds:
    return Bounds(max(0.0, interval[0]), min(1.0, interval[1]), frozenset([method]))


def has_too_few_rows(scored: ScoreMetrics) -> bool:
    is_hold_out = len(scored.folds) == 1 and scored.result.source == "fitted"
    return is_hold_out and scored.tested.min() < FEWEST_TEST_ROWS


def bounds_of(counted: ConfusionMetrics, metric: Metric) -> Bounds | None:
    """None where no honest interval can be given."""
    scored = counted.scored
    value = counted.value(metric)
    if not metric.has_interval or math.isnan(value) or has_too_few_rows(scored):
        return None
    if not scored.units.are_rows:
        return _by_groups(counted, metric, value)
    if scored.goes_by_folds:
        return _by_folds(counted, metric, value)
    if metric is not AUC:
        return _rate_floor(counted, metric, scored.tested)
    bounds = _bounds(Estimate(value, scored.delong_error).interval, "DeLong")
    fewest = scored.tested[scored.tested > 0].min()
    # DeLong's variance rests on the few rows that are out of order, and may miss them all.
    is_shaky = fewest < 10 or fewest * min(value, 1 - value) < 3
    if is_shaky or (fewest < _FEW_FOR_AUC and not scored.is_fixed):
        return bounds.spanning(_auc_floor(scored, scored.tested))
    return bounds


def _by_folds(counted: ConfusionMetrics, metric: Metric, value: float) -> Bounds | None:
    scored = counted.scored
    spread = corrected_t(counted.spread_over_folds(metric), scored.folds.test_to_train)
    if spread is None:
        return None
    bounds = _bounds(spread.around(value).interval, "corrected t")
    if metric is not AUC:
        return bounds.spanning(_rate_floor(counted, metric, scored.tested))
    # With few rows or few folds the spread of scores is itself luck, and every fold may score 1.0.
    has_few_rows = scored.tested[scored.tested > 0].min() < _FEW_FOR_AUC
    folds = scored.folds
    has_few_folds = len(folds) <= _FEWEST_FOLDS or 1 < len(folds) / folds.repeats <= _FEWEST_FOLDS
    if spread.standard_error < 1e-9 or has_few_rows or has_few_folds:
        return bounds.spanning(_auc_floor(scored, scored.tested))
    return bounds


def _by_groups(counted: ConfusionMetrics, metric: Metric, value: float) -> Bounds | None:
    scored, units = counted.scored, counted.scored.units
    error = jackknife_error(counted.left_out_values(metric))
    if math.isnan(error) or units.count < FEWEST_GROUPS_AT_ALL:
        return None
    sizes = units.effective if error > 1e-9 else units.per_class
    if not scored.is_fixed:
        error *= SHARED_TRAINING
    bounds = _bounds(Estimate(value, error, units.degrees_of_freedom).interval, "jackknife")
    if metric is AUC:
        return bounds.spanning(_auc_floor(scored, sizes))
    # Each fold's model leans its own way at the threshold, which only the folds' spread shows.
    by_fold = counted.fold_values(metric)
    if not scored.is_fixed and np.count_nonzero(~np.isnan(by_fold)) >= _FEWEST_FOLDS:
        bounds = bounds.spanning(_by_folds(counted, metric, value))
    return bounds.spanning(_rate_floor(counted, metric, sizes))


def _auc_floor(scored: ScoreMetrics, sizes: Array) -> Bounds | None:
    areas = [
        (area, sizes[code])
        for code, area in zip(scored.ranked_classes, scored.class_aucs, strict=True)
        if not math.isnan(area)
    ]
    each = [newcombe(area, size, sizes.sum() - size) for area, size in areas]
    return _bounds(mean_interval([area for area, _ in areas], each), "Newcombe")


def _rate_floor(counted: ConfusionMetrics, metric: Metric, sizes: Array) -> Bounds:
    """Wilson's interval. A mean over classes combines theirs: a small class counts in full."""
    assert metric.rate
    successes, trials = metric.rate(counted.counts)
    # The same confusion matrix, with only as many rows of each class as are independent.
    shrunk = counted.confusion * np.nan_to_num(ratio(sizes, counted.counts.actual))[:, None]
    trials_once = metric.rate(Counts.of(shrunk, counted.scored.positive))[1]
    rates = np.atleast_1d(ratio(successes, trials))
    sizes = np.atleast_1d(trials_once)[~np.isnan(rates)]
    rates = rates[~np.isnan(rates)]
    each = [wilson(rate, size) for rate, size in zip(rates, sizes, strict=True)]
    if len(each) == 1:
        return _bounds(each[0], "Wilson")
    # Wilson's reach is short on the side nearer to 0 or 1, where a mean of many has no edge.
    error = math.sqrt((rates * (1 - rates) / np.maximum(sizes - 1, 1)).sum()) / len(rates)
    normal = _bounds(Estimate(rates.mean(), error).interval, "combined Wilson")
    return normal.spanning(_bounds(mean_interval(rates.tolist(), each), "combined Wilson"))
