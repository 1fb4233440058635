"""What a reader of the scores should know: the one caveat for the verdict, and lesser notes."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import ALPHA, compare
from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.metrics.catalogue import ACCURACY, AUC, METRICS

_FEW_ROWS = 30
POOLED = (
    "The AUC here is pooled over folds of one class each, and reads low, so ranking is by "
    "accuracy; repeated k-fold gives a sound AUC."
)


def caveat(analysis: Analysis) -> tuple[str, bool]:
    """One sentence, and whether it puts the scores themselves in doubt."""
    run, leader = analysis.run, analysis.leader
    fitted = any(result.source == "fitted" for result in run.results)
    warnings = [each for each in run.findings if each.severity == Severity.WARNING]
    if warning := next((each for each in warnings if fitted and each.code in _DOUBTS), None):
        return _doubt(warning), True
    if warnings and any(result.source == "model" for result in run.results):
        return warnings[-1].seen, True
    if changed := next((each for each in warnings if each.code == "plan-columns"), None):
        return changed.seen, True
    if analysis.is_pooled:
        return POOLED, False
    if run.unfinished:
        return f"{words.counted(len(run.unfinished), 'classifier')} did not finish.", False
    rarest = int(run.problem.counts.argmin())
    if 0 < run.problem.counts[rarest] < _FEW_ROWS:
        rows = words.counted(int(run.problem.counts[rarest]), "row")
        name = words.quoted(run.problem.classes[rarest])
        return f"With only {rows} of {name}, these are too few rows for firm figures.", False
    if not analysis.beating:
        return "", False
    if leader.is_exploratory:
        return (
            "Its threshold was set by hand on these rows, so those scores are exploratory.",
            False,
        )
    missed = 1 - leader.value(METRICS["sensitivity"])
    if analysis.positive is not None and missed >= 1 / 3:
        return (
            f"At the current threshold it misses {words.percent(missed, 0)} of the "
            f"{words.quoted(run.plan.positive)} rows."
        ), False
    return _more_accurate(analysis), False


def _more_accurate(analysis: Analysis) -> str:
    """With many classes, AUCs crowd near 1 while the shares of rows right still differ."""
    leader, top = analysis.leader, max(analysis.ranked, key=lambda each: each.value(ACCURACY))
    if analysis.positive is not None or analysis.metric is not AUC or top is leader:
        return ""
    if not compare(top, leader, ACCURACY).p_value * len(analysis.pairwise) < ALPHA:
        return ""
    return (
        f"{analysis.name(top)} gets clearly more rows right "
        f"({words.percent(top.value(ACCURACY))}); if that is what counts, rank by accuracy."
    )


_DOUBTS = {
    "leak": "{} is a possible leak: unless new cases will have it, these scores are too good.",
    "identifier": "{} looks like an ID and was used, so these scores may be too good.",
    "existing-score": "Learning from earlier predictions ({}) may make these scores too good.",
    "repeated-subjects": "Rows share a subject or group in {}, so these scores may be too good; "
    "group the folds by it.",
    "duplicates": "Many rows are copies, so these scores may be too good; keep copies in one fold.",
}


def _doubt(finding: Finding) -> str:
    return _DOUBTS[finding.code].format(words.named(finding.columns, 3))


def table_notes(analysis: Analysis) -> list[str]:
    """Whatever qualifies the numbers in the results table."""
    run, notes = analysis.run, []
    counted = int(np.count_nonzero(~np.isnan(analysis.baseline.scored.fold_aucs)))
    if analysis.is_pooled:
        notes.append(POOLED)
    elif 0 < counted < len(run.folds):
        notes.append(
            f"The AUC is the mean of {counted} of {len(run.folds)} folds; the others "
            "hold one class."
        )
    if any(each.has_too_few_rows for each in analysis.ranked):
        notes.append(analysis.ranked[0].why_no_interval())
    if analysis.positive is None:
        notes.append("AUC, sensitivity, specificity, precision and F1 are means over the classes.")
    if by_hand := [analysis.name(each) for each in analysis.ranked if each.is_exploratory]:
        notes.append(f"Exploratory, with a threshold set by hand: {words.listed(by_hand)}.")
    if by_rule := [analysis.name(each) for each in analysis.ranked if each.is_by_rule]:
        notes.append(
            f"{words.listed(by_rule)}: each fold has its own threshold, chosen on the other folds."
        )
    if run.plan.selection.scores:
        notes += [
            f"{rows.describe()}: set aside."
            for rows in run.problem.set_aside
            if rows.reason == "no-score"
        ]
    return notes
