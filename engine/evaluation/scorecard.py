"""Held-out chances as credit scores, in bands, with the Gini coefficient and the KS statistic."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.evaluation import Evaluation
from engine.stats.credit_scale import CreditScale
from engine.stats.intervals import Interval

_MOST_BANDS = 12
_FEWEST_ROWS = 20
_TAIL = 0.01  # Of the rows at each end, which do not decide how wide a band is.


class ScoreBand(NamedTuple):
    at_least: float  # The lowest band starts at minus infinity,
    below: float  # and the highest ends at infinity.
    share: float  # Of all cases.
    predicted: float
    rate: float
    interval: Interval


def score_bands(evaluation: Evaluation, scale: CreditScale) -> list[ScoreBand]:
    """Band the held-out scores by doublings of the odds. A thin band joins its neighbour."""
    scored = evaluation.scored
    sample, chances = scored.sample, scored.scores()
    scores = scale.scores(chances).round()
    low, high = sample.quantiles(scores, np.array([_TAIL, 1 - _TAIL]))
    width = scale.doubling * max(math.ceil((high - low) / scale.doubling / _MOST_BANDS), 1)
    steps = np.arange(math.ceil((low - scale.score) / width), (high - scale.score) // width + 1)
    counted: Array = scores[sample.once][sample.weighed(np.ones(len(scores)))[sample.once] > 0]
    edges = [-math.inf]
    for edge in (scale.score + width * steps).tolist():
        under = np.count_nonzero((counted >= edges[-1]) & (counted < edge))
        if min(under, np.count_nonzero(counted >= edge)) >= _FEWEST_ROWS:
            edges.append(edge)
    bands = []
    for start, end in zip(edges, [*edges[1:], math.inf], strict=True):
        is_in = (scores >= start) & (scores < end)
        own = sample.take(np.flatnonzero(is_in))
        hits = own.y_true == scored.positive
        rates = own.mean(chances[is_in]), own.mean(hits), own.rate_interval(hits)
        bands.append(ScoreBand(start, end, sample.mean(is_in), *rates))
    return bands


def gini(evaluation: Evaluation) -> float:
    """Return 2 × AUC - 1."""
    return 2 * evaluation.scored.auc - 1


def kolmogorov_smirnov(evaluation: Evaluation) -> float:
    """Return the most by which the share of positives found exceeds that of negatives flagged."""
    counts = evaluation.scored.threshold_counts()
    return float(np.max(counts.sensitivity - counts.false_alarm_rate))
