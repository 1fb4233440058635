"""What a reader of the scores should know: the one caveat for the verdict, and lesser notes."""

from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.results import WorseThanValidated
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import (
    clearly_more_accurate,
    reads_low_from_uneven_folds,
    reversed_scores,
)
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import FEWEST_TEST_ROWS
from engine.evaluation.sample_size import sample_size
from engine.reporting.results.diagnosis import sample_size_text
from engine.reporting.results.thresholds import useless_goal
from engine.stats.metrics import ACCURACY, SENSITIVITY
from engine.validation.run import Run

_FEW_ROWS = 30
_MANY_MISSED = 1 / 3
_MOST_LISTED = 3
MANY_TRIES = 5
POOLED = (
    "The AUC here is pooled over folds of one class each, and reads low, so ranking is by "
    "accuracy; repeated k-fold gives a sound AUC."
)
_DOUBTS = {
    "leak": "{} is a possible leak: unless new cases will have it, these scores are too good.",
    "identifier": "{} looks like an ID and was used, so these scores may be too good.",
    "existing-score": "Learning from earlier predictions ({}) may make these scores too good.",
    "repeated-subjects": "Rows share a subject or group in {}, so these scores may be too good; "
    "group the folds by it.",
    "duplicates": "Many rows are copies, so these scores may be too good; keep copies in one fold.",
    "too-good": "So near-perfect a result is suspect: it comes from {}, so make sure that new "
    "cases will have that before their class is known.",
}


@dataclass(frozen=True)
class Caveat:
    text: str = ""
    is_grave: bool = False  # It puts the scores themselves in doubt.
    is_about_threshold: bool = False
    remedy: Remedy | None = None


def caveat(analysis: Analysis) -> Caveat:
    """Return one sentence, on the weightiest matter."""
    run = analysis.run
    if doubt := _doubt(analysis):
        return Caveat(doubt, is_grave=True)
    if turned := list(reversed_scores(analysis)):
        return _reversed(turned)
    if analysis.is_pooled:
        return Caveat(POOLED)
    if run.unfinished:
        return Caveat(f"{words.counted(len(run.unfinished), 'classifier')} did not finish.")
    if analysis.recommended and (useless := useless_goal(analysis.leader)):
        return Caveat(useless, is_about_threshold=True)
    rarest = int(run.problem.counts.argmin())
    if 0 < run.problem.counts[rarest] < _FEW_ROWS and analysis.is_testable:
        rows = words.counted(int(run.problem.counts[rarest]), "row")
        name = words.quoted(run.problem.classes[rarest])
        return Caveat(f"With only {rows} of {name}, these are too few rows for firm figures.")
    if analysis.recommended is None:
        return Caveat()
    if about_threshold := _threshold_caveat(analysis, analysis.leader):
        return Caveat(about_threshold, is_about_threshold=True)
    return Caveat(_more_accurate(analysis) or _too_few_cases(analysis))


def many_tries_warning(run: Run) -> str:
    """Warn of many runs, since the score to expect allows only for picking within one."""
    if run.tries < MANY_TRIES:
        return ""
    return (
        f"{run.tries} set-ups have been tried on this dataset, so the best of them is "
        "flattered: confirm it on a separate test."
    )


def _doubt(analysis: Analysis) -> str:
    run = analysis.run
    warnings = [each for each in run.findings if each.severity == Severity.WARNING]
    for warning in warnings:
        if warning.code in _DOUBTS and (analysis.is_fitted or warning.code == "too-good"):
            return _DOUBTS[warning.code].format(words.named(warning.columns, 4))
    if any(result.source == "model" for result in run.results):
        # The leader's own fall is the verdict's headline.
        others = [
            each
            for each in warnings
            if not (isinstance(each, WorseThanValidated) and each.key == analysis.leader.key)
        ]
        # The last of them is given, and another model's fall only if there is nothing else.
        if others:
            return min(reversed(others), key=lambda each: isinstance(each, WorseThanValidated)).seen
    return next((each.seen for each in warnings if each.code == "plan-columns"), "")


def _reversed(findings: list[Finding]) -> Caveat:
    if len(findings) == 1:
        return Caveat(findings[0].seen, remedy=findings[0].remedies[0])
    names = tuple(name for each in findings for name in each.columns)
    text = f"{words.named(names)} are probably reversed: they do worse than guessing."
    return Caveat(text, remedy=Remedy("Turn them round", "reverse-score", names))


