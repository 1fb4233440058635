"""Tells whole numbers that were handed out, one to a row, from whole numbers that were measured."""

import numpy as np

from engine.common.arrays import Array

_NEIGHBOURS = 5
_TIES_BEYOND_CHANCE = 9  # Where so many are expected, none turns up once in 8,000 columns.


def is_serial(values: Array, first: bool, named_as_number: bool, named_as_measure: bool) -> bool:
    """Of at least eight values, nearly all different. `first`: of the table's first column."""
    steps = np.diff(values)
    if (np.abs(steps) == 1).mean() > 0.8 and not (named_as_measure and len(values) < 30):
        return True
    distinct = np.unique(values)
    all_differ = len(distinct) == len(values)
    if all_differ and _expected_ties(distinct) >= _TIES_BEYOND_CHANCE:
        return True
    if named_as_measure:
        return False
    dense = np.ptp(values) < (1.5 if len(values) >= 30 else 1) * len(values)
    in_order = (steps > 0).all() or (steps < 0).all()
    lengths = np.floor(np.log10(np.abs(values) + 0.5)) + 1
    if (
        dense
        or (in_order and (first or named_as_number))
        or (named_as_number and lengths.min() >= 4)
    ):
        return True
    if np.ptp(lengths) == 0 and lengths[0] >= 10:
        return True
    return bool(all_differ and _is_account_like(distinct, lengths, first))


def _expected_ties(rising: Array) -> float:
    """Among so many measures that lie as close together as these do."""
    if len(rising) <= _NEIGHBOURS:
        return 0.0
    return float((_NEIGHBOURS / (rising[_NEIGHBOURS:] - rising[:-_NEIGHBOURS])).sum() / 2)


def _is_account_like(rising: Array, lengths: Array, first: bool) -> bool:
    """Long and not round, and either of one length or evenly spread. Amounts are neither."""
    if len(rising) < 15 or rising[0] < 0 or (rising % 10 == 0).mean() > 0.5:
        return False
    even = np.linspace(rising[0], rising[-1], len(rising))
    is_even = np.abs(rising - even).max() < 1.7 / np.sqrt(len(rising)) * np.ptp(rising)
    if np.ptp(lengths) > 0:
        return bool(is_even and len(rising) >= 100 and np.median(lengths) >= 8)
    # Amounts of one length start with a small digit, far more often than with a large one.
    fills_its_length = is_even and np.ptp(rising) > 7.5 * 10 ** (lengths[0] - 1)
    if lengths[0] >= 8 or (lengths[0] == 7 and first):
        return True
    return bool(fills_its_length and lengths[0] >= 6 and len(rising) >= 30)
