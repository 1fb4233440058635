"""The scale of a credit scorecard, on which a higher score is a lower risk."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array

_NEVER = 1e-12


@dataclass(frozen=True)
class CreditScale:
    score: int = 600  # The base score,
    odds: float = 50.0  # at which there are so many negative cases to each positive one.
    doubling: int = 20  # The points that double those odds.

    def scores(self, chances: Array) -> Array:
        """Return score + doubling × log2(odds against the positive class / base odds)."""
        chances = np.clip(chances, _NEVER, 1 - _NEVER)
        return self.score + self.doubling * np.log2((1 - chances) / chances / self.odds)
