"""Applies a model to rows, and judges the answers: for drift and, with outcomes, as a test."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.new_data import ClassMapping, TrainingRows, UnknownClass
from engine.data.checks.results import SomeTrainingRows, UncountedGroups, WorseThanValidated
from engine.data.dataset import Column
from engine.data.following import CutOffNeeded, TooFewFollowed
from engine.data.groups import row_digests
from engine.data.logs.timeline import LATEST_KNOWN
from engine.data.names import match_label
from engine.data.problem import Problem, SetAside
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.drift import Changes, changes_in
from engine.prediction.existing_scores import (
    ScoreOnRows,
    at_cut,
    score_on_rows,
    validated_score,
    with_scores,
)
from engine.prediction.miscalibration import Miscalibrated, miscalibrations
from engine.prediction.model_card import ModelCard, card_for
from engine.prediction.new_rows import NewRows
from engine.prediction.predictions import Predictions, guess_classes, predict
from engine.prediction.profit import CostBenefit, ExpectedProfit, case_values
from engine.prediction.ranking import RankedList
from engine.prediction.separate_test import NotTested, SeparateTest, Validated, falls, lacking
from engine.prediction.track_record import digests_of, total_of
from engine.prediction.trained_model import TrainedModel
from engine.prediction.weighting import at_prevalence, corrected_as, with_own_weights
from engine.stats.gains import GainsCurve
from engine.stats.thresholds import Threshold
from engine.validation.folds import one_test
from engine.validation.plan import Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result

ClassMap = Mapping[str, str | None]  # Each label of the data, and the class that it means.
NO_RECORD = (
    "This model was saved by an earlier release, and holds no summary of its training rows or its "
    "held-out predictions. Run its data again and save it afresh."
)


def separate_test(
    models: Sequence[Predictions],
    mapped: ClassMap | None = None,
    known: Sequence[Finding] = (),
    scores: Sequence[ScoreOnRows] = (),
) -> tuple[SeparateTest | None, list[Finding]]:
    """Test a run's models and scores on the same rows. Return also the findings beyond `known`."""
    first = models[0]
    if first.labels is None:
        return None, []
    classes = _classes(first, mapped or {})
    y_true = _y_true(first, first.labels, classes)
    findings = list(_label_findings(first.card, classes))
    if not (y_true >= 0).any():
        return None, findings
    problem = _scored_problem(first, first.labels, y_true)
    problem, unscored = with_scores(problem, scores)
    findings += unscored
    weights = first.card.plan.selection.weights
    problem, unweighted = with_own_weights(problem, weights, first.own_column(weights))
    findings += unweighted
    findings += _training_rows(first, problem.rows)
    groups = first.groups(problem.rows)
    by = first.card.plan.scheme.by
    if first.is_grouped and by and first.group_column is None:
        findings.append(UncountedGroups(columns=(by,)))
    run, said = at_prevalence(
        _run(models, scores, problem, groups), first.card.plan, first.card.class_factors
    )
    findings += said
    validated = {
        result.key: _validated(each.card)
        for result, each in zip(run.results[1:], models, strict=False)
    } | {each.key: each.validated for each in scores}
    findings = [*_shortfalls(run, validated, findings), *findings]
    run = replace(run, findings=(*known, *findings))
    return SeparateTest(run, validated, first.card.plan), findings


def _shortfalls(
    run: Run, validated: Mapping[str, Validated], findings: Sequence[Finding]
) -> list[Finding]:
    analysis = Analysis(run)
    # Without the rows of an unknown class, the others' shares say nothing about the chances.
    is_whole = not any(isinstance(each, UnknownClass) for each in findings)
    return [*falls(analysis, validated), *(miscalibrations(analysis) if is_whole else ())]


