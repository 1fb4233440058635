"""One result's scores: those that need no threshold, and those of its confusion matrix."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.stats.calibration import with_prior
from engine.stats.curves import ThresholdCounts
from engine.stats.metrics import AUC, Counts, Metric
from engine.stats.scores import Auc, Score, ScoredSample
from engine.validation.folds import TestDesign
from engine.validation.recalibration import starting_thresholds
from engine.validation.run import Result, Source

_STEP = 1e-3  # Of a row.


class ScoreMetrics(ScoredSample):
    """What follows from one result's predictions whatever the threshold. Each score is kept."""

    def __init__(
        self,
        test_design: TestDesign,
        result: Result,
        positive: int | None,
        class_factors: Array | None = None,
    ) -> None:
        """`class_factors` correct the chances of whatever learned from these rows' class shares."""
        predictions = result.predictions
        assert predictions is not None
        self._is_corrected = class_factors is not None and result.source in ("baseline", "fitted")
        if class_factors is not None and self._is_corrected:
            predictions = with_prior(predictions, class_factors)
        self.test_design = test_design
        self.result = result
        self.folds = folds = test_design.folds
        is_fixed = result.source in ("score", "model")
        # Whether its intervals allow for its being tested in folds. An existing score needs no
        # folds, but in time order it is judged period by period, as the classifiers are.
        if folds.in_time_order:
            self.goes_by_folds = len(folds) > 1 and not test_design.pure_folds.any()
        else:
            self.goes_by_folds = len(folds) > 1 and not (
                test_design.sample.is_design_based or is_fixed
            )
        super().__init__(
            test_design.sample,
            predictions,
            positive,
            folds.fold_of,
            direction=-1 if result.score and result.score.lower_is_positive else 1,
            is_fixed=is_fixed,
            is_fold_mean=self.goes_by_folds and not test_design.has_only_pure_folds,
            is_said_to_be_probability=result.score.is_probability if result.score else None,
        )
        self._scores: dict[str, Score] = {}
        self._latest_counts: tuple[int, ThresholdCounts] | None = None

    def score(self, metric: Metric) -> Score:
        assert metric.of_scores is not None
        if metric.key not in self._scores:
            self._scores[metric.key] = metric.of_scores(self)
        return self._scores[metric.key]

    @cached_property
    def starting_thresholds(self) -> tuple[float, ...]:
        if self._is_corrected:
            return starting_thresholds(self.predictions, self.sample)
        return self.result.starting_thresholds

    @cached_property
    def repeat_ids(self) -> Array:
        """The repeat that tested each entry."""
        return self.folds.repeat.astype(np.int16)[self.fold_ids]

    @property
    def auc_score(self) -> Auc:
        score = self.score(AUC)
        assert isinstance(score, Auc)
        return score

    @property
    def auc(self) -> float:
        return self.auc_score.value

    @property
    def class_aucs(self) -> Array:
        """Each class's AUC against the rest; with two classes, just the positive one's."""
        return self.auc_score.by_class

    def within(self, entries: Array) -> "ScoreMetrics":
        """Return some of the predictions, as one test of scores that are taken as given."""
        source: Source = "score" if self.result.source == "score" else "model"
        result = replace(self.result, source=source, predictions=self.predictions[entries])
        part = ScoreMetrics(self.test_design.within(entries), result, self.positive)
        part.is_said_to_be_probability = self.is_probability
        return part

    @cached_property
    def prior_adjusted(self) -> "ScoreMetrics":
        """The predictions as if every fold had learned from the same class shares.

        Where groups keep folds from being stratified, a fold rich in one class is scored by a
        model that saw less of it, which pulls pooled scores down. This shows by how much.
        """
        overall = self.sample.class_totals
        held_out = self.sample.counts_by(self.fold_ids, self.n_folds)
        shift = (overall + 0.5) / (np.maximum(overall - held_out, 0) + 0.5)
        result = replace(
            self.result, predictions=with_prior(self.predictions, shift[self.fold_ids])
        )
        return ScoreMetrics(self.test_design, result, self.positive)

    @cached_property
    def score_range(self) -> tuple[float, float]:
        """The lowest and highest score, in the user's own direction."""
        if self.is_probability:
            return 0.0, 1.0
        low, high = float(self.predictions.min()), float(self.predictions.max())
        return low, high if high > low else low + 1

    def threshold_counts(self, code: int | None = None) -> ThresholdCounts:
        """Return one class's counts at every threshold; by default, the positive one's."""
        if code is None:
            code = self.positive or 0
        # Only the latest is kept, since those of a hundred classes would fill the memory.
        latest = self._latest_counts
        if latest is None or latest[0] != code:
            entries = self.sample.once if self.is_fixed else slice(None)
            sample = self.sample.one_vs_rest(code).take(entries)
            counts = ThresholdCounts.of(sample, self.scores(code)[entries])
            latest = self._latest_counts = code, counts
        return latest[1]

    @cached_property
    def macro_roc(self) -> tuple[Array, Array]:
        """The mean of the classes' curves against the rest."""
        rates = np.unique(np.r_[np.linspace(0, 1, 201), np.geomspace(1e-4, 0.05, 60)])
        codes = np.flatnonzero(self.sample.class_counts).tolist()
        found = np.mean(
            [self.threshold_counts(code).sensitivity_at(rates) for code in codes], axis=0
        )
        return np.r_[0, rates], np.r_[0, found]


