"""Settles how rows are divided: as Automatic chooses, or as the user named, with its doubts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Array
from engine.data import groups
from engine.data.checks import repeats
from engine.data.checks.finding import Finding, Remedy, Severity, use_anyway
from engine.data.checks.identifiers import is_named_as_id
from engine.data.checks.logs import MixedCutOffs, OrderedByCutOff
from engine.data.checks.weights import GroupedClusters, survey_clusters
from engine.data.dependence.copies import Copies, find_copies
from engine.data.dependence.drift import Drift, find_drift
from engine.data.dependence.subjects import Subjects, find_subjects
from engine.data.dependence.synthetic import find_synthetic
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.stats.sample import Sample
from engine.validation.plan import Scheme, SchemeKey
from engine.validation.schemes import SCHEMES

# Up to so many independent rows, the folds are drawn so many times.
REPEATS = ((1000, 5), (2000, 3), (4000, 2))
_MOST_STEPS = 10
_ENOUGH_TESTED = 40  # Cases of the rarest class.
_USE_AUTOMATIC = Remedy("Validate automatically", "automatic")


@dataclass(frozen=True, eq=False)
class Design:
    problem: Problem  # Without the rows and columns that would mislead.
    scheme: Scheme
    sample: Sample  # With the groups and times that the folds go by.
    findings: tuple[Finding, ...]


def choose(problem: Problem, asked: Scheme, is_fitted: bool, control: Control) -> Design:
    """Choose the scheme that neither flatters these rows nor punishes them."""
    findings: list[Finding] = []
    if problem.cut_offs and problem.cut_offs.count > 1:
        return _by_cut_off(problem, asked, is_fitted)
    if (synthetic := _synthetic(problem, control)) is not None:
        figures = _synthetic_figures(problem, synthetic)
        findings.append(repeats.SyntheticRowsSetAside(*figures, severity=Severity.NOTE))
        problem = problem.setting_aside(synthetic, "synthetic")
    by, members = None, None
    if clusters := survey_clusters(problem):
        by, members = clusters
        count = len(np.unique(members))
        findings.append(GroupedClusters(count, columns=(by,), severity=Severity.NOTE))
    elif (subjects := find_subjects(problem)) and subjects.matter:
        by, members = subjects.column.name, subjects.members
        findings.append(_about_subjects(repeats.GroupedSubjects, subjects, Severity.NOTE))
    if by:
        problem, left_out = without_column(problem, repeats.GroupColumn, by)
        findings += left_out
    if not is_fitted:
        sample = replace(problem.sample, groups=members)
        return Design(problem, Scheme("all", by=by), sample, tuple(findings))
    copies = _copies(problem, control)
    if copies and copies.matter and not _kept_together(members, copies.members):
        joined = copies.members if members is None else groups.merged(members, copies.members)
        # Chance agreements between subjects could chain them all into a few groups.
        if members is None or np.bincount(joined).max() <= max(
            len(problem) / 10, np.bincount(members).max()
        ):
            members = joined
            findings.append(
                repeats.GroupedCopies(copies.extra, copies.are_exact, severity=Severity.NOTE)
            )
        else:
            findings.append(_about_copies(problem, copies, is_grouped=True))
    sample = replace(problem.sample, groups=members)
    scheme = _shuffled(asked, sample, by)
    if drift := find_drift(problem, members):
        problem, left_out = _without_clock(problem, drift)
        if in_order := _in_time_order(asked, sample, drift):
            scheme, sample = in_order
            findings.append(_about_drift(repeats.OrderedInTime, drift, Severity.NOTE))
        elif drift := find_drift(problem, members) if left_out else drift:
            findings.append(_about_drift(repeats.Drifting, drift, Severity.WARNING))
        findings += left_out
    return Design(problem, scheme, sample, tuple(findings))


def _synthetic(problem: Problem, control: Control) -> Array | None:
    return None if problem.has_distinct_rows else find_synthetic(problem, control)


def _copies(problem: Problem, control: Control) -> Copies | None:
    return None if problem.has_distinct_rows else find_copies(problem, control)


def _by_cut_off(problem: Problem, asked: Scheme, is_fitted: bool) -> Design:
    """Test each cut-off by the ones before it, and count each key once.

    Scores change as a log's histories lengthen, and a mean over all cut-offs would speak of the
    past. So only the latest is tested, or as many as it takes to hold enough cases.
    """
    design = problem.cut_offs
    assert design is not None
    sample = replace(
        problem.sample, groups=groups.by_value(problem.column(design.key), problem.rows)
    )
    if not is_fitted:
        return Design(problem, Scheme("all", by=design.key), sample, ())
    if not design.horizon:  # The target is the key's own, so no key may be on both sides.
        return Design(problem, _shuffled(asked, sample, design.key), sample, ())
    periods = np.unique(-design.days, return_inverse=True)[1]
    so_far = sample.counts_by(periods, design.count).cumsum(axis=0).min(axis=1)
    steps = min(int(np.searchsorted(so_far, _ENOUGH_TESTED)) + 1, _MOST_STEPS)
    scheme = Scheme("time-ordered", asked.folds or steps, by=design.as_of)
    finding = OrderedByCutOff(design.count, columns=(design.as_of,), severity=Severity.NOTE)
    return Design(problem, scheme, replace(sample, times=design.days), (finding,))


def is_by_cut_off(problem: Problem, scheme: Scheme) -> bool:
    """Whether a named scheme keeps a log's future from the models, as Automatic would."""
    design = problem.cut_offs
    if design is None:
        return False
    wanted = ("time-ordered", design.as_of) if design.horizon else ("grouped", design.key)
    return (scheme.key, scheme.by) == wanted