def following(test: SeparateTest, analysis: Analysis) -> SeparateTest:
    """Return a test of the analysis's classifiers, by its positive class and thresholds."""
    own = {each.result.choice.bare: each for each in analysis.fitted if each.result.choice}
    evaluations = {
        result.key: own[result.choice.bare]
        for result in test.run.results[1:]
        if result.choice and result.choice.bare in own
    }
    chosen = analysis.run.plan
    plan = replace(test.run.plan, positive=chosen.positive, ranking=chosen.ranking)
    plan = replace(plan, wording=analysis.run.wording, use_labels=chosen.use_labels)
    scores = {
        each.key: analysis.evaluations[each.key]
        for each in test.run.results
        if each.score and each.key in analysis.evaluations
    }
    for key, each in (evaluations | scores).items():
        if not math.isnan(each.cut):
            plan = plan.with_threshold(key, Threshold("fixed", each.cut))
    run = corrected_as(replace(test.run, plan=plan), analysis.run)
    if run.plan == test.run.plan and run.results is test.run.results:
        return test
    validated = dict(test.validated)
    validated |= {key: _validated(card_for(analysis, e.key)) for key, e in evaluations.items()}
    validated |= {key: validated_score(analysis, each) for key, each in scores.items()}
    results = (at_cut(e, scores[e.key].cut) if e.key in scores else e for e in run.results)
    run = replace(run, results=tuple(results))
    others = [e for e in run.findings if not isinstance(e, WorseThanValidated | Miscalibrated)]
    run = replace(run, findings=(*_shortfalls(run, validated, others), *others))
    return SeparateTest(run, validated, analysis.run.settled_plan)


def _classes(predictions: Predictions, mapped: ClassMap) -> ClassMap:
    names, own_classes = predictions.label_names, predictions.card.classes
    classes = guess_classes(predictions.card, names)
    for label, name in mapped.items():
        own, known = match_label(label, names), name and match_label(name, own_classes)
        if own is None or (name and not known):
            raise InputError(
                f"{words.quoted(label)} cannot be matched to {words.quoted(name)}. The file's "
                f"classes are {words.named(names)}, and the model's {words.named(own_classes)}."
            )
        classes[own] = known
    return classes


def _y_true(predictions: Predictions, target: Column, classes: ClassMap) -> Array:
    """Return the model's class for each row, or -1."""
    meant = (classes.get(label) for label in target.levels)
    codes = [predictions.card.classes.index(each) if each else -1 for each in meant]
    return np.array([*codes, -1])[np.where(predictions.outside, -1, target.values)]


def _label_findings(card: ModelCard, classes: ClassMap) -> Iterator[Finding]:
    target = (card.plan.selection.target,)
    if pairs := tuple((label, name) for label, name in classes.items() if name and label != name):
        yield ClassMapping(pairs, columns=target)
    if unknown := tuple(label for label, name in classes.items() if name is None):
        yield UnknownClass(unknown, columns=target, severity=Severity.WARNING)


def _training_rows(predictions: Predictions, rows: Array) -> Iterator[Finding]:
    card = predictions.card
    inputs = card.in_training_codes(predictions.inputs)
    for each in card.recalibrations:
        if learned := each.seen.learned_among(digests_of(inputs, rows)):
            yield SomeTrainingRows(learned, len(rows), severity=Severity.WARNING)
            return
    if card.record is None:  # Then only all of its rows together can be recognised.
        digests = row_digests((column.floats(rows) for column in inputs), len(rows))
        if total_of(digests) == card.fingerprint:
            yield TrainingRows(severity=Severity.WARNING)
        return
    digests = digests_of(inputs, rows)
    if card.record.seen.are_all(digests):
        yield TrainingRows(severity=Severity.WARNING)
    elif learned := card.record.seen.count_among(digests):
        yield SomeTrainingRows(learned, len(rows), severity=Severity.WARNING)


def _validated(card: ModelCard) -> Validated:
    if card.record:
        return Validated(card.scores, card.record.intervals, card.record.tested)
    scheme = card.plan.scheme
    share = scheme.test_share if scheme.key == "holdout" else 1
    return Validated(card.scores, {}, round(share * card.rows))


