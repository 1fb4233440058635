"""The classifiers that keep training rows: nearest neighbours and support vectors."""

from dataclasses import replace

import numpy as np

from engine.classifiers.calibration import fit_calibration
from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array
from engine.model.conversion import Compiled, from_machine, from_neighbours
from engine.model.predictors import Kernel

_PARTS = 3


def fit_neighbours(task: FitTask, values: SettingValues) -> Compiled:
    from sklearn.neighbors import KNeighborsClassifier

    estimator = KNeighborsClassifier(
        min(values["neighbours"], task.shape.rows),
        weights="distance" if values["weighted"] else "uniform",
        algorithm="brute",
    )
    estimator.fit(task.X, task.y_true)
    if not task.sample.is_weighted:
        return Compiled(estimator.predict_proba, lambda: from_neighbours(estimator))
    voters = replace(from_neighbours(estimator), row_weights=task.sample.weights)
    return Compiled(lambda X: voters.vote(*estimator.kneighbors(X)), lambda: voters)


def fit_support_vectors(task: FitTask, values: SettingValues) -> Kernel:
    """Fit and calibrate on held-out margins, even where a class has only one or two rows."""
    from sklearn.svm import SVC

    X, y_true, classes = task.X, task.y_true, task.shape.classes

    def machine(rows: Array | slice) -> SVC:
        estimator = SVC(C=values["cost"], kernel=values["kernel"])
        return estimator.fit(X[rows], y_true[rows], task.sample.take(rows).weights)

    def margins(fitted: SVC, rows: Array) -> Array:
        return from_machine(fitted, np.zeros(0)).margins(X[rows])

    whole = machine(slice(None))
    tested, scores = [], []
    for train, test in task.sample.split(_PARTS, task.seed):
        # Rows of a class that the others lack can never be held out.
        is_needed = ~np.isin(y_true[test], y_true[train])
        train = np.r_[train, test[is_needed]]
        if len(np.unique(y_true[train])) == classes:
            tested.append(test)
            scores.append(margins(machine(train), test))
    if not tested:
        tested = [np.arange(len(y_true))]
        scores = [margins(whole, tested[0])]
    calibration = fit_calibration(np.vstack(scores), task.sample.take(np.concatenate(tested)))
    return from_machine(whole, calibration)
