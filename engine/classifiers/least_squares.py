"""A linear output layer over derived terms, shared by the polynomial and the RBF network."""

from collections.abc import Iterator

import numpy as np

from engine.classifiers.base import Estimator
from engine.classifiers.calibration import calibrated, learn_calibration
from engine.common.arrays import Array, draw_rows

_BLOCK = 4096
_PENALTIES = 10.0 ** np.arange(-7.0, 2.5, 0.5)


class LeastSquares(Estimator):
    """Ridge regression on class indicators, calibrated on its exact leave-one-out scores.

    Terms are made a block of rows at a time, so memory does not grow with the rows. The sums are
    in double precision: overlapping Gaussian units are too alike for single.
    """

    regularisation: float  # 0: the one with the least leave-one-out error.
    sample_rows: int
    random_state: int | None

    def _choose_terms(self, X: Array, codes: Array) -> None:
        raise NotImplementedError

    def _terms(self, X: Array) -> Array:
        raise NotImplementedError

    def _blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
        for start in range(0, len(X), _BLOCK):
            part = slice(start, start + _BLOCK)
            yield part, self._terms(X[part])

    def _fit(self, X: Array, codes: Array) -> None:
        rows = len(X)
        sample = draw_rows(rows, self.sample_rows or rows, self.random_state or 0)
        self._choose_terms(X[sample], codes[sample])
        members = np.eye(len(self.classes_))
        shares = np.bincount(codes) / rows
        gram, moments, sums = np.zeros(1), np.zeros(1), np.zeros(1)
        for part, terms in self._blocks(X):
            gram = gram + terms.T @ terms
            moments = moments + terms.T @ (members[codes[part]] - shares)
            sums = sums + terms.sum(axis=0)
        means = sums / rows
        sizes, axes = np.linalg.eigh(gram - rows * np.outer(means, means))
        sizes, moments = np.maximum(sizes, 0), axes.T @ moments
        unit = sizes.mean() or 1.0
        penalties = [self.regularisation] if self.regularisation else _PENALTIES * unit
        turned = np.vstack([(terms - means) @ axes for _, terms in self._blocks(X[sample])])
        targets = members[codes[sample]] - shares
        penalty, scores = _best_penalty(turned, targets, sizes, moments, penalties, rows)
        self.weights_ = axes @ (moments / (sizes + penalty)[:, None])
        self.offsets_ = -means @ self.weights_
        self.calibration_ = learn_calibration(scores, codes[sample])

    def _probabilities(self, X: Array) -> Array:
        scores = np.vstack([terms @ self.weights_ for _, terms in self._blocks(X)])
        return calibrated(scores + self.offsets_, self.calibration_)


def _best_penalty(
    turned: Array,
    targets: Array,
    sizes: Array,
    moments: Array,
    penalties: Array | list[float],
    rows: int,
) -> tuple[float, Array]:
    """The penalty with the least leave-one-out error, and the leave-one-out scores under it."""
    shrink = 1 / (sizes[:, None] + np.asarray(penalties))
    leverage = np.minimum(turned**2 @ shrink + 1 / rows, 1 - 1e-9)
    best = (np.inf, 0.0, targets)
    for index, penalty in enumerate(penalties):
        misses = (targets - turned @ (moments * shrink[:, [index]])) / (1 - leverage[:, [index]])
        error = float(np.vdot(misses, misses))
        if error < best[0]:
            best = (error, float(penalty), targets - misses)
    return best[1], best[2]
