"""Deals rows into parts: by class, by whole groups, or in time order.

These are our own, and not scikit-learn's, because a class may have fewer rows than there are
parts, groups may number a million, and one date must never be split.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array, cross_count

_MOST_PLACED = 2000


class Split(NamedTuple):
    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class Labels:
    """The classes of some training rows, and what any split of those rows must honour."""

    y_true: Array
    groups: Array | None = None
    times: Array | None = None

    def __len__(self) -> int:
        return len(self.y_true)

    @property
    def are_independent(self) -> bool:
        return self.groups is None and self.times is None

    def take(self, rows: Array) -> "Labels":
        return Labels(
            self.y_true[rows],
            None if self.groups is None else self.groups[rows],
            None if self.times is None else self.times[rows],
        )

    def parts(self, count: int, seed: int) -> Array:
        """Each row's part. There are fewer than `count` if the units run out."""
        random = np.random.default_rng(seed)
        if self.times is not None:
            return time_blocks(self.times, min(count, len(np.unique(self.times))))
        if self.groups is not None:
            count = min(count, len(np.unique(self.groups)))
            return grouped_fold_ids(self.y_true, self.groups, count, random)
        return stratified_fold_ids(self.y_true, count, random)

    def splits(self, count: int, seed: int) -> list[Split]:
        """Up to `count` inner folds, and none if all the rows are one unit."""
        in_order = self.times is not None
        part = self.parts(count + in_order, seed)
        splits = (
            Split(
                np.flatnonzero(part < index if in_order else part != index),
                np.flatnonzero(part == index),
            )
            for index in range(part.max() + 1)
        )
        return [each for each in splits if len(each.train)]


def shuffled_by_class(y_true: Array, random: np.random.Generator) -> Array:
    order = random.permutation(len(y_true))
    return order[np.argsort(y_true[order], kind="stable")]


def stratified_fold_ids(y_true: Array, parts: int, random: np.random.Generator) -> Array:
    """Shuffle each class, and deal its rows round the parts like cards."""
    part = np.empty(len(y_true), np.int32)
    part[shuffled_by_class(y_true, random)] = np.arange(len(y_true)) % parts
    return part


def grouped_fold_ids(
    y_true: Array, groups: Array, parts: int, random: np.random.Generator
) -> Array:
    """The largest groups go, one by one, where their classes are scarcest. The rest are dealt."""
    groups = np.unique(groups, return_inverse=True)[1]
    count = int(groups.max()) + 1
    order = random.permutation(count)
    order = order[np.argsort(-np.bincount(groups)[order], kind="stable")]
    large, small = order[:_MOST_PLACED], order[_MOST_PLACED:]
    rank = np.argsort(order)[groups]
    inside = rank < len(large)
    class_sizes = np.maximum(np.bincount(y_true), 1)
    shares = cross_count(rank[inside], y_true[inside], (len(large), len(class_sizes))) / class_sizes
    load = np.zeros((parts, len(class_sizes)))
    part = np.empty(count, np.int32)
    for place, (group, share) in enumerate(zip(large, shares, strict=True)):
        part[group] = place if place < parts else np.argmin(load @ share + 1e-9 * load.sum(axis=1))
        load[part[group]] += share
    some_class = np.empty(count, int)
    some_class[groups] = y_true
    part[small] = stratified_fold_ids(some_class[small], parts, random)
    return part[groups]


def time_blocks(times: Array, blocks: int) -> Array:
    """Cut time into blocks of about equal rows, between dates. There must be dates enough."""
    _, position, counts = np.unique(times, return_inverse=True, return_counts=True)
    before = np.cumsum(counts) - counts
    cuts = [0]
    for step in range(1, blocks):
        nearest = int(np.argmin(np.abs(before - step * len(times) / blocks)))
        cuts.append(min(max(nearest, cuts[-1] + 1), len(counts) - blocks + step))
    return np.searchsorted(cuts, position, "right") - 1


def stratified_hold_out(y_true: Array, share: float, random: np.random.Generator) -> Array:
    """Mark the test rows. Each class gives its share, and a row to each side if it has two."""
    counts = np.bincount(y_true)
    exact = counts * np.ceil(share * len(y_true) - 1e-9) / len(y_true)
    taken = np.floor(exact).astype(int)
    taken[np.argsort(taken - exact, kind="stable")[: round(exact.sum()) - taken.sum()]] += 1
    taken = np.minimum(np.maximum(taken, 1), np.maximum(counts - 1, 0))
    rank_in_class = np.arange(len(y_true)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_test = np.empty(len(y_true), bool)
    is_test[shuffled_by_class(y_true, random)] = rank_in_class < np.repeat(taken, counts)
    return is_test
