"""The polynomial classifier: regularised least squares on powers and products of the columns."""

import math
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.least_squares import fit_least_squares
from engine.classifiers.relevance import relevance
from engine.common.arrays import Array
from engine.model.parts import Expanded
from engine.model.terms import Powers


def fit_polynomial(task: FitTask, values: SettingValues) -> Expanded:
    return fit_least_squares(task, values, partial(_powers, values))


def _powers(values: SettingValues, X: Array, y_true: Array) -> Powers:
    """Where there would be too many terms, those of the most relevant columns are kept."""
    degree, most = values["degree"], values["max_terms"]
    columns = np.argsort(-relevance(X, y_true), kind="stable")[: most if degree == 1 else most // 2]
    X = X[:, columns].astype(float)
    binary = ((X == 0) | (X == 1)).all(axis=0)
    room = most - len(binary)
    degrees = range(2, degree + 1)
    curved = np.flatnonzero(~binary)[: room // max(len(degrees), 1)]
    terms = {(int(column),) * power for power in degrees for column in curved}
    if values["cross_terms"] and degrees:
        terms |= _products(binary, degree, room - len(terms))
    padded = [term + (len(binary),) * (degree - len(term)) for term in sorted(terms)]
    return Powers(
        columns=columns,
        centres=np.where(binary, 0, X.mean(axis=0)),
        scales=np.where(binary | (X.std(axis=0) == 0), 1, X.std(axis=0)),
        factors=np.array(padded, np.intp).reshape(-1, degree),
    )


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
