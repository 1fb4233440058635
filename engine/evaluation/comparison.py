"""Whether one result really differs from another. A difference is always the table's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.common.arrays import Array, defined_mean
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import SHARED_TRAINING
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.auc import delong_error
from engine.stats.intervals import Estimate, Interval, corrected_t, holm, mcnemar
from engine.stats.metrics import ACCURACY, AUC, Metric
from engine.stats.units import jackknife_error

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """The first's score less the second's. NaN and None where no test can be made."""

    first: Evaluation
    second: Evaluation
    value: float
    interval: Interval | None = None
    p_better: float = math.nan  # One-sided.
    p_value: float = math.nan
    p_adjusted: float = math.nan
    method: str = ""
    is_by_null_variance: bool = False
    is_primary: bool = False

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.p_adjusted)

    @property
    def is_clear(self) -> bool:
        return self.p_adjusted < ALPHA


@dataclass(frozen=True)
class _Test:
    method: str
    estimate: Estimate
    statistic: Estimate | None = None  # Where the p-value is not the estimate's own.


def compare(first: Evaluation, second: Evaluation, metric: Metric) -> Difference:
    gap = float(_defined(first.value(metric), metric) - _defined(second.value(metric), metric))
    untested = Difference(first, second, gap)
    too_few = first.has_too_few_rows or second.has_too_few_rows
    if too_few or first.scored.test_design.has_few_groups or math.isnan(gap):
        return untested
    test = _test(first, second, metric, gap)
    if test is None or math.isnan(test.estimate.standard_error):
        return untested
    estimate = test.estimate
    if estimate.standard_error < 1e-9:
        # The same gap in every fold of a tiny table may still be luck: allow what chance gives.
        estimate = replace(estimate, standard_error=_chance_error(first.scored))
    views = [estimate]
    if second.is_baseline and metric is AUC and first.scored.classes == 2:
        views.append(_against_chance(first.scored, estimate))
    low = min(view.interval[0] for view in views)
    high = max(view.interval[1] for view in views)
    if test.statistic:
        views = [test.statistic]
    return replace(
        untested,
        interval=(low, high) if metric.of_rows else (max(low, -1.0), min(high, 1.0)),
        p_better=max(view.around(metric.sign * view.value).p_above_zero for view in views),
        p_value=max(view.p_two_sided for view in views),
        method=test.method,
    )


def _test(first: Evaluation, second: Evaluation, metric: Metric, gap: float) -> _Test | None:
    scored = first.scored
    is_fitted = "fitted" in (first.result.source, second.result.source)
    if not scored.units.are_rows:
        gaps = _gaps(first.left_out_values(metric), second.left_out_values(metric), metric)
        error = jackknife_error(gaps) * (SHARED_TRAINING if is_fitted else 1)
        return _Test("jackknife by group", Estimate(gap, error, scored.units.degrees_of_freedom))
    if len(scored.folds) > 1 and (is_fitted or scored.folds.in_time_order):
        gaps = _gaps(first.spread_over_folds(metric), second.spread_over_folds(metric), metric)
        spread = corrected_t(gaps, scored.folds.test_to_train)
        if spread is None:
            return None
        # An existing score's AUC is over all rows, and a ratio of summed counts is no fold mean.
        # What that adds to the gap is luck which the pairing of folds has not cancelled.
        error = math.hypot(spread.standard_error, gap - spread.value)
        return _Test("corrected t", Estimate(gap, error, spread.degrees_of_freedom))
    once = scored.folds.once
    if metric is AUC:
        shift = scored.influence - (0 if second.is_baseline else second.scored.influence)
        return _Test("DeLong", Estimate(gap, delong_error(shift, scored.y_true[once])))
    if metric is ACCURACY:
        right = [(each.predicted == scored.y_true)[once] for each in (first, second)]
        lead = right[0].astype(int) - right[1]
        root = mcnemar(int((lead > 0).sum()), int((lead < 0).sum()))
        return _Test("McNemar", Estimate(gap, lead.std() / math.sqrt(len(lead))), Estimate(root, 1))
    draws = [
        _gaps(first.weighted_value(metric, weights), second.weighted_value(metric, weights), metric)
        for weights in scored.units.bootstrap(2)
    ]
    error = math.sqrt(defined_mean((np.array(draws) - gap) ** 2))
    return _Test("paired bootstrap", Estimate(gap, error))


def _defined(values: float | Array, metric: Metric) -> Array:
    """Giving every row one class leaves MCC undefined; in a comparison that is no correlation."""
    return np.nan_to_num(values) if metric.key == "mcc" else np.asarray(values)


def _gaps(first: float | Array, second: float | Array, metric: Metric) -> Array:
    return _defined(first, metric) - _defined(second, metric)


def _chance_error(scored: ScoreMetrics) -> float:
    """The standard error of the AUC of a score that is pure noise."""
    return math.sqrt((1 / np.maximum(scored.units.effective, 1)).sum() / 12)


def _against_chance(scored: ScoreMetrics, estimate: Estimate) -> Estimate:
    """Few units may agree by luck, and repeats only reuse them, so chance sets a least error.

    On noise, a cross-validated AUC has twice the variance of a fixed score's.
    """
    error = _chance_error(scored)
    if len(scored.folds) > 1 and not scored.is_fixed:
        error *= SHARED_TRAINING * math.sqrt(max(0, 1 - 4 * estimate.value**2))
    if scored.units.are_rows:
        return replace(estimate, standard_error=error)
    return Estimate(estimate.value, error)


def _p_of_shuffled_labels(scored: ScoreMetrics) -> float:
    """How often noise gives so high an AUC. With few folds this has far more power than the t.

    It needs rows that are alike but for their class, two classes, and every row tested once.
    """
    folds = scored.folds
    if scored.classes > 2 or folds.in_time_order or len(folds.rows) != folds.count * folds.repeats:
        return 1.0
    if scored.test_design.pure_folds.any():
        return 1.0
    # Pairs are formed within folds, and small folds have few of them.
    within = math.sqrt(1 + len(folds) / len(folds.rows))
    return Estimate(scored.auc - 0.5, SHARED_TRAINING * within * _chance_error(scored)).p_above_zero


def adjusted_but_primary(
    differences: list[Difference], primary: tuple[str, str] | None
) -> list[Difference]:
    """Holm's adjustment, which the primary comparison neither pays nor adds to."""
    named = [{each.first.key, each.second.key} == set(primary or ()) for each in differences]
    pairs = list(zip(differences, named, strict=True))
    adjusted = holm([math.nan if is_primary else each.p_value for each, is_primary in pairs])
    return [
        replace(each, p_adjusted=each.p_value if is_primary else p, is_primary=is_primary)
        for (each, is_primary), p in zip(pairs, adjusted, strict=True)
    ]


