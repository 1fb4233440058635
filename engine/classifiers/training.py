"""Fits one classifier on training rows, whose encoding every classifier shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.classifiers.entry import Classifier, DataShape, FitTask, SettingValues
from engine.classifiers.relevance import relevance
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.model.encoding import Encoding, Features
from engine.model.model import FittedEstimator, Model
from engine.model.parts import Expanded, Predictor
from engine.model.predictors.linear import Constant
from engine.model.terms import Chosen
from engine.stats.splits import Labels

_RELEVANCE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Training:
    classes: tuple[str, ...]
    labels: Labels
    encoding: Encoding
    features: Features

    @classmethod
    def of(
        cls, columns: Sequence[Column], rows: Array, labels: Labels, classes: tuple[str, ...]
    ) -> "Training":
        return cls(classes, labels, *Encoding.fit_transform(columns, rows, labels))


def fit_model(entry: Classifier, changed: SettingValues, training: Training, seed: int) -> Model:
    X, labels = training.features.matrix(entry.form), training.labels
    if 0 < (most := changed.get("most_rows", 0)) < len(labels):
        rows = draw_rows(len(labels), most, seed)
        X, labels = X[rows], labels.take(rows)
    counts = np.bincount(labels.y_true)
    learned = np.flatnonzero(counts)
    labels = replace(labels, y_true=(np.cumsum(counts > 0) - 1)[labels.y_true])
    shape = DataShape(
        rows=len(labels),
        columns=X.shape[1],
        classes=len(learned),
        numbers=len(training.encoding.preprocessor.numbers),
        rarest=int(counts[learned].min()),
    )
    predictor: Predictor = Constant(np.ones(1))
    if len(learned) > 1:
        predictor = _fit(entry, entry.values(changed, shape), FitTask(X, labels, shape, seed))
    return Model(
        training.classes, training.encoding, (FittedEstimator(entry.form, predictor, learned),)
    )


def _fit(entry: Classifier, values: SettingValues, task: FitTask) -> Predictor:
    """On a very wide table, with only the columns that say most of the class in these rows."""
    most = values.get("most_columns", 0)
    if not 0 < most < task.shape.columns:
        return entry.fit(task, values)
    sample = draw_rows(task.shape.rows, _RELEVANCE_ROWS, task.seed)
    related = relevance(task.X[sample], task.y_true[sample])
    chosen = Chosen(np.sort(np.argsort(-related, kind="stable")[:most]))
    numbers = int(np.count_nonzero(chosen.columns < task.shape.numbers))
    shape = replace(task.shape, columns=most, numbers=numbers)
    return Expanded(
        chosen, entry.fit(replace(task, X=chosen.transform(task.X), shape=shape), values)
    )


def blended(models: Sequence[Model]) -> Model:
    """The mean of models that share their encoding."""
    return replace(models[0], members=tuple(each for model in models for each in model.members))
