"""Sets of columns that carry much the same information."""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column

_CLOSE = 0.8
_SAMPLE_ROWS = 5000
_MOST_LEVELS = 12
_FEWEST_ROWS = 20


def related_sets(columns: Sequence[Column], rows: Array) -> list[tuple[int, ...]]:
    """Positions of columns, each of which goes closely with another in its set.

    Closeness is Spearman's correlation for two numbers, the correlation ratio of ranks for a
    number and a category, and Cramér's V for two categories: all one formula.
    """
    from scipy.sparse.csgraph import connected_components

    rows = rows[draw_rows(len(rows), _SAMPLE_ROWS)]
    bases = {at: basis for at, each in enumerate(columns) if (basis := _basis(each, rows)).size}
    if len(bases) < 2 or len(rows) < _FEWEST_ROWS:
        return []
    widths = np.array([basis.shape[1] for basis in bases.values()])
    starts = np.cumsum(widths) - widths
    every = np.hstack(list(bases.values()))
    shared = np.add.reduceat(np.add.reduceat((every.T @ every) ** 2, starts), starts, axis=1)
    shared -= np.outer(widths, widths) / (len(rows) - 1)  # What luck alone would give.
    is_close = shared >= _CLOSE**2 * np.minimum.outer(widths, widths)
    count, which = connected_components(is_close, directed=False)
    places = np.array(list(bases))
    sets = (tuple(places[which == each].tolist()) for each in range(count))
    return [each for each in sets if len(each) > 1]


def _basis(column: Column, rows: Array) -> Array:
    """Orthonormal, centred columns for a number's ranks or a category's commonest levels."""
    if column.kind == "text":
        return np.zeros((len(rows), 0))
    values = column.values[rows]
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    if column.kind == "category":
        parts = which[:, None] == np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    else:
        ranks = (np.cumsum(counts) - counts / 2)[which]
        is_blank = np.isnan(values)
        parts = np.where(is_blank, np.count_nonzero(~is_blank) / 2, ranks)[:, None]
    axes, sizes, _ = np.linalg.svd(parts - parts.mean(axis=0), full_matrices=False)
    return axes[:, sizes > 1e-6].astype(np.float32)
