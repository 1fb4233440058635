"""What the scores of a Study show: the best setting, the gain from more rows, and the drivers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Array, defined_mean
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import conclusion
from engine.stats.intervals import corrected_t, holm
from engine.validation.studies.study import Study, StudyScores

_SLIGHT = 0.002  # A smaller change of a score counts for nothing, however sure.
_LEVEL = 0.05  # The most that the chance of naming any useless column may be.


def fold_means(scores: StudyScores) -> Array:
    return defined_mean(np.array(scores, float), 1)


def fold_deviations(scores: StudyScores) -> Array:
    """Return each point's standard deviation over the folds."""
    return np.sqrt(defined_mean((np.array(scores, float) - fold_means(scores)[:, None]) ** 2, 1))


class Plateau(NamedTuple):
    """The points of a complexity curve that are about as good as its best."""

    first: int
    best: int
    last: int


def plateau(study: Study) -> Plateau:
    held_out = np.nan_to_num(fold_means(study.held_out))
    best = int(held_out.argmax())
    tolerance = max(_SLIGHT, 0.04 * (1 - held_out[best]))
    good = np.flatnonzero(held_out >= held_out[best] - tolerance)
    return Plateau(int(good[0]), best, int(good[-1]))


class LearningGain(NamedTuple):
    """How the held-out score changed from about half of the training rows to all of them."""

    from_rows: float
    to_rows: float
    gain: float
    trend: Literal["flat", "unsure", "rising"]


def learning_gain(study: Study) -> LearningGain | None:
    """Pair the two sizes fold by fold. Return None where no fold has a score for both."""
    scores, sizes = np.array(study.held_out, float), np.array(study.points, float)
    half = int(np.argmin(np.abs(sizes[:-1] - sizes[-1] / 2)))
    gains = scores[-1] - scores[half]
    gains = gains[~np.isnan(gains)]
    if not len(gains):
        return None
    gain, headroom = gains.mean(), 1 - fold_means(study.held_out)[-1]
    error = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0.0
    if gain < max(_SLIGHT, min(0.005, 0.1 * headroom)):
        return LearningGain(sizes[half], sizes[-1], gain, "flat")
    return LearningGain(sizes[half], sizes[-1], gain, "unsure" if gain < 2 * error else "rising")


@dataclass(frozen=True)
class RankedDriver:
    columns: tuple[str, ...]  # One, or several that are judged together, the strongest first.
    value: float
    low: float = math.nan
    high: float = math.nan
    is_clear: bool = True  # Whether it is more than luck, and so may be named.

    def label(self, title: Callable[[str], str]) -> str:
        if len(self.columns) > 2:
            return f"{title(self.columns[0])} + {len(self.columns) - 1} more"
        return " + ".join(map(title, self.columns))


def rank_drivers(study: Study, together: bool = False) -> list[RankedDriver]:
    """Rank the columns, strongest first. `together` puts each related set in its members' place.

    A fall is clear by a one-sided t test, with Holm's adjustment for the number of columns.
    """
    singles: list[tuple[str, ...]] = [(str(name),) for name in study.points]
    falls = dict(zip(singles, study.held_out, strict=True))
    if together:
        members = {name for each in study.sets for name in each}
        falls = {names: each for names, each in falls.items() if names[0] not in members}
        alone = [each.columns[0] for each in rank_drivers(study)]
        for names, each in zip(study.sets, study.together, strict=True):
            falls[tuple(sorted(names, key=alone.index))] = each
    scores = np.array(list(falls.values()), float)
    estimates = [corrected_t(each, study.test_to_train) for each in scores]
    p_values = holm([each.p_above_zero if each else math.nan for each in estimates])
    drivers = []
    for names, value, estimate, p in zip(
        falls, defined_mean(scores, 1).tolist(), estimates, p_values, strict=True
    ):
        low, high = estimate.interval if estimate else (math.nan, math.nan)
        drivers.append(RankedDriver(names, value, low, high, value > _SLIGHT and p < _LEVEL))
    return sorted(drivers, key=lambda each: -np.nan_to_num(each.value, nan=-1))


def untested_driver(column: str, size: float) -> RankedDriver:
    """Return a driver of which only the size is known."""
    return RankedDriver((column,), size, is_clear=size > _SLIGHT)


def under_verdict(ranked: Sequence[RankedDriver], analysis: Analysis) -> list[RankedDriver]:
    """Return the drivers, with none clear if the verdict finds no signal."""
    if conclusion(analysis) in ("no-signal", "reversed-score"):
        return [replace(each, is_clear=False) for each in ranked]
    return list(ranked)
