"""One result at its threshold, with intervals that allow for how the threshold was chosen."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, defined_mean, ratio
from engine.evaluation.intervals import Bounds, bounds_of, has_too_few_rows
from engine.evaluation.score_metrics import ConfusionMetrics, ScoreMetrics
from engine.stats.curves import ThresholdCounts
from engine.stats.intervals import Interval
from engine.stats.metrics import AUC, METRICS, SENSITIVITY, SPECIFICITY, Metric
from engine.stats.thresholds import Threshold

CLASS_METRICS = (METRICS["precision"], SENSITIVITY, SPECIFICITY, METRICS["f1"], AUC)
_THRESHOLD_PARTS = 10


class Evaluation(ConfusionMetrics):
    def __init__(self, scored: ScoreMetrics, requested: Threshold | None) -> None:
        self.requested = requested
        self.result = scored.result
        self.key = scored.result.key
        self.is_baseline = scored.result.source == "baseline"
        # None where the likeliest class is simply taken: the baseline, and many classes.
        self.threshold: Threshold | None = None
        self.cut = math.nan  # The threshold's value, which a rule chooses from all held-out rows.
        if scored.positive is not None and not self.is_baseline:
            self.threshold = requested or self.starting_threshold(scored)
            self.cut = self.threshold.value
            if self.is_by_rule:
                self.cut = self.threshold.choose(scored.threshold_counts())
        super().__init__(scored, self.cut if self.threshold else None)
        self._bounds: dict[str, Bounds | None] = {}

    @staticmethod
    def starting_threshold(scored: ScoreMetrics) -> Threshold:
        """Return the threshold that applies until the user sets one."""
        if not scored.is_probability:  # A lab value has no natural 0.5.
            return Threshold("youden")
        by_class = scored.starting_thresholds
        if by_class and scored.positive is not None:
            return Threshold("fixed", by_class[scored.positive])
        return Threshold()

    @property
    def starts_at_class_share(self) -> bool:
        """Whether its threshold is the positive class's share, since one half finds too few."""
        is_untouched = self.threshold == self.starting_threshold(self.scored)
        is_untouched = is_untouched and not self.result.score
        return is_untouched and not self.is_by_rule and self.threshold != Threshold()

    @property
    def is_exploratory(self) -> bool:
        """Whether its threshold was set by hand while looking at these very rows."""
        # On a separate test, an existing score starts at the threshold that it was validated with.
        is_carried = self.result.score and self.cut in self.result.starting_thresholds
        is_saved = self.result.source == "model" or bool(is_carried)
        is_default = self.threshold in (None, Threshold()) or self.starts_at_class_share
        return not (is_saved or is_default or self.is_by_rule)

    @property
    def is_by_rule(self) -> bool:
        return self.threshold is not None and self.threshold.rule != "fixed"

    @property
    def flagged_share(self) -> float:
        return float(self.counts.pick(self.counts.predicted) / self.counts.total)

    @cached_property
    def cross_checked(self) -> ConfusionMetrics:
        """The scores with each part of the rows cut where the rule would cut without seeing it."""
        if self.threshold is None or not self.is_by_rule:
            return self
        scored = self.scored
        assert scored.positive is not None
        part = self.inner_fold_ids()
        order = np.argsort(-scored.scores())
        sample = self.sample.one_vs_rest(scored.positive).take(order)
        scores = scored.scores()[order]
        cuts = []
        for index in range(part.max() + 1):
            others = part[order] != index
            counts = ThresholdCounts.of_sorted(sample.take(others), scores[others])
            cuts.append(self.threshold.choose(counts, scored.threshold_counts()))
        return ConfusionMetrics(scored, np.array(cuts)[part])

    def inner_fold_ids(self) -> Array:
        """Part the entries by folds, else by groups, else so that the rows' order has no say."""
        scored, sample, folds = self.scored, self.sample, self.scored.folds
        once = sample.once
        if len(folds) > folds.repeats:
            parts = scored.fold_ids[once] % (2 * _THRESHOLD_PARTS)
        elif sample.is_grouped:
            parts = sample.unit_ids[once] % _THRESHOLD_PARTS
        else:
            shuffled = np.random.default_rng(0).permutation(len(once))
            order = np.lexsort((sample.y_true[once], scored.scores()[once]))[shuffled]
            order = order[np.argsort(sample.y_true[once][order], kind="stable")]
            parts = np.argsort(order) % _THRESHOLD_PARTS
        part_of_row = np.zeros(folds.count, int)
        part_of_row[folds.rows[once]] = parts
        return part_of_row[folds.rows]

    @property
    def has_too_few_rows(self) -> bool:
        return has_too_few_rows(self.scored)

    @cached_property
    def _prior_adjusted(self) -> ConfusionMetrics | None:
        if self.result.source != "fitted" or self.scored.folds.groups is None:
            return None
        return ConfusionMetrics(self.scored.prior_adjusted, self.cut if self.threshold else None)

    def bounds(self, metric: Metric) -> Bounds | None:
        """Return bounds that also span the cross-checked and the prior-adjusted scores' own."""
        if metric.key not in self._bounds:
            bounds = None if self.is_baseline else bounds_of(self, metric)
            if bounds and metric.of_counts and self.is_by_rule:
                bounds = bounds.spanning(bounds_of(self.cross_checked, metric))
            if bounds and self._prior_adjusted:
                bounds = bounds.spanning(bounds_of(self._prior_adjusted, metric))
            self._bounds[metric.key] = bounds
        return self._bounds[metric.key]

    def interval(self, metric: Metric) -> Interval | None:
        """Return the 95% interval, where an honest one can be given."""
        bounds = self.bounds(metric)
        return None if bounds is None else (bounds.low, bounds.high)

    def value_at_default_threshold(self, metric: Metric) -> float:
        """Return the score that is comparable with training scores."""
        usual = Threshold() if self.scored.is_probability else None
        return Evaluation(self.scored, usual).value(metric)


def scores_by_class(evaluation: Evaluation) -> tuple[Array, Array, Array]:
    """Return CLASS_METRICS for each class against the rest, and their macro and weighted means."""
    counts, n_classes = evaluation.counts, evaluation.sample.n_classes
    scores = np.empty((n_classes, len(CLASS_METRICS)))
    for column, metric in enumerate(CLASS_METRICS):
        if metric.of_counts:
            by_class = (replace(counts, positive=code) for code in range(n_classes))
            scores[:, column] = [metric.of_counts(each) for each in by_class]
        else:
            scores[:, column] = evaluation.scored.class_aucs
    averaged = scores.copy()
    # A class that is tested but never predicted has a precision of 0.
    averaged[np.isnan(scores[:, 0]) & (counts.actual > 0), 0] = 0
    support = ~np.isnan(averaged) * counts.actual[:, None]
    weighted = ratio(np.nansum(averaged * support, axis=0), support.sum(axis=0))
    return scores, defined_mean(averaged, 0), weighted
