"""A smooth calibration curve with its band, and risks for a score that is no probability."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array, cross_count
from engine.evaluation.clinical_intervals import sharing_factor
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.risks import Risks
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.calibration import (
    Fit,
    Points,
    line_design,
    log_odds,
    logistic_fit,
    risks_of,
    slope_fit,
    spline_design,
)
from engine.stats.intervals import Estimate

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
    """A logistic regression on a spline of the log-odds. None where no line can be fitted."""
    odds = log_odds(risks.risks)
    cases = int(risks.hits[scored.folds.once].sum())
    rarer = min(cases, len(scored.folds.once) - cases)
    for shares in (shares for least, shares in _KNOTS.items() if rarer >= least):
        knots = np.unique(np.quantile(odds, shares))
        fit = logistic_fit(spline_design(risks.points.values, knots), risks.points)
        if fit.has_converged:
            break
    else:
        return None
    predicted = np.linspace(risks.risks.min(), risks.risks.max(), _POINTS)
    design = spline_design(log_odds(predicted), knots)
    covariances = [fit.covariance * len(odds) / len(scored.folds.once)]
    freedom = None
    if not scored.units.are_rows:
        by_group = _sandwich(scored, fit, spline_design(odds, knots), risks.hits)
        covariances.append(sharing_factor(scored) ** 2 * by_group)
        freedom = scored.units.degrees_of_freedom
    variance = np.max([((design @ each) * design).sum(axis=1) for each in covariances], axis=0)
    reach = Estimate(0, 1, freedom).interval[1] * np.sqrt(np.maximum(variance, 0))
    middle = design @ fit.weights
    return SmoothCurve(predicted, *(risks_of(middle + side * reach) for side in (0, -1, 1)))


def _sandwich(scored: ScoreMetrics, fit: Fit, design: Array, hits: Array) -> Array:
    residuals = hits - risks_of(design @ fit.weights)
    units = scored.units
    sums = np.array([np.bincount(units.of_test, residuals * column) for column in design.T])
    return fit.covariance @ (sums @ sums.T) @ fit.covariance * units.count / max(units.count - 1, 1)


def as_risks(evaluation: Evaluation) -> Array | None:
    """An existing score turned into risks, for each part of the rows by a line fitted on the rest.

    None where some part leaves too little to fit one on.
    """
    scored = evaluation.scored
    hits = scored.y_true == scored.positive
    scores = scored.scores()
    scores = (scores - scores.mean()) / (scores.std() or 1)
    parts = evaluation.parts()
    counts = cross_count(parts, hits, (parts.max() + 1, 2))
    if not (counts.sum(axis=0) - counts).all():
        return None
    risks = np.zeros(len(scores))
    for part in np.unique(parts):
        inside = parts == part
        fit = slope_fit(Points.of(scores[~inside], hits[~inside]))
        risks[inside] = risks_of(line_design(scores[inside]) @ fit.weights)
    return risks
