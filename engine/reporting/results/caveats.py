"""What a reader of the scores should know: the verdict's caveats, and lesser notes."""

from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.class_words import some_members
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
from engine.prediction.miscalibration import Miscalibrated
from engine.reporting.results.diagnosis import sample_size_text
from engine.reporting.results.names import spoken_name
from engine.reporting.results.thresholds import useless_goal
from engine.reporting.weighting import weighted_note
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
    "leak": "{columns} is a possible leak: unless {new_rows} will have it, these scores are too "
    "good.",
    "identifier": "{columns} looks like an ID and was used, so these scores may be too good.",
    "existing-score": "Learning from earlier predictions ({columns}) may make these scores too "
    "good.",
    "repeated-subjects": "Rows share a subject or group in {columns}, so these scores may be too "
    "good; group the folds by it.",
    "duplicates": "Some rows are copies, so these scores may be too good; keep copies in one fold.",
    "synthetic-rows": "Many rows look synthetic (SMOTE), so these scores may be too good; use "
    "Automatic validation.",
    "date": "The classes change over time by {columns}, so these shuffled scores may be too good; "
    "validate in time order.",
    "too-good": "So near-perfect a result is suspect: it comes from {columns}, so make sure that "
    "{new_rows} will have that before their class is known.",
}


@dataclass(frozen=True)
class Caveat:
    text: str = ""
    is_grave: bool = False  # It puts the scores themselves in doubt.
    is_about_threshold: bool = False
    remedy: Remedy | None = None


def caveats(analysis: Analysis) -> list[Caveat]:
    """Return a sentence on every doubt that applies, the worst first."""
    run = analysis.run
    found = [Caveat(doubt, is_grave=True) for doubt in _doubts(analysis)]
    if turned := list(reversed_scores(analysis)):
        found.append(_reversed(turned))
    if analysis.is_pooled:
        found.append(Caveat(POOLED))
    if run.unfinished:
        found.append(Caveat(f"{words.counted(len(run.unfinished), 'classifier')} did not finish."))
    few_rows = _few_rows(analysis)
    if pick := analysis.recommended:
        useless = useless_goal(pick, run.wording)
        found += [
            Caveat(_chances_are_off(pick), is_grave=True),
            Caveat(useless, is_about_threshold=True),
            Caveat(few_rows),
            Caveat("" if useless else _threshold_caveat(analysis, pick), is_about_threshold=True),
            Caveat(_more_accurate(analysis)),
            Caveat("" if few_rows else _too_few_cases(analysis)),
        ]
    else:
        found.append(Caveat(few_rows))
    found.append(Caveat(many_tries_warning(run)))
    return sorted((each for each in found if each.text), key=lambda each: not each.is_grave)


def _few_rows(analysis: Analysis) -> str:
    problem = analysis.run.problem
    rarest = int(problem.counts.argmin())
    if not (0 < problem.counts[rarest] < _FEW_ROWS and analysis.is_testable):
        return ""
    count = f"{int(problem.counts[rarest]):,}"
    members = some_members(analysis.run.wording, problem.classes[rarest], count)
    return f"With only {members}, there are too few for firm figures."


def _chances_are_off(pick: Evaluation) -> str:
    if not pick.result.is_miscalibrated:
        return ""
    return (
        "Its chances are far from the shares that came true, so use it only to rank; logistic "
        "regression's can be believed."
    )


def many_tries_warning(run: Run) -> str:
    """Warn of many runs, since the score to expect allows only for picking within one."""
    if run.tries < MANY_TRIES:
        return ""
    return (
        f"{run.tries} set-ups have been tried on this dataset, so the best of them is "
        "flattered: confirm it on a separate test."
    )


