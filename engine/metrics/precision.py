"""Average precision, with what each row adds to it."""

import math

import numpy as np

from engine.common.arrays import Array


def average_precision(hits: Array, scores: Array) -> tuple[float, Array]:
    """The value, and its derivative by each row's weight. Tied scores make one step."""
    cases = int(hits.sum())
    if not cases:
        return math.nan, np.zeros(len(hits))
    order = np.argsort(-scores)
    ordered = scores[order]
    step = np.empty(len(order), np.int64)
    step[order] = np.cumsum(np.r_[False, ordered[1:] != ordered[:-1]])
    gained = np.bincount(step, hits)
    flagged = np.cumsum(np.bincount(step))
    precision = np.cumsum(gained) / flagged
    value = float(gained @ precision / cases)
    # A row counts among the flagged at its own step and at every later one.
    as_flagged = np.cumsum((gained * precision / flagged)[::-1])[::-1]
    as_found = np.cumsum((gained / flagged)[::-1])[::-1]
    return value, (hits * (precision - value + as_found)[step] - as_flagged[step]) / cases
