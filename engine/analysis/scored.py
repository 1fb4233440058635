"""What follows from one result's scores alone, whatever the threshold."""

from functools import cached_property

import numpy as np

from engine.common.arrays import Array, defined_mean, ratio
from engine.metrics.auc import Ranking, delong_error
from engine.metrics.catalogue import Metric
from engine.metrics.curves import Sweep
from engine.validation.run import Result, Run


class Scored:
    """Sorting is the costly step, so it is done once here and kept."""

    def __init__(self, run: Run, result: Result, positive: int | None) -> None:
        assert result.predictions is not None
        self.result, self.positive = result, positive
        self.truth, self.folds = run.truth, run.folds
        self.classes = len(run.problem.classes)
        self._predictions = result.predictions
        self._sweep: tuple[int, Sweep] | None = None
        self._losses: dict[str, Array] = {}

    @property
    def is_fixed(self) -> bool:
        """Nothing was learned from these rows, so DeLong's and Wilson's methods hold."""
        return self.result.source in ("score", "model")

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
        return low, high + (low == high)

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

    def sweep(self, code: int | None = None) -> Sweep:
        code = (self.positive or 0) if code is None else code
        kept = self._sweep  # Only the latest: a hundred classes' sweeps would fill the memory.
        if kept is None or kept[0] != code:
            kept = self._sweep = code, Sweep.of(self.truth == code, self.scores(code))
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
            return np.full(len(self.truth), np.nan)
        if metric.key not in self._losses:
            self._losses[metric.key] = metric.of_rows(self.truth, self.probabilities)
        return self._losses[metric.key]

    @cached_property
    def tested(self) -> Array:
        """How many different rows of each class were tested."""
        return np.bincount(self.truth[self.folds.once], minlength=self.classes)

    @property
    def _ranked_classes(self) -> list[int]:
        return list(range(self.classes)) if self.positive is None else [self.positive]

    @cached_property
    def is_pooled(self) -> bool:
        """No fold holds two classes, as under leave-one-out, so no fold has an AUC of its own."""
        starts = self.folds.starts[:-1]
        mixed = np.minimum.reduceat(self.truth, starts) < np.maximum.reduceat(self.truth, starts)
        return len(self.folds) > 1 and not mixed.any()

    @cached_property
    def _within_folds(self) -> list[Ranking]:
        fold = self.folds.fold_of
        return [Ranking(self.truth == c, self.scores(c), fold) for c in self._ranked_classes]

    @cached_property
    def _over_rows(self) -> list[Ranking]:
        if len(self.folds) == 1:
            return self._within_folds
        once = self.folds.once
        return [Ranking(self.truth[once] == c, self.scores(c)[once]) for c in self._ranked_classes]

    @cached_property
    def _class_fold_aucs(self) -> Array:
        return np.array([ranking.per_fold() for ranking in self._within_folds])

    @cached_property
    def fold_aucs(self) -> Array:
        return defined_mean(self._class_fold_aucs, 0)

    @cached_property
    def class_aucs(self) -> Array:
        """One per class against the rest; with two classes, just the positive one's."""
        if self.is_fixed or self.is_pooled:
            return np.array([ranking.per_fold()[0] for ranking in self._over_rows])
        return defined_mean(self._class_fold_aucs, 1)

    @cached_property
    def auc(self) -> float:
        per_fold = not (self.is_fixed or self.is_pooled)
        return float(defined_mean(self.fold_aucs if per_fold else self.class_aucs))

    @cached_property
    def influence(self) -> Array:
        """For DeLong's variance, over each tested row once."""
        return defined_mean(np.array([ranking.influence() for ranking in self._over_rows]), 0)

    @cached_property
    def delong_error(self) -> float:
        return delong_error(self.influence, self.truth[self.folds.once])

    def weighted_auc(self, weights: Array) -> float:
        """Pairs are formed within folds only, since pooling folds biases the AUC."""
        if self.is_pooled:
            pairs = [ranking.pairs(weights[self.folds.once]) for ranking in self._over_rows]
        else:
            pairs = [ranking.pairs(weights) for ranking in self._within_folds]
        return float(
            defined_mean(np.array([ratio(good.sum(), both.sum()) for good, both in pairs]))
        )
