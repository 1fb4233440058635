"""The additive model: a smooth curve for each column, added up on the log-odds scale."""

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.logistic import penalised
from engine.classifiers.relevance import relevance
from engine.common.arrays import Array, draw_rows
from engine.model.parts import Expanded
from engine.model.predictors.linear import Linear
from engine.model.terms import Ramps

_SAMPLE_ROWS = 10_000
_MOST_CELLS = 100_000_000
# The penalty falls on weights, so a term that is scaled down is held back more. A number has
# its straight line and its bends, where a category's level has a single term.
_STRAIGHT, _BENT = 0.5, 0.7


def fit_additive(task: FitTask, values: SettingValues) -> Expanded:
    ramps = _ramps(task, values["knots"])
    terms = ramps.transform(task.X)
    scales = np.ones(ramps.width, np.float32)
    scales[: task.shape.numbers] = _STRAIGHT
    scales[task.shape.columns :] = _BENT
    means = terms.mean(axis=0, dtype=float)
    terms -= means.astype(np.float32)
    terms *= scales
    linear = penalised(terms, task.labels, values["regularisation"], task.seed)
    weights = linear.weights * scales[:, None]
    return Expanded(ramps, Linear(weights, linear.intercepts - means @ weights))


def _ramps(task: FitTask, count: int) -> Ramps:
    sample = draw_rows(task.shape.rows, _SAMPLE_ROWS, task.seed)
    numbers = task.X[sample, : task.shape.numbers]
    room = _MOST_CELLS // (task.shape.rows * count)
    curved = np.sort(np.argsort(-relevance(numbers, task.y_true[sample]), kind="stable")[:room])
    columns, knots = [], [np.zeros((0, 3))]
    for column in curved:
        if len(own := _knots(numbers[:, column], count)) > 1:
            own = np.r_[own[0], own, own[-1]]
            knots.append(np.c_[own[:-2], own[1:-1], own[2:]])
            columns += [column] * len(knots[-1])
    return Ramps(task.shape.columns, np.array(columns, int), np.vstack(knots).astype(np.float32))


def _knots(values: Array, count: int) -> Array:
    """At quantiles. Where most rows share a value, the other values get theirs too."""
    distinct = np.unique(values)
    if len(distinct) < 3:
        return distinct[:0]
    knots = np.quantile(values, np.linspace(0.01, 0.99, count))
    if (found := len(np.unique(knots))) < count - 1:
        knots = np.r_[knots, np.quantile(distinct, np.linspace(0, 0.95, count - found + 2))]
    return np.unique(knots.round(4))
