"""Fits one classifier on training rows, whose encoding every classifier shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.classifiers.entry import Classifier, Shape, Task, Values
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.metrics.splits import Labels
from engine.model.encoding import Encoding, Features
from engine.model.model import Member, Model
from engine.model.predictors.linear import Constant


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


def fit_model(entry: Classifier, changed: Values, training: Training, seed: int) -> Model:
    X, labels = training.features.matrix(entry.form), training.labels
    if 0 < (most := changed.get("most_rows", 0)) < len(labels):
        rows = draw_rows(len(labels), most, seed)
        X, labels = X[rows], labels.take(rows)
    counts = np.bincount(labels.truth)
    learned = np.flatnonzero(counts)
    labels = replace(labels, truth=(np.cumsum(counts > 0) - 1)[labels.truth])
    shape = Shape(
        rows=len(labels),
        columns=X.shape[1],
        classes=len(learned),
        numbers=len(training.encoding.preparation.numbers),
        rarest=int(counts[learned].min()),
    )
    if len(learned) == 1:
        member = Member(entry.form, Constant(np.ones(1)), learned)
    else:
        task = Task(X, labels, shape, seed)
        member = Member(entry.form, entry.fit(task, entry.values(changed, shape)), learned)
    return Model(training.classes, training.encoding, (member,))
