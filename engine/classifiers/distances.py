"""The classifiers that keep training rows: nearest neighbours and support vectors."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from engine.classifiers.calibration import fit_calibration
from engine.classifiers.compiled import Compiled
from engine.classifiers.entry import Task, Values
from engine.common.arrays import Array
from engine.model.conversion import from_machine, from_neighbours
from engine.model.predictors.kernel import Kernel

_PARTS = 3


def fit_neighbours(task: Task, values: Values) -> Compiled:
    estimator = KNeighborsClassifier(
        min(values["neighbours"], task.shape.rows),
        weights="distance" if values["weighted"] else "uniform",
        algorithm="brute",
    )
    estimator.fit(task.X, task.truth)
    return Compiled(estimator.predict_proba, lambda: from_neighbours(estimator))


def fit_support_vectors(task: Task, values: Values) -> Kernel:
    """Calibrated on margins of rows held out from it. A class may have only one or two rows."""
    X, truth, classes = task.X, task.truth, task.shape.classes

    def machine(rows: Array | slice) -> SVC:
        return SVC(C=values["cost"], kernel=values["kernel"]).fit(X[rows], truth[rows])

    def margins(fitted: SVC, rows: Array) -> Array:
        return from_machine(fitted, np.zeros(0)).margins(X[rows])

    whole = machine(slice(None))
    tested, scores = [], []
    for train, test in task.labels.splits(_PARTS, task.seed):
        # Rows of a class that the others lack can never be held out.
        is_needed = ~np.isin(truth[test], truth[train])
        train = np.r_[train, test[is_needed]]
        if len(np.unique(truth[train])) == classes:
            tested.append(test)
            scores.append(margins(machine(train), test))
    if not tested:
        tested = [np.arange(len(truth))]
        scores = [margins(whole, tested[0])]
    return from_machine(whole, fit_calibration(np.vstack(scores), truth[np.concatenate(tested)]))
