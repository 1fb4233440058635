"""Starts the application: the window first, and the slow libraries behind it."""

import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.common import words
from engine.common.files import RESOURCES
from engine.common.libraries import preload
from gui.widgets import preferences, theme
from gui.widgets.asking import tell
from gui.window import MainWindow
from gui.worker import Task

_LOADED_LATER = (
    "engine.data.reading.files",
    "engine.storage.project_file",
    "pandas",
    "scipy.special",
    "gui.pages.compare.page",
    "gui.pages.data.page",
    "gui.pages.explain",
    "gui.pages.predict.page",
    "gui.pages.separate.page",
)


def set_up(application: QApplication) -> None:
    application.setApplicationName("Foldwise")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if (name := preferences.recall("theme", "system")) != "system":
        theme.choose(name)
    # A thread that is busy in Python hands the interpreter back to the window this often.
    sys.setswitchinterval(0.0005)


def catch_faults(window: MainWindow) -> logging.Handler:
    """Give an unexpected exception a calm message and a log entry, and keep the work open."""
    path, log = preferences.home() / "foldwise.log", logging.getLogger("foldwise")
    handler = RotatingFileHandler(
        path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)

    def caught(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        log.error("Unexpected fault", exc_info=(kind, error, trace))
        if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
            tell(
                window,
                "Something went wrong, and that step was not finished. Your work is "
                "still open, and "
                f"you can save it as usual.\n\nDetails for a bug report are in {path}",
            )

    sys.excepthook = caught
    return handler


def warm_up(window: MainWindow) -> None:
    """While the user picks a file, start the workers and load what results will need."""
    session = window.session

    def load(_: object) -> None:
        session.io_pool.warm_up()
        session.compute_pool.warm_up()
        preload(_LOADED_LATER)
        from engine.plotting.text_metrics import measure_common_letters

        measure_common_letters()

    def build_pages(_: object) -> None:
        QTimer.singleShot(0, window, lambda: window.stage.data)
        QTimer.singleShot(50, window, lambda: window.stage.compare)

    session.tasks.start("warm-up", Task(load, build_pages))


class FileOpener(QObject):
    """macOS tells a program of a double-clicked file by an event, and not by an argument.

    It sends that event for each of the `arguments` too, which are opened already.
    """

    def __init__(self, window: MainWindow, arguments: Sequence[Path] = ()) -> None:
        super().__init__(window)
        self._window = window
        self._arguments = {path.resolve() for path in arguments}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        path = Path(event.file())
        if path.resolve() in self._arguments:
            self._arguments.remove(path.resolve())
        else:
            self._window.files.open(path)
        return True


def open_first(window: MainWindow, paths: Sequence[Path]) -> None:
    window.files.open(paths[0])
    if len(paths) > 1:
        tell(
            window,
            f"Foldwise opens one file at a time, and took {words.quoted(paths[0].name)}. "
            "To add another file's rows or columns to it, use 'Add a step' on the Data page.",
        )


def run_window(paths: Sequence[Path]) -> int:
    application = QApplication(sys.argv[:1])
    set_up(application)
    window = MainWindow()
    catch_faults(window)
    window.show()
    QTimer.singleShot(50, lambda: warm_up(window))
    if sys.platform == "darwin":  # Elsewhere it would only slow every event.
        application.installEventFilter(FileOpener(window, paths))
    if paths:
        QTimer.singleShot(60, lambda: open_first(window, paths))
    status = application.exec()
    window.session.close()
    return status