class ConfusionMetrics:
    """All of one result's scores, given the class that each of its predictions gets."""

    def __init__(self, scored: ScoreMetrics, cuts: float | Array | None) -> None:
        """Cut at one threshold, at one for each prediction, or with None by the likeliest class."""
        self.scored = scored
        self.sample = scored.sample
        self._cuts = cuts

    @cached_property
    def predicted(self) -> Array:
        scored = self.scored
        if self._cuts is None:
            assert scored.probabilities is not None
            return scored.probabilities.argmax(axis=1)
        is_flagged = scored.scores() >= self._cuts
        return (is_flagged if scored.positive else ~is_flagged).astype(np.int8)

    @cached_property
    def confusion(self) -> Array:
        """The confusion matrix, whose rows are actual classes. With repeats, it is their mean."""
        return self.sample.confusion(self.predicted) / self.scored.folds.repeats

    @property
    def counts(self) -> Counts:
        return Counts.of(self.confusion, self.scored.positive)

    def _counts_by(self, codes: Array, n_codes: int) -> tuple[Array, Array, Array]:
        sample = self.sample
        return (
            sample.counts_by(codes, n_codes, sample.y_true == self.predicted),
            sample.counts_by(codes, n_codes).astype(float),
            replace(sample, y_true=self.predicted).counts_by(codes, n_codes).astype(float),
        )

    @cached_property
    def fold_counts(self) -> Counts:
        scored = self.scored
        return Counts(*self._counts_by(scored.fold_ids, scored.n_folds), scored.positive)

    @cached_property
    def left_out_counts(self) -> Counts:
        by_block = self._counts_by(self.sample.block_ids, self.sample.n_blocks)
        right, actual, predicted = (counts.sum(axis=0) - counts for counts in by_block)
        return Counts(right, actual, predicted, self.scored.positive)

    def score(self, metric: Metric) -> Score:
        return _CountScore(self, metric) if metric.of_counts else self.scored.score(metric)

    def value(self, metric: Metric) -> float:
        """Return the score, or NaN where it is undefined."""
        return self.score(metric).value


class _CountScore(Score):
    """A function of the confusion matrix."""

    def __init__(self, metrics: ConfusionMetrics, metric: Metric) -> None:
        assert metric.of_counts is not None
        self._metrics = metrics
        self._of_counts = metric.of_counts
        self.value = float(metric.of_counts(metrics.counts))

    def influence_within(self, parts: Array) -> Array:
        """Differentiate the score numerically, by each cell of the confusion matrix."""
        metrics, n_classes = self._metrics, self._metrics.sample.n_classes
        counts, (actual, predicted) = metrics.counts, np.nonzero(metrics.confusion)
        step = _STEP * np.eye(n_classes)
        moved = Counts(
            counts.true_positives + step[actual] * (actual == predicted)[:, None],
            counts.actual + step[actual],
            counts.predicted + step[predicted],
            counts.positive,
        )
        slopes = np.zeros((n_classes, n_classes))
        slopes[actual, predicted] = np.nan_to_num(self._of_counts(moved) - self.value) / _STEP
        return slopes[metrics.sample.y_true, metrics.predicted] / metrics.scored.folds.repeats

    def by_fold(self) -> Array:
        return self._of_counts(self._metrics.fold_counts)

    def left_out(self) -> Array:
        return self._of_counts(self._metrics.left_out_counts)

    def resampled(self, draws: Array) -> float:
        metrics = self._metrics
        confusion = metrics.sample.confusion(metrics.predicted, draws)
        return float(self._of_counts(Counts.of(confusion, metrics.scored.positive)))
