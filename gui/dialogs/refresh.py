"""Refresh: its offer, its questions, its progress, and what it advises and has written."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QWidget

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.jobs.control import Control, Progress
from engine.storage.project import Project
from engine.storage.sources import ChangedFiles, all_files, source_files, with_file_moved
from gui.session.origin import Origin, Stamps, stamps_of
from gui.session.running import Runner
from gui.session.state import CHECK, Session
from gui.widgets import parts
from gui.widgets.asking import DATA_FILES, Dialog, ask_folder, ask_open, tell
from gui.worker import Task

if TYPE_CHECKING:
    from engine.monthly.refresh import Refresh
    from engine.monthly.writing import Refreshed

T = TypeVar("T")
_LANE, _LOOK = "refresh", "look for changes"
_NO_OUTPUTS = "Nothing has been exported yet. Whatever you export, Refresh will write again."
_KEPT = "Predict has the new rows. The other pages show those that the kept model learned from."


class RefreshActions(QObject):
    listed = Signal()  # A refresh has made a new list.

    def __init__(self, window: QWidget, session: Session, runner: Runner) -> None:
        super().__init__(window)
        self._window, self._session, self._runner = window, session, runner
        self.notice = parts.Notice("Changed files")
        self.notice.say("")
        session.opened.connect(self._withdraw)

    @property
    def is_possible(self) -> bool:
        session = self._session
        is_busy = self._runner.is_busy or session.tasks.busy(CHECK)
        return not is_busy and bool(all_files(session.project))

    def _withdraw(self) -> None:
        self._session.tasks.forget(_LOOK)
        self.notice.say("")

    def offer_if_changed(self) -> None:
        """Look at the files of a project that has just been opened."""
        session, project = self._session, self._session.project
        files = [path for path in all_files(project) if path.exists()]
        is_comparable = not project.kept or set(source_files(project)) <= set(files)
        if not (files and project.has_results and is_comparable):
            return

        def look(control: Control) -> list[str]:
            changes = workflows.find_changes(project, files, session.io_pool, control, True)
            return changes.unseen_by(project)

        def offer(names: list[str]) -> None:
            if names:
                lead = f"There is new data in {words.named(names)}."
                text = " Refresh checks the model, and makes new copies of your exported files."
                links: dict[str, Callable[[], object]] = {
                    "Refresh": self.start,
                    "Not now": self._withdraw,
                }
                self.notice.say(text, "caution", links, lead)

        session.tasks.start(_LOOK, Task(look, offer, failed=lambda _: None))

    def start(self) -> None:
        if self.is_possible:
            self._session.tasks.forget(_LOOK)
            self._find_files(self._runner.earlier.whole_project(), ())
        else:
            self._session.noticed.emit("Refresh can start when the work in hand has finished.")

    def _find_files(self, project: Project, skipped: tuple[Path, ...]) -> None:
        """Ask about each file that has gone, and then begin."""
        files = [path for path in all_files(project) if path not in skipped]
        gone = next((path for path in files if not path.exists()), None)
        if gone is None:
            dialog = RefreshDialog(self._window, self._session, project, files, self._unchanged)
            dialog.listed.connect(self.listed)
            dialog.begin()
            return
        answers: dict[str, Callable[[], object]] = {}
        answers["Find it…"] = lambda: self._move(project, gone, skipped)
        # A kept model's own rows are older than those that were last read.
        if not (project.kept and gone in source_files(project)):
            more = (*skipped, gone)
            answers["Use the rows read before"] = lambda: self._find_files(project, more)
        question = (
            f"{words.quoted(gone.name)} is no longer in {words.quoted(gone.parent)}. Where is it "
            "now? A newer file with another name will do."
        )
        tell(self._window, question, answers, "Cancel")

    def _move(self, project: Project, old: Path, skipped: tuple[Path, ...] = ()) -> None:
        title = f"Choose what replaces {old.name}"
        if old.is_dir() or not old.suffix:
            new = ask_folder(self._window, title)
        else:
            new = ask_open(self._window, title, DATA_FILES)
        if new:
            self._find_files(with_file_moved(project, old, new), skipped)

    def _unchanged(self, project: Project, files: list[Path]) -> None:
        def go_on(renew: bool) -> None:
            dialog = RefreshDialog(self._window, self._session, project, files, None)
            dialog.begin(renew)

        answers: dict[str, Callable[[], object]] = {}
        if source := project.source:
            answers["Choose a newer file…"] = lambda: self._move(project, Path(source))
        if project.outputs:
            answers["Write the files again"] = lambda: go_on(False)
        if project.kept:
            answers["Renew the model"] = lambda: go_on(True)
        names = words.named(path.name for path in files) or "the files"
        tell(self._window, f"Nothing has changed in {names}.", answers, "Close")


class RefreshDialog(Dialog):
    listed = Signal()

    """It keeps the window waiting, and the project is replaced only when all is written."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        project: Project,
        files: list[Path],
        unchanged: Callable[[Project, list[Path]], object] | None,
    ) -> None:
        super().__init__(parent, "Refresh", "every-month", (620, 400))
        self._session, self._project, self._files = session, project, files
        self._unchanged = unchanged
        self._stamps: Stamps = stamps_of(files)
        self._refresh: Refresh | None = None
        self._shown: Refreshed | None = None
        self.advice = parts.Notice("Advice")
        self.status = parts.label("", wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.files = QListWidget()
        parts.describe(self.files, "The files that were written", "Double-click one to open it.")
        self.files.itemActivated.connect(self._open_file)
        self.notes = parts.label("", "muted", wrap=True)
        self.overrule = parts.button("", self._overrule, "Write the files with the other model.")
        self.overrule.setAutoDefault(False)
        self.open_file = parts.button(
            "Open the file", lambda: self._open_file(self.files.currentItem())
        )
        self.ready = parts.label("", "heading")
        outcome = self.ready, self.files, self.advice, self.status, self.bar, self.notes
        self.arrange(*outcome, parts.STRETCH, extra=(self.open_file, self.overrule))
        self.advice.say("")
        session.tasks.progressed.connect(self._show_progress)

    def begin(self, renew: bool | None = None) -> None:
        """`renew` decides for the model, in the place of the advice."""
        session, project, files = self._session, self._project, self._files

        def read(control: Control) -> tuple[ChangedFiles, list[str]]:
            changes = workflows.find_changes(project, files, session.io_pool, control, True)
            return changes, changes.unseen_by(project)

        def prepare(found: tuple[ChangedFiles, list[str]]) -> None:
            changes, news = found
            is_current = project.is_finished and not project.is_stale
            if self._unchanged and is_current and not news:
                self._remember_places()
                self.reject()
                self._unchanged(project, files)
                return

            def work(control: Control) -> Refresh:
                from engine.monthly import refresh

                pool = session.compute_pool
                return refresh.prepare(project, changes, pool, control, session.models)

            self._start(work, write)

        def write(refresh: Refresh) -> None:
            self._refresh = refresh
            advice = refresh.advice
            is_chosen = renew is not None and advice.can_be_overruled
            self._write(bool(renew) if is_chosen else advice.is_to_renew)

        self.open()
        self._start(read, prepare)
        self.status.setText("Reading the files…")

    def _remember_places(self) -> None:
        """Keep where the user has found the files, even though they hold nothing new."""
        session, project = self._session, self._project
        if all_files(project) != all_files(session.project):
            opened = workflows.CheckedProject(project, session.checked)
            session.adopt(opened, self._origin(project), is_unsaved=True)

    def _start(self, work: Callable[[Control], T], done: Callable[[T], object]) -> None:
        self._show_waiting(True)
        task = Task(work, done, failed=self._failed, stopped=self._stopped)
        self._session.tasks.start(_LANE, task)

    def _write(self, renew: bool) -> None:
        session, refresh, day = self._session, self._refresh, datetime.date.today().isoformat()
        assert refresh is not None

        def work(control: Control) -> Refreshed:
            from engine.monthly.writing import finish

            return finish(refresh, renew, day, session.compute_pool, control, session.models)

        self._start(work, self._take)

    def _overrule(self) -> None:
        assert self._shown is not None
        self._write(not self._shown.is_renewed)

    def _origin(self, project: Project) -> Origin:
        origin = self._session.origin
        return replace(origin, source=Path(project.source)) if project.source else origin

    def _take(self, made: Refreshed) -> None:
        project = made.opened.project
        # A kept model's data is older than its files, so a run must still ask about them.
        read = {path: self._stamps.get(path) for path in source_files(project)}
        origin = replace(self._origin(project), settled={} if project.kept else read)
        self._session.adopt(made.opened, origin, is_unsaved=True)
        self._shown = made
        self._show(made)
        if project.kept or project.rows_to_predict is not None:
            self.listed.emit()

    def _show(self, made: Refreshed) -> None:
        assert self._refresh is not None
        advice = self._refresh.advice
        look = "caution" if advice.is_to_renew else "good"
        self.advice.say(f" {advice.explanation}", look, lead=advice.headline)
        status = made.model
        if made.is_renewed != advice.is_to_renew:
            status = f"You chose otherwise. {status}"
        files = "file is" if len(made.written) == 1 else f"{len(made.written)} files are"
        self.ready.setText(f"Your new {files} ready.")
        self.status.setText(status)
        self.files.clear()
        for path in made.written:
            item = QListWidgetItem(
                f"{path.name}, in the folder {words.quoted(path.parent.name)}", self.files
            )
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(parts.tip(str(path)))
        self.files.setCurrentRow(0)
        project, notes = made.opened.project, [*self._refresh.notes, *made.messages]
        if not project.outputs:
            notes.append(_NO_OUTPUTS)
        if project.kept:
            notes.append(_KEPT)
        self.notes.setText("\n".join([*notes, "Save the project to remember this for next time."]))
        self.overrule.setText(
            "Keep the old model instead" if made.is_renewed else "Fit a new model anyway"
        )
        self._show_waiting(False)

    def _show_waiting(self, is_waiting: bool) -> None:
        made, refresh = self._shown, self._refresh
        self.bar.setRange(0, 0)
        self.bar.setVisible(is_waiting)
        self.files.setVisible(not is_waiting and bool(made and made.written))
        for each in (self.ready, self.open_file):
            each.setVisible(not self.files.isHidden())
        self.notes.setVisible(not is_waiting)
        self.overrule.setVisible(
            not is_waiting and bool(refresh and refresh.advice.can_be_overruled)
        )
        self.buttons.buttons()[0].setText("Cancel" if is_waiting else "Close")

    def _show_progress(self, lane: str, progress: Progress) -> None:
        if lane == _LANE:
            self.status.setText(f"{progress.label}…")

    def _open_file(self, item: QListWidgetItem) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(item.data(Qt.ItemDataRole.UserRole)))

    def _stopped(self) -> None:
        if self._shown:
            self._show(self._shown)
        else:
            super().reject()

    def _failed(self, error: InputError) -> None:
        self._session.tasks.refused.emit(f"{error}\n\nThe project is as it was.")

    def reject(self) -> None:
        tasks = self._session.tasks
        if tasks.busy(_LANE):
            tasks.drop(_LANE)
            self._session.noticed.emit("Refresh was cancelled. The project is as it was.")
        super().reject()
