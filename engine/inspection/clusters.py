"""The covariance of a logistic regression's weights, where rows come in groups.

The plain sandwich is too small when groups are few or unequal. This is Bell and McCaffrey's (2002)
bias-reduced one, known as CR2, with Satterthwaite's degrees of freedom.
"""

import numpy as np

from engine.classifiers.likelihood import Maximum
from engine.common.arrays import Array
from engine.stats.sample import Sample

_MOST_ADJUSTED = 200  # Groups. The others have too little leverage for it to matter.
_MOST_CELLS = 20_000_000
_WHOLE = 1 - 1e-6  # A leverage with which a group alone settles some weights.


def cluster_covariance(fit: Maximum, sample: Sample) -> tuple[Array, Array]:
    """Return the covariance of the flat weights, and the degrees of freedom of each.

    Take axes in which the information is I, and let M be a group's part of it, and u its part of
    the gradient. With A = (I - M)^(-1/2), the covariance is the sum of A u u'A over the groups.
    A contrast c of length 1 has 1 / ΣΩ² degrees of freedom, where Ω is c'M c for a group with
    itself, and the product of their M A c for two groups.
    """
    likelihood = fit.likelihood
    strengths, directions = np.linalg.eigh(likelihood.information)
    whitening = directions / np.sqrt(np.maximum(strengths, 1e-14))
    to_weights = likelihood.basis @ whitening
    contrasts = to_weights.T / np.maximum(np.linalg.norm(to_weights, axis=1), 1e-300)
    scores = _group_scores(fit, sample) @ whitening
    leverages = sample.sum_by(sample.unit_ids, likelihood.leverages()[0])
    most = min(_MOST_ADJUSTED, _MOST_CELLS // contrasts.size)
    adjusted = np.argsort(-leverages, kind="stable")[:most]
    # What the groups cannot speak of keeps the variance that it has among independent rows.
    unseen = [np.linalg.qr(np.linalg.pinv(to_weights) @ fit.separated)[0]]
    own, shared = [], []
    for group in adjusted:
        part = likelihood.information_of(np.flatnonzero(sample.unit_ids == group))
        sizes, axes = np.linalg.eigh(whitening.T @ part @ whitening)
        stretch = (sizes < _WHOLE) / np.sqrt(1 - np.minimum(sizes, _WHOLE))
        scores[group] = axes @ (stretch * (scores[group] @ axes))
        unseen.append(axes[:, sizes >= _WHOLE])
        turned = axes.T @ contrasts
        own.append(sizes @ turned**2)
        shared.append(((axes * (sizes * stretch)) @ turned).T)
    roots = to_weights @ np.hstack(unseen)
    covariance = to_weights @ (scores.T @ scores) @ to_weights.T + roots @ roots.T
    return covariance, _satterthwaite(np.array(own).T, np.stack(shared, axis=1), sample.n_units)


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


def _group_scores(fit: Maximum, sample: Sample) -> Array:
    """Return each group's own part of the gradient."""
    likelihood = fit.likelihood
    sums = np.zeros((sample.n_units, *likelihood.coefficients.T.shape))
    for rows, block in likelihood.design.blocks():
        np.add.at(sums, sample.unit_ids[rows], likelihood.residuals[rows, :, None] * block[:, None])
    return sums.reshape(len(sums), -1)
