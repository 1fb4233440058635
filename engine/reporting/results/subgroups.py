"""Scores within subgroups of the rows."""

import math

import numpy as np

from engine.common import words
from engine.common.arrays import Array, ratio
from engine.common.table import INTERVALS, FieldHeading, Table, span, table_of
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.data.steps.kinds import Cut
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import FEWEST_TEST_ROWS
from engine.evaluation.subgroup_tests import Subgroup, homogeneity
from engine.profiling.labels import column_title
from engine.reporting.results.thresholds import threshold_text
from engine.stats.intervals import Interval
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.stats.thresholds import Threshold

_MOST_SUBGROUPS = 60
_INTERCEPT = METRICS["calibration_intercept"]
_SLOPE = METRICS["calibration_slope"]
_RATIO = METRICS["observed_expected"]


def subgroup_columns(problem: Problem) -> list[str]:
    """Categories that are in use first: they are what one usually wants to compare."""
    usable = [column for column in problem.columns if column.kind != "text"]
    used = set(problem.inputs)
    return [column.name for column in sorted(usable, key=lambda c: (c not in used, not c.is_coded))]


def _members(column: Column, rows: Array, edges: tuple[float, ...]) -> list[tuple[str, Array]]:
    values = column.floats(rows)
    blank = np.isnan(values)
    distinct, counts = np.unique(values[~blank], return_counts=True)
    if edges and column.kind == "number":
        band = np.searchsorted(np.unique(edges), values, side="right")
        names = Cut(column.name, edges).bands
        groups = [(name, (band == index) & ~blank) for index, name in enumerate(names)]
    elif column.is_coded or len(distinct) <= 10:
        kept = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_SUBGROUPS]])
        groups = [(column.label(value), values == value) for value in kept]
        groups.append(("(all others)", ~blank & ~np.isin(values, kept)))
    else:
        part = np.searchsorted(np.unique(np.quantile(values[~blank], [0.25, 0.5, 0.75])), values)
        members = [(part == index) & ~blank for index in np.unique(part[~blank])]
        groups = [
            (f"{column.label(values[each].min())} to {column.label(values[each].max())}", each)
            for each in members
        ]
    return [(name, each) for name, each in (*groups, ("(blank)", blank)) if each.any()]


def subgroups_of(analysis: Analysis, evaluation: Evaluation, name: str) -> list[Subgroup]:
    """Each row once, as it was first held out, and at the threshold of all rows."""
    run = analysis.run
    once = run.folds.once
    threshold = Threshold("fixed", evaluation.cut) if evaluation.threshold else None
    rows = run.problem.rows[run.folds.rows[once]]
    edges = dict(run.plan.bands).get(name, ())
    return [
        Subgroup(label, once[inside], Evaluation(evaluation.scored.within(once[inside]), threshold))
        for label, inside in _members(run.problem.column(name), rows, edges)
    ]


def leading_metric(analysis: Analysis) -> Metric:
    """With many classes, a subgroup seldom holds them all, so AUCs could not be compared."""
    return ACCURACY if analysis.positive is None else AUC


def subgroup_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    """How well the classes are told apart in each, and whether its risks are right overall."""
    metrics = [leading_metric(analysis)]
    tested = list(metrics)
    if evaluation.scored.risks:
        metrics += [_RATIO, _SLOPE]
        tested += [_INTERCEPT, _SLOPE]
    subgroups = subgroups_of(analysis, evaluation, name)
    tests = differences_text(analysis, subgroups, tested)
    return _table(analysis, analysis.name(evaluation), name, subgroups, metrics, tests)


def threshold_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    metrics = [METRICS[key] for key in ("sensitivity", "specificity", "accuracy")]
    subject = analysis.name(evaluation)
    if evaluation.threshold:
        subject += f" at threshold {threshold_text(evaluation)},"
    return _table(analysis, subject, name, subgroups_of(analysis, evaluation, name), metrics)


def differences_text(analysis: Analysis, subgroups: list[Subgroup], metrics: list[Metric]) -> str:
    tests = [
        (metric, homogeneity(subgroups, metric, analysis.test_design.units)) for metric in metrics
    ]
    made = [(metric, test) for metric, test in tests if not math.isnan(test.p_value)]
    if not made:
        return "Too few of the subgroups are large enough for a test of difference."
    said = [
        f"{words.mid_sentence(metric.name)}, p {'' if test.p_value < 0.001 else '= '}"
        f"{words.p_value(test.p_value)}"
        for metric, test in made
    ]
    count = min(test.subgroups for _, test in made)
    among = "the subgroups"
    if count < len(subgroups):
        among = f"the {count} subgroups that are large enough"
    return f"Test of a difference between {among} (Wald, not adjusted): {'; '.join(said)}."


def _table(
    analysis: Analysis,
    subject: str,
    column: str,
    subgroups: list[Subgroup],
    metrics: list[Metric],
    tests: str = "",
) -> Table:
    run, positive = analysis.run, analysis.positive
    title = column_title(run.problem, run.plan, column)
    headings: list[FieldHeading] = [title, ("Rows", words.tally)]
    for metric in metrics:
        headings += [
            ({_RATIO: "O/E", _SLOPE: "Slope"}.get(metric, metric.name), metric.show),
            INTERVALS,
        ]
    has_share = positive is not None and AUC in metrics
    if has_share:
        headings.append((f"Share {words.quoted(run.plan.positive)}", words.percent))
    rows = []
    for each in subgroups:
        own = each.evaluation
        row: list[object] = [each.name, own.counts.total]
        for metric in metrics:
            row += [own.value(metric), _interval_text(own, metric)]
        if has_share:
            row.append(ratio(own.counts.actual[positive], own.counts.total))
        rows.append(row)
    unit = "rows" if run.folds.groups is None else "groups"
    notes = [tests, f"Intervals cover the luck of which {unit} were tested, not of fitting."]
    if _RATIO in metrics:
        notes.append("O/E is observed over expected cases, and slope the calibration slope.")
    return table_of(f"{subject} by {title}", headings, rows, " ".join(filter(None, notes)))


def _is_too_small(own: Evaluation, metric: Metric) -> bool:
    return metric in (AUC, _SLOPE) and own.scored.tested.min() < FEWEST_TEST_ROWS


def subgroup_interval(own: Evaluation, metric: Metric) -> Interval | None:
    return None if _is_too_small(own, metric) else own.interval(metric)


def _interval_text(own: Evaluation, metric: Metric) -> str:
    if interval := subgroup_interval(own, metric):
        return span(interval, metric.show, " to " if interval[0] < 0 else " – ")
    if _is_too_small(own, metric):
        return "too few rows"
    if math.isnan(own.value(metric)) or own.scored.units.are_rows:
        return words.DASH
    return "too few groups"
