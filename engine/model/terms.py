"""Terms that are derived from prepared columns, in front of a linear predictor or trees."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import BasisExpansion

_FARTHEST = 3.0  # Standard deviations. Powers of an outlier would swamp everything else.
_CACHED_ROWS = 1024


def softened(standardised: Array) -> Array:
    return _FARTHEST * np.tanh(standardised / _FARTHEST)


@dataclass(frozen=True, eq=False)
class Chosen(BasisExpansion):
    """Keeps only some of the columns."""

    columns: Array

    @property
    def width(self) -> int:
        return len(self.columns)

    def transform(self, X: Array) -> Array:
        return X[:, self.columns]


@dataclass(frozen=True, eq=False)
class Ramps(BasisExpansion):
    """All the columns, and then smooth steps from 0 to 1, whose sums are quadratic splines."""

    plain: int  # How many columns there are.
    columns: Array  # Of each step.
    knots: Array  # Where each starts, is steepest, and ends.

    @property
    def width(self) -> int:
        return self.plain + len(self.columns)

    def transform(self, X: Array) -> Array:
        start, middle, end = self.knots.T
        before, after = middle - start, end - middle
        terms = np.empty((len(X), self.width), np.float32)
        terms[:, : self.plain] = X
        for first in range(0, len(X), _CACHED_ROWS):
            rows = slice(first, first + _CACHED_ROWS)
            values = X[rows, self.columns]
            rising = np.clip(values - start, 0, before) ** 2 / np.maximum(before, 1e-9)
            easing = after - np.clip(end - values, 0, after) ** 2 / np.maximum(after, 1e-9)
            terms[rows, self.plain :] = (rising + easing) / (end - start)
        return terms


@dataclass(frozen=True, eq=False)
class PointTotal(BasisExpansion):
    """One term: the points, added up, of the conditions that a column is at least its cut-off."""

    columns: Array
    thresholds: Array  # The cut-offs as the prepared columns have them,
    cuts: Array  # and in the user's units. For a 0/1 column both are 0.5.
    points: Array  # Whole numbers, for the second class. Some may be negative.

    @property
    def width(self) -> int:
        return 1

    def only(self, kept: Array) -> "PointTotal":
        fields = self.columns, self.thresholds, self.cuts, self.points
        return PointTotal(*(each[kept] for each in fields))

    def are_met(self, X: Array) -> Array:
        return X[:, self.columns] >= self.thresholds

    def transform(self, X: Array) -> Array:
        return self.are_met(X) @ self.points[:, None].astype(float)


@dataclass(frozen=True, eq=False)
class Powers(BasisExpansion):
    """Some columns, and then products of them."""

    columns: Array
    centres: Array
    scales: Array
    factors: Array  # Of each product, padded with the position of a column of ones.

    @property
    def width(self) -> int:
        return len(self.columns) + len(self.factors)

    def transform(self, X: Array) -> Array:
        base = np.ones((len(self.columns) + 1, len(X)))
        base[:-1] = softened((X[:, self.columns] - self.centres) / self.scales).T
        products = base[self.factors[:, 0]]
        halves = base / 2  # So that high powers do not outweigh low ones.
        for factor in self.factors.T[1:]:
            products *= halves[factor]
        return np.vstack([base[:-1], products]).T


@dataclass(frozen=True, eq=False)
class RadialUnits(BasisExpansion):
    """A Gaussian around each centre."""

    columns: Array
    means: Array
    weights: Array
    centres: Array
    gamma: float

    @property
    def width(self) -> int:
        return len(self.centres)

    def points(self, X: Array) -> Array:
        return softened(X[:, self.columns] - self.means) * self.weights

    def transform(self, X: Array) -> Array:
        return gaussians(self.points(X), self.centres, self.gamma)


def gaussians(points: Array, centres: Array, gamma: float) -> Array:
    units = points @ (2 * gamma * centres.T)
    units -= gamma * (points**2).sum(axis=1, keepdims=True)
    units -= gamma * (centres**2).sum(axis=1)
    return np.exp(units, out=units)


@dataclass(frozen=True, eq=False)
class Rotations(BasisExpansion):
    """Small groups of columns, each turned to new angles."""

    groups: Array  # A short group is filled up with the position after the last column.
    angles: Array  # A square matrix for each group.

    @property
    def width(self) -> int:
        return self.groups.size

    def transform(self, X: Array) -> Array:
        grouped = padded_columns(X)[self.groups]
        # Term by term: a matrix product would round by how many rows there are.
        turned = self.angles[:, :, :1] * grouped[:, :1]
        for place in range(1, self.groups.shape[1]):
            turned += self.angles[:, :, place, None] * grouped[:, place, None]
        return turned.reshape(self.width, -1).T


def padded_columns(X: Array) -> Array:
    """Return X transposed, with a last row of zeros."""
    columns = np.zeros((X.shape[1] + 1, len(X)), np.float32)
    columns[:-1] = X.T
    return columns
