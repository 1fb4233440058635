"""Naive Bayes for numbers and categories together."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import Predictor, in_blocks, softmax


@dataclass(frozen=True, eq=False)
class NaiveBayes(Predictor):
    """Naive Bayes, with a Gaussian for each number (blanks are passed over), then categories."""

    log_priors: Array
    means: Array  # Classes by numbers.
    variances: Array
    log_shares: tuple[Array, ...]  # Per category: codes by classes, the last code for any other.

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, X.shape[1] + len(self.log_priors))

    def _of_block(self, X: Array) -> Array:
        count = self.means.shape[1]
        is_filled = ~np.isnan(X[:, :count])
        values = np.where(is_filled, X[:, :count], 0).astype(float)
        constant = np.log(self.variances) + self.means**2 / self.variances
        logs = self.log_priors + values @ (self.means / self.variances).T
        logs -= (values**2 @ (1 / self.variances).T + is_filled @ constant.T) / 2
        for codes, shares in zip(X[:, count:].T.astype(np.intp), self.log_shares, strict=True):
            logs += shares[np.minimum(codes, len(shares) - 1)]
        return softmax(logs)
