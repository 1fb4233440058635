"""Turns per-class scores into probabilities: one sharpness, and an offset for each class."""

import numpy as np

from engine.classifiers.training import rarity
from engine.common.arrays import Array
from engine.stats.sample import Sample


def fit_calibration(scores: Array, sample: Sample, class_weights: Array | None = None) -> Array:
    """Return the sharpness and then the offsets, from scores of held-out rows.

    The sharpness stays positive, so that calibration never turns a ranking round. Platt's softened
    targets keep it finite when the classes separate perfectly. `class_weights` say how much a row
    of each class counts, where a rare class was drawn more often than the others.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows, classes = scores.shape
    sample = sample.weighted_by(sample.weights)
    spread = float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1.0
    unit = scores / spread
    counts, shares = sample.class_totals, sample.weighed(np.full(rows, 1 / rows))[:, None]
    if class_weights is not None:
        # The rarest class's rows are all there are, so they count once each.
        counts = counts * class_weights / class_weights.min()
        shares = sample.weighed(class_weights[sample.y_true])[:, None]
        shares = shares / counts.sum() / class_weights.min()
    doubt = 1 / (counts[sample.y_true] + 2)
    targets = np.repeat(doubt[:, None] / (classes - 1), classes, axis=1)
    targets[np.arange(rows), sample.y_true] = 1 - doubt

    def loss(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(weights[0] * unit + weights[1:], axis=1)
        excess = (np.exp(logs) - targets) * shares
        return -np.vdot(targets * shares, logs), np.r_[np.vdot(excess, unit), excess.sum(axis=0)]

    bounds = [(0.01, 100.0), *[(-30.0, 30.0)] * classes]
    start = np.r_[1.0, np.zeros(classes)]
    tolerance = 1e-6 * max(rarity(counts), 1e-3) ** 2
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=tolerance).x
    return np.r_[found[0] / spread, found[1:]]
