"""The baseline, logistic regression, and the additive model.

The additive model is a penalised logistic regression on a smooth curve of each column.
"""

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.likelihood import MOST_WEIGHTS, maximise, n_weights
from engine.classifiers.training import rarity, relevance
from engine.common.arrays import Array
from engine.model.conversion import from_logistic
from engine.model.parts import Expanded
from engine.model.predictors import Constant, Linear
from engine.model.terms import Ramps
from engine.stats.sample import Sample
from engine.stats.splits import Split

_PENALTIES = 10.0 ** np.arange(4, -2.1, -0.5)
_FIRST = 6  # Where the search starts.
_SAMPLE_ROWS = 3000
_FEW_CASES = 200  # Rows outside the commonest class.
_MANY_OF_CLASS = 500
_TESTED_ROWS = 30  # Of each class, in a lone inner fold.
_NEGLIGIBLE = 1e-6
_KNOT_ROWS = 10_000
_MOST_CELLS = 100_000_000
# The penalty falls on weights, so a term that is scaled down is held back more. A number has
# its straight line and its bends, where a category's level has a single term.
_STRAIGHT, _BENT = 0.5, 0.7


def fit_baseline(task: FitTask, values: SettingValues) -> Constant:
    return Constant(task.sample.class_shares)


def fit_logistic(task: FitTask, values: SettingValues) -> Linear:
    return fit_penalised(task.X, task.sample, values["regularisation"], task.seed)


def fit_plain_logistic(task: FitTask, values: SettingValues) -> Linear:
    """Maximise the likelihood. Of very many weights, do so with a penalty too small to show."""
    from sklearn.linear_model import LogisticRegression

    if n_weights(task.shape.columns, task.shape.classes) <= MOST_WEIGHTS:
        return maximise(task.X, task.sample).likelihood.linear
    estimator = LogisticRegression(C=1 / _NEGLIGIBLE, tol=1e-8, max_iter=200)
    return from_logistic(estimator.fit(task.X.astype(float), task.y_true, task.sample.weights))


def fit_penalised(X: Array, sample: Sample, penalty: float, seed: int) -> Linear:
    """Fit with this penalty or, if it is 0, with the one of least log loss on inner folds."""
    from sklearn.linear_model import LogisticRegression

    if X.shape[1] > 2 * len(X):
        # The weights lie in the span of the rows, where there are far fewer of them to find.
        axes = _row_axes(X)
        narrow = fit_penalised(X @ axes, sample, penalty, seed)
        return Linear(axes @ narrow.weights, narrow.intercepts)
    penalty = penalty or _best_penalty(X, sample, seed)
    # From zero: started at an inner fit's weights, it would stop there on well-parted classes.
    estimator = LogisticRegression(
        C=1 / penalty, tol=3e-4 * rarity(sample.class_totals), max_iter=300
    )
    return from_logistic(estimator.fit(X, sample.y_true, sample.weights))


def _row_axes(X: Array) -> Array:
    sizes, mixes = np.linalg.eigh((X @ X.T).astype(float))
    kept = sizes >= max(1e-6 * sizes[-1], 0)
    return X.T @ (mixes[:, kept] / np.sqrt(np.maximum(sizes[kept], 1e-12))).astype(X.dtype)


class _InnerFit:
    """One inner fold, each of whose fits starts from the one before."""

    def __init__(self, X: Array, sample: Sample, split: Split) -> None:
        from sklearn.linear_model import LogisticRegression

        y_true = sample.y_true
        learned = np.unique(y_true[split.train])
        test = split.test[np.isin(y_true[split.test], learned)]
        self.is_usable = len(learned) > 1 and len(test) > 0
        self._training = X[split.train], y_true[split.train], sample.take(split.train).weights
        self._test, self._tested = X[test], sample.take(test)
        self._own = np.arange(len(test)), np.searchsorted(learned, y_true[test])
        self._estimator = LogisticRegression(
            tol=1e-3 * rarity(sample.class_totals), max_iter=60, warm_start=True
        )

    def loss(self, penalty: float) -> float:
        self._estimator.C = 1 / penalty
        linear = from_logistic(self._estimator.fit(*self._training))
        return self._tested.sum(-np.log(linear.predict_proba(self._test)[self._own] + 1e-6))


def _best_penalty(X: Array, sample: Sample, seed: int) -> float:
    """Search downhill from a middling penalty.

    The best hardly depends on the number of rows or on the classes' shares, since it stands for
    how large the true weights are.
    """
    drawn = draw_inner_sample(sample, _SAMPLE_ROWS, seed).rows
    is_large = len(X) > 2 * _SAMPLE_ROWS and sample.class_counts.min() >= _MANY_OF_CLASS
    has_few = len(X) < 1000 or len(X) - sample.class_counts.max() < _FEW_CASES
    sample, X = sample.take(drawn), X[drawn]
    splits = sample.split(5 if has_few else 3, seed)
    if is_large and splits and sample.take(splits[-1].test).class_counts.min() >= _TESTED_ROWS:
        splits = splits[-1:]  # With many rows the penalty matters little, and one fold is enough.
    fits = [_InnerFit(X, sample, split) for split in splits]
    fits = [fit for fit in fits if fit.is_usable]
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


def fit_additive(task: FitTask, values: SettingValues) -> Expanded:
    ramps = _ramps(task, values["knots"])
    terms = ramps.transform(task.X)
    scales = np.ones(ramps.width, np.float32)
    scales[: task.shape.numbers] = _STRAIGHT
    scales[task.shape.columns :] = _BENT
    means = terms.mean(axis=0, dtype=float)
    terms -= means.astype(np.float32)
    terms *= scales
    linear = fit_penalised(terms, task.sample, values["regularisation"], task.seed)
    weights = linear.weights * scales[:, None]
    return Expanded(ramps, Linear(weights, linear.intercepts - means @ weights))


def _ramps(task: FitTask, count: int) -> Ramps:
    drawn = draw_inner_sample(task.sample, _KNOT_ROWS, task.seed).rows
    numbers, sample = task.X[drawn, : task.shape.numbers], task.sample.take(drawn)
    room = _MOST_CELLS // (task.shape.rows * count)
    curved = np.sort(np.argsort(-relevance(numbers, sample), kind="stable")[:room])
    columns, knots = [], [np.zeros((0, 3))]
    for column in curved:
        own = _knots(numbers[:, column], sample, count)
        if len(own) > 1:
            own = np.r_[own[0], own, own[-1]]
            knots.append(np.c_[own[:-2], own[1:-1], own[2:]])
            columns += [column] * len(knots[-1])
    return Ramps(task.shape.columns, np.array(columns, int), np.vstack(knots).astype(np.float32))


def _knots(values: Array, sample: Sample, count: int) -> Array:
    """Place knots at quantiles. Where most rows share a value, the other values get theirs too."""
    distinct = np.unique(values)
    if len(distinct) < 3:
        return distinct[:0]
    knots = sample.quantiles(values, np.linspace(0.01, 0.99, count))
    found = len(np.unique(knots))
    if found < count - 1:
        knots = np.r_[knots, np.quantile(distinct, np.linspace(0, 0.95, count - found + 2))]
    return np.unique(knots.round(4))
