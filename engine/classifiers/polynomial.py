"""The polynomial classifier."""

import math
from itertools import combinations_with_replacement

import numpy as np

from engine.classifiers.base import relevance
from engine.classifiers.least_squares import LeastSquares
from engine.common.arrays import Array

_FARTHEST = 3.0  # Standard deviations. Powers of an outlier would swamp everything else.


class Polynomial(LeastSquares):
    """Regularised least squares on powers of the columns and, optionally, their products.

    Where there would be more than `max_terms`, those of the columns most related to the class
    are kept.
    """

    def __init__(
        self,
        degree: int = 2,
        cross_terms: bool = True,
        regularisation: float = 0.0,
        max_terms: int = 500,
        sample_rows: int = 4000,
        random_state: int | None = None,
    ) -> None:
        self.degree = degree
        self.cross_terms = cross_terms
        self.regularisation = regularisation
        self.max_terms = max_terms
        self.sample_rows = sample_rows
        self.random_state = random_state

    def _choose_terms(self, X: Array, codes: Array) -> None:
        most = self.max_terms if self.degree == 1 else self.max_terms // 2
        self.columns_ = np.argsort(-relevance(X, codes), kind="stable")[:most]
        X = X[:, self.columns_].astype(float)
        binary = ((X == 0) | (X == 1)).all(axis=0)
        self.centres_ = np.where(binary, 0, X.mean(axis=0))
        self.scales_ = np.where(binary | (X.std(axis=0) == 0), 1, X.std(axis=0))
        room = self.max_terms - len(binary)
        degrees = range(2, self.degree + 1)
        curved = np.flatnonzero(~binary)[: room // max(len(degrees), 1)]
        terms = {(int(column),) * degree for degree in degrees for column in curved}
        if self.cross_terms and degrees:
            terms |= _products(binary, self.degree, room - len(terms))
        # Each term lists its factors, padded with the position of a column of ones.
        padded = [term + (len(binary),) * (self.degree - len(term)) for term in sorted(terms)]
        self.factors_ = np.array(padded, np.intp).reshape(-1, self.degree)

    def _terms(self, X: Array) -> Array:
        base = np.ones((len(self.columns_) + 1, len(X)))
        scaled = (X[:, self.columns_] - self.centres_) / self.scales_
        base[:-1] = _FARTHEST * np.tanh(scaled.T / _FARTHEST)
        products = base[self.factors_[:, 0]]
        for factor in self.factors_.T[1:]:
            products *= base[factor] / 2  # Halved, so that high powers do not outweigh low ones.
        return np.vstack([base[:-1], products]).T


def _products(binary: Array, degree: int, room: int) -> set[tuple[int, ...]]:
    """Products of different columns, lowest degree first, among as many columns as fit."""
    terms: set[tuple[int, ...]] = set()
    for order in range(2, degree + 1):
        count = len(binary)
        while count > 1 and math.comb(count + order - 1, order) - count > room - len(terms):
            count -= 1
        terms |= {
            term
            for term in combinations_with_replacement(range(count), order)
            if len(set(term)) > 1 and not any(binary[c] and term.count(c) > 1 for c in term)
        }
    return terms
