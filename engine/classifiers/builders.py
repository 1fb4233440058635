"""Settings -> scikit-learn's estimators. Imports wait until a worker fits, to spare the window."""

import importlib
from collections.abc import Callable
from typing import Any

from engine.classifiers.entry import Shape, Values


def own(path: str) -> Callable[[Values, Shape, int], Any]:
    """The builder of one of our estimators, whose parameters are named as its settings are."""

    def build(values: Values, shape: Shape, seed: int) -> Any:
        module, name = path.split(".")
        estimator = getattr(importlib.import_module(f"engine.classifiers.{module}"), name)()
        offered = {"random_state": seed, "categories": shape.categories, **values}
        return estimator.set_params(
            **{k: offered[k] for k in estimator.get_params() if k in offered}
        )

    return build


def baseline(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.dummy import DummyClassifier

    return DummyClassifier(strategy="prior")


def logistic(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=1 / values["regularisation"], tol=3e-4, max_iter=300)


def tree(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(
        max_depth=values["depth"] or None, min_samples_leaf=values["leaf"], random_state=seed
    )


def neighbours(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    weights = "distance" if values["weighted"] else "uniform"
    count = min(values["neighbours"], shape.rows)
    return KNeighborsClassifier(count, weights=weights, algorithm="brute")


def random_forest(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(
        values["trees"],
        max_depth=values["depth"] or None,
        min_samples_leaf=values["leaf"],
        max_samples=values["tree_rows"] if values["tree_rows"] < shape.rows else None,
        random_state=seed,
    )


def rotation_leaf(shape: Shape) -> int:
    """Two classes often overlap, and then larger leaves give steadier probabilities."""
    if shape.rows < 100:
        return 1
    least = 8 if shape.classes == 2 and shape.rows >= 500 else 2
    return max(least, 2 + min(shape.rows // 10_000, 18))


def stops_early(shape: Shape) -> bool:
    """Whether a tenth of the rows is enough to tell when boosting has stopped improving."""
    return shape.rows >= 2000 and shape.rarest >= 20


def boosting(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(
        learning_rate=values["rate"],
        max_iter=values["rounds"],
        max_leaf_nodes=values["leaves"],
        min_samples_leaf=min(20, max(2, shape.rows // 30)),
        l2_regularization=1.0,
        max_features=0.5 if shape.columns > 4 else 1.0,
        early_stopping=values["stop_early"] and stops_early(shape),
        n_iter_no_change=5,
        tol=2e-4 * (shape.classes - 1),
        random_state=seed,
    )


def mlp(values: Values, shape: Shape, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    batch = min(shape.rows, max(32, min(shape.rows // 4, 256 if shape.rows < 50_000 else 512)))
    # With a rare class the loss is small from the start, and so are its real improvements.
    tolerance = 3e-3 * min(1.0, max(0.1, 5 * shape.classes * shape.rarest / shape.rows))
    return MLPClassifier(
        (values["units"],) * values["layers"],
        # scikit-learn divides the penalty by the batch size; we want it divided by the rows.
        alpha=values["regularisation"] * batch / shape.rows,
        batch_size=batch,
        learning_rate_init=min(0.01, 0.15 / shape.columns**0.5),
        max_iter=values["passes"],
        tol=tolerance,
        n_iter_no_change=2 if shape.rows >= 2000 else 4,
        random_state=seed,
    )
