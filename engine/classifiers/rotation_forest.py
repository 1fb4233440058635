"""Rotation forest (Rodriguez, Kuncheva and Alonso, 2006).

Each tree sees all rows, turned by a PCA of each of its own random groups of columns. As in the
paper, a PCA is learned on a bootstrap from a random subset of the classes. Unlike it, split points
are random by default: many such trees beat a few exact ones in less time.
"""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from engine.classifiers.compiled import Compiled
from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array
from engine.model.conversion import from_rotated_trees
from engine.model.terms import padded_columns

_GROUP_SIZE = 3


def fit_rotation_forest(task: FitTask, values: SettingValues) -> Compiled:
    random = np.random.default_rng(task.seed)
    columns, width = padded_columns(task.X), task.shape.columns
    trees, all_groups, all_angles = [], [], []
    for _ in range(values["trees"]):
        spare = np.full(-width % _GROUP_SIZE, width)
        groups = np.r_[random.permutation(width), spare].reshape(-1, _GROUP_SIZE)
        angles = _principal_axes(columns, task, groups, values["sample_rows"], random)
        tree = DecisionTreeClassifier(
            splitter="random" if values["random_splits"] else "best",
            max_depth=values["depth"] or None,
            min_samples_leaf=values["leaf"],
            max_features=min(groups.size, max(8, int(2 * np.sqrt(groups.size)))),
            random_state=int(random.integers(2**31)),
        )
        trees.append(tree.fit(_rotated(columns, groups, angles), task.y_true, check_input=False))
        all_groups.append(groups)
        all_angles.append(angles)

    def predict(X: Array) -> Array:
        columns = padded_columns(X)
        total = np.zeros((len(X), task.shape.classes))
        for tree, groups, angles in zip(trees, all_groups, all_angles, strict=True):
            total += tree.predict_proba(_rotated(columns, groups, angles), check_input=False)
        return total / len(trees)

    return Compiled(predict, lambda: from_rotated_trees(trees, all_groups, all_angles))


def _principal_axes(
    columns: Array, task: FitTask, groups: Array, most_rows: int, random: np.random.Generator
) -> Array:
    count = task.shape.rows
    rows = random.integers(count, size=max(2, min(int(0.75 * count), most_rows)))
    kept = random.random((len(groups), task.shape.classes)) < 0.5
    weights = kept[:, task.y_true[rows]]
    weights[weights.sum(axis=1) < 2] = True
    weights = weights[:, None, :].astype(np.float32)
    values = columns[:, rows][groups]
    means = (values * weights).sum(axis=2, keepdims=True) / weights.sum(axis=2, keepdims=True)
    centred = (values - means) * weights
    axes = np.linalg.eigh((centred @ centred.transpose(0, 2, 1)).astype(float))[1]
    return np.ascontiguousarray(axes.transpose(0, 2, 1), np.float32)


def _rotated(columns: Array, groups: Array, angles: Array) -> Array:
    return (angles @ columns[groups]).reshape(groups.size, -1).T
