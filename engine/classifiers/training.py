"""Fits one classifier on training rows, whose encoding every classifier shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.classifiers.entry import Classifier, DataShape, FitTask, SettingValues
from engine.classifiers.inner_sample import draw_inner_sample
from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.model.encoding import Encoding, Features
from engine.model.model import FittedEstimator, Model
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Constant
from engine.model.terms import Chosen
from engine.stats.sample import Sample

_RELEVANCE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Training:
    """Some training rows, with the encoding that was learned from them."""

    classes: tuple[str, ...]
    sample: Sample
    encoding: Encoding
    features: Features
    rows: Array  # Of the columns that it was made from,
    names: tuple[str, ...]  # and their names.

    @classmethod
    def of(
        cls, columns: Sequence[Column], rows: Array, sample: Sample, classes: tuple[str, ...]
    ) -> "Training":
        names = tuple(column.name for column in columns)
        return cls(classes, sample, *Encoding.fit_transform(columns, rows, sample), rows, names)


def fit_model(entry: Classifier, changed: SettingValues, training: Training, seed: int) -> Model:
    X, sample = training.features.matrix(entry.form), training.sample
    most = changed.get("most_rows", 0)
    calibration = None
    if 0 < most < len(sample):
        rows, class_weights = draw_inner_sample(sample, most, seed)
        if class_weights is not None:  # By Bayes' rule, back to the classes' true shares.
            calibration = np.r_[1.0, np.log(class_weights)]
        X, sample = X[rows], sample.take(rows)
    counts = sample.class_counts
    learned = np.flatnonzero(counts)
    renumbered = (np.cumsum(counts > 0) - 1)[sample.y_true]
    sample = replace(sample, y_true=renumbered, n_classes=len(learned))
    shape = DataShape(
        rows=len(sample),
        columns=X.shape[1],
        classes=len(learned),
        numbers=len(training.encoding.preprocessor.numbers),
        rarest=int(counts[learned].min()),
    )
    predictor: Predictor = Constant(np.ones(1))
    if len(learned) > 1:
        task = FitTask(X, sample, shape, seed, training.encoding, training.names)
        predictor = _fit(entry, entry.values(changed, shape), task)
    member = FittedEstimator(entry.form, predictor, learned, calibration)
    return Model(training.classes, training.encoding, (member,))


def _fit(entry: Classifier, values: SettingValues, task: FitTask) -> Predictor:
    """Fit, on a very wide table with only the columns that say most of the class."""
    most = values.get("most_columns", 0)
    if not 0 < most < task.shape.columns:
        return entry.fit(task, values)
    drawn = draw_inner_sample(task.sample, _RELEVANCE_ROWS, task.seed).rows
    related = relevance(task.X[drawn], task.sample.take(drawn))
    chosen = Chosen(np.sort(np.argsort(-related, kind="stable")[:most]))
    numbers = int(np.count_nonzero(chosen.columns < task.shape.numbers))
    shape = replace(task.shape, columns=most, numbers=numbers)
    narrowed = replace(task, X=chosen.transform(task.X), shape=shape)
    return Expanded(chosen, entry.fit(narrowed, values))


def blended(models: Sequence[Model]) -> Model:
    """Return the mean of models that share their encoding."""
    return replace(models[0], members=tuple(each for model in models for each in model.members))


def rarity(class_totals: Array) -> float:
    """Return what to multiply a tolerance by: 1, or less where nearly all rows are of one class.

    The mean loss is then small from the start, and so are its real improvements.
    """
    return float(min(1.0, 10 * (1 - class_totals.max() / class_totals.sum())))


def relevance(X: Array, sample: Sample) -> Array:
    """Return η² for each column: the share of its variance that lies between the classes."""
    members = sample.weighed(np.eye(sample.y_true.max() + 1, dtype=X.dtype)[:, sample.y_true])
    centred = X - sample.weighed(X.T).sum(axis=1) / sample.total
    sizes = np.maximum(members.sum(axis=1), 1e-12)
    between = ((members @ centred) ** 2 / sizes[:, None]).sum(axis=0)
    return between / np.maximum(np.einsum("ji,ij->j", sample.weighed(centred.T), centred), 1e-12)
