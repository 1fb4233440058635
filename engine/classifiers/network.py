"""The multilayer perceptron, fitted by Adam (Kingma and Ba, 2015).

scikit-learn's MLPClassifier takes three times as long, most of it between the batches.
"""

from itertools import pairwise

import numpy as np

from engine.classifiers.class_scores import class_indicators, class_shares, own_shares
from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array
from engine.model.conversion import as_linear
from engine.model.predictors import Network

_DECAY, _SQUARES_DECAY = 0.9, 0.999
_LAST_RATE = 0.2  # Smaller steps let the weights settle.


def fit_network(task: FitTask, values: SettingValues) -> Network:
    """Make a last pass when several in a row have not improved the training loss."""
    shape, random = task.shape, np.random.default_rng(task.seed)
    batch = min(shape.rows, max(32, min(shape.rows // 4, 256 if shape.rows < 20_000 else 512)))
    # With a rare class the loss is small from the start, and so are its real improvements.
    tolerance = 3e-3 * min(1.0, max(0.1, 5 * shape.classes * task.sample.class_shares.min()))
    patience = 4 if shape.rows < 2000 else 2 if shape.rows < 20_000 else 1
    indicators = class_indicators(task.y_true, shape.classes)
    row_weights = task.sample.weighed(np.ones(shape.rows)).astype(np.float32)
    sizes = [shape.columns, *[values["units"]] * values["layers"], len(indicators)]
    layers = _Layers(sizes, values["regularisation"] / shape.rows, random)
    rate = min(0.01, 0.15 / shape.columns**0.5)
    least, idle = np.inf, 0
    for _ in range(values["passes"]):
        is_last = idle > patience
        order, loss = random.permutation(shape.rows), 0.0
        for start in range(0, shape.rows, batch):
            rows = order[start : start + batch]
            own = layers.differentiate(task.X[rows], indicators[:, rows], row_weights[rows])
            loss += own * len(rows) / shape.rows
            layers.step(rate * _LAST_RATE if is_last else rate)
        if is_last:
            break
        idle = idle + 1 if loss > least - tolerance else 0
        least = min(least, loss)
    return layers.network()


class _Layers:
    """Every layer's weights, and then its intercepts, are views of one array."""

    def __init__(self, sizes: list[int], penalty: float, random: np.random.Generator) -> None:
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        drawn = [random.uniform(-1, 1, each) * (6 / sum(each)) ** 0.5 for each in shapes]
        self._values = np.concatenate([each.ravel() for each in drawn], dtype=np.float32)
        self._gradient, self._mean, self._squares, self._penalties = np.zeros(
            (4, len(self._values)), np.float32
        )
        ends = np.cumsum([each.size for each in drawn])[:-1]
        self._layers, self._gradients, penalties = (
            [part.reshape(own) for part, own in zip(np.split(flat, ends), shapes, strict=True)]
            for flat in (self._values, self._gradient, self._penalties)
        )
        for each in penalties:
            each[:-1] = penalty
        self._steps = 0

    def differentiate(self, X: Array, indicators: Array, row_weights: Array) -> float:
        """Work out the gradient of the batch's penalised mean loss, and return that loss."""
        units = [X]
        for layer in self._layers[:-1]:
            sums = units[-1] @ layer[:-1]
            sums += layer[-1]
            units.append(np.maximum(sums, 0, out=sums))
        output = self._layers[-1]
        shares = class_shares(output[:-1].T @ units[-1].T + output[-1:].T)
        row_weights = row_weights / row_weights.sum()
        excess = ((shares - indicators) * row_weights).T
        for at in reversed(range(len(units))):
            np.matmul(units[at].T, excess, out=self._gradients[at][:-1])
            np.matmul(np.ones(len(X), np.float32), excess, out=self._gradients[at][-1])
            if at:
                excess = np.dot(excess, self._layers[at][:-1].T)
                excess *= units[at] > 0
        pull = self._penalties * self._values
        self._gradient += pull
        loss = -np.log(own_shares(shares, indicators) + 1e-7) @ row_weights
        return float(loss + pull @ self._values / 2)

    def step(self, rate: float) -> None:
        self._steps += 1
        # The tiny terms keep a dead unit's arithmetic out of the slow, subnormal numbers.
        self._mean += (1 - _DECAY) * (self._gradient - self._mean) + 1e-18
        self._squares += (1 - _SQUARES_DECAY) * (self._gradient**2 - self._squares) + 1e-24
        rate *= (1 - _SQUARES_DECAY**self._steps) ** 0.5 / (1 - _DECAY**self._steps)
        self._values -= rate * self._mean / (np.sqrt(self._squares) + 1e-8)

    def network(self) -> Network:
        *hidden, output = (each.astype(float) for each in self._layers)
        weights, intercepts = tuple(e[:-1] for e in hidden), tuple(e[-1] for e in hidden)
        return Network(weights, intercepts, as_linear(output[:-1], output[-1]))
