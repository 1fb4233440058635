"""The catalogue of scores.

A new score is one entry, with its function and its kind of interval. The results table, its
tooltips, the JSON, the workbook and the choice of ranking all follow from the entries.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from engine.common import words
from engine.common.arrays import Array, defined_mean, ratio
from engine.stats import scores
from engine.stats.sample import Sample
from engine.stats.scores import Score, ScoredSample

# How a score's 95% interval is made. engine/evaluation/intervals.py has a function for each.
IntervalKind = Literal[
    "rate",  # Successes over trials, which the entry's `rate` gives.
    "auc",
    "positive ratio",  # The likelihood ratio of a flag,
    "negative ratio",  # and that of an all-clear.
    "share",  # Between 0 and 1, from each entry's influence.
    "wald",  # Unbounded, from the score's error and influence.
    "log wald",  # The same for a ratio, on the scale of its logarithm.
]
# How two results are compared on one test set of independent rows.
PairedTest = Literal["DeLong", "McNemar", "paired bootstrap"]


@dataclass(frozen=True)
class Counts:
    """Each class against the rest, from a confusion matrix (rows actual), or stacked by fold."""

    true_positives: Array
    actual: Array
    predicted: Array
    positive: int | None  # None: average over the classes.

    @classmethod
    def of(cls, confusion: Array, positive: int | None) -> "Counts":
        matrix = confusion.astype(float)
        return cls(matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0), positive)

    @property
    def total(self) -> Array:
        return self.actual.sum(-1)

    @property
    def others(self) -> Array:
        return self.total[..., None] - self.actual

    @property
    def true_negatives(self) -> Array:
        return self.others - self.predicted + self.true_positives

    def of_positive(self, per_class: Array) -> Array:
        """Return the positive class's value or, with many classes, all the values."""
        return per_class if self.positive is None else per_class[..., self.positive]

    def pick(self, per_class: Array) -> Any:
        """Return the positive class's value or, with many classes, the macro average."""
        if self.positive is None:
            return defined_mean(per_class, -1)
        return per_class[..., self.positive]


def _precision(counts: Counts) -> Any:
    each = ratio(counts.true_positives, counts.predicted)
    if counts.positive is None:  # Or never predicting a hard class would raise the mean.
        each = np.where(np.isnan(each) & (counts.actual > 0), 0, each)
    return counts.pick(each)


def _precision_rate(counts: Counts) -> tuple[Array, Array]:
    trials = counts.predicted
    if counts.positive is None:  # As in the mean, a class that is never predicted counts as 0.
        trials = np.where((trials == 0) & (counts.actual > 0), 1, trials)
    return counts.of_positive(counts.true_positives), counts.of_positive(trials)


def _all_clears(counts: Counts) -> Array:
    return counts.total[..., None] - counts.predicted


def _likelihood_ratio(counts: Counts, flagged: bool) -> Any:
    if counts.positive is None:
        return counts.total * np.nan
    found = counts.pick(ratio(counts.true_positives, counts.actual))
    cleared = counts.pick(ratio(counts.true_negatives, counts.others))
    return ratio(found, 1 - cleared) if flagged else ratio(1 - found, cleared)


def _mcc(counts: Counts) -> Any:
    """Return Matthews' correlation, in Gorodkin's form for any number of classes."""
    square = counts.total**2
    by_chance = (counts.actual * counts.predicted).sum(-1)
    agreement = counts.true_positives.sum(-1) * counts.total - by_chance
    spread = (square - (counts.predicted**2).sum(-1)) * (square - (counts.actual**2).sum(-1))
    return ratio(agreement, np.sqrt(np.maximum(spread, 0)))


def _log_loss(y_true: Array, probabilities: Array) -> Array:
    return -np.log(np.maximum(probabilities[np.arange(len(y_true)), y_true], 1e-15))


def _brier(y_true: Array, probabilities: Array) -> Array:
    own = probabilities[np.arange(len(y_true)), y_true]
    squares = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * own + 1
    return squares / 2 if probabilities.shape[1] == 2 else squares


