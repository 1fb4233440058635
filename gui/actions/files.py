"""Opening and saving the work, never losing any without asking."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.data.dataset import ImportOptions
from engine.data.examples import Example
from engine.data.formats import DATA_SUFFIXES, TYPED_SUFFIXES
from gui.dialogs.saving import save_in_background
from gui.session.opening import Opener, Source
from gui.session.recovery import Recovery
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import ask_open, ask_save, file_filter, tell


def source_in(data: QMimeData) -> Source | None:
    """A dropped or pasted file, or cells."""
    files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
    return Path(files[0]) if files else data.text() if "\n" in data.text().strip() else None


class FileActions(QObject):
    model_chosen = Signal(object)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.opener, self.recovery = Opener(session), Recovery(session)
        self.opener.unusable.connect(self._unusable)

    def unless_unsaved(self, proceed: Callable[[], object]) -> None:
        if not self._session.is_unsaved:
            proceed()
            return
        answers = {"Save…": lambda: self.save(then=proceed), "Don't save": proceed}
        tell(
            self._window,
            "Save this work as a project first? Otherwise its results will be lost.",
            answers,
            "Cancel",
        )

    def ask_open(self) -> None:
        kinds = file_filter("Data files and projects", (*DATA_SUFFIXES, PROJECT_SUFFIX))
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
        if session.source and session.dataset:
            self._ask_options(session.source, session.dataset.asked, self.unless_unsaved)

    def _ask_options(
        self, source: Source, options: ImportOptions, guard: Callable[..., object]
    ) -> None:
        from gui.dialogs.importing import ImportDialog

        dialog = ImportDialog(self._window, self._session, source, options)

        def accepted() -> None:
            chosen = dialog.options
            guard(lambda: self.opener.open(source, chosen))

        dialog.ask(accepted)

    def _unusable(self, source: Source | None, message: str) -> None:
        mendable = isinstance(source, str) or (
            source
            and source.is_file()
            and source.stat().st_size
            and source.suffix.lower() not in TYPED_SUFFIXES
        )
        answers: dict[str, Callable[[], object]] = {}
        if source and mendable:
            answers["Import options…"] = lambda: self._ask_options(
                source, ImportOptions(), lambda go: go()
            )
        tell(self._window, message, answers, "Close")

    def save(self, anew: bool = False, then: Callable[[], object] = lambda: None) -> None:
        from engine.documents.project import save_project

        session, work = self._session, self._session.work
        if work is None:
            return
        path = None if anew else session.project
        stem = Path(work.dataset.name).stem
        if path := path or ask_save(
            self._window, "Save project", stem, {PROJECT_SUFFIX: "Foldwise project"}
        ):

            def saved() -> None:
                session.mark_saved(work, path)
                preferences.add_recent(path)
                then()

            save_in_background(session, path, lambda _: save_project(work, path), saved)

    def offer_recovery(self, notice: parts.Notice) -> None:
        path = self.recovery.abandoned()
        if path is None:
            notice.say("")
            return

        def discard() -> None:
            self.recovery.discard(path)
            self.offer_recovery(notice)

        links: dict[str, Callable[[], object]] = {
            "Recover it": lambda: self.opener.open_project(
                path, lambda: self.recovery.take_over(path)
            ),
            "Discard it": discard,
        }
        notice.say(
            " Its last finished run was kept.",
            "caution",
            links,
            "Foldwise was not closed properly.",
        )
