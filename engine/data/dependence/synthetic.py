"""Finds rows that were made by blending two others of their class, as SMOTE and ADASYN do.

Such a row lies on the segment between its parents, to within the rounding of each column. The
evidence is the bits of precision to which it does so. Rows on a grid, or in columns that are
multiples of each other, do so by nature; but then they do in every class, whereas oversampling
leaves one class alone. That class says how much evidence comes by chance.
"""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column
from engine.data.dependence.neighbours import measures, nearest, regions, standardised
from engine.data.problem import Problem
from engine.data.steps.lineage import parents
from engine.jobs.control import Control

_FEWEST_REAL, _FEWEST_FOUND = 5, 5
_LEAST_BITS, _SURE_BITS = 4.0, 14.0  # The second is beyond what comes by chance.
_ASKED, _MOST_ASKED, _SEARCHED = 150, 1500, 4000  # For the first look: of a class, of all, among.
_FIRST_ENDS, _SECOND_ENDS, _SMALL_REGION = 6, 60, 400
_PAIRS_A_ROUND, _MOST_ROUNDS = 30_000_000, 12


def find_synthetic(problem: Problem, control: Control) -> Array | None:
    """Return whether each row is a blend of two others, or None if no class has such rows."""
    selection = problem.selection
    unfit = {
        selection.weights,
        *selection.left_out,
        *selection.excluded,
        *parents(problem.outcomes),
    }
    columns = measures([c for c in problem.columns if c.name not in unfit], problem.rows)
    codes = np.flatnonzero(problem.counts >= _FEWEST_REAL + _FEWEST_FOUND)
    if len(columns) < 2 or len(codes) < 2:
        return None
    steps = np.array([_rounding_step(column, problem.rows) for column in columns])
    members = {code: np.flatnonzero(problem.y_true == code) for code in codes}
    classes = {code: _Class(columns, steps, problem.rows[members[code]]) for code in codes}
    asked = max(20, min(_ASKED, _MOST_ASKED // len(codes)))
    looks = {code: each.first_look(asked) for code, each in classes.items()}
    # Oversampling fills classes up to the largest, so the one left alone is among the large.
    large = [looks[code] for code in codes if problem.counts[code] >= problem.counts.max() / 3]
    by_chance = min(large, key=lambda bits: float(np.minimum(bits, 100).mean()))
    if (by_chance >= _LEAST_BITS).mean() > 0.75:
        return None
    least = max(_LEAST_BITS, float(np.quantile(by_chance, 0.96)) + 0.5)
    clear = max(2 * _LEAST_BITS, float(np.quantile(by_chance, 0.99)) + 2)
    # Slight evidence must be common to count, since classes differ in how crowded they are.
    likely = [code for code, bits in looks.items() if (bits >= clear).mean() >= 0.25]
    likely = likely if 3 * len(likely) >= len(codes) else []
    is_synthetic = np.zeros(len(problem), bool)
    for code, bits in looks.items():
        if code in likely or (bits >= clear + _SURE_BITS).sum() >= _FEWEST_FOUND:
            found = classes[code].blends(least, control)
            if len(found) - found.sum() >= _FEWEST_REAL:
                is_synthetic[members[code][found]] = True
    return is_synthetic if is_synthetic.sum() >= _FEWEST_FOUND else None


def _rounding_step(column: Column, rows: Array) -> float:
    """Return the last decimal place that the column is written to, or a float's own error."""
    values = column.values[rows[draw_rows(len(rows), 2000)]]
    values = np.abs(values[np.abs(values) < 1e100])
    finest = 1e-6 * float(np.quantile(values, 0.99)) if len(values) else 1.0
    if len(distinct := np.unique(values)) > 1:  # Values on a grid tell no more than its mesh.
        finest = max(finest, float(np.diff(distinct).min()) * (len(distinct) <= len(values) / 5))
    for places in range(13):
        if np.allclose(values, values.round(places), rtol=1e-12, atol=0):
            return max(10.0**-places, finest)
    return max(finest, 1e-100)


class _Class:
    """The rows of one class, searched for blends."""

    def __init__(self, columns: Sequence[Column], steps: Array, rows: Array) -> None:
        self._columns, self._steps, self._rows = columns, steps, rows
        self._points = standardised(columns, rows)

    def first_look(self, asked: int) -> Array:
        """Return the evidence for some of its rows."""
        region = next(regions(self._points, _SEARCHED))
        return self._evidence(region, draw_rows(len(region), asked))

    def blends(self, least: float, control: Control) -> Array:
        """Search in rounds. As blends are taken away, the parents of the rest come into view."""
        found = np.zeros(len(self._rows), bool)
        for seed in range(_MOST_ROUNDS):
            left = np.flatnonzero(~found)
            most = int(np.clip(_PAIRS_A_ROUND // len(left), 1000, _SEARCHED))
            bits = np.zeros(len(left))
            for region in regions(self._points[left], most, seed):
                control.check()
                bits[region] = self._evidence(left[region], np.arange(len(region)))
            if np.count_nonzero(bits >= least) <= len(left) // 2000:
                break
            # The surest go first, since in their crowd a real row may lie between two by chance.
            found[left] = bits >= min(least + _SURE_BITS / 2, np.median(bits[bits >= least]))
            if found.all():
                break
        return found

    def _evidence(self, region: Array, asked: Array) -> Array:
        """Return the bits to which each asked row lies between two others of the region."""
        if len(region) < 3:
            return np.zeros(len(asked))
        points, rows = self._points[region], self._rows[region]
        # A small region can afford to look further.
        reach = 4 if len(region) <= _SMALL_REGION else 1
        others, distances = nearest(points, asked, reach * _SECOND_ENDS)
        first_ends = reach * _FIRST_ENDS
        rays = (points[others] - points[asked, None]) / np.maximum(distances, 1e-9)[..., None]
        opposite = (rays[:, :first_ends] @ rays.transpose(0, 2, 1)).argmin(axis=2)
        values = np.column_stack([column.values[rows] for column in self._columns])
        values = np.clip(values, -1e100, 1e100) / self._steps
        start = values[others[:, :first_ends]]
        span = np.nan_to_num(values[np.take_along_axis(others, opposite, 1)] - start)
        offset = np.nan_to_num(values[asked, None] - start)
        with np.errstate(all="ignore"):
            along = (offset * span).sum(axis=2) / (span**2).sum(axis=2)
            is_on_line = (np.abs(offset - along[..., None] * span) <= 1.5).all(axis=2)
            is_between = (along > 1e-9) & (along < 1 - 1e-9)
        bits = np.log2(np.maximum(np.abs(span) / 2, 1))
        # One column only says where on the segment the row is.
        bits = bits.sum(axis=2) - bits.max(axis=2)
        return np.where(is_on_line & is_between, bits, 0).max(axis=1)
