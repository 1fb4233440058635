"""Messages, questions and file pickers."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.data.limits import DATA_SUFFIXES
from gui.widgets import preferences


def file_filter(name: str, suffixes: Sequence[str]) -> str:
    return f"{name} ({' '.join('*' + suffix for suffix in suffixes)})"


DATA_FILES = file_filter("Spreadsheets and data files", DATA_SUFFIXES)


def tell(
    parent: QWidget,
    message: str,
    answers: dict[str, Callable[[], object]] | None = None,
    dismiss: str = "OK",
) -> None:
    """A plain message, with a button for each thing that can be done about it."""
    box = QMessageBox(parent.window())
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Foldwise")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    acts = {
        box.addButton(name, QMessageBox.ButtonRole.AcceptRole): act
        for name, act in (answers or {}).items()
    }
    box.setEscapeButton(box.addButton(dismiss, QMessageBox.ButtonRole.RejectRole))
    if acts:
        box.setDefaultButton(next(iter(acts)))
    box.finished.connect(lambda _: acts.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def _folder() -> Path:
    return Path(preferences.recall("folder") or Path.home())


def _chosen(name: str) -> Path | None:
    if name:
        preferences.remember("folder", str(Path(name).parent))
    return Path(name).absolute() if name else None


def ask_open(parent: QWidget, title: str, *filters: str) -> Path | None:
    shown = ";;".join([*filters, "All files (*)"])
    return _chosen(QFileDialog.getOpenFileName(parent, title, str(_folder()), shown)[0])


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return Path(name) if name else None


def ask_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each ending. A name typed without one takes that of the chosen kind."""
    filters = {file_filter(name, [suffix]): suffix for suffix, name in kinds.items()}
    start = _folder() / (re.sub(r'[\\/:*?"<>|\s]+', " ", stem).strip()[:80] + next(iter(kinds)))
    name, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    path = _chosen(name)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(kind, next(iter(kinds))))
    if path.exists():  # The picker only asked about the name as it was typed.
        question = f"{path.name} exists already. Replace it?"
        if QMessageBox.question(parent, title, question) != QMessageBox.StandardButton.Yes:
            return None
    return path
