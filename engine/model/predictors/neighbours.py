"""A vote of the nearest training rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array, cross_count
from engine.model.parts import Predictor, in_blocks

_SAME = 9  # Decimal places to which two squared distances are equal.


@dataclass(frozen=True, eq=False)
class Neighbours(Predictor):
    """A vote of the nearest training rows."""

    rows: Array
    y_true: Array
    count: int
    is_weighted: bool  # Nearer rows count more.

    @cached_property
    def _exact(self) -> tuple[Array, Array]:
        rows = self.rows.astype(float)
        return rows, (rows**2).sum(axis=1)

    def predict_proba(self, X: Array) -> Array:
        return in_blocks(self._of_block, X, len(self.rows))

    def _of_block(self, X: Array) -> Array:
        rows, lengths = self._exact
        X = X.astype(float)
        squares = (X**2).sum(axis=1, keepdims=True) - 2 * X @ rows.T + lengths
        squares = np.maximum(squares.round(_SAME), 0)
        nearest = np.argpartition(squares, self.count - 1, axis=1)[:, : self.count]
        edge = np.take_along_axis(squares, nearest[:, -1:], axis=1)
        for row in np.flatnonzero((squares <= edge).sum(axis=1) > self.count):
            nearest[row] = _nearest_of_tied(squares[row], self.count)
        weights = np.ones(nearest.shape)
        if self.is_weighted:
            distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
            is_equal = distances == 0
            inverse = 1 / np.where(is_equal, 1, distances)
            weights = np.where(is_equal.any(axis=1, keepdims=True), is_equal, inverse)
        owner = np.repeat(np.arange(len(X)), self.count)
        shape = (len(X), int(self.y_true.max()) + 1)
        votes = cross_count(owner, self.y_true[nearest].ravel(), shape, weights.ravel())
        return votes / votes.sum(axis=1, keepdims=True)


def _nearest_of_tied(squares: Array, count: int) -> list[int]:
    """Choose which of equally near rows get a vote.

    Validation scored the choice that a max-heap makes when it is fed the rows in order, so the
    stored model makes that choice too.
    """
    sizes, places = [np.inf] * count, [0] * count
    start, step = 0, 4 * count
    while start < len(squares):
        chunk = squares[start : start + step]
        for place in (start + np.flatnonzero(chunk < sizes[0])).tolist():
            if (size := squares.item(place)) < sizes[0]:
                _replace_top(sizes, places, size, place)
        start, step = start + step, 2 * step
    return places


def _replace_top(sizes: list[float], places: list[int], size: float, place: int) -> None:
    at = 0
    while (child := 2 * at + 1) < len(sizes):
        if child + 1 < len(sizes) and sizes[child + 1] > sizes[child]:
            child += 1
        if sizes[child] <= size:
            break
        sizes[at], places[at] = sizes[child], places[child]
        at = child
    sizes[at], places[at] = size, place