def _run(
    models: Sequence[Predictions],
    scores: Sequence[ScoreOnRows],
    problem: Problem,
    groups: Array | None,
) -> Run:
    card = models[0].card
    choices = tuple(each.card.choice for each in models)
    if len(choices) == 1:
        choices = (replace(card.choice, copy=1),)
    plan = Plan(
        problem.selection, choices, Scheme(), positive=card.plan.positive, ranking=card.plan.ranking
    )
    plan = replace(plan, wording=card.wording, use_labels=card.plan.use_labels)
    folds = one_test(len(problem), groups)
    results = [baseline_result(problem, folds)]
    for choice, each in zip(choices, models, strict=True):
        key = "model" if choice.key == "baseline" else choice.key
        if each.card.threshold is not None:
            plan = plan.with_threshold(key, Threshold("fixed", each.card.threshold))
        results.append(Result(key, "model", choice, predictions=each.probabilities[problem.rows]))
    for own in scores:
        plan = plan.with_threshold(own.key, Threshold("fixed", own.cut))
        values = own.column.values[problem.rows]
        results.append(at_cut(Result(own.key, "score", None, own.score, values), own.cut))
    column = models[0].group_column
    scheme = Scheme("all", by=column.name if column and groups is not None else None)
    return Run(plan, problem, scheme, folds, (), tuple(results), card.versions)


def _scored_problem(predictions: Predictions, target: Column, y_true: Array) -> Problem:
    dataset = predictions.dataset
    sources = predictions.card.recipe.trace([target.name]).sources
    replaced = {dataset.find(name) for name in (target.name, *sources)}
    others = tuple(c for c in dataset.columns if c not in replaced or c.name in predictions.used)
    unused = tuple(column.name for column in others if column.name not in predictions.used)
    outside = int(predictions.outside.sum())
    blank = int((target.blank & ~predictions.outside).sum())
    aside = (
        SetAside("filter", outside),
        SetAside("no-target", blank, (target.name,)),
        SetAside("unknown-class", int((y_true < 0).sum()) - outside - blank),
    )
    rows = np.flatnonzero(y_true >= 0)
    return Problem(
        dataset=replace(dataset, columns=(*others, target)),
        selection=Selection(target.name, excluded=unused),
        columns=others,
        rows=rows,
        y_true=y_true[rows].astype(np.int32),
        classes=predictions.card.classes,
        unlabelled=rows[:0],
        given_follow_up=predictions.follow_up,
        set_aside=tuple(each for each in aside if each.count),
    )


@dataclass(frozen=True, eq=False)
class PredictionResult:
    predictions: Predictions
    findings: tuple[Finding, ...]
    changes: Changes | None  # None where the model has no track record to compare with.
    test: SeparateTest | None  # On the rows whose class is known.
    # Each label of the new data that is no class of the model, and the class that it is taken for.
    labels: dict[str, str | None] = field(default_factory=dict)

    def require_outcomes(self) -> None:
        _require_outcomes(self.predictions, {})

    def gains(self, ranked: RankedList, value_column: str | None) -> GainsCurve:
        """Return what the top of the list should hold, by held-out rows that had such chances."""
        record = self.predictions.card.record
        if record is None:
            raise InputError(NO_RECORD)
        assert ranked.code is not None
        values = case_values(ranked.dataset, ranked.rows[ranked.order], value_column, ranked.inputs)
        return record.chances[ranked.code].bands.expected_gains(ranked.scores[ranked.order], values)

    def profit(self, cost_benefit: CostBenefit) -> ExpectedProfit:
        """Return what acting on the top of the positive class's list should be worth."""
        ranked = self.predictions.ranked_list(value_column=cost_benefit.value_column)
        assert ranked.code is not None
        gains, name = self.gains(ranked, cost_benefit.value_column), ranked.classes[ranked.code]
        return ExpectedProfit(
            gains,
            cost_benefit,
            name,
            is_new=True,
            findings=self.findings,
            as_of=ranked.as_of,
            wording=ranked.wording,
        )


