"""The three commands. Each returns its JSON and its readable text."""

import sys
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from engine.analysis.analysis import Analysis
from engine.analysis.findings import findings_of
from engine.charts.focus import Focus
from engine.commands import flags, output
from engine.commands.output import Json
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.data.dataset import Dataset, ImportOptions
from engine.data.formats import TEXT_SUFFIXES
from engine.data.reading import read_file
from engine.data.selection import Selection
from engine.data.target import guess_target
from engine.documents import exports, model, predictions
from engine.documents.matching import options_for
from engine.documents.project import is_project, open_project, open_set_up, save_project
from engine.documents.set_up import SetUp
from engine.documents.sheets import require_table_name, write_table
from engine.documents.work import Work
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Pool
from engine.validation.forecast import caution
from engine.validation.plan import Plan
from engine.validation.review import Review, review
from engine.validation.runner import run_plan


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _read(path: Path, options: ImportOptions, sheet: str | None, pool: Pool) -> Dataset:
    if is_project(path):
        return open_project(path).dataset
    if path.suffix == MODEL_SUFFIX:
        raise InputError(f"{words.quoted(path.name)} is a model. Use it with “foldwise predict”.")
    options = options if sheet is None else replace(options, sheet=sheet)
    # A damaged binary file can abort its reader's whole process, so that is a worker's risk.
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    dataset = read_file(path, options) if is_text else pool.call(read_file, path, options)
    if sheet is not None and not dataset.sheets:
        raise InputError(f"{words.quoted(path.name)} is not a workbook, so it has no sheets.")
    return dataset


def _open(asked: Namespace, pool: Pool) -> tuple[Work, SetUp | None]:
    stored = open_set_up(asked.plan) if getattr(asked, "plan", None) else None
    if is_project(asked.file) and not stored:
        return open_project(asked.file), None
    dataset = _read(asked.file, stored.options if stored else ImportOptions(), asked.sheet, pool)
    if stored:
        return Work(dataset, stored.plan_for(dataset)), stored
    target = dataset.column(asked.target or guess_target(dataset))
    return Work(dataset, Plan(Selection(target.name))), None


def _reviewed(work: Work, stored: SetUp | None, asked: Namespace) -> Review:
    plan = flags.with_flags(work.plan, asked, work.dataset)
    reviewed = review(work.dataset, plan)
    if stored:
        reviewed = replace(reviewed, findings=(*stored.differences(reviewed), *reviewed.findings))
    return replace(reviewed, plan=flags.with_positive(reviewed, plan.positive, asked))


def inspect(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    reviewed = _reviewed(*_open(asked, pool), asked)
    problem, findings = reviewed.problem, reviewed.findings
    return output.problem_json(problem, findings), output.problem_text(problem, findings, True)


def _fitted(work: Work, stored: SetUp | None, asked: Namespace, pool: Pool) -> Work:
    reviewed = _reviewed(work, stored, asked)
    if notice := flags.idle_flags(reviewed.plan, asked):
        _say(notice)
    if warning := caution(reviewed, pool.size):
        _say(f"{warning.message} {warning.offer}")
    last = [time.monotonic()]

    def report(news: object) -> None:
        if isinstance(news, Progress) and time.monotonic() - last[0] > 5:
            last[0] = time.monotonic()
            _say(
                f"{news.label}: {news.share:.0%}, about "
                f"{words.duration(news.seconds_left or 0)} left"
            )

    return Work(work.dataset, reviewed.plan, run_plan(reviewed, pool, Control(report), work.run))


def _require_safe(asked: Namespace, *outputs: Path | None) -> None:
    inputs = [getattr(asked, "model", None), None if is_project(asked.file) else asked.file]
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(
                f"Saving to {words.quoted(path)} would replace a file in use. Choose another name."
            )
        taken.append(path.resolve())


def run(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    _require_safe(asked, asked.save, asked.save_model, asked.out and asked.out / "results.xlsx")
    if asked.save_model and asked.save_model.resolve() == asked.file.resolve():
        raise InputError("--save-model would replace the project. Choose another name.")
    work, stored = _open(asked, pool)
    if work.run is None or flags.changes_plan(asked):
        work = _fitted(work, stored, asked, pool)
    assert work.run is not None
    analysis, problem = Analysis(work.run, plan=work.plan), work.run.problem
    if asked.save:
        save_project(work, asked.save)
    if asked.save_model:
        fitted = [each for each in analysis.ranked if each.result.source == "fitted"]
        if not fitted and analysis.run.results[1:]:
            raise InputError("No classifier was fitted, so there is no model to save.")
        card = model.card_for(analysis, (fitted or [analysis.baseline])[0].key)
        model.save_model(card, problem, work.run.folds, asked.save_model, pool, Control())
        _say(f"Saved {card.name}. {model.privacy_note(card)}")
    if asked.out:
        focus = Focus(analysis, studies=work.studies)
        exports.save_charts(focus, asked.out)
        exports.save_reports(focus, asked.out / "report.pdf", asked.out / "report.docx")
        for message in exports.save_results(focus, asked.out / "results.xlsx"):
            _say(message)
    if asked.json:
        return output.problem_json(problem, findings_of(analysis)) | output.results_json(
            analysis
        ), ""
    about = output.problem_text(problem, findings_of(analysis), with_columns=False)
    return {}, f"{about}\n\n{output.results_text(analysis)}"


def predict(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    require_table_name(asked.out)
    _require_safe(asked, asked.out)
    card = model.open_card(asked.model)
    options = options_for(card)
    scored = predictions.predict(
        asked.model, _read(asked.file, options, asked.sheet, pool), pool, Control()
    )
    tested, about_labels = predictions.validation(scored, dict(asked.map_class or ()))
    for message in write_table(scored.table(), asked.out):
        _say(message)
    findings = (*scored.findings, *about_labels)
    answer: Json = {"rows": len(scored.rows), "predictions": scored.counts}
    answer["findings"] = output.findings_json(findings)
    parts = [scored.summary(), output.findings_text(findings)]
    if tested:
        analysis = Analysis(tested)
        answer |= output.results_json(analysis)
        parts.append(output.results_text(analysis))
    return answer, "\n\n".join(filter(None, parts))
