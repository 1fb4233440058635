"""Fits naive Bayes for numbers and categories together."""

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array
from engine.model.predictors import NaiveBayes
from engine.stats.sample import Sample


def fit_naive_bayes(task: FitTask, values: SettingValues) -> NaiveBayes:
    X, y_true = task.X, task.y_true
    classes, count = task.shape.classes, task.shape.numbers
    members = (y_true == code for code in range(classes))
    each = [_moments(X[own, :count], task.sample.take(own)) for own in members]
    sizes, means, squares = (np.array(part) for part in zip(*each, strict=True))
    total = np.maximum(sizes.sum(axis=0), 1e-12)
    centre = (sizes * means).sum(axis=0) / total
    overall = (squares + sizes * (means - centre) ** 2).sum(axis=0) / total
    # One made-up row of the overall spread keeps a tiny class from becoming a needle.
    variances = (squares + overall) / (sizes + 1) + values["widening"] * overall
    variances[:, overall == 0] = 1
    log_shares = []
    for codes in X[:, count:].T.astype(np.intp):
        counts = task.sample.counts_by(codes, codes.max() + 2)
        smoothed = counts + values["smoothing"]
        log_shares.append(np.log(smoothed / smoothed.sum(axis=0)) * counts.any(1, keepdims=True))
    return NaiveBayes(
        log_priors=np.log(task.sample.class_shares),
        means=np.where(sizes > 0, means, centre),
        variances=variances,
        log_shares=tuple(log_shares),
    )


def _moments(values: Array, sample: Sample) -> tuple[Array, Array, Array]:
    """Return each column's count, mean and sum of squared deviations, passing over blanks."""
    sizes = sample.weighed(~np.isnan(values.T)).sum(axis=1)
    means = np.nansum(sample.weighed(values.T), axis=1, dtype=float) / np.maximum(sizes, 1e-12)
    squares = sample.weighed((values - means.astype(values.dtype)).T ** 2)
    return sizes, means, np.nansum(squares, axis=1, dtype=float)
