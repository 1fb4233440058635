"""How a Sample assigns its rows to folds: by class, by whole groups, or in time order.

These are our own, and not scikit-learn's, because a class may have fewer rows than there are
folds, groups may number a million, and one date must never be split.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array, cross_count

_MOST_PLACED = 2000


class Split(NamedTuple):
    train: Array
    test: Array


def shuffled_by_class(y_true: Array, random: np.random.Generator) -> Array:
    order = random.permutation(len(y_true))
    return order[np.argsort(y_true[order], kind="stable")]


def stratified_fold_ids(y_true: Array, n_folds: int, random: np.random.Generator) -> Array:
    """Shuffle each class, and deal its rows round the folds like cards."""
    fold_ids = np.empty(len(y_true), np.int32)
    fold_ids[shuffled_by_class(y_true, random)] = np.arange(len(y_true)) % n_folds
    return fold_ids


def grouped_fold_ids(
    y_true: Array, groups: Array, n_folds: int, random: np.random.Generator
) -> Array:
    """Put the largest groups, one by one, where their classes are scarcest, and deal the rest.

    The groups are numbered from 0 without gaps.
    """
    n_groups = int(groups.max()) + 1
    order = random.permutation(n_groups)
    order = order[np.argsort(-np.bincount(groups)[order], kind="stable")]
    large, small = order[:_MOST_PLACED], order[_MOST_PLACED:]
    rank = np.argsort(order)[groups]
    inside = rank < len(large)
    class_sizes = np.maximum(np.bincount(y_true), 1)
    shares = cross_count(rank[inside], y_true[inside], (len(large), len(class_sizes))) / class_sizes
    load = np.zeros((n_folds, len(class_sizes)))
    fold_ids = np.empty(n_groups, np.int32)
    for place, (group, share) in enumerate(zip(large, shares, strict=True)):
        if place < n_folds:
            fold_ids[group] = place
        else:
            fold_ids[group] = np.argmin(load @ share + 1e-9 * load.sum(axis=1))
        load[fold_ids[group]] += share
    some_class = np.empty(n_groups, int)
    some_class[groups] = y_true
    fold_ids[small] = stratified_fold_ids(some_class[small], n_folds, random)
    return fold_ids[groups]


def time_blocks(times: Array, blocks: int) -> Array:
    """Cut time into blocks of about equal rows, between dates. There must be dates enough."""
    _, position, counts = np.unique(times, return_inverse=True, return_counts=True)
    before = np.cumsum(counts) - counts
    cuts = [0]
    for step in range(1, blocks):
        nearest = int(np.argmin(np.abs(before - step * len(times) / blocks)))
        cuts.append(min(max(nearest, cuts[-1] + 1), len(counts) - blocks + step))
    return np.searchsorted(cuts, position, "right") - 1


def known_before(times: Array, start: float, horizon: float) -> Array:
    """Mark the earlier rows whose classes, which come `horizon` later, are known at `start`."""
    return (times < start) & (times + horizon <= start)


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
