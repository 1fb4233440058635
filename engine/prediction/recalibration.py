"""Fits a model's intercept, or its slope too, to new rows, and cross-checks the result.

The new chances are softmax(slope × log(old chances) + intercepts). With two classes that is a
logistic regression on the old log-odds; with more, all classes share the slope.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.table import INTERVALS, FieldHeading, NumericHeading, Table, table_of
from engine.data.checks.finding import Finding
from engine.data.checks.new_data import UnknownClass
from engine.evaluation.analysis import Analysis
from engine.model.model import Model
from engine.model.parts import calibrated, log_scores
from engine.prediction.existing_scores import validated_score
from engine.prediction.model_card import ModelCard, Recalibration
from engine.prediction.result import PredictionResult
from engine.prediction.separate_test import Validated, ends_text
from engine.prediction.track_record import SeenRows, TrackRecord, digests_of
from engine.prediction.trained_model import TrainedModel
from engine.stats.calibration import with_prior
from engine.stats.metrics import METRICS
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold

FEWEST_CASES, FEWEST_FOR_SLOPE = 15, 30  # Of each class.
_FOLDS = 10
_FLATTEST, _STEEPEST = 0.02, 20
_OF_RANKS = ("auc", "average_precision")
_SHOWN = ("observed_expected", "calibration_intercept", "calibration_slope", "brier", "log_loss")
_SHOWN_TOO = ("auc", "accuracy", "sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class Recalibrated:
    model: TrainedModel
    before: Validated  # The old model on the new rows.
    after: Validated  # Each row by a recalibration that did not see it.
    old_threshold: float | None
    findings: tuple[Finding, ...]

    @property
    def fit(self) -> Recalibration:
        return self.model.card.recalibrations[-1]

    @property
    def summary(self) -> str:
        card, fit = self.model.card, self.fit
        start = f"{card.name} is recalibrated on {fit.source}"
        slope = words.decimal(fit.slope) if fit.has_slope else ""
        if card.plan.positive is None:
            return (
                f"{start}, with an intercept for each class{slope and f' and a slope of {slope}'}."
            )
        intercept = words.decimal(fit.intercepts[card.classes.index(card.plan.positive)])
        text = f"{start}: new log-odds = {intercept} + {slope and f'{slope} × '}old log-odds."
        if card.threshold is None or self.old_threshold is None:
            return text
        now, rows = words.percent(card.threshold), card.wording.rows
        if card.threshold == self.old_threshold:
            return (
                f"{text} Its threshold stays at a chance of {now}, so other {rows} may be flagged."
            )
        before = words.percent(self.old_threshold)
        return f"{text} Its threshold moves from {before} to {now}, and flags the same {rows}."

    def table(self) -> Table:
        rows = []
        for metric in (METRICS[key] for key in (*_SHOWN, *_SHOWN_TOO)):
            cells = [metric.name]
            for each in (self.before, self.after):
                value = each.scores[metric.key]
                cells.append(metric.show(math.nan if value is None else value))
                cells.append(ends_text(metric, each.intervals.get(metric.key)))
            if self.before.scores[metric.key] is not None:
                rows.append(tuple(cells))
        headings: list[FieldHeading] = ["Score", NumericHeading("Before"), INTERVALS]
        headings += [NumericHeading("After"), INTERVALS]
        note = (
            "After: each row is scored by a recalibration that was fitted without it. That holds "
            "for rows like these; only other rows can test the new model."
        )
        return table_of("Before and after recalibration", headings, rows, note)


def recalibrate(trained: TrainedModel, result: PredictionResult, has_slope: bool) -> Recalibrated:
    """`result` is that model's, on rows with outcomes. They count as they do in its test."""
    analysis = _analysis_of(result)
    tested, problem = analysis.ranked[0], analysis.run.problem
    sample = tested.sample
    _require_cases(sample, problem.classes, has_slope)
    scores = _log_chances(trained.model, tested.scored.predictions)
    calibration = _fit(scores, sample, has_slope)
    if not _FLATTEST < calibration[0] < _STEEPEST:
        fault = "hardly follow the model's chances" if calibration[0] < 1 else "never overlap"
        raise InputError(
            f"No slope can be fitted, since the outcomes of these rows {fault}. Recalibrate the "
            "intercept alone, or fit a new model."
        )
    old = trained.card
    threshold = _threshold(trained, calibration)
    checked, folds = _cross_checked(scores, sample, has_slope)
    after = _with_chances(analysis, checked, threshold)
    before, figures = validated_score(analysis, tested), validated_score(after, after.ranked[0])
    if analysis.positive is not None:
        figures = _with_unmoved(figures, before, threshold != old.threshold)
    inputs = old.in_training_codes(result.predictions.inputs)
    offsets = calibration[1:] - calibration[1 if analysis.positive != 0 else 2]
    fit = Recalibration(
        problem.dataset.name,
        len(problem),
        has_slope,
        float(calibration[0]),
        tuple(offsets.tolist()),
        SeenRows.of(digests_of(inputs, problem.rows), analysis.run.folds.groups),
    )
    card = replace(
        old,
        threshold=threshold,
        scheme=f"{folds}-fold cross-validation of its recalibration on {fit.source}",
        scores=figures.scores,
        recalibrations=(*old.recalibrations, fit),
    )
    if old.record:
        chances = TrackRecord.chances_of(after.ranked[0])
        record = replace(old.record, intervals=figures.intervals, chances=chances)
        card = replace(card, record=replace(record, tested=figures.rows))
    if analysis.run.plan.prevalence is None:  # Then it follows these rows' own share of cases.
        card = replace(card, plan=replace(card.plan, prevalence=None), class_factors=())
    model = _with_calibration(trained, card, calibration)
    kept = (e for e in result.findings if e.code not in ("miscalibrated", "worse-than-validated"))
    return Recalibrated(model, before, figures, old.threshold, tuple(kept))


