"""Whether one result really differs from another. A difference is always the table's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.common.arrays import Array, defined_mean
from engine.evaluation.errors import (
    Contrast,
    ErrorMethod,
    chance_error,
    tests_every_row,
    validated_error,
)
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import NO_ERROR, SHARED_TRAINING
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.auc import delong_error
from engine.stats.intervals import Estimate, Interval, holm, mcnemar
from engine.stats.likelihood_ratio import LikelihoodRatio
from engine.stats.metrics import AUC, Metric

ALPHA = 0.05
_TEST_NAMES: dict[ErrorMethod, str] = {
    "by row": "paired by row",
    "by period": "paired by period",
    "jackknife": "jackknife by group",
    "corrected t": "corrected t",
}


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
    # Where one's columns hold the other's, this test gives the p-values above,
    likelihood_ratio: LikelihoodRatio | None = None
    p_of_gap: float = math.nan  # and this is the adjusted one of the difference in scores.

    @property
    def test_name(self) -> str:
        """The test that its p-values are from."""
        return "likelihood ratio" if self.likelihood_ratio else self.method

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
    """Test the difference on the same held-out rows, by the method that suits their design."""
    gap = float(_gaps(first.value(metric), second.value(metric), metric))
    untested = Difference(first, second, gap)
    too_few = first.has_too_few_rows or second.has_too_few_rows
    if too_few or first.scored.test_design.has_few_groups or math.isnan(gap):
        return untested
    test = _test(first, second, metric, gap)
    if test is None or math.isnan(test.estimate.standard_error):
        return untested
    estimate = test.estimate
    if estimate.standard_error < NO_ERROR:
        # The same gap in every fold of a tiny table may still be luck: allow what chance gives.
        estimate = replace(estimate, standard_error=chance_error(first.sample))
    estimates = [estimate]
    if second.is_baseline and metric is AUC and first.sample.n_classes == 2:
        estimates.append(_against_chance(first.scored, estimate))
    low = min(each.interval[0] for each in estimates)
    high = max(each.interval[1] for each in estimates)
    if not metric.is_loss:
        low, high = max(low, -1.0), min(high, 1.0)
    if test.statistic:
        estimates = [test.statistic]
    return replace(
        untested,
        interval=(low, high),
        p_better=max(each.around(metric.sign * each.value).p_above_zero for each in estimates),
        p_value=max(each.p_two_sided for each in estimates),
        method=test.method,
    )


def _test(first: Evaluation, second: Evaluation, metric: Metric, gap: float) -> _Test | None:
    sample, folds = first.sample, first.scored.folds
    own, other = first.score(metric), second.score(metric)
    is_fitted = "fitted" in (first.result.source, second.result.source)
    by_units = sample.is_design_based or (sample.is_weighted and metric is not AUC)
    if by_units or (len(folds) > 1 and (is_fitted or folds.in_time_order)):
        return _validated_test(first, second, metric, gap)
    method = metric.paired_test
    if method == "DeLong":
        influence = own.influence() - (0 if second.is_baseline else other.influence())
        return _Test(method, Estimate(gap, delong_error(influence, sample.one_test(sample.once))))
    if method == "McNemar":
        right = [(each.predicted == sample.y_true)[sample.once] for each in (first, second)]
        lead = right[0].astype(int) - right[1]
        root = mcnemar(int((lead > 0).sum()), int((lead < 0).sum()))
        return _Test(method, Estimate(gap, lead.std() / math.sqrt(len(lead))), Estimate(root, 1))
    resampled = [
        _gaps(own.resampled(draws), other.resampled(draws), metric) for draws in sample.bootstrap(2)
    ]
    return _Test(method, Estimate(gap, math.sqrt(defined_mean((np.array(resampled) - gap) ** 2))))


def _validated_test(
    first: Evaluation, second: Evaluation, metric: Metric, gap: float
) -> _Test | None:
    scored = (second if second.result.source == "fitted" else first).scored
    is_against_chance = second.is_baseline and metric is AUC
    other = None if is_against_chance else second.score(metric)
    contrast = Contrast(metric, first.score(metric), other)
    found = validated_error(scored, contrast)
    if found is None or (metric is AUC and scored.test_design.has_only_pure_folds):
        return None
    estimate, method = found
    error = estimate.standard_error
    if other and method != "jackknife" and (metric is AUC or method == "corrected t"):
        # An existing score's AUC is over all rows, and a ratio of summed counts is no fold mean.
        # What that adds to the gap is luck which the pairing has not cancelled.
        error = math.hypot(error, gap - float(defined_mean(contrast.by_fold())))
    name = _TEST_NAMES[method]
    if method == "jackknife" and not first.sample.is_grouped:  # As under weights.
        name = "jackknife by row"
    return _Test(name, Estimate(gap, error, estimate.degrees_of_freedom))


def _gaps(first: float | Array, second: float | Array, metric: Metric) -> Array:
    if metric.is_zero_if_undefined:
        return np.nan_to_num(first) - np.nan_to_num(second)
    return np.subtract(first, second)


def _against_chance(scored: ScoreMetrics, estimate: Estimate) -> Estimate:
    """Return the estimate with the least error that chance allows.

    Few units may agree by luck, and repeats only reuse them. On noise, a cross-validated AUC has
    twice the variance of a fixed score's, except in time order.
    """
    error = chance_error(scored.sample)
    if len(scored.folds) > 1 and not scored.is_fixed and not scored.folds.in_time_order:
        error *= SHARED_TRAINING * math.sqrt(max(0, 1 - 4 * estimate.value**2))
    if not scored.sample.is_design_based:
        return replace(estimate, standard_error=error)
    return Estimate(estimate.value, error)


def _p_of_shuffled_labels(scored: ScoreMetrics) -> float:
    """Return how often noise gives so high an AUC.

    With few rows this has more power than the usual test. It needs rows that are alike but
    for their class, two classes, and every row tested once in each repeat.
    """
    folds = scored.folds
    if scored.sample.n_classes > 2 or folds.in_time_order or not tests_every_row(scored):
        return 1.0
    if scored.test_design.pure_folds.any():
        return 1.0
    # Pairs are formed within folds, and small folds have few of them.
    within = math.sqrt(1 + len(folds) / len(folds.rows))
    return Estimate(
        scored.auc - 0.5, SHARED_TRAINING * within * chance_error(scored.sample)
    ).p_above_zero


def adjust_p_values(
    differences: list[Difference], primary: tuple[str, str] | None
) -> list[Difference]:
    """Adjust by Holm's method, which the primary comparison neither pays nor adds to."""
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
    """Compare all pairs, as one family for Holm, since the best was picked from the data."""
    differences = [compare(first, second, metric) for first, second in combinations(ranked, 2)]
    return adjust_p_values(differences, primary)


