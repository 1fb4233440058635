"""Each centre's scores, by a model that never saw it, and what they say of a new centre."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.subgroups import Subgroup, leading_metric, subgroups_of
from engine.stats.calibration import expit, logit
from engine.stats.intervals import Interval, Z
from engine.stats.meta_analysis import pooled
from engine.stats.metrics import METRICS, Metric
from engine.stats.sample import FEWEST_CENTRES

RATIO, SLOPE = METRICS["observed_expected"], METRICS["calibration_slope"]
_Scale = Callable[[Array], Array]


class AcrossCentres(NamedTuple):
    mean: float
    interval: Interval
    new_centre: Interval
    n_centres: int


def has_centres(analysis: Analysis) -> bool:
    """Whether whole centres of a named column were left out in turn."""
    scheme = analysis.run.scheme
    is_named = scheme.key in ("grouped", "all") and any(
        column.name == scheme.by for column in analysis.run.problem.columns
    )
    return is_named and analysis.test_design.sample.has_centres


def centres_of(analysis: Analysis, evaluation: Evaluation) -> list[Subgroup]:
    name = analysis.run.scheme.by
    assert name is not None
    return subgroups_of(analysis, evaluation, name, each_value=True)


def centre_metrics(analysis: Analysis, evaluation: Evaluation) -> list[Metric]:
    return [leading_metric(analysis), *((RATIO, SLOPE) if evaluation.scored.risks else ())]


def _scale(metric: Metric) -> tuple[_Scale, _Scale]:
    """Return the scale on which centres vary about normally, and the way back."""
    if metric is SLOPE:
        return np.asarray, np.asarray
    if metric is RATIO:
        return np.log, np.exp
    return (lambda shares: logit(shares.clip(0.001, 0.999))), expit


def across_centres(centres: Sequence[Subgroup], metric: Metric) -> AcrossCentres | None:
    """Pool the centres that have an interval, if there are enough."""
    onto, back = _scale(metric)
    known = [
        (each.evaluation.value(metric), *interval)
        for each in centres
        if (interval := each.evaluation.interval(metric))
    ]
    with np.errstate(all="ignore"):
        scaled = onto(np.array(known).reshape(-1, 3))
    values, lows, highs = scaled[np.isfinite(scaled).all(axis=1) & (scaled[:, 2] > scaled[:, 1])].T
    if len(values) < FEWEST_CENTRES:
        return None
    found = pooled(values, (highs - lows) / (2 * Z))
    mean, *ends = back(np.r_[found.mean.value, found.mean.interval, found.new.interval]).tolist()
    return AcrossCentres(mean, (ends[0], ends[1]), (ends[2], ends[3]), len(values))
