"""Estimates a blank number from the rest of its row, by a small linear regression.

A fill never sees the class. It reads the other cells as they are, with their own blanks at the
mean, so that no fill depends on another.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.stats.sample import Sample

FARTHEST_FILL = 4.0  # Standard deviations.
MOST_FILLS = 50
_MOST_TERMS = 8
_CANDIDATES = 30
_FEWEST_ROWS = 20
_RIDGE = 1.0  # Rows' worth.
_LEAST_GAIN = 0.01  # Of the column's variance, for a term to be worth its place.


@dataclass(frozen=True, eq=False)
class Fill:
    """Its estimate is a standardised value, and so are the numbers that it reads."""

    number: int  # Which is filled, among the numbers.
    intercept: float
    numbers: Array  # Those that it reads,
    number_weights: Array
    categories: Array  # and the categories, each with the one slot that its weight is for.
    slots: Array
    slot_weights: Array

    def estimate(self, values: Array, slots: Sequence[Array], rows: Array) -> Array:
        """Estimate these rows term by term: a matrix product would round by how many there are."""
        total = np.full(len(rows), self.intercept)
        for number, weight in zip(self.numbers, self.number_weights, strict=True):
            total += weight * values[rows, number]
        for category, slot, weight in zip(
            self.categories, self.slots, self.slot_weights, strict=True
        ):
            total += weight * (slots[category][rows] == slot)
        return np.clip(total, -FARTHEST_FILL, FARTHEST_FILL)


def regress(
    X: Array, target: Array, is_usable: Array, sample: Sample
) -> tuple[Array, Array, float] | None:
    """Return the columns, weights and intercept of a ridge regression on a few usable columns.

    Columns are added one by one while each gains more than the best of so many would by luck (the
    extended BIC of Chen and Chen, 2008). Return None if none does.
    """
    rows = len(target)
    if rows < _FEWEST_ROWS or not is_usable.any():
        return None
    means, centre = (np.average(each, axis=0, weights=sample.weights) for each in (X, target))
    X, target = X - means, target - centre
    if sample.weights is not None:
        roots, rows = np.sqrt(sample.weights), round(sample.one_vs_rest(0).kish_size)
        X, target = X * roots[:, None], target * roots
    related = (target @ X) ** 2 / (np.einsum("ij,ij->j", X, X) + _RIDGE)
    usable = np.flatnonzero(is_usable)
    candidates = usable[np.argsort(-related[usable], kind="stable")[:_CANDIDATES]]
    both = np.column_stack([X[:, candidates], target]).astype(float)
    squares = both.T @ both + np.diag(np.r_[np.full(len(candidates), _RIDGE), 0])
    luck = (np.log(rows) + 2 * np.log(len(usable))) / rows
    left, chosen = squares, []
    for _ in range(min(_MOST_TERMS, len(candidates))):
        gains = left[-1, :-1] ** 2 / np.maximum(left.diagonal()[:-1], 1e-6)
        best = int(gains.argmax())
        if gains[best] <= max(-np.expm1(-luck) * left[-1, -1], _LEAST_GAIN * squares[-1, -1]):
            break
        chosen.append(best)
        left = left - np.outer(left[best], left[best]) / left[best, best]
    if not chosen:
        return None
    weights = np.linalg.solve(squares[np.ix_(chosen, chosen)], squares[chosen, -1])
    columns = candidates[chosen]
    return columns, weights, float(centre - means[columns] @ weights)