def apply_model(
    model: TrainedModel, rows: NewRows, problem: Problem | None, pool: Pool, control: Control
) -> PredictionResult:
    """Predict. The `problem` that the model was fitted on has the tables that `rows` lack."""
    predictions = _predictions(model, rows, problem, pool, control)
    classes = rows.classes
    unknown = [label for label in predictions.label_names if label not in model.card.classes]
    labels = guess_classes(model.card, unknown) | dict(classes)
    return replace(_judge(model, [predictions], classes), labels=labels)


def as_test(rows: NewRows, problem: Problem | None) -> NewRows:
    """In a log, a test is taken at the latest cut-off whose outcomes are known."""
    is_open = problem and problem.cut_offs and not rows.as_of
    return replace(rows, as_of=LATEST_KNOWN) if is_open else rows


def score_run(
    analysis: Analysis,
    model_of: Callable[[str], TrainedModel],
    rows: NewRows,
    pool: Pool,
    control: Control,
) -> SeparateTest:
    """Test each classifier and existing score that the rows can serve, and name the others."""
    problem = analysis.run.problem
    rows = as_test(rows, problem)
    dataset, tables = rows.dataset(problem), rows.tables(problem)
    models, scores, untested = [], [], []
    for each in analysis.ranked:
        try:
            if each.result.score:
                scores.append(score_on_rows(analysis, each, rows))
                continue
            model = model_of(each.key)
            if not model.missing_tables(dataset, tables) and (
                missing := model.missing_columns(dataset, rows.renamed, tables)
            ):
                raise InputError(lacking(missing))
            models.append((model, _predictions(model, rows, problem, pool, control)))
        except InputError as error:
            name = analysis.name(each)
            untested.append(NotTested(each.key, name, str(error), severity=Severity.WARNING))
    if not models:  # The best one says why, in full.
        _predictions(model_of(analysis.fitted[0].key), rows, problem, pool, control)
    # The one with the most columns is judged for drift, and best tells its training rows.
    models.sort(key=lambda pair: -len(pair[0].card.columns))
    predictions = [own for _, own in models]
    _require_outcomes(predictions[0], rows.classes)
    test = _judge(models[0][0], predictions, rows.classes, scores, untested).test
    assert test is not None
    return test


def _predictions(
    model: TrainedModel, rows: NewRows, problem: Problem | None, pool: Pool, control: Control
) -> Predictions:
    dataset, tables = rows.dataset(problem), rows.tables(problem)
    return predict(
        model, dataset, pool, control, renamed=rows.renamed, tables=tables, as_of=rows.as_of
    )


def _judge(
    first: TrainedModel,
    predictions: Sequence[Predictions],
    classes: ClassMap,
    scores: Sequence[ScoreOnRows] = (),
    untested: Sequence[Finding] = (),
) -> PredictionResult:
    changes = changes_in(first, predictions[0])
    findings = (*untested, *predictions[0].findings)
    if changes and changes.finding:
        findings = (*findings, changes.finding)
    test, of_test = separate_test(predictions, classes, findings, scores)
    return PredictionResult(predictions[0], (*findings, *of_test), changes, test)


def _require_outcomes(predictions: Predictions, classes: ClassMap) -> None:
    card = predictions.card
    for short in (e for e in predictions.findings if isinstance(e, TooFewFollowed | CutOffNeeded)):
        raise InputError(f"{words.quoted(predictions.dataset.name)} is no test. {short.message}")
    if not any(_classes(predictions, classes).values()):
        raise InputError(
            f"A test needs the outcomes, and no row of {words.quoted(predictions.dataset.name)} "
            f"has one of {words.named(card.classes)} in {words.quoted(card.plan.selection.target)}."
        )
