"""The commands. Each returns its JSON and its readable text."""

import shlex
import sys
import time
from argparse import Namespace
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from engine import workflows
from engine.cli import flags, output, recalibrating
from engine.cli.flags import files_of, with_report_flags
from engine.cli.naming import with_names
from engine.cli.output import Json
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import Guard, same_file, size_of
from engine.data.checks.catalogue import import_findings
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset, ImportOptions
from engine.data.names import split_names
from engine.data.steps.attachments import Attachment
from engine.data.steps.cases import Cases
from engine.data.steps.history import History
from engine.data.steps.join import join_by
from engine.data.steps.sequence import apply_steps
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Pool
from engine.prediction.model_cache import ModelCache
from engine.prediction.new_rows import NewRows
from engine.prediction.trained_model import TrainedModel
from engine.reporting import list_notes
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.sheets import require_table_name
from engine.storage.project import Project
from engine.storage.set_up import SetUp
from engine.validation.checked_plan import CheckedPlan
from engine.validation.edits import with_target
from engine.validation.first_target import NoTarget
from engine.validation.forecast import cost_warning
from engine.validation.schemes import why


@dataclass(frozen=True)
class ExportLimit(Finding, code="export-limit"):
    notice: str

    @property
    def seen(self) -> str:
        return self.notice


def _say(*texts: str) -> None:
    for text in texts:
        print(text, file=sys.stderr, flush=True)


def _with_sheet(options: ImportOptions, arguments: Namespace) -> ImportOptions:
    return options if arguments.sheet is None else replace(options, sheet=arguments.sheet)


def _require_sheets(dataset: Dataset, arguments: Namespace) -> None:
    if arguments.sheet is not None and not dataset.sheets:
        name = words.quoted(arguments.file.name)
        raise InputError(f"{name} is not a workbook or a database, so it has no sheets.")


def _open(arguments: Namespace, pool: Pool) -> tuple[Project, SetUp | None]:
    stored = workflows.open_set_up(arguments.plan) if getattr(arguments, "plan", None) else None
    options = _with_sheet(stored.options if stored else ImportOptions(), arguments)
    project = workflows.open_source(arguments.file, options, pool, Control())
    _require_sheets(project.dataset, arguments)
    if stored:
        if same_file(arguments.plan, arguments.file):
            return project, stored
        return stored.applied_to(project), stored
    if arguments.steps and not workflows.is_project(arguments.file):
        # The target is guessed after the steps.
        project = replace(project, plan=with_target(project.plan, ""))
    return project, None


def _checked(
    project: Project, stored: SetUp | None, arguments: Namespace, pool: Pool
) -> CheckedPlan:
    def read(path: Path) -> Attachment:
        return workflows.attach(path, ImportOptions(), pool, Control())

    plan = flags.with_flags(project.plan, arguments, project.dataset, read)
    checked = (stored.check if stored else workflows.check_plan)(project.dataset, plan, Control())
    if stored:
        checked = replace(checked, findings=(*stored.differences(checked), *checked.findings))
    plan = flags.with_positive(checked, plan.positive, arguments)
    plan = with_names(plan, checked.problem.classes, arguments)
    return replace(checked, plan=flags.with_prevalence(plan, arguments))


def _with_flags_to_try(error: NoTarget) -> str:
    if not error.findings:
        return f"{error} Try --target COLUMN, or --join a file that has the outcomes."
    key, time = map(shlex.quote, error.findings[0].columns)
    return f"{error} Try --cases {key} {time} --ahead DAYS, --summarise {key}, or --target COLUMN."


