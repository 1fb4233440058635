"""The commands. Each returns its JSON and its readable text."""

import sys
import time
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from engine import workflows
from engine.cli import flags, list_flags, list_output, output
from engine.cli.new_tables import with_joins
from engine.cli.output import Json
from engine.cli.report_flags import with_report_flags
from engine.cli.step_flags import files_of
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import Guard, same_file, size_of
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.kinds import Attachment
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Pool
from engine.reporting.selection import ResultSelection
from engine.validation.edits import with_target


@dataclass(frozen=True)
class ExportLimit(Finding, code="export-limit"):
    notice: str

    @property
    def seen(self) -> str:
        return self.notice


def _say(*texts: str) -> None:
    for text in texts:
        print(text, file=sys.stderr, flush=True)


def _with_sheet(options: ImportOptions, asked: Namespace) -> ImportOptions:
    return options if asked.sheet is None else replace(options, sheet=asked.sheet)


def _require_sheets(dataset: Dataset, asked: Namespace) -> None:
    if asked.sheet is not None and not dataset.sheets:
        name = words.quoted(asked.file.name)
        raise InputError(f"{name} is not a workbook, so it has no sheets.")


def _open(asked: Namespace, pool: Pool) -> tuple[workflows.Project, workflows.SetUp | None]:
    stored = workflows.open_set_up(asked.plan) if getattr(asked, "plan", None) else None
    options = _with_sheet(stored.options if stored else ImportOptions(), asked)
    work = workflows.open_work(asked.file, options, pool, Control())
    _require_sheets(work.dataset, asked)
    if stored:
        return workflows.Project(
            work.dataset, stored.plan_for(work.dataset), source=work.source
        ), stored
    if asked.steps and not workflows.is_project(
        asked.file
    ):  # The target is guessed after the steps.
        work = replace(work, plan=with_target(work.plan, ""))
    return work, None


def _reviewed(
    work: workflows.Project, stored: workflows.SetUp | None, asked: Namespace, pool: Pool
) -> workflows.CheckedPlan:
    def read(path: Path) -> Attachment:
        return workflows.attach(path, ImportOptions(), pool, Control())

    plan = flags.with_flags(work.plan, asked, work.dataset, read)
    reviewed = workflows.check_plan(work.dataset, plan)
    if stored:
        reviewed = replace(reviewed, findings=(*stored.differences(reviewed), *reviewed.findings))
    return replace(reviewed, plan=flags.with_positive(reviewed, plan.positive, asked))


