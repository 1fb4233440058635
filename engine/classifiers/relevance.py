"""A quick measure of how much each column has to do with the class."""

import numpy as np

from engine.common.arrays import Array


def relevance(X: Array, y_true: Array) -> Array:
    """For each column, the share of its variance that lies between the classes."""
    members = np.eye(y_true.max() + 1, dtype=X.dtype)[y_true]
    centred = X - X.mean(axis=0)
    between = ((members.T @ centred) ** 2 / np.maximum(members.sum(axis=0), 1)[:, None]).sum(axis=0)
    return between / np.maximum(np.einsum("ij,ij->j", centred, centred), 1e-12)
