"""scikit-learn's fitted estimators as our predictors. Only here are its private attributes read.

Nothing of scikit-learn is imported: an estimator is anything with the right attributes, such as
what a migration rebuilds from a stored estimator's arrays.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.common.errors import DamagedFile
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Kernel, Linear, Neighbours, Network, Trees
from engine.model.terms import Rotations

Estimator = Any


class _Nodes(NamedTuple):
    features: Array
    thresholds: Array
    children: Array
    is_leaf: Array
    rows: Array
    values: Array


def as_linear(weights: Array, intercepts: Array) -> Linear:
    """With two classes a fit has one score, which is the second's."""
    weights, intercepts = weights.astype(float), intercepts.astype(float)
    if len(intercepts) == 1:
        return Linear(np.c_[np.zeros(len(weights)), weights], np.r_[0, intercepts])
    return Linear(weights, intercepts)


def from_logistic(estimator: Estimator) -> Linear:
    return as_linear(estimator.coef_.T, estimator.intercept_)


def from_network(estimator: Estimator) -> Network:
    weights = tuple(each.astype(float) for each in estimator.coefs_[:-1])
    intercepts = tuple(each.astype(float) for each in estimator.intercepts_[:-1])
    return Network(weights, intercepts, as_linear(estimator.coefs_[-1], estimator.intercepts_[-1]))


def from_neighbours(estimator: Estimator) -> Neighbours:
    is_weighted = estimator.weights == "distance"
    return Neighbours(estimator._fit_X, estimator._y, int(estimator.n_neighbors), is_weighted)


def from_machine(machine: Estimator, calibration: Array) -> Kernel:
    return Kernel(
        vectors=machine.support_vectors_,
        counts=machine._n_support,
        weights=machine._dual_coef_,
        intercepts=machine._intercept_,
        gamma=float(machine._gamma) if machine.kernel == "rbf" else None,
        calibration=calibration,
    )


def from_trees(estimators: Sequence[Estimator]) -> Trees:
    return from_grown([each.tree_ for each in estimators])


def from_grown(trees: Sequence[Estimator]) -> Trees:
    return _joined([_grown(each) for each in trees])


def from_rotated_trees(
    estimators: Sequence[Estimator], groups: Sequence[Array], angles: Sequence[Array]
) -> Expanded:
    """Convert a rotation forest, laying every tree's rotated columns side by side."""
    trees = [_grown(each.tree_) for each in estimators]
    width = groups[0].size
    moved = [tree._replace(features=tree.features + at * width) for at, tree in enumerate(trees)]
    return Expanded(Rotations(np.vstack(groups), np.vstack(angles)), _joined(moved))


def from_boosting(estimator: Estimator) -> Trees:
    trees = [_boosted(tree.nodes) for trees in estimator._predictors for tree in trees]
    base = np.ravel(estimator._baseline_prediction).astype(float)
    return _joined(trees, np.r_[0, base] if len(base) == 1 else base)


def _grown(tree: Estimator) -> _Nodes:
    state = vars(tree) if hasattr(tree, "nodes") else tree.__getstate__()
    nodes, values = state["nodes"], state["values"][:, 0]
    return _Nodes(
        features=nodes["feature"],
        thresholds=nodes["threshold"],
        children=np.c_[nodes["left_child"], nodes["right_child"]],
        is_leaf=nodes["left_child"] == -1,
        rows=nodes["n_node_samples"],
        values=values / values.sum(axis=1, keepdims=True),
    )


def _boosted(nodes: Array) -> _Nodes:
    return _Nodes(
        features=nodes["feature_idx"],
        thresholds=nodes["num_threshold"],
        children=np.c_[nodes["left"], nodes["right"]].astype(np.int64),
        is_leaf=nodes["is_leaf"].astype(bool),
        rows=nodes["count"],
        values=nodes["value"][:, None],
    )


def _joined(trees: list[_Nodes], base: Array | None = None) -> Trees:
    sizes = np.array([len(tree.features) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    nodes = _Nodes(*(np.concatenate(each) for each in zip(*trees, strict=True)))
    is_leaf = nodes.is_leaf
    own = np.arange(len(is_leaf))[:, None]
    children = nodes.children + np.repeat(roots, sizes)[:, None]
    ends = np.repeat(roots + sizes, sizes)[:, None]
    if not ((children > own) & (children < ends))[~is_leaf].all():
        raise DamagedFile("A tree's nodes loop, or point outside it.")
    # Prepared values are in single precision, so the threshold just below says the same.
    thresholds = nodes.thresholds.astype(np.float32)
    lower = np.nextafter(thresholds, np.float32(-np.inf))
    return Trees(
        roots=roots,
        features=np.where(is_leaf, 0, nodes.features).astype(np.int32),
        thresholds=np.where(thresholds > nodes.thresholds, lower, thresholds),
        children=np.where(is_leaf[:, None], own, children).astype(np.int32),
        rows=nodes.rows.astype(np.int32),
        values=nodes.values.astype(np.float32),
        base=base,
    )


@dataclass(frozen=True, eq=False)
class Compiled(Predictor):
    """A predictor that is still scikit-learn's, since that is the quicker at scoring a fold."""

    predict: Callable[[Array], Array]
    convert: Callable[[], Predictor]

    def predict_proba(self, X: Array) -> Array:
        return self.predict(X)

    def plain(self) -> Predictor:
        return self.convert()
