"""A linear output layer over derived terms, shared by the polynomial and the RBF network.

It is ridge regression on class indicators. Its penalty and its probabilities come from held-out
scores: exact leave-one-out ones for independent rows, and otherwise those of inner folds.
The sums are in double precision: overlapping Gaussian units are too alike for single.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from engine.classifiers.calibration import fit_calibration
from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array, draw_rows
from engine.model.parts import BasisExpansion, Expanded
from engine.model.predictors.linear import Linear

_BLOCK = 4096
_INNER_FOLDS = 4
_PENALTIES = 10.0 ** np.arange(-7.0, 2.5, 0.5)


@dataclass(frozen=True)
class _Sums:
    rows: int
    terms: Array
    targets: Array
    squares: Array
    products: Array

    @classmethod
    def of(cls, terms: Array, targets: Array) -> "_Sums":
        return cls(len(terms), terms.sum(0), targets.sum(0), terms.T @ terms, terms.T @ targets)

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

    def left_out_scores(self, terms: Array, targets: Array, penalties: Array) -> Iterator[Array]:
        turned = (terms - self.means) @ self.axes
        shrink = 1 / (self.sizes[:, None] + penalties)
        leverages = np.minimum(turned**2 @ shrink + 1 / self.rows, 1 - 1e-9)
        for factors, leverage in zip(shrink.T, leverages.T, strict=True):
            misses = targets - turned @ (self.moments * factors[:, None])
            yield targets - misses / (1 - leverage[:, None])


def fit_least_squares(
    task: FitTask, values: SettingValues, choose_terms: Callable[[Array, Array], BasisExpansion]
) -> Expanded:
    X, y_true = task.X, task.y_true
    sample = draw_rows(len(X), values["sample_rows"], task.seed)
    terms = choose_terms(X[sample], y_true[sample])
    targets = np.eye(task.shape.classes) - np.bincount(y_true) / len(y_true)
    part = np.zeros(len(X), int)
    if not task.labels.are_independent:
        part = task.labels.parts(_INNER_FOLDS, task.seed)
    sums = [
        _sums(terms, X, np.flatnonzero(part == index), targets, y_true)
        for index in range(part.max() + 1)
    ]
    ridge = _Ridge(reduce(add, sums))
    penalties = _PENALTIES * (ridge.sizes.mean() or 1.0)
    if values["regularisation"]:
        penalties = np.array([values["regularisation"]])
    in_order = task.labels.times is not None
    tested = sample[np.argsort(part[sample], kind="stable")]
    tested = tested[part[tested] > 0] if in_order else tested
    if len(sums) > 1 and len(tested):
        tries = _inner_scores(sums, terms.transform(X[tested]), part[tested], in_order, penalties)
    else:
        tested = sample
        tries = ridge.left_out_scores(
            terms.transform(X[sample]), targets[y_true[sample]], penalties
        )
    wanted = targets[y_true[tested]]
    penalty, scores = min(
        zip(penalties, tries, strict=True), key=lambda each: np.square(wanted - each[1]).sum()
    )
    weights = ridge.weights(penalty)
    linear = Linear(weights, -ridge.means @ weights)
    return Expanded(terms, linear.calibrated(fit_calibration(scores, y_true[tested])))


def _sums(terms: BasisExpansion, X: Array, rows: Array, targets: Array, y_true: Array) -> _Sums:
    """A block of rows at a time, so that memory does not grow with the rows."""
    blocks = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
    return reduce(add, (_Sums.of(terms.transform(X[at]), targets[y_true[at]]) for at in blocks))


def _inner_scores(
    sums: list[_Sums], terms: Array, part: Array, in_order: bool, penalties: Array
) -> Iterator[Array]:
    """Each part's rows are scored by a fit on the other parts or, in time order, the earlier."""
    each = []
    for index in np.unique(part):
        others = sums[:index] if in_order else [*sums[:index], *sums[index + 1 :]]
        each.append(_Ridge(reduce(add, others)).scores(terms[part == index], penalties))
    return map(np.vstack, zip(*each, strict=True))
