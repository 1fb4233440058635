"""Logistic regression: with a penalty that it chooses itself, or with none."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array, draw_rows
from engine.model.conversion import from_logistic
from engine.model.predictors.linear import Constant, Linear
from engine.stats.splits import Labels, Split

_PENALTIES = 10.0 ** np.arange(4, -2.1, -0.5)
_FIRST = 6  # Where the search starts.
_SAMPLE_ROWS = 3000
_NEGLIGIBLE = 1e-6


def fit_baseline(task: FitTask, values: SettingValues) -> Constant:
    return Constant(np.bincount(task.y_true) / task.shape.rows)


def fit_logistic(task: FitTask, values: SettingValues) -> Linear:
    return penalised(task.X, task.labels, values["regularisation"], task.seed)


def fit_plain_logistic(task: FitTask, values: SettingValues) -> Linear:
    """A penalty far too small to show keeps redundant columns from derailing Newton's method."""
    is_small = task.shape.columns * task.shape.classes <= 1000
    solver = "newton-cholesky" if is_small else "lbfgs"
    estimator = LogisticRegression(C=1 / _NEGLIGIBLE, solver=solver, tol=1e-8, max_iter=200)
    return from_logistic(estimator.fit(task.X.astype(float), task.y_true))


def penalised(X: Array, labels: Labels, penalty: float, seed: int) -> Linear:
    """With a penalty of 0, the one with the least log loss on inner folds is taken."""
    if X.shape[1] > 2 * len(X):
        # The weights lie in the span of the rows, where there are far fewer of them to find.
        axes = _row_axes(X)
        narrow = penalised(X @ axes, labels, penalty, seed)
        return Linear(axes @ narrow.weights, narrow.intercepts)
    penalty = penalty or _best_penalty(X, labels, seed)
    # From zero: started at an inner fit's weights, it would stop there on well-parted classes.
    estimator = LogisticRegression(C=1 / penalty, tol=3e-4, max_iter=300)
    return from_logistic(estimator.fit(X, labels.y_true))


def _row_axes(X: Array) -> Array:
    sizes, mixes = np.linalg.eigh((X @ X.T).astype(float))
    kept = sizes >= max(1e-6 * sizes[-1], 0)
    return X.T @ (mixes[:, kept] / np.sqrt(np.maximum(sizes[kept], 1e-12))).astype(X.dtype)


class _InnerFit:
    """One inner fold, each of whose fits starts from the one before."""

    def __init__(self, X: Array, y_true: Array, split: Split) -> None:
        learned = np.unique(y_true[split.train])
        test = split.test[np.isin(y_true[split.test], learned)]
        self.is_usable = len(learned) > 1 and len(test) > 0
        self._training = X[split.train], y_true[split.train]
        self._test = X[test]
        self._own = np.arange(len(test)), np.searchsorted(learned, y_true[test])
        self._estimator = LogisticRegression(tol=1e-3, max_iter=60, warm_start=True)

    def loss(self, penalty: float) -> float:
        self._estimator.C = 1 / penalty
        linear = from_logistic(self._estimator.fit(*self._training))
        return float(-np.log(linear.predict_proba(self._test)[self._own] + 1e-6).sum())


def _best_penalty(X: Array, labels: Labels, seed: int) -> float:
    """Walks downhill from a middling penalty. The best hardly depends on the number of rows."""
    sample = draw_rows(len(X), _SAMPLE_ROWS, seed)
    # With many rows the penalty matters little, and one inner fold is enough.
    is_large = len(X) > 2 * _SAMPLE_ROWS and np.bincount(labels.y_true[sample]).min() >= 100
    labels, X = labels.take(sample), X[sample]
    splits = labels.splits(5 if len(X) < 1000 else 3, seed)[-1 if is_large else 0 :]
    fits = [fit for split in splits if (fit := _InnerFit(X, labels.y_true, split)).is_usable]
    if not fits:
        return 1.0
    best, least = _FIRST, sum(fit.loss(_PENALTIES[_FIRST]) for fit in fits)
    for step in (1, -1):
        while 0 <= best + step < len(_PENALTIES):
            loss = sum(fit.loss(_PENALTIES[best + step]) for fit in fits)
            if not loss < least:
                break
            best, least = best + step, loss
        if best != _FIRST:
            break
    return float(_PENALTIES[best])
