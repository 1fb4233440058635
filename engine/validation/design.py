"""How a run's rows were tested: their classes, their folds, and what counts as independent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.stats.units import Units
from engine.validation.folds import Folds, one_test


@dataclass(frozen=True, eq=False)
class TestDesign:
    y_true: Array  # The class of each held-out prediction.
    classes: int
    folds: Folds

    def within(self, chosen: Array) -> "TestDesign":
        """Some of the predictions, each of a different row, as one test."""
        groups = self.folds.groups
        if groups is not None:
            groups = groups[self.folds.rows[chosen]]
        return TestDesign(self.y_true[chosen], self.classes, one_test(len(chosen), groups))

    @cached_property
    def pure_folds(self) -> Array:
        """Whether each fold holds a single class, and so has no AUC of its own."""
        starts = self.folds.starts[:-1]
        return np.minimum.reduceat(self.y_true, starts) == np.maximum.reduceat(self.y_true, starts)

    @property
    def has_only_pure_folds(self) -> bool:
        """As under leave-one-out."""
        return len(self.folds) > 1 and self.units.are_rows and bool(self.pure_folds.all())

    @cached_property
    def units(self) -> Units:
        """Groups where there are any, and otherwise rows.

        Shuffled folds are alike, so one with a single class is no loss to the AUC. A period in
        time is like no other: if one has a single class, whole periods are pooled as groups are.
        """
        folds = self.folds
        by_period = folds.in_time_order and len(folds) > 1 and self.pure_folds.any()
        if folds.groups is not None:
            keys = folds.groups[folds.rows]
        else:
            keys = folds.fold_of if by_period else folds.rows
        numbered = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
        are_rows = folds.groups is None and not by_period
        return Units(numbered, self.y_true, self.classes, folds.once, are_rows)

    @property
    def has_few_groups(self) -> bool:
        return self.folds.groups is not None and len(self.units.scarce_classes) > 0