def inspect(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    reviewed = _reviewed(*_open(asked, pool), asked, pool)
    problem, findings = reviewed.problem, reviewed.findings
    return output.problem_json(problem, findings), output.problem_text(problem, findings, True)


def _fitted(
    work: workflows.Project, stored: workflows.SetUp | None, asked: Namespace, pool: Pool
) -> workflows.Project:
    reviewed = _reviewed(work, stored, asked, pool)
    if notice := flags.idle_flags(reviewed.plan, asked):
        _say(notice)
    if asked.budget:
        list_flags.acting_class(reviewed.problem.classes, reviewed.plan.positive, asked)
    if warning := workflows.cost_warning(reviewed, pool.size):
        _say(f"{warning.message} {warning.offer}")
    last = time.monotonic()

    def report(news: object) -> None:
        nonlocal last
        if isinstance(news, Progress) and time.monotonic() - last > 5:
            last = time.monotonic()
            left = words.duration(news.seconds_left or 0)
            _say(f"{news.label}: {news.share:.0%}, about {left} left")

    return workflows.run(work, reviewed, pool, Control(report))


def _guard(work: workflows.Project, asked: Namespace) -> Guard:
    """Refuses any unsafe output before the fitting. Only --save may replace the open project."""
    guard = workflows.guard_of(work).adding(*files_of(asked.steps))
    if asked.plan and not same_file(asked.plan, asked.file):
        guard = guard.adding(asked.plan)
    if asked.test:
        size_of(asked.test)  # Refuses one that is not there.
        guard = guard.adding(asked.test)
    others: list[Path] = workflows.folder_outputs(asked.out) if asked.out else []
    if asked.save_model:
        others.append(asked.save_model)
    guard.adding(asked.file).require_safe(*others)
    if asked.save:
        guard.require_safe(asked.save, *others)
    return guard


def _save_model(focus: ResultSelection, path: Path, guard: Guard, pool: Pool) -> None:
    analysis = focus.analysis
    fitted = [each for each in analysis.ranked if each.result.source == "fitted"]
    if not fitted and analysis.run.results[1:]:
        raise InputError("No classifier was fitted, so there is no model to save.")
    key = (fitted or [analysis.baseline])[0].key
    model = workflows.fit(analysis, key, pool, Control())
    model = workflows.with_drivers(model, replace(focus, key=key), pool, Control())
    workflows.save_model(model, path, guard)
    saved = workflows.describe_model(analysis, key)
    _say(f"Saved {saved.name}. {saved.privacy}")


def run(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    cost_benefit = list_flags.stakes_of(asked)
    work, stored = _open(asked, pool)
    guard = _guard(work, asked)
    work = replace(work, publishing=with_report_flags(work.publishing, asked))
    if work.run is None or flags.changes_plan(asked):
        work = _fitted(work, stored, asked, pool)
    else:
        work = workflows.reopened(work, Control()).work
    assert work.run is not None
    analysis = Analysis(work.run, plan=work.plan)
    warning = ""
    if work.is_stale:
        warning = f"{words.OUT_OF_DATE} To run it as it now stands, add --plan {asked.file}"
        _say(warning)
    outlooks = list_flags.outlooks(analysis, cost_benefit, asked) if cost_benefit else {}
    work = replace(work, cost_benefit=cost_benefit or work.cost_benefit)
    if asked.test:
        work = replace(work, test=workflows.separate_test_of(analysis, asked.test, pool, Control()))
    if asked.save:
        workflows.save(work, asked.save, guard)
    if asked.save_model:
        _save_model(ResultSelection(analysis, studies=work.studies), asked.save_model, guard, pool)
    if asked.out:
        focus = ResultSelection(analysis, work.selected, work.studies, out_of_date=work.is_stale)
        sections = (*work.publishing.sections, *workflows.SLIDE_SECTIONS)
        shown = workflows.ViewState(workflows.NewRows(asked.test) if asked.test else None)
        dossier = workflows.gather(work, focus, sections, pool, Control(), shown)
        _say(*workflows.export_folder(dossier, asked.out, guard))
    problem, findings = analysis.run.problem, analysis.run.findings
    if asked.json:
        answer = output.problem_json(problem, findings) | output.results_json(analysis)
        answer = list_output.run_json(answer, outlooks, work.test)
        return answer | {"out_of_date": work.is_stale}, ""
    about = output.problem_text(problem, findings, with_columns=False)
    more = list_output.run_texts(analysis, outlooks, work.test)
    return {}, "\n\n".join(filter(None, [warning, about, output.results_text(analysis), *more]))


def predict(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    guard = Guard((asked.model, asked.file, *(Path(file) for file, _ in asked.join)))
    workflows.require_table_name(asked.out)
    guard.require_safe(asked.out)
    saved = workflows.open_model(asked.model)
    code = list_flags.require_list_flags(saved, asked)
    new = workflows.open_work(asked.file, _with_sheet(saved.import_options, asked), pool, Control())
    _require_sheets(new.dataset, asked)
    joined = with_joins(saved, new.dataset, asked, pool)
    classes = dict(asked.map_class or ())
    applied = workflows.predict(
        saved, joined.dataset, pool, Control(), classes=classes, tables=joined.tables
    )
    listing = applied.predictions.listing(code)
    table = list_flags.list_table(saved, listing, asked, pool)
    about = workflows.about_list(applied, len(table), len(listing))
    notices = workflows.export_list(
        table, about, asked.out, guard.adding(*workflows.guard_of(new).inputs)
    )
    findings = (*joined.findings, *applied.findings, *map(ExportLimit, notices))
    if asked.json:
        return list_output.predict_json(applied, listing, findings), ""
    return {}, list_output.predict_text(applied, listing, findings)


def explain(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    from engine.cli.explaining import Cases, Explanation
    from engine.inspection.reasons import all_values

    if asked.file is None and (asked.sheet is not None or asked.join):
        raise InputError("--sheet and --join are about the rows to explain. Give their FILE too.")
    saved = workflows.open_model(asked.model)
    cases = None
    if asked.file is not None:
        new = workflows.open_work(
            asked.file, _with_sheet(saved.import_options, asked), pool, Control()
        )
        _require_sheets(new.dataset, asked)
        joined = with_joins(saved, new.dataset, asked, pool)
        scored = workflows.predict(
            saved, joined.dataset, pool, Control(), tables=joined.tables
        ).predictions
        _say(*(finding.message for finding in (*joined.findings, *scored.findings)))
        values = all_values(saved.explainer, scored.inputs, pool, Control())
        cases = Cases(scored.dataset.row_numbers.tolist(), scored.inputs, values)
    explanation = Explanation(saved, cases)
    _say(*explanation.notes)
    if asked.json:
        _say(*explanation.equation_notes)
        return explanation.json(), ""
    return {}, explanation.text()
