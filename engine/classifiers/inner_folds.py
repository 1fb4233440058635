"""The folds inside some training rows, on which boosting stops and the blend weighs its members."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import Predictor
from engine.stats.sample import Sample
from engine.stats.splits import Split, known_before

FEW_ROWS = 5000  # Up to so many, every row is tested in turn.
_FOLDS = 3
_FEWEST_PARTS, _MOST_PARTS = 4, 10
# Tested rows that are not of the commonest class.
_FEWEST_TESTED, _ENOUGH_TESTED = 5, 50


@dataclass(frozen=True, eq=False)
class InnerFolds:
    splits: tuple[Split, ...] = ()

    @classmethod
    def of(cls, sample: Sample, seed: int) -> Self:
        """Make three folds or, of many rows or in time order, one.

        There are none if too few rows would be tested, or too few classes learned.
        """
        is_rare = sample.y_true != sample.class_counts.argmax()
        if len(sample) <= FEW_ROWS and not sample.in_time_order:
            splits, needed = sample.split(_FOLDS, seed), 2
        else:
            parts = np.count_nonzero(is_rare) // _ENOUGH_TESTED
            splits = [_last_part(sample, int(np.clip(parts, _FEWEST_PARTS, _MOST_PARTS)), seed)]
            needed = int(np.count_nonzero(sample.class_counts))
        if any(len(np.unique(sample.y_true[each.train])) < needed for each in splits):
            return cls()
        if sum(np.count_nonzero(is_rare[each.test]) for each in splits) < _FEWEST_TESTED:
            return cls()
        return cls(tuple(splits))

    def __len__(self) -> int:
        return len(self.splits)

    @cached_property
    def tested(self) -> Array:
        """The tested rows, fold after fold."""
        return np.concatenate([np.zeros(0, int), *(each.test for each in self.splits)])

    @cached_property
    def fold_of(self) -> Array:
        """The fold of each tested row."""
        return np.repeat(np.arange(len(self)), [len(each.test) for each in self.splits])

    def row_weights(self, sample: Sample) -> Array:
        """Return what each row counts in each fold's training and, last, in a fit on all rows."""
        weights = np.zeros((len(self) + 1, len(sample)), np.float32)
        for own, split in zip(weights, self.splits, strict=False):
            own[split.train] = 1
        weights[-1] = 1
        return sample.weighed(weights).astype(np.float32)


def _last_part(sample: Sample, parts: int, seed: int) -> Split:
    part = sample.fold_ids(parts, seed)
    is_tested = part == part.max()
    is_training = ~is_tested
    if sample.times is not None:
        is_training = known_before(sample.times, sample.times[is_tested].min(), sample.horizon)
    return Split(np.flatnonzero(is_training), np.flatnonzero(is_tested))


@dataclass(frozen=True, eq=False)
class SelfTesting(Predictor):
    """A predictor that can also answer for the inner folds' tested rows, as if it had not met them.

    That costs far less than fitting it afresh on each fold.
    """

    predictor: Predictor
    predict_tested: Callable[[], Array]

    def predict_proba(self, X: Array) -> Array:
        return self.predictor.predict_proba(X)

    def plain(self) -> Predictor:
        return self.predictor.plain()
