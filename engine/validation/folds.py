"""Divides rows into folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.stats.splits import (
    grouped_fold_ids,
    shuffled_by_class,
    stratified_fold_ids,
    time_blocks,
)
from engine.validation.plan import Scheme

MOST_FOLDS, MOST_REPEATS = 1000, 1000
_MOST_PREDICTIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """The test rows of every fold, end to end. Held-out predictions are kept in this order."""

    count: int  # Of the problem's rows.
    rows: Array
    sizes: Array
    repeat: Array  # Of each fold.
    groups: Array | None = None  # Per row, numbered from 0. Rows of a group are not independent.
    times: Array | None = None  # Per row, where the folds are in time order.

    @property
    def in_time_order(self) -> bool:
        return self.times is not None

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Array:
        return np.r_[0, np.cumsum(self.sizes)]

    @cached_property
    def fold_of(self) -> Array:
        """The fold of each held-out prediction."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @cached_property
    def once(self) -> Array:
        """Among the held-out predictions, the first of each row, in row order."""
        return np.unique(self.rows, return_index=True)[1]

    @property
    def repeats(self) -> int:
        return int(self.repeat[-1]) + 1

    def test(self, fold: int) -> Array:
        return self.rows[self.starts[fold] : self.starts[fold + 1]]

    def train(self, fold: int) -> Array:
        if self.times is not None:
            return np.flatnonzero(self.times < self.times[self.test(fold)].min())
        outside = np.ones(self.count, bool)
        outside[self.test(fold)] = False
        return np.flatnonzero(outside)

    @cached_property
    def train_sizes(self) -> Array:
        if self.in_time_order:
            return self.count - len(self.rows) + self.starts[:-1]
        return self.count - self.sizes

    @property
    def test_to_train(self) -> float:
        return float(np.mean(self.sizes / np.maximum(self.train_sizes, 1)))


def one_test(rows: int, groups: Array | None = None) -> Folds:
    """Every row is tested once, and none is learned from."""
    return _gathered([np.zeros(rows, int)], groups)


def make_folds(
    scheme: Scheme,
    y_true: Array,
    seed: int,
    groups: Array | None = None,
    times: Array | None = None,
) -> Folds:
    _require_sense(scheme, len(y_true), seed)
    random, count = np.random.default_rng(seed), len(y_true)
    if scheme.key == "all":
        return one_test(count, groups)
    if scheme.key == "leave-one-out":
        return _gathered([np.arange(count)])
    if times is not None:
        _require_dates(times, scheme.folds)
        return _gathered([time_blocks(times, scheme.folds + 1) - 1], times=times)
    repeats = range(1 if scheme.key == "holdout" else scheme.repeats)
    if scheme.key in ("holdout", "subsampling"):
        return _gathered([_held_out(y_true, scheme.test_share, random) for _ in repeats])
    if groups is not None:
        _require_groups(groups, scheme.folds)
        return _gathered(
            [grouped_fold_ids(y_true, groups, scheme.folds, random) for _ in repeats], groups
        )
    return _gathered([stratified_fold_ids(y_true, scheme.folds, random) for _ in repeats])


def _require_sense(scheme: Scheme, rows: int, seed: int) -> None:
    in_folds = scheme.key in ("k-fold", "grouped", "time-ordered")
    for wrong, message in (
        (not 0 <= seed < 2**31, f"The seed must be from 0 to {2**31 - 1:,}."),
        (not 2 <= scheme.folds <= MOST_FOLDS, f"Folds must be from 2 to {MOST_FOLDS:,}."),
        (not 1 <= scheme.repeats <= MOST_REPEATS, f"Repeats must be from 1 to {MOST_REPEATS:,}."),
        (not 0 < scheme.test_share < 1, "The test share must be between 0 and 1, such as 0.1."),
        (rows < 4 and scheme.key != "all", f"{rows} rows are too few to learn from and test on."),
        (
            in_folds and rows < scheme.folds,
            f"{rows} rows are too few for {scheme.folds} folds. Use fewer folds, or more rows.",
        ),
        (
            rows * scheme.repeats * (1 if in_folds else scheme.test_share) > _MOST_PREDICTIONS,
            f"That makes over {_MOST_PREDICTIONS:,} tests of a row. Use fewer repeats.",
        ),
    ):
        if wrong:
            raise InputError(message)


def _gathered(parts: list[Array], groups: Array | None = None, times: Array | None = None) -> Folds:
    """From each repeat's fold number per row, with -1 for a row that it does not test."""
    rows = [np.argsort(part, kind="stable")[np.count_nonzero(part < 0) :] for part in parts]
    sizes = [np.bincount(part[part >= 0]) for part in parts]
    repeat = np.repeat(np.arange(len(parts)), [len(each) for each in sizes])
    return Folds(len(parts[0]), np.concatenate(rows), np.concatenate(sizes), repeat, groups, times)


def _held_out(y_true: Array, share: float, random: np.random.Generator) -> Array:
    """Each class gives its share, and at least one row to each side if it has two."""
    counts = np.bincount(y_true)
    exact = counts * np.ceil(share * len(y_true) - 1e-9) / len(y_true)
    taken = np.floor(exact).astype(int)
    taken[np.argsort(taken - exact, kind="stable")[: round(exact.sum()) - taken.sum()]] += 1
    taken = np.minimum(np.maximum(taken, 1), np.maximum(counts - 1, 0))
    if not taken.any():
        raise InputError("Every class has only one row, so none can be kept for testing.")
    place = np.arange(len(y_true)) - np.repeat(np.cumsum(counts) - counts, counts)
    part = np.empty(len(y_true), np.int32)
    part[shuffled_by_class(y_true, random)] = np.where(place < np.repeat(taken, counts), 0, -1)
    return part


def _require_groups(groups: Array, folds: int) -> None:
    if (count := len(np.unique(groups))) < folds:
        raise InputError(
            f"There {'is' if count == 1 else 'are'} only {words.counted(count, 'group')}, too few "
            f"for {folds} folds. Use fewer folds, or group by another column."
        )


def _require_dates(times: Array, folds: int) -> None:
    if (count := len(np.unique(times))) <= folds:
        raise InputError(
            f"There {'is' if count == 1 else 'are'} only "
            f"{words.counted(count, 'different date')}, too few for {folds} steps in time. "
            "Use fewer folds, or another scheme."
        )
