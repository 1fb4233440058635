"""Scores within subgroups of the rows."""

import math

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.analysis.intervals import FEWEST_TEST_ROWS
from engine.analysis.labels import column_title
from engine.common import words
from engine.common.arrays import Array, ratio
from engine.common.table import INTERVALS, Heading, Table, span, table_of
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.metrics.catalogue import AUC, METRICS, Metric
from engine.metrics.thresholds import Threshold

_MOST_SUBGROUPS = 60


def subgroup_columns(problem: Problem) -> list[str]:
    """Categories that are in use first: they are what one usually wants to compare."""
    usable, used = (
        [column for column in problem.columns if column.kind != "text"],
        set(problem.inputs),
    )
    return [column.name for column in sorted(usable, key=lambda c: (c not in used, not c.is_coded))]


def _subgroups(column: Column, rows: Array) -> list[tuple[str, Array]]:
    values = column.floats(rows)
    blank = np.isnan(values)
    distinct, counts = np.unique(values[~blank], return_counts=True)
    if column.is_coded or len(distinct) <= 10:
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


def subgroup_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    run, positive = analysis.run, analysis.positive
    once = run.folds.once
    keys = ("accuracy",) if positive is None else ("accuracy", "sensitivity", "specificity", "auc")
    metrics = [METRICS[key] for key in keys]
    threshold = Threshold("fixed", evaluation.cut) if evaluation.threshold else None
    rows = []
    for label, inside in _subgroups(
        run.problem.column(name), run.problem.rows[run.folds.rows[once]]
    ):
        own = Evaluation(evaluation.scored.within(once[inside]), threshold)
        row: list[object] = [label, own.counts.total]
        if positive is not None:
            row.append(ratio(own.counts.actual[positive], own.counts.total))
        for metric in metrics:
            row += [own.value(metric), _interval_text(own, metric)]
        rows.append(row)
    title = column_title(run.problem, run.plan, name)
    headings: list[Heading] = [title, ("Rows", words.tally)]
    if positive is not None:
        headings.append((f"Share {words.quoted(run.plan.positive)}", words.percent))
    for metric in metrics:
        headings += [(metric.name, metric.show), INTERVALS]
    unit = "rows" if run.folds.groups is None else "groups"
    note = f"Intervals cover the luck of which {unit} were tested, not of fitting."
    return table_of(f"{analysis.name(evaluation)} by {title}", headings, rows, note)


def _interval_text(own: Evaluation, metric: Metric) -> str:
    if metric is AUC and own.scored.tested.min() < FEWEST_TEST_ROWS:
        return "too few rows"
    if interval := own.interval(metric):
        return span(interval, metric.show)
    return words.DASH if math.isnan(own.value(metric)) else "too few groups"
