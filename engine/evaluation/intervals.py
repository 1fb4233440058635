"""A score's 95% interval: from its spread, and never narrower than its effective size allows.

There is one function for each kind of interval that an entry of METRICS may name.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from engine.common.arrays import Array, ratio
from engine.evaluation.errors import Contrast, validated_error
from engine.evaluation.score_metrics import ConfusionMetrics, ScoreMetrics
from engine.stats.intervals import (
    Estimate,
    Interval,
    corrected_t,
    jackknife_error,
    mean_interval,
    newcombe,
    wilson,
)
from engine.stats.metrics import METRICS, SENSITIVITY, SPECIFICITY, Counts, IntervalKind, Metric
from engine.stats.scores import Score

FEWEST_TEST_ROWS = 20  # Of each class, for an interval from one hold-out.
FEWEST_IN_SEPARATE_TEST = 5  # Of two classes.
# Cross-validated scores share training rows, which about doubles their variance.
SHARED_TRAINING = math.sqrt(2)
NO_ERROR = 1e-9  # A standard error below this means that the scores did not vary at all.
_FEWEST_GROUPS = 3  # For any interval.
_FEWEST_FOLDS = 4
_FEW_GROUPS = 100
_FEW_FOR_AUC, _FEW_FOR_HOLD_OUT = 50, 100  # Rows of the smallest class.
_FEW_FOR_DELONG = 10
_FEWEST_OUT_OF_ORDER = 3
_LARGEST_LOG = 50.0

Method = Literal[
    "by row",
    "by period",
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

    @classmethod
    def of(cls, interval: Interval, method: Method) -> "Bounds":
        return cls(*interval, frozenset([method]))

    @classmethod
    def of_share(cls, interval: Interval, method: Method) -> "Bounds":
        return cls.of((max(0.0, interval[0]), min(1.0, interval[1])), method)

    def spanning(self, other: "Bounds | None") -> "Bounds":
        """Return bounds wide enough for the other too, whose methods count if they widen it."""
        if other is None or (self.low <= other.low and other.high <= self.high):
            return self
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Bounds(low, high, self.methods | other.methods)


def has_too_few_rows(scored: ScoreMetrics) -> bool:
    if len(scored.folds) > 1:
        return False
    counts = scored.sample.class_counts
    if scored.result.source == "model":  # A separate test may lack some of many classes.
        return int((counts >= FEWEST_IN_SEPARATE_TEST).sum()) < 2
    return scored.result.source == "fitted" and counts.min() < FEWEST_TEST_ROWS


def bounds_of(metrics: ConfusionMetrics, metric: Metric) -> Bounds | None:
    """Return the score's interval, or None where no honest one can be given."""
    if metric.interval is None or math.isnan(metrics.value(metric)):
        return None
    sample = metrics.sample
    if has_too_few_rows(metrics.scored) or (sample.is_grouped and sample.n_units < _FEWEST_GROUPS):
        return None
    return _BY_KIND[metric.interval](metrics, metric)


def sharing_factor(scored: ScoreMetrics) -> float:
    """Return what an error is multiplied by, to allow for folds that share training rows."""
    return SHARED_TRAINING if len(scored.folds) > 1 and not scored.is_fixed else 1.0


def error_by_units(scored: ScoreMetrics, influence: Array) -> Estimate:
    return scored.sample.sandwich_error(sharing_factor(scored) * influence)


def error_by_folds(scored: ScoreMetrics, influence: Array) -> Estimate | None:
    means = scored.sample.mean_by(scored.fold_ids, influence)
    return corrected_t(means * scored.sample.total, scored.folds.test_to_train)


def _validated_bounds(metrics: ConfusionMetrics, metric: Metric) -> tuple[Bounds | None, Array]:
    """Return the interval under groups or over folds, and the class sizes for a floor under it."""
    sample, score = metrics.sample, metrics.score(metric)
    found = validated_error(metrics.scored, Contrast(metric, score))
    if found is None:
        return None, sample.units_per_class
    error, method = found
    has_varied = error.standard_error > NO_ERROR
    sizes = sample.effective_class_sizes
    if not has_varied:
        sizes = (
            np.minimum(sizes, sample.units_per_class)
            if sample.is_weighted
            else sample.units_per_class
        )
    return Bounds.of_share(error.around(score.value).interval, method), sizes


