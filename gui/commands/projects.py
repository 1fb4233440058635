"""Saving the work as a project, and never losing any without asking."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.common.files import PROJECT_SUFFIX, stamp_of
from engine.storage.project import Project
from gui.dialogs.saving import save_in_background
from gui.session.opening import Callback
from gui.session.runs import EarlierRuns
from gui.session.state import CHECK, Session
from gui.widgets import preferences
from gui.widgets.asking import ask_save, tell


class ProjectActions:
    def __init__(self, window: QWidget, session: Session, earlier: EarlierRuns) -> None:
        self._earlier = earlier
        self._window = window
        self._session = session

    def unless_unsaved(self, proceed: Callback) -> None:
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

    def save(self, anew: bool = False, then: Callback | None = None) -> None:
        session = self._session
        if session.dataset is None:
            return
        path = None if anew else session.origin.project
        fuller = self._earlier.fuller_project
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
        self, path: Path | None, project: Project | None, then: Callback | None
    ) -> None:
        """Ask where to save `project`, or else whatever is on show after the last question."""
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
                self._unless_changed(path, project, then)

        tasks.when(lambda: not (tasks.busy(CHECK) or tasks.busy(f"save {path}")), settled)

    def _unless_changed(self, path: Path, project: Project | None, then: Callback | None) -> None:
        if not self._session.origin.was_saved_elsewhere(path):
            self._write(path, project, then)
            return
        tell(
            self._window,
            f"{words.quoted(path.name)} has been saved by another window or program since this "
            "one read it. Replacing it would lose that work.",
            {
                "Save under another name…": lambda: self._choose_place(None, project, then),
                "Replace it": lambda: self._write(path, project, then),
            },
            "Cancel",
        )

    def _write(self, path: Path, chosen: Project | None, then: Callback | None) -> None:
        session = self._session
        project, guard = chosen or session.project, session.guard(but=session.origin.project)

        def saved() -> None:
            session.mark_saved(project, session.origin.saved_as(path, stamp_of(path)))
            preferences.add_recent(path)
            if (
                then
                and chosen is None
                and session.is_unsaved
                and project.dataset is session.dataset
            ):
                self._choose_place(path, None, then)  # More has finished in the meantime.
            elif then:
                then()

        save_in_background(session, path, lambda _: workflows.save(project, path, guard), saved)
