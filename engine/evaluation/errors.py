"""The standard error of a validated score, or of the gap between two, by how rows were tested.

Each starts from how much the score owes to each independent unit, which is far steadier than the
spread of a few folds. It then adds what that misses: the models themselves would differ on other
rows. The constants were chosen with tests/benchmarks/simulation.py.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats.intervals import Estimate, corrected_t, jackknife_error
from engine.stats.metrics import ACCURACY, AUC, Metric
from engine.stats.sample import Sample
from engine.stats.scores import Score

ErrorMethod = Literal["by row", "by period", "jackknife", "corrected t"]

# On noise, folds that share training rows double a score's variance. A signal lessens that.
_MOST_INFLATION, _LEAST_INFLATION = 2.0, 1.4
_WEAK_SIGNAL = 4.0  # In squared standard errors of the AUC above 0.5.
_LEAN_AT_THRESHOLD = 1.5
_BLOCKS_IN_TIME = 15
_FEWEST_DEGREES = 9


@dataclass(frozen=True)
class Contrast:
    """A score, less another on the same rows if one is given."""

    metric: Metric
    own: Score
    other: Score | None = None

    def _less(self, own: Array, other: Array) -> Array:
        if self.metric.is_zero_if_undefined:
            return np.nan_to_num(own) - np.nan_to_num(other)
        return own - other

    def influence_within(self, parts: Array) -> Array:
        own = self.own.influence_within(parts)
        return own - self.other.influence_within(parts) if self.other else own

    def by_fold(self) -> Array:
        own = self.own.spread_over_folds()
        return self._less(own, self.other.spread_over_folds()) if self.other else own

    def left_out(self) -> Array:
        own = self.own.left_out()
        return self._less(own, self.other.left_out()) if self.other else own

    @property
    def moves_with_threshold(self) -> bool:
        """Whether it trades one class against another, as accuracy and its like hardly do."""
        return self.metric.rate is not None and self.metric is not ACCURACY


def validated_error(
    scored: ScoreMetrics, contrast: Contrast
) -> tuple[Estimate, ErrorMethod] | None:
    """Return the error under groups or over several folds, or None where nothing shows it.

    Where the contrast has a fitted classifier, `scored` must be that classifier's.
    """
    folds = scored.folds
    if folds.in_time_order and scored.goes_by_folds:
        return _by_periods(scored, contrast), "by period"
    if scored.sample.is_design_based or (scored.sample.is_weighted and not scored.goes_by_folds):
        return _by_groups(scored, contrast)
    if folds.repeats > 1 and tests_every_row(scored):
        influence = contrast.influence_within(scored.repeat_ids)
        by_row = scored.sample.sum_by_unit(influence)
        variance = _with_instability(scored, contrast, influence, float(by_row @ by_row))
        return Estimate(0, math.sqrt(variance), _degrees(scored.sample, contrast)), "by row"
    if tests_every_row(scored) and not contrast.moves_with_threshold:
        return _of_one_pass(scored, contrast), "by row"
    spread = corrected_t(contrast.by_fold(), folds.test_to_train)
    return None if spread is None else (spread, "corrected t")


def tests_every_row(scored: ScoreMetrics) -> bool:
    return len(scored.folds.rows) == scored.folds.count * scored.folds.repeats


def _degrees(sample: Sample, contrast: Contrast) -> float | None:
    """Return Welch's degrees of freedom for a mean over classes, which the smallest decide."""
    if contrast.metric is not AUC:
        return None
    sizes = np.maximum(sample.class_counts[sample.class_counts > 0], 2).astype(float)
    return max(_FEWEST_DEGREES, (1 / sizes).sum() ** 2 / (1 / (sizes**2 * (sizes - 1))).sum())


def _with_instability(
    scored: ScoreMetrics, contrast: Contrast, influence: Array, variance: float
) -> float:
    """Add to the variance between units what repeats show of the models' own instability.

    W is the variance that comes from each unit's influence differing between repeats. The model
    of one of K folds strays from that of all rows by 1/(K − 1) of its sampling variance, so a
    smooth score gains (K − 1) W, which can at most double it, and W/2 for the final model's own
    luck. A count gains W. Last comes the variance between whole folds' models, which is how far
    the final one may lean either way. A smooth score takes only what of that is two standard
    errors beyond luck, or its interval would move with the seed.
    """
    sample, folds, repeats = scored.sample, scored.folds, scored.folds.repeats
    cells = sample.unit_ids.astype(np.int64) * repeats + scored.repeat_ids
    by_cell = sample.sum_by(cells, influence, sample.n_units * repeats).reshape(-1, repeats)
    strays = (by_cell - by_cell.mean(axis=1, keepdims=True)).ravel()
    strays *= math.sqrt(repeats / (repeats - 1))
    within = repeats * float(strays @ strays)
    fold_of_cell = np.zeros(len(strays), int)
    fold_of_cell[cells] = scored.fold_ids
    together = np.bincount(fold_of_cell, strays) ** 2 - np.bincount(fold_of_cell, strays**2)
    lean = max(0.0, float(together.sum()) * len(folds))
    if contrast.metric.of_counts:
        return variance + within + _LEAN_AT_THRESHOLD * lean
    n_folds = len(folds) / repeats
    by_luck = 2 * n_folds * within * math.sqrt(2 / (len(folds) - n_folds))
    return variance + min((n_folds - 1) * within, variance) + within / 2 + max(0, lean - by_luck)


