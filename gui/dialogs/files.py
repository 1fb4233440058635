"""Opens, saves and recovers projects, and never loses work without asking."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine import workflows
from engine.common import words
from engine.common.data_files import DATA_SUFFIXES, JSON_SUFFIXES, TYPED_SUFFIXES
from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX, stamp_of
from engine.data.dataset import ImportOptions
from engine.data.examples import Example
from engine.storage.project import Project
from engine.storage.sources import ChangedFiles
from engine.workflows import Source
from gui.dialogs.saving import save_in_background
from gui.session.opening import Callback, Opener
from gui.session.origin import Stamps
from gui.session.recovery import Recovery
from gui.session.running import Runner
from gui.session.runs import EarlierRuns
from gui.session.state import CHECK, Session
from gui.widgets import parts, preferences
from gui.widgets.asking import ask_folder, ask_open, ask_save, file_filter, tell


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
        whole = self._earlier.whole_project()
        tell(
            self._window,
            "The run on show has not finished, and a project opens with one run. Save the earlier "
            f"results instead?\n\n{fuller.title}",
            {
                "Save the earlier results": lambda: self._choose_place(path, whole, then),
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


def source_in(data: QMimeData) -> Source | None:
    """Return the file or the cells that were dropped or pasted."""
    if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
        return Path(files[0])
    return data.text() if "\n" in data.text().strip() else None


def _may_be_mended(source: Source) -> bool:
    """Whether other import options might make a file readable."""
    if isinstance(source, str):
        return True
    has_content = source.is_dir() or (source.is_file() and source.stat().st_size > 0)
    return has_content and source.suffix.lower() not in (*TYPED_SUFFIXES, *JSON_SUFFIXES)


class FileActions(QObject):
    model_chosen = Signal(object)

    def __init__(self, window: QWidget, session: Session, runner: Runner) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._runner = runner
        self.projects = ProjectActions(window, session, runner.earlier)
        self.unless_unsaved = self.projects.unless_unsaved
        self.opener = Opener(session, self.unless_unsaved, runner.earlier.whole_project)
        self.recovery = Recovery(session, runner.earlier)
        self.opener.unusable.connect(self._unusable)
        self.opener.misfit.connect(self._offer_to_start_afresh)
        runner.files_changed.connect(self._offer_to_read_again)
        runner.finished.connect(self.recovery.keep)

    def ask_open(self) -> None:
        kinds = file_filter(
            "Data, projects and models", (*DATA_SUFFIXES, PROJECT_SUFFIX, MODEL_SUFFIX)
        )
        if path := ask_open(self._window, "Open", kinds):
            self.open(path)

    def ask_open_folder(self) -> None:
        if path := ask_folder(self._window, "Open a folder of like files"):
            self.open(path)

    def open(self, source: Source) -> None:
        if isinstance(source, Path) and source.suffix.lower() == MODEL_SUFFIX:
            self.model_chosen.emit(source)
        else:
            self.unless_unsaved(lambda: self.opener.open(source))

    def open_example(self, example: Example) -> None:
        self.unless_unsaved(lambda: self.opener.open_example(example))

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if source := data and source_in(data):
            self.open(source)
        else:
            tell(
                self._window,
                "There is no table to paste. Copy the cells, with their headings, from a "
                "spreadsheet.",
            )

    def import_options(self) -> None:
        session = self._session
        if session.origin.source and session.dataset:
            self._ask_options(session.origin.source, session.dataset.asked, self.opener.read_again)

    def _ask_options(
        self, source: Source, options: ImportOptions, use: Callable[[ImportOptions], object]
    ) -> None:
        from gui.dialogs.importing import ImportDialog

        dialog = ImportDialog(self._window, self._session, source, options)
        dialog.ask(lambda: use(dialog.options))

    def _offer_to_read_again(self, changes: ChangedFiles, stamps: Stamps) -> None:
        def run_as_read() -> None:
            self._session.settle_files(stamps)
            self._runner.run()

        def read() -> None:
            self.opener.take_changes(changes, stamps, self._runner.run)

        names = words.named(changes.names)
        text, label = f"{names} has changed since it was read.", "Read it again"
        if len(changes.names) > 1:
            text, label = f"{names} have changed since they were read.", "Read them again"
        tell(self._window, text, {label: read, "Run on the old rows": run_as_read}, "Cancel")

    def _offer_to_start_afresh(self, why: str, start_afresh: Callback) -> None:
        tell(
            self._window,
            f"The set-up does not fit these rows. {why}\n\nStarting afresh keeps the earlier "
            "runs, but not the steps or the choice of columns.",
            {"Start afresh": start_afresh},
            "Keep the old rows",
        )

    def _unusable(self, source: Source | None, message: str) -> None:
        answers: dict[str, Callable[[], object]] = {}
        if source and _may_be_mended(source):
            answers["Import options…"] = lambda: self._ask_options(
                source, ImportOptions(), lambda options: self.opener.open(source, options)
            )
        tell(self._window, message, answers, "Close")

    def offer_recovery(self, notice: parts.Notice) -> None:
        path = self.recovery.abandoned()
        if path is None:
            notice.say("")
            return

        def discard() -> None:
            self.recovery.discard(path)
            self.offer_recovery(notice)

        def recovered() -> None:
            self.recovery.take_over(path)
            self.offer_recovery(notice)

        def recover() -> None:
            self.unless_unsaved(lambda: self.opener.open_project(path, recovered))

        notice.say(
            " Your unsaved work was kept.",
            "caution",
            {"Recover it": recover, "Discard it": discard},
            "Foldwise was not closed properly.",
        )
