"""Keeps binary rounding out of answers, so that 2.8 - 2.5 is 0.3 and INT(0.3 / 0.1) is 3.

The exports do the same, so nothing here needs more than arithmetic and rounding down.
"""

import numpy as np

from engine.common.arrays import Array

LAST_DIGIT = 2.0**-48  # About the fifteenth, which is the last that a spreadsheet keeps.
MOST_SLACK = 0.25  # However large, two whole numbers are never taken for one.
GRID = 86_400_000  # Its steps hold every millisecond of a day, and every number of five decimals.
LARGEST_ON_GRID = 1e7


def slack(size: Array) -> Array:
    """Return how far rounding may have moved a number of this size."""
    return np.minimum(np.abs(size) * LAST_DIGIT, MOST_SLACK)


def sign_of_lead(left: Array, right: Array) -> Array:
    """Return -1, 0 or 1, with 0 where only rounding parts the two."""
    difference = left - right
    return np.where(np.abs(difference) <= slack(left), 0.0, np.sign(difference))


def floor(values: Array) -> Array:
    return np.floor(values + slack(values))


def tidy_sum(total: Array, size: Array) -> Array:
    """Move a sum to the round number that it misses only by the rounding of terms of this size."""
    nearest = np.floor(np.clip(total, -LARGEST_ON_GRID, LARGEST_ON_GRID) * GRID + 0.5) / GRID
    return np.where(np.abs(total - nearest) <= slack(size), nearest, total)


def fifteen_digits(values: Array) -> Array:
    """Round fractions to the digits that a spreadsheet would write."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(14 - np.floor(np.log10(np.abs(values))), 0, 22)
        is_kept = (values == np.floor(values)) | (np.abs(values) < 1e-8)
        return np.where(is_kept, values, np.round(values * scale) / scale)
