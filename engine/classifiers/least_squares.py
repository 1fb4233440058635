"""The polynomial classifier and the radial basis function (RBF) network.

Each is a ridge regression of class indicators on derived terms: powers and products of the columns,
or Gaussian units around k-means centres. Its penalty and its probabilities come from held-out
scores: exact leave-one-out ones for independent rows, and otherwise those of inner folds.
The sums are in double precision: overlapping Gaussian units are too alike for single.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations_with_replacement
from operator import add

import numpy as np

from engine.classifiers.calibration import fit_calibration
from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.training import relevance
from engine.common.arrays import Array
from engine.model.parts import BasisExpansion, Expanded
from engine.model.predictors import Linear
from engine.model.terms import Powers, RadialUnits
from engine.stats.sample import Sample

_BLOCK = 4096
_INNER_FOLDS = 4
_PENALTIES = 10.0 ** np.arange(-7.0, 2.5, 0.5)
_MOST_RBF_COLUMNS = 500
# A centre that is a training row is pulled this far towards the mean of so many neighbours.
_NEIGHBOURS = 4
_PULL = 0.3


@dataclass(frozen=True)
class _Sums:
    rows: float  # Their weight.
    terms: Array
    targets: Array
    squares: Array
    products: Array

    @classmethod
    def of(cls, terms: Array, targets: Array, sample: Sample) -> "_Sums":
        weighed, own = sample.weighed(terms.T), targets[sample.y_true]
        totals = weighed.sum(1), sample.weighed(own.T).sum(1)
        return cls(sample.total, *totals, weighed @ terms, weighed @ own)

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.rows + other.rows,
            self.terms + other.terms,
            self.targets + other.targets,
            self.squares + other.squares,
            self.products + other.products,
        )


class _Ridge:
    """The fits for all penalties, from one eigendecomposition."""

    def __init__(self, sums: _Sums) -> None:
        self.rows = sums.rows
        self.means = sums.terms / sums.rows
        sizes, self.axes = np.linalg.eigh(sums.squares - np.outer(sums.terms, self.means))
        self.sizes = np.maximum(sizes, 0)
        self.moments = self.axes.T @ (sums.products - np.outer(self.means, sums.targets))

    def weights(self, penalty: float) -> Array:
        return self.axes @ (self.moments / (self.sizes + penalty)[:, None])

    def scores(self, terms: Array, penalties: Array) -> Iterator[Array]:
        centred = terms - self.means
        return (centred @ self.weights(penalty) for penalty in penalties)

    def left_out_scores(
        self, terms: Array, targets: Array, sample: Sample, penalties: Array
    ) -> Iterator[Array]:
        turned = (terms - self.means) @ self.axes
        shrink = 1 / (self.sizes[:, None] + penalties)
        leverages = np.minimum(sample.weighed((turned**2 @ shrink + 1 / self.rows).T), 1 - 1e-9)
        for factors, leverage in zip(shrink.T, leverages, strict=True):
            misses = targets - turned @ (self.moments * factors[:, None])
            yield targets - misses / (1 - leverage[:, None])


def _fit_least_squares(
    task: FitTask, values: SettingValues, choose_terms: Callable[[Array, Sample], BasisExpansion]
) -> Expanded:
    X, y_true = task.X, task.y_true
    drawn, class_weights = draw_inner_sample(task.sample, values["sample_rows"], task.seed)
    terms = choose_terms(X[drawn], task.sample.take(drawn))
    targets = np.eye(task.shape.classes) - task.sample.class_shares
    part = np.zeros(len(X), int)
    in_order = task.sample.in_time_order
    if in_order or task.sample.is_grouped:
        part = task.sample.fold_ids(_INNER_FOLDS, task.seed)
    sums = [
        _sums(terms, X, np.flatnonzero(part == index), targets, task.sample)
        for index in range(part.max() + 1)
    ]
    ridge = _Ridge(reduce(add, sums))
    penalties = _PENALTIES * (ridge.sizes.mean() or 1.0)
    if values["regularisation"]:
        penalties = np.array([values["regularisation"]])
    tested = drawn[np.argsort(part[drawn], kind="stable")]
    tested = tested[part[tested] > 0] if in_order else tested
    if len(sums) > 1 and len(tested):
        tries = _inner_scores(sums, terms.transform(X[tested]), part[tested], in_order, penalties)
    else:
        tested = drawn
        tries = ridge.left_out_scores(
            terms.transform(X[drawn]), targets[y_true[drawn]], task.sample.take(drawn), penalties
        )
    wanted = targets[y_true[tested]]
    counted = np.ones(len(tested)) if class_weights is None else class_weights[y_true[tested]]
    counted = task.sample.take(tested).weighed(counted)[:, None]
    penalty, scores = min(
        zip(penalties, tries, strict=True),
        key=lambda each: (counted * np.square(wanted - each[1])).sum(),
    )
    weights = ridge.weights(penalty)
    linear = Linear(weights, -ridge.means @ weights)
    calibration = fit_calibration(scores, task.sample.take(tested), class_weights)
    return Expanded(terms, linear.calibrated(calibration))


def _sums(terms: BasisExpansion, X: Array, rows: Array, targets: Array, sample: Sample) -> _Sums:
    """Add up a block of rows at a time, so that memory does not grow with the rows."""
    blocks = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
    return reduce(
        add, (_Sums.of(terms.transform(X[at]), targets, sample.take(at)) for at in blocks)
    )


def _inner_scores(
    sums: list[_Sums], terms: Array, part: Array, in_order: bool, penalties: Array
) -> Iterator[Array]:
    """Score each part's rows by a fit on the other parts or, in time order, on the earlier."""
    each = []
    for index in np.unique(part):
        others = sums[:index] if in_order else [*sums[:index], *sums[index + 1 :]]
        each.append(_Ridge(reduce(add, others)).scores(terms[part == index], penalties))
    return map(np.vstack, zip(*each, strict=True))


