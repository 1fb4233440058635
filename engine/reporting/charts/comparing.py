"""Differences, subgroups and a separate test's scores, each as a dot with its interval."""

import math

from engine.common import words
from engine.evaluation.added_value import added_values
from engine.evaluation.analysis import Analysis
from engine.evaluation.subgroups import leading_metric, subgroup_columns, subgroups_of
from engine.plotting.shapes import COLOURS, GREY, Dot, Whiskers
from engine.prediction.separate_test import SeparateTest
from engine.reporting.results.added_value import classifier_name
from engine.reporting.results.subgroups import differences_text, fairness_text
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import METRICS

_NONE = (math.nan, math.nan)
_UNKNOWN = (math.nan, math.nan)


def added_value(selection: ResultSelection) -> Whiskers:
    analysis = selection.analysis
    has_two_sets = len(analysis.run.plan.selection.column_sets) == 2
    dots = []
    between = ""
    for each in added_values(analysis):
        assert each.first.result.choice and each.second.result.choice
        new, old = each.first.result.choice, each.second.result.choice
        between = f"{words.quoted(new.column_set)} against {words.quoted(old.column_set)}"
        label = classifier_name(analysis, each.first)
        if not has_two_sets:
            label = f"{label}: {between}"
        dots.append(Dot(label, each.value, *(each.interval or _NONE), selection.colour(each.first)))
    return Whiskers(
        f"Added value: {between}" if has_two_sets and dots else "Added value",
        selection.caption("Paired on the same folds, with 95% intervals."),
        f"Difference in {words.mid_sentence(analysis.metric.name)}",
        dots,
        0.0,
    )


def subgroup_chart(selection: ResultSelection) -> Whiskers:
    analysis = selection.analysis
    column = selection.column or subgroup_columns(analysis.run.problem)[0]
    metric = leading_metric(analysis)
    parts = subgroups_of(analysis, selection.chosen, column)
    dots = [
        Dot(
            f"{each.name} ({selection.wording.counted(len(each.tests))})",
            each.evaluation.value(metric),
            *(each.interval(metric) or _NONE),
            selection.colour(),
        )
        for each in parts
    ]
    test = differences_text(analysis, parts, [metric])
    return Whiskers(
        f"{selection.name} by {selection.title(column)}",
        selection.caption(f"Dashed line: all {selection.wording.rows}. {test}"),
        f"{metric.name} with 95% interval",
        dots,
        selection.chosen.value(metric),
        reading=f"{test} {fairness_text(analysis, parts, column)}".strip(),
    )


def comparison_chart(analysis: Analysis, test: SeparateTest, key: str) -> Whiskers:
    """`analysis` is that of the test's run."""
    tested, before = analysis.evaluations[key], test.validated[key]
    wording, dots = analysis.run.wording, []
    for metric in (METRICS[each] for each in ("auc", "accuracy", "sensitivity", "specificity")):
        if (old := before.scores.get(metric.key)) is not None:
            ends = before.intervals.get(metric.key, _UNKNOWN)
            dots.append(Dot(f"{metric.name}, validated", old, *ends, GREY))
        if not math.isnan(new := tested.value(metric)):
            ends = tested.interval(metric) or _UNKNOWN
            dots.append(Dot(f"{metric.name}, these {wording.rows}", new, *ends, COLOURS[0]))
    problem = test.run.problem
    return Whiskers(
        f"Validated, and on these {wording.rows}",
        f"{analysis.name(tested)} on {wording.counted(len(problem))} of "
        f"{words.quoted(problem.dataset.name)}.",
        "Score, with its 95% interval",
        dots,
    )
