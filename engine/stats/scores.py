"""Predictions beside their Sample, and the scores of them that need no threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.common.arrays import Array, defined_mean, ratio
from engine.stats import calibration
from engine.stats.auc import SortedScores, delong_error
from engine.stats.calibration import LogisticFit, Risks
from engine.stats.curves import average_precision
from engine.stats.sample import Sample


@dataclass(eq=False)
class ScoredSample:
    sample: Sample
    predictions: Array  # A probability for each class or, of an existing score, its one value.
    positive: int | None  # None with more than two classes.
    fold_ids: Array  # The fold that tested each entry.
    direction: int = 1  # -1 for an existing score whose lower values mean positive.
    is_fixed: bool = False  # Nothing was learned from these rows.
    is_fold_mean: bool = False  # Its AUC is a mean over folds, and not pooled over them.
    is_said_to_be_probability: bool | None = None  # None leaves it to how the score behaves.

    @property
    def y_true(self) -> Array:
        return self.sample.y_true

    @cached_property
    def n_folds(self) -> int:
        return int(self.fold_ids.max()) + 1

    @property
    def ranked_classes(self) -> list[int]:
        """The classes that are each set against the rest."""
        return list(range(self.sample.n_classes)) if self.positive is None else [self.positive]

    def scores(self, code: int | None = None) -> Array:
        """Return one class's scores, by default the positive one's. Higher is likelier."""
        if self.predictions.ndim == 1:
            return self.direction * self.predictions
        return self.predictions[:, self.positive if code is None else code]

    @cached_property
    def is_probability(self) -> bool:
        """Whether its values are read as probabilities, which an existing score's may not be."""
        values = self.predictions
        if values.ndim == 2:
            return True
        if self.positive is None or not self.could_be_probability:
            return False
        if self.is_said_to_be_probability is not None:
            return self.is_said_to_be_probability
        once = self.sample.once
        risks = Risks(self.sample.one_vs_rest(self.positive).take(once), values[once])
        return risks.are_plausible

    @property
    def could_be_probability(self) -> bool:
        return bool(
            self.direction > 0 and 0 <= self.predictions.min() <= self.predictions.max() <= 1
        )

    @cached_property
    def probabilities(self) -> Array | None:
        values = self.predictions
        if values.ndim == 2:
            return values
        if not self.is_probability:
            return None
        return np.c_[1 - values, values] if self.positive else np.c_[values, 1 - values]

    def against_rest(self, code: int) -> "ScoredSample":
        """Return it with this class as the positive one, of however many."""
        return ScoredSample(self.sample, self.predictions, code, self.fold_ids)

    @cached_property
    def risks(self) -> Risks | None:
        """The positive class's risks, where there is one and the scores are probabilities."""
        if self.positive is None or not self.is_probability:
            return None
        return Risks(self.sample.one_vs_rest(self.positive), self.scores())


class Score:
    """A metric's value on some predictions, and what its intervals and tests are made from.

    A score that can rank classifiers is resampled by folds, blocks and draws. Any other gives its
    error, and the influence of each entry.
    """

    value: float  # NaN where it is undefined.
    error: float  # By its usual formula, as if every entry were independent.

    def influence(self) -> Array:
        """Return the value's derivative by each entry's weight."""
        raise NotImplementedError

    def influence_within(self, parts: Array) -> Array:
        """Return each entry's centred influence, where entries are only set against their part's.

        The parts are the repeats or the periods, and are numbered from 0.
        """
        raise NotImplementedError

    def by_fold(self) -> Array:
        raise NotImplementedError

    def spread_over_folds(self) -> Array:
        """Return the fold scores that intervals and tests rest on."""
        return self.by_fold()

    def left_out(self) -> Array:
        """Return the value with each of the sample's blocks left out in turn."""
        raise NotImplementedError

    def resampled(self, draws: Array) -> float:
        """Return the value where each entry is drawn so many times."""
        raise NotImplementedError


@dataclass(eq=False)
class Linearised(Score):
    """A score that is worked out once, on all the entries."""

    value: float
    error: float
    get_influence: Callable[[], Array]  # Called only by the intervals that need it.

    def influence(self) -> Array:
        return self.get_influence()