def _analysis_of(result: PredictionResult) -> Analysis:
    card, name = result.predictions.card, words.quoted(result.predictions.dataset.name)
    for each in result.findings:
        if isinstance(each, UnknownClass):
            raise InputError(f"{each.seen} Match every label to a class before recalibrating.")
    if result.test is None:
        result.require_outcomes()
    assert result.test is not None
    if result.test.has_training_rows:
        raise InputError(
            f"{card.name} has learned from rows of {name}, where its chances look better than "
            "they are. Recalibrate it on rows that it has not seen."
        )
    return Analysis(result.test.run)


def _require_cases(sample: Sample, classes: tuple[str, ...], has_slope: bool) -> None:
    """Under weights or censoring, a class counts as many rows as it is worth (Kish)."""
    weights = sample.weighed(np.ones(len(sample)))
    totals, squares = (np.bincount(sample.y_true, weights**k, len(classes)) for k in (1, 2))
    counts = (totals**2 / np.maximum(squares, 1e-300)).round()
    fewest, rarest = FEWEST_FOR_SLOPE if has_slope else FEWEST_CASES, int(counts.argmin())
    if counts[rarest] < fewest:
        have = "count as" if sample.is_weighted else "have"
        raise InputError(
            f"Recalibrating {'the slope' if has_slope else 'the intercept'} takes at least "
            f"{fewest} rows of each class, and these {have} {counts[rarest]:.0f} of "
            f"{words.quoted(classes[rarest])}. With so few it would follow luck."
        )


def _log_chances(model: Model, chances: Array) -> Array:
    """Return the logarithms that the recalibrated model will start from, finite at 0 as there."""
    factors = np.array(model.class_factors or 1.0)
    plain = with_prior(chances, 1 / factors)
    last = model.members[0].calibration if len(model.members) == 1 else model.calibration
    logs = log_scores(plain) if last is None else np.log(np.maximum(plain, 1e-300))
    return logs + np.log(factors)


