"""Settles a Plan against a Dataset: its Problem, its folds and the Findings about them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS, named_columns
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.wording import Wording
from engine.data.checks.catalogue import check_columns, check_rest
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding
from engine.data.checks.follow_up import LooksLikeFollowUp, follow_up_pair
from engine.data.checks.repeats import Drifting, GroupColumn
from engine.data.checks.transposed import cases_in_columns
from engine.data.dataset import Column, Dataset
from engine.data.dependence.copies import find_copies
from engine.data.groups import groups_for
from engine.data.names import match_label
from engine.data.problem import Problem, build_problem
from engine.data.steps.cut import Cut
from engine.data.target import ContinuousTarget, guess_positive, guess_target
from engine.jobs.control import Control
from engine.stats.sample import Sample
from engine.validation import automatic
from engine.validation.first_target import NoTarget, with_first_target
from engine.validation.folds import Folds, make_folds
from engine.validation.plan import Plan, Scheme
from engine.validation.schemes import SCHEMES


@dataclass(frozen=True, eq=False)
class CheckedPlan:
    plan: Plan  # With its columns left out, and its positive class chosen.
    problem: Problem
    findings: tuple[Finding, ...]  # The most severe first.
    folds: Folds | None
    error: str = ""  # Why it cannot be run, if so.
    chosen: Scheme | None = None  # What Automatic came to.

    @property
    def scheme(self) -> Scheme:
        """The scheme that its folds were made by."""
        return self.chosen or scheme_used(self.plan)

    @cached_property
    def wording(self) -> Wording:
        return self.plan.wording_for(self.problem)


def check_plan(dataset: Dataset, plan: Plan, control: Control | None = None) -> CheckedPlan:
    """Raise InputError only where there is no Problem at all. Lesser trouble goes in `error`."""
    control = control or Control()
    try:
        unchecked = build_problem(dataset, with_first_target(dataset, plan.selection))
    except NoTarget:
        raise
    except ContinuousTarget as continuous:
        if not plan.selection.steps and (turned := cases_in_columns(dataset)):
            return _needing_transposition(dataset, plan, turned)
        if (pair := follow_up_pair(dataset)) and pair.time == plan.selection.target:
            offer = LooksLikeFollowUp(pair.status, columns=(pair.time,))
            raise ContinuousTarget(f"{continuous} {offer.message}") from None
        raise
    unchecked.sample  # noqa: B018  (bad weights are refused before any check)
    unchecked = replace(unchecked, counts_rows_alike=True)
    problem, findings = check_columns(unchecked, control, _named_groups(unchecked, plan.scheme))
    scheme = scheme_used(plan)
    is_automatic = plan.scheme.key == "auto"
    sample, folds, error = None, None, ""
    if is_automatic:
        design = automatic.choose(problem, plan.scheme, scheme.key != "all", control)
        problem, scheme, sample = design.problem, design.scheme, design.sample
        findings += design.findings
    try:
        if scheme.key == "grouped" and scheme.by and not is_automatic:
            problem, left_out = automatic.without_column(problem, GroupColumn, scheme.by)
            findings += left_out
        _require_inputs(problem, scheme)
        _require_named_columns(problem, plan)
        sample = sample or _named_sample(problem, scheme, control)
        if scheme.key == "grouped" and sample.has_centres and sample.n_units <= scheme.folds:
            scheme = replace(scheme, folds=sample.n_units, repeats=1)  # One centre at a time.
        folds = make_folds(scheme, sample, plan.seed)
    except InputError as refusal:
        error = str(refusal)
    groups = folds.groups if folds else None
    if folds and folds.horizon:  # There may be fewer cut-offs to test than steps were asked for.
        scheme = replace(scheme, folds=len(folds))
    if not is_automatic:
        findings += automatic.doubts(problem, scheme, groups, control)
    context = CheckContext(
        problem,
        scheme.folds if scheme.key != "all" and "folds" in SCHEMES[scheme.key].fields else 10,
        groups,
        is_automatic
        or scheme.key == "time-ordered"
        or any(isinstance(finding, Drifting) for finding in findings),
    )
    findings += check_rest(context, control)
    findings.sort(key=lambda finding: (-finding.severity, finding.code != "leak"))
    problem = replace(problem, counts_rows_alike=False)
    positive = plan.positive and match_label(plan.positive, problem.classes)
    if not positive or len(problem.classes) > 2:
        positive = guess_positive(problem.classes, problem.counts)
        plan = plan.with_positive(positive)
    plan = replace(plan, selection=problem.selection, positive=positive)
    return CheckedPlan(plan, problem, tuple(findings), folds, error, scheme)


def _named_groups(problem: Problem, scheme: Scheme) -> Array | None:
    """Return the groups of a named column. Any trouble with them is told when folds are made."""
    with suppress(InputError):
        if scheme.key == "grouped" and scheme.by:
            return groups_for(problem, scheme.by)
    return None


def _needing_transposition(dataset: Dataset, plan: Plan, finding: Finding) -> CheckedPlan:
    """Let the target's halves stand in, since no column holds classes until the table is turned."""
    target = dataset.column(plan.selection.target or guess_target(dataset))
    halves = Cut(target.name, (_middle(target),))
    problem = build_problem(dataset, replace(plan.selection, target=target.name, steps=(halves,)))
    selection = replace(problem.selection, steps=())
    problem = problem.leaving_out((dataset.columns[0].name,))
    error = "The cases are in columns, so the table must be turned (transposed) first."
    return CheckedPlan(replace(plan, selection=selection), problem, (finding,), None, error)


