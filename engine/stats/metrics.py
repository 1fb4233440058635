"""The scores. A new one is one entry in METRICS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.common import words
from engine.common.arrays import Array, defined_mean, ratio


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
        """With many classes, all of them."""
        return per_class if self.positive is None else per_class[..., self.positive]

    def pick(self, per_class: Array) -> Any:
        if self.positive is None:
            return defined_mean(per_class, -1)
        return per_class[..., self.positive]


def _precision(counts: Counts) -> Any:
    each = ratio(counts.true_positives, counts.predicted)
    if counts.positive is None:  # Or never predicting a hard class would raise the mean.
        each = np.where(np.isnan(each) & (counts.actual > 0), 0, each)
    return counts.pick(each)


def _flags(counts: Counts) -> tuple[Array, Array]:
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
    square = counts.total**2
    agreement = counts.true_positives.sum(-1) * counts.total - (
        counts.actual * counts.predicted
    ).sum(-1)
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
    """A score comes from counts, is a mean loss per row, or else rests on all the predictions."""

    key: str
    name: str
    meaning: str
    show: Callable[[float], str] = words.decimal
    of_counts: Callable[[Counts], Any] | None = None
    of_rows: Callable[[Array, Array], Array] | None = None
    # For a rate with an interval: its successes and its trials, by class if it is their mean.
    rate: Callable[[Counts], tuple[Array, Array]] | None = None
    can_rank: bool = False
    is_clinical: bool = False  # Worked out only when asked for, and never fold by fold.
    undefined: str = "The rows tested do not define it."

    @property
    def sign(self) -> int:
        """1 where higher is better, -1 for a loss."""
        return -1 if self.of_rows else 1

    @property
    def has_interval(self) -> bool:
        return self.rate is not None or self.key == "auc" or self.is_clinical


_NEEDS_RISKS = "It needs two classes, and probabilities that vary and are sometimes wrong."
_ENTRIES = (
    Metric(
        "accuracy",
        "Accuracy",
        "The share of rows given the right class. Compare it with the baseline's.",
        words.percent,
        lambda c: ratio(c.true_positives.sum(-1), c.total),
        rate=lambda c: (c.true_positives.sum(-1), c.total),
        can_rank=True,
    ),
    Metric(
        "auc",
        "AUC",
        "The chance that a positive row scores above a negative one: 0.5 is guessing, "
        "1 is perfect.",
        can_rank=True,
        undefined="The rows tested all belong to one class.",
    ),
    Metric(
        "sensitivity",
        "Sensitivity",
        "The share of positive rows that are found. Also called recall.",
        words.percent,
        lambda c: c.pick(ratio(c.true_positives, c.actual)),
        rate=lambda c: (c.of_positive(c.true_positives), c.of_positive(c.actual)),
        undefined="No positive row was tested.",
    ),
    Metric(
        "specificity",
        "Specificity",
        "The share of negative rows that are rightly cleared.",
        words.percent,
        lambda c: c.pick(ratio(c.true_negatives, c.others)),
        rate=lambda c: (c.of_positive(c.true_negatives), c.of_positive(c.others)),
        undefined="No negative row was tested.",
    ),
    Metric(
        "precision",
        "Precision",
        "The share of flagged rows that really are positive: the positive predictive value.",
        words.percent,
        _precision,
        rate=_flags,
        undefined="No row was predicted to be in this class.",
    ),
    Metric(
        "f1",
        "F1",
        "Sensitivity and precision in one number, from 0 to 1 (their harmonic mean).",
        of_counts=lambda c: c.pick(ratio(2 * c.true_positives, c.actual + c.predicted)),
        can_rank=True,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "Accuracy as if every class were equally common.",
        words.percent,
        lambda c: defined_mean(ratio(c.true_positives, c.actual), -1),
        can_rank=True,
    ),
    Metric(
        "mcc",
        "MCC",
        "Matthews' correlation of predicted with actual classes: 0 is guessing, 1 is perfect.",
        of_counts=_mcc,
        can_rank=True,
        undefined="Every row was given the same class.",
    ),
    Metric(
        "log_loss",
        "Log loss",
        "How far the probabilities are off, with confident mistakes costing most. Lower is better.",
        of_rows=_log_loss,
        can_rank=True,
        undefined="This score is not a probability.",
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        of_rows=_brier,
        can_rank=True,
        undefined="This score is not a probability.",
    ),
    Metric(
        "npv",
        "NPV",
        "The share of cleared rows that really are negative: the negative predictive value.",
        words.percent,
        lambda c: c.pick(ratio(c.true_negatives, _all_clears(c))),
        rate=lambda c: (c.of_positive(c.true_negatives), c.of_positive(_all_clears(c))),
        is_clinical=True,
        undefined="No row was cleared.",
    ),
    Metric(
        "lr_positive",
        "LR+",
        "The positive likelihood ratio: what a flag multiplies the odds by. Over 10 is strong.",
        of_counts=lambda c: _likelihood_ratio(c, True),
        is_clinical=True,
        undefined="It needs two classes, and at least one false alarm.",
    ),
    Metric(
        "lr_negative",
        "LR−",
        "The negative likelihood ratio: what an all-clear multiplies the odds by. Under 0.1 is "
        "strong.",
        of_counts=lambda c: _likelihood_ratio(c, False),
        is_clinical=True,
        undefined="It needs two classes, and at least one row rightly cleared.",
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Precision, averaged over the positive rows as each is found. Guessing gives their share.",
        is_clinical=True,
        undefined="No positive row was tested.",
    ),
    Metric(
        "calibration_slope",
        "Calibration slope",
        "1 is ideal. Under 1, the probabilities are too extreme; over 1, too timid.",
        is_clinical=True,
        undefined=_NEEDS_RISKS,
    ),
    Metric(
        "calibration_intercept",
        "Calibration intercept",
        "0 is ideal. Under 0, the probabilities are too high overall; over 0, too low.",
        is_clinical=True,
        undefined=_NEEDS_RISKS,
    ),
    Metric(
        "observed_expected",
        "Observed/expected",
        "Positive rows, over the number that the probabilities add up to. 1 is ideal.",
        is_clinical=True,
        undefined="It needs two classes, and probabilities.",
    ),
)
METRICS = {metric.key: metric for metric in _ENTRIES}
AUC, ACCURACY = METRICS["auc"], METRICS["accuracy"]
