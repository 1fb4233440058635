"""One result at its threshold: the counts there, and what choosing it on these rows is worth."""

import math
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.clinical_intervals import clinical_bounds
from engine.evaluation.confusion_metrics import ConfusionMetrics
from engine.evaluation.intervals import FEWEST_TEST_ROWS, Bounds, bounds_of, has_too_few_rows
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.curves import ThresholdCounts
from engine.stats.intervals import Interval
from engine.stats.metrics import Metric
from engine.stats.thresholds import Threshold

_THRESHOLD_PARTS = 10


def _bounds_of(counted: ConfusionMetrics, metric: Metric) -> Bounds | None:
    if metric.rate or not metric.is_clinical:
        return bounds_of(counted, metric)
    if math.isnan(counted.value(metric)) or has_too_few_rows(counted.scored):
        return None
    return clinical_bounds(counted, metric)


class Evaluation(ConfusionMetrics):
    def __init__(self, scored: ScoreMetrics, chosen: Threshold | None) -> None:
        self.chosen = chosen
        self.result = scored.result
        self.key = scored.result.key
        self.is_baseline = scored.result.source == "baseline"
        # None where the likeliest class is simply taken: the baseline, and many classes.
        self.threshold: Threshold | None = None
        self.cut = math.nan  # The threshold's value, which a rule chooses from all held-out rows.
        if scored.positive is not None and not self.is_baseline:
            # A lab value has no natural 0.5.
            self.threshold = chosen or Threshold("fixed" if scored.is_probability else "youden")
            by_rule = self.threshold.rule != "fixed"
            self.cut = self.threshold.choose(scored.sweep()) if by_rule else self.threshold.value
        super().__init__(scored, self.cut if self.threshold else None)
        self._bounds: dict[str, Bounds | None] = {}

    @property
    def is_exploratory(self) -> bool:
        """Set by hand while looking at these very rows."""
        given = self.result.source == "model"
        return not given and self.threshold not in (None, Threshold()) and not self.is_by_rule

    @property
    def is_by_rule(self) -> bool:
        return self.threshold is not None and self.threshold.rule != "fixed"

    @property
    def flagged_share(self) -> float:
        return float(self.counts.pick(self.counts.predicted) / self.counts.total)

    @cached_property
    def cross_checked(self) -> ConfusionMetrics:
        """With each part of the rows cut where the rule would cut without seeing it."""
        if self.threshold is None or not self.is_by_rule:
            return self
        scored = self.scored
        part = self.parts()
        order = np.argsort(-scored.scores())
        positive = (scored.y_true == scored.positive)[order]
        scores = scored.scores()[order]
        cuts = []
        for index in range(part.max() + 1):
            others = part[order] != index
            sweep = ThresholdCounts.of_sorted(positive[others], scores[others])
            cuts.append(self.threshold.choose(sweep, scored.sweep()))
        return ConfusionMetrics(scored, np.array(cuts)[part])

    def parts(self) -> Array:
        """Whole folds, else whole groups, else rows dealt in a way that their order cannot sway."""
        scored, folds = self.scored, self.scored.folds
        once = folds.once
        if len(folds) > folds.repeats:
            parts = folds.fold_of[once] % (2 * _THRESHOLD_PARTS)
        elif not scored.units.are_rows:
            parts = scored.units.of_test[once] % _THRESHOLD_PARTS
        else:
            shuffled = np.random.default_rng(0).permutation(len(once))
            order = np.lexsort((scored.y_true[once], scored.scores()[once]))[shuffled]
            order = order[np.argsort(scored.y_true[once][order], kind="stable")]
            parts = np.argsort(order) % _THRESHOLD_PARTS
        part_of_row = np.zeros(folds.count, int)
        part_of_row[folds.rows[once]] = parts
        return part_of_row[folds.rows]

    @property
    def has_too_few_rows(self) -> bool:
        return has_too_few_rows(self.scored)

    @cached_property
    def _evened(self) -> ConfusionMetrics | None:
        if self.result.source != "fitted" or self.scored.folds.groups is None:
            return None
        return ConfusionMetrics(self.scored.prior_adjusted, self.cut if self.threshold else None)

    def bounds(self, metric: Metric) -> Bounds | None:
        """Wide enough also for a threshold chosen on other rows, and for evened folds."""
        if metric.key not in self._bounds:
            bounds = None if self.is_baseline else _bounds_of(self, metric)
            if bounds and metric.of_counts and self.is_by_rule:
                bounds = bounds.spanning(_bounds_of(self.cross_checked, metric))
            if bounds and self._evened:
                bounds = bounds.spanning(_bounds_of(self._evened, metric))
            self._bounds[metric.key] = bounds
        return self._bounds[metric.key]

    def interval(self, metric: Metric) -> Interval | None:
        """The 95% interval, where an honest one can be given."""
        bounds = self.bounds(metric)
        return None if bounds is None else (bounds.low, bounds.high)

    def why_no_interval(self) -> str:
        if self.is_baseline:
            return "The baseline is a fixed mark, and needs no interval."
        if self.has_too_few_rows:
            return f"Too few rows: one hold-out needs {FEWEST_TEST_ROWS} test rows of each class."
        if self.scored.test_design.has_only_pure_folds:
            return "A pooled AUC has no honest interval. Use repeated k-fold."
        if self.scored.folds.groups is not None:
            return "Too few groups define this score."
        return "Too few folds define this score."

    def plain_value(self, metric: Metric) -> float:
        """At the default threshold, as training scores are."""
        return (Evaluation(self.scored, None) if self.chosen else self).value(metric)

    def training_value(self, key: str) -> float:
        """The mean training 'accuracy' or 'auc' of the folds' models."""
        values = [getattr(fold, f"train_{key}") for fold in self.result.facts]
        known = [value for value in values if value is not None]
        return float(np.mean(known)) if known else math.nan
