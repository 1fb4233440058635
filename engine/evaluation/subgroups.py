"""Scores within subgroups of the rows, and Wald's test of whether they differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.data.steps.cut import Cut
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import FEWEST_TEST_ROWS
from engine.stats.intervals import Interval
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.stats.sample import FEWEST_GROUPS, Sample
from engine.stats.thresholds import Threshold

_MOST_SUBGROUPS = 60
_MOST_DISTINCT_NUMBERS = 10  # A number with more is cut at its quartiles.
_NEED_ROWS_OF_EACH_CLASS = (AUC, METRICS["calibration_slope"])


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    tests: Array  # Its positions among the run's held-out predictions.
    evaluation: Evaluation

    def is_too_small(self, metric: Metric) -> bool:
        fewest = self.evaluation.sample.class_counts.min()
        return metric in _NEED_ROWS_OF_EACH_CLASS and fewest < FEWEST_TEST_ROWS

    def interval(self, metric: Metric) -> Interval | None:
        return None if self.is_too_small(metric) else self.evaluation.interval(metric)


@dataclass(frozen=True)
class Homogeneity:
    p_value: float
    n_subgroups: int  # Those large enough to take part.


def subgroup_columns(problem: Problem) -> list[str]:
    """List the columns to divide by. Categories in use come first, as the likeliest wanted."""
    usable = [column for column in problem.columns if column.kind != "text"]
    used = set(problem.inputs)
    return [column.name for column in sorted(usable, key=lambda c: (c not in used, not c.is_coded))]


def leading_metric(analysis: Analysis) -> Metric:
    """Return AUC, but accuracy for many classes, since a subgroup seldom holds them all."""
    return ACCURACY if analysis.positive is None else AUC


def subgroups_of(
    analysis: Analysis, evaluation: Evaluation, name: str, each_value: bool = False
) -> list[Subgroup]:
    """Divide by a column. Each row counts as first held out, and at the threshold of all rows."""
    run, once = analysis.run, evaluation.sample.once
    threshold = Threshold("fixed", evaluation.cut) if evaluation.threshold else None
    rows = run.problem.rows[run.folds.rows[once]]
    edges = () if each_value else dict(run.plan.bands).get(name, ())
    return [
        Subgroup(label, once[inside], Evaluation(evaluation.scored.within(once[inside]), threshold))
        for label, inside in _members(run.problem.column(name), rows, edges, each_value)
    ]


def _members(
    column: Column, rows: Array, edges: tuple[float, ...], each_value: bool
) -> list[tuple[str, Array]]:
    values = column.floats(rows)
    blank = np.isnan(values)
    distinct, counts = np.unique(values[~blank], return_counts=True)
    if edges and column.kind == "number":
        band = np.searchsorted(np.unique(edges), values, side="right")
        names = Cut(column.name, edges).levels
        groups = [(name, (band == index) & ~blank) for index, name in enumerate(names)]
    elif each_value or column.is_coded or len(distinct) <= _MOST_DISTINCT_NUMBERS:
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


def _linearised(evaluation: Evaluation, metric: Metric) -> tuple[float, Array] | None:
    """Return the score on a scale where its error is near normal, and each row's influence."""
    sample, score = evaluation.sample, evaluation.score(metric)
    value, counts = score.value, sample.class_counts
    rows = sample.n_rows if metric is ACCURACY else counts.min()
    if rows < FEWEST_TEST_ROWS or math.isnan(value) or sample.n_units < FEWEST_GROUPS:
        return None
    if metric is ACCURACY:
        return value, ((evaluation.predicted == sample.y_true) - value) / sample.total
    if metric is not AUC:
        return value, score.influence()
    if not 0 < value < 1:
        return None
    means = sample.mean_by(sample.y_true, score.influence())
    correction = np.sqrt(counts / np.maximum(counts - 1, 1))  # As DeLong's variance has.
    influence = (score.influence() - means[sample.y_true]) * correction[sample.y_true]
    return math.log(value / (1 - value)), influence / (value * (1 - value))


def homogeneity(subgroups: Sequence[Subgroup], metric: Metric, sample: Sample) -> Homogeneity:
    """Test for equal scores. A group with rows in several subgroups ties their errors together."""
    from scipy.special import chdtrc, fdtrc

    values, influences, entries = [], [], []
    for subgroup in subgroups:
        if linearised := _linearised(subgroup.evaluation, metric):
            values.append(linearised[0])
            influences.append(linearised[1])
            entries.append(subgroup.tests)
    untested = Homogeneity(math.nan, len(values))
    n_contrasts = len(values) - 1
    if n_contrasts < 1:
        return untested
    contrasts = np.diff(np.eye(len(values)), axis=0)
    gaps = contrasts @ values
    covariance = contrasts @ _covariance(influences, entries, sample) @ contrasts.T
    if np.linalg.matrix_rank(covariance) < n_contrasts:
        return untested
    statistic = float(gaps @ np.linalg.solve(covariance, gaps))
    if sample.degrees_of_freedom is None:
        return Homogeneity(float(chdtrc(n_contrasts, statistic)), len(values))
    # Hotelling's T², which allows for few groups.
    denominator = sample.degrees_of_freedom - n_contrasts + 1
    if denominator < 1:
        return untested
    f_ratio = statistic * denominator / (n_contrasts * sample.degrees_of_freedom)
    return Homogeneity(float(fdtrc(n_contrasts, denominator, f_ratio)), len(values))


def _covariance(influences: list[Array], entries: list[Array], sample: Sample) -> Array:
    if not sample.is_grouped:
        pairs = zip(influences, entries, strict=True)
        return np.diag([np.sum(sample.take(own).weighed(each) ** 2) for each, own in pairs])
    rows = []
    for influence, own in zip(influences, entries, strict=True):
        blocks = sample.block_ids[own]
        n_blocks = len(np.unique(blocks))
        correction = math.sqrt(n_blocks / max(n_blocks - 1, 1))
        rows.append(sample.take(own).sum_by(blocks, influence, sample.n_blocks) * correction)
    sums = np.array(rows)
    return sums @ sums.T
