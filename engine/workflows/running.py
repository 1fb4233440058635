"""Whatever validates: the run, and studies of it."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.evaluation.findings import findings_of
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.reporting.results.history import kept_runs
from engine.reporting.results.verdict import Verdict, verdict
from engine.reporting.selection import ResultSelection
from engine.storage.project import Project
from engine.validation import WARM_MODULES
from engine.validation.checked_plan import CheckedPlan
from engine.validation.forecast import CostWarning, cost_warning
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.runner import library_versions, run_plan
from engine.validation.studies.study import Study, StudyKind

__all__ = ["CostWarning", "cost_warning", "library_versions", "run", "study"]


class Analysed(NamedTuple):
    analysis: Analysis | None = None
    verdict: Verdict | None = None  # None while classifiers are still arriving.
    findings: tuple[Finding, ...] = ()


def compute_pool() -> Pool:
    """The workers behind a window's runs."""
    return Pool(warm=WARM_MODULES, low_priority=True)


def io_pool() -> Pool:
    """Reads files and writes reports, so that neither waits for a run or holds up the window."""
    return Pool(1, ("engine.data.reading.warm",), low_priority=True)


def run(work: Project, reviewed: CheckedPlan, pool: Pool, control: Control) -> Project:
    """Reports the growing Run. What the work holds already is reused, and its studies kept."""
    made = run_plan(reviewed, pool, control, work.run)
    earlier = [work.run.read_as(work.plan)] if work.run and work.is_finished else []
    history = kept_runs([*work.history, *earlier], made)
    return replace(work, plan=reviewed.plan, history=history).with_run(made)


def analyse(
    made: Run, earlier: Analysis | None, plan: Plan, is_final: bool, shown: Collection[str] = ()
) -> Analysed:
    """With all that the first view of it will ask for worked out already."""
    from engine.reporting.results.tables import is_clinical, results_table, score_names

    analysis = Analysis(made, earlier, plan)
    results_table(analysis, [key for key in score_names() if key in shown or not is_clinical(key)])
    for each in analysis.ranked if analysis.positive is not None else ():
        each.scored.sweep()
    if not is_final:
        return Analysed(analysis)
    return Analysed(analysis, verdict(analysis), findings_of(analysis))


def study(kind: StudyKind, focus: ResultSelection, pool: Pool, control: Control) -> Study:
    from engine.validation.studies.curves import complexity_curve, learning_curve
    from engine.validation.studies.importance import importance

    made = focus.analysis.narrowed(focus.chosen.key).run
    choice = focus.chosen.result.choice
    if choice is None:
        raise InputError("An existing score is not fitted here. Select a classifier.")
    if kind == "complexity":
        return complexity_curve(made, choice, focus.setting, pool, control)
    if kind == "learning":
        return learning_curve(made, choice, pool, control)
    return importance(made, choice, pool, control)
