"""Logistic regression by maximum likelihood or, where the classes are separated, by Firth's method.

Under separation the likelihood has no maximum, and some weights run off to infinity. Firth (1993)
adds half the log determinant of Fisher's information to it, which keeps them finite (Heinze and
Schemper, 2002; for many classes, Bull, Mak and Greenwood, 2002).
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.model.parts import softmax
from engine.model.predictors import Linear
from engine.stats.sample import Sample

MOST_WEIGHTS = 1000
_REDUNDANT = 1e-11  # Of the largest eigenvalue. Prepared columns are in single precision.
# The mean of p(1 - p) along a direction in which the classes are separated, and along others
# that are on their way there.
_CERTAIN, _NEARLY_CERTAIN = 1e-7, 1e-5
_MOST_STEPS = 60
_MOST_HALVINGS = 20
_BLOCK_CELLS = 2_000_000
_KEPT_CELLS = 20_000_000


def n_weights(columns: int, classes: int) -> int:
    return (columns + 1) * (classes - 1)


class Design:
    """A column of ones and the columns of X, turned into orthonormal ones under the rows' weights.

    Information is then on one scale, and redundant columns are gone. Of all the weights that fit
    alike, the smallest are taken, so a category that was never seen gets the mean of the others.
    """

    def __init__(self, X: Array, sample: Sample) -> None:
        self._X, self.sample = X, sample
        self._step = max(1, _BLOCK_CELLS // n_weights(X.shape[1], sample.n_classes))
        means = X.mean(axis=0, dtype=float)
        if sample.is_weighted:
            means = sum(sample.take(at).weighed(X[at].T).sum(1) for at in self._slices())
            means /= sample.total
        centred = ((sample.take(rows), X[rows] - means) for rows in self._slices())
        sizes, axes = np.linalg.eigh(sum(own.weighed(block.T) @ block for own, block in centred))
        is_real = sizes > _REDUNDANT * max(sizes[-1], len(X))
        axes = np.vstack([-means @ axes, axes])
        ones = np.eye(len(axes), 1) / np.sqrt(sample.total)
        # From coefficients of the orthonormal columns to the intercept and the weights of X.
        self.basis = np.hstack([ones, axes[:, is_real] / np.sqrt(sizes[is_real])])
        self.redundant = np.linalg.qr(axes[:, ~is_real])[0]
        self._kept = self._turned(slice(None)) if X.size <= _KEPT_CELLS else None

    def __len__(self) -> int:
        return len(self._X)

    def _slices(self) -> Iterator[slice]:
        return (slice(start, start + self._step) for start in range(0, len(self), self._step))

    def _turned(self, rows: Array | slice) -> Array:
        return self.basis[0] + self._X[rows] @ self.basis[1:]

    def blocks(self, only: Array | None = None) -> Iterator[tuple[Array | slice, Array]]:
        """Yield some rows at a time, of all or only of these, with their orthonormal columns."""
        for part in self._slices():
            rows = part if only is None else only[part]
            block = self._turned(rows) if self._kept is None else self._kept[rows]
            if not len(block):
                return
            yield rows, block

    def coefficients_of(self, weights: Array) -> Array:
        """Return the coefficients that give the scores of these weights, intercepts first."""
        parts = [
            self.sample.take(rows).weighed(block.T) @ (weights[0] + self._X[rows] @ weights[1:])
            for rows, block in self.blocks()
        ]
        return np.sum(parts, axis=0)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The likelihood at some coefficients. What is flat runs through them class by class."""

    design: Design
    coefficients: Array  # Orthonormal columns by classes, without the first, which scores 0.

    @property
    def weights(self) -> Array:
        """The intercepts and then the weights of X, for each class but the first."""
        return self.design.basis @ self.coefficients

    @property
    def basis(self) -> Array:
        """From flat coefficients to flat weights."""
        return np.kron(np.eye(self.coefficients.shape[1]), self.design.basis)

    @property
    def linear(self) -> Linear:
        weights = np.column_stack([np.zeros(len(self.weights)), self.weights])
        return Linear(weights[1:], weights[0])

    @cached_property
    def probabilities(self) -> Array:
        scores = np.vstack([block @ self.coefficients for _, block in self.design.blocks()])
        return softmax(np.column_stack([np.zeros(len(scores)), scores]))

    @cached_property
    def residuals(self) -> Array:
        is_own = self.design.sample.y_true[:, None] == np.arange(1, self.probabilities.shape[1])
        return is_own - self.probabilities[:, 1:]

    @cached_property
    def log(self) -> float:
        sample = self.design.sample
        own = self.probabilities[np.arange(len(sample)), sample.y_true]
        return sample.sum(np.log(np.maximum(own, 1e-300)))

    @cached_property
    def penalised_log(self) -> float:
        return self.log + float(np.linalg.slogdet(self.information)[1]) / 2

    def gradient(self, residuals: Array) -> Array:
        weighed = self.design.sample.weighed(residuals.T)
        parts = [weighed[:, rows] @ block for rows, block in self.design.blocks()]
        return np.sum(parts, axis=0).ravel()

    @cached_property
    def information(self) -> Array:
        return self.information_of()

    def information_of(self, only: Array | None = None, counts: Array | None = None) -> Array:
        """Return Fisher's information in all rows or only these, each weight times its count."""
        width, others = self.coefficients.shape
        information = np.zeros((others, width, others, width))
        for rows, block in self.design.blocks(only):
            shares = self.probabilities[rows, 1:]
            times = np.ones(len(block)) if counts is None else counts[rows]
            roots = np.sqrt(self.design.sample.take(rows).weighed(times))
            if others > 1:
                spread = ((shares * roots[:, None])[:, :, None] * block[:, None]).reshape(
                    len(block), -1
                )
                between = (spread.T @ spread).reshape(information.shape)
                between[np.arange(others), :, np.arange(others)] = 0
                information -= between
            for code, share in enumerate(shares.T):
                scaled = block * (roots * np.sqrt(share * (1 - share)))[:, None]
                information[code, :, code] += scaled.T @ scaled
        return information.reshape(width * others, -1)

    def leverages(self) -> tuple[Array, Array]:
        """Return each row's leverage, and what Firth's penalty adds to its residuals.

        With two classes, a leverage h adds h (1/2 - p). Both are for each unit of a row's weight.
        """
        width, others = self.coefficients.shape
        inverse = np.linalg.pinv(self.information, 1e-13, hermitian=True)
        covariance = inverse.reshape(others, width, others, width)
        leverages, added = np.zeros(len(self.design)), np.zeros((len(self.design), others))
        for rows, block in self.design.blocks():
            shares = self.probabilities[rows, 1:]
            # With S the covariance of a row's scores: its diagonal, S p, and p'S p.
            own = np.column_stack(
                [((block @ covariance[at, :, at]) * block).sum(axis=1) for at in range(others)]
            )
            mixed = own * shares
            if others > 1:
                spread = (shares[:, :, None] * block[:, None]).reshape(len(block), -1)
                mixed = np.einsum(
                    "iaj,ij->ia", (spread @ inverse).reshape(-1, others, width), block
                )
            mean_own, both = (shares * own).sum(axis=1), (shares * mixed).sum(axis=1)
            leverages[rows] = mean_own - both
            added[rows] = shares * (own - 2 * mixed + (2 * both - mean_own)[:, None]) / 2
        return leverages, added

    def moved(self, step: Array, is_penalised: bool) -> "Likelihood | None":
        """Take this flat step, halved until it gains. Return None if no part of it does."""
        change = step.reshape(-1, len(self.coefficients)).T
        for _ in range(_MOST_HALVINGS):
            tried = Likelihood(self.design, self.coefficients + change)
            if tried.penalised_log > self.penalised_log if is_penalised else tried.log > self.log:
                return tried
            change = change / 2
        return None