def pairwise(
    ranked: Sequence[Evaluation], metric: Metric, primary: tuple[str, str] | None = None
) -> list[Difference]:
    """All pairs are one family for Holm, since the best was itself picked from the data."""
    differences = [compare(first, second, metric) for first, second in combinations(ranked, 2)]
    return adjusted_but_primary(differences, primary)


def against_baseline(
    ranked: Sequence[Evaluation], baseline: Evaluation, metric: Metric
) -> list[Difference]:
    """One-sided, and adjusted over the classifiers."""
    differences = [_against_baseline(each, baseline, metric) for each in ranked]
    adjusted = holm([each.p_better for each in differences])
    return [replace(each, p_adjusted=p) for each, p in zip(differences, adjusted, strict=True)]


def _against_baseline(each: Evaluation, baseline: Evaluation, metric: Metric) -> Difference:
    difference = compare(each, baseline, metric)
    if metric is AUC and difference.method == "corrected t":
        if (p_value := _p_of_shuffled_labels(each.scored)) < difference.p_better:
            return replace(difference, p_better=p_value, is_by_null_variance=True)
        return difference
    # Flagging at random beats the baseline's F1 of 0, and so may a threshold picked to suit these
    # very rows. Neither can fake the AUC.
    is_picked = metric.of_counts is not None and (each.is_by_rule or each.is_exploratory)
    if metric.key == "f1" or is_picked:
        by_auc = _against_baseline(each, baseline, AUC).p_better
        return replace(difference, p_better=float(np.maximum(difference.p_better, by_auc)))
    return difference


def best_of_many(ranked: Sequence[Evaluation], metric: Metric) -> float:
    """The score to expect of a winner picked this way (Tsamardinos and others, 2018).

    Each draw picks a winner, and scores it on the units not drawn. It is measured against the
    actual winner on those same units, which cancels most of the draws' noise.
    """
    best = ranked[0]
    looks = len(ranked) * (len(best.scored.class_aucs) if metric is AUC else 1)
    shortfalls = []
    for weights in best.scored.units.bootstrap(looks) if ranked[1:] else ():
        drawn = np.array([metric.sign * each.weighted_value(metric, weights) for each in ranked])
        winner = ranked[int(np.argmax(np.nan_to_num(drawn, nan=-np.inf)))]
        if winner is best:
            shortfalls.append(0.0)
            continue
        rest = (weights == 0).astype(float)
        shortfalls.append(best.weighted_value(metric, rest) - winner.weighted_value(metric, rest))
    shortfall = float(np.nan_to_num(defined_mean(np.array(shortfalls))))
    return fair_value(best, metric) - metric.sign * max(metric.sign * shortfall, 0.0)


def fair_value(each: Evaluation, metric: Metric) -> float:
    """Its score, less whatever is owed to a threshold chosen on the same rows."""
    values = (each.value(metric), each.cross_checked.value(metric))
    return min(values, key=lambda value: metric.sign * value)