def _fit(scores: Array, sample: Sample, has_slope: bool) -> Array:
    """Return the slope and then each class's intercept, by weighted maximum likelihood."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows, sample = sample.for_training()
    scores = scores[rows] - scores[rows].mean(axis=1, keepdims=True)
    shares = sample.weighed(np.ones(len(rows)))[:, None] / sample.total
    targets = np.eye(sample.n_classes)[sample.y_true]

    def loss(values: Array) -> tuple[float, Array]:
        logs = log_softmax(values[0] * scores + values[1:], axis=1)
        excess = (np.exp(logs) - targets) * shares
        by_slope = np.vdot(excess, scores) if has_slope else 0.0
        return -np.vdot(targets * shares, logs), np.r_[by_slope, excess.sum(axis=0)]

    start = np.r_[1.0, np.zeros(sample.n_classes)]
    found: Array = minimize(loss, start, jac=True, method="BFGS", tol=1e-8).x
    return found


def _cross_checked(scores: Array, sample: Sample, has_slope: bool) -> tuple[Array, int]:
    """Return each row's chances by a fit to the other folds, and the number of folds.

    The folds are not stratified: each fit would then know the share of cases that it is tested
    on, which is all that an intercept learns. Groups stay whole, unless all rows are of one.
    """
    units = sample.unit_ids if sample.n_units > 1 else np.arange(len(sample))
    fold_ids = np.random.default_rng(0).permutation(units.max() + 1)[units] % _FOLDS
    chances = np.empty_like(scores)
    for fold in np.unique(fold_ids):
        held, others = fold_ids == fold, np.flatnonzero(fold_ids != fold)
        training = sample.take(others)
        if not training.class_totals.all():
            raise InputError(
                "All the rows of one class are in one group, so a recalibration cannot be checked."
            )
        chances[held] = calibrated(scores[held], _fit(scores[others], training, has_slope))
    return chances, len(np.unique(fold_ids))


def _threshold(trained: TrainedModel, calibration: Array) -> float | None:
    """A chance that was typed or follows from costs stays. One found among old chances moves."""
    card = trained.card
    if card.threshold is None or card.plan.positive is None:
        return card.threshold
    asked = dict(card.plan.thresholds).get(card.choice.key)
    if (asked.rule in ("fixed", "cost")) if asked else card.threshold == Threshold().value:
        return card.threshold
    code = card.classes.index(card.plan.positive)
    chances = np.clip(np.where(np.arange(2) == code, card.threshold, 1 - card.threshold), 0, 1)
    scores = _log_chances(trained.model, chances[None])
    # A hair lower, since rows that lay exactly on the threshold must still reach it.
    return float(calibrated(scores, calibration)[0, code]) * (1 - 1e-9)


def _with_chances(analysis: Analysis, chances: Array, threshold: float | None) -> Analysis:
    run = analysis.run
    result, plan = replace(run.results[1], predictions=chances), run.plan
    if threshold is not None:
        plan = plan.with_threshold(result.key, Threshold("fixed", threshold))
    return Analysis(replace(run, plan=plan, results=(run.results[0], result)))


def _with_unmoved(after: Validated, before: Validated, flags_same_rows: bool) -> Validated:
    """Keep the scores that recalibration cannot change, which pooling the folds would blur."""
    keys = {k for k, m in METRICS.items() if k in _OF_RANKS or (flags_same_rows and m.of_counts)}
    intervals = {key: ends for key, ends in after.intervals.items() if key not in keys}
    intervals |= {key: ends for key, ends in before.intervals.items() if key in keys}
    scores = after.scores | {key: before.scores[key] for key in keys}
    return Validated(scores, intervals, after.rows)


def _with_calibration(trained: TrainedModel, card: ModelCard, calibration: Array) -> TrainedModel:
    """Fold the calibration in before any correction to a prevalence that the new card keeps."""
    model, slope = trained.model, calibration[0]
    old, new = (np.log(each.class_factors or 1.0) for each in (model, card))
    model = model.calibrated(np.r_[slope, calibration[1:] + slope * old - new])
    card = card.with_calibration_of(model)
    recalibrated = TrainedModel(card, card.applied_to(model), trained.training_summary)
    if trained.training_summary.is_estimated:
        return recalibrated
    average = recalibrated.explainer.predict_proba(trained.explainer.large_background).mean(axis=0)
    summary = replace(trained.training_summary, average=average)
    return replace(recalibrated, training_summary=summary)