def _rate_bounds(metrics: ConfusionMetrics, metric: Metric) -> Bounds | None:
    scored, score = metrics.scored, metrics.score(metric)
    if not (scored.sample.is_grouped or scored.sample.is_weighted or scored.goes_by_folds):
        return _rate_floor(metrics, metric, scored.sample.class_counts)
    bounds, sizes = _validated_bounds(metrics, metric)
    if bounds is None:
        return None
    # Each fold's model leans its own way at the threshold. In one pass only their spread shows it.
    is_one_pass = (
        "jackknife" in bounds.methods and scored.folds.repeats == 1 and not scored.is_fixed
    )
    if is_one_pass and Contrast(metric, score).moves_with_threshold:
        spread = corrected_t(score.by_fold(), scored.folds.test_to_train)
        if spread and (spread.degrees_of_freedom or 0) + 1 >= _FEWEST_FOLDS:
            by_folds = spread.around(score.value).interval
            bounds = bounds.spanning(Bounds.of_share(by_folds, "corrected t"))
    return bounds.spanning(_rate_floor(metrics, metric, sizes))


def _rate_floor(metrics: ConfusionMetrics, metric: Metric, class_sizes: Array) -> Bounds:
    """Return Wilson's interval. A mean over classes combines theirs, so a small one counts."""
    assert metric.rate
    successes, trials = metric.rate(metrics.counts)
    # The same confusion matrix, with only as many rows of each class as are independent.
    shrunk = metrics.confusion * np.nan_to_num(ratio(class_sizes, metrics.counts.actual))[:, None]
    effective_trials = metric.rate(Counts.of(shrunk, metrics.scored.positive))[1]
    if metrics.sample.is_weighted:  # Kish's size, since the classes' rows differ in weight.
        weights = np.nan_to_num(ratio(metrics.counts.actual, class_sizes))[:, None]
        squares = metric.rate(Counts.of(metrics.confusion * weights, metrics.scored.positive))[1]
        effective_trials = ratio(trials**2, squares)
    rates = np.atleast_1d(ratio(successes, trials))
    sizes = np.atleast_1d(effective_trials)[~np.isnan(rates)]
    rates = rates[~np.isnan(rates)]
    intervals = [wilson(rate, size) for rate, size in zip(rates, sizes, strict=True)]
    if len(intervals) == 1:
        return Bounds.of_share(intervals[0], "Wilson")
    # Wilson's is short on the side nearer to 0 or 1, where a mean of many has no edge.
    error = math.sqrt((rates * (1 - rates) / np.maximum(sizes - 1, 1)).sum()) / len(rates)
    normal = Bounds.of_share(Estimate(rates.mean(), error).interval, "combined Wilson")
    combined = Bounds.of_share(mean_interval(rates.tolist(), intervals), "combined Wilson")
    return normal.spanning(combined)


def _auc_bounds(metrics: ConfusionMetrics, metric: Metric) -> Bounds | None:
    scored, auc, sample = metrics.scored, metrics.scored.auc_score, metrics.sample
    if scored.test_design.has_only_pure_folds and not scored.is_fixed:
        return None
    bounds: Bounds | None
    if sample.is_design_based or scored.goes_by_folds:
        bounds, sizes = _validated_bounds(metrics, metric)
        few = _FEW_FOR_AUC
    else:
        bounds = Bounds.of_share(Estimate(auc.value, auc.delong_error).interval, "DeLong")
        sizes = sample.class_counts
        few = _FEW_FOR_DELONG if scored.is_fixed else _FEW_FOR_HOLD_OUT
    if bounds is None:
        return None
    # A variance rests on the few rows that are out of order, and may miss them all.
    fewest = sizes[sizes > 0].min()
    is_shaky = fewest < few or fewest * min(auc.value, 1 - auc.value) < _FEWEST_OUT_OF_ORDER
    has_few_scores = "corrected t" in bounds.methods and len(scored.folds) <= _FEWEST_FOLDS
    has_few_groups = sample.is_grouped and sample.n_units < _FEW_GROUPS
    has_no_width = bounds.high - bounds.low < NO_ERROR
    needs_floor = is_shaky or has_few_scores or has_few_groups or has_no_width
    return bounds.spanning(_auc_floor(scored, sizes)) if needs_floor else bounds


def _auc_floor(scored: ScoreMetrics, class_sizes: Array) -> Bounds:
    is_defined = ~np.isnan(scored.class_aucs)
    aucs = scored.class_aucs[is_defined].tolist()
    sizes = class_sizes[scored.ranked_classes][is_defined]
    intervals = [
        newcombe(auc, size, class_sizes.sum() - size) for auc, size in zip(aucs, sizes, strict=True)
    ]
    return Bounds.of_share(mean_interval(aucs, intervals), "Newcombe")


def _on_log_scale(value: float, log_error: Estimate) -> Interval:
    margin = min(log_error.margin, _LARGEST_LOG)
    return value * math.exp(-margin), value * math.exp(margin)


