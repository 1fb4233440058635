"""Array helpers that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ratio(top: Any, bottom: Any) -> Any:
    """Divide, giving NaN (undefined) where the divisor is zero."""
    return top / np.where(np.equal(bottom, 0), np.nan, bottom)


def defined_mean(values: Any, axis: int | None = None) -> Any:
    """The mean of the values that are not NaN; NaN, without a warning, where there are none."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def cross_count(first: Array, second: Array, shape: tuple[int, int], weights: Any = None) -> Array:
    """Count how often each pair of codes occurs."""
    cells = first.astype(np.int64) * shape[1] + second
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def draw_rows(count: int, most: int, seed: int = 0) -> Array:
    """Up to `most` of `count` row positions, drawn at random and kept in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))
