"""One result's scores, given the class that each of its predictions gets."""

from functools import cached_property

import numpy as np

from engine.common.arrays import Array, cross_count, ratio
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.metrics import AUC, Counts, Metric


class ConfusionMetrics:
    def __init__(self, scored: ScoreMetrics, cuts: float | Array | None) -> None:
        """`cuts` is one threshold, one for each prediction, or None for the likeliest class."""
        self.scored = scored
        self._cuts = cuts

    @cached_property
    def predicted(self) -> Array:
        scored = self.scored
        if self._cuts is None:
            assert scored.probabilities is not None
            return scored.probabilities.argmax(axis=1)
        flagged = scored.scores() >= self._cuts
        return (flagged if scored.positive else ~flagged).astype(np.int8)

    @cached_property
    def confusion(self) -> Array:
        """Rows are actual classes. With repeats, the mean per repeat."""
        return self.weighted_confusion(None) / self.scored.folds.repeats

    def weighted_confusion(self, weights: Array | None) -> Array:
        shape = (self.scored.classes, self.scored.classes)
        return cross_count(self.scored.y_true, self.predicted, shape, weights)

    @property
    def counts(self) -> Counts:
        return Counts.of(self.confusion, self.scored.positive)

    def _counts_by(self, part: Array, parts: int) -> tuple[Array, Array, Array]:
        y_true = self.scored.y_true
        shape = (parts, self.scored.classes)
        return (
            cross_count(part, y_true, shape, y_true == self.predicted),
            cross_count(part, y_true, shape).astype(float),
            cross_count(part, self.predicted, shape).astype(float),
        )

    @cached_property
    def _fold_counts(self) -> Counts:
        folds = self.scored.folds
        return Counts(*self._counts_by(folds.fold_of, len(folds)), self.scored.positive)

    @cached_property
    def _left_out_counts(self) -> Counts:
        units = self.scored.units
        right, actual, predicted = (
            each.sum(axis=0) - each for each in self._counts_by(units.block_of_test, units.blocks)
        )
        return Counts(right, actual, predicted, self.scored.positive)

    def value(self, metric: Metric) -> float:
        """NaN where the score is undefined."""
        if metric.of_counts:
            return float(metric.of_counts(self.counts))
        if metric is AUC:
            return self.scored.auc
        if metric.is_clinical:
            return self.scored.linearised(metric).value
        return float(self.scored.losses(metric).mean())

    def fold_values(self, metric: Metric) -> Array:
        if metric.of_counts:
            return metric.of_counts(self._fold_counts)
        if metric is AUC:
            return self.scored.fold_aucs
        folds = self.scored.folds
        return ratio(np.bincount(folds.fold_of, self.scored.losses(metric)), folds.sizes)

    def spread_over_folds(self, metric: Metric) -> Array:
        """The fold scores that intervals and tests rest on."""
        return self.scored.balanced_fold_aucs if metric is AUC else self.fold_values(metric)

    def left_out_values(self, metric: Metric) -> Array:
        """The score with each block of groups left out in turn."""
        if metric.of_counts:
            return metric.of_counts(self._left_out_counts)
        if metric is AUC:
            return self.scored.left_out_aucs
        block = self.scored.units.block_of_test
        losses = self.scored.losses(metric)
        return ratio(losses.sum() - np.bincount(block, losses), len(block) - np.bincount(block))

    def weighted_value(self, metric: Metric, weights: Array) -> float:
        if metric.of_counts:
            counts = Counts.of(self.weighted_confusion(weights), self.scored.positive)
            return float(metric.of_counts(counts))
        if metric is AUC:
            return self.scored.weighted_auc(weights)
        return float(ratio(self.scored.losses(metric) @ weights, weights.sum()))
