"""The likelihood-ratio test of whether some terms add to others in a logistic regression."""

from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Array
from engine.stats.sample import Sample

# On terms of variance 1 this is too weak to move a fit, but keeps one finite under separation.
_RIDGE = 1e-6
_MOST_STEPS = 50
_MOST_WORK = 4e9  # Rows times the square of the weights, which is the cost of one step.
_ROWS_PER_TERM, _FEWEST_ROWS_PER_TERM = 10, 2  # Of the rarer side, for the plain test and for any.


@dataclass(frozen=True)
class LikelihoodRatio:
    statistic: float
    degrees_of_freedom: float
    p_value: float
    is_clustered: bool = False
    is_sparse: bool = False  # The rows were few for the terms, so the score test had to agree.


@dataclass(frozen=True, eq=False)
class _Fit:
    risks: Array  # Of each class but the first.
    log_likelihood: float


def likelihood_ratio(known: Array, added: Array, sample: Sample) -> LikelihoodRatio | None:
    """Test the added terms by twice the gain in log-likelihood, against chi-square.

    With more than two classes the regression is multinomial. Return None where the terms are too
    many for the rows to test, or to fit in a few seconds.

    Where rows are few for the terms the ratio runs high, so the statistic is then at most Rao's
    score statistic, scaled by the share of the rows that the known terms leave free. Under groups
    or weights it is divided by the mean design effect of the added terms' scores, and referred to
    F with Satterthwaite's degrees of freedom, which is Rao and Scott's second-order correction.
    """
    from scipy.special import chdtrc, fdtrc

    entries, sample = replace(sample, follow_up=None).for_training()
    known, added, weights = known[entries], added[entries], sample.weighed(np.ones(len(entries)))
    is_complex = sample.is_grouped or sample.is_weighted
    present = np.flatnonzero(sample.class_counts)
    n_free, n_rows = len(present) - 1, len(sample)
    if not n_free or not is_affordable(known.shape[1] + added.shape[1], sample):
        return None
    known = _new_directions(np.c_[np.ones(n_rows), known], np.empty((n_rows, 0)))
    added = _new_directions(added, known)
    if not added.shape[1]:
        return LikelihoodRatio(0.0, 0, 1.0)
    design = np.c_[known, added]
    n_terms, counts = design.shape[1] - 1, sample.class_counts[present]
    if (n_rows - counts.max()) / n_free < _FEWEST_ROWS_PER_TERM * n_terms:
        return None
    outcomes = (sample.y_true[:, None] == present[1:]).astype(float)
    without = _fit(known, outcomes, weights)
    statistic = max(
        0.0, 2 * (_fit(design, outcomes, weights).log_likelihood - without.log_likelihood)
    )
    degrees: float = added.shape[1] * n_free
    # A term that rests on a few rows, such as a rare category, is as sparse as a rare class.
    leverage = (added**2).sum(axis=1).mean() / np.mean((added**2).sum(axis=1) ** 2)
    rows_per_term = counts.min() * min(1 / n_terms, leverage)
    is_sparse = bool(rows_per_term < _ROWS_PER_TERM)
    if is_sparse or is_complex:
        scores = _efficient_scores(design, known.shape[1], outcomes, without, weights)
    if is_sparse:
        free_share = 1 - known.shape[1] / n_rows
        statistic = min(statistic, free_share * float(((weights @ scores) ** 2).sum()))
    if not is_complex:
        return LikelihoodRatio(
            statistic, degrees, float(chdtrc(degrees, statistic)), False, is_sparse
        )
    by_group = np.array([sample.sum_by_unit(column) for column in scores.T])
    effects = np.linalg.eigvalsh(by_group @ by_group.T)
    total = max(float(effects.sum()), 1e-12)
    degrees = max(1.0, total**2 / max(float(effects @ effects), 1e-24))
    ratio = statistic / max(total, len(effects))
    p_value = float(fdtrc(degrees, degrees * max(sample.n_units - 1, 1), ratio))
    return LikelihoodRatio(ratio * degrees, degrees, p_value, True, is_sparse)


def is_affordable(n_terms: int, sample: Sample) -> bool:
    return len(sample) * ((n_terms + 1) * (sample.n_classes - 1)) ** 2 <= _MOST_WORK


def _new_directions(terms: Array, earlier: Array) -> Array:
    """Return uncorrelated terms of mean square 1, which span what these add to the earlier."""
    n_rows = len(terms)
    terms = terms / np.maximum(np.sqrt((terms**2).mean(axis=0)), 1e-300)
    terms = terms - earlier @ (earlier.T @ terms) / n_rows
    variances, directions = np.linalg.eigh(terms.T @ terms / n_rows)
    is_new = variances > 1e-9
    return terms @ (directions[:, is_new] / np.sqrt(variances[is_new]))


def _information(design: Array, risks: Array, row_weights: Array) -> Array:
    """Return Fisher's information, with the weights of each class in turn."""
    design = design * np.sqrt(row_weights)[:, None]
    weighted = (risks[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    information, n_terms = -weighted.T @ weighted, design.shape[1]
    for start in range(0, len(information), n_terms):
        own = slice(start, start + n_terms)
        information[own, own] += design.T @ weighted[:, own]
    return information + _RIDGE * np.eye(len(information))


def _fit(design: Array, outcomes: Array, row_weights: Array) -> _Fit:
    """Fit by Newton's method, and halve any step that would lower the likelihood."""

    def fit_at(weights: Array) -> _Fit:
        log_odds = design @ weights.T
        log_total = np.logaddexp.reduce(log_odds, axis=1, initial=0)
        likelihood = row_weights @ ((outcomes * log_odds).sum(axis=1) - log_total)
        likelihood -= _RIDGE * (weights**2).sum() / 2
        return _Fit(np.exp(log_odds - log_total[:, None]), float(likelihood))

    weights = np.zeros((outcomes.shape[1], design.shape[1]))
    fit = fit_at(weights)
    for _ in range(_MOST_STEPS):
        slope = ((outcomes - fit.risks).T * row_weights @ design - _RIDGE * weights).ravel()
        step = np.linalg.solve(_information(design, fit.risks, row_weights), slope).reshape(
            weights.shape
        )
        if slope @ step.ravel() < 1e-7:
            break
        while (trial := fit_at(weights + step)).log_likelihood < fit.log_likelihood:
            step = step / 2
        weights, fit = weights + step, trial
    return fit


def _efficient_scores(
    design: Array, n_known: int, outcomes: Array, without: _Fit, row_weights: Array
) -> Array:
    """Return each row's scores for the added weights, less what the known weights explain.

    They are scaled so that, for independent rows, their sums are standard normal.
    """
    is_added = np.tile(np.arange(design.shape[1]) >= n_known, outcomes.shape[1])
    covariance = np.linalg.inv(_information(design, without.risks, row_weights))[:, is_added]
    variances, directions = np.linalg.eigh(covariance[is_added])
    residuals = outcomes - without.risks
    scores = (residuals[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    return scores @ (covariance @ directions / np.sqrt(np.maximum(variances, 1e-300)))
