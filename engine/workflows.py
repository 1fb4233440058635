"""What the window and the commands ask the engine to do: open, review, run, fit, predict, export.

Every file is read and written through here. The window imports this module at its start, so each
function loads its own slow libraries.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from engine.common import words
from engine.common.data_files import TEXT_SUFFIXES
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX, Guard
from engine.common.table import Table
from engine.data import examples
from engine.data.dataset import Dataset, ImportOptions
from engine.data.problem import Problem
from engine.data.selection import Selection
from engine.data.steps.attachments import Attachment, table_of
from engine.data.target import ContinuousTarget, guess_target
from engine.evaluation.analysis import Analysis
from engine.evaluation.history import kept_runs
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.plotting.figures import FigureSize, MultiPanel
from engine.plotting.shapes import Chart
from engine.prediction.model_cache import ModelCache
from engine.prediction.new_rows import NewRows
from engine.prediction.separate_test import SeparateTest
from engine.reporting import exports
from engine.reporting.inputs import ReportInputs, ViewState
from engine.reporting.results.history import history_table
from engine.reporting.selection import ResultSelection
from engine.storage.project import Project
from engine.storage.set_up import SetUp
from engine.storage.sources import ChangedFiles, changed_files
from engine.validation.checked_plan import CheckedPlan, check_plan
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.runner import run_plan
from engine.validation.studies.study import Study, StudyKind

if TYPE_CHECKING:
    from engine.deployment.formats import ExportOption
    from engine.prediction.recalibration import Recalibrated
    from engine.prediction.result import PredictionResult
    from engine.prediction.trained_model import TrainedModel

T = TypeVar("T")
Source = Path | str  # A file, or pasted cells.
SLIDE_SECTIONS = ("drivers", "acting")
_SECTIONS_OF_THE_MODEL = frozenset({"model", "drivers", "case", "list"})
_SECTIONS_OF_NEW_ROWS = frozenset({"list", "changes", "acting"})
_REPORTS = ("report.pdf", "report.docx")
_SLIDES = "slides.pptx"
_WORKBOOK = "results.xlsx"


# Open


def is_project(source: Source) -> bool:
    from engine.storage import project_file

    return isinstance(source, Path) and project_file.is_project(source)


def first_plan(dataset: Dataset) -> Plan:
    """Guess what to predict, and call columns by their labels if the file has any."""
    has_labels = any(column.description for column in dataset.columns)
    return Plan(Selection(guess_target(dataset)), use_labels=has_labels)


def open_source(source: Source, options: ImportOptions, pool: Pool, control: Control) -> Project:
    """Return a project as it was saved, or else the data with a guess at what to predict."""
    from engine.storage.project_file import open_project

    if isinstance(source, Path) and is_project(source):
        if pool.low_priority:
            return pool.call(open_project, source.absolute(), control=control)
        return open_project(source)
    dataset = read(source, options, pool, control)
    path = str(source.resolve()) if isinstance(source, Path) else None
    return Project(dataset, first_plan(dataset), source=path)


def open_example(
    example: examples.Example, cache: Path, pool: Pool, control: Control, server: str
) -> Project:
    path = examples.download(example, cache, control, server) if example.openml_id else None
    dataset = pool.call(examples.load_example, example, path, control=control)
    return Project(dataset, first_plan(dataset))


def open_set_up(path: Path) -> SetUp:
    """Return only a project's plan, to repeat on other data."""
    from engine.storage import project_file

    return project_file.open_set_up(path)


def open_model(path: Path) -> TrainedModel:
    from engine.storage import model_file

    return model_file.open_model(path)


def read(source: Source, options: ImportOptions, pool: Pool, control: Control) -> Dataset:
    """Return the rows of a data file, of pasted cells or of a project."""
    from engine.data.reading.files import read_file, read_pasted

    if isinstance(source, str):
        return pool.call(read_pasted, source, options, control=control)
    if is_project(source):
        return open_source(source, options, pool, control).dataset
    if source.suffix.lower() == MODEL_SUFFIX:
        raise InputError(
            f"{words.quoted(source.name)} is a model, and holds no rows. Use it on the Predict "
            "page, or with “foldwise predict”."
        )
    # A damaged binary file can abort its reader's whole process, so a worker takes that risk.
    # A worker reads text too where this process has a window to keep quick.
    if source.suffix.lower() in TEXT_SUFFIXES and not pool.low_priority:
        return read_file(source, options)
    return pool.call(read_file, source.absolute(), options, control=control)


