"""The short model: a logistic regression on the fewest columns that do nearly as well.

A group lasso puts the columns in order, with all the terms of a column as one group. Inner folds
then try the first so many, refitted without the lasso's shrinkage (the relaxed lasso).
"""

from collections.abc import Callable, Iterator

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.logistic import fit_penalised
from engine.common.arrays import Array
from engine.model.predictors import Linear
from engine.stats.sample import Sample

_PATH = np.geomspace(0.9, 0.01, 16, dtype=np.float32)  # Of the penalty that lets no column in.
_STEPS = 60
_FOLDS = 5
_MOST_ROWS = 3000
_MOST_CELLS = 600_000
_RIDGES = np.array([4, 40], np.float32)
_FARTHEST = 5  # Standard deviations. One wild cell must not choose its column.
_NEARLY = 0.91  # Of what the best number of columns gains over none.


def fit_short(task: FitTask, values: SettingValues) -> Linear:
    owners = task.owners
    kept = task.positions_of(values["always"])
    most = max(_MOST_CELLS // max(task.X.shape[1], 20 * task.shape.classes), 300)
    drawn = draw_inner_sample(task.sample, min(most, _MOST_ROWS), task.seed).rows
    X, sample = task.X[drawn], task.sample.take(drawn)
    order = order_of_entry(X, sample, owners, kept)
    size = values["columns"] or _fewest(X, sample, owners, kept, values["most"], task.seed)
    size = max(min(size, values["most"] or size), len(kept))
    terms = np.flatnonzero(np.isin(owners, order[:size]))
    weights = np.zeros((task.X.shape[1], task.shape.classes))
    if not len(terms):
        return Linear(weights, np.log(task.sample.class_shares))
    linear = fit_penalised(task.X[:, terms], task.sample, 0, task.seed)
    weights[terms] = linear.weights
    return Linear(weights, linear.intercepts)


def order_of_entry(X: Array, sample: Sample, owners: Array, kept: Array) -> Array:
    """Return the columns in the order that they enter the path, after those that are kept."""
    X, groups = _whitened(X.clip(-_FARTHEST, _FARTHEST), sample, owners)
    if not len(groups):
        return kept
    columns, starts, widths = np.unique(groups, return_index=True, return_counts=True)

    def lengths(weights: Array) -> Array:
        return np.sqrt(np.add.reduceat((weights**2).sum(axis=1), starts))

    # A column of many terms would enter sooner by luck alone, so it pays more.
    prices = np.sqrt(widths, dtype=np.float32) * ~np.isin(columns, kept)
    pull = lengths(X.T @ _residuals(sample))
    penalties = prices[:, None] * (pull / np.sqrt(widths)).max().astype(np.float32) * _PATH

    def shrink(weights: Array, step: float) -> Array:
        factors = np.maximum(1 - step * penalties / (lengths(weights) + 1e-12), 0)
        return weights * np.repeat(factors, widths, axis=0)[:, None]

    sizes = lengths(_descend(X, sample, len(_PATH), shrink)[0])
    # What drops out again counts from its last entry.
    stays = np.cumprod(sizes[:, ::-1] > 0, axis=1).sum(axis=1)
    on_entry = sizes[np.arange(len(sizes)), -np.maximum(stays, 1)]
    return columns[np.lexsort((-pull, -on_entry, -stays, prices > 0))]


def _whitened(X: Array, sample: Sample, owners: Array) -> tuple[Array, Array]:
    """Return each column's terms as uncorrelated ones of unit variance, and their columns."""
    shares = sample.weighed(np.ones(len(X))) / sample.total
    X = X - shares @ X
    variances, is_alone = shares @ X**2, np.bincount(owners)[owners] == 1
    single = np.flatnonzero(is_alone & (variances > 1e-9))
    parts, groups = [X[:, single] / np.sqrt(variances[single])], [owners[single]]
    for column in np.unique(owners[~is_alone]):
        own = X[:, owners == column]
        sizes, axes = np.linalg.eigh((own.T * shares) @ own)
        is_real = sizes > 1e-6
        parts.append(own @ (axes[:, is_real] / np.sqrt(sizes[is_real])))
        groups.append(np.full(is_real.sum(), column))
    order = np.argsort(np.concatenate(groups), kind="stable")
    return np.hstack(parts)[:, order].astype(np.float32), np.concatenate(groups)[order]


def _targets(sample: Sample) -> Array:
    """Return rows by classes, or by the second class alone where there are two."""
    first = int(sample.n_classes == 2)
    return (sample.y_true[:, None] == np.arange(first, sample.n_classes)).astype(np.float32)


def _residuals(sample: Sample) -> Array:
    targets = _targets(sample)
    shares = sample.weighed(np.ones(len(sample))) / sample.total
    return (targets - shares @ targets) * shares[:, None]


def _chances(X: Array, weights: Array, intercepts: Array) -> Array:
    """Return rows by classes by models."""
    scores = (X @ weights.reshape(len(weights), -1)).reshape(len(X), *intercepts.shape)
    scores += intercepts
    odds = np.exp(scores.clip(-30, 30))
    return odds / (1 + odds if len(intercepts) == 1 else odds.sum(axis=1, keepdims=True))


def _descend(
    X: Array, sample: Sample, n_models: int, shrink: Callable[[Array, float], Array]
) -> tuple[Array, Array]:
    """Fit several models at once by accelerated proximal descent. X is centred.

    The weights are terms by classes by models.
    """
    targets = _targets(sample)[:, :, None]
    shares = (sample.weighed(np.ones(len(X))) / sample.total).astype(np.float32)
    weighted = np.ascontiguousarray(X.T * shares)
    axis: Array = np.linspace(1, 2, X.shape[1], dtype=np.float32)
    for _ in range(10):
        axis = weighted @ (X @ axis)
        largest = float(np.linalg.norm(axis)) + 1e-12
        axis /= largest
    step = (3.5 if sample.n_classes == 2 else 2) / max(largest, 1)
    logs = np.log(sample.class_shares + 1e-6)
    base = (np.diff(logs) if sample.n_classes == 2 else logs).astype(np.float32)
    weights: Array = np.zeros((X.shape[1], len(base), n_models), np.float32)
    ahead = weights
    intercepts: Array = np.repeat(base[:, None], n_models, axis=1)
    for count in range(_STEPS):
        errors = (_chances(X, ahead, intercepts) - targets).reshape(len(X), -1)
        moved = shrink(ahead - step * (weighted @ errors).reshape(ahead.shape), step)
        intercepts = intercepts - 2 * (shares @ errors).reshape(intercepts.shape)
        weights, ahead = moved, moved + count / (count + 3) * (moved - weights)
    return weights, intercepts


def _sizes(least: int, most: int) -> Iterator[int]:
    while least < most:
        yield least
        least += 1 + least // 6
    yield most


def _fewest(X: Array, sample: Sample, owners: Array, kept: Array, most: int, seed: int) -> int:
    """Return the fewest columns whose held-out log loss is near the least."""
    most = min(most or len(X), len(np.unique(owners)), len(X) // 4)
    sizes = np.array(list(_sizes(len(kept), max(most, len(kept)))))
    losses = np.zeros((len(_RIDGES), len(sizes)))
    for train, test in sample.split(_FOLDS if len(X) < 1500 else 3, seed):
        learned, tested = sample.take(train), sample.take(test)
        order = order_of_entry(X[train], learned, owners, kept)[: sizes[-1]]
        ranks = np.full(owners.max() + 1, len(X))
        ranks[order] = np.arange(len(order))
        terms = np.flatnonzero(ranks[owners] < sizes[-1])
        if len(terms):
            is_in = ranks[owners[terms], None] < sizes
            own = X[:, terms].clip(-_FARTHEST, _FARTHEST)
            losses += _held_out_losses(own[train], learned, own[test], tested, is_in)
    gains = losses[0, 0] - losses.min(axis=0)
    return int(sizes[np.argmax(gains >= _NEARLY * gains.max())])


def _held_out_losses(X: Array, sample: Sample, new: Array, tested: Sample, is_in: Array) -> Array:
    """Refit on each set of terms, with each ridge penalty, and sum the test rows' losses."""
    centres = np.average(X, axis=0, weights=sample.weights).astype(np.float32)
    scales = np.maximum(X.std(axis=0), 0.1)
    ridge = np.repeat(_RIDGES, is_in.shape[1]) / (len(X) * scales**2)[:, None, None]
    is_in = np.tile(is_in, len(_RIDGES))

    def shrink(weights: Array, step: float) -> Array:
        return weights * is_in[:, None] / (1 + step * ridge)

    fitted = _descend((X - centres) / scales, sample, is_in.shape[1], shrink)
    chances = _chances((new - centres) / scales, *fitted)
    if sample.n_classes == 2:
        chances = np.concatenate([1 - chances, chances], axis=1)
    own = chances[np.arange(len(new)), tested.y_true]
    return (-tested.weighed(np.ones(len(new))) @ np.log(own + 1e-6)).reshape(len(_RIDGES), -1)
