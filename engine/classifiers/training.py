"""Fits one classifier on training rows, whose encoding every classifier shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.classifiers.blend import InnerAnswers, learn_mix
from engine.classifiers.entry import Classifier, DataShape, FitTask, SettingValues
from engine.classifiers.inner_folds import FEW_ROWS, InnerFolds, SelfTesting
from engine.classifiers.inner_sample import draw_inner_sample
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.model.encoding import Encoding, Features
from engine.model.model import FittedEstimator, Model
from engine.model.parts import Expanded, Predictor, calibrated, log_scores
from engine.model.predictors import Constant
from engine.model.preprocessor import MatrixFormat
from engine.model.terms import Chosen
from engine.stats.sample import Sample

_RELEVANCE_ROWS = 5000
_MOST_TESTED = 10_000  # Rows that a blend is weighed on.


@dataclass(frozen=True, eq=False)
class Training:
    """Some training rows, with the encoding that was learned from them."""

    classes: tuple[str, ...]
    sample: Sample
    encoding: Encoding
    features: Features
    rows: Array  # Of the columns that it was made from,
    names: tuple[str, ...]  # and their names.
    _inner_folds: dict[int, InnerFolds] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, columns: Sequence[Column], rows: Array, sample: Sample, classes: tuple[str, ...]
    ) -> "Training":
        names = tuple(column.name for column in columns)
        return cls(classes, sample, *Encoding.fit_transform(columns, rows, sample), rows, names)

    def inner_folds(self, seed: int) -> InnerFolds:
        if seed not in self._inner_folds:
            self._inner_folds[seed] = InnerFolds.of(self.sample, seed)
        return self._inner_folds[seed]

    def tested_matrix(self, form: MatrixFormat, inner: InnerFolds) -> Array:
        if form != "ranked":
            return self.features.matrix(form)[inner.tested]
        preprocessor = self.encoding.preprocessor
        return preprocessor.ranked_unseen(self.features.raw, self.sample, inner.splits)


class Member(NamedTuple):
    """A model as a blend needs it."""

    model: Model
    tested: Callable[[], InnerAnswers | None]

    def calibrated(self, calibration: Array) -> "Member":
        def tested() -> InnerAnswers | None:
            if (own := self.tested()) is None:
                return None
            return InnerAnswers(calibrated(log_scores(own.probabilities), calibration), own.sample)

        return Member(self.model.calibrated(calibration), tested)


def blended(members: Sequence[Member]) -> Model:
    if len(members) == 1:
        return members[0].model
    return learn_mix([each.tested() for each in members]).of_models([e.model for e in members])


def fit_model(entry: Classifier, changed: SettingValues, training: Training, seed: int) -> Model:
    return fit_member(entry, changed, training, seed).model


def fit_member(entry: Classifier, changed: SettingValues, training: Training, seed: int) -> Member:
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
    predict_tested = None
    if len(learned) > 1:
        task = FitTask(X, sample, shape, seed, training.encoding, training.names)
        if entry.tests_itself and (inner := training.inner_folds(seed)):
            task = replace(task, inner=inner, X_tested=training.tested_matrix(entry.form, inner))
        predictor, predict_tested = _fit(entry, entry.values(changed, shape), task)

    def tested() -> InnerAnswers | None:
        if predict_tested is None:
            return None
        rows = training.inner_folds(seed).tested
        drawn = draw_rows(len(rows), _MOST_TESTED)
        probabilities = np.zeros((len(drawn), len(counts)))
        probabilities[:, learned] = predict_tested()[drawn]
        return InnerAnswers(probabilities, training.sample.take(rows[drawn]))

    member = FittedEstimator(entry.form, predictor, learned, calibration)
    return Member(Model(training.classes, training.encoding, (member,)), tested)


def _fit(
    entry: Classifier, values: SettingValues, task: FitTask
) -> tuple[Predictor, Callable[[], Array] | None]:
    """Fit, on a very wide table with only the columns that say most of the class."""
    most, chosen = values.get("most_columns", 0), None
    if 0 < most < task.shape.columns:
        drawn = draw_inner_sample(task.sample, _RELEVANCE_ROWS, task.seed).rows
        related = relevance(task.X[drawn], task.sample.take(drawn))
        chosen = Chosen(np.sort(np.argsort(-related, kind="stable")[:most]))
        numbers = int(np.count_nonzero(chosen.columns < task.shape.numbers))
        shape = replace(task.shape, columns=most, numbers=numbers)
        task = replace(task, X=chosen.transform(task.X), shape=shape)
        if task.inner and shape.rows > FEW_ROWS:
            task = replace(task, X_tested=chosen.transform(task.X_tested))
        else:  # The tested rows helped to choose the columns, and would flatter them.
            task = replace(task, inner=InnerFolds())
    predictor, predict_tested = entry.fit(task, values), None
    if isinstance(predictor, SelfTesting):
        predict_tested, predictor = predictor.predict_tested, predictor.predictor
    return Expanded(chosen, predictor) if chosen else predictor, predict_tested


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
