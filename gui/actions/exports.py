"""Handing the results over: report, workbook and charts."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.charts.focus import Focus
from engine.documents import exports
from gui.dialogs.saving import save_in_background
from gui.session.state import Session
from gui.widgets.asking import ask_folder, ask_save, tell


def with_results(window: QWidget, session: Session, act: Callable[[Focus], object]) -> None:
    """Act on the results on show, after a word of warning if they are out of date."""
    focus = session.results.focus
    if focus and session.is_stale:
        message = "The set-up has changed since these results were made. Use them as they are?"
        tell(window, message, {"Use these results": lambda: act(focus)}, "Cancel")
    elif focus:
        act(focus)


class ExportActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def report(self, suffix: str) -> None:
        self._file(
            "report", {suffix: "PDF" if suffix == ".pdf" else "Word document"}, exports.save_reports
        )

    def workbook(self) -> None:
        self._file("results", {".xlsx": "Excel workbook"}, exports.save_results)

    def all_charts(self) -> None:
        def act(focus: Focus) -> None:
            if folder := ask_folder(self._window, "Choose a folder for the charts"):
                self._write(exports.save_charts, focus, folder)

        with_results(self._window, self._session, act)

    def _file(self, noun: str, kinds: dict[str, str], write: Callable[..., list[str]]) -> None:
        def act(focus: Focus) -> None:
            stem = f"{Path(focus.analysis.run.problem.dataset.name).stem} {noun}"
            if path := ask_save(self._window, f"Export {noun}", stem, kinds):
                self._write(write, focus, path)

        with_results(self._window, self._session, act)

    def _write(self, write: Callable[..., list[str]], focus: Focus, path: Path) -> None:
        session = self._session
        # A fresh analysis travels light: what the window has worked out stays behind.
        light = replace(focus, analysis=Analysis(focus.analysis.run), key=focus.chosen.key)
        save_in_background(
            session, path, lambda control: session.clerk.call(write, light, path, control=control)
        )
