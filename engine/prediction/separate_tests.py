"""Predictions of rows whose classes are known, scored as a separate test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.new_data import ClassMapping, TrainingRows, UnknownClass
from engine.data.checks.results import SomeTrainingRows, UncountedGroups
from engine.data.dataset import Column
from engine.data.groups import row_digests
from engine.data.names import match_label
from engine.data.problem import Problem, SetAside
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.prediction.model_card import ModelCard
from engine.prediction.predictions import Predictions, guess_classes
from engine.prediction.seen_rows import digests_of, total_of
from engine.prediction.separate_test import SeparateTest, Validated, falls
from engine.stats.thresholds import Threshold
from engine.validation.folds import one_test
from engine.validation.plan import Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result

ClassMap = Mapping[str, str | None]  # Each label of the data, and the class that it means.


def separate_test(
    models: Sequence[Predictions], mapped: ClassMap | None = None, known: Sequence[Finding] = ()
) -> tuple[SeparateTest | None, list[Finding]]:
    """Score one run's models on the same rows. Also return the findings beyond `known`."""
    first = models[0]
    if first.labels is None:
        return None, []
    classes = _classes(first, mapped or {})
    y_true = _y_true(first, first.labels, classes)
    findings = list(_label_findings(first.card, classes))
    if not (y_true >= 0).any():
        return None, findings
    problem = _scored_problem(first, first.labels, y_true)
    findings += _training_rows(first, problem.rows)
    groups = first.groups(problem.rows)
    by = first.card.plan.scheme.by
    if first.is_grouped and by and first.group_column is None:
        findings.append(UncountedGroups(columns=(by,)))
    run = _run(models, problem, groups)
    validated = {
        result.key: _validated(each.card)
        for result, each in zip(run.results[1:], models, strict=True)
    }
    findings = [*falls(Analysis(run), validated), *findings]
    run = replace(run, findings=(*known, *findings))
    return SeparateTest(run, validated, first.card.plan), findings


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
    if card.record is None:  # Then only all of its rows together can be recognised.
        digests = row_digests((column.floats(rows) for column in predictions.inputs), len(rows))
        if total_of(digests) == card.fingerprint:
            yield TrainingRows(severity=Severity.WARNING)
        return
    digests = digests_of(predictions.inputs, rows)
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


def _run(models: Sequence[Predictions], problem: Problem, groups: Array | None) -> Run:
    card = models[0].card
    choices = tuple(each.card.choice for each in models)
    if len(choices) == 1:
        choices = (replace(card.choice, copy=1),)
    plan = Plan(problem.selection, choices, positive=card.plan.positive, ranking=card.plan.ranking)
    folds = one_test(len(problem), groups)
    results = [baseline_result(problem, folds)]
    for choice, each in zip(choices, models, strict=True):
        key = "model" if choice.key == "baseline" else choice.key
        if each.card.threshold is not None:
            plan = plan.with_threshold(key, Threshold("fixed", each.card.threshold))
        results.append(Result(key, "model", choice, predictions=each.probabilities[problem.rows]))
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
    aside = (
        SetAside("filter", outside),
        SetAside("unknown-class", int((y_true < 0).sum()) - outside),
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
        set_aside=tuple(each for each in aside if each.count),
    )
