"""The covariance of a plain logistic regression's weights, and which of them the data settle."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.model.model import Model
from engine.model.parts import softmax
from engine.model.predictors import Linear
from engine.stats.sample import Sample

MOST_WEIGHTS = 1000
_REDUNDANT = 1e-11  # Of the largest eigenvalue. Prepared columns are in single precision.
_CERTAIN = 1e-7  # The mean of p(1 - p) along a direction in which the classes are separated.
_INVOLVED = 1e-3
_MOST_STEPS = 25
_BLOCK_ROWS = 20_000

Trouble = Literal["separated", "redundant"]


@dataclass(frozen=True, eq=False)
class Inference:
    """Weights are the intercept and then the prepared columns', for each class but the first."""

    covariance: Array
    redundant: Array  # Orthonormal columns: changes to the weights that change no prediction,
    separated: Array  # and changes that fit the better the further they go.
    groups: int  # How many there are, where the covariance is robust to them; else 0.

    def trouble(self, contrast: Array) -> Trouble | None:
        """Say why this combination of the weights has no estimate, if it has none."""
        limit = _INVOLVED * np.linalg.norm(contrast)
        if np.linalg.norm(contrast @ self.redundant) > limit:
            return "redundant"
        return "separated" if np.linalg.norm(contrast @ self.separated) > limit else None

    def standard_error(self, contrast: Array) -> float:
        used = np.flatnonzero(contrast)
        variance = contrast[used] @ self.covariance[np.ix_(used, used)] @ contrast[used]
        return math.sqrt(max(variance, 0))


def infer(model: Model, columns: Sequence[Column], sample: Sample) -> Inference | None:
    """Invert Fisher's information; under groups, give the cluster-robust (sandwich) covariance.

    Return None where there are too many weights.
    """
    member = model.members[0]
    linear = member.predictor
    others = len(model.classes) - 1
    if not isinstance(linear, Linear) or (len(linear.weights) + 1) * others > MOST_WEIGHTS:
        return None
    X = model.encoding.transform(columns, np.arange(len(sample))).matrix(member.form)
    sizes, axes = np.linalg.eigh(sum(block.T @ block for _, block in _blocks(X)))
    is_real = sizes > _REDUNDANT * sizes[-1]
    # In this basis the columns are orthonormal, so that information is on one scale.
    basis = np.kron(np.eye(others), axes[:, is_real] / np.sqrt(sizes[is_real]))
    weights = np.vstack([linear.intercepts, linear.weights])
    weights, strengths, directions = _newton(X, sample.y_true, weights - weights[:, :1], basis)
    is_firm = strengths > _CERTAIN
    firm = directions[:, is_firm]
    covariance = (firm / strengths[is_firm]) @ firm.T
    groups = 0
    if sample.is_grouped:
        sums = _group_scores(X, sample, weights)
        groups = len(sums)
        free = max(len(X) - basis.shape[1], 1)
        correction = groups / max(groups - 1, 1) * (len(X) - 1) / free
        covariance = correction * covariance @ (sums.T @ sums) @ covariance
    redundant = np.kron(np.eye(others), axes[:, ~is_real])
    return Inference(covariance, redundant, np.linalg.qr(directions[:, ~is_firm])[0], groups)


def _blocks(X: Array) -> Iterator[tuple[slice, Array]]:
    """Yield some rows at a time, in double precision and after a column of ones."""
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        yield rows, np.column_stack([np.ones(len(X[rows])), X[rows]])


def _newton(X: Array, y_true: Array, weights: Array, basis: Array) -> tuple[Array, Array, Array]:
    """Carry on Newton's method. Return the weights, and the information's eigenvalues and vectors.

    At a true maximum it stands still. Where the classes are separated it runs on for ever, and
    the information in that direction dies away, which is how separation is detected.
    """
    for _ in range(_MOST_STEPS):
        gradient, information = _derivatives(X, y_true, weights)
        strengths, mixes = np.linalg.eigh(basis.T @ information @ basis)
        directions = basis @ mixes
        is_live = strengths > _CERTAIN / 10
        lengths = gradient @ directions[:, is_live] / strengths[is_live]
        if np.abs(lengths).max(initial=0) < 1e-3:
            break
        step = (directions[:, is_live] @ lengths).reshape(-1, len(weights)).T
        step /= max(1, np.abs(step).max() / (1 + 0.2 * np.abs(weights).max()))
        weights = weights + np.column_stack([np.zeros(len(step)), step])
    return weights, strengths, directions


def _derivatives(X: Array, y_true: Array, weights: Array) -> tuple[Array, Array]:
    """Return the log-likelihood's gradient, and Fisher's information."""
    width, classes = weights.shape
    gradient = np.zeros((classes - 1, width))
    information = np.zeros((classes - 1, width, classes - 1, width))
    for rows, block in _blocks(X):
        probabilities = softmax(block @ weights)[:, 1:]
        gradient += (np.eye(classes)[y_true[rows], 1:] - probabilities).T @ block
        for first, second in zip(*np.triu_indices(classes - 1), strict=True):
            variance = probabilities[:, first] * ((first == second) - probabilities[:, second])
            part = (block.T * variance) @ block
            information[first, :, second] += part
            if first != second:
                information[second, :, first] += part
    return gradient.ravel(), information.reshape(gradient.size, -1)


def _group_scores(X: Array, sample: Sample, weights: Array) -> Array:
    """Return each group's own part of the gradient."""
    width, classes = weights.shape
    sums = np.zeros((sample.n_units, classes - 1, width))
    for rows, block in _blocks(X):
        residuals = (np.eye(classes)[sample.y_true[rows]] - softmax(block @ weights))[:, 1:]
        np.add.at(sums, sample.unit_ids[rows], residuals[:, :, None] * block[:, None, :])
    return sums.reshape(len(sums), -1)
