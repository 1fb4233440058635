"""What a threshold with a cost goal saves, against the cheaper of flagging all rows and none."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import SHARED_TRAINING, error_by_folds
from engine.stats.intervals import Interval


@dataclass(frozen=True)
class Saving:
    """Costs are per 100 rows."""

    cost: float
    plain_cost: float
    flags_all: bool  # Whether the plain way is to flag every row, or else none.
    interval: Interval | None

    @property
    def saved(self) -> float:
        return self.plain_cost - self.cost


def saving_of(evaluation: Evaluation) -> Saving | None:
    """Return the saving, cross-checked where that costs more, if the threshold has a cost goal."""
    goal = evaluation.threshold
    if goal is None or goal.rule != "cost":
        return None
    sample = evaluation.sample
    is_case = sample.y_true == evaluation.scored.positive
    if_wrong = 100 * np.where(is_case, goal.miss_cost, goal.false_alarm_cost)
    predictions = (evaluation.predicted, evaluation.cross_checked.predicted)
    own = max(
        (if_wrong * (predicted != sample.y_true) for predicted in predictions), key=sample.sum
    )
    flags_all = sample.sum(if_wrong * ~is_case) < sample.sum(if_wrong * is_case)
    plain = if_wrong * (is_case != flags_all)
    interval = _interval(evaluation, plain - own)
    return Saving(sample.mean(own), sample.mean(plain), flags_all, interval)


def _interval(evaluation: Evaluation, savings: Array) -> Interval | None:
    scored, sample = evaluation.scored, evaluation.sample
    if evaluation.has_too_few_rows or scored.test_design.has_few_groups:
        return None
    mean = sample.mean(savings)
    influence = (savings - mean) / sample.total
    margin = sample.sandwich_error(influence).margin
    if sample.is_design_based and not scored.is_fixed:
        margin *= SHARED_TRAINING
    if scored.goes_by_folds and (by_folds := error_by_folds(scored, influence)):
        margin = max(margin, by_folds.margin)
    return mean - margin, mean + margin