UNDEFINED = Linearised(math.nan, math.nan, partial(np.zeros, 0))


class MeanLoss(Score):
    """The mean of `loss(y_true, probabilities)`, which gives one value for each entry."""

    def __init__(self, loss: Callable[[Array, Array], Array], scored: ScoredSample) -> None:
        self._scored = scored
        self._sample = scored.sample
        if scored.probabilities is None:
            self._losses = np.full(len(scored.sample), np.nan)
        else:
            self._losses = loss(scored.y_true, scored.probabilities)
        self.value = self._sample.mean(self._losses)

    def influence_within(self, parts: Array) -> Array:
        return (self._losses - self.value) / self._sample.total

    def by_fold(self) -> Array:
        return self._sample.mean_by(self._scored.fold_ids, self._losses)

    def left_out(self) -> Array:
        sample, losses = self._sample, self._losses
        sizes = sample.sum_by(sample.block_ids)
        rest = sample.sum(losses) - sample.sum_by(sample.block_ids, losses)
        return ratio(rest, sizes.sum() - sizes)

    def resampled(self, draws: Array) -> float:
        return self._sample.mean(self._losses, draws)


class Auc(Score):
    """The area under the ROC curve; with many classes, the mean of each against the rest.

    Sorting is the costly step, so each sorted ranking is kept.
    """

    def __init__(self, scored: ScoredSample) -> None:
        self._scored = scored
        self._influence_within: tuple[Array, Array] | None = None
        # Pooled, repeats under a design all count, as in the curve. Otherwise a row has one.
        self._pooled_entries: Array | slice = slice(None)
        if not scored.sample.is_design_based and scored.n_folds > 1:
            self._pooled_entries = scored.sample.once
        # One for each ranked class.
        if scored.is_fold_mean:
            self.by_class = defined_mean(self._by_class_and_fold, 1)
        else:
            self.by_class = np.array([ranking.per_fold()[0] for ranking in self._pooled])
        self.value = float(defined_mean(self.by_class))

    @cached_property
    def _within_folds(self) -> list[SortedScores]:
        scored = self._scored
        return [
            SortedScores(scored.sample.one_vs_rest(code), scored.scores(code), scored.fold_ids)
            for code in scored.ranked_classes
        ]

    @cached_property
    def _pooled(self) -> list[SortedScores]:
        scored, entries = self._scored, self._pooled_entries
        return [
            SortedScores(
                scored.sample.one_vs_rest(code).take(entries), scored.scores(code)[entries]
            )
            for code in scored.ranked_classes
        ]

    @cached_property
    def _by_class_and_fold(self) -> Array:
        return np.array([ranking.per_fold() for ranking in self._within_folds])

    @cached_property
    def _influence(self) -> Array:
        return defined_mean(np.array([ranking.influence() for ranking in self._pooled]), 0)

    @cached_property
    def _left_out(self) -> Array:
        scored = self._scored
        aucs = np.array([ranking.left_out(scored.sample.block_ids) for ranking in self._pooled])
        if scored.positive is not None:
            return aucs[0]
        return defined_mean(np.where(np.isnan(aucs), self.by_class[:, None], aucs), 0)

    @cached_property
    def delong_error(self) -> float:
        return delong_error(self._influence, self._scored.sample.one_test(self._pooled_entries))

    def influence(self) -> Array:
        """Return DeLong's placements, for the pooled entries only. They are not centred."""
        return self._influence

    def influence_within(self, parts: Array) -> Array:
        if self._influence_within is None or not np.array_equal(self._influence_within[0], parts):
            scored, total = self._scored, np.zeros(len(parts))
            defined = np.flatnonzero(~np.isnan(self.by_class))
            for place in defined:
                code = scored.ranked_classes[place]
                if parts is scored.fold_ids:
                    ranking = self._within_folds[place]
                else:
                    sample = scored.sample.one_vs_rest(code)
                    ranking = SortedScores(sample, scored.scores(code), parts)
                total += ranking.centred_influence() / len(defined)
            self._influence_within = parts, total
        return self._influence_within[1]

    def by_fold(self) -> Array:
        return defined_mean(self._by_class_and_fold, 0)

    def spread_over_folds(self) -> Array:
        """Return fold scores that average to the macro AUC, though a rare class misses folds."""
        aucs = self._by_class_and_fold[:, ~np.isnan(self.by_fold())]
        means = defined_mean(aucs, 1)[:, None]
        stretch = ratio(aucs.shape[1], (~np.isnan(aucs)).sum(axis=1))[:, None]
        return defined_mean(means + np.nan_to_num(aucs - means) * stretch, 0)

    def left_out(self) -> Array:
        return self._left_out

    def resampled(self, draws: Array) -> float:
        if self._scored.is_fold_mean:
            pairs = [ranking.pairs(draws) for ranking in self._within_folds]
        else:
            pairs = [ranking.pairs(draws[self._pooled_entries]) for ranking in self._pooled]
        aucs = [ratio(concordant.sum(), total.sum()) for concordant, total in pairs]
        return float(defined_mean(np.array(aucs)))


