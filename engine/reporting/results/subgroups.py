"""Tables of the scores within subgroups of the rows."""

import math
from dataclasses import replace

from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.fairness import disparities
from engine.evaluation.subgroups import Subgroup, homogeneity, leading_metric, subgroups_of
from engine.reporting.results.comparisons import interval_span, p_equals
from engine.reporting.results.thresholds import threshold_text
from engine.reporting.weighting import weighted_note
from engine.stats.metrics import ACCURACY, AUC, METRICS, SENSITIVITY, SPECIFICITY, Metric

_INTERCEPT = METRICS["calibration_intercept"]
_SLOPE = METRICS["calibration_slope"]
_RATIO = METRICS["observed_expected"]
SHORT_NAMES = {_RATIO: "O/E", _SLOPE: "Slope"}


def subgroup_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    """Show how well the classes are told apart in each, and whether its risks are right."""
    metrics = [leading_metric(analysis)]
    tested = list(metrics)
    if evaluation.scored.risks:
        metrics += [_RATIO, _SLOPE]
        tested += [_INTERCEPT, _SLOPE]
    subgroups = subgroups_of(analysis, evaluation, name)
    tests = differences_text(analysis, subgroups, tested)
    table = _table(analysis, analysis.name(evaluation), name, subgroups, metrics, tests)
    return _ending_in_fairness(table, analysis, subgroups, name)


def threshold_table(analysis: Analysis, evaluation: Evaluation, name: str) -> Table:
    metrics = [SENSITIVITY, SPECIFICITY, ACCURACY]
    subject = analysis.name(evaluation)
    if evaluation.threshold:
        subject += f" at threshold {threshold_text(evaluation)},"
    subgroups = subgroups_of(analysis, evaluation, name)
    table = _table(analysis, subject, name, subgroups, metrics)
    return _ending_in_fairness(table, analysis, subgroups, name)


def _ending_in_fairness(
    table: Table, analysis: Analysis, subgroups: list[Subgroup], name: str
) -> Table:
    return replace(table, note=f"{table.note} {fairness_text(analysis, subgroups, name)}".strip())


def fairness_text(analysis: Analysis, subgroups: list[Subgroup], name: str) -> str:
    """Say where the shares found or falsely flagged clearly differ, or else say nothing."""
    run, positive = analysis.run, analysis.positive
    if positive is None:
        return ""
    title = words.quoted(run.title(name))
    sentences = []
    for is_of_cases, most, least in disparities(analysis, subgroups):
        verb, code = ("finds", positive) if is_of_cases else ("falsely flags", 1 - positive)
        members = run.wording.members(run.problem.classes[code])
        sentences.append(
            f"It {verb} {words.share(most.share)} of the {members} where {title} is "
            f"{words.quoted(most.subgroup)}, but {words.share(least.share)} "
            f"where it is {words.quoted(least.subgroup)}."
        )
    if not sentences:
        return ""
    return (
        f"Fairness: the subgroups are not treated alike at this threshold. {' '.join(sentences)} "
        "Different risks can cause that, so judge whether it is fair before you act on it."
    )


def differences_text(analysis: Analysis, subgroups: list[Subgroup], metrics: list[Metric]) -> str:
    sample = analysis.test_design.sample
    tests = [(metric, homogeneity(subgroups, metric, sample)) for metric in metrics]
    tests = [(metric, test) for metric, test in tests if not math.isnan(test.p_value)]
    if not tests:
        return "Too few of the subgroups are large enough for a test of difference."
    results = "; ".join(
        f"{words.mid_sentence(metric.name)}, {p_equals(test.p_value)}" for metric, test in tests
    )
    count = min(test.n_subgroups for _, test in tests)
    among = "the subgroups"
    if count < len(subgroups):
        among = f"the {count} subgroups that are large enough"
    return f"Test of a difference between {among} (Wald, not adjusted): {results}."


def _table(
    analysis: Analysis,
    subject: str,
    column: str,
    subgroups: list[Subgroup],
    metrics: list[Metric],
    tests: str = "",
) -> Table:
    run, positive = analysis.run, analysis.positive
    title = run.title(column)
    headings: list[FieldHeading] = [title, (words.opening(run.wording.rows), words.tally)]
    for metric in metrics:
        headings += [(SHORT_NAMES.get(metric, metric.name), metric.show), INTERVALS]
    has_share = positive is not None and AUC in metrics
    if has_share:
        headings.append(
            (f"Share {words.quoted(run.wording.label(run.plan.positive or ''))}", words.percent)
        )
    rows = []
    for subgroup in subgroups:
        own = subgroup.evaluation
        row: list[object] = [
            subgroup.name,
            own.sample.n_rows if own.sample.is_weighted else own.counts.total,
        ]
        for metric in metrics:
            row += [own.value(metric), _interval_text(subgroup, metric, run.wording.rows)]
        if has_share:
            row.append(own.sample.class_shares[positive])
        rows.append(row)
    unit = run.wording.rows if run.folds.groups is None else "groups"
    notes = [
        tests,
        weighted_note(analysis),
        f"Intervals cover the luck of which {unit} were tested, not of fitting.",
    ]
    if _RATIO in metrics:
        notes.append("O/E is observed over expected cases, and slope the calibration slope.")
    return table_of(f"{subject} by {title}", headings, rows, " ".join(filter(None, notes)))


def _interval_text(subgroup: Subgroup, metric: Metric, rows: str) -> str:
    if interval := subgroup.interval(metric):
        return interval_span(interval, metric)
    if subgroup.is_too_small(metric):
        return f"too few {rows}"
    if math.isnan(subgroup.evaluation.value(metric)) or not subgroup.evaluation.sample.is_grouped:
        return words.DASH
    return "too few groups"