def _shuffled(asked: Scheme, sample: Sample, by: str | None) -> Scheme:
    folds = max(2, min(SCHEMES["k-fold"].folds, sample.n_units))
    count = next((count for most, count in REPEATS if sample.n_units <= most), 1)
    if sample.n_units <= (asked.folds or folds):  # Every draw would be the same.
        count = 1
    key: SchemeKey = "grouped" if sample.is_grouped else "k-fold"
    return Scheme(key, asked.folds or folds, asked.repeats or count, by=by)


def _in_time_order(asked: Scheme, sample: Sample, drift: Drift) -> tuple[Scheme, Sample] | None:
    """Put the rows in time order, each group at its first date, if that leaves a fair test."""
    times = drift.times
    if sample.groups is not None:
        firsts = np.full(sample.n_units, np.inf)
        np.minimum.at(firsts, sample.groups, times)
        times = firsts[sample.groups]
    ordered = replace(sample, times=times)
    steps = min(asked.folds or SCHEMES["time-ordered"].folds, len(np.unique(times)) - 1)
    if steps < 2:
        return None
    periods = ordered.fold_ids(steps + 1, 0)
    # Subjects that are followed throughout have no place in time.
    own_periods = replace(sample, times=drift.times).fold_ids(steps + 1, 0)
    if sample.mean(np.abs(periods - own_periods) > (steps + 1) / 6) > 0.2:
        return None
    is_mixed = np.count_nonzero(sample.counts_by(periods, steps + 1), axis=1) > 1
    if not is_mixed[0] or is_mixed[1:].mean() < 0.5:
        return None
    return Scheme("time-ordered", steps, by=drift.column.name), ordered


def _without_clock(problem: Problem, drift: Drift) -> tuple[Problem, list[Finding]]:
    if drift.calendar_helps:
        return problem, []
    return without_column(problem, repeats.ClockColumn, drift.column.name)


def without_column(
    problem: Problem, kind: type[Finding], name: str
) -> tuple[Problem, list[Finding]]:
    """Leave out a column that the folds go by, unless it is insisted on or the only input."""
    column = problem.column(name)
    is_needed = column.name in problem.selection.insisted or len(problem.inputs) < 2
    if is_needed or column not in problem.inputs:
        return problem, []
    names = (column.name,)
    remedies = (use_anyway(*names),)
    finding = kind(columns=names, remedies=remedies, severity=Severity.NOTE, leaves_out=True)
    return problem.leaving_out((*problem.selection.left_out, *names)), [finding]