def inspect(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    try:
        checked = _checked(*_open(arguments, pool), arguments, pool)
    except NoTarget as error:
        table = error.table
        findings = (*error.findings, *import_findings(table.notes))
        names = words.named((column.name for column in table.columns), 40)
        text = f"{words.counted(len(table), 'row')} of {names}. {_with_flags_to_try(error)}"
        return output.table_json(table, findings), output.wrapped(text)
    problem, findings = checked.problem, checked.findings
    scheme = output.scheme_json(checked.scheme, why(checked.plan, checked.scheme, findings))
    answer = output.problem_json(problem, findings) | {"scheme": scheme}
    return answer, output.problem_text(problem, findings, True)


def _fitted(project: Project, stored: SetUp | None, arguments: Namespace, pool: Pool) -> Project:
    try:
        checked = _checked(project, stored, arguments, pool)
    except NoTarget as error:
        raise InputError(_with_flags_to_try(error)) from None
    if notice := flags.idle_flags(checked.plan, arguments):
        _say(notice)
    if arguments.budget:
        flags.acting_class(checked.problem.classes, checked.plan.positive, arguments)
    if warning := cost_warning(checked, pool.size):
        _say(f"{warning.message} {warning.offer}")
    last = time.monotonic()

    def report(news: object) -> None:
        nonlocal last
        if isinstance(news, Progress) and time.monotonic() - last > 5:
            last = time.monotonic()
            left = words.duration(news.seconds_left or 0)
            _say(f"{news.label}: {news.share:.0%}, about {left} left")

    return workflows.run(project, checked, pool, Control(report))


def _guard(project: Project, arguments: Namespace) -> Guard:
    """Refuses any unsafe output before the fitting. Only --save may replace the open project."""
    guard = project.guard().adding(*files_of(arguments.steps))
    if arguments.plan and not same_file(arguments.plan, arguments.file):
        guard = guard.adding(arguments.plan)
    if arguments.test:
        if not arguments.test.is_dir():
            size_of(arguments.test)  # Refuses one that is not there.
        guard = guard.adding(arguments.test)
    others: list[Path] = workflows.folder_outputs(arguments.out) if arguments.out else []
    if arguments.save_model:
        others.append(arguments.save_model)
    guard.adding(arguments.file).require_safe(*others)
    if arguments.save:
        guard.require_safe(arguments.save, *others)
    return guard


def _save_model(
    selection: ResultSelection, path: Path, guard: Guard, models: ModelCache, pool: Pool
) -> None:
    analysis = selection.analysis
    fitted = [each for each in analysis.ranked if each.result.source == "fitted"]
    if not fitted and analysis.run.results[1:]:
        raise InputError("No classifier was fitted, so there is no model to save.")
    key = (analysis.leader if analysis.leader in fitted else [*fitted, analysis.baseline][0]).key
    model = models.get(analysis, key, pool, Control())
    model = workflows.with_drivers(model, replace(selection, key=key), pool, Control())
    workflows.save_model(model, path, guard)
    _say(f"Saved {model.card.name}. {model.card.privacy_note}")


def _write_outputs(
    project: Project, analysis: Analysis, guard: Guard, arguments: Namespace, pool: Pool
) -> Project:
    """Do what --test, --save, --save-model and --out ask. Return the project with any test."""
    models = ModelCache()
    selection = ResultSelection(analysis, project.selected, project.studies)
    if arguments.test:
        project = workflows.with_test_on(project, analysis, arguments.test, pool, Control(), models)
    try:
        test = workflows.separate_test(project, selection, pool, Control(), models)
        project = replace(project, test=test or project.test)
    except InputError as error:
        _say(f"The separate test is left out. {error}")
    if arguments.save:
        workflows.save(project, arguments.save, guard)
    if arguments.save_model:
        _save_model(selection, arguments.save_model, guard, models, pool)
    if arguments.out:
        selection = replace(selection, out_of_date=project.is_stale)
        sections = (*project.report_settings.sections, *workflows.SLIDE_SECTIONS)
        inputs = workflows.gather(project, selection, sections, pool, Control(), models=models)
        _say(*workflows.export_folder(inputs, arguments.out, guard))
    return project


def run(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    cost_benefit = flags.cost_benefit_of(arguments)
    project, stored = _open(arguments, pool)
    guard = _guard(project, arguments)
    project = replace(
        project, report_settings=with_report_flags(project.report_settings, arguments)
    )
    if project.run is None or flags.changes_plan(arguments):
        project = _fitted(project, stored, arguments, pool)
    else:
        project = workflows.review_stored(project, Control()).project
        assert project.run is not None
        classes = project.run.problem.classes
        project = replace(project, plan=with_names(project.plan, classes, arguments))
    assert project.run is not None
    analysis = Analysis(project.run, plan=project.plan)
    warning = ""
    if project.is_stale:
        warning = f"{words.OUT_OF_DATE} To run it as it now stands, add --plan {arguments.file}"
        _say(warning)
    profits = flags.profits(analysis, cost_benefit, arguments) if cost_benefit else {}
    project = replace(project, cost_benefit=cost_benefit or project.cost_benefit)
    test = _write_outputs(project, analysis, guard, arguments, pool).current_test
    problem, findings = analysis.run.problem, analysis.run.findings
    if arguments.json:
        answer = output.problem_json(problem, findings) | output.results_json(analysis)
        answer = output.run_json(answer, profits, test)
        return answer | {"out_of_date": project.is_stale}, ""
    about = output.problem_text(problem, findings, with_columns=False)
    more = output.run_texts(analysis, profits, test)
    return {}, "\n\n".join(filter(None, [warning, about, output.results_text(analysis), *more]))


def predict(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    others = (*arguments.join, *arguments.history)
    guard = Guard((arguments.model, arguments.file, *(Path(each[0]) for each in others)))
    require_table_name(arguments.out)
    guard.require_safe(arguments.out)
    model = workflows.open_model(arguments.model)
    code = flags.require_list_flags(model, arguments)
    new = _read_new_data(model, arguments, pool)
    rows = replace(new.rows, classes=dict(arguments.map_class or ()))
    result = workflows.predict(model, rows, pool, Control())
    ranked_list = result.predictions.ranked_list(code, arguments.value)
    table = flags.list_table(model, ranked_list, arguments, pool)
    notes = list_notes.about_predictions(result.predictions, result.findings)
    about = list_notes.about_sheet(notes, len(table), len(ranked_list))
    notices = workflows.export_table(table, arguments.out, guard.adding(*new.files), about)
    findings = (*new.findings, *result.findings, *map(ExportLimit, notices))
    if arguments.json:
        return output.predict_json(result, ranked_list, findings), ""
    return {}, output.predict_text(result, ranked_list, findings)


def recalibrate(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    others = (*arguments.join, *arguments.history)
    guard = Guard((arguments.model, arguments.file, *(Path(each[0]) for each in others)))
    guard.require_safe(arguments.out)
    model = workflows.open_model(arguments.model)
    new = _read_new_data(model, arguments, pool)
    rows = replace(new.rows, classes=dict(arguments.map_class or ()))
    found = workflows.recalibrate(model, rows, arguments.slope, pool, Control())
    guard = Guard(guard.adding(*new.files).inputs, (model.card.dataset,))
    workflows.save_model(found.model, arguments.out, guard)
    return recalibrating.answer(found, (*new.findings, *found.findings), arguments.out)


def explain(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    from engine.cli.explaining import ExplainedRows, Explanation
    from engine.inspection.reasons import all_values

    if arguments.file is None and (arguments.sheet is not None or arguments.join):
        raise InputError("--sheet and --join are about the rows to explain. Give their FILE too.")
    model = workflows.open_model(arguments.model)
    cases = None
    if arguments.file is not None:
        new = _read_new_data(model, arguments, pool)
        scored = workflows.predict(model, new.rows, pool, Control()).predictions
        _say(*(finding.message for finding in (*new.findings, *scored.findings)))
        values = all_values(model.explainer, scored.inputs, pool, Control())
        cases = ExplainedRows(scored.dataset.row_numbers.tolist(), scored.inputs, values)
    explanation = Explanation(model, cases)
    _say(*explanation.notes)
    if arguments.json:
        _say(*explanation.equation_notes)
        return explanation.json(), ""
    return {}, explanation.text()


class _NewData(NamedTuple):
    rows: NewRows
    findings: list[Finding]
    files: tuple[Path, ...]  # Those that it was made from.


def _read_new_data(model: TrainedModel, arguments: Namespace, pool: Pool) -> _NewData:
    """Read FILE. A --join serves the model's own join by its key, or else is joined first."""
    options = _with_sheet(model.import_options, arguments)
    opened = workflows.open_source(arguments.file, options, pool, Control())
    dataset = opened.dataset
    _require_sheets(dataset, arguments)
    tables: dict[str, Attachment] = {}
    findings: list[Finding] = []
    for file, key in arguments.join:
        waiting = (each for each in model.joins if each.table.digest not in tables)
        own = [each for each in waiting if each.is_by(key) and not isinstance(each, History)]
        if own:
            join = next((each for each in own if each.table.name == Path(file).name), own[0])
            options = model.table_options(join)
            tables[join.table.digest] = workflows.attach(Path(file), options, pool, Control())
        else:
            table = workflows.attach(Path(file), model.import_options, pool, Control())
            pairs = [(dataset.column(name).name, name) for name in split_names(key, dataset.find)]
            stage = apply_steps(dataset, [join_by(dataset, table, pairs)])
            dataset = stage.dataset
            outcome = stage.outcomes[0]
            findings += outcome.step.findings(outcome)
    for file, key, date in arguments.history:
        digest, log = _read_log(model, Path(file), (key, date), tables, pool)
        tables[digest] = log
    steps = model.card.recipe.steps
    if arguments.as_of and not any(isinstance(step, Cases | History) for step in steps):
        raise InputError("--as-of is about a log, and this model was not made from one.")
    path = None if workflows.is_project(arguments.file) else opened.source
    rows = NewRows(
        Attachment(dataset.name, "", dataset, path), joined=tables, as_of=arguments.as_of
    )
    rows = workflows.with_own_sheets(model, rows, pool, Control())
    return _NewData(rows, findings, opened.guard().inputs)


def _read_log(
    model: TrainedModel, path: Path, names: tuple[str, str], given: Collection[str], pool: Pool
) -> tuple[str, Attachment]:
    """Read a log for the history whose columns it has. `names` are its key and its time."""
    waiting = [e for e in model.joins if isinstance(e, History) and e.table.digest not in given]
    if not waiting:
        raise InputError(f"The model has no use for the log {words.quoted(path.name)}.")
    wanted = [name for each in waiting for name in each.columns_there]
    options = replace(model.import_options, model_columns=(*wanted, *names))
    log = workflows.read(path, options, pool, Control())

    def fit(history: History) -> tuple[bool, bool]:
        return all(map(log.find, dict(history.parts))), history.table.name == path.name

    history = max(waiting, key=fit)
    usual = dict(zip(map(log.column, names), (history.key, history.time), strict=True))
    others = (each for each in log.columns if each not in usual and each.name not in usual.values())
    columns = (*(replace(each, name=name) for each, name in usual.items()), *others)
    return history.table.digest, Attachment(log.name, "", replace(log, columns=columns))


def export(arguments: Namespace, pool: Pool) -> tuple[Json, str]:
    model = workflows.open_model(arguments.model)
    guard = Guard((arguments.model,), (model.card.dataset,))
    made = workflows.share(model, arguments.out, guard, pool, Control())
    text = f"Saved {model.card.name} as {made}, {words.quoted(arguments.out)}."
    return {"out": str(arguments.out), "classifier": model.card.choice.classifier}, text


COMMANDS = {
    command.__name__: command for command in (inspect, run, predict, explain, export, recalibrate)
}
