"""The covariance of a logistic regression's weights, where rows come in groups or have weights.

The plain sandwich is too small when groups are few or unequal. This is Bell and McCaffrey's (2002)
bias-reduced one, known as CR2, with Satterthwaite's degrees of freedom. Where there are weights but
no groups, each row is a group.
"""

from collections.abc import Iterator

import numpy as np

from engine.classifiers.likelihood import Maximum
from engine.common.arrays import Array
from engine.stats.sample import Sample

_MOST_ADJUSTED = 200  # Groups. The others have too little leverage for it to matter.
_MOST_ADJUSTED_ROWS = 30  # Likewise, where each row is a group.
_MOST_CELLS = 20_000_000
_WHOLE = 1 - 1e-6  # A leverage with which a group alone settles some weights.


def cluster_covariance(fit: Maximum, sample: Sample) -> tuple[Array, Array]:
    """Return the covariance of the flat weights, and the degrees of freedom of each.

    Take axes in which the information is I, and let M be a group's part of it, and u its part of
    the gradient. With A = (I - M)^(-1/2), the covariance is the sum of A u u'A over the groups.
    A contrast c of length 1 has 1 / ΣΩ² degrees of freedom, where Ω is c'M c for a group with
    itself, and the product of their M A c for two groups. Under weights, a group's part in Ω is
    its share of the variance, in which each weight is squared.
    """
    likelihood = fit.likelihood
    strengths, directions = np.linalg.eigh(likelihood.information)
    whitening = directions / np.sqrt(np.maximum(strengths, 1e-14))
    to_weights = likelihood.basis @ whitening
    contrasts = to_weights.T / np.maximum(np.linalg.norm(to_weights, axis=1), 1e-300)
    leverages = sample.sum_by(sample.unit_ids, likelihood.leverages()[0])
    most = min(
        _MOST_ADJUSTED if sample.is_grouped else _MOST_ADJUSTED_ROWS, _MOST_CELLS // contrasts.size
    )
    adjusted = np.argsort(-leverages, kind="stable")[:most]
    # What the groups cannot speak of keeps the variance that it has among independent rows.
    unseen = [np.linalg.qr(np.linalg.pinv(to_weights) @ fit.separated)[0]]
    squared = whitening.T @ likelihood.information_of(counts=sample.weights) @ whitening
    variances = _variances(squared, contrasts)
    own, shared, scores = [], [], []
    for group in adjusted:
        rows = np.flatnonzero(sample.unit_ids == group)
        part = likelihood.information_of(rows)
        sizes, axes = np.linalg.eigh(whitening.T @ part @ whitening)
        stretch = (sizes < _WHOLE) / np.sqrt(1 - np.minimum(sizes, _WHOLE))
        score = sum(each.sum(axis=0) for _, each in _row_scores(fit, rows)) @ whitening
        scores.append(axes @ (stretch * (score @ axes)))
        unseen.append(axes[:, sizes >= _WHOLE])
        turned = axes.T @ contrasts
        own.append(sizes @ turned**2)
        shared.append(((axes * (sizes * stretch)) @ turned).T)
        if sample.is_weighted:
            part = whitening.T @ likelihood.information_of(rows, sample.weights) @ whitening
            share = _variances(part, contrasts) / np.maximum(variances, 1e-300)
            shared[-1] *= np.sqrt(share / np.maximum(own[-1], 1e-12))[:, None]
            own[-1] = share
    roots = np.hstack(unseen)
    roots = to_weights @ (roots * np.sqrt(np.maximum(_variances(squared, roots), 1)))
    others = np.flatnonzero(~np.isin(sample.unit_ids, adjusted))
    middle = whitening.T @ _score_products(fit, others) @ whitening
    middle += np.array(scores).T @ np.array(scores)
    covariance = to_weights @ middle @ to_weights.T + roots @ roots.T
    return covariance, _satterthwaite(np.array(own).T, np.stack(shared, axis=1), sample.n_units)


def _variances(covariance: Array, columns: Array) -> Array:
    return np.maximum(((covariance @ columns) * columns).sum(axis=0), 0)


def _satterthwaite(own: Array, shared: Array, groups: int) -> Array:
    """Return each contrast's degrees of freedom. Unadjusted groups share what is left equally."""
    freedom = []
    for diagonal, products in zip(own, shared, strict=True):
        omega = products @ products.T
        np.fill_diagonal(omega, diagonal)
        rest = (1 - diagonal.sum()) ** 2 / max(groups - len(diagonal), 1)
        freedom.append(1 / max((omega**2).sum() + rest, 1e-12))
    # A weight that is always 0 has no contrast, and must not hold back those that it is set with.
    return np.where(own.any(axis=1), np.clip(freedom, 1, max(groups - 1, 1)), max(groups - 1, 1))


def _row_scores(fit: Maximum, only: Array) -> Iterator[tuple[Array | slice, Array]]:
    """Yield some of these rows at a time, with each one's own part of the flat gradient."""
    likelihood = fit.likelihood
    for rows, block in likelihood.design.blocks(only):
        residuals = likelihood.design.sample.take(rows).weighed(likelihood.residuals[rows].T).T
        yield rows, (residuals[:, :, None] * block[:, None]).reshape(len(block), -1)


def _score_products(fit: Maximum, only: Array) -> Array:
    """Return the sum of u u' over the groups of these rows."""
    sample, size = fit.likelihood.design.sample, fit.likelihood.coefficients.size
    if not sample.is_grouped:
        return sum((each.T @ each for _, each in _row_scores(fit, only)), np.zeros((size, size)))
    sums = np.zeros((sample.n_units, size))
    for rows, scores in _row_scores(fit, only):
        np.add.at(sums, sample.unit_ids[rows], scores)
    return sums.T @ sums
