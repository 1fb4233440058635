"""One result's scores and intervals at its threshold."""

import math
from functools import cached_property

import numpy as np

from engine.analysis.scored import Scored
from engine.common.arrays import Array, cross_count, ratio
from engine.metrics.catalogue import AUC, Counts, Metric
from engine.metrics.curves import Sweep
from engine.metrics.inference import Estimate, Interval, corrected_t, newcombe, wilson
from engine.metrics.thresholds import Threshold
from engine.validation.folds import dealt

FEWEST_TEST_ROWS = 20  # Of each class, for an interval from one hold-out.
_FEW_FOR_AUC = 100
_THRESHOLD_PARTS = 10


class Evaluation:
    def __init__(self, scored: Scored, chosen: Threshold | None) -> None:
        self.scored, self.chosen = scored, chosen
        self.result, self.key = scored.result, scored.result.key
        self._truth, self._folds = scored.truth, scored.folds

    @property
    def is_baseline(self) -> bool:
        return self.result.source == "baseline"

    @property
    def threshold(self) -> Threshold | None:
        """None where the likeliest class is simply taken: the baseline, and many classes."""
        if self.scored.positive is None or self.is_baseline:
            return None
        # A lab value has no natural 0.5.
        return self.chosen or (Threshold() if self.scored.is_probability else Threshold("youden"))

    @property
    def is_exploratory(self) -> bool:
        """Set by hand while looking at these very rows."""
        given = self.result.source == "model"
        return not given and self.threshold not in (None, Threshold()) and not self.is_by_rule

    @property
    def is_by_rule(self) -> bool:
        return self.threshold is not None and self.threshold.rule != "fixed"

    @cached_property
    def cut(self) -> float:
        """The threshold's value for new cases. A rule chooses it from all held-out rows."""
        if self.threshold is None:
            return math.nan
        return (
            self.threshold.choose(self.scored.sweep()) if self.is_by_rule else self.threshold.value
        )

    @cached_property
    def predicted(self) -> Array:
        scored = self.scored
        if self.threshold is None or scored.positive is None:
            assert scored.probabilities is not None
            return scored.probabilities.argmax(axis=1)
        cuts = self._cuts_from_other_rows(self.threshold) if self.is_by_rule else self.cut
        flagged = scored.scores() >= cuts
        return (flagged if scored.positive else ~flagged).astype(np.int8)

    def _cuts_from_other_rows(self, threshold: Threshold) -> Array:
        """For each prediction, the value that the rule picks without seeing its fold."""
        folds, once = self._folds, self._folds.once
        part_of_row = np.zeros(folds.count, int)
        if len(folds) > folds.repeats:
            part_of_row[folds.rows[once]] = folds.fold_of[once] % (2 * _THRESHOLD_PARTS)
        else:
            random = np.random.default_rng(0)
            part_of_row[folds.rows[once]] = dealt(self._truth[once], _THRESHOLD_PARTS, random)
        part, scores = part_of_row[folds.rows], self.scored.scores()
        order = np.argsort(-scores)
        positive, scores = (self._truth == self.scored.positive)[order], scores[order]
        others = (part[order] != index for index in range(part.max() + 1))
        sweeps = (Sweep.of_sorted(positive[kept], scores[kept]) for kept in others)
        whole = self.scored.sweep()
        return np.array([threshold.choose(sweep, whole) for sweep in sweeps])[part]

    @cached_property
    def confusion(self) -> Array:
        """Rows are actual classes. With repeats, the mean per repeat."""
        return self.weighted_confusion(None) / self._folds.repeats

    def weighted_confusion(self, weights: Array | None) -> Array:
        return cross_count(self._truth, self.predicted, (self.scored.classes,) * 2, weights)

    @property
    def counts(self) -> Counts:
        return Counts.of(self.confusion, self.scored.positive)

    @cached_property
    def _fold_counts(self) -> Counts:
        fold, shape = self._folds.fold_of, (len(self._folds), self.scored.classes)
        right = cross_count(fold, self._truth, shape, self._truth == self.predicted)
        actual, predicted = (
            cross_count(fold, each, shape) for each in (self._truth, self.predicted)
        )
        return Counts(right, actual.astype(float), predicted.astype(float), self.scored.positive)

    def value(self, metric: Metric) -> float:
        """NaN where the score is undefined."""
        if metric.of_counts:
            return float(metric.of_counts(self.counts))
        if metric is AUC:
            return self.scored.auc
        return float(self.scored.losses(metric).mean())

    def fold_values(self, metric: Metric) -> Array:
        if metric.of_counts:
            return metric.of_counts(self._fold_counts)
        if metric is AUC:
            return self.scored.fold_aucs
        return ratio(
            np.bincount(self._folds.fold_of, self.scored.losses(metric)), self._folds.sizes
        )

    def weighted_value(self, metric: Metric, weights: Array) -> float:
        if metric.of_counts:
            counts = Counts.of(self.weighted_confusion(weights), self.scored.positive)
            return float(metric.of_counts(counts))
        if metric is AUC:
            return self.scored.weighted_auc(weights)
        return float(ratio(self.scored.losses(metric) @ weights, weights.sum()))

    @property
    def has_too_few_rows(self) -> bool:
        single = len(self._folds) == 1 and self.result.source == "fitted"
        return single and self.scored.tested.min() < FEWEST_TEST_ROWS

    def interval(self, metric: Metric) -> Interval | None:
        """The 95% interval, where an honest one can be given."""
        value, scored = self.value(metric), self.scored
        if (
            not metric.has_interval
            or self.is_baseline
            or self.has_too_few_rows
            or math.isnan(value)
        ):
            return None
        single = scored.is_fixed or len(self._folds) == 1
        estimate = (
            None if single else corrected_t(self.fold_values(metric), self._folds.test_to_train)
        )
        if metric.trials is None:
            if single:
                estimate = Estimate(value, scored.delong_error)
            if estimate is None:
                return None
            # With few rows the spread of scores is itself luck, and every fold may score 1.0.
            fewest = int(scored.tested[scored.tested > 0].min())
            shaky = estimate.error < 1e-9 or (fewest < _FEW_FOR_AUC and not scored.is_fixed)
            floor = (value, value)
            if shaky:
                each = fewest if scored.positive is not None else int(scored.tested.sum()) // 2
                floor = newcombe(value, each, int(scored.tested.sum()) - each)
        else:
            rows = float(metric.trials(Counts.of(np.diag(self.scored.tested), scored.positive)))
            floor = wilson(value, rows)
            if estimate is None:
                return floor if single else None
        low, high = Estimate(value, estimate.error, estimate.freedom).interval
        return max(0.0, min(low, floor[0])), min(1.0, max(high, floor[1]))

    def why_no_interval(self) -> str:
        if self.is_baseline:
            return "The baseline is a fixed mark, and needs no interval."
        if self.has_too_few_rows:
            return f"Too few rows: one hold-out needs {FEWEST_TEST_ROWS} test rows of each class."
        if self.scored.is_pooled:
            return "A pooled AUC has no honest interval. Use repeated k-fold."
        return "Too few folds define this score."

    def plain_value(self, metric: Metric) -> float:
        """At the default threshold, as training scores are."""
        return (Evaluation(self.scored, None) if self.chosen else self).value(metric)

    def training_value(self, key: str) -> float:
        """The mean training 'accuracy' or 'auc' of the folds' models."""
        values = [getattr(fold, f"train_{key}") for fold in self.result.facts]
        known = [value for value in values if value is not None]
        return float(np.mean(known)) if known else math.nan
