"""What a threshold with a cost goal saves, against the cheaper of flagging all rows and none."""

import math
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.evaluation.clinical_intervals import by_folds, by_units
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import SHARED_TRAINING
from engine.stats.intervals import Estimate, Interval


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
    """Cross-checked where that costs more, since the threshold was chosen on these rows."""
    goal = evaluation.threshold
    if goal is None or goal.rule != "cost":
        return None
    scored = evaluation.scored
    is_case = scored.y_true == scored.positive
    if_wrong = 100 * np.where(is_case, goal.miss_cost, goal.false_alarm_cost)
    readings = (evaluation, evaluation.cross_checked)
    own = max((if_wrong * (each.predicted != scored.y_true) for each in readings), key=np.sum)
    flags_all = bool(if_wrong @ ~is_case < if_wrong @ is_case)
    plain = if_wrong * (is_case != flags_all)
    interval = _interval(evaluation, plain - own)
    return Saving(float(own.mean()), float(plain.mean()), flags_all, interval)


def _interval(evaluation: Evaluation, savings: Array) -> Interval | None:
    scored = evaluation.scored
    if evaluation.has_too_few_rows or scored.test_design.has_few_groups:
        return None
    influence = (savings - savings.mean()) / len(savings)
    error = by_units(scored, influence)
    if not (scored.units.are_rows or scored.is_fixed):
        error = Estimate(0, SHARED_TRAINING * error.standard_error, error.degrees_of_freedom)
    errors = [error, by_folds(scored, influence) if scored.goes_by_folds else None]
    reach = max(each.around(0).interval[1] for each in errors if each)
    return float(savings.mean() - reach), float(savings.mean() + reach)


def _amount(value: float, scale: float) -> str:
    places = max(0, 2 - math.floor(math.log10(scale or 1)))
    return f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−")


def cost_words(saving: Saving) -> str:
    """What follows the name of whatever has the saving."""
    scale = saving.plain_cost
    plain = "flagging every row" if saving.flags_all else "flagging no row"
    cost = f"a cost of {_amount(saving.cost, scale)} per 100 rows"
    against = f"{cost}, against {_amount(scale, scale)} for {plain}"
    if saving.saved <= 0:
        return f"{against}, so it saves nothing"
    text = f"{against}, which saves {words.percent(saving.saved / scale, 0)}"
    if saving.interval is None:
        return f"{text}, though on too few cases to be sure"
    low, high = (_amount(end, scale) for end in saving.interval)
    luck = ", which could be luck" if saving.interval[0] <= 0 else ""
    return f"{text} ({_amount(saving.saved, scale)}; 95% interval {low} to {high}{luck})"
