"""The radial basis function network: Gaussian units around k-means centres."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.least_squares import fit_least_squares
from engine.classifiers.relevance import relevance
from engine.common.arrays import Array
from engine.model.parts import Expanded
from engine.model.terms import RadialUnits

_MOST_COLUMNS = 500
_NEIGHBOURS = 4
_PULL = 0.3


def fit_rbf_network(task: FitTask, values: SettingValues) -> Expanded:
    return fit_least_squares(task, values, partial(_units, values, task.seed))


def _units(values: SettingValues, seed: int, X: Array, y_true: Array) -> RadialUnits:
    """Distances weigh each column by its relevance, or idle columns would drown the rest."""
    related = relevance(X, y_true).astype(float)
    columns = np.argsort(-related, kind="stable")[:_MOST_COLUMNS]
    weights = (related[columns] + 1 / len(X)) ** 0.25
    means = X[:, columns].mean(axis=0, dtype=float)
    units = RadialUnits(columns, means, weights / weights.max(), np.zeros(0), 0.0)
    points = units.points(X)
    count = max(1, min(values["centres"], len(X) // 4))
    clusters = KMeans(count, init="random", n_init=1, max_iter=5, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters.fit(points.astype(np.float32))  # It warns when rows repeat, which is harmless.
    shared = np.bincount(clusters.labels_, minlength=count) > 1
    centres = _off_the_rows(clusters.cluster_centers_[shared].astype(float), points)
    gamma = 1 / (2 * values["width"] ** 2 * (points.var(axis=0).sum() or 1.0))
    return replace(units, centres=centres, gamma=float(gamma))


def _off_the_rows(centres: Array, points: Array) -> Array:
    """The centre of a cluster of copies is a training row, which no saved model may hold."""
    squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + (points**2).sum(axis=1)
    is_same = squares < 1e-8
    for index in np.flatnonzero(is_same.any(axis=1)):
        others = np.flatnonzero(~is_same[index])
        nearest = others[np.argsort(squares[index, others], kind="stable")[:_NEIGHBOURS]]
        if len(nearest):
            centres[index] += _PULL * (points[nearest].mean(axis=0) - centres[index])
    return centres