def _doubts(analysis: Analysis) -> list[str]:
    """Word each warning that bears on the scores, once for each kind, in the findings' order."""
    is_of_models = any(result.source == "model" for result in analysis.run.results)
    by_code: dict[str, list[Finding]] = {}
    for finding in analysis.run.findings:
        if finding.severity == Severity.WARNING and not _is_said_elsewhere(finding, analysis):
            by_code.setdefault(finding.code, []).append(finding)
    doubts = []
    for code, findings in by_code.items():
        if code in _DOUBTS and (analysis.is_fitted or code == "too-good"):
            columns = dict.fromkeys(name for each in findings for name in each.columns)
            named = words.named(map(analysis.run.title, columns), 4)
            new_rows = analysis.run.wording.new_rows
            doubts.append(_DOUBTS[code].format(columns=named, new_rows=new_rows))
        elif code not in _DOUBTS and (analysis.is_fitted or is_of_models or code == "plan-columns"):
            doubts.append(findings[0].seen_without_cells)
    return doubts


def _is_said_elsewhere(finding: Finding, analysis: Analysis) -> bool:
    """Whether the verdict's headline is about it, or it is about a model that is not put first."""
    if isinstance(finding, WorseThanValidated):
        return finding.key == analysis.leader.key
    if isinstance(finding, Miscalibrated):
        return finding.key != analysis.leader.key
    return finding.code == "few-groups" and not analysis.is_testable


def _reversed(findings: list[Finding]) -> Caveat:
    if len(findings) == 1:
        return Caveat(findings[0].seen, remedy=findings[0].remedies[0])
    names = tuple(name for each in findings for name in each.columns)
    text = f"{words.named(names)} are probably reversed: they do worse than guessing."
    return Caveat(text, remedy=Remedy("Turn them round", "reverse-score", names))


def _threshold_caveat(analysis: Analysis, leader: Evaluation) -> str:
    if analysis.positive is None:
        return ""
    wording = analysis.run.wording
    members = analysis.positive_members
    if leader.is_exploratory:
        return (
            f"Its threshold was set by hand on these {wording.rows}, so those scores are "
            "exploratory."
        )
    if leader.starts_at_class_share:
        return (
            f"A threshold of 0.5 would find under a tenth of the {members}, so it starts at their "
            f"share, {leader.cut:g}."
        )
    missed = 1 - leader.value(SENSITIVITY)
    if not missed >= _MANY_MISSED:
        return ""
    return f"At the current threshold it misses {words.percent(missed, 0)} of the {members}."


def _too_few_cases(analysis: Analysis) -> str:
    size = sample_size(analysis) if analysis.positive is not None else None
    return sample_size_text(analysis, size) if size and size.may_overfit else ""


def _more_accurate(analysis: Analysis) -> str:
    top = clearly_more_accurate(analysis)
    if top is None:
        return ""
    return (
        f"{words.opening(spoken_name(analysis, top))} gets clearly more "
        f"{analysis.run.wording.rows} right "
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
    notes = [weighted_note(analysis), _auc_note(analysis)]
    if too_few := next((each for each in analysis.ranked if each.has_too_few_rows), None):
        notes.append(why_no_interval(too_few))
    if analysis.positive is None:
        notes.append("AUC, sensitivity, specificity, precision and F1 are means over the classes.")
    if mended := [analysis.name(each) for each in analysis.ranked if each.result.is_recalibrated]:
        notes.append(f"Chances were recalibrated for {words.listed(mended, _MOST_LISTED)}.")
    if lowered := [each for each in analysis.ranked if each.starts_at_class_share]:
        names = words.listed(map(analysis.name, lowered), _MOST_LISTED)
        whose = "" if len(lowered) == len(analysis.ranked) else f", for {names}"
        notes.append(f"The threshold starts at the class's share, {lowered[0].cut:g}{whose}.")
    if by_hand := [analysis.name(each) for each in analysis.ranked if each.is_exploratory]:
        notes.append(f"Exploratory, with a threshold set by hand: {words.listed(by_hand)}.")
    if by_rule := [each for each in analysis.ranked if each.is_by_rule]:
        notes.append(_cross_check_note(analysis, by_rule))
    notes += [
        f"{analysis.name(each)}: {words.mid_sentence(useless)}"
        for each in by_rule
        if (useless := useless_goal(each, analysis.run.wording))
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
    rows = analysis.run.wording.rows
    return (
        f"A threshold chosen on these {rows} flatters its counts. Cross-checked on {rows} that did "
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
