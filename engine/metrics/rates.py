"""The share of some rows that are of one class, with its 95% interval."""

import numpy as np

from engine.common.arrays import Array
from engine.metrics.inference import Interval, Z, wilson


def rate_interval(hits: Array, groups: Array | None = None) -> Interval:
    """Wilson's. With groups it counts the rows that they are worth, as Korn and Graubard do."""
    return wilson(float(hits.mean()), len(hits) if groups is None else _worth(hits, groups))


def _worth(hits: Array, groups: Array) -> float:
    from scipy.special import stdtrit

    sizes = np.bincount(groups)
    count = int(np.count_nonzero(sizes))
    if count == len(hits):
        return count
    rate = hits.mean()
    if_all_alike = float(sizes @ sizes) / len(hits)
    if count == 1 or rate in (0, 1):  # Nothing tells how alike a group's rows are.
        return len(hits) / if_all_alike
    residuals = np.bincount(groups, hits - rate)
    seen = residuals @ residuals * count / (count - 1) / (len(hits) * rate * (1 - rate))
    # A few groups may agree by luck, so the worst case counts as one more.
    design_effect = (count * max(1.0, seen) + if_all_alike) / (count + 1)
    return float(len(hits) / design_effect * (Z / stdtrit(count - 1, 0.975)) ** 2)
