"""What may be said of a column without saying it of one person.

These are the usual means of statistical disclosure control: a threshold rule for categories, top-
and bottom-coding for ranges, and microaggregation for quantiles.
"""

import math

import numpy as np

from engine.common.arrays import Array
from engine.data.names import NO_WORDS, YES_WORDS, label_key

FEWEST_PEOPLE = 3
_FEWEST_AMONG_MANY, _MANY_ROWS = 5, 200
_MANY_GROUPS = 10  # Fewer are sites or batches, and not people.


def fewest_rows(n_rows: int) -> int:
    """Return how many rows of a table must share a value before it is no one's own."""
    return _FEWEST_AMONG_MANY if n_rows >= _MANY_ROWS else FEWEST_PEOPLE


def is_answer(level: str) -> bool:
    """Return whether a level is a yes or a no, which may be named however few rows hold it."""
    key = label_key(level)
    return key in YES_WORDS or key in NO_WORDS or key in ("0", "1")


def are_common(codes: Array, size: int, fewest: int, groups: Array | None = None) -> Array:
    """Say for each code whether enough rows hold it and, among many groups, more than one group."""
    is_common = np.bincount(codes, minlength=size) >= fewest
    if groups is None or np.count_nonzero(np.bincount(groups)) < _MANY_GROUPS:
        return is_common
    one_group = np.zeros(len(is_common), groups.dtype)
    one_group[codes] = groups
    return is_common & (np.bincount(codes, groups != one_group[codes], len(is_common)) > 0)


def rough_range(values: Array, fewest: int) -> tuple[float, float] | None:
    """Return round limits for values that have no blanks, or None if there are none.

    An end that few rows reach is rounded coarsely, and does not follow an outlier.
    """
    if not len(values):
        return None
    least, most = float(values.min()), float(values.max())
    if (least, most) == (0, 1) and not (values % 1).any():
        return least, most
    if len(values) > 2 * fewest:
        places = [fewest - 1, len(values) - fewest]
        low, high = np.partition(values, places)[places].tolist()
        least, most = max(least, low - (high - low)), min(most, high + (high - low))
    span = most - least or (abs(most) if len(values) < fewest else 0) or 1
    fine = 10.0 ** (math.floor(math.log10(span)) - 1)
    coarse = next(fine * each for each in (1, 2, 5, 10) if 10 * fine * each >= span)

    def rounded_up(end: float, is_shared: bool) -> float:
        if is_shared or not end:
            return math.ceil(end / fine) * fine
        return float(f"{(math.floor(end / coarse + 1e-9) + 1) * coarse:.15g}")

    are_shared = [int((values == end).sum()) >= fewest for end in (least, most)]
    return 0 - rounded_up(-least, are_shared[0]), rounded_up(most, are_shared[1])


def blurred(ascending: Array, places: Array, fewest: int) -> Array:
    """Return the values at these places, with the mean of its neighbours for any that few share.

    The outermost rows are not among anyone's neighbours, since an outlier would show in a mean.
    """
    values = ascending[places]
    sharing = np.searchsorted(ascending, values, "right") - np.searchsorted(ascending, values)
    trimmed = min(fewest - 1, max(len(ascending) - fewest, 0) // 2)
    inner = ascending[trimmed : len(ascending) - trimmed]
    starts = np.arange(max(len(inner) // fewest, 1)) * fewest
    means = np.add.reduceat(inner, starts) / np.diff(np.r_[starts, len(inner)])
    blocks = np.clip((places - trimmed) // fewest, 0, len(starts) - 1)
    return np.sort(np.where(sharing >= fewest, values, means[blocks]))
