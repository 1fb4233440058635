"""Handing the results over: report, workbook and charts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.reporting.exports import charts_in
from engine.reporting.selection import ResultSelection
from gui.dialogs.report import ReportDialog
from gui.dialogs.saving import export_in_worker, save_in_background
from gui.session.results import Results
from gui.widgets.asking import ask_folder, ask_save, tell


def with_results(
    window: QWidget, results: Results, act: Callable[[ResultSelection], object]
) -> None:
    """Act on the results on show, after a word of warning if they are out of date."""
    selection = results.selection
    if selection and results.is_stale:
        message = "The set-up has changed since these results were made. Use them as they are?"
        marked = replace(selection, out_of_date=True)
        tell(window, message, {"Use these results": lambda: act(marked)}, "Cancel")
    elif selection:
        act(selection)


def _light(selection: ResultSelection) -> ResultSelection:
    """Return it with a fresh analysis, so that what the window has worked out is not sent."""
    return replace(selection, analysis=Analysis(selection.analysis.run), key=selection.chosen.key)


class ExportActions:
    def __init__(self, window: QWidget, results: Results) -> None:
        self._window = window
        self._results = results
        self._session = results.session

    def report(self, suffix: str = "") -> None:
        """Ask for a report. Without a format, the dialog offers the last one used."""
        results = self._results

        def act(selection: ResultSelection) -> None:
            def write(path: Path) -> None:
                self._write_document(selection, results.project.publishing.sections, path)

            ReportDialog(self._window, results, selection, write, suffix).open()

        with_results(self._window, results, act)

    def slides(self) -> None:
        def act(selection: ResultSelection) -> None:
            if path := self._ask_path(selection, "slides", {".pptx": "PowerPoint slides"}):
                self._write_document(selection, workflows.SLIDE_SECTIONS, path)

        with_results(self._window, self._results, act)

    def workbook(self) -> None:
        def act(selection: ResultSelection) -> None:
            if path := self._ask_path(selection, "results", {".xlsx": "Excel workbook"}):
                export_in_worker(self._session, path, workflows.export_workbook, _light(selection))

        with_results(self._window, self._results, act)

    def _ask_path(
        self, selection: ResultSelection, noun: str, kinds: dict[str, str]
    ) -> Path | None:
        stem = f"{Path(selection.analysis.run.problem.dataset.name).stem} {noun}"
        return ask_save(self._window, f"Export {noun}", stem, kinds)

    def _write_document(
        self, selection: ResultSelection, sections: tuple[str, ...], path: Path
    ) -> None:
        session = self._session
        project, view, guard = self._results.project, self._results.view_state, session.guard()

        def write(control: Control) -> list[str]:
            guard.require_safe(path)  # Before any fitting.
            inputs = workflows.gather(
                project, selection, sections, session.compute_pool, control, view, session.models
            )
            light = replace(inputs, focus=_light(inputs.focus))
            export = workflows.export_document
            return session.io_pool.call(export, light, path, guard, control=control)

        save_in_background(session, path, write)

    def all_charts(self) -> None:
        with_results(self._window, self._results, self._choose_folder)

    def _choose_folder(self, selection: ResultSelection) -> None:
        folder = ask_folder(self._window, "Choose a folder for the charts")
        if folder is None:
            return
        found = charts_in(folder)
        if not found:
            self._write_charts(selection, folder)
            return
        fresh = next(path for n in count(2) if not (path := folder / f"charts {n}").exists())
        tell(
            self._window,
            f"{words.quoted(folder.name)} already holds {words.counted(len(found), 'chart file')}: "
            f"{words.listed((path.name for path in found), 3)}. Replacing them also removes any "
            "that these results have no chart for.",
            {
                "Use a new folder inside it": lambda: self._write_charts(selection, fresh),
                "Replace them": lambda: self._write_charts(selection, folder),
            },
            "Cancel",
        )

    def _write_charts(self, selection: ResultSelection, folder: Path) -> None:
        export_in_worker(self._session, folder, workflows.export_charts, _light(selection))
