"""Fits a classifier on all rows, and makes sure that it is like the models that were validated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.classifiers.entry import Choice
from engine.common.arrays import Array, draw_rows
from engine.common.errors import InputError
from engine.evaluation.evaluation import Evaluation
from engine.model.model import Model
from engine.model.parts import log_scores
from engine.stats.metrics import AUC
from engine.stats.sample import Sample
from engine.validation.fitting import Workload, fit_all_rows

_ATTEMPTS = 3
_ROWS_OF_ALL_CLASSES = 6000
_LEAST_SPREAD = 0.25  # Of the folds' own.
_LEAST_SIGNAL = 0.5  # Of their AUC's lead over chance.


@dataclass(frozen=True)
class FoldModels:
    """How the folds' models behaved on the rows that they were tested on."""

    spread: float
    auc: float

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self | None:
        """Return None without a clear signal, since a flat model is then as right as any."""
        interval, folds = evaluation.interval(AUC), evaluation.scored.folds
        if interval is None or interval[0] <= 0.5:
            return None
        by_fold = np.split(evaluation.scored.predictions, folds.starts[1:-1])
        return cls(float(np.median([_spread(each) for each in by_fold])), evaluation.value(AUC))

    def are_like(self, probabilities: Array, sample: Sample) -> bool:
        """Whether a model does about as much on rows that it learned from, where it may do more."""
        lead = AUC.of_probabilities(sample, probabilities) - 0.5
        is_flat = _spread(probabilities) < _LEAST_SPREAD * self.spread
        return not is_flat and not lead < _LEAST_SIGNAL * (self.auc - 0.5)


def _spread(probabilities: Array) -> float:
    """Return the standard deviation, over rows, of the centred logarithms of the chances."""
    scores = log_scores(probabilities)
    return float((scores - scores.mean(axis=1, keepdims=True)).std(axis=0).mean())


def fit_final_model(
    work: Workload,
    choice: Choice,
    calibration: Sequence[float],
    fold_models: FoldModels | None,
) -> Model:
    """Fit with the run's seed and, if that gives a model unlike the folds', with others."""
    for attempt in range(_ATTEMPTS):
        model = fit_all_rows(replace(work, seed=work.seed_of(attempt)), choice)
        if calibration:
            model = model.calibrated(np.array(calibration))
        rows = _rows_of_each_class(work.sample)
        if fold_models is None or fold_models.are_like(
            model.predict_proba(work.columns, rows), work.sample.take(rows)
        ):
            return model
    raise InputError(
        "Fitted on all rows, this classifier tells the classes apart far less than it did in "
        "validation, so it is not used. Select another classifier."
    )


def _rows_of_each_class(sample: Sample) -> Array:
    """Draw rows so that a rare class is seen in full."""
    most = _ROWS_OF_ALL_CLASSES // sample.n_classes
    by_class = (
        np.flatnonzero(sample.weighed(sample.y_true == code)) for code in range(sample.n_classes)
    )
    return np.concatenate([rows[draw_rows(len(rows), most)] for rows in by_class])
