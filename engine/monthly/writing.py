"""Writes a project's outputs again, beside the earlier ones."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.common.wording import Wording
from engine.data.checks.finding import Severity
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Pool
from engine.monthly.refresh import Refresh, selection_of
from engine.prediction.model_cache import ModelCache
from engine.prediction.profit import ExpectedProfit, validated_gains
from engine.prediction.ranking import validated_list
from engine.prediction.trained_model import TrainedModel
from engine.reporting import list_notes
from engine.reporting.exported_list import exported_list
from engine.reporting.selection import ResultSelection
from engine.storage.outputs import Output
from engine.storage.project import Project
from engine.workflows import CheckedProject


@dataclass(frozen=True, eq=False)
class Refreshed:
    opened: CheckedProject
    is_renewed: bool
    model: str  # A sentence on which model made the files.
    written: tuple[Path, ...]
    messages: tuple[str, ...]  # What was not written and why, and any doubts about what was.


def finish(
    refresh: Refresh, renew: bool, day: str, pool: Pool, control: Control, models: ModelCache
) -> Refreshed:
    """Renew or keep the model, and write every output. If cancelled, it leaves no file behind."""
    opened = refresh.renewed(pool, control) if renew else refresh.kept(control)
    project = opened.project
    which = "renewed model" if renew else "kept model"
    writer = _Writer(project, selection_of(project), which, pool, control, models)
    written: list[Path] = []
    messages: list[str] = []
    try:
        for done, output in enumerate(project.outputs):
            path = _in_a_folder(output, project).dated_path(f"{day} {which}")
            control.report(Progress(done / len(project.outputs), f"Writing {path.name}"))
            written.append(path)
            try:
                if output.kind == "list" and refresh.has_no_rows_to_list:
                    raise InputError("Every row now has an outcome, so none is left to predict.")
                messages += writer.write(output, path)
            except InputError as error:
                written.pop()
                messages.append(f"{words.quoted(path.name)} was not written. {error}")
            control.check()
    except BaseException:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise
    return Refreshed(opened, renew, writer.about, tuple(written), tuple(dict.fromkeys(messages)))


def _in_a_folder(output: Output, project: Project) -> Output:
    """Put it beside the data if its own folder has gone, as on another computer."""
    path = Path(output.path)
    if path.parent.is_dir() or not project.source:
        return output
    return replace(output, path=str(Path(project.source).with_name(path.name)))


@dataclass(frozen=True, eq=False)
class _Writer:
    project: Project
    selection: ResultSelection
    which: str
    pool: Pool
    control: Control
    models: ModelCache

    @property
    def about(self) -> str:
        problem = self.selection.analysis.run.problem
        count = (Wording("case") if problem.cut_offs else self.selection.wording).counted(
            len(problem)
        )
        rows = f"{count} of {words.quoted(problem.source.name)}"
        return f"The {self.which}: {words.mid_sentence(self.selection.name)}, from {rows}."

    @cached_property
    def _guard(self) -> Guard:
        return self.project.guard()

    @property
    def _model(self) -> TrainedModel:
        analysis, key = self.selection.analysis, self.selection.chosen.key
        return self.models.get(analysis, key, self.pool, self.control)

    def write(self, output: Output, path: Path) -> list[str]:
        pool, control, guard = self.pool, self.control, self._guard
        guard.require_safe(path)
        match output.kind:
            case "list":
                return self._list(output, path)
            case "report":
                return self._document(self.project.report_settings.sections, path)
            case "slides":
                return self._document(workflows.SLIDE_SECTIONS, path)
            case "workbook":
                export, selection = workflows.export_workbook, workflows.light(self.selection)
                return pool.call(export, selection, path, guard, control=control)
            case "model":
                model = workflows.with_drivers(self._model, self.selection, pool, control)
                workflows.save_model(model, path, guard)
            case "shared":
                workflows.share(self._model, path, guard, pool, control)
        return []

    def _document(self, sections: tuple[str, ...], path: Path) -> list[str]:
        pool, control = self.pool, self.control
        inputs = workflows.gather(
            self.project, self.selection, sections, pool, control, models=self.models
        )
        settings = replace(inputs.report_settings, title=f"{inputs.title} ({self.which})")
        selection = workflows.light(inputs.selection)
        inputs = replace(inputs, selection=selection, report_settings=settings)
        return pool.call(workflows.export_document, inputs, path, self._guard, control=control)

    def _list(self, output: Output, path: Path) -> list[str]:
        pool, control, amounts = self.pool, self.control, self.project.cost_benefit
        analysis, chosen = self.selection.analysis, self.selection.chosen
        problem, column = analysis.run.problem, amounts.value_column
        code, profit, doubts = analysis.positive, None, []
        if code is None and output.ranked_by in problem.classes:
            code = problem.classes.index(output.ranked_by)
        model = self._model if self.selection.is_fitted else None
        if rows := self.project.rows_to_predict:
            result = workflows.predict(self._model, rows, pool, control, problem)
            ranked = result.predictions.ranked_list(code, value_column=column)
            notes = list_notes.about_predictions(result.predictions, result.findings)
            doubts = [each.seen for each in result.findings if each.severity >= Severity.WARNING]
            if code is not None:
                gains, name = result.gains(ranked, column), problem.classes[code]
                profit = ExpectedProfit(
                    gains,
                    amounts,
                    name,
                    is_new=True,
                    findings=result.findings,
                    wording=ranked.wording,
                )
        else:
            ranked = validated_list(analysis, chosen, code, column)
            notes = list_notes.about_validated(analysis, chosen)
            if code is not None:
                gains = validated_gains(analysis, chosen, code, column)
                profit = ExpectedProfit(
                    gains, amounts, problem.classes[code], wording=ranked.wording
                )
        top = amounts.acted(len(ranked)) if output.is_top_only else None
        listed = exported_list(ranked, model, pool, control, top)
        notes = [("Made by", self.about), *notes]
        about = list_notes.about_sheet(notes, len(listed.table), len(ranked), profit)
        export = listed.table, path, self._guard, about, output.decimal
        told = pool.call(workflows.export_table, *export, control=control)
        return [*doubts, *listed.notices, *told]