def _threshold_caveat(analysis: Analysis, leader: Evaluation) -> str:
    if leader.is_exploratory:
        return "Its threshold was set by hand on these rows, so those scores are exploratory."
    missed = 1 - leader.value(SENSITIVITY)
    if analysis.positive is None or not missed >= _MANY_MISSED:
        return ""
    return (
        f"At the current threshold it misses {words.percent(missed, 0)} of the "
        f"{words.quoted(analysis.run.plan.positive)} rows."
    )


def _too_few_cases(analysis: Analysis) -> str:
    size = sample_size(analysis) if analysis.positive is not None else None
    return sample_size_text(analysis, size) if size and size.may_overfit else ""


def _more_accurate(analysis: Analysis) -> str:
    top = clearly_more_accurate(analysis)
    if top is None:
        return ""
    return (
        f"{analysis.name(top)} gets clearly more rows right "
        f"({words.percent(top.value(ACCURACY))}); if that is what counts, rank by accuracy."
    )


def why_no_interval(evaluation: Evaluation) -> str:
    if evaluation.is_baseline:
        return "The baseline is a fixed mark, and needs no interval."
    if evaluation.has_too_few_rows:
        return f"Too few rows: one hold-out needs {FEWEST_TEST_ROWS} test rows of each class."
    if evaluation.scored.test_design.has_only_pure_folds:
        return "A pooled AUC has no honest interval. Use repeated k-fold."
    if evaluation.scored.folds.groups is not None:
        return "Too few groups define this score."
    return "Too few folds define this score."


def table_notes(analysis: Analysis) -> list[str]:
    """Return whatever qualifies the numbers in the results table."""
    notes = [_auc_note(analysis)]
    if too_few := next((each for each in analysis.ranked if each.has_too_few_rows), None):
        notes.append(why_no_interval(too_few))
    if analysis.positive is None:
        notes.append("AUC, sensitivity, specificity, precision and F1 are means over the classes.")
    if by_hand := [analysis.name(each) for each in analysis.ranked if each.is_exploratory]:
        notes.append(f"Exploratory, with a threshold set by hand: {words.listed(by_hand)}.")
    if by_rule := [each for each in analysis.ranked if each.is_by_rule]:
        notes.append(_cross_check_note(analysis, by_rule))
    notes += [
        f"{analysis.name(each)}: {words.mid_sentence(useless)}"
        for each in by_rule
        if (useless := useless_goal(each))
    ]
    if analysis.run.plan.selection.scores:
        set_aside = analysis.run.problem.set_aside
        notes += [
            f"{rows.describe()}: set aside." for rows in set_aside if rows.reason == "no-score"
        ]
    return list(filter(None, notes))


def _cross_check_note(analysis: Analysis, by_rule: list[Evaluation]) -> str:
    checked = words.listed(
        f"{words.percent(each.cross_checked.value(ACCURACY))} for {analysis.name(each)}"
        for each in by_rule
    )
    if len(by_rule) > _MOST_LISTED:
        gaps = (abs(each.value(ACCURACY) - each.cross_checked.value(ACCURACY)) for each in by_rule)
        checked = f"up to {100 * max(gaps):.1f} points from the table's"
    return (
        "A threshold chosen on these rows flatters its counts. Cross-checked on rows that did "
        f"not choose it, accuracy is {checked}."
    )


def _auc_note(analysis: Analysis) -> str:
    test_design, folds = analysis.test_design, len(analysis.run.folds)
    if analysis.is_pooled:
        return POOLED
    if not test_design.sample.is_grouped:
        counted = int(np.count_nonzero(~test_design.pure_folds))
        if not 0 < counted < folds:
            return ""
        return f"The AUC is the mean of {counted} of {folds} folds; the others hold one class."
    if test_design.folds.groups is None:
        return f"A period holds one class only, so the AUC pools all {folds} folds."
    note = f"Intervals and tests count the {words.counted(test_design.sample.n_units, 'group')}."
    if folds == 1:
        return note
    note = f"The AUC pools all {folds} folds. {note}"
    if reads_low_from_uneven_folds(analysis):
        note += " The folds' class shares differ, so scores read low; the intervals allow for it."
    return note
