"""Divides rows into folds.

These are our own, and not scikit-learn's, because a class may have fewer rows than there are
folds, groups may number a million, and one date must never be split.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common import words
from engine.common.arrays import Array, cross_count
from engine.common.errors import InputError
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
    moments: Array | None = None  # Per row, where the folds are in time order.

    @property
    def in_time_order(self) -> bool:
        return self.moments is not None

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
        if self.moments is not None:
            return np.flatnonzero(self.moments < self.moments[self.test(fold)].min())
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


def divide(
    scheme: Scheme,
    truth: Array,
    seed: int,
    groups: Array | None = None,
    moments: Array | None = None,
) -> Folds:
    _require_sense(scheme, len(truth), seed)
    random, count = np.random.default_rng(seed), len(truth)
    if scheme.key == "all":
        return one_test(count, groups)
    if scheme.key == "leave-one-out":
        return _gathered([np.arange(count)])
    if moments is not None:
        return _gathered([_time_steps(moments, scheme.folds) - 1], moments=moments)
    repeats = range(1 if scheme.key == "holdout" else scheme.repeats)
    if scheme.key in ("holdout", "subsampling"):
        return _gathered([_held_out(truth, scheme.test_share, random) for _ in repeats])
    if groups is not None:
        return _gathered(
            [_dealt_groups(truth, groups, scheme.folds, random) for _ in repeats], groups
        )
    return _gathered([dealt(truth, scheme.folds, random) for _ in repeats])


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


def _gathered(
    parts: list[Array], groups: Array | None = None, moments: Array | None = None
) -> Folds:
    """From each repeat's fold number per row, with -1 for a row that it does not test."""
    rows = [np.argsort(part, kind="stable")[np.count_nonzero(part < 0) :] for part in parts]
    sizes = [np.bincount(part[part >= 0]) for part in parts]
    repeat = np.repeat(np.arange(len(parts)), [len(each) for each in sizes])
    return Folds(
        len(parts[0]), np.concatenate(rows), np.concatenate(sizes), repeat, groups, moments
    )


def _shuffled_by_class(truth: Array, random: np.random.Generator) -> Array:
    order = random.permutation(len(truth))
    return order[np.argsort(truth[order], kind="stable")]


def dealt(truth: Array, folds: int, random: np.random.Generator) -> Array:
    """Shuffle each class, and deal its rows round the folds like cards."""
    part = np.empty(len(truth), np.int32)
    part[_shuffled_by_class(truth, random)] = np.arange(len(truth)) % folds
    return part


def _held_out(truth: Array, share: float, random: np.random.Generator) -> Array:
    """Each class gives its share, and at least one row to each side if it has two."""
    counts = np.bincount(truth)
    exact = counts * np.ceil(share * len(truth) - 1e-9) / len(truth)
    taken = np.floor(exact).astype(int)
    taken[np.argsort(taken - exact, kind="stable")[: round(exact.sum()) - taken.sum()]] += 1
    taken = np.minimum(np.maximum(taken, 1), np.maximum(counts - 1, 0))
    if not taken.any():
        raise InputError("Every class has only one row, so none can be kept for testing.")
    place = np.arange(len(truth)) - np.repeat(np.cumsum(counts) - counts, counts)
    part = np.empty(len(truth), np.int32)
    part[_shuffled_by_class(truth, random)] = np.where(place < np.repeat(taken, counts), 0, -1)
    return part


def _dealt_groups(truth: Array, groups: Array, folds: int, random: np.random.Generator) -> Array:
    """The largest groups go, one by one, where their classes are scarcest. The rest are dealt."""
    groups = np.unique(groups, return_inverse=True)[1]
    count = int(groups.max()) + 1
    if count < folds:
        raise InputError(
            f"There {'is' if count == 1 else 'are'} only {words.counted(count, 'group')}, too few "
            f"for {folds} folds. Use fewer folds, or group by another column."
        )
    order = random.permutation(count)
    order = order[np.argsort(-np.bincount(groups)[order], kind="stable")]
    large, small = order[:2000], order[2000:]
    rank = np.argsort(order)[groups]
    inside, class_sizes = rank < len(large), np.maximum(np.bincount(truth), 1)
    shares = cross_count(rank[inside], truth[inside], (len(large), len(class_sizes))) / class_sizes
    load, part = np.zeros((folds, len(class_sizes))), np.empty(count, np.int32)
    for place, (group, share) in enumerate(zip(large, shares, strict=True)):
        part[group] = place if place < folds else np.argmin(load @ share + 1e-9 * load.sum(axis=1))
        load[part[group]] += share
    some_class = np.empty(count, int)
    some_class[groups] = truth
    part[small] = dealt(some_class[small], folds, random)
    return part[groups]


def _time_steps(moments: Array, folds: int) -> Array:
    """Cut time into one block more than there are folds, of about equal rows, between dates."""
    _, position, counts = np.unique(moments, return_inverse=True, return_counts=True)
    if len(counts) <= folds:
        raise InputError(
            f"There {'is' if len(counts) == 1 else 'are'} only "
            f"{words.counted(len(counts), 'different date')}, too few for {folds} steps in time. "
            "Use fewer folds, or another scheme."
        )
    before, cuts = np.cumsum(counts) - counts, [0]
    for step in range(1, folds + 1):
        nearest = int(np.argmin(np.abs(before - step * len(moments) / (folds + 1))))
        cuts.append(min(max(nearest, cuts[-1] + 1), len(counts) - 1 - folds + step))
    return np.searchsorted(cuts, position, "right") - 1