def _likelihood_ratio_bounds(metrics: ConfusionMetrics, metric: Metric, flagged: bool) -> Bounds:
    """Bound a ratio of two shares: of the positive rows, and of the others, that get one answer.

    For shares p of n rows, the variance of its logarithm is Σ (1 − p) / (p n).
    """
    scored, sample, score = metrics.scored, metrics.sample, metrics.score(metric)
    assert scored.positive is not None
    sizes = sample.effective_class_sizes[[scored.positive, 1 - scored.positive]]
    shares = np.array([metrics.value(SENSITIVITY), 1 - metrics.value(SPECIFICITY)])
    if not flagged:
        shares = 1 - shares
    if not score.value:  # It has no logarithm.
        return Bounds.of((0.0, wilson(0, sizes[0])[1] / shares[1]), "Wilson")
    errors: dict[Method, Estimate | None] = {
        "log ratio": Estimate(0, math.sqrt(((1 - shares) / (shares * sizes)).sum()))
    }
    if sample.is_design_based:
        error = jackknife_error(score.left_out()) / score.value
        if not scored.is_fixed:
            error *= SHARED_TRAINING
        if not math.isnan(error):
            errors["jackknife"] = Estimate(0, error, sample.degrees_of_freedom)
    elif scored.goes_by_folds:
        is_case = sample.y_true == scored.positive
        has_answer = (metrics.predicted == scored.positive) == flagged
        on_numerator, on_denominator = (
            side * (has_answer - share) / (share * sample.sum(side))
            for side, share in zip((is_case, ~is_case), shares, strict=True)
        )
        errors["corrected t"] = error_by_folds(scored, on_numerator - on_denominator)
    bounds = [Bounds.of(_on_log_scale(score.value, e), method) for method, e in errors.items() if e]
    return reduce(Bounds.spanning, bounds)


def _share_bounds(metrics: ConfusionMetrics, metric: Metric) -> Bounds:
    scored, score = metrics.scored, metrics.score(metric)
    sizes = scored.sample.effective_class_sizes[scored.ranked_classes]
    floors = [wilson(score.value, size) for size in sizes if size > 0]
    floor = Bounds.of(mean_interval([score.value] * len(floors), floors), "Wilson")
    method: Method = "sandwich"
    error = error_by_units(scored, score.influence())
    if scored.goes_by_folds:
        method = "corrected t"
        error = error_by_folds(scored, score.influence()) or error
    return floor.spanning(Bounds.of_share(error.around(score.value).interval, method))


def _wald_bounds(metrics: ConfusionMetrics, metric: Metric) -> Bounds | None:
    return wald_bounds(metrics.scored, metric, metrics.score(metric))


def wald_bounds(scored: ScoreMetrics, metric: Metric, score: Score) -> Bounds | None:
    """Bound a score by its own error and, under groups or time, by its influence too."""
    is_ratio, sample = metric.interval == "log wald", scored.sample
    if math.isnan(score.value) or (is_ratio and not score.value):
        return None
    tests_per_row = len(sample) / sample.n_rows
    wald = score.error * math.sqrt(tests_per_row)
    # Rows that make the final model too bold also make the held-out slope look better.
    if metric is METRICS["calibration_slope"] and not scored.folds.in_time_order:
        wald *= sharing_factor(scored)
    errors: dict[Method, Estimate | None] = {"Wald": Estimate(0, wald)}
    if sample.is_weighted:  # Wald's error takes a weight for so many rows.
        del errors["Wald"]
    if sample.is_grouped or sample.is_weighted:
        errors["sandwich"] = error_by_units(scored, score.influence())
    if not sample.is_grouped and scored.goes_by_folds and scored.folds.in_time_order:
        errors["corrected t"] = error_by_folds(scored, score.influence())
    bounds = []
    for method, error in errors.items():
        if error and is_ratio:
            log_error = Estimate(0, error.standard_error / score.value, error.degrees_of_freedom)
            bounds.append(Bounds.of(_on_log_scale(score.value, log_error), method))
        elif error:
            bounds.append(Bounds.of(error.around(score.value).interval, method))
    return reduce(Bounds.spanning, bounds)


_BY_KIND: dict[IntervalKind, Callable[[ConfusionMetrics, Metric], Bounds | None]] = {
    "rate": _rate_bounds,
    "auc": _auc_bounds,
    "positive ratio": partial(_likelihood_ratio_bounds, flagged=True),
    "negative ratio": partial(_likelihood_ratio_bounds, flagged=False),
    "share": _share_bounds,
    "wald": _wald_bounds,
    "log wald": _wald_bounds,
}
