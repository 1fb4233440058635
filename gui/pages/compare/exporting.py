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
from engine.reporting.selection import ResultSelection
from gui.dialogs.report import ReportDialog
from gui.dialogs.saving import export_in_worker, save_in_background
from gui.session.state import Session
from gui.widgets.asking import ask_folder, ask_save, tell


def with_results(
    window: QWidget, session: Session, act: Callable[[ResultSelection], object]
) -> None:
    """Act on the results on show, after a word of warning if they are out of date."""
    focus = session.results.focus
    if focus and session.is_stale:
        message = "The set-up has changed since these results were made. Use them as they are?"
        marked = replace(focus, out_of_date=True)
        tell(window, message, {"Use these results": lambda: act(marked)}, "Cancel")
    elif focus:
        act(focus)


def _light(focus: ResultSelection) -> ResultSelection:
    """A fresh analysis travels light: what the window has worked out stays behind."""
    return replace(focus, analysis=Analysis(focus.analysis.run), key=focus.chosen.key)


class ExportActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session

    def report(self, suffix: str = "") -> None:
        """Without a format, the dialog offers the last one used."""
        session = self._session

        def act(focus: ResultSelection) -> None:
            def write(path: Path) -> None:
                self._write_document(focus, session.publishing.sections, path)

            ReportDialog(self._window, session, focus, write, suffix).open()

        with_results(self._window, session, act)

    def slides(self) -> None:
        def act(focus: ResultSelection) -> None:
            if path := self._ask_path(focus, "slides", {".pptx": "PowerPoint slides"}):
                self._write_document(focus, workflows.SLIDE_SECTIONS, path)

        with_results(self._window, self._session, act)

    def workbook(self) -> None:
        def act(focus: ResultSelection) -> None:
            if path := self._ask_path(focus, "results", {".xlsx": "Excel workbook"}):
                export_in_worker(self._session, _light(focus), path)

        with_results(self._window, self._session, act)

    def _ask_path(self, focus: ResultSelection, noun: str, kinds: dict[str, str]) -> Path | None:
        stem = f"{Path(focus.analysis.run.problem.dataset.name).stem} {noun}"
        return ask_save(self._window, f"Export {noun}", stem, kinds)

    def _write_document(
        self, focus: ResultSelection, sections: tuple[str, ...], path: Path
    ) -> None:
        session = self._session
        work, shown = session.work, session.on_show
        guard = session.main.guard()
        assert work is not None

        def write(control: Control) -> list[str]:
            guard.require_safe(path)  # Before any fitting.
            dossier = workflows.gather(work, focus, sections, session.compute_pool, control, shown)
            light = replace(dossier, focus=_light(dossier.focus))
            return session.io_pool.call(workflows.export, light, path, guard, control=control)

        save_in_background(session, path, write)

    def all_charts(self) -> None:
        with_results(self._window, self._session, self._choose_folder)

    def _choose_folder(self, focus: ResultSelection) -> None:
        folder = ask_folder(self._window, "Choose a folder for the charts")
        if folder is None:
            return
        found = workflows.charts_in(folder)
        if not found:
            self._write_charts(focus, folder)
            return
        fresh = next(path for n in count(2) if not (path := folder / f"charts {n}").exists())
        tell(
            self._window,
            f"{words.quoted(folder.name)} already holds {words.counted(len(found), 'chart file')}: "
            f"{words.listed((path.name for path in found), 3)}. Replacing them also removes any "
            "that these results have no chart for.",
            {
                "Use a new folder inside it": lambda: self._write_charts(focus, fresh),
                "Replace them": lambda: self._write_charts(focus, folder),
            },
            "Cancel",
        )

    def _write_charts(self, focus: ResultSelection, folder: Path) -> None:
        session = self._session
        arguments = (_light(focus), folder, session.main.guard(), True)
        save_in_background(
            session,
            folder,
            lambda c: session.io_pool.call(workflows.export_charts, *arguments, control=c),
        )
