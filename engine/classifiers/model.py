"""A model: a fitted classifier with its preparation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.classifiers import builders
from engine.classifiers.entry import Classifier, Shape, Values
from engine.classifiers.preparation import Form, Preparation
from engine.common.arrays import Array, draw_rows
from engine.common.errors import InputError


class Training:
    """Training rows with their preparation, which every classifier fitted on them shares."""

    def __init__(self, raw: Array, is_category: Array, truth: Array, classes: int) -> None:
        self.truth = truth
        self.classes = classes
        self.preparation = Preparation.learn(raw, is_category, truth)
        self._raw = raw
        self._prepared: dict[Form, Array] = {}

    def prepared(self, form: Form) -> Array:
        if form not in self._prepared:
            self._prepared[form] = self.preparation.apply(self._raw, form)
        return self._prepared[form]

    @property
    def nbytes(self) -> int:
        return self._raw.nbytes + sum(each.nbytes for each in self._prepared.values())


@dataclass(frozen=True)
class Model:
    preparation: Preparation
    form: Form
    estimator: Any
    classes: int
    calibration: Array | None = None

    def probabilities(self, raw: Array) -> Array:
        """A column for every class, with zero for one that the training rows lacked."""
        return self.of_prepared(self.preparation.apply(raw, self.form))

    def of_prepared(self, prepared: Array) -> Array:
        result = np.zeros((len(prepared), self.classes))
        result[:, self.estimator.classes_] = self.estimator.predict_proba(prepared)
        if not np.isfinite(result).all():
            raise InputError("Its arithmetic broke down on these rows. Try more regularisation.")
        if self.calibration is not None:
            from engine.classifiers.calibration import calibrated, log_scores

            result = calibrated(log_scores(result), self.calibration)
        return result / result.sum(axis=1, keepdims=True)


def fit_model(entry: Classifier, changed: Values, training: Training, seed: int) -> Model:
    prepared, truth = training.prepared(entry.form), training.truth
    if 0 < (most := changed.get("most_rows", 0)) < len(truth):
        rows = draw_rows(len(truth), most, seed)
        prepared, truth = prepared[rows], truth[rows]
    counts = np.bincount(truth)
    counts = counts[counts > 0]
    categories = len(training.preparation.categories)
    shape = Shape(len(truth), prepared.shape[1], len(counts), categories, int(counts.min()))
    build = entry.build if len(counts) > 1 else builders.baseline
    estimator = build(entry.values(changed, shape), shape, seed).fit(prepared, truth)
    return Model(training.preparation, entry.form, estimator, training.classes)
