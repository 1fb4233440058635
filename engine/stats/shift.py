"""Whether new rows are spread as the old were. Sizes are effective sizes."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array

_LEAST_EXPECTED = 5


class Shift(NamedTuple):
    size: float  # The share of the rows that would have to move, to make the two alike.
    p_value: float


NO_SHIFT = Shift(0.0, 1.0)


def ordered_shift(old: Array, new: Array, old_rows: float, new_rows: float) -> Shift:
    """Test by Kolmogorov and Smirnov, from the shares at or below the same few values."""
    if min(old_rows, new_rows) <= 0:
        return NO_SHIFT
    size = float(np.abs(old - new).max())
    rows = old_rows * new_rows / (old_rows + new_rows)
    return Shift(size, min(1.0, 2 * math.exp(-2 * rows * size**2)))


def category_shift(old: Array, new: Array, old_rows: float, new_rows: float) -> Shift:
    """Return the total variation distance and the G-test, with rare categories pooled."""
    from scipy.special import chdtrc, rel_entr

    rows = np.array([[old_rows], [new_rows]])
    shares = np.vstack([old, new])
    pooled = (shares * rows).sum(axis=0) / rows.sum()
    is_rare = pooled * rows.min() < _LEAST_EXPECTED
    is_rare[pooled.argmax()] = False
    shares = np.c_[shares[:, ~is_rare], shares[:, is_rare].sum(axis=1)]
    shares = shares[:, shares.any(axis=0)]
    if shares.shape[1] < 2:
        return NO_SHIFT
    pooled = (shares * rows).sum(axis=0) / rows.sum()
    statistic = 2 * (rows * rel_entr(shares, pooled)).sum()
    size = np.abs(shares[0] - shares[1]).sum() / 2
    return Shift(float(size), float(chdtrc(shares.shape[1] - 1, max(statistic, 0))))
