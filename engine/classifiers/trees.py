"""A decision tree, a random forest, gradient boosting, and a rotation forest."""

from functools import reduce
from operator import add

import numpy as np

from engine.classifiers.entry import DataShape, FitTask, SettingValues
from engine.classifiers.inner_sample import draw_by_weight
from engine.classifiers.training import rarity
from engine.common.arrays import Array
from engine.model.conversion import Compiled, from_boosting, from_rotated_trees, from_trees
from engine.model.terms import padded_columns
from engine.stats.splits import Split

_FEWEST_PARTS, _MOST_PARTS = 4, 10
# Rows that are kept aside to stop by, and are not of the commonest class.
_FEWEST_ASIDE, _ENOUGH_ASIDE = 5, 50
_MANY_CLASSES = 6
_ROUNDS_WITHOUT_STOPPING = 50
_GROUP_SIZE = 3


def fit_tree(task: FitTask, values: SettingValues) -> Compiled:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        max_depth=values["depth"] or None, min_samples_leaf=values["leaf"], random_state=task.seed
    )
    tree.fit(task.X, task.y_true, task.sample.weights)
    return Compiled(tree.predict_proba, lambda: from_trees([tree]))


def fit_forest(task: FitTask, values: SettingValues) -> Compiled:
    """Give each tree a copy of just its own rows, which it then finds in the processor's cache.

    Weights within a tree would do little, since its leaves are nearly pure, so rows are drawn by
    weight. The less equal the weights, the fewer are drawn, lest light rows own many leaves.
    """
    from sklearn.tree import DecisionTreeClassifier

    random = np.random.default_rng(task.seed)
    firsts = np.unique(task.y_true, return_index=True)[1]
    worth = task.sample.one_vs_rest(0).kish_size
    count = min(values["tree_rows"], round(worth * max(worth / task.shape.rows, 0.5)))
    trees = []
    for _ in range(values["trees"]):
        draws = draw_by_weight(task.sample, count, random)
        # A row of each class that is missed, with no weight, keeps the trees' classes aligned.
        rows, weights = np.unique(np.r_[draws, firsts], return_counts=True)
        weights[np.searchsorted(rows, firsts)] -= 1
        tree = DecisionTreeClassifier(
            criterion="entropy",
            max_depth=values["depth"] or None,
            min_samples_leaf=values["leaf"],
            max_features="sqrt",
            random_state=int(random.integers(2**31)),
        )
        X = np.asfortranarray(task.X[rows])
        trees.append(tree.fit(X, task.y_true[rows], weights.astype(float), check_input=False))

    def predict(X: Array) -> Array:
        total = reduce(add, (tree.predict_proba(X, check_input=False) for tree in trees))
        return total / len(trees)

    return Compiled(predict, lambda: from_trees(trees))


def fit_boosting(task: FitTask, values: SettingValues) -> Compiled:
    from sklearn.ensemble import HistGradientBoostingClassifier

    shape, rounds, split = task.shape, values["rounds"], None
    if values["stop_early"] and _stops_early(shape):
        split = _stopping_split(task)
        rounds = rounds if split else min(rounds, _ROUNDS_WITHOUT_STOPPING)
    is_many = shape.classes >= _MANY_CLASSES
    boosting = HistGradientBoostingClassifier(
        learning_rate=values["rate"],
        max_iter=rounds,
        max_leaf_nodes=values["leaves"],
        min_samples_leaf=min(20, max(2, shape.rows // 30)),
        l2_regularization=1.0,
        max_features=0.5 if shape.columns > 4 else 1.0,
        early_stopping=split is not None,
        # Each round grows a tree for every class, so many classes are worth coarser steps.
        max_bins=63 if is_many else 255,
        n_iter_no_change=3 if is_many else 5,
        tol=2e-4 * (shape.classes - 1) * rarity(task.sample.class_totals),
        random_state=task.seed,
    )
    X = _binned(task, boosting.max_bins) if task.sample.is_weighted else task.X
    if split:
        train, test = map(task.sample.take, split)
        boosting.fit(
            X[split.train],
            train.y_true,
            train.weights,
            X_val=task.X[split.test],
            y_val=test.y_true,
            sample_weight_val=test.weights,
        )
    else:
        boosting.fit(X, task.y_true, task.sample.weights)
    return Compiled(boosting.predict_proba, lambda: from_boosting(boosting))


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


def _stopping_split(task: FitTask) -> Split | None:
    """Set aside a tenth of the rows to stop by or, if a tenth has few rare rows, up to a quarter.

    Return None if those would still be too few to tell by, or the rest would lack a class.
    """
    is_rare = task.y_true != task.sample.class_counts.argmax()
    parts = np.clip(np.count_nonzero(is_rare) // _ENOUGH_ASIDE, _FEWEST_PARTS, _MOST_PARTS)
    part = task.sample.fold_ids(int(parts), task.seed)
    is_kept_aside = part == part.max()
    if np.count_nonzero(is_rare & is_kept_aside) < _FEWEST_ASIDE:
        return None
    if len(np.unique(task.y_true[~is_kept_aside])) < task.shape.classes:
        return None
    return Split(np.flatnonzero(~is_kept_aside), np.flatnonzero(is_kept_aside))


def rotation_leaf(shape: DataShape) -> int:
    """Choose the smallest leaf. Two classes often overlap, and then larger ones are steadier."""
    if shape.rows < 100:
        return 1
    least = 8 if shape.classes == 2 and shape.rows >= 500 else 2
    return max(least, 2 + min(shape.rows // 10_000, 18))


def _stops_early(shape: DataShape) -> bool:
    """Whether a tenth of the rows is enough to tell when boosting has stopped improving."""
    return shape.rows >= 2000 and shape.rarest >= 20


def forest_leaf(shape: DataShape) -> int:
    """Choose the smallest leaf, which is larger for two classes, as in the rotation forest."""
    least = 3 if shape.classes == 2 and shape.rows >= 100 else 1
    return max(least, 1 + min(shape.rows // 10_000, 4))


def boosting_rounds(shape: DataShape) -> int:
    return 300 if _stops_early(shape) else _ROUNDS_WITHOUT_STOPPING


def boosting_rate(shape: DataShape) -> float:
    if shape.rows < 2000:
        return 0.1
    return 0.2 if shape.classes == 2 else 0.35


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
