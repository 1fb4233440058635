"""Saving the work as a project, and never losing any without asking."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.common.files import PROJECT_SUFFIX, stamp_of
from gui.dialogs.saving import save_in_background
from gui.session.state import CHECK, Session
from gui.widgets import preferences
from gui.widgets.asking import ask_save, tell

Action = Callable[[], object]


class ProjectActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session

    def unless_unsaved(self, proceed: Action) -> None:
        session = self._session
        if not session.is_unsaved:
            proceed()
            return
        lost = "its results" if session.results.run else "your changes to its set-up"
        tell(
            self._window,
            f"Save this work as a project first? Otherwise {lost} will be lost.",
            {"Save…": lambda: self.save(then=proceed), "Don't save": proceed},
            "Cancel",
        )

    def save(self, anew: bool = False, then: Action | None = None) -> None:
        session = self._session
        if session.dataset is None:
            return
        path = None if anew else session.origin.project
        fuller = session.fuller_work
        if fuller is None or fuller.run is session.results.run:
            self._choose_place(path, None, then)
            return
        tell(
            self._window,
            "The run on show has not finished, and a project opens with one run. Save the earlier "
            f"results instead?\n\n{fuller.title}",
            {
                "Save the earlier results": lambda: self._choose_place(path, fuller, then),
                "Save the unfinished run": lambda: self._choose_place(path, None, then),
            },
            "Cancel",
        )

    def _choose_place(
        self, path: Path | None, work: workflows.Project | None, then: Action | None
    ) -> None:
        """Without `work`, it is whatever is on screen once every question has been answered."""
        session = self._session
        if path is None and session.dataset:
            stem = Path(session.dataset.name).stem
            path = ask_save(
                self._window, "Save project", stem, {PROJECT_SUFFIX: "Foldwise project"}
            )
        if path is None:
            return
        tasks, dataset = session.tasks, session.dataset

        def settled() -> None:
            if session.dataset is dataset:
                self._unless_changed(path, work, then)

        tasks.when(lambda: not (tasks.busy(CHECK) or tasks.busy(f"save {path}")), settled)

    def _unless_changed(
        self, path: Path, work: workflows.Project | None, then: Action | None
    ) -> None:
        if not self._session.origin.was_saved_elsewhere(path):
            self._write(path, work, then)
            return
        tell(
            self._window,
            f"{words.quoted(path.name)} has been saved by another window or program since this "
            "one read it. Replacing it would lose that work.",
            {
                "Save under another name…": lambda: self._choose_place(None, work, then),
                "Replace it": lambda: self._write(path, work, then),
            },
            "Cancel",
        )

    def _write(self, path: Path, chosen: workflows.Project | None, then: Action | None) -> None:
        session = self._session
        work, guard = chosen or session.work, session.guard(but=session.origin.project)
        if work is None:
            return

        def saved() -> None:
            session.mark_saved(work, session.origin.saved_as(path, stamp_of(path)))
            preferences.add_recent(path)
            if then and chosen is None and session.is_unsaved and work.dataset is session.dataset:
                self._choose_place(path, None, then)  # More has finished in the meantime.
            elif then:
                then()

        save_in_background(session, path, lambda _: workflows.save(work, path, guard), saved)
