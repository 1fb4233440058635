"""A decision tree, a random forest, and gradient boosting."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from engine.classifiers.compiled import Compiled
from engine.classifiers.entry import Task, Values
from engine.classifiers.settings import ROUNDS_WITHOUT_STOPPING, stops_early
from engine.metrics.splits import Split
from engine.model.conversion import from_boosting, from_trees

_PARTS = 10


def fit_tree(task: Task, values: Values) -> Compiled:
    tree = DecisionTreeClassifier(
        max_depth=values["depth"] or None, min_samples_leaf=values["leaf"], random_state=task.seed
    )
    tree.fit(task.X, task.truth)
    return Compiled(tree.predict_proba, lambda: from_trees([tree]))


def fit_forest(task: Task, values: Values) -> Compiled:
    forest = RandomForestClassifier(
        values["trees"],
        max_depth=values["depth"] or None,
        min_samples_leaf=values["leaf"],
        max_samples=values["tree_rows"] if values["tree_rows"] < task.shape.rows else None,
        random_state=task.seed,
    )
    forest.fit(task.X, task.truth)
    return Compiled(forest.predict_proba, lambda: from_trees(forest.estimators_))


def fit_boosting(task: Task, values: Values) -> Compiled:
    shape, rounds, split = task.shape, values["rounds"], None
    if values["stop_early"] and stops_early(shape):
        split = _stopping_split(task)
        rounds = rounds if split else min(rounds, ROUNDS_WITHOUT_STOPPING)
    boosting = HistGradientBoostingClassifier(
        learning_rate=values["rate"],
        max_iter=rounds,
        max_leaf_nodes=values["leaves"],
        min_samples_leaf=min(20, max(2, shape.rows // 30)),
        l2_regularization=1.0,
        max_features=0.5 if shape.columns > 4 else 1.0,
        early_stopping=split is not None,
        n_iter_no_change=5,
        tol=2e-4 * (shape.classes - 1),
        random_state=task.seed,
    )
    X, truth = task.X, task.truth
    if split:
        train, test = split
        boosting.fit(X[train], truth[train], X_val=X[test], y_val=truth[test])
    else:
        boosting.fit(X, truth)
    return Compiled(boosting.predict_proba, lambda: from_boosting(boosting))


def _stopping_split(task: Task) -> Split | None:
    """A tenth of the rows to stop by: whole groups, or the latest. The rest hold every class."""
    part = task.labels.parts(_PARTS, task.seed)
    is_kept_aside = part == part.max()
    if len(np.unique(task.truth[~is_kept_aside])) < task.shape.classes:
        return None
    return Split(np.flatnonzero(~is_kept_aside), np.flatnonzero(is_kept_aside))
