"""The multilayer perceptron."""

from engine.classifiers.entry import FitTask, SettingValues
from engine.model.conversion import from_network
from engine.model.predictors import Network


def fit_network(task: FitTask, values: SettingValues) -> Network:
    from sklearn.neural_network import MLPClassifier

    shape = task.shape
    batch = min(shape.rows, max(32, min(shape.rows // 4, 256 if shape.rows < 20_000 else 512)))
    # With a rare class the loss is small from the start, and so are its real improvements.
    tolerance = 3e-3 * min(1.0, max(0.1, 5 * shape.classes * task.sample.class_shares.min()))
    network = MLPClassifier(
        (values["units"],) * values["layers"],
        # scikit-learn divides the penalty by the batch size; we want it divided by the rows.
        alpha=values["regularisation"] * batch / shape.rows,
        batch_size=batch,
        learning_rate_init=min(0.01, 0.15 / shape.columns**0.5),
        max_iter=values["passes"],
        tol=tolerance,
        n_iter_no_change=2 if shape.rows >= 2000 else 4,
        random_state=task.seed,
    )
    return from_network(network.fit(task.X, task.y_true, task.sample.weights))
