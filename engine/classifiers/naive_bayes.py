"""Naive Bayes for numbers and categories together."""

from typing import Any

import numpy as np
from scipy.special import softmax

from engine.classifiers.base import Estimator
from engine.common.arrays import Array, cross_count

_BLOCK_CELLS = 1_000_000


class NaiveBayes(Estimator):
    """A Gaussian for each number and counts for each category. A blank number is passed over.

    The last `categories` columns hold category codes, from 0 up.
    """

    def __init__(
        self, categories: int = 0, smoothing: float = 1.0, widening: float = 0.001
    ) -> None:
        self.categories = categories
        self.smoothing = smoothing
        self.widening = widening

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: Array, codes: Array) -> None:
        classes, count = len(self.classes_), X.shape[1] - self.categories
        self.log_priors_ = np.log(np.bincount(codes) / len(codes))
        each = [_moments(X[codes == code, :count]) for code in range(classes)]
        sizes, means, squares = (np.array(part) for part in zip(*each, strict=True))
        total = np.maximum(sizes.sum(axis=0), 1)
        centre = (sizes * means).sum(axis=0) / total
        overall = (squares + sizes * (means - centre) ** 2).sum(axis=0) / total
        overall[overall == 0] = 1
        self.means_ = np.where(sizes > 0, means, centre)
        # One made-up row of the overall spread keeps a tiny class from becoming a needle.
        self.variances_ = (squares + overall) / (sizes + 1) + self.widening * overall
        self.log_shares_ = []
        for column in X[:, count:].T.astype(np.intp):
            counts = cross_count(column, codes, (column.max() + 2, classes))
            shares = (counts + self.smoothing) / (counts + self.smoothing).sum(axis=0)
            self.log_shares_.append(np.log(shares) * counts.any(axis=1, keepdims=True))

    def _probabilities(self, X: Array) -> Array:
        blocks = np.array_split(X, min(len(X), 1 + X.size // _BLOCK_CELLS))
        return np.vstack([softmax(self._log_joint(block), axis=1) for block in blocks])

    def _log_joint(self, X: Array) -> Array:
        count = self.means_.shape[1]
        known = ~np.isnan(X[:, :count])
        values = np.where(known, X[:, :count], 0).astype(float)
        constant = np.log(self.variances_) + self.means_**2 / self.variances_
        logs = self.log_priors_ + values @ (self.means_ / self.variances_).T
        logs -= (values**2 @ (1 / self.variances_).T + known @ constant.T) / 2
        for column, shares in zip(X[:, count:].T.astype(np.intp), self.log_shares_, strict=True):
            logs += shares[np.minimum(column, len(shares) - 1)]
        return logs


def _moments(values: Array) -> tuple[Array, Array, Array]:
    """Per column: the count, mean and sum of squared deviations of the values that are there."""
    sizes = (~np.isnan(values)).sum(axis=0)
    means = np.nansum(values, axis=0, dtype=float) / np.maximum(sizes, 1)
    return sizes, means, np.nansum((values - means.astype(values.dtype)) ** 2, axis=0, dtype=float)