def mean_average_precision(scored: ScoredSample) -> Score:
    """Return the mean over the ranked classes, less any that was never tested."""
    sample = scored.sample
    # Repeats add nothing to what is known of a fixed score.
    is_repeated = scored.is_fixed and sample.n_rows < len(sample)
    entries = sample.once if is_repeated else slice(None)
    counted = sample.one_test(entries)
    values, total = [], np.zeros(len(counted), np.float32)
    for code in scored.ranked_classes:
        value, influence = average_precision(
            counted.one_vs_rest(code), scored.scores(code)[entries]
        )
        if not math.isnan(value):
            values.append(value)
            total += influence
    if not values:
        return UNDEFINED
    total /= len(values)
    influence = np.zeros(len(sample), float if is_repeated else np.float32)
    influence[entries] = total
    return Linearised(float(np.mean(values)), float(np.linalg.norm(total)), influence.copy)


def calibration_slope(scored: ScoredSample) -> Score:
    """Return b of the logistic regression logit P(positive) = a + b · logit(risk)."""
    risks = scored.risks
    if risks is None or not risks.line.has_converged:
        return UNDEFINED
    fit, influence = risks.line, partial(_influence_on_slope, risks)
    return Linearised(float(fit.weights[1]), math.sqrt(fit.covariance[1, 1]), influence)


def _influence_on_slope(risks: Risks) -> Array:
    design = calibration.line_design(calibration.logit(risks.y_prob))
    residuals = risks.hits - calibration.expit(design @ risks.line.weights)
    return residuals * (design @ risks.line.covariance[1])


def calibration_intercept(scored: ScoredSample) -> Score:
    """Return a of the logistic regression logit P(positive) = a + logit(risk)."""
    risks = scored.risks
    if risks is None:
        return UNDEFINED
    fit = calibration.fit_intercept(risks.points)
    if not fit.has_converged:
        return UNDEFINED
    influence = partial(_influence_on_intercept, risks, fit)
    return Linearised(float(fit.weights[0]), math.sqrt(fit.covariance[0, 0]), influence)


def _influence_on_intercept(risks: Risks, fit: LogisticFit) -> Array:
    fitted = calibration.expit(calibration.logit(risks.y_prob) + fit.weights[0])
    return (risks.hits - fitted) * fit.covariance[0, 0]


def observed_expected(scored: ScoredSample) -> Score:
    """Return O/E, the positive rows over the sum of the risks, with O's binomial error."""
    risks, sample = scored.risks, scored.sample
    if risks is None:
        return UNDEFINED
    observed, expected = sample.sum(risks.hits), sample.sum(risks.y_prob)
    if sample.follow_up and expected:  # A censored row's predicted risk is known, so it counts.
        expected = sample.total * sample.follow_up.mean(risks.y_prob)
    if not expected:
        return UNDEFINED
    value = observed / expected
    error = math.sqrt(observed * (1 - sample.mean(risks.hits))) / expected
    return Linearised(value, error, partial(_influence_on_ratio, risks, value, expected))


def _influence_on_ratio(risks: Risks, value: float, expected: float) -> Array:
    return (risks.hits - value * risks.y_prob) / expected