def doubts(problem: Problem, scheme: Scheme, kept: Array | None, control: Control) -> list[Finding]:
    """Say what a named scheme ignores. `kept` has the groups that it keeps whole."""
    findings: list[Finding] = []
    if problem.cut_offs and problem.cut_offs.count > 1:
        if scheme.key != "all" and not is_by_cut_off(problem, scheme):
            findings.append(MixedCutOffs(remedies=(_USE_AUTOMATIC,), severity=Severity.WARNING))
        return findings
    real = problem
    if (synthetic := _synthetic(problem, control)) is not None:
        figures, remedies = _synthetic_figures(problem, synthetic), (_USE_AUTOMATIC,)
        findings.append(
            repeats.SyntheticRows(*figures, remedies=remedies, severity=Severity.WARNING)
        )
        real = problem.setting_aside(synthetic, "synthetic")
        kept = None if kept is None else groups.numbered(kept[~synthetic])
    subjects, copies = find_subjects(real), _copies(real, control)
    findings += _doubts_about_kin(real, subjects, copies, kept)
    if scheme.key not in ("time-ordered", "all"):
        kin = [each.members for each in (subjects, copies) if each]
        if drift := find_drift(real, groups.merged(*kin) if kin else kept):
            findings.append(_about_drift(repeats.Drifting, drift, Severity.WARNING))
    return findings


def _doubts_about_kin(
    problem: Problem, subjects: Subjects | None, copies: Copies | None, kept: Array | None
) -> Iterator[Finding]:
    if subjects and not _kept_together(kept, subjects.members):
        is_grave = subjects.matter and groups.repeated_share(subjects.members) >= 0.1
        severity = Severity.WARNING if is_grave else Severity.ADVICE
        finding = _about_subjects(repeats.RepeatedSubjects, subjects, severity)
        yield replace(finding, remedies=(Remedy("Use grouped folds", "grouped", finding.columns),))
    if not copies or _kept_together(kept, copies.members):
        return
    if copies.matter or copies.extra >= 0.02 * len(problem):
        yield _about_copies(problem, copies, is_grouped=kept is not None)


def _kept_together(kept: Array | None, members: Array) -> bool:
    """Return whether nearly all the rows that have kin are in one group with them."""
    if kept is None:
        return False
    some_row = np.zeros(members.max() + 1, int)
    some_row[members] = np.arange(len(members))
    has_kin = np.bincount(members)[members] > 1
    return bool((kept == kept[some_row[members]])[has_kin].mean() > 0.99)


def _synthetic_figures(problem: Problem, synthetic: Array) -> tuple[int, tuple[str, ...]]:
    codes = np.unique(problem.y_true[synthetic])
    return int(synthetic.sum()), tuple(problem.classes[code] for code in codes)


def _about_subjects(
    kind: type[repeats.RepeatedSubjects], subjects: Subjects, severity: Severity
) -> Finding:
    name = subjects.column.name
    figures = len(subjects.members), subjects.count, subjects.by_prefix, is_named_as_id(name)
    return kind(*figures, columns=(name,), severity=severity)


def _about_copies(problem: Problem, copies: Copies, is_grouped: bool) -> Finding:
    kind = repeats.Duplicates if copies.are_exact else repeats.NearDuplicates
    dates_aside = len(groups.compared_columns(problem)) < len(problem.inputs)
    figures = copies.extra, copies.extra / len(problem), dates_aside
    has_kin = np.bincount(copies.members)[copies.members] > 1
    worst = problem.sample.mean_by(problem.y_true, has_kin).max()
    if is_grouped and worst < 0.5:
        # Grouping by copies would undo the grouping by subject, which matters more.
        return kind(*figures, across_groups=True, severity=Severity.NOTE)
    remedy = _USE_AUTOMATIC if is_grouped else Remedy("Keep copies in one fold", "grouped")
    severity = Severity.WARNING if copies.matter and worst >= 0.02 else Severity.ADVICE
    return kind(*figures, across_groups=False, remedies=(remedy,), severity=severity)


def _about_drift(kind: type[repeats.Drifting], drift: Drift, severity: Severity) -> Finding:
    names = (drift.column.name,)
    remedy = Remedy("Validate in time order", "time-ordered", names)
    remedies = (remedy,) if severity == Severity.WARNING else ()
    figures = drift.shuffled_auc, drift.ordered_auc
    return kind(*figures, columns=names, remedies=remedies, severity=severity)