@dataclass(frozen=True)
class Metric:
    """A score. Its function is `of_counts` if it depends on the threshold, else `of_scores`."""

    key: str
    name: str
    meaning: str
    show: Callable[[float], str] = words.decimal
    of_counts: Callable[[Counts], Any] | None = None
    of_scores: Callable[[ScoredSample], Score] | None = None
    interval: IntervalKind | None = None
    # A rate's successes and trials; by class, if it is a mean over classes.
    rate: Callable[[Counts], tuple[Array, Array]] | None = None
    is_loss: bool = False  # Lower is better, and it has no upper limit.
    # A clinical score is worked out only when asked for. Any other must give a value for each fold.
    is_clinical: bool = False
    brief: str = ""  # Its meaning in a few words, if the table of clinical scores lists it,
    clinical_name: str = ""  # and its name there, if that differs.
    undefined: str = "The rows tested do not define it."
    # The rest matters only for a score that can rank classifiers.
    can_rank: bool = False
    paired_test: PairedTest = "paired bootstrap"
    is_zero_if_undefined: bool = False  # In a comparison.
    rewards_guessing: bool = False  # Flagging rows at random scores more than the baseline does.

    def __post_init__(self) -> None:
        if self.interval == "rate" and self.rate is None:
            raise ValueError(f"The interval of {self.key} needs its `rate`.")
        if self.interval in ("share", "wald", "log wald") and self.of_scores is None:
            raise ValueError(f"The interval of {self.key} needs the influence of `of_scores`.")

    @property
    def sign(self) -> int:
        """1 where higher is better, and -1 for a loss."""
        return -1 if self.is_loss else 1

    @property
    def has_interval(self) -> bool:
        return self.interval is not None

    def of_probabilities(self, sample: Sample, probabilities: Array) -> float:
        """Score one set of rows, each given its likeliest class. Of two, the second is positive."""
        positive = 1 if sample.n_classes == 2 else None
        if self.of_counts:
            confusion = sample.confusion(probabilities.argmax(axis=1))
            return float(self.of_counts(Counts.of(confusion, positive)))
        assert self.of_scores is not None
        one_fold = np.zeros(len(sample), np.int32)
        return self.of_scores(ScoredSample(sample, probabilities, positive, one_fold)).value


