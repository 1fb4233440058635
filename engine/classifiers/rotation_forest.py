"""Rotation forest (Rodriguez, Kuncheva and Alonso, 2006)."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from engine.classifiers.base import Estimator
from engine.common.arrays import Array


class RotationForest(Estimator):
    """Each tree sees all rows, turned by a PCA of each of its own random groups of columns.

    As in the paper, a PCA is learned on a bootstrap from a random subset of the classes. Unlike
    it, split points are random by default: many such trees beat a few exact ones in less time.
    """

    def __init__(
        self,
        trees: int = 30,
        depth: int = 0,
        leaf: int = 2,
        group_size: int = 3,
        random_splits: bool = True,
        sample_rows: int = 500,
        random_state: int | None = None,
    ) -> None:
        self.trees = trees
        self.depth = depth
        self.leaf = leaf
        self.group_size = group_size
        self.random_splits = random_splits
        self.sample_rows = sample_rows
        self.random_state = random_state

    def _fit(self, X: Array, codes: Array) -> None:
        random = np.random.default_rng(self.random_state)
        columns = _padded_columns(X)
        self.groups_, self.rotations_, self.trees_ = [], [], []
        for _ in range(self.trees):
            spare = np.full(-X.shape[1] % self.group_size, X.shape[1])
            groups = np.r_[random.permutation(X.shape[1]), spare].reshape(-1, self.group_size)
            rotations = self._principal_axes(columns, codes, groups, random)
            tree = DecisionTreeClassifier(
                splitter="random" if self.random_splits else "best",
                max_depth=self.depth or None,
                min_samples_leaf=self.leaf,
                max_features=min(groups.size, max(8, int(2 * np.sqrt(groups.size)))),
                random_state=int(random.integers(2**31)),
            )
            self.trees_.append(
                tree.fit(_rotate(columns, groups, rotations), codes, check_input=False)
            )
            self.groups_.append(groups)
            self.rotations_.append(rotations)

    def _principal_axes(
        self, columns: Array, codes: Array, groups: Array, random: np.random.Generator
    ) -> Array:
        size = max(2, min(int(0.75 * len(codes)), self.sample_rows or len(codes)))
        rows = random.integers(len(codes), size=size)
        kept = random.random((len(groups), len(self.classes_))) < 0.5
        weights = kept[:, codes[rows]]
        weights[weights.sum(axis=1) < 2] = True
        weights = weights[:, None, :].astype(np.float32)
        values = columns[:, rows][groups]
        means = (values * weights).sum(axis=2, keepdims=True) / weights.sum(axis=2, keepdims=True)
        centred = (values - means) * weights
        axes = np.linalg.eigh((centred @ centred.transpose(0, 2, 1)).astype(float))[1]
        return np.ascontiguousarray(axes.transpose(0, 2, 1), np.float32)

    def _probabilities(self, X: Array) -> Array:
        columns = _padded_columns(X)
        total = np.zeros((len(X), len(self.classes_)))
        for tree, groups, rotations in zip(self.trees_, self.groups_, self.rotations_, strict=True):
            total += tree.predict_proba(_rotate(columns, groups, rotations), check_input=False)
        return total / len(self.trees_)


def _padded_columns(X: Array) -> Array:
    """One row per column of X, and a last row of zeros that fills up a short group."""
    columns = np.zeros((X.shape[1] + 1, len(X)), np.float32)
    columns[:-1] = X.T
    return columns


def _rotate(columns: Array, groups: Array, rotations: Array) -> Array:
    return (rotations @ columns[groups]).reshape(groups.size, -1).T
