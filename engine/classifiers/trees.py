"""A decision tree, a random forest, and gradient boosting."""

from functools import reduce
from operator import add

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from engine.classifiers.compiled import Compiled
from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.settings import ROUNDS_WITHOUT_STOPPING, stops_early
from engine.common.arrays import Array
from engine.model.conversion import from_boosting, from_trees
from engine.stats.splits import Split

_PARTS = 10
_MANY_CLASSES = 6


def fit_tree(task: FitTask, values: SettingValues) -> Compiled:
    tree = DecisionTreeClassifier(
        max_depth=values["depth"] or None, min_samples_leaf=values["leaf"], random_state=task.seed
    )
    tree.fit(task.X, task.y_true)
    return Compiled(tree.predict_proba, lambda: from_trees([tree]))


def fit_forest(task: FitTask, values: SettingValues) -> Compiled:
    """Each tree gets a copy of just its own rows, which it then finds in the processor's cache."""
    random = np.random.default_rng(task.seed)
    firsts = np.unique(task.y_true, return_index=True)[1]
    trees = []
    for _ in range(values["trees"]):
        draws = random.integers(task.shape.rows, size=min(values["tree_rows"], task.shape.rows))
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
        return reduce(add, (tree.predict_proba(X, check_input=False) for tree in trees)) / len(
            trees
        )

    return Compiled(predict, lambda: from_trees(trees))


def fit_boosting(task: FitTask, values: SettingValues) -> Compiled:
    shape, rounds, split = task.shape, values["rounds"], None
    if values["stop_early"] and stops_early(shape):
        split = _stopping_split(task)
        rounds = rounds if split else min(rounds, ROUNDS_WITHOUT_STOPPING)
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
        tol=2e-4 * (shape.classes - 1),
        random_state=task.seed,
    )
    X, y_true = task.X, task.y_true
    if split:
        train, test = split
        boosting.fit(X[train], y_true[train], X_val=X[test], y_val=y_true[test])
    else:
        boosting.fit(X, y_true)
    return Compiled(boosting.predict_proba, lambda: from_boosting(boosting))


def _stopping_split(task: FitTask) -> Split | None:
    """A tenth of the rows to stop by: whole groups, or the latest. The rest hold every class."""
    part = task.labels.parts(_PARTS, task.seed)
    is_kept_aside = part == part.max()
    if len(np.unique(task.y_true[~is_kept_aside])) < task.shape.classes:
        return None
    return Split(np.flatnonzero(~is_kept_aside), np.flatnonzero(is_kept_aside))
