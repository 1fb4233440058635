"""Tables of the scores."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.table import (
    INTERVALS,
    Field,
    FieldHeading,
    NumericHeading,
    Table,
    span,
    table_of,
)
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import CLASS_METRICS, Evaluation, scores_by_class
from engine.reporting.results.caveats import table_notes
from engine.reporting.results.comparisons import interval_span
from engine.reporting.results.thresholds import threshold_text
from engine.reporting.weighting import count_heading, weighted_how
from engine.stats.metrics import AUC, METRICS, Metric
from engine.validation.run import Result

RUNTIME = "runtime"
THRESHOLD = "threshold"
THRESHOLD_MEANING = "The score from which the prediction is the positive class."
INTERVAL = "_interval"
RUNTIME_MEANING = "Time spent fitting and predicting, added up over the folds."
DEFAULT_SCORES = ("accuracy", "auc", "auc" + INTERVAL, RUNTIME, "sensitivity", "specificity", "f1")


def score_names() -> dict[str, str]:
    """Name every column that the results table can show, by key, in order."""
    names = {}
    for metric in METRICS.values():
        names[metric.key] = metric.name
        if metric.has_interval:
            names[metric.key + INTERVAL] = f"{metric.name} 95% interval"
        if metric is AUC:
            names[RUNTIME] = "Runtime"
            names[THRESHOLD] = "Threshold"
    return names


def is_clinical(key: str) -> bool:
    metric = METRICS.get(key.removesuffix(INTERVAL))
    return metric is not None and metric.is_clinical


def interval_text(evaluation: Evaluation, metric: Metric) -> str:
    if interval := evaluation.interval(metric):
        return interval_span(interval, metric)
    return "too few rows" if evaluation.has_too_few_rows else words.DASH


def listed_results(analysis: Analysis) -> list[Result]:
    """List the best first, then the baseline, then any that failed."""
    failed = [result for result in analysis.run.results if result.error]
    return [*(each.result for each in analysis.ranked), analysis.baseline.result, *failed]


def results_table(analysis: Analysis, keys: Sequence[str] = DEFAULT_SCORES) -> Table:
    results, names = listed_results(analysis), score_names()
    rows = [analysis.evaluations.get(result.key) for result in results]
    fields = [Field("Classifier", [analysis.name(result) for result in results])]
    for key in keys:
        if key == RUNTIME:
            seconds = [result.seconds for result in results]
            fields.append(Field(names[key], seconds, words.runtime, RUNTIME_MEANING))
            continue
        if key == THRESHOLD:
            texts = [threshold_text(e) if e and e.threshold else words.DASH for e in rows]
            fields.append(Field(names[key], texts, tip=THRESHOLD_MEANING, holds_figures=True))
            continue
        metric = METRICS[key.removesuffix(INTERVAL)]
        if key.endswith(INTERVAL):
            texts = [interval_text(each, metric) if each else words.DASH for each in rows]
            tip = f"The range that the true {words.mid_sentence(metric.name)} is likely to lie in."
            fields.append(Field(names[key], texts, tip=tip, holds_figures=True))
        else:
            name = metric.name
            if metric is AUC and analysis.is_pooled:
                name += " (pooled)"
            values = [each.value(metric) if each else math.nan for each in rows]
            fields.append(Field(name, values, metric.show, metric.meaning))
    failures = [
        f"{analysis.name(each)} has no result. {each.error}" for each in results if each.error
    ]
    return Table("Results", fields, " ".join([*table_notes(analysis), *failures]))


def clinical_table(analysis: Analysis, evaluation: Evaluation) -> Table:
    """List one result's scores as a paper on a diagnostic test does."""
    rows = []
    for metric in (metric for metric in METRICS.values() if metric.brief):
        value = evaluation.value(metric)
        meaning = metric.undefined if math.isnan(value) else metric.brief
        name = metric.clinical_name or metric.name
        rows.append((name, metric.show(value), interval_text(evaluation, metric), meaning))
    title = f"{analysis.name(evaluation)}: clinical scores"
    note = "These are means over the classes, each against the rest."
    if analysis.positive is not None:
        share = words.percent(evaluation.sample.one_vs_rest(analysis.positive).class_shares[1])
        members = analysis.positive_members
        note = f"Predictive values hold where {share} are {members}, as here."
        if how := weighted_how(analysis):
            note = f"{note.removesuffix('.')} ({how})."
        if evaluation.result.source == "fitted" and len(analysis.run.folds) > 1:
            note += " Calibration and its intervals are of the folds' models, not the final one."
    if evaluation.threshold:
        title += f" at threshold {threshold_text(evaluation)}"
    return table_of(title, ["Score", NumericHeading("Value"), INTERVALS, "Meaning"], rows, note)


