"""Follow-up that may end early, and the weights that let the other rows stand in for those."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from engine.common.arrays import Array

_MANY = 0.1
_LEAST_FOLLOWED = 0.05  # The chance of it. Below that, one row would stand in for over twenty.
_FEWEST_FOLLOWED = 10  # Rows, once most have been censored.


class Ending(IntEnum):
    CENSORED = 0
    EVENT = 1
    COMPETING = 2  # After it, the event can no longer come.


@dataclass(frozen=True, eq=False)
class FollowUp:
    """How long each row was followed, and how that ended. The question is the event by `limit`."""

    times: Array
    endings: Array
    limit: float
    sampling_weights: Array | None = None
    ends_at_limit: bool = False  # Whether to be last seen at the limit is to have got through it.

    @classmethod
    def of(cls, times: Array, endings: Array, limit: float, weights: Array | None = None) -> Self:
        """A row that is last seen on the day of the limit might still have the event that day.

        So it is censored, unless many are: their follow-up was then planned to end there.
        """
        at_limit = np.count_nonzero((times == limit) & (endings == Ending.CENSORED))
        return cls(times, endings, limit, weights, bool(at_limit > _MANY * np.sum(times >= limit)))

    def take(self, rows: Array | slice) -> Self:
        weights = None if self.sampling_weights is None else self.sampling_weights[rows]
        return replace(
            self, times=self.times[rows], endings=self.endings[rows], sampling_weights=weights
        )

    @property
    def has_event(self) -> Array:
        return (self.endings == Ending.EVENT) & (self.times <= self.limit)

    @property
    def has_competing_event(self) -> Array:
        return (self.endings == Ending.COMPETING) & (self.times <= self.limit)

    @property
    def is_censored(self) -> Array:
        """Whether a row left before the limit, so that its outcome is not known."""
        is_early = self.times < self.limit if self.ends_at_limit else self.times <= self.limit
        return (self.endings == Ending.CENSORED) & is_early

    @property
    def _given(self) -> Array:
        return np.ones(len(self.times)) if self.sampling_weights is None else self.sampling_weights

    def mean(self, values: Array) -> float:
        """Average what is known of every row, censored or not, by the sampling weights alone."""
        return float(np.average(values, weights=self.sampling_weights))

    def _censoring(self) -> tuple[Array, Array, Array]:
        """Return the distinct times, each row's among them, and the chance of outlasting each."""
        times, step = np.unique(self.times, return_inverse=True)
        censored = np.bincount(step, self._given * self.is_censored)
        leaving = np.bincount(step, self._given)
        later = np.r_[np.cumsum(leaving[::-1])[::-1][1:], 0]
        staying = np.divide(later, later + censored, out=np.ones(len(later)), where=censored > 0)
        return times, step, np.cumprod(staying)

    def _thins_out(self) -> tuple[Array, Array]:
        """Return the times up to the limit, and whether too few are followed beyond each."""
        times, step, uncensored = self._censoring()
        later = np.count_nonzero(self._given) - np.cumsum(np.bincount(step, self._given > 0))
        is_thin = (uncensored < _LEAST_FOLLOWED) | ((later < _FEWEST_FOLLOWED) & (uncensored < 0.5))
        is_early = times < self.limit if self.ends_at_limit else times <= self.limit
        return times[is_early], is_thin[is_early]

    @property
    def reaches_limit(self) -> bool:
        """Whether enough rows are followed to the limit to stand in for the censored."""
        return not self._thins_out()[1].any()

    @property
    def longest_limit(self) -> float:
        """The last time by the limit that enough rows are followed to, or else 0."""
        times, is_thin = self._thins_out()
        return float(times[~is_thin].max(initial=0))

    def risk_curve(self) -> tuple[Array, Array]:
        """Return the times of events by the limit, and Aalen and Johansen's risk by each."""
        times, step = np.unique(self.times[self.has_event], return_inverse=True)
        risks = np.cumsum(np.bincount(step, self.weights()[self.has_event], len(times)))
        return times, risks / (self._given.sum() or 1)

    def weights(self) -> Array:
        """Return the sampling weights over the chance of being followed until the outcome.

        That chance is Kaplan and Meier's estimate for censoring, which comes after any ending at
        the same time. So the weighted share of events is Aalen and Johansen's risk or, where
        nothing competes, one less Kaplan and Meier's survival. A censored row's weight is 0.
        """
        given = self._given
        _, step, uncensored = self._censoring()
        followed = np.r_[1, uncensored[:-1]][step]
        return np.divide(
            given, followed, out=np.zeros(len(step)), where=~self.is_censored & (given > 0)
        )
