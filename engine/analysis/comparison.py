"""Whether one result really differs from another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from engine.analysis.evaluation import Evaluation
from engine.common.arrays import Array, defined_mean
from engine.metrics.auc import delong_error
from engine.metrics.catalogue import ACCURACY, AUC, Metric
from engine.metrics.inference import Estimate, Interval, corrected_t, holm, mcnemar
from engine.validation.folds import Folds

ALPHA = 0.05
_BOOTSTRAP_BUDGET = 20_000_000  # Predictions looked at; sets the number of draws on large data.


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


def compare(first: Evaluation, second: Evaluation, metric: Metric) -> Difference:
    plain = Difference(
        first,
        second,
        _or_zero(first.value(metric), metric) - _or_zero(second.value(metric), metric),
    )
    if first.has_too_few_rows or second.has_too_few_rows or math.isnan(plain.value):
        return plain
    folds = first.scored.folds
    tested: Estimate | None = None
    if len(folds) > 1 and "fitted" in (first.result.source, second.result.source):
        steps = _or_zero(first.fold_values(metric), metric) - _or_zero(
            second.fold_values(metric), metric
        )
        estimate, method = corrected_t(steps, folds.test_to_train), "corrected t"
    elif metric is AUC:
        shift = first.scored.influence - second.scored.influence
        error = delong_error(shift, first.scored.truth[folds.once])
        estimate, method = Estimate(plain.value, error), "DeLong"
    elif metric is ACCURACY:
        right = [(each.predicted == each.scored.truth)[folds.once] for each in (first, second)]
        lead = right[0].astype(int) - right[1]
        estimate, method = Estimate(plain.value, lead.std() / math.sqrt(len(lead))), "McNemar"
        tested = Estimate(mcnemar(int((lead > 0).sum()), int((lead < 0).sum())), 1.0)
    else:
        draws = [
            first.weighted_value(metric, weights)
            - _or_zero(second.weighted_value(metric, weights), metric)
            for weights in bootstrap_weights(folds, 2)
        ]
        spread = math.sqrt(defined_mean((np.array(draws) - plain.value) ** 2))
        estimate, method = Estimate(plain.value, spread), "paired bootstrap"
    if estimate is None or math.isnan(estimate.error):
        return plain
    chance = math.sqrt((1 / np.maximum(first.scored.tested, 1)).sum() / 12)
    if estimate.error < 1e-9:
        # The same gap in every fold of a tiny table may still be luck: allow what chance gives.
        estimate = replace(estimate, error=chance)
    elif metric is AUC and second.is_baseline and first.scored.classes == 2:
        # Few rows may agree by luck, and repeats only reuse them. On noise, a cross-validated AUC
        # has twice the variance of a fixed score's, however many folds there are.
        times = 2 if method == "corrected t" else 1
        least = chance * math.sqrt(times * max(0, 1 - 4 * estimate.value**2))
        estimate = replace(estimate, error=max(estimate.error, least))
    tested = tested or estimate
    low, high = estimate.interval
    return replace(
        plain,
        value=estimate.value,
        interval=(low, high) if metric.of_rows else (max(low, -1.0), min(high, 1.0)),
        p_better=replace(tested, value=metric.sign * tested.value).p_above_zero,
        p_value=tested.p_two_sided,
        method=method,
    )


def _or_zero(values: float | Array, metric: Metric) -> Any:
    """Giving every row one class leaves MCC undefined; in a comparison that is no correlation."""
    return np.nan_to_num(values) if metric.key == "mcc" else values


def pairwise(ranked: Sequence[Evaluation], metric: Metric) -> list[Difference]:
    """All pairs are one family for Holm, since the best was itself picked from the data."""
    differences = [compare(first, second, metric) for first, second in combinations(ranked, 2)]
    adjusted = holm([each.p_value for each in differences])
    return [replace(each, p_adjusted=p) for each, p in zip(differences, adjusted, strict=True)]


def against_baseline(
    ranked: Sequence[Evaluation], baseline: Evaluation, metric: Metric
) -> list[Difference]:
    """One-sided, and adjusted over the classifiers."""
    differences = [compare(each, baseline, metric) for each in ranked]
    p_values = [each.p_better for each in differences]
    if metric.key == "f1":  # Flagging rows at random beats the baseline's F1 of 0.
        p_values = np.maximum(
            p_values, [compare(e, baseline, AUC).p_better for e in ranked]
        ).tolist()
    return [replace(d, p_adjusted=p) for d, p in zip(differences, holm(p_values), strict=True)]


def bootstrap_weights(folds: Folds, looks: int) -> Iterator[Array]:
    """How often each held-out prediction's row, or whole group, is drawn. `looks` per draw."""
    units = folds.rows if folds.groups is None else folds.groups[folds.rows]
    units = np.unique(units, return_inverse=True)[1]
    count, random = int(units.max()) + 1, np.random.default_rng(0)
    for _ in range(int(np.clip(_BOOTSTRAP_BUDGET // (len(units) * looks), 10, 200))):
        yield np.bincount(random.integers(count, size=count), minlength=count)[units].astype(float)


def best_of_many(ranked: Sequence[Evaluation], metric: Metric) -> float:
    """The score to expect of a winner picked this way (Tsamardinos and others, 2018).

    Each draw picks a winner, and scores it on the rows not drawn. It is measured against the
    actual winner on those same rows, which cancels most of the draws' noise.
    """
    best, shortfalls = ranked[0], []
    ranked_classes = len(best.scored.class_aucs) if metric is AUC else 1
    for weights in (
        bootstrap_weights(best.scored.folds, len(ranked) * ranked_classes) if ranked[1:] else ()
    ):
        drawn = np.array([metric.sign * each.weighted_value(metric, weights) for each in ranked])
        winner = ranked[int(np.argmax(np.nan_to_num(drawn, nan=-np.inf)))]
        rest = (weights == 0).astype(float)
        shortfalls.append(
            0.0
            if winner is best
            else best.weighted_value(metric, rest) - winner.weighted_value(metric, rest)
        )
    shortfall = float(np.nan_to_num(defined_mean(np.array(shortfalls))))
    return best.value(metric) - metric.sign * max(metric.sign * shortfall, 0.0)
