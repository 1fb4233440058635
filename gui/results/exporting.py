"""Handing the results over: report, workbook and charts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import door
from engine.analysis.analysis import Analysis
from engine.charts.focus import Focus
from engine.common import words
from gui.dialogs.saving import export_in_worker, save_in_background
from gui.session.state import Session
from gui.widgets.asking import ask_folder, ask_save, tell


def with_results(window: QWidget, session: Session, act: Callable[[Focus], object]) -> None:
    """Act on the results on show, after a word of warning if they are out of date."""
    focus = session.results.focus
    if focus and session.is_stale:
        message = "The set-up has changed since these results were made. Use them as they are?"
        marked = replace(focus, out_of_date=True)
        tell(window, message, {"Use these results": lambda: act(marked)}, "Cancel")
    elif focus:
        act(focus)


def _light(focus: Focus) -> Focus:
    """A fresh analysis travels light: what the window has worked out stays behind."""
    return replace(focus, analysis=Analysis(focus.analysis.run), key=focus.chosen.key)


class ExportActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session

    def report(self, suffix: str) -> None:
        self._file("report", {suffix: "PDF" if suffix == ".pdf" else "Word document"})

    def workbook(self) -> None:
        self._file("results", {".xlsx": "Excel workbook"})

    def _file(self, noun: str, kinds: dict[str, str]) -> None:
        def act(focus: Focus) -> None:
            stem = f"{Path(focus.analysis.run.problem.dataset.name).stem} {noun}"
            if path := ask_save(self._window, f"Export {noun}", stem, kinds):
                export_in_worker(self._session, _light(focus), path)

        with_results(self._window, self._session, act)

    def all_charts(self) -> None:
        with_results(self._window, self._session, self._choose_folder)

    def _choose_folder(self, focus: Focus) -> None:
        folder = ask_folder(self._window, "Choose a folder for the charts")
        if folder is None:
            return
        found = door.charts_in(folder)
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

    def _write_charts(self, focus: Focus, folder: Path) -> None:
        session = self._session
        arguments = (_light(focus), folder, session.main.guard(), True)
        save_in_background(
            session, folder, lambda c: session.clerk.call(door.export_charts, *arguments, control=c)
        )
