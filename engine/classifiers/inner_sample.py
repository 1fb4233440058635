"""Draws some of many rows, to save time, without losing a rare class."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array, draw_rows, ratio
from engine.stats.sample import Sample

_ENOUGH = 500  # Rows of a class.


class InnerSample(NamedTuple):
    rows: Array  # In order.
    # For each class, how many times its true share is that among the drawn rows. It is None
    # where the draw is a plain random one.
    class_weights: Array | None


def draw_inner_sample(sample: Sample, most: int, seed: int) -> InnerSample:
    """Draw up to `most` rows at random, but all of a rare class, or enough of it.

    Enough is 500 rows or, if that is less, half of an equal share of the draw.
    """
    rows, counts = draw_rows(len(sample), most, seed), sample.class_counts
    enough = max(1, min(_ENOUGH, most // (2 * int(np.count_nonzero(counts)))))
    least = np.minimum(counts, enough)
    if (sample.take(rows).class_counts >= least).all():
        return InnerSample(rows, None)
    spare = counts - least
    taken = least + spare * max(most - least.sum(), 0) // max(spare.sum(), 1)
    members = (np.flatnonzero(sample.weighed(sample.y_true == code)) for code in range(len(counts)))
    drawn = [own[draw_rows(len(own), n, seed)] for own, n in zip(members, taken, strict=True)]
    rows = np.sort(np.concatenate(drawn))
    class_weights = ratio(sample.class_shares, sample.take(rows).class_shares)
    return InnerSample(rows, np.nan_to_num(class_weights, nan=1.0))


def draw_by_weight(sample: Sample, count: int, random: np.random.Generator) -> Array:
    """Draw rows with replacement, each as often as its weight says."""
    if sample.weights is None:
        return random.integers(len(sample), size=count)
    return random.choice(len(sample), count, p=sample.weights / sample.total)