def attach(path: Path, options: ImportOptions, pool: Pool, control: Control) -> Attachment:
    """Read another file's table, for a step to append or join."""
    from engine.data.steps.attachments import make_attachment

    return make_attachment(read(path, options, pool, control), path)


def find_changes(
    project: Project,
    files: Collection[Path],
    pool: Pool,
    control: Control,
    with_new_rows: bool = False,
) -> ChangedFiles:
    return changed_files(project, files, partial(read, pool=pool, control=control), with_new_rows)


def sheet_names(path: Path, pool: Pool, control: Control) -> list[str]:
    from engine.data.reading import files

    return pool.call(files.sheet_names, path.absolute(), control=control)


# Review


class CheckedProject(NamedTuple):
    project: Project  # With its plan as the checks settled it.
    checked: CheckedPlan | None  # None where the plan gives nothing to learn.


def review(project: Project, control: Control) -> CheckedProject:
    """Check the plan of newly read data. A continuous target leaves it unchecked."""
    try:
        checked = check_plan(project.dataset, project.plan, control)
    except ContinuousTarget:
        return CheckedProject(project, None)
    return CheckedProject(replace(project, plan=checked.plan), checked)


def review_stored(project: Project, control: Control) -> CheckedProject:
    """Check the plan of a stored project, which may have been saved before its checks ended.

    Sound results stay current, even where today's checks would leave out other columns.
    """
    try:
        checked = check_plan(project.dataset, project.plan, control)
    except InputError:
        return CheckedProject(project, None)
    run = project.run
    checks_differ = checked.plan.selection != project.plan.selection
    if run and checks_differ and not project.is_stale and _heeded_its_findings(run):
        plan = run.read_as(checked.plan).plan
        checked = CheckedPlan(plan, run.problem, run.findings, run.folds, chosen=run.scheme)
    return CheckedProject(replace(project, plan=checked.plan), checked)


def _heeded_its_findings(run: Run) -> bool:
    named = {name for finding in run.findings if finding.leaves_out for name in finding.columns}
    return named == set(run.plan.selection.left_out)


# Run


def run(project: Project, checked: CheckedPlan, pool: Pool, control: Control) -> Project:
    """Validate the plan, and report the Run as it grows. The project's results are reused."""
    last = max((each.number for each in (project.run, *project.history) if each), default=0)
    new = run_plan(checked, pool, control, project.run, last + 1)
    history = kept_runs([*project.history, *project.finished_runs], new)
    return replace(project, plan=checked.plan, history=history).with_run(new)


def study(kind: StudyKind, selection: ResultSelection, pool: Pool, control: Control) -> Study:
    from engine.validation.studies.curves import complexity_curve, learning_curve
    from engine.validation.studies.importance import importance
    from engine.validation.studies.optimism import optimism

    narrowed = selection.analysis.narrowed(selection.chosen.key).run
    choice = selection.chosen.result.choice
    if choice is None:
        raise InputError("An existing score is not fitted here. Select a classifier.")
    if kind == "complexity":
        return complexity_curve(narrowed, choice, selection.setting, pool, control)
    if kind == "learning":
        return learning_curve(narrowed, choice, pool, control)
    if kind == "optimism":
        return optimism(narrowed, choice, pool, control)
    return importance(narrowed, choice, pool, control)


# Fit and predict


def fit(
    analysis: Analysis, key: str, pool: Pool, control: Control, models: ModelCache | None = None
) -> TrainedModel:
    """Return the result's classifier fitted on all rows, from `models` if that has it."""
    return (models or ModelCache()).get(analysis, key, pool, control)


def with_drivers(
    model: TrainedModel, selection: ResultSelection, pool: Pool, control: Control
) -> TrainedModel:
    """Give the selected classifier's model its held-out importance, finding it now if need be."""
    if not selection.can_test_drivers:
        return model
    try:
        found = selection.study("importance") or study("importance", selection, pool, control)
    except InputError:  # The model is no worse for it, and “explain” says what it lacks.
        return model
    return model.with_importance(found, selection.analysis)


def predict(
    model: TrainedModel,
    rows: NewRows | Dataset,
    pool: Pool,
    control: Control,
    problem: Problem | None = None,
) -> PredictionResult:
    """The `problem` that the model was fitted on has the tables that `rows` lack."""
    from engine.prediction.result import apply_model

    if isinstance(rows, Dataset):
        rows = NewRows(Attachment(rows.name, "", rows))
    return apply_model(model, rows, problem, pool, control)


