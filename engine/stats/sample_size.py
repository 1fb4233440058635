"""The fewest cases for a regression on two classes, by the criteria of Riley and others."""

import math
from typing import NamedTuple

_SHRINKAGE = 0.9
_OPTIMISM = 0.05  # In Nagelkerke's R².
_MARGIN = 0.05  # Of the overall risk.


class Criteria(NamedTuple):
    """The cases that each asks for."""

    shrinkage: int
    optimism: int
    overall_risk: int


def null_log_likelihood(share: float) -> float:
    """Return the log-likelihood per case of always giving the overall risk."""
    return share * math.log(share) + (1 - share) * math.log(1 - share)


def largest_r_squared(share: float) -> float:
    """Return Cox and Snell's R² of a perfect model."""
    return 1 - math.exp(2 * null_log_likelihood(share))


def cases_for_risk(share: float) -> int:
    return math.ceil((1.96 / _MARGIN) ** 2 * share * (1 - share))


def riley(parameters: int, share: float, r_squared: float) -> Criteria:
    """Return the cases needed, given Cox and Snell's R² as expected on new cases."""

    def cases(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    steady = r_squared / (r_squared + _OPTIMISM * largest_r_squared(share))
    return Criteria(cases(_SHRINKAGE), cases(steady), cases_for_risk(share))