def _inflation(scored: ScoreMetrics, contrast: Contrast) -> float:
    """Return what shared training rows multiply a variance by, where no repeats can show it."""
    if scored.is_fixed:
        return 1.0
    signal = (max(scored.auc - 0.5, 0) / chance_error(scored.sample)) ** 2
    if contrast.other or not signal > 0:
        return _MOST_INFLATION
    return min(_MOST_INFLATION, _LEAST_INFLATION + _WEAK_SIGNAL / signal)


def chance_error(sample: Sample) -> float:
    """Return the standard error of pure noise's AUC: √(Σ 1/n / 12), by Mann and Whitney."""
    return math.sqrt((1 / np.maximum(sample.effective_class_sizes, 1)).sum() / 12)


def _of_one_pass(scored: ScoreMetrics, contrast: Contrast) -> Estimate:
    """Inflate the variance between rows, and add any spread of the folds that is beyond luck."""
    from scipy.special import chdtri

    sample, n_folds = scored.sample, len(scored.folds)
    has_full_folds = sample.class_counts.min() >= 10 * n_folds
    influence = contrast.influence_within(scored.fold_ids if has_full_folds else scored.repeat_ids)
    variance, lean = sample.sum(sample.weighed(influence**2)), 0.0
    if has_full_folds:
        by_luck = n_folds * variance * chdtri(n_folds - 1, 0.05) / (n_folds - 1)
        lean = max(0.0, _variance(contrast.by_fold()) - by_luck)
    error = math.sqrt(_inflation(scored, contrast) * variance + lean)
    return Estimate(0, error, _degrees(sample, contrast))


def _variance(scores: Array) -> float:
    scores = scores[~np.isnan(scores)]
    return float(scores.var(ddof=1)) if len(scores) > 1 else 0.0


def _by_groups(scored: ScoreMetrics, contrast: Contrast) -> tuple[Estimate, ErrorMethod] | None:
    variance = jackknife_error(contrast.left_out()) ** 2
    if math.isnan(variance):
        return None
    if scored.folds.repeats > 1 and not scored.is_fixed:
        influence = contrast.influence_within(scored.repeat_ids)
        variance = _with_instability(scored, contrast, influence, variance)
    else:
        variance *= _inflation(scored, contrast)
    return Estimate(0, math.sqrt(variance), scored.sample.degrees_of_freedom), "jackknife"


def _by_periods(scored: ScoreMetrics, contrast: Contrast) -> Estimate:
    """Take the largest of the variances between units, between blocks of time and between periods.

    No model is tested on rows that a model before it learned from, so nothing is doubled. Blocks
    allow for neighbours that are alike, and periods for a score that drifts.
    """
    sample, folds, n_periods = scored.sample, scored.folds, len(scored.folds)
    assert folds.times is not None
    influence = contrast.influence_within(scored.fold_ids)
    influence = influence - sample.mean_by(scored.fold_ids, influence)[scored.fold_ids]
    between_periods = _variance(contrast.by_fold()) / n_periods
    if contrast.moves_with_threshold:  # Each model leans to the class shares of its own past.
        between_periods *= _MOST_INFLATION
    by_unit = sample.sum_by_unit(influence)
    variances = [float(by_unit @ by_unit), between_periods]
    per_period = math.ceil(_BLOCKS_IN_TIME / n_periods)
    if per_period > 1:
        order = np.lexsort((folds.times[folds.rows], scored.fold_ids))
        place = np.arange(len(order)) - folds.starts[scored.fold_ids]
        blocks = scored.fold_ids * per_period + place * per_period // folds.sizes[scored.fold_ids]
        by_block = sample.take(order).sum_by(blocks, influence[order])
        variances.append(float(by_block @ by_block) * per_period / (per_period - 1))
    return Estimate(0, math.sqrt(max(variances)), max(n_periods * (per_period - 1), n_periods - 1))