def with_own_sheets(model: TrainedModel, rows: NewRows, pool: Pool, control: Control) -> NewRows:
    """Let a workbook's other sheets serve the model's joins, where they have the columns."""
    table, joined = rows.table, dict(rows.joined)
    if table is None or table.dataset is None or table.path is None:
        return rows
    sheets = [sheet for sheet in table.dataset.sheets if sheet != table.dataset.used.sheet]
    for join in (join for join in model.joins if join.table.digest not in joined):
        fitting = []
        for sheet in sheets:
            with suppress(InputError):  # A sheet of prose or charts is no table.
                options = replace(model.table_options(join), sheet=sheet)
                other = attach(Path(table.path), options, pool, control)
                if all(map(table_of(other).find, join.columns_there)):
                    fitting.append((sheet, other))
        # Of several, only the one with the name of the former sheet is plainly meant.
        named = [pair for pair in fitting if join.table.name.endswith(f" {pair[0]}")]
        if len(named or fitting) == 1:
            joined[join.table.digest] = (named or fitting)[0][1]
        elif fitting:
            raise InputError(
                f"The sheets {words.named(sheet for sheet, _ in fitting)} could each stand for "
                f"{words.quoted(join.table.name)}. Save the right one as a file, and give that as "
                "the table to join."
            )
    return replace(rows, joined=joined)


def with_test_on(
    project: Project,
    analysis: Analysis,
    path: Path,
    pool: Pool,
    control: Control,
    models: ModelCache | None = None,
) -> Project:
    """Test every classifier of a run, fitted on all of its rows, on the rows of this file."""
    from engine.prediction.result import score_run

    if not analysis.fitted:
        raise InputError("No classifier was fitted, so there is none to test on other rows.")
    cache = models or ModelCache()
    model_of = partial(cache.get, analysis, pool=pool, control=control)
    widest = max(
        (model_of(each.key) for each in analysis.fitted), key=lambda m: len(m.card.columns)
    )
    table = attach(path, widest.import_options, pool, control)
    rows = with_own_sheets(widest, NewRows(table), pool, control)
    test = score_run(analysis, model_of, rows, pool, control)
    return replace(project, new_rows=rows, test_rows=rows, test=test)


def separate_test(
    project: Project,
    selection: ResultSelection,
    pool: Pool,
    control: Control,
    models: ModelCache | None = None,
) -> SeparateTest | None:
    """Return the project's test, as it stands with today's thresholds.

    If another run was tested, or only some of this one, all of it is tested on the same rows.
    """
    from engine.prediction.result import following, score_run

    analysis, test, rows = selection.analysis, project.current_test, project.test_rows
    if test and (rows is None or test.covers(analysis)):
        return following(test, analysis)
    if rows is None or not analysis.fitted:
        return None
    model_of = partial((models or ModelCache()).get, analysis, pool=pool, control=control)
    return score_run(analysis, model_of, rows, pool, control)


def recalibrate(
    model: TrainedModel,
    rows: NewRows | Dataset,
    has_slope: bool,
    pool: Pool,
    control: Control,
    problem: Problem | None = None,
) -> Recalibrated:
    """Return a new model whose intercept, or slope too, is fitted to these rows' outcomes."""
    from engine.prediction import recalibration
    from engine.prediction.result import as_test

    rows = as_test(rows, problem) if isinstance(rows, NewRows) else rows
    result = predict(model, rows, pool, control, problem)
    return recalibration.recalibrate(model, result, has_slope)


# Export. Each function passes the guard first, and returns what to tell the user.


def save(project: Project, path: Path, guard: Guard) -> None:
    from engine.storage.project_file import save_project

    guard.require_safe(path)
    save_project(project, path)


def save_model(model: TrainedModel, path: Path, guard: Guard) -> None:
    from engine.storage.model_file import write_model

    guard.require_safe(path)
    write_model(model, path)


