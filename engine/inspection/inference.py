"""A plain logistic regression's weights for odds ratios, and how sure each of them is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.classifiers.likelihood import MOST_WEIGHTS, Maximum, maximise, n_weights
from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.inspection.clusters import cluster_covariance
from engine.inspection.imputation import Imputer
from engine.model.model import Model
from engine.model.predictors import Linear
from engine.stats.intervals import Estimate
from engine.stats.sample import Sample

_INVOLVED = 1e-3
_FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS = 5, 100
_MOST_ROBUST_IMPUTATIONS = 20  # Of one input alone, where each needs a slow sandwich.
_USUAL_SECONDS, _MOST_SECONDS = 2.0, 120.0  # For all the imputations, by a rough forecast.

Trouble = Literal["separated", "redundant"]
# What was done about blanks. With the last two nothing could be, and there are no intervals.
Blanks = Literal["", "imputed", "complete-cases", "too-many-blanks", "too-few-complete"]


@dataclass(frozen=True, eq=False)
class Inference:
    """Weights are the intercept and then the prepared columns', for each class but the first."""

    covariance: Array
    redundant: Array  # Orthonormal columns: changes to the weights that change no prediction,
    separated: Array  # and changes that fit the better the further they go.
    groups: int  # How many there are, where the covariance is robust to them; else 0.
    # A model of an earlier release has none of the rest. Its odds ratios are of its own weights.
    weights: Array | None = None
    is_firth: bool = False
    freedom: Array | None = None  # Under groups or weights, each weight's degrees of freedom.
    blanks: Blanks = ""
    rows: int = 0  # That the weights were fitted on,
    incomplete: int = 0  # and that have a blank.
    markers: Array | None = None  # The prepared columns that mark blanks, and have no weight here.
    imputations: int = 0
    between: Array | None = None  # The part of the covariance that lies between imputations.
    unadjusted: tuple["Inference", ...] = ()  # The same fit, of each input alone.
    columns: Array | None = None  # Of one of those: the prepared columns that it has weights for.

    def trouble(self, contrast: Array) -> Trouble | None:
        """Say why this combination of the weights has no estimate, if it has none."""
        if _involves(contrast, self.redundant):
            return "redundant"
        return "separated" if self.is_separated(contrast) and not self.is_firth else None

    def is_separated(self, contrast: Array) -> bool:
        return _involves(contrast, self.separated)

    def estimate(self, contrast: Array, value: float) -> Estimate:
        """Give a contrast's value its error. Imputed, it has Barnard and Rubin's (1999) freedom."""
        used = np.flatnonzero(contrast)

        def variance_in(covariance: Array) -> float:
            return max(contrast[used] @ covariance[np.ix_(used, used)] @ contrast[used], 0)

        variance = variance_in(self.covariance)
        freedom = self.groups - 1.0 if self.groups else None
        if self.freedom is not None:
            freedom = float(self.freedom[used].min())
        if self.between is not None and variance:
            missing = float(np.clip(variance_in(self.between) / variance, 1e-6, 1 - 1e-6))
            inverse = missing**2 / (self.imputations - 1)
            if freedom:
                inverse += (freedom + 3) / ((freedom + 1) * freedom * (1 - missing))
            freedom = max(1 / inverse, 1.0)
        return Estimate(value, math.sqrt(variance), freedom)


def _involves(contrast: Array, directions: Array) -> bool:
    return bool(np.linalg.norm(contrast @ directions) > _INVOLVED * np.linalg.norm(contrast))


