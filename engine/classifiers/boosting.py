"""Gradient boosting: with our symmetric trees on a small table, and scikit-learn's on others."""

import numpy as np

from engine.classifiers.entry import DataShape, FitTask, SettingValues
from engine.classifiers.inner_folds import FEW_ROWS, SelfTesting
from engine.classifiers.symmetric import ROUNDS_WITHOUT_STOPPING, fit_symmetric
from engine.classifiers.training import rarity
from engine.common.arrays import Array
from engine.model.conversion import Compiled, from_boosting
from engine.model.parts import Predictor

_MANY_CLASSES = 6
# A symmetric tree's work grows with the rows, the classes and the leaves together.
_MOST_SCORES, _MOST_LEAVES = 25_000, 64


def _is_small(shape: DataShape) -> bool:
    return shape.rows <= FEW_ROWS and shape.rows * shape.classes <= _MOST_SCORES


def is_symmetric(shape: DataShape, leaves: int) -> bool:
    return _is_small(shape) and leaves <= _MOST_LEAVES


def leaves(shape: DataShape) -> int:
    return 16 if _is_small(shape) else min(48, max(6, round(shape.rows**0.5 / 8)))


def rate(shape: DataShape) -> float:
    if _is_small(shape) or shape.rows < 2000:
        return 0.1
    return 0.2 if shape.classes == 2 else 0.35


def fit_boosting(task: FitTask, values: SettingValues) -> Predictor:
    smallest = min(20, max(2, task.shape.rows // 30))
    if is_symmetric(task.shape, values["leaves"]):
        return fit_symmetric(task, values, smallest)
    return _fit_leaf_by_leaf(task, values, smallest)


def _fit_leaf_by_leaf(task: FitTask, values: SettingValues, smallest: int) -> Predictor:
    from sklearn.ensemble import HistGradientBoostingClassifier

    shape, rounds = task.shape, values["rounds"]
    # Of three inner folds, one would take too many rows from it.
    stops = values["stop_early"] and len(task.inner) == 1
    if values["stop_early"] and not stops:
        rounds = min(rounds, ROUNDS_WITHOUT_STOPPING)
    is_many = shape.classes >= _MANY_CLASSES
    boosting = HistGradientBoostingClassifier(
        learning_rate=values["rate"],
        max_iter=rounds,
        max_leaf_nodes=values["leaves"],
        min_samples_leaf=smallest,
        l2_regularization=1.0,
        max_features=0.5 if shape.columns > 4 else 1.0,
        early_stopping=stops,
        # Each round grows a tree for every class, so many classes are worth coarser steps.
        max_bins=63 if is_many else 255,
        n_iter_no_change=3 if is_many else 5,
        tol=2e-4 * (shape.classes - 1) * rarity(task.sample.class_totals),
        random_state=task.seed,
    )
    X = _binned(task, boosting.max_bins) if task.sample.is_weighted else task.X
    predictor = Compiled(boosting.predict_proba, lambda: from_boosting(boosting))
    if not stops:
        boosting.fit(X, task.y_true, task.sample.weights)
        return predictor
    (split,) = task.inner.splits
    train, test = map(task.sample.take, split)
    boosting.fit(
        X[split.train],
        train.y_true,
        train.weights,
        X_val=task.X_tested,
        y_val=test.y_true,
        sample_weight_val=test.weights,
    )
    return SelfTesting(predictor, lambda: boosting.predict_proba(task.X_tested))


def _binned(task: FitTask, count: int) -> Array:
    """Move each cell to the nearest of so many weighted quantiles of its column.

    scikit-learn then cuts midway between those. Its own weighted binning takes several times as
    long as the whole fit.
    """
    X = task.X.copy()
    for values in X.T:
        if len(np.unique(values)) > count:
            kept = np.unique(task.sample.quantiles(values, (np.arange(count) + 0.5) / count))
            values[:] = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, values)]
    return X
