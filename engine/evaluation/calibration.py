"""A smooth calibration curve with its band, and risks for a score that is no probability."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import Bounds, sharing_factor, wald_bounds
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.calibration import (
    LogisticFit,
    Points,
    Risks,
    expit,
    fit_line,
    fit_logistic,
    line_design,
    logit,
    spline_design,
)
from engine.stats.intervals import Estimate
from engine.stats.metrics import Metric
from engine.stats.sample import Sample

_POINTS = 101
# By the fewest rows of the rarer outcome that they need, the most flexible first.
_KNOTS = {
    200: (0.05, 0.275, 0.5, 0.725, 0.95),
    75: (0.05, 0.35, 0.65, 0.95),
    25: (0.1, 0.5, 0.9),
    0: (),
}


@dataclass(frozen=True, eq=False)
class SmoothCurve:
    predicted: Array
    observed: Array
    low: Array  # The 95% interval at each point.
    high: Array


def smooth_curve(scored: ScoreMetrics, risks: Risks) -> SmoothCurve | None:
    """Regress the outcome on a spline of the log-odds. Return None if not even a line fits."""
    sample, log_odds = scored.sample, logit(risks.y_prob)
    cases = risks.sample.take(sample.once).class_counts[1]
    rarer = min(cases, sample.n_rows - cases)
    if sample.is_weighted:
        rarer = risks.sample.take(sample.once).effective_class_sizes.min()
    for quantiles in (quantiles for least, quantiles in _KNOTS.items() if rarer >= least):
        knots = np.unique(np.quantile(log_odds, quantiles))
        fit = fit_logistic(spline_design(risks.points.values, knots), risks.points)
        if fit.has_converged:
            break
    else:
        return None
    predicted = np.linspace(risks.y_prob.min(), risks.y_prob.max(), _POINTS)
    design = spline_design(logit(predicted), knots)
    covariances = [] if sample.is_weighted else [fit.covariance * len(sample) / sample.n_rows]
    if sample.is_grouped or sample.is_weighted:
        by_group = _sandwich(sample, fit, spline_design(log_odds, knots), risks.hits)
        covariances.append(sharing_factor(scored) ** 2 * by_group)
    variance = np.max([((design @ each) * design).sum(axis=1) for each in covariances], axis=0)
    margin = Estimate(0, 1, sample.degrees_of_freedom).margin * np.sqrt(np.maximum(variance, 0))
    middle = design @ fit.weights
    return SmoothCurve(predicted, expit(middle), expit(middle - margin), expit(middle + margin))


def _sandwich(sample: Sample, fit: LogisticFit, design: Array, hits: Array) -> Array:
    """Return the cluster-robust covariance of the fit's weights."""
    residuals = hits - expit(design @ fit.weights)
    sums = np.array([sample.sum_by_unit(residuals * column) for column in design.T])
    covariance = fit.covariance @ (sums @ sums.T) @ fit.covariance
    return covariance * sample.n_units / max(sample.n_units - 1, 1)


def one_class_score(
    evaluation: Evaluation, metric: Metric, code: int
) -> tuple[float, Bounds | None]:
    """Return a calibration score of one class against the rest, and its interval."""
    scored = evaluation.scored
    has_many_classes = scored.positive is None
    assert metric.of_scores is not None
    score = (
        metric.of_scores(scored.against_rest(code)) if has_many_classes else scored.score(metric)
    )
    bounds = None if evaluation.has_too_few_rows else wald_bounds(scored, metric, score)
    if bounds and not has_many_classes:
        bounds = evaluation.bounds(metric)  # As the results table has them.
    return score.value, bounds


def as_risks(evaluation: Evaluation) -> Array | None:
    """Turn an existing score into risks, each part of the rows by a line fitted on the rest.

    Return None where some part leaves too little to fit one on.
    """
    scored = evaluation.scored
    assert scored.positive is not None
    sample = scored.sample.one_vs_rest(scored.positive)
    scores = scored.scores()
    scores = (scores - scores.mean()) / (scores.std() or 1)
    parts = evaluation.inner_fold_ids()
    counts = sample.counts_by(parts, parts.max() + 1)
    if not (counts.sum(axis=0) - counts).all():
        return None
    risks = np.zeros(len(scores))
    for part in np.unique(parts):
        inside = parts == part
        fit = fit_line(Points.of(scores[~inside], sample.take(~inside)))
        risks[inside] = expit(line_design(scores[inside]) @ fit.weights)
    return risks
