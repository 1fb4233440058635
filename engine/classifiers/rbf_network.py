"""The radial basis function network."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from engine.classifiers.base import relevance
from engine.classifiers.least_squares import LeastSquares
from engine.common.arrays import Array

_MOST_COLUMNS = 500
_FARTHEST = 3.0


class RBFNetwork(LeastSquares):
    """Gaussian units around k-means centres, with a linear output layer.

    Distances weigh each column by its relation to the class, or idle columns would drown the rest.
    """

    def __init__(
        self,
        centres: int = 200,
        width: float = 1.0,
        regularisation: float = 0.0,
        sample_rows: int = 4000,
        random_state: int | None = None,
    ) -> None:
        self.centres = centres
        self.width = width
        self.regularisation = regularisation
        self.sample_rows = sample_rows
        self.random_state = random_state

    def _choose_terms(self, X: Array, codes: Array) -> None:
        related = relevance(X, codes).astype(float)
        self.columns_ = np.argsort(-related, kind="stable")[:_MOST_COLUMNS]
        self.means_ = X[:, self.columns_].mean(axis=0, dtype=float)
        weights = (related[self.columns_] + 1 / len(X)) ** 0.25
        self.column_weights_ = weights / weights.max()
        points = self._points(X)
        count = max(1, min(self.centres, len(X) // 4))
        clusters = KMeans(
            count, init="random", n_init=1, max_iter=5, random_state=self.random_state
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            clusters.fit(points.astype(np.float32))  # It warns when rows repeat, which is harmless.
        # The centre of a cluster of one would put a training row into the saved model.
        shared = np.bincount(clusters.labels_, minlength=count) > 1
        self.centres_ = clusters.cluster_centers_[shared].astype(float)
        self.gamma_ = 1 / (2 * self.width**2 * (points.var(axis=0).sum() or 1.0))

    def _points(self, X: Array) -> Array:
        centred = X[:, self.columns_] - self.means_
        return _FARTHEST * np.tanh(centred / _FARTHEST) * self.column_weights_

    def _terms(self, X: Array) -> Array:
        points = self._points(X)
        units = points @ (2 * self.gamma_ * self.centres_.T)
        units -= self.gamma_ * (points**2).sum(axis=1, keepdims=True)
        units -= self.gamma_ * (self.centres_**2).sum(axis=1)
        return np.exp(units, out=units)
