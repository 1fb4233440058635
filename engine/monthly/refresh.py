"""Refresh: a project with its files read again, and its model kept or renewed.

The model in use is always the selected classifier of the project's run. So a project that keeps
its model keeps the data and the run as well, and takes the newer files as its rows to predict.
"""

from dataclasses import dataclass, replace

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.data.problem import Problem
from engine.data.steps.attachments import make_attachment, table_of
from engine.data.steps.cases import CasesOutcome, cases_in
from engine.data.steps.sequence import apply_steps
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Pool
from engine.monthly.advice import Advice
from engine.monthly.renewal import advise
from engine.prediction.model_cache import ModelCache
from engine.prediction.new_rows import NewRows
from engine.reporting.selection import ResultSelection
from engine.storage.project import KeptModel, Project
from engine.storage.set_up import SetUp, with_cut_offs
from engine.storage.sources import ChangedFiles, chosen_new_rows, with_changes, with_new_rows_of
from engine.validation.checked_plan import CheckedPlan
from engine.validation.plan import Plan
from engine.workflows import CheckedProject


@dataclass(frozen=True, eq=False)
class Refresh:
    """All that is known before either model is chosen. It changes nothing and writes nothing."""

    before: Project  # With its file of new rows read again, and its classifier selected.
    changes: ChangedFiles
    newer: Project  # With every file read again, and not yet run.
    checked: CheckedPlan
    advice: Advice
    notes: tuple[str, ...]

    @property
    def has_no_rows_to_list(self) -> bool:
        """Whether it listed its own rows that had no outcome, and now has none."""
        rows, problem = self.before.new_rows, self.checked.problem
        is_own = rows is not None and rows.table is None
        return is_own and not problem.cut_offs and not len(problem.unlabelled)

    def renewed(self, pool: Pool, control: Control) -> CheckedProject:
        project = workflows.run(self.newer, self.checked, pool, control)
        control.check()
        assert project.run is not None
        for result in project.run.results:
            if result.error and result.key == project.selected:
                name = words.mid_sentence(project.run.name(result))
                raise InputError(f"On the new rows, {name} could not be fitted. {result.error}")
        if self.has_no_rows_to_list:
            project = replace(project, new_rows=None)
        return CheckedProject(project, self.checked)

    def kept(self, control: Control) -> CheckedProject:
        project, changes, problem = self.before, self.changes, self.checked.problem
        if changes.names:
            assert project.run is not None
            latest = {old.digest: new.digest for old, new in changes.tables.items()}
            if changes.dataset is not None:
                old, new = map(make_attachment, (project.dataset, changes.dataset))
                latest[old.digest] = new.digest
            joins = project.run.problem.joined_tables
            joined = {old.digest: new for old, new in changes.tables.items() if old.digest in joins}
            has_own_rows = problem.cut_offs or len(problem.unlabelled)
            table = make_attachment(NewRows().dataset(problem)) if has_own_rows else None
            project = replace(project, kept=KeptModel(latest, NewRows(table, joined=joined)))
            project = replace(project, new_rows=project.rows_to_predict)
        return workflows.review_stored(project, control)


def selection_of(project: Project) -> ResultSelection:
    assert project.run is not None
    analysis = Analysis(project.run, plan=project.plan)
    return ResultSelection(analysis, project.selected, project.studies)


def prepare(
    project: Project, changes: ChangedFiles, pool: Pool, control: Control, models: ModelCache
) -> Refresh:
    """Repeat the set-up on what the files hold now, and test the model in use."""
    before = with_new_rows_of(
        replace(project, new_rows=chosen_new_rows(project), kept=None), changes
    )
    selection = selection_of(before) if before.is_finished and not before.is_stale else None
    if selection:
        before = replace(before, selected=selection.chosen.key)
    newer, set_up = with_changes(before, changes), SetUp.of(before)
    control.report(Progress(0, "Repeating the set-up"))
    try:
        plan = replace(set_up, plan=newer.plan).plan_for(newer.dataset)
        plan, notes = _with_cut_offs_moved(plan, newer, before.run.problem if before.run else None)
        checked = set_up.check(newer.dataset, plan, control)
    except InputError as error:
        raise InputError(f"The set-up does not fit the new rows. {error}") from None
    if checked.error:
        raise InputError(f"The set-up does not fit the new rows. {checked.error}")
    notes += [finding.seen for finding in set_up.differences(checked)]
    if before.new_rows and before.new_rows.table and not before.new_rows.table.path:
        notes.append("The rows on Predict were pasted, so they are the same as before.")
    if selection is None or (changes.names and not selection.is_fitted):
        advice = Advice("no-model")
    elif not changes.names:
        advice = Advice("same-data")
    else:
        control.report(Progress(0, "Testing the model on the newest rows"))
        advice = _advice(before, selection, changes, checked, pool, control, models)
    newer, advice = replace(newer, plan=checked.plan), replace(advice, wording=checked.wording)
    return Refresh(before, changes, newer, checked, advice, tuple(notes))


def _advice(
    before: Project,
    selection: ResultSelection,
    changes: ChangedFiles,
    checked: CheckedPlan,
    pool: Pool,
    control: Control,
    models: ModelCache,
) -> Advice:
    run, problem = selection.analysis.run, checked.problem
    model = models.get(selection.analysis, selection.chosen.key, pool, control)
    newer = {old.digest: table_of(new) for old, new in changes.tables.items()}
    tables = {key: newer.get(key, table) for key, table in run.problem.joined_tables.items()}
    raw = problem.raw_log() if problem.cut_offs else problem.raw_rows()
    if missing := model.missing_columns(raw, {}, tables):
        return Advice("unusable", refusal=f"It needs {words.named(missing)}.")
    advice = advise(run, model, checked, tables, pool, control)
    lists_validated_rows = before.new_rows is None and not problem.cut_offs
    if lists_validated_rows and any(output.kind == "list" for output in before.outputs):
        return Advice("validated-list", advice.trial)
    return advice


def _with_cut_offs_moved(plan: Plan, newer: Project, old: Problem | None) -> tuple[Plan, list[str]]:
    """Move typed cut-offs as far as the log's end has moved, or no refit would learn anything."""
    steps = plan.selection.steps
    step = cases_in(steps)
    outcomes = old.outcomes if old else ()
    before = [each for each in outcomes if isinstance(each, CasesOutcome) and each.step == step]
    if step is None or not step.as_of or not before:
        return plan, []
    free = with_cut_offs(plan, ()).selection
    outcomes = apply_steps(newer.dataset, free.steps, free.kinds).outcomes
    timeline = [each for each in outcomes if isinstance(each, CasesOutcome)][-1].timeline
    days = timeline.last - before[-1].timeline.last
    if days <= 0:
        return plan, []
    moved = tuple(timeline.name(day + days) for day in before[-1].cut_offs)
    note = f"For a renewed model, the cut-offs move on with the log, to {words.listed(moved)}."
    return with_cut_offs(plan, moved), [note]