def against_baseline(
    ranked: Sequence[Evaluation], baseline: Evaluation, metric: Metric
) -> list[Difference]:
    """Test each against the baseline, one-sided and adjusted over the classifiers."""
    differences = [_against_baseline(each, baseline, metric) for each in ranked]
    adjusted = holm([each.p_better for each in differences])
    return [replace(each, p_adjusted=p) for each, p in zip(differences, adjusted, strict=True)]


def _against_baseline(each: Evaluation, baseline: Evaluation, metric: Metric) -> Difference:
    difference = compare(each, baseline, metric)
    if metric is AUC and difference.method == _TEST_NAMES["by row"]:
        p_value = _p_of_shuffled_labels(each.scored)
        if p_value < difference.p_better:
            return replace(difference, p_better=p_value, is_by_null_variance=True)
        return difference
    # Flagging at random may beat the baseline, as it does on F1, and so may a threshold picked to
    # suit these very rows. Neither can fake the AUC.
    is_picked = metric.of_counts is not None and (each.is_by_rule or each.is_exploratory)
    if metric.rewards_guessing or is_picked:
        by_auc = _against_baseline(each, baseline, AUC).p_better
        return replace(difference, p_better=float(np.maximum(difference.p_better, by_auc)))
    return difference


def best_of_many(ranked: Sequence[Evaluation], metric: Metric) -> float:
    """Return the score to expect of a winner picked this way (Tsamardinos and others, 2018).

    Each draw picks a winner, and scores it on the units not drawn. It is measured against the
    actual winner on those same units, which cancels most of the draws' noise.
    """
    best, scores = ranked[0], [each.score(metric) for each in ranked]
    n_scores = len(ranked) * (len(best.scored.ranked_classes) if metric is AUC else 1)
    shortfalls = []
    for draws in best.sample.bootstrap(n_scores) if len(ranked) > 1 else ():
        drawn = np.array([metric.sign * score.resampled(draws) for score in scores])
        winner = int(np.argmax(np.nan_to_num(drawn, nan=-np.inf)))
        if winner == 0:
            shortfalls.append(0.0)
            continue
        out_of_bag = (draws == 0).astype(float)
        shortfalls.append(scores[0].resampled(out_of_bag) - scores[winner].resampled(out_of_bag))
    shortfall = float(np.nan_to_num(defined_mean(np.array(shortfalls))))
    return fair_value(best, metric) - metric.sign * max(metric.sign * shortfall, 0.0)


def fair_value(each: Evaluation, metric: Metric) -> float:
    """Return its score, less whatever is owed to a threshold chosen on the same rows."""
    values = (each.value(metric), each.cross_checked.value(metric))
    return min(values, key=lambda value: metric.sign * value)
