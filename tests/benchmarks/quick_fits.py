"""Three classifiers in NumPy that fit every fold at once, so that simulations take minutes.

Each takes the columns, the classes, and a row of 0s and 1s for each fold that marks its training
rows. It returns a function from a fold and some rows to their probabilities.
"""

import numpy as np
from scipy.special import softmax

_BINS, _DEPTH, _LEAF = 32, 4, 5


def logistic(values, y_true, training):
    """Fit a multinomial regression with a ridge penalty of 1, by Newton's method."""
    design = np.c_[np.ones(len(values)), values]
    wanted = np.eye(y_true.max() + 1)[y_true][:, 1:]
    (n_rows, n_terms), n_free, n_folds = design.shape, wanted.shape[1], len(training)
    squares = (design[:, :, None] * design[:, None, :]).reshape(n_rows, -1)
    ridge = np.tile(np.r_[0.01, np.ones(n_terms - 1)], n_free)
    weights = np.zeros((n_folds, n_free, n_terms))
    for _ in range(25):
        odds = np.exp(weights @ design.T)
        risks = odds / (1 + odds.sum(axis=1, keepdims=True))
        slope = ((wanted.T - risks) * training[:, None]) @ design
        slope = slope.reshape(n_folds, -1) - ridge * weights.reshape(n_folds, -1)
        spread = (risks * training[:, None])[:, :, None] * (
            np.eye(n_free)[:, :, None] - risks[:, None]
        )
        curve = (spread.reshape(-1, n_rows) @ squares).reshape(-1, n_free, n_free, n_terms, n_terms)
        curve = curve.transpose(0, 1, 3, 2, 4).reshape(n_folds, len(ridge), -1) + np.diag(ridge)
        step = np.linalg.solve(curve, slope[..., None]).reshape(weights.shape)
        weights += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 0.01:
            break

    def predict(fold, rows):
        log_odds = rows @ weights[fold, :, 1:].T + weights[fold, :, 0]
        return softmax(np.c_[np.zeros(len(rows)), log_odds], axis=1)

    return predict


def naive_bayes(values, y_true, training):
    """Fit a normal distribution to each column in each class."""
    member = training[:, None] * np.eye(y_true.max() + 1)[y_true].T
    counts = member.sum(axis=2, keepdims=True) + 1e-9
    means = member @ values / counts
    variances = (member @ values**2 - counts * means**2 + values.var(axis=0)) / (counts + 1)
    constant = np.log(counts[..., 0]) - (np.log(variances) + means**2 / variances).sum(axis=2) / 2

    def predict(fold, rows):
        linear, square = (means[fold] / variances[fold]).T, (0.5 / variances[fold]).T
        return softmax(constant[fold] + rows @ linear - rows**2 @ square, axis=1)

    return predict


def tree(values, y_true, training):
    """Grow four levels by Gini's index, with five rows or more in a leaf and 31 cuts a column."""
    n_folds, n_columns, n_classes = len(training), values.shape[1], y_true.max() + 1
    edges = np.quantile(values, np.arange(1, _BINS) / _BINS, axis=0).T
    bins = np.array([np.searchsorted(*pair) for pair in zip(edges, values.T, strict=True)]).T
    edges = np.c_[edges, np.full(n_columns, np.inf)]  # The last cut leaves a node whole.
    node, row = np.nonzero(training)
    cell = (np.arange(n_columns) * _BINS + bins)[row]
    levels = []
    for level in range(_DEPTH):
        n_nodes = n_folds << level
        codes = ((y_true[row] * n_nodes + node) * n_columns * _BINS)[:, None] + cell
        counts = np.bincount(codes.ravel(), minlength=n_classes * n_nodes * n_columns * _BINS)
        left = counts.reshape(n_classes, n_nodes, n_columns, _BINS).cumsum(axis=3, dtype="f4")
        sides = [(side, side.sum(axis=0)) for side in (left, left[..., -1:] - left)]
        purity = sum((side**2).sum(axis=0) / np.maximum(size, 1) for side, size in sides)
        gain = (purity - purity[..., -1:]) * (np.minimum(sides[0][1], sides[1][1]) >= _LEAF)
        gain[:, 0, -1] = 1e-3
        column, cut = np.divmod(gain.reshape(n_nodes, -1).argmax(axis=1), _BINS)
        levels.append((column, edges[column, cut]))
        node = 2 * node + (bins[row, column[node]] > cut[node])
    leaves = np.bincount(node * n_classes + y_true[row], minlength=n_classes * n_folds << _DEPTH)
    leaves = leaves.reshape(-1, n_classes) + 0.01
    leaves /= leaves.sum(axis=1, keepdims=True)

    def predict(fold, rows):
        node = np.full(len(rows), fold)
        for column, cut in levels:
            node = 2 * node + (rows[np.arange(len(rows)), column[node]] > cut[node])
        return leaves[node]

    return predict


QUICK_FITS = {"logistic": logistic, "naive-bayes": naive_bayes, "tree": tree}


def held_out(fit, values, y_true, folds, final_rows):
    """Return the held-out probabilities, and a function that predicts as the final model does."""
    training = np.zeros((len(folds) + 1, len(values)))
    for fold in range(len(folds)):
        training[fold, folds.train(fold)] = 1
    training[-1, final_rows] = 1
    predict = fit(values, y_true, training)
    by_fold = [predict(fold, values[folds.test(fold)]) for fold in range(len(folds))]
    return np.vstack(by_fold), lambda rows: predict(len(folds), rows)