def gather(
    project: Project,
    selection: ResultSelection,
    sections: Collection[str],
    pool: Pool,
    control: Control,
    view: ViewState | None = None,
    models: ModelCache | None = None,
) -> ReportInputs:
    """Work out what a report or slides need. What cannot be is left out, with the reason."""
    from engine.reporting.cases import explain_case, top_rows

    cache = models or ModelCache()
    gaps: list[str] = []

    def attempt(name: str, find: Callable[..., T], *arguments: object) -> T | None:
        try:
            return find(*arguments, pool, control)
        except InputError as error:
            gaps.append(f"The {name} is left out. {error}")
            return None

    model = result = top = case = runs = profit = None
    analysis, rows = selection.analysis, project.rows_to_predict
    needs_rows = rows is not None and not _SECTIONS_OF_NEW_ROWS.isdisjoint(sections)
    if selection.is_fitted and (needs_rows or not _SECTIONS_OF_THE_MODEL.isdisjoint(sections)):
        model = attempt("model", cache.get, analysis, selection.chosen.key)
    for kind, subject in selection.lacking_studies(sections):
        if found := attempt(f"{kind} chart", study, kind, subject):
            selection = replace(selection, studies=(*selection.studies, found))
    if model and needs_rows:
        predicted = partial(predict, problem=analysis.run.problem)
        result = attempt("list of new rows", predicted, model, rows)
    if result and "acting" in sections and analysis.positive is not None:
        profit = attempt("gain on new rows", lambda *_: result.profit(project.cost_benefit))
    if (
        "list" in sections or ("changes" in sections and result)
    ) and not selection.chosen.is_baseline:
        listed = partial(top_rows, value_column=project.cost_benefit.value_column)
        top = attempt("list", listed, selection, model, result)
    if model and "case" in sections:
        case = attempt("case", explain_case, selection, model, view or ViewState())
    if "runs" in sections and project.history:
        runs = history_table([*project.history, analysis.run])
    test = attempt("separate test", partial(separate_test, models=cache), project, selection)
    settings = project.report_settings, test, project.cost_benefit
    keys = selection.companions if "model" in sections else []
    others = {key: own for key in keys if (own := attempt("model", cache.get, analysis, key))}
    return ReportInputs(selection, *settings, model, runs, tuple(gaps), top, case, profit, others)


def light(selection: ResultSelection) -> ResultSelection:
    """Return it with a fresh analysis, so that what has been worked out is not sent to a worker."""
    return replace(selection, analysis=Analysis(selection.analysis.run), key=selection.chosen.key)


def export_document(inputs: ReportInputs, path: Path, guard: Guard) -> list[str]:
    """Write slides, or a report in Word or PDF, as the name's ending says."""
    guard.require_safe(path)
    if path.suffix.lower() == ".pptx":
        return exports.save_slides(inputs, path)
    return exports.save_reports(inputs, path)


def export_workbook(selection: ResultSelection, path: Path, guard: Guard) -> list[str]:
    guard.require_safe(path)
    return exports.save_results(selection, path)


def export_table(
    table: Table, path: Path, guard: Guard, about: Table | None = None, decimal: str = "."
) -> list[str]:
    """Write a table as CSV with this decimal mark, or as a workbook with `about` on a sheet."""
    from engine.reporting.writers.sheets import write_table

    guard.require_safe(path)
    return write_table(table, path, [about] if about else [], decimal)


def export_figure(figure: Chart | MultiPanel, size: FigureSize, path: Path, guard: Guard) -> None:
    from engine.plotting.export import export_chart

    guard.require_safe(path)
    export_chart(figure, size, path)


def export_charts(selection: ResultSelection, folder: Path, guard: Guard) -> list[str]:
    """Write every chart, and remove those of an earlier export."""
    guard.require_safe(*exports.charts_in(folder))
    return exports.save_charts(selection, folder, tidy=True)


def folder_outputs(folder: Path) -> list[Path]:
    """Return the files that `export_folder` may replace."""
    documents = [folder / name for name in (*_REPORTS, _SLIDES, _WORKBOOK)]
    return documents + exports.charts_in(folder)


def export_folder(inputs: ReportInputs, folder: Path, guard: Guard) -> list[str]:
    """Write every chart, both reports, the slides and the workbook."""
    guard.require_safe(*folder_outputs(folder))
    messages = [
        *exports.save_charts(inputs.selection, folder),
        *exports.save_reports(inputs, *(folder / name for name in _REPORTS)),
        *exports.save_slides(inputs, folder / _SLIDES),
        *exports.save_results(inputs.selection, folder / _WORKBOOK),
    ]
    return list(dict.fromkeys(messages))


def ways_to_share(model: TrainedModel) -> list[ExportOption]:
    from engine.deployment.formats import export_options

    return export_options(model)


def share(model: TrainedModel, path: Path, guard: Guard, pool: Pool, control: Control) -> str:
    """Write a model for use without Foldwise, and return what was made, as in "a web page"."""
    from engine.deployment.formats import export_model, format_for

    chosen = format_for(path)
    guard.require_safe(path)
    pool.call(export_model, model, path.absolute(), control=control)
    return chosen.noun