def infer(
    model: Model, columns: Sequence[Column], sample: Sample, imputes: bool = True
) -> Inference | None:
    """Fit the weights again, with blanks imputed or else on the complete cases.

    Return None where there are too many weights.
    """
    member = model.members[0]
    if not isinstance(member.predictor, Linear) or len(member.learned) < len(model.classes):
        return None
    size = n_weights(len(member.predictor.weights), len(model.classes))
    if size > MOST_WEIGHTS:
        return None
    rows, sample = sample.for_training()
    features = model.encoding.transform(columns, rows)
    imputer = Imputer(features, sample)
    incomplete = int(np.count_nonzero(imputer.has_blank))
    sources = features.preprocessor.sources("scaled")
    inputs = [np.flatnonzero(sources == position) for position in np.unique(sources)]
    blanks: Blanks = ""
    if incomplete and imputes:
        seconds = imputer.seconds + 0.005 + 2e-9 * size**2 * (len(sample) + 10 * size)
        if _FEWEST_IMPUTATIONS * seconds < _MOST_SECONDS:
            count = int(np.clip(_USUAL_SECONDS / seconds, _FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS))
            has_blank = np.isin(np.unique(sources), np.flatnonzero(np.isnan(features.raw).any(0)))
            pooled = _imputed(imputer, count, sample, inputs, has_blank)
            return replace(pooled, blanks="imputed", incomplete=incomplete, markers=imputer.markers)
        blanks = "too-many-blanks"
    elif incomplete:
        complete = sample.take(~imputer.has_blank)
        complete = complete.weighted_by(complete.weights)
        if complete.class_counts.all():
            own = _fitted(imputer.complete_cases, complete, inputs)
            return replace(
                own, blanks="complete-cases", incomplete=incomplete, markers=imputer.markers
            )
        blanks = "too-few-complete"
    own = _fitted(features.matrix("scaled"), sample, inputs)
    return replace(own, blanks=blanks, incomplete=incomplete)


def _fitted(X: Array, sample: Sample, inputs: Sequence[Array]) -> Inference:
    """Fit all the columns together, and then those of each input alone."""
    alone = (
        replace(_inference_of(maximise(X[:, own], sample), sample), columns=own) for own in inputs
    )
    return replace(_inference_of(maximise(X, sample), sample), unadjusted=tuple(alone))


def _imputed(
    imputer: Imputer, count: int, sample: Sample, inputs: Sequence[Array], has_blank: Array
) -> Inference:
    """Fit the same on each imputation. An input with no blank is alike in all, so needs one fit."""
    most = _MOST_ROBUST_IMPUTATIONS if sample.is_grouped or sample.is_weighted else count
    together, alone = _Pool(sample), [_Pool(sample) for _ in inputs]
    for done, X in enumerate(imputer.imputations(count)):
        together.add(X)
        for pool, own, varies in zip(alone, inputs, has_blank, strict=True):
            if done < (most if varies else 1):
                pool.add(X[:, own])
    each = (replace(pool.pooled(), columns=own) for pool, own in zip(alone, inputs, strict=True))
    return replace(together.pooled(), unadjusted=tuple(each))


def _inference_of(fit: Maximum, sample: Sample) -> Inference:
    """Invert Fisher's information or, under groups or weights, give the sandwich covariance."""
    likelihood, freedom = fit.likelihood, None
    if sample.is_grouped or sample.is_weighted:
        covariance, freedom = cluster_covariance(fit, sample)
    else:
        inverse = np.linalg.pinv(likelihood.information, 1e-13, hermitian=True)
        covariance = likelihood.basis @ inverse @ likelihood.basis.T
    return Inference(
        covariance=covariance,
        redundant=np.kron(np.eye(sample.n_classes - 1), likelihood.design.redundant),
        separated=fit.separated,
        groups=sample.n_units if sample.is_grouped else 0,
        weights=likelihood.weights.T.ravel(),
        is_firth=fit.is_firth,
        freedom=freedom,
        rows=len(sample),
    )


class _Pool:
    """Pools fits by Rubin's rules (1987).

    The weights are the mean of m fits. Their covariance is the mean of the fits' own, plus
    (1 + 1/m) times that between the fits.
    """

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._fit: Maximum | None = None
        self._weights: list[Array | None] = []
        self._freedoms: list[Array | None] = []
        self._within = np.zeros(1)

    def add(self, X: Array) -> None:
        self._fit = maximise(X, self._sample, self._fit)
        self._last = _inference_of(self._fit, self._sample)
        self._weights.append(self._last.weights)
        self._freedoms.append(self._last.freedom)
        self._within = self._within + self._last.covariance

    def pooled(self) -> Inference:
        last, count, every = self._last, len(self._weights), np.array(self._weights)
        if count == 1:
            return last
        between = (1 + 1 / count) * np.cov(every.T)
        return replace(
            last,
            covariance=self._within / count + between,
            weights=every.mean(axis=0),
            freedom=np.array(self._freedoms).mean(axis=0) if last.freedom is not None else None,
            imputations=count,
            between=between,
        )