def class_table(analysis: Analysis, evaluation: Evaluation) -> Table:
    classes, counts = analysis.run.class_labels, evaluation.counts
    scores, macro, weighted = scores_by_class(evaluation)
    rows = [
        (name, size, *own) for name, size, own in zip(classes, counts.actual, scores, strict=True)
    ]
    rows.append(("Average (macro)", counts.total, *macro))
    rows.append((f"Average (weighted by {analysis.run.wording.rows})", counts.total, *weighted))
    headings: list[FieldHeading] = [
        "Class",
        (
            count_heading(
                evaluation.sample, f"{words.opening(analysis.run.wording.rows)} (support)"
            ),
            words.tally,
        ),
    ]
    headings += [(metric.name, metric.show) for metric in CLASS_METRICS]
    note = (
        "A dash is undefined. In the averages, a class that is never predicted has a precision "
        "of 0, and one that is never tested is left out."
    )
    title = f"{analysis.name(evaluation)}, class by class"
    return table_of(title, headings, rows, note if np.isnan(scores).any() else "")


def confused_pairs(analysis: Analysis, evaluation: Evaluation) -> Table:
    classes, matrix = analysis.run.class_labels, evaluation.confusion
    cells = [(a, p) for a, p in np.argwhere(matrix > 0).tolist() if a != p]
    cells.sort(key=lambda cell: -matrix[cell])
    return table_of(
        f"{analysis.name(evaluation)}: classes most often confused",
        [
            "Actual",
            "Predicted",
            (
                count_heading(evaluation.sample, words.opening(analysis.run.wording.rows)),
                words.tally,
            ),
            ("Share of the actual class", words.percent),
        ],
        [(classes[a], classes[p], matrix[a, p], matrix[a, p] / matrix[a].sum()) for a, p in cells],
    )


def pairwise_table(analysis: Analysis) -> Table:
    metric = analysis.metric

    def gap(value: float) -> str:
        places = 4 if abs(value) < 0.001 else 3
        return words.DASH if math.isnan(value) else f"{value:+.{places}f}".replace("-", "−")

    def row(each: Difference, yes: str) -> tuple[object, ...]:
        reading = yes if each.is_clear else "cannot be told apart"
        if not each.is_tested:
            units = "groups" if analysis.test_design.has_few_groups else analysis.run.wording.rows
            reading = f"too few {units}"
        elif each.second.is_baseline and not each.is_clear:
            reading = "does not beat it"
        if each.is_primary:
            reading += " (primary)"
        names = analysis.name(each.first), analysis.name(each.second)
        interval = words.DASH
        if each.interval:
            interval = span(each.interval, lambda end: gap(end).removeprefix("+"), " to ")
        return *names, each.value, interval, each.p_adjusted, reading

    rows = [row(each, "better") for each in analysis.pairwise]
    rows += [row(each, "beats it") for each in analysis.against_baseline]
    has_primary = analysis.primary and analysis.primary.is_primary
    spared = " The primary comparison is not adjusted." if has_primary else ""
    if analysis.run.plan.selection.column_sets:
        spared += " Whether columns add anything is better tested in the table of added value."
    methods = {each.method for each in (*analysis.pairwise, *analysis.against_baseline)} - {""}
    return table_of(
        f"Differences in {words.mid_sentence(metric.name)}",
        ["Classifier", "Against", ("Difference", gap), INTERVALS,
         ("Adjusted p", words.p_value), "Reading"],
        rows,
        f"Test: {words.listed(sorted(methods)) or 'none possible'}. The adjusted p allows for "
        f"the number of comparisons (Holm; one-sided against the baseline). The intervals "
        f"do not.{spared}",
    )  # fmt: skip


def fold_table(analysis: Analysis) -> Table:
    folds, rows = analysis.run.folds, []
    metrics = [metric for metric in METRICS.values() if not metric.is_clinical]
    within = np.arange(len(folds)) - np.searchsorted(folds.repeat, folds.repeat)
    for each in (*analysis.ranked, analysis.baseline):
        scores = np.transpose([each.score(metric).by_fold() for metric in metrics])
        name, facts = analysis.name(each), each.result.facts
        for fold, values in enumerate(scores):
            seconds = facts[fold].seconds if facts else math.nan
            place = folds.repeat[fold] + 1, within[fold] + 1, folds.sizes[fold]
            rows.append((name, *place, *values, seconds))
    headings: list[FieldHeading] = ["Classifier"]
    headings += [(name, words.tally) for name in ("Repeat", "Fold", "Test rows")]
    headings += [(metric.name, metric.show) for metric in metrics]
    return table_of("Scores per fold", [*headings, ("Runtime", words.runtime)], rows)


def tuned_text(result: Result) -> str:
    """Say what tuning chose most often, and in how many folds."""
    tuned = Counter(fold.tuned for fold in result.facts if fold.tuned)
    if not tuned or result.classifier is None:
        return ""
    choices = [
        f"{result.classifier.describe(dict(values))} ({count} of "
        f"{words.counted(len(result.facts), 'fold')})"
        for values, count in tuned.most_common(3)
    ]
    return "; ".join(choices)


def settings_table(analysis: Analysis) -> Table:
    rows = []
    for result in (each.result for each in analysis.ranked):
        if result.classifier:
            tuned = {key for fold in result.facts for key, _ in fold.tuned}
            fixed = {key: value for key, value in result.settings if key not in tuned}
            rows.append(
                (analysis.name(result), result.classifier.describe(fixed), tuned_text(result))
            )
    table = table_of("Settings used", ["Classifier", "Settings", "Chosen by tuning"], rows)
    return table if analysis.run.plan.tune else replace(table, fields=table.fields[:2])
