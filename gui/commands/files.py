"""Opening files, reading them again, and recovering work after a crash."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.common import words
from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.data.dataset import ImportOptions
from engine.data.examples import Example
from engine.data.formats import DATA_SUFFIXES, TYPED_SUFFIXES
from engine.workflows import Source
from gui.commands.projects import ProjectActions
from gui.session.opening import Opener
from gui.session.recovery import Recovery
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import ask_open, file_filter, tell


def source_in(data: QMimeData) -> Source | None:
    """Return the file or the cells that were dropped or pasted."""
    if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
        return Path(files[0])
    return data.text() if "\n" in data.text().strip() else None


def _may_be_mended(source: Source) -> bool:
    """Whether other import options might make a file readable."""
    if isinstance(source, str):
        return True
    has_content = source.is_file() and source.stat().st_size > 0
    return has_content and source.suffix.lower() not in TYPED_SUFFIXES


class FileActions(QObject):
    model_chosen = Signal(object)

    def __init__(self, window: QWidget, session: Session, runner: Runner) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._runner = runner
        self.projects = ProjectActions(window, session, runner.earlier)
        self.unless_unsaved = self.projects.unless_unsaved
        self.opener = Opener(session, self.unless_unsaved)
        self.recovery = Recovery(session, runner.earlier)
        self.opener.unusable.connect(self._unusable)
        runner.source_changed.connect(self._offer_to_read_again)
        runner.finished.connect(self.recovery.keep)

    def ask_open(self) -> None:
        kinds = file_filter(
            "Data, projects and models", (*DATA_SUFFIXES, PROJECT_SUFFIX, MODEL_SUFFIX)
        )
        if path := ask_open(self._window, "Open", kinds):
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

    def _offer_to_read_again(self) -> None:
        session, dataset = self._session, self._session.dataset
        if dataset is None:
            return

        def run_as_read() -> None:
            session.ignore_changed_source()
            self._runner.run()

        tell(
            self._window,
            f"{words.quoted(dataset.name)} has changed since it was read.",
            {
                "Read it again": lambda: self.opener.read_again(dataset.asked, self._runner.run),
                "Run on the old rows": run_as_read,
            },
            "Cancel",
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
