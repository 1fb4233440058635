"""Scores as our own fitting holds them: classes by rows, with just the second's of two."""

import numpy as np

from engine.common.arrays import Array


def class_shares(scores: Array) -> Array:
    """Return the share of each class that has a score."""
    if scores.shape[-2] == 1:
        return 1 / (1 + np.exp(np.minimum(-scores, 80)))
    shares = np.exp(scores - scores.max(axis=-2, keepdims=True))
    shares /= shares.sum(axis=-2, keepdims=True)
    return shares


def as_probabilities(scores: Array) -> Array:
    """Return a row of every class's probability for each row."""
    shares = class_shares(scores.astype(float))
    return (np.vstack([1 - shares, shares]) if len(shares) == 1 else shares).T


def class_indicators(y_true: Array, classes: int) -> Array:
    """Return a row of 0 and 1 for each class that has a score."""
    return (y_true == np.arange(classes == 2, classes)[:, None]).astype(np.float32)


def starting_scores(indicators: Array, row_weights: Array) -> Array:
    """Return the scores that give each weighting's class shares, as weightings by classes."""
    shares = (row_weights @ indicators.T + 0.01) / (row_weights.sum(axis=1, keepdims=True) + 0.02)
    return np.log(shares / (1 - shares) if len(indicators) == 1 else shares)


def own_shares(shares: Array, indicators: Array) -> Array:
    """Return the share that each row gives its own class."""
    if len(shares) == 1:
        return np.abs(1 - indicators[0] - shares[0])
    return (shares * indicators).sum(axis=0)
