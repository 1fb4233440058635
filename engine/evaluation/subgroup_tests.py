"""Whether a score differs between subgroups: Wald's test, over the independent units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import FEWEST_TEST_ROWS
from engine.stats.metrics import ACCURACY, AUC, Metric
from engine.stats.units import FEWEST_GROUPS, Units


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    tests: Array  # Its places among the run's held-out predictions.
    evaluation: Evaluation


@dataclass(frozen=True)
class Homogeneity:
    p_value: float
    subgroups: int  # Those large enough to take part.


def _linearised(own: Evaluation, metric: Metric) -> tuple[float, Array] | None:
    """The score where its error is near normal, and each row's influence on that."""
    scored = own.scored
    value = own.value(metric)
    rows = scored.tested.sum() if metric is ACCURACY else scored.tested.min()
    if rows < FEWEST_TEST_ROWS or math.isnan(value) or scored.units.count < FEWEST_GROUPS:
        return None
    if metric is ACCURACY:
        return value, ((own.predicted == scored.y_true) - value) / len(scored.y_true)
    if metric is not AUC:
        return value, scored.linearised(metric).influence()
    if not 0 < value < 1:
        return None
    means = np.bincount(scored.y_true, scored.influence) / np.maximum(scored.tested, 1)
    spread = np.sqrt(scored.tested / np.maximum(scored.tested - 1, 1))  # As DeLong's variance has.
    influence = (scored.influence - means[scored.y_true]) * spread[scored.y_true]
    return math.log(value / (1 - value)), influence / (value * (1 - value))


def homogeneity(subgroups: Sequence[Subgroup], metric: Metric, units: Units) -> Homogeneity:
    """A group with rows in several subgroups ties their errors together, which is allowed for."""
    from scipy.special import chdtrc, fdtrc

    parts = [
        (each.tests, own) for each in subgroups if (own := _linearised(each.evaluation, metric))
    ]
    freedom = len(parts) - 1
    if freedom < 1:
        return Homogeneity(math.nan, len(parts))
    if units.are_rows:
        covariance = np.diag([influence @ influence for _, (_, influence) in parts])
    else:
        blocks = [units.block_of_test[tests] for tests, _ in parts]
        sums = np.array(
            [
                np.bincount(b, own[1], units.blocks)
                for b, (_, own) in zip(blocks, parts, strict=True)
            ]
        )
        counts = np.array([len(np.unique(each)) for each in blocks])
        sums *= np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
        covariance = sums @ sums.T
    contrasts = np.diff(np.eye(len(parts)), axis=0)
    gaps = contrasts @ [value for _, (value, _) in parts]
    spread = contrasts @ covariance @ contrasts.T
    if np.linalg.matrix_rank(spread) < freedom:
        return Homogeneity(math.nan, len(parts))
    statistic = float(gaps @ np.linalg.solve(spread, gaps))
    if units.are_rows:
        return Homogeneity(float(chdtrc(freedom, statistic)), len(parts))
    groups = units.degrees_of_freedom  # Hotelling's allowance for few of them.
    left = groups - freedom + 1
    if left < 1:
        return Homogeneity(math.nan, len(parts))
    return Homogeneity(
        float(fdtrc(freedom, left, statistic * left / (freedom * groups))), len(parts)
    )
