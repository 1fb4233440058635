"""A decision tree, a random forest and a rotation forest."""

from functools import reduce
from operator import add

import numpy as np

from engine.classifiers.entry import DataShape, FitTask, SettingValues
from engine.classifiers.inner_folds import SelfTesting
from engine.classifiers.inner_sample import draw_by_weight
from engine.classifiers.tree_grower import TreeGrower
from engine.common.arrays import Array
from engine.model.conversion import Compiled, from_grown, from_rotated_trees, from_trees
from engine.model.parts import Predictor
from engine.model.terms import padded_columns

_ONE_IN = 3  # Of the trees are kept from a group, or from the latest rows.
_PRIOR_VOTES = 0.1
_GROUP_SIZE = 3


def fit_tree(task: FitTask, values: SettingValues) -> Compiled:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        max_depth=values["depth"] or None, min_samples_leaf=values["leaf"], random_state=task.seed
    )
    tree.fit(task.X, task.y_true, task.sample.weights)
    return Compiled(tree.predict_proba, lambda: from_trees([tree]))


def fit_forest(task: FitTask, values: SettingValues) -> Predictor:
    """Give each tree a copy of just its own rows, which it then finds in the processor's cache.

    Weights within a tree would do little, since its leaves are nearly pure, so rows are drawn by
    weight. The less equal the weights, the fewer are drawn, lest light rows own many leaves.
    """
    random = np.random.default_rng(task.seed)
    worth = task.sample.one_vs_rest(0).kish_size
    count = min(values["tree_rows"], round(worth * max(worth / task.shape.rows, 0.5) ** 2))
    is_random = values["splits"] == "random"
    grower = TreeGrower(task.shape.classes, values["depth"], values["leaf"], is_random, task.seed)
    tested = task.inner.tested
    trees, unseen = [], []
    for number in range(values["trees"]):
        allowed, is_unseen = _rows_of_tree(task, number, random)
        if allowed is None:
            draws = draw_by_weight(task.sample, count, random)
        else:
            draws = allowed[draw_by_weight(task.sample.take(allowed), count, random)]
        counts = np.bincount(draws, minlength=task.shape.rows)
        rows = np.flatnonzero(counts)
        trees.append(grower.grow(task.X[rows], task.y_true[rows], counts[rows]))
        unseen.append(counts[tested] == 0 if is_unseen is None else is_unseen)

    def predict(X: Array) -> Array:
        return reduce(add, (tree.predict(X) for tree in trees)) / len(trees)

    def predict_tested() -> Array:
        votes = np.tile(_PRIOR_VOTES * task.sample.class_shares, (len(tested), 1))
        for tree, rows in zip(trees, map(np.flatnonzero, unseen), strict=True):
            votes[rows] += tree.predict(task.X_tested[rows])
        return votes / votes.sum(axis=1, keepdims=True)

    predictor = Compiled(predict, lambda: from_grown(trees))
    return SelfTesting(predictor, predict_tested) if task.inner else predictor


def _rows_of_tree(
    task: FitTask, number: int, random: np.random.Generator
) -> tuple[Array | None, Array | None]:
    """Return the rows that a tree may draw, and which of the tested rows it may then answer for.

    Where rows are independent, those are all rows, and any that it did not draw.
    """
    sample, inner = task.sample, task.inner
    if inner and sample.in_time_order:
        is_earlier = number % _ONE_IN == 0
        return inner.splits[0].train if is_earlier else None, np.full(len(inner.tested), is_earlier)
    if inner and sample.is_grouped:
        is_kept_out = (random.permutation(sample.n_units) % _ONE_IN == 0)[sample.unit_ids]
        return np.flatnonzero(~is_kept_out), is_kept_out[inner.tested]
    return None, None


def rotation_leaf(shape: DataShape) -> int:
    """Choose the smallest leaf. Two classes often overlap, and then larger ones are steadier."""
    if shape.rows < 100:
        return 1
    least = 8 if shape.classes == 2 and shape.rows >= 500 else 2
    return max(least, 2 + min(shape.rows // 10_000, 18))


def forest_splits(shape: DataShape) -> str:
    """The best split point takes longer with each class. Of numbers, a random one does as well."""
    is_slow = shape.rows >= 5000 and shape.classes >= 6
    return "random" if is_slow and 4 * shape.numbers >= 3 * shape.columns else "best"


def forest_leaf(shape: DataShape) -> int:
    """Choose the smallest leaf, which is larger for two classes, as in the rotation forest."""
    least = 3 if shape.classes == 2 and shape.rows >= 100 else 1
    return max(least, 1 + min(shape.rows // 10_000, 4))


def fit_rotation_forest(task: FitTask, values: SettingValues) -> Compiled:
    """Fit a rotation forest (Rodriguez, Kuncheva and Alonso, 2006).

    Each tree sees all rows, turned by a PCA of each of its own random groups of columns. As in the
    paper, a PCA is learned on a bootstrap from a random subset of the classes. Unlike it, split
    points are random by default: many such trees beat a few exact ones in less time.
    """
    from sklearn.tree import DecisionTreeClassifier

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
        turned = _rotated(columns, groups, angles)
        trees.append(tree.fit(turned, task.y_true, task.sample.weights, check_input=False))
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
    rows = draw_by_weight(task.sample, max(2, min(int(0.75 * count), most_rows)), random)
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
