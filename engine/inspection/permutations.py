"""Walks from a made-up row to a case, changing one column at each step.

A column's Shapley value is its mean step over all orders of the columns. Either a few orders are
chosen so that every set of columns is passed, which gives it exactly, or orders are drawn.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array

_MOST_EXACT_COLUMNS = 7


@dataclass(frozen=True, eq=False)
class Permutations:
    starts: Array  # Each walk's made-up row.
    orders: Array  # Walks by steps: the column that changes.
    # If exact: what the chance at each point of one row's walks counts for each column.
    weights: Array | None = None

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def steps(self) -> Array:
        """Walks by columns: the step at which it changes."""
        return np.argsort(self.orders, axis=1)

    def values(self, chances: Array) -> Array:
        """Cases by columns, from the chances by point along the way, walk and case."""
        if self.weights is not None:
            points, per_start, _ = self.weights.shape
            means = chances.reshape(points, -1, per_start, chances.shape[2]).mean(1, dtype=float)
            return np.tensordot(means - means[0, 0], self.weights, ((0, 1), (0, 1)))
        changes = np.diff(chances, axis=0)[self.steps.T, np.arange(len(self))]
        return changes.mean(axis=1, dtype=float).T


def plan_permutations(
    columns: int, starts: int, most_sampled: int, most_exact: int
) -> Permutations:
    """Every made-up row starts equally many, which is why the values add up."""
    if columns <= _MOST_EXACT_COLUMNS:
        orders = np.array(_covering_orders(columns))
        if starts * len(orders) <= most_exact:
            every = np.repeat(np.arange(starts), len(orders))
            return Permutations(every, np.tile(orders, (starts, 1)), _exact_weights(orders))
    each = max(1, most_sampled // starts // 2 * 2)
    drawn = np.random.default_rng(0).random((starts * each // 2, columns)).argsort(axis=1)
    # Each order is followed by its reverse, whose errors are the opposite.
    orders = np.stack([drawn, drawn[:, ::-1]], axis=1).reshape(-1, columns)
    return Permutations(np.repeat(np.arange(starts), each), orders)


def _covering_orders(columns: int) -> list[list[int]]:
    """As few as pass every set: de Bruijn's symmetric chains, each drawn out to both ends."""
    chains: list[list[frozenset[int]]] = [[frozenset()]]
    for column in range(columns):
        longer = [[*chain, chain[-1] | {column}] for chain in chains]
        shorter = [[each | {column} for each in chain[:-1]] for chain in chains if len(chain) > 1]
        chains = longer + shorter
    return [
        sorted(range(columns), key=lambda column: sum(column not in each for each in chain))
        for chain in chains
    ]


def _exact_weights(orders: Array) -> Array:
    count, columns = orders.shape
    weights = np.zeros((columns + 1, count, columns))
    seen = set()
    for walk, order in enumerate(orders):
        for size in range(columns + 1):
            if (members := frozenset(order[:size].tolist())) in seen:
                continue
            seen.add(members)
            if size:
                weights[size, walk, order[:size]] = 1 / (size * math.comb(columns, size))
            if size < columns:
                weights[size, walk, order[size:]] = -1 / (columns * math.comb(columns - 1, size))
    return weights
