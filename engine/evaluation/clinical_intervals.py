"""Intervals of the scores that are no plain rates: ratios, average precision and calibration."""

import math
from collections.abc import Iterator

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.confusion_metrics import ConfusionMetrics
from engine.evaluation.intervals import FEWEST_GROUPS_AT_ALL, SHARED_TRAINING, Bounds, Method
from engine.evaluation.risks import Linearised
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.intervals import Estimate, Interval, corrected_t, mean_interval, wilson
from engine.stats.metrics import METRICS, Metric
from engine.stats.units import jackknife_error

Errors = Iterator[tuple[Method, Estimate]]
_LARGEST_LOG = 50.0


def clinical_bounds(counted: ConfusionMetrics, metric: Metric) -> Bounds | None:
    scored = counted.scored
    if not scored.units.are_rows and scored.units.count < FEWEST_GROUPS_AT_ALL:
        return None
    if metric.of_counts:
        return _likelihood_ratio(counted, metric)
    score = scored.linearised(metric)
    if metric.key == "average_precision":
        return _average_precision(scored, score)
    return calibration_bounds(scored, score, metric.key == "observed_expected")


def by_units(scored: ScoreMetrics, influence: Array) -> Estimate:
    """The error of a score, from its predictions' influence summed within each unit."""
    units = scored.units
    sums = np.bincount(units.of_test, influence - influence.mean())
    error = math.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1))
    return Estimate(0, error, None if units.are_rows else units.degrees_of_freedom)


def sharing_factor(scored: ScoreMetrics) -> float:
    return SHARED_TRAINING if len(scored.folds) > 1 and not scored.is_fixed else 1.0


def by_shared_units(scored: ScoreMetrics, influence: Array) -> Estimate:
    """With the allowance for folds that share training rows."""
    return by_units(scored, sharing_factor(scored) * influence)


def by_folds(scored: ScoreMetrics, influence: Array) -> Estimate | None:
    folds = scored.folds
    means = np.bincount(folds.fold_of, influence) / folds.sizes
    return corrected_t(means * len(influence), folds.test_to_train)


def _widest(intervals: list[tuple[Method, Interval]]) -> Bounds:
    each = [Bounds(low, high, frozenset([method])) for method, (low, high) in intervals]
    bounds = each[0]
    for other in each[1:]:
        bounds = bounds.spanning(other)
    return bounds


def _on_log_scale(value: float, error: Estimate) -> Interval:
    """`error` is that of the value's logarithm."""
    reach = min(error.around(0).interval[1], _LARGEST_LOG)
    return value * math.exp(-reach), value * math.exp(reach)


def calibration_bounds(
    scored: ScoreMetrics, score: Linearised, is_ratio: bool = False
) -> Bounds | None:
    if math.isnan(score.value) or (is_ratio and not score.value):
        return None
    intervals = []
    for method, error in _calibration_errors(scored, score):
        if is_ratio:
            relative = Estimate(0, error.standard_error / score.value, error.degrees_of_freedom)
            intervals.append((method, _on_log_scale(score.value, relative)))
        else:
            intervals.append((method, error.around(score.value).interval))
    return _widest(intervals)


def _calibration_errors(scored: ScoreMetrics, score: Linearised) -> Errors:
    tests_of_a_row = len(scored.y_true) / len(scored.folds.once)
    yield "Wald", Estimate(0, score.error * math.sqrt(tests_of_a_row))
    if not scored.units.are_rows:
        yield "sandwich", by_shared_units(scored, score.influence())
    elif scored.goes_by_folds and scored.folds.in_time_order:
        spread = by_folds(scored, score.influence())
        if spread:
            yield "corrected t", spread


def _average_precision(scored: ScoreMetrics, score: Linearised) -> Bounds:
    value = score.value
    sizes = [size for size in scored.units.effective[scored.ranked_classes] if size > 0]
    floor = mean_interval([value] * len(sizes), [wilson(value, size) for size in sizes])
    method: Method = "sandwich"
    error = by_shared_units(scored, score.influence())
    if scored.goes_by_folds:
        method = "corrected t"
        error = by_folds(scored, score.influence()) or error
    low, high = error.around(value).interval
    return _widest([("Wilson", floor), (method, (max(low, 0.0), min(high, 1.0)))])


def _likelihood_ratio(counted: ConfusionMetrics, metric: Metric) -> Bounds:
    """The ratio of two shares: of the positive rows, and of the others, that get one answer."""
    scored = counted.scored
    assert scored.positive is not None
    sizes = scored.units.effective[[scored.positive, 1 - scored.positive]]
    rates = [METRICS["sensitivity"], METRICS["specificity"]]
    shares = np.array([counted.value(rates[0]), 1 - counted.value(rates[1])])
    if metric.key == "lr_negative":
        shares = 1 - shares
    value = counted.value(metric)
    if not value:  # It has no logarithm.
        return _widest([("Wilson", (0.0, wilson(0, sizes[0])[1] / shares[1]))])
    errors: list[tuple[Method, Estimate]] = [
        ("log ratio", Estimate(0, math.sqrt(((1 - shares) / (shares * sizes)).sum())))
    ]
    if not scored.units.are_rows:
        error = jackknife_error(counted.left_out_values(metric)) / value
        if not scored.is_fixed:
            error *= SHARED_TRAINING
        if not math.isnan(error):
            errors.append(("jackknife", Estimate(0, error, scored.units.degrees_of_freedom)))
    elif scored.goes_by_folds:
        is_case = scored.y_true == scored.positive
        answered = (counted.predicted == scored.positive) == (metric.key == "lr_positive")
        sides = [is_case, ~is_case]
        top, bottom = (
            side * (answered - share) / (share * side.sum())
            for side, share in zip(sides, shares, strict=True)
        )
        if spread := by_folds(scored, top - bottom):
            errors.append(("corrected t", spread))
    return _widest([(method, _on_log_scale(value, error)) for method, error in errors])
