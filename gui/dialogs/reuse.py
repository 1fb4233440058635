"""Uses a set-up on another file, and offers to where a file has the same columns."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.jobs.control import Control
from engine.storage.project import Project
from engine.storage.set_up import SetUp, are_same_columns
from engine.workflows import CheckedProject, Source
from gui.dialogs.files import FileActions
from gui.session.opening import OPEN
from gui.session.origin import Origin
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import DATA_FILES, ask_folder, ask_open
from gui.worker import Task

_LOOK = "look for a set-up"
_TITLE = "Use this set-up on another file"


class ReuseActions(QObject):
    def __init__(self, window: QWidget, session: Session, files: FileActions) -> None:
        super().__init__(window)
        self._window, self._session, self._files = window, session, files
        self.notice = parts.Notice("Set-up")
        self.notice.say("")
        session.opened.connect(self._withdraw)
        files.opener.data_opened.connect(self._offer)

    def _withdraw(self) -> None:
        self._session.tasks.forget(_LOOK)
        self.notice.say("")

    def ask(self) -> None:
        session = self._session
        source = session.origin.source
        if isinstance(source, Path) and source.is_dir():
            path = ask_folder(self._window, _TITLE)
        else:
            path = ask_open(self._window, _TITLE, DATA_FILES)
        if path:
            set_up = SetUp.of(session.project)
            self._files.unless_unsaved(lambda: self._use(lambda: set_up, path))

    def _offer(self, former: Project) -> None:
        """Offer the set-up that was open, if it had been worked on, or else a recent one."""
        session = self._session
        dataset, source = session.project.dataset, session.origin.source
        if source is None:
            return
        set_up, names = SetUp.of(former), [column.name for column in dataset.columns]
        is_worked_on = former.run or former.plan.selection != session.plan.selection
        if is_worked_on and are_same_columns(set_up.columns, names):
            self._say(former.dataset.name, lambda: set_up, source)
            return
        recent = preferences.recent_files()

        def look(_: Control) -> Path | None:
            from engine.monthly.reuse import project_like

            return project_like(dataset, recent)

        def found(path: Path | None) -> None:
            if path:
                self._say(path.name, lambda: workflows.open_set_up(path), source)

        session.tasks.start(_LOOK, Task(look, found))

    def _say(self, name: str, set_up: Callable[[], SetUp], source: Source) -> None:
        def use() -> None:
            if self._session.results.run or self._session.can_undo:
                self._files.unless_unsaved(lambda: self._use(set_up, source))
            else:
                self._use(set_up, source)

        self.notice.say(
            " Its steps, target, columns and classifiers can be used here.",
            links={"Use that set-up": use, "No thanks": self._withdraw},
            lead=f"These are the columns of {words.quoted(name)}.",
        )

    def _use(self, set_up: Callable[[], SetUp], source: Source) -> None:
        session, origin = self._session, Origin.of_source(source)
        revision = session.revision

        def work(control: Control) -> tuple[CheckedProject, list[str]]:
            from engine.monthly.reuse import open_with

            return open_with(set_up(), source, session.io_pool, control)

        def adopt(opened: CheckedProject, notes: list[str]) -> None:
            session.adopt(opened, origin, is_unsaved=True)
            if isinstance(source, Path):
                preferences.add_recent(source)
            if notes:
                links: dict[str, Callable[[], object]] = {"Close": self._withdraw}
                self.notice.say(f" {' '.join(notes)}", "caution", links, "The set-up is in use.")
            session.noticed.emit("The set-up is in use. Press Run.")

        def done(made: tuple[CheckedProject, list[str]]) -> None:
            if session.revision == revision:
                adopt(*made)
            else:
                self._files.unless_unsaved(lambda: adopt(*made))

        session.tasks.start(OPEN, Task(work, done, label="Repeating the set-up…"))
