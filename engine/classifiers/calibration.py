"""Turns per-class scores into probabilities: one sharpness, and an offset for each class."""

import numpy as np

from engine.classifiers.training import rarity
from engine.common.arrays import Array
from engine.stats.sample import Sample

_LEAST_SHARP, _MOST_SHARP = 0.01, 100.0  # For scores of standard deviation 1.
_MOST_STEPS, _MOST_HALVINGS = 50, 20
_LONGEST_STEP = 5.0


def fit_calibration(
    scores: Array, sample: Sample, class_weights: Array | None = None, near: Array | None = None
) -> Array:
    """Return the sharpness and then the offsets, from scores of held-out rows.

    The sharpness stays positive, so that calibration never turns a ranking round. Platt's softened
    targets keep it finite when the classes separate perfectly. `class_weights` say how much a row
    of each class counts, where a rare class was drawn more often than the others. `near` is a
    calibration to start from.
    """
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

    unit, wanted = np.ascontiguousarray(unit.T), np.ascontiguousarray((targets * shares).T)
    start = np.r_[1.0, np.zeros(classes)] if near is None else np.r_[near[0] * spread, near[1:]]
    start[0] = np.clip(start[0], _LEAST_SHARP, _MOST_SHARP)
    found = _minimise(unit, wanted, start, 1e-7 * max(rarity(counts), 1e-3) ** 2)
    return np.r_[found[0] / spread, found[1:]]


def _minimise(scores: Array, wanted: Array, now: Array, tolerance: float) -> Array:
    """Take Newton's steps on the cross-entropy. Both arrays are classes by rows."""
    row_weights, totals = wanted.sum(axis=0), np.r_[np.vdot(wanted, scores), wanted.sum(axis=1)]

    def at(calibration: Array) -> tuple[float, Array]:
        logs = calibration[0] * scores + calibration[1:, None]
        tops = logs.max(axis=0)
        powers = np.exp(logs - tops)
        sums = powers.sum(axis=0)
        return (np.log(sums) + tops) @ row_weights - calibration @ totals, powers / sums

    loss, shares = at(now)
    for _ in range(_MOST_STEPS):
        weighed, means = shares * row_weights, np.einsum("ij,ij->j", shares, scores)
        gradient = np.r_[means @ row_weights, weighed.sum(axis=1)] - totals
        centred = scores - means
        hessian = np.diag(np.r_[0, weighed.sum(axis=1)] + 1e-10)
        hessian[1:, 1:] -= weighed @ shares.T
        weighed *= centred
        hessian[0, 1:] = hessian[1:, 0] = weighed.sum(axis=1)
        hessian[0, 0] += np.vdot(weighed, centred)
        step = -np.linalg.solve(hessian, gradient)
        if (now[0] <= _LEAST_SHARP and step[0] < 0) or (now[0] >= _MOST_SHARP and step[0] > 0):
            step = np.r_[0, -np.linalg.solve(hessian[1:, 1:], gradient[1:])]
        if -gradient @ step < tolerance:
            break
        step /= max(1.0, np.abs(step[1:]).max() / _LONGEST_STEP)
        reached = np.clip(now[0] + step[0], _LEAST_SHARP, _MOST_SHARP)
        if reached != now[0] + step[0]:
            step *= (reached - now[0]) / step[0]
        for _ in range(_MOST_HALVINGS):
            if (tried := at(now + step))[0] <= loss:
                break
            step /= 2
        else:
            break
        now, (loss, shares) = now + step, tried
        now[0] = round(now[0], 12)
    return now