def fit_polynomial(task: FitTask, values: SettingValues) -> Expanded:
    return _fit_least_squares(task, values, partial(_powers, values))


def _powers(values: SettingValues, X: Array, sample: Sample) -> Powers:
    """Choose the terms. Where there would be too many, keep the most relevant columns' own."""
    degree, most = values["degree"], values["max_terms"]
    n_columns = most if degree == 1 else most // 2
    columns = np.argsort(-relevance(X, sample), kind="stable")[:n_columns]
    X = X[:, columns].astype(float)
    binary = ((X == 0) | (X == 1)).all(axis=0)
    room = most - len(binary)
    degrees = range(2, degree + 1)
    curved = np.flatnonzero(~binary)[: room // max(len(degrees), 1)]
    terms = {(int(column),) * power for power in degrees for column in curved}
    if values["cross_terms"] and degrees:
        terms |= _products(binary, degree, room - len(terms))
    padded = [term + (len(binary),) * (degree - len(term)) for term in sorted(terms)]
    means = np.average(X, axis=0, weights=sample.weights)
    spreads = np.sqrt(np.average((X - means) ** 2, axis=0, weights=sample.weights))
    return Powers(
        columns=columns,
        centres=np.where(binary, 0, means),
        scales=np.where(binary | (np.ptp(X, axis=0) == 0), 1, spreads),
        factors=np.array(padded, np.intp).reshape(-1, degree),
    )


def _products(binary: Array, degree: int, room: int) -> set[tuple[int, ...]]:
    """Return products of different columns, lowest degree first, among as many columns as fit."""
    terms: set[tuple[int, ...]] = set()
    for order in range(2, degree + 1):
        count = len(binary)
        while count > 1 and math.comb(count + order - 1, order) - count > room - len(terms):
            count -= 1
        terms |= {
            term
            for term in combinations_with_replacement(range(count), order)
            if len(set(term)) > 1 and not any(binary[c] and term.count(c) > 1 for c in term)
        }
    return terms


def fit_rbf_network(task: FitTask, values: SettingValues) -> Expanded:
    return _fit_least_squares(task, values, partial(_units, values, task.seed))


def _units(values: SettingValues, seed: int, X: Array, sample: Sample) -> RadialUnits:
    """Place the units. Each column is weighted by its relevance, lest idle ones drown the rest."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    related = relevance(X, sample).astype(float)
    columns = np.argsort(-related, kind="stable")[:_MOST_RBF_COLUMNS]
    weights = (related[columns] + 1 / len(X)) ** 0.25
    means = X[:, columns].mean(axis=0, dtype=float)
    units = RadialUnits(columns, means, weights / weights.max(), np.zeros(0), 0.0)
    points = units.points(X)
    count = max(1, min(values["centres"], len(X) // 4))
    clusters = KMeans(count, init="random", n_init=1, max_iter=5, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # It warns when rows repeat, which is harmless.
        clusters.fit(points.astype(np.float32), sample_weight=sample.weights)
    shared = np.bincount(clusters.labels_, minlength=count) > 1
    centres = _off_the_rows(clusters.cluster_centers_[shared].astype(float), points)
    gamma = 1 / (2 * values["width"] ** 2 * (points.var(axis=0).sum() or 1.0))
    return replace(units, centres=centres, gamma=float(gamma))


def _off_the_rows(centres: Array, points: Array) -> Array:
    """Move any centre that is a training row, as that of copies is: no model may hold one."""
    squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + (points**2).sum(axis=1)
    is_same = squares < 1e-8
    for index in np.flatnonzero(is_same.any(axis=1)):
        others = np.flatnonzero(~is_same[index])
        nearest = others[np.argsort(squares[index, others], kind="stable")[:_NEIGHBOURS]]
        if len(nearest):
            centres[index] += _PULL * (points[nearest].mean(axis=0) - centres[index])
    return centres
