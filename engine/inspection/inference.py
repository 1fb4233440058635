"""A plain logistic regression's weights for odds ratios, and how sure each of them is."""

import math
from collections.abc import Iterable, Sequence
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
    blanks: Blanks = ""
    if incomplete and imputes:
        seconds = imputer.seconds + 0.005 + 2e-9 * size**2 * (len(sample) + 10 * size)
        if _FEWEST_IMPUTATIONS * seconds < _MOST_SECONDS:
            count = int(np.clip(_USUAL_SECONDS / seconds, _FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS))
            pooled = _pooled(imputer.imputations(count), sample)
            return replace(pooled, blanks="imputed", incomplete=incomplete, markers=imputer.markers)
        blanks = "too-many-blanks"
    elif incomplete:
        complete = sample.take(~imputer.has_blank)
        complete = complete.weighted_by(complete.weights)
        if complete.class_counts.all():
            fit = maximise(imputer.complete_cases, complete)
            own = _inference_of(fit, complete)
            return replace(
                own, blanks="complete-cases", incomplete=incomplete, markers=imputer.markers
            )
        blanks = "too-few-complete"
    fit = maximise(features.matrix("scaled"), sample)
    return replace(_inference_of(fit, sample), blanks=blanks, incomplete=incomplete)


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


def _pooled(imputations: Iterable[Array], sample: Sample) -> Inference:
    """Pool by Rubin's rules (1987).

    The weights are the mean of m fits. Their covariance is the mean of the fits' own, plus
    (1 + 1/m) times that between the fits.
    """
    fit, weights, freedoms, within = None, [], [], np.zeros(1)
    for X in imputations:
        fit = maximise(X, sample, fit)
        last = _inference_of(fit, sample)
        weights.append(last.weights)
        freedoms.append(last.freedom)
        within = within + last.covariance
    count, every = len(weights), np.array(weights)
    between = (1 + 1 / count) * np.cov(every.T)
    return replace(
        last,
        covariance=within / count + between,
        weights=every.mean(axis=0),
        freedom=np.array(freedoms).mean(axis=0) if last.freedom is not None else None,
        imputations=count,
        between=between,
    )
