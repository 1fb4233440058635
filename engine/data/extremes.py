"""A few cells that lie vastly beyond the rest of their column, as 999999999 for “not known”."""

import numpy as np

from engine.common.arrays import Array, draw_rows

_GAP = 10  # Times as far from the median as any ordinary cell.
_FARTHEST = 1e4  # Times the usual distance. Single precision could not tell the rest apart.
_MOST_OF_ROWS = 0.1
_MOST_OF_VARYING = 0.25
_MARGIN = 1.25


def ordinary_bounds(values: Array) -> tuple[Array, Array]:
    """Return each column's limits, which only extreme cells pass. Without any, they are ±inf."""
    low = np.full(values.shape[1], -np.inf)
    high = np.full(values.shape[1], np.inf)
    for column in _suspects(values):
        low[column], high[column] = _bounds(values[:, column])
    return low, high


def _suspects(values: Array) -> Array:
    """Return the columns that a quick look at some rows does not clear."""
    sample = np.sort(values[draw_rows(len(values), 500)], axis=0)
    last = np.maximum((~np.isnan(sample)).sum(axis=0) - 1, 0)
    low, middle, high = (
        np.take_along_axis(sample, (share * last).astype(int)[None], axis=0)[0]
        for share in (0.2, 0.5, 0.8)
    )
    reach = np.fmax(np.fmax.reduce(values) - middle, middle - np.fmin.reduce(values))
    return np.flatnonzero(~(reach <= _GAP * np.maximum(high - middle, middle - low)))


def _bounds(values: Array) -> tuple[float, float]:
    values = values[~np.isnan(values)]
    middle = float(np.median(values)) if len(values) else 0.0
    distances = np.sort(np.abs(values[values != middle] - middle))
    most = int(min(_MOST_OF_ROWS * len(values), _MOST_OF_VARYING * len(distances)))
    if not most:
        return -np.inf, np.inf
    outer = distances[-most - 1 :]
    gaps = np.flatnonzero(outer[1:] > _GAP * outer[:-1])
    reach = _MARGIN * outer[gaps[0]] if len(gaps) else np.inf
    reach = min(reach, _FARTHEST * outer[0])
    return (
        middle - reach if values.min() < middle - reach else -np.inf,
        middle + reach if values.max() > middle + reach else np.inf,
    )
