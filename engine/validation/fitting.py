"""Fits one fold, inside a worker: tuning and calibration see its training rows only."""

import time
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice, Classifier, Value
from engine.classifiers.model import Model, Training, fit_model
from engine.common.arrays import Array, defined_mean, draw_rows
from engine.common.errors import InputError
from engine.data.inputs import Inputs
from engine.metrics.auc import auc
from engine.validation.folds import Folds, divide
from engine.validation.plan import Scheme
from engine.validation.run import FoldFacts

INNER_FOLDS = 3
TRAINING_SCORE_ROWS = 2000
_CACHE_BYTES = 300_000_000
Tuned = tuple[tuple[str, Value], ...]


@dataclass(eq=False)
class Workload:
    """What every job of a run needs. It goes to each worker once."""

    inputs: Inputs
    truth: Array
    classes: int
    folds: Folds
    seed: int
    tune: bool = False
    calibrate: bool = False
    _trainings: dict[int, Training] = field(default_factory=dict)

    def training(self, rows: Array) -> Training:
        return Training(
            self.inputs.raw[rows], self.inputs.is_category, self.truth[rows], self.classes
        )

    def fold_training(self, fold: int) -> Training:
        """A fold's preparation, kept for its other classifiers while there is room."""
        if fold not in self._trainings:
            held = self._trainings
            while held and (len(held) > 50 or sum(t.nbytes for t in held.values()) > _CACHE_BYTES):
                held.popitem()  # The newest: folds come round in order, so the oldest is next.
            held[fold] = self.training(self.folds.train(fold))
        return self._trainings[fold]

    def seed_of(self, fold: int) -> int:
        return (self.seed + 7919 * fold) % 2**31


def fit_folds(work: Workload, choice: Choice, folds: range) -> list[tuple[Array, FoldFacts]]:
    results = []
    form = CLASSIFIERS[choice.classifier].form
    for fold in folds:
        training = work.fold_training(fold)
        training.prepared(form)
        start = time.perf_counter()
        model, tuned = fit_choice(
            work, choice, work.folds.train(fold), training, work.seed_of(fold)
        )
        probabilities = model.probabilities(work.inputs.raw[work.folds.test(fold)])
        seconds = time.perf_counter() - start
        accuracy, area = training_scores(model, training)
        results.append(
            (probabilities, FoldFacts(seconds, accuracy, None if np.isnan(area) else area, tuned))
        )
    return results


def training_scores(model: Model, training: Training) -> tuple[float, float]:
    rows = draw_rows(len(training.truth), TRAINING_SCORE_ROWS)
    return scores(training.truth[rows], model.of_prepared(training.prepared(model.form)[rows]))


def scores(truth: Array, probabilities: Array) -> tuple[float, float]:
    """Accuracy and AUC."""
    return float(np.mean(probabilities.argmax(axis=1) == truth)), auc(truth, probabilities)


def fit_choice(
    work: Workload, choice: Choice, rows: Array, training: Training, seed: int
) -> tuple[Model, Tuned]:
    """The model of these training rows, and the settings that tuning chose for it."""
    entry, settings = CLASSIFIERS[choice.classifier], dict(choice.settings)
    candidates = candidates_for(entry, settings) if work.tune else [()]
    inner = _inner_folds(work, rows, seed) if len(candidates) > 1 or work.calibrate else None
    if inner is None:
        return fit_model(entry, settings, training, seed), ()
    merits, held_out = np.zeros((len(candidates), len(inner))), [[] for _ in candidates]  # type: ignore[var-annotated]
    for fold in range(len(inner)):
        part, test = work.training(rows[inner.train(fold)]), rows[inner.test(fold)]
        for index, tuned in enumerate(candidates):
            model = fit_model(entry, settings | dict(tuned), part, seed)
            probabilities = model.probabilities(work.inputs.raw[test])
            merits[index, fold] = auc(work.truth[test], probabilities)
            held_out[index] += [probabilities] if work.calibrate else []
    best = int(np.argmax(np.nan_to_num(defined_mean(merits, 1))))
    model = fit_model(entry, settings | dict(candidates[best]), training, seed)
    if work.calibrate:
        from engine.classifiers.calibration import learn_calibration, log_scores

        logs = log_scores(np.vstack(held_out[best]))
        model = replace(model, calibration=learn_calibration(logs, work.truth[rows[inner.rows]]))
    return model, candidates[best]


def candidates_for(entry: Classifier, fixed: dict[str, Value]) -> list[Tuned]:
    """Every combination that tuning tries. A setting that the user changed stays as it is."""
    free = [setting for setting in entry.settings if setting.search and setting.key not in fixed]
    return list(product(*([(setting.key, value) for value in setting.search] for setting in free)))


def _inner_folds(work: Workload, rows: Array, seed: int) -> Folds | None:
    """Folds within the training rows, honouring the same groups or time order. None if too few."""
    outer = work.folds
    groups = None if outer.groups is None else outer.groups[rows]
    moments = None if outer.moments is None else outer.moments[rows]
    for count in (INNER_FOLDS, 2):
        try:
            return divide(Scheme(folds=count), work.truth[rows], seed, groups, moments)
        except InputError:
            continue
    return None
