"""The independent units behind held-out predictions: rows, or the groups that rows come in.

Every interval, floor, test and bootstrap asks here how much evidence there is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, ratio

FEWEST_GROUPS = 8  # That hold a class, before anything is recommended.
_MOST_BLOCKS = 1000
_BOOTSTRAP_BUDGET = 6_000_000  # Predictions looked at; sets the number of draws on large data.


@dataclass(frozen=True, eq=False)
class Units:
    of_test: Array  # The unit of each held-out prediction, numbered from 0.
    y_true: Array
    classes: int
    once: Array  # The positions of each row's first test.
    are_rows: bool

    @classmethod
    def of_groups(cls, groups: Array, y_true: Array, classes: int) -> "Units":
        """For rows that are each tested once."""
        numbered = np.unique(groups, return_inverse=True)[1]
        return cls(numbered, y_true, classes, np.arange(len(y_true)), False)

    @cached_property
    def count(self) -> int:
        return int(self.of_test.max()) + 1

    @cached_property
    def rows_per_class(self) -> Array:
        return np.bincount(self.y_true[self.once], minlength=self.classes)

    @cached_property
    def _cells(self) -> tuple[Array, Array, Array]:
        """For each class that occurs in a unit: the unit, the class, and its rows there."""
        pairs = self.of_test[self.once].astype(np.int64) * self.classes + self.y_true[self.once]
        distinct, rows = np.unique(pairs, return_counts=True)
        return distinct // self.classes, distinct % self.classes, rows.astype(float)

    @cached_property
    def _sizes(self) -> Array:
        return np.bincount(self.of_test[self.once]).astype(float)

    @cached_property
    def per_class(self) -> Array:
        """How many units hold each class."""
        if self.are_rows:
            return self.rows_per_class
        return np.bincount(self._cells[1], minlength=self.classes)

    @cached_property
    def scarce_classes(self) -> Array:
        """Those whose rows crowd into too few groups. One that simply has few rows is not."""
        crowded = self.rows_per_class >= 2 * self.per_class
        return np.flatnonzero(crowded & (self.per_class > 0) & (self.per_class < FEWEST_GROUPS))

    @cached_property
    def _squares(self) -> Array:
        _, code, rows = self._cells
        return np.bincount(code, rows**2, self.classes)

    @cached_property
    def effective(self) -> Array:
        """How many independent rows each class is worth.

        That is its rows where the classes mix freely within groups, its groups where each group
        has one class, and in between by how strongly the class goes with the group.
        """
        inside = self.rows_per_class.astype(float)
        if self.are_rows:
            return inside
        unit, code, rows = self._cells
        outside = inside.sum() - inside
        with_size = np.bincount(code, rows * self._sizes[unit], self.classes)
        outside_squares = self._sizes @ self._sizes - 2 * with_size + self._squares
        # The variance of the gap between the class's mean and the others', for a value drawn
        # once for each row, once for each group, and once for each class in each group.
        by_row = ratio(1, inside) + ratio(1, outside)
        by_cell = ratio(self._squares, inside**2) + ratio(outside_squares, outside**2)
        by_group = by_cell - 2 * ratio(with_size - self._squares, inside * outside)
        correlation = np.nan_to_num(ratio(by_group - by_row, by_cell - by_row), nan=1.0)
        design_effect = 1 + np.clip(correlation, 0, 1) * (ratio(self._squares, inside) - 1)
        return np.nan_to_num(inside / design_effect)

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's, for a mean over classes, with groups counted by Kish's rule."""
        present = self.rows_per_class > 0
        groups = self.rows_per_class[present] ** 2 / self._squares[present]
        by_class = (1 / groups).sum() ** 2 / (1 / (groups**2 * np.maximum(groups - 1, 1))).sum()
        overall = self._sizes.sum() ** 2 / (self._sizes @ self._sizes) - 1
        return max(2.0, min(by_class, overall, self.blocks - 1))

    @property
    def blocks(self) -> int:
        return min(self.count, _MOST_BLOCKS)

    @cached_property
    def block_of_test(self) -> Array:
        """What the jackknife leaves out in turn: each unit or, of very many, every 1,000th."""
        return self.of_test % _MOST_BLOCKS

    def bootstrap(self, looks: int) -> Iterator[Array]:
        """How often each prediction's unit is drawn, for a caller that takes `looks` at each."""
        random = np.random.default_rng(0)
        draws = np.clip(_BOOTSTRAP_BUDGET // (len(self.of_test) * looks), 10, 200)
        for _ in range(int(draws)):
            drawn = np.bincount(random.integers(self.count, size=self.count), minlength=self.count)
            yield drawn[self.of_test].astype(float)


def jackknife_error(left_out: Array) -> float:
    """From a score with each block left out in turn. NaN if it hangs on a single block."""
    if len(left_out) < 2:
        return math.nan
    return float(np.sqrt((len(left_out) - 1) * left_out.var()))
