"""Fits naive Bayes for numbers and categories together."""

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.common.arrays import Array
from engine.model.predictors import NaiveBayes


def fit_naive_bayes(task: FitTask, values: SettingValues) -> NaiveBayes:
    X, y_true = task.X, task.y_true
    classes, count = task.shape.classes, task.shape.numbers
    each = [_moments(X[y_true == code, :count]) for code in range(classes)]
    sizes, means, squares = (np.array(part) for part in zip(*each, strict=True))
    total = np.maximum(sizes.sum(axis=0), 1)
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


def _moments(values: Array) -> tuple[Array, Array, Array]:
    """Return each column's count, mean and sum of squared deviations, passing over blanks."""
    sizes = (~np.isnan(values)).sum(axis=0)
    means = np.nansum(values, axis=0, dtype=float) / np.maximum(sizes, 1)
    return sizes, means, np.nansum((values - means.astype(values.dtype)) ** 2, axis=0, dtype=float)
