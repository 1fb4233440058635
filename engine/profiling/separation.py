"""How far each column differs between the classes, on its own."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array, cross_count, draw_rows
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.profiling.bins import commonest_levels
from engine.stats.units import Units

MEANING = (
    "How far this column differs between the classes, on its own: 0 for no more than by luck, "
    "and 1 if it tells the class outright (Cramér's V, corrected for bias)."
)
_CELLS_LOOKED_AT = 5_000_000
_MOST_LEVELS = 30


class Separation(NamedTuple):
    value: float
    p: float


def separations(problem: Problem, groups: Array | None, control: Control) -> dict[str, Separation]:
    """Of large data, from a sample of the rows."""
    most = int(np.clip(_CELLS_LOOKED_AT // len(problem.columns), 1000, 50_000))
    sample = draw_rows(len(problem), most)
    y_true, classes = problem.y_true[sample], len(problem.classes)
    worth = float(len(sample))
    if groups is not None:
        worth = float(Units.of_groups(groups[sample], y_true, classes).effective.sum())
    found = {}
    for column in problem.columns:
        control.check()
        if column.kind == "text":
            found[column.name] = Separation(math.nan, 1.0)
        else:
            codes = _codes(column, problem.rows[sample])
            table = cross_count(codes, y_true, (int(codes.max()) + 1, classes))
            found[column.name] = cramers_v(table, worth)
    return found


def _codes(column: Column, rows: Array) -> Array:
    """Numbers go by their quantiles, so that any shape of tie to the class shows. A blank is 0."""
    values = column.floats(rows)
    known = ~np.isnan(values)
    codes = np.zeros(len(rows), int)
    if column.is_coded:
        codes[known] = 1 + commonest_levels(column, values[known].astype(int), _MOST_LEVELS).codes
    elif known.any():
        ordered = np.sort(values[known])
        parts = int(np.clip(len(ordered) // 20, 2, 10))
        edges = ordered[np.arange(1, parts) * len(ordered) // parts]
        # A value that fills a quantile by itself, as a flag's 0 does, is a part of its own.
        copies = np.searchsorted(ordered, edges, "right") - np.searchsorted(ordered, edges)
        just_above = np.nextafter(edges[copies > len(ordered) / parts], np.inf)
        codes[known] = 1 + np.searchsorted(np.union1d(edges, just_above), values[known], "right")
    return codes


def cramers_v(table: Array, rows: float) -> Separation:
    """With Bergsma's correction (2013), for a table that is worth this many independent rows."""
    from scipy.special import chdtrc

    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2 or rows <= max(table.shape):
        return Separation(0.0, 1.0)
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    phi_squared = float(((shares - expected) ** 2 / expected).sum())
    degrees_of_freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    corrected = max(0.0, phi_squared - degrees_of_freedom / (rows - 1))
    room = min(side - 1 - (side - 1) ** 2 / (rows - 1) for side in table.shape)
    p = float(chdtrc(degrees_of_freedom, rows * phi_squared))
    return Separation(min(1.0, math.sqrt(corrected / room)), p)