_NEEDS_RISKS = "It needs two classes, and probabilities that vary and are sometimes wrong."
_ENTRIES = (
    Metric(
        "accuracy",
        "Accuracy",
        "The share of rows given the right class. Compare it with the baseline's.",
        words.percent,
        of_counts=lambda c: ratio(c.true_positives.sum(-1), c.total),
        interval="rate",
        rate=lambda c: (c.true_positives.sum(-1), c.total),
        can_rank=True,
        paired_test="McNemar",
    ),
    Metric(
        "auc",
        "AUC",
        "The chance that a positive row scores above a negative one: 0.5 is guessing, "
        "1 is perfect.",
        of_scores=scores.Auc,
        interval="auc",
        brief="0.5 is guessing, and 1 is perfect",
        undefined="The rows tested all belong to one class.",
        can_rank=True,
        paired_test="DeLong",
    ),
    Metric(
        "sensitivity",
        "Sensitivity",
        "The share of positive rows that are found. Also called recall.",
        words.percent,
        of_counts=lambda c: c.pick(ratio(c.true_positives, c.actual)),
        interval="rate",
        rate=lambda c: (c.of_positive(c.true_positives), c.of_positive(c.actual)),
        brief="Positive rows that are found",
        undefined="No positive row was tested.",
    ),
    Metric(
        "specificity",
        "Specificity",
        "The share of negative rows that are rightly cleared.",
        words.percent,
        of_counts=lambda c: c.pick(ratio(c.true_negatives, c.others)),
        interval="rate",
        rate=lambda c: (c.of_positive(c.true_negatives), c.of_positive(c.others)),
        brief="Negative rows that are cleared",
        undefined="No negative row was tested.",
    ),
    Metric(
        "precision",
        "Precision",
        "The share of flagged rows that really are positive: the positive predictive value.",
        words.percent,
        of_counts=_precision,
        interval="rate",
        rate=_precision_rate,
        brief="Flags that are right",
        clinical_name="PPV (precision)",
        undefined="No row was predicted to be in this class.",
    ),
    Metric(
        "f1",
        "F1",
        "Sensitivity and precision in one number, from 0 to 1 (their harmonic mean).",
        of_counts=lambda c: c.pick(ratio(2 * c.true_positives, c.actual + c.predicted)),
        can_rank=True,
        rewards_guessing=True,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "Accuracy as if every class were equally common.",
        words.percent,
        of_counts=lambda c: defined_mean(ratio(c.true_positives, c.actual), -1),
        can_rank=True,
    ),
    Metric(
        "mcc",
        "MCC",
        "Matthews' correlation of predicted with actual classes: 0 is guessing, 1 is perfect.",
        of_counts=_mcc,
        undefined="Every row was given the same class.",
        can_rank=True,
        is_zero_if_undefined=True,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "How far the probabilities are off, with confident mistakes costing most. Lower is better.",
        of_scores=partial(scores.MeanLoss, _log_loss),
        is_loss=True,
        undefined="This score is not a probability.",
        can_rank=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        of_scores=partial(scores.MeanLoss, _brier),
        is_loss=True,
        undefined="This score is not a probability.",
        can_rank=True,
    ),
    Metric(
        "npv",
        "NPV",
        "The share of cleared rows that really are negative: the negative predictive value.",
        words.percent,
        of_counts=lambda c: c.pick(ratio(c.true_negatives, _all_clears(c))),
        interval="rate",
        rate=lambda c: (c.of_positive(c.true_negatives), c.of_positive(_all_clears(c))),
        is_clinical=True,
        brief="All-clears that are right",
        undefined="No row was cleared.",
    ),
    Metric(
        "lr_positive",
        "LR+",
        "The positive likelihood ratio: what a flag multiplies the odds by. Over 10 is strong.",
        of_counts=partial(_likelihood_ratio, flagged=True),
        interval="positive ratio",
        is_clinical=True,
        brief="What a flag multiplies the odds by",
        undefined="It needs two classes, and at least one false alarm.",
    ),
    Metric(
        "lr_negative",
        "LR−",
        "The negative likelihood ratio: what an all-clear multiplies the odds by. Under 0.1 is "
        "strong.",
        of_counts=partial(_likelihood_ratio, flagged=False),
        interval="negative ratio",
        is_clinical=True,
        brief="What an all-clear multiplies the odds by",
        undefined="It needs two classes, and at least one row rightly cleared.",
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Precision, averaged over the positive rows as each is found. Guessing gives their share.",
        of_scores=scores.mean_average_precision,
        interval="share",
        is_clinical=True,
        brief="Precision, over all thresholds",
        undefined="No positive row was tested.",
    ),
    Metric(
        "calibration_slope",
        "Calibration slope",
        "1 is ideal. Under 1, the probabilities are too extreme; over 1, too timid. It and its "
        "interval are of the held-out predictions; the final model's own slope may differ.",
        of_scores=scores.calibration_slope,
        interval="wald",
        is_clinical=True,
        brief="Under 1, risks are too extreme",
        undefined=_NEEDS_RISKS,
    ),
    Metric(
        "calibration_intercept",
        "Calibration intercept",
        "0 is ideal. Under 0, the probabilities are too high overall; over 0, too low.",
        of_scores=scores.calibration_intercept,
        interval="wald",
        is_clinical=True,
        brief="Under 0, risks are too high overall",
        undefined=_NEEDS_RISKS,
    ),
    Metric(
        "observed_expected",
        "Observed/expected",
        "Positive rows, over the number that the probabilities add up to. 1 is ideal.",
        of_scores=scores.observed_expected,
        interval="log wald",
        is_clinical=True,
        brief="Cases seen, over cases predicted",
        undefined="It needs two classes, and probabilities.",
    ),
)
METRICS = {metric.key: metric for metric in _ENTRIES}
AUC, ACCURACY, LOG_LOSS = METRICS["auc"], METRICS["accuracy"], METRICS["log_loss"]
SENSITIVITY, SPECIFICITY = METRICS["sensitivity"], METRICS["specificity"]
