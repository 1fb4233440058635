"""The baseline, logistic regression, and the additive model.

The additive model is a penalised logistic regression on a smooth curve of each column.
"""

import numpy as np

from engine.classifiers.class_scores import as_probabilities
from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_folds import InnerFolds, SelfTesting
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.likelihood import MOST_WEIGHTS, maximise, n_weights
from engine.classifiers.ridge import RidgePath
from engine.classifiers.training import relevance
from engine.common.arrays import Array
from engine.model.conversion import from_logistic
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Constant, Linear
from engine.model.terms import Ramps
from engine.stats.sample import Sample
from engine.stats.splits import Split

_PENALTIES = 10.0 ** np.arange(4, -2.1, -0.5)
_FIRST = 6  # Where the search starts.
# The tolerances of a fit on few rows, of one on many, and of one that is only tested.
_EXACT, _CLOSE, _ROUGH = 1e-7, 1e-4, 1e-3
_LEAST_GAIN = 0.03  # Of log likelihood, for another penalty.
_SAMPLE_ROWS = 3000
_FEW_CASES = 200  # Rows outside the commonest class.
_MANY_OF_CLASS = 500
_TESTED_ROWS = 30  # Of each class, in a lone inner fold.
# Many classes are mostly separated, and Firth's method then takes seconds for each fold.
_MOST_WEIGHTS_OF_MANY_CLASSES = 200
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

    most = MOST_WEIGHTS if task.shape.classes == 2 else _MOST_WEIGHTS_OF_MANY_CLASSES
    if n_weights(task.shape.columns, task.shape.classes) <= most:
        return maximise(task.X, task.sample).likelihood.linear
    estimator = LogisticRegression(C=1 / _NEGLIGIBLE, tol=1e-8, max_iter=200)
    return from_logistic(estimator.fit(task.X.astype(float), task.y_true, task.sample.weights))


def fit_penalised(X: Array, sample: Sample, penalty: float, seed: int) -> Linear:
    """Fit with this penalty or, if it is 0, with the one of least log loss on inner folds."""
    return _Penalised(X, sample, penalty, seed).linear


class _Penalised:
    def __init__(self, X: Array, sample: Sample, penalty: float, seed: int) -> None:
        # The weights lie in the span of the rows, where there may be far fewer of them to find.
        axes = _row_axes(X) if X.shape[1] > 2 * len(X) else None
        X = X if axes is None else X @ axes
        self._sample, weights = sample, InnerFolds().row_weights(sample)
        search = None if penalty else _Search(X, sample, seed)
        self._penalty = search.best_penalty() if search else penalty
        if search and search.has_all_rows:
            self._path = search.path
            self._path.reweigh(weights)
        else:
            self._path = RidgePath(X, sample.y_true, sample.n_classes, weights)
            if search:
                self._path.start_from(search.path.coefficients[-1:])
        self._path.solve(self._penalty, _EXACT if len(X) <= _SAMPLE_ROWS else _CLOSE)
        self.linear = self._path.linear()
        if axes is not None:
            self.linear = Linear(axes @ self.linear.weights, self.linear.intercepts)

    def predict_tested(self, inner: InnerFolds) -> Array:
        self._path.reweigh(inner.row_weights(self._sample)[:-1])
        self._path.solve(self._penalty, _ROUGH)
        return as_probabilities(self._path.scores[inner.fold_of, :, inner.tested].T)


def _row_axes(X: Array) -> Array:
    sizes, mixes = np.linalg.eigh((X @ X.T).astype(float))
    kept = sizes >= max(1e-6 * sizes[-1], 0)
    return X.T @ (mixes[:, kept] / np.sqrt(np.maximum(sizes[kept], 1e-12))).astype(X.dtype)


class _Search:
    """Looks for the penalty on some of the rows.

    The best hardly depends on the number of rows or on the classes' shares, since it stands for
    how large the true weights are.
    """

    def __init__(self, X: Array, sample: Sample, seed: int) -> None:
        drawn = draw_inner_sample(sample, _SAMPLE_ROWS, seed).rows
        self.has_all_rows = len(drawn) == len(X)
        is_large = len(X) > 2 * _SAMPLE_ROWS and sample.class_counts.min() >= _MANY_OF_CLASS
        has_few = len(X) < 1000 or len(X) - sample.class_counts.max() < _FEW_CASES
        sample = sample.take(drawn)
        splits = sample.split(5 if has_few else 3, seed)
        if is_large and splits and sample.take(splits[-1].test).class_counts.min() >= _TESTED_ROWS:
            splits = splits[-1:]  # With many rows the penalty matters little, and one fold will do.
        self._inner = InnerFolds(tuple(filter(None, (_learnable(sample, s) for s in splits))))
        self._tested = sample.take(self._inner.tested)
        weights = self._inner.row_weights(sample)[: len(self._inner) or 1]
        self.path = RidgePath(X[drawn], sample.y_true, sample.n_classes, weights)

    def best_penalty(self) -> float:
        """Search downhill from a middling penalty, and leave the path at the best."""
        if not self._inner:
            return 1.0
        best, least, solution = _FIRST, self._loss(_PENALTIES[_FIRST]), self.path.coefficients
        for step in (1, -1):
            while 0 <= best + step < len(_PENALTIES):
                loss = self._loss(_PENALTIES[best + step])
                if not loss < least - _LEAST_GAIN:
                    break
                best, least, solution = best + step, loss, self.path.coefficients
            self.path.start_from(solution)
            if best != _FIRST:
                break
        return float(_PENALTIES[best])

    def _loss(self, penalty: float) -> float:
        self.path.solve(penalty, _ROUGH)
        shares = as_probabilities(self.path.scores[self._inner.fold_of, :, self._inner.tested].T)
        return self._tested.sum(-np.log(shares[np.arange(len(shares)), self._tested.y_true] + 1e-6))


def _learnable(sample: Sample, split: Split) -> Split | None:
    """Return the split without the test rows of classes that its training rows lack."""
    learned = np.unique(sample.y_true[split.train])
    test = split.test[np.isin(sample.y_true[split.test], learned)]
    return Split(split.train, test) if len(learned) > 1 and len(test) else None


def fit_additive(task: FitTask, values: SettingValues) -> Predictor:
    ramps = _ramps(task, values["knots"])
    terms = ramps.transform(task.X)
    scales = np.ones(ramps.width, np.float32)
    scales[: task.shape.numbers] = _STRAIGHT
    scales[task.shape.columns :] = _BENT
    means = terms.mean(axis=0, dtype=float)
    terms -= means.astype(np.float32)
    terms *= scales
    fitted = _Penalised(terms, task.sample, values["regularisation"], task.seed)
    weights = fitted.linear.weights * scales[:, None]
    predictor = Expanded(ramps, Linear(weights, fitted.linear.intercepts - means @ weights))
    if not task.inner:
        return predictor
    return SelfTesting(predictor, lambda: fitted.predict_tested(task.inner))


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