@dataclass(frozen=True, eq=False)
class Maximum:
    likelihood: Likelihood
    is_firth: bool
    separated: Array  # Columns of flat weights, that would fit the better the further they went.


def maximise(X: Array, sample: Sample, like: Maximum | None = None) -> Maximum:
    """Fit the classes, all of which occur. `like` is a fit of nearly the same X, to start from."""
    design = Design(X, sample)
    if like is None:
        counts = sample.class_totals
        weights = np.zeros((X.shape[1] + 1, sample.n_classes - 1))
        weights[0] = np.log(counts[1:] / counts[0])
    else:
        weights = like.likelihood.weights
    start = Likelihood(design, design.coefficients_of(weights))
    if like and like.is_firth:
        return Maximum(_firth(start), True, like.separated)
    found, separated = _newton(start)
    if separated.size:
        return Maximum(_firth(start), True, np.linalg.qr(found.basis @ separated)[0])
    return Maximum(found, False, np.zeros((weights.size, 0)))


def _newton(now: Likelihood) -> tuple[Likelihood, Array]:
    """Climb the likelihood. Return the end, and any directions in which the classes are separated.

    At a true maximum Newton's method stands still. Under separation it runs on for ever, and the
    information in that direction dies away, which is how separation is detected.
    """
    for _ in range(_MOST_STEPS):
        strengths, directions = np.linalg.eigh(now.information)
        if strengths[0] < _CERTAIN:
            return now, directions[:, strengths < _NEARLY_CERTAIN]
        lengths = now.gradient(now.residuals) @ directions / strengths
        if np.abs(lengths).max() < 1e-5 or not (moved := now.moved(directions @ lengths, False)):
            break
        now = moved
    return now, directions[:, :0]


def _firth(now: Likelihood) -> Likelihood:
    """Climb the penalised likelihood, in whose curvature a row counts once plus its leverage."""
    for _ in range(_MOST_STEPS):
        leverages, added = now.leverages()
        gradient = now.gradient(now.residuals + added)
        counts = 1 + np.maximum(leverages, 0) / now.coefficients.shape[1]
        step = np.linalg.solve(now.information_of(counts=counts), gradient)
        if gradient @ step < 1e-7 or not (moved := now.moved(step, True)):
            break
        now = moved
    return now


def rough_probabilities(X: Array, y_true: Array, weights: Array, wanted: Array) -> Array:
    """Return the chances of the `wanted` rows, by a quick and lightly penalised weighted fit."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(tol=1e-3, max_iter=50).fit(X, y_true, weights)
    return fitted.predict_proba(wanted)
