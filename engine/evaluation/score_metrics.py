"""What follows from one result's scores alone, whatever the threshold."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, cross_count, defined_mean, ratio
from engine.evaluation.risks import UNDEFINED, Linearised, Risks, mean_average_precision
from engine.stats.auc import Ranking, delong_error, left_out_aucs
from engine.stats.curves import ThresholdCounts
from engine.stats.metrics import Metric
from engine.stats.units import Units
from engine.validation.design import TestDesign
from engine.validation.run import Result


class ScoreMetrics:
    """Sorting is the costly step, so it is done once here and kept."""

    def __init__(self, test_design: TestDesign, result: Result, positive: int | None) -> None:
        assert result.predictions is not None
        self.test_design = test_design
        self.result = result
        self.positive = positive
        self.y_true = test_design.y_true
        self.folds = test_design.folds
        self.classes = test_design.classes
        self._predictions = result.predictions
        self._sweep: tuple[int, ThresholdCounts] | None = None
        self._losses: dict[str, Array] = {}

    def within(self, chosen: Array) -> "ScoreMetrics":
        """Some of the predictions, as one test of scores that are taken as given."""
        source = "score" if self.result.source == "score" else "model"
        result = replace(self.result, source=source, predictions=self._predictions[chosen])  # type: ignore[arg-type]
        return ScoreMetrics(self.test_design.within(chosen), result, self.positive)

    @cached_property
    def prior_adjusted(self) -> "ScoreMetrics":
        """As if every fold had learned from the same class shares.

        Where groups keep folds from being stratified, a fold rich in one class is scored by a
        model that saw less of it, which pulls pooled scores down. This shows by how much.
        """
        tested = cross_count(self.folds.fold_of, self.y_true, (len(self.folds), self.classes))
        shift = (self.tested + 0.5) / (np.maximum(self.tested - tested, 0) + 0.5)
        moved = self._predictions * shift[self.folds.fold_of]
        moved /= moved.sum(axis=1, keepdims=True)
        return ScoreMetrics(
            self.test_design, replace(self.result, predictions=moved), self.positive
        )

    @property
    def units(self) -> Units:
        return self.test_design.units

    @property
    def tested(self) -> Array:
        """How many different rows of each class were tested."""
        return self.units.rows_per_class

    @property
    def is_fixed(self) -> bool:
        """Nothing was learned from these rows."""
        return self.result.source in ("score", "model")

    @property
    def goes_by_folds(self) -> bool:
        """Whether its intervals come from the spread between folds.

        An existing score needs no folds, but in time order it is judged period by period, as
        the classifiers are.
        """
        if len(self.folds) == 1 or not self.units.are_rows:
            return False
        return not self.is_fixed or self.folds.in_time_order

    @property
    def is_fold_mean(self) -> bool:
        """Whether its AUC is a mean over folds, and not that of all predictions together."""
        return self.goes_by_folds and not self.test_design.has_only_pure_folds

    @property
    def direction(self) -> int:
        """Scores are kept so that higher means positive; this turns one back for display."""
        return -1 if self.result.score and self.result.score.lower_is_positive else 1

    @cached_property
    def is_probability(self) -> bool:
        values = self._predictions
        if values.ndim == 2:
            return True
        return bool(self.direction > 0 and 0 <= values.min() <= values.max() <= 1)

    @cached_property
    def score_range(self) -> tuple[float, float]:
        """As the user knows the scores."""
        if self.is_probability:
            return 0.0, 1.0
        low, high = float(self._predictions.min()), float(self._predictions.max())
        return low, high if high > low else low + 1

    @cached_property
    def probabilities(self) -> Array | None:
        values = self._predictions
        if values.ndim == 2:
            return values
        if not self.is_probability:
            return None
        return np.c_[1 - values, values] if self.positive else np.c_[values, 1 - values]

    def scores(self, code: int | None = None) -> Array:
        """For one class; by default the positive one."""
        if self._predictions.ndim == 1:
            return self.direction * self._predictions
        return self._predictions[:, self.positive if code is None else code]

    def sweep(self, code: int | None = None) -> ThresholdCounts:
        code = (self.positive or 0) if code is None else code
        kept = self._sweep  # Only the latest: a hundred classes' sweeps would fill the memory.
        if kept is None or kept[0] != code:
            counted = self.folds.once if self.is_fixed else slice(None)
            sweep = ThresholdCounts.of(self.y_true[counted] == code, self.scores(code)[counted])
            kept = self._sweep = code, sweep
        return kept[1]

    @cached_property
    def macro_roc(self) -> tuple[Array, Array]:
        """The mean of the classes' curves against the rest."""
        rates = np.unique(np.r_[np.linspace(0, 1, 201), np.geomspace(1e-4, 0.05, 60)])
        codes = np.flatnonzero(self.tested).tolist()
        found = np.mean([self.sweep(code).sensitivity_at(rates) for code in codes], axis=0)
        return np.r_[0, rates], np.r_[0, found]

    def losses(self, metric: Metric) -> Array:
        if self.probabilities is None or metric.of_rows is None:
            return np.full(len(self.y_true), np.nan)
        if metric.key not in self._losses:
            self._losses[metric.key] = metric.of_rows(self.y_true, self.probabilities)
        return self._losses[metric.key]

    @cached_property
    def risks(self) -> Risks | None:
        """Of the positive class, where there is one and the scores are probabilities."""
        if self.positive is None or not self.is_probability:
            return None
        return Risks(self.y_true == self.positive, self.scores())

    @cached_property
    def _average_precision(self) -> Linearised:
        scores = {code: self.scores(code) for code in self.ranked_classes}
        if not self.is_fixed or len(self.folds.once) == len(self.y_true):
            return mean_average_precision(self.y_true, scores)
        once = self.folds.once  # Repeats add nothing to what is known of a fixed score.
        own = mean_average_precision(self.y_true[once], {c: s[once] for c, s in scores.items()})
        influence = np.zeros(len(self.y_true))
        influence[once] = own.influence() if own is not UNDEFINED else 0
        return replace(own, influence=influence.copy)

    def linearised(self, metric: Metric) -> Linearised:
        """Average precision, or one of the calibration scores."""
        if metric.key == "average_precision":
            return self._average_precision
        if self.risks is None:
            return UNDEFINED
        if metric.key == "observed_expected":
            return self.risks.observed_expected
        return self.risks.slope if metric.key == "calibration_slope" else self.risks.intercept

    @property
    def ranked_classes(self) -> list[int]:
        return list(range(self.classes)) if self.positive is None else [self.positive]

    @cached_property
    def _within_folds(self) -> list[Ranking]:
        fold = self.folds.fold_of
        return [Ranking(self.y_true == c, self.scores(c), fold) for c in self.ranked_classes]

    @property
    def _pooled_tests(self) -> Array | slice:
        """Repeats under groups all count, as they do in the curve. Otherwise each row does once."""
        return self.folds.once if self.units.are_rows and len(self.folds) > 1 else slice(None)

    @cached_property
    def _pooled(self) -> list[Ranking]:
        chosen = self._pooled_tests
        y_true = self.y_true[chosen]
        return [Ranking(y_true == c, self.scores(c)[chosen]) for c in self.ranked_classes]

    @cached_property
    def _class_fold_aucs(self) -> Array:
        return np.array([ranking.per_fold() for ranking in self._within_folds])

    @cached_property
    def fold_aucs(self) -> Array:
        return defined_mean(self._class_fold_aucs, 0)

    @cached_property
    def balanced_fold_aucs(self) -> Array:
        """Fold scores whose mean is the mean over classes, though a rare class misses folds."""
        aucs = self._class_fold_aucs[:, ~np.isnan(self.fold_aucs)]
        means = defined_mean(aucs, 1)[:, None]
        stretch = ratio(aucs.shape[1], (~np.isnan(aucs)).sum(axis=1))[:, None]
        return defined_mean(means + np.nan_to_num(aucs - means) * stretch, 0)

    @cached_property
    def class_aucs(self) -> Array:
        """One per class against the rest; with two classes, just the positive one's."""
        if self.is_fold_mean:
            return defined_mean(self._class_fold_aucs, 1)
        return np.array([ranking.per_fold()[0] for ranking in self._pooled])

    @cached_property
    def auc(self) -> float:
        return float(defined_mean(self.class_aucs))

    @cached_property
    def left_out_aucs(self) -> Array:
        """With each block of groups left out in turn."""
        block = self.units.block_of_test
        each = np.array(
            [
                left_out_aucs(ranking, self.y_true == code, self.scores(code), block)
                for code, ranking in zip(self.ranked_classes, self._pooled, strict=True)
            ]
        )
        if self.positive is not None:
            return each[0]
        return defined_mean(np.where(np.isnan(each), self.class_aucs[:, None], each), 0)

    @cached_property
    def influence(self) -> Array:
        """For DeLong's variance, over each tested row once."""
        return defined_mean(np.array([ranking.influence() for ranking in self._pooled]), 0)

    @cached_property
    def delong_error(self) -> float:
        return delong_error(self.influence, self.y_true[self._pooled_tests])

    def weighted_auc(self, weights: Array) -> float:
        if self.is_fold_mean:
            pairs = [ranking.pairs(weights) for ranking in self._within_folds]
        else:
            pairs = [ranking.pairs(weights[self._pooled_tests]) for ranking in self._pooled]
        each = [ratio(good.sum(), both.sum()) for good, both in pairs]
        return float(defined_mean(np.array(each)))
