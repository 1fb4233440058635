"""Stored Work, held against today's checks."""

from dataclasses import replace
from typing import NamedTuple

from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.storage.project import Project
from engine.validation.checked_plan import CheckedPlan, check_plan
from engine.validation.run import Run


class Reviewed(NamedTuple):
    work: Project
    review: CheckedPlan | None  # None where the plan gives nothing to learn.


def reopened(work: Project, control: Control) -> Reviewed:
    """Sound results stay current, even where today's checks would leave out other columns.

    Any other plan is settled afresh: it may have been saved before its checks had ended.
    """
    try:
        today = check_plan(work.dataset, work.plan, control)
    except InputError:
        return Reviewed(work, None)
    run = work.run
    checks_differ = today.plan.selection != work.plan.selection
    if run and checks_differ and not work.is_stale and _heeded_its_findings(run):
        today = CheckedPlan(run.read_as(today.plan).plan, run.problem, run.findings, run.folds)
    return Reviewed(replace(work, plan=today.plan), today)


def _heeded_its_findings(run: Run) -> bool:
    named = {name for each in run.findings if each.leaves_out for name in each.columns}
    return named == set(run.plan.selection.left_out)