def _middle(column: Column) -> float:
    distinct = np.unique(column.values[~column.blank])
    return float(distinct[len(distinct) // 2])


def scheme_used(plan: Plan) -> Scheme:
    """Return the plan's scheme, except that existing scores alone are tested on every row."""
    if plan.fitted_choices or not plan.selection.scores:
        return plan.scheme
    return Scheme("all", by=plan.scheme.by if plan.scheme.key == "grouped" else None)


def folds_for(problem: Problem, plan: Plan) -> Folds:
    """Divide the rows by a scheme that the plan names."""
    scheme = scheme_used(plan)
    return make_folds(scheme, _named_sample(problem, scheme, Control()), plan.seed)


def _require_inputs(problem: Problem, scheme: Scheme) -> None:
    if not problem.inputs and scheme.key != "all":
        raise InputError(
            "No column is left to learn from: all are IDs, text, constant or left out. "
            "Tick at least one on the Data page."
        )


def _require_named_columns(problem: Problem, plan: Plan) -> None:
    inputs = {each.name for each in problem.inputs}
    for choice in plan.classifiers:
        entry = CLASSIFIERS[choice.classifier]
        for key, names in named_columns(choice).items():
            if lacking := [name for name in names if name not in inputs]:
                raise InputError(
                    f"The setting {words.quoted(entry.setting(key).name)} of the "
                    f"{words.mid_sentence(entry.name)} names {words.named(lacking)}, but only a "
                    "column that is learned from can be used. Tick it on the Data page, or untick "
                    "it under Settings."
                )


def _named_sample(problem: Problem, scheme: Scheme, control: Control) -> Sample:
    """Return the problem's rows, with the groups or times that the scheme names."""
    if scheme.key == "grouped" or (scheme.key == "all" and scheme.by):
        copies = None if scheme.by else find_copies(problem, control)
        groups = groups_for(problem, scheme.by, copies.members if copies else None)
        return replace(problem.sample, groups=groups)
    if scheme.key == "time-ordered":
        sample = replace(problem.sample, times=_times(problem, scheme.by))
        if problem.cut_offs and automatic.is_by_cut_off(problem, scheme):
            return replace(sample, groups=groups_for(problem, problem.cut_offs.key))
        return replace(sample, horizon=0)
    return problem.sample


def _times(problem: Problem, by: str | None) -> Array:
    if by is None:
        raise InputError("Time-ordered validation needs a column of dates or numbers. Choose one.")
    column = problem.column(by)
    if column.is_coded:
        raise InputError(
            f"{words.quoted(column.name)} holds no dates or numbers, so it cannot put the rows in "
            "time order. Choose another column."
        )
    if blank := int(column.blank[problem.rows].sum()):
        raise InputError(
            f"{words.quoted(column.name)} is blank in {words.counted(blank, 'row')}, which cannot "
            "be put in time order. Fill them in, or add the step “Keep rows” on the Data page."
        )
    values = column.values[problem.rows]
    return np.floor(values) if column.kind == "date" else values
