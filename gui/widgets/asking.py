"""Messages, questions, file pickers, and what all dialogs share."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from engine.common.data_files import DATA_SUFFIXES
from gui.widgets import parts, preferences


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


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, page: str, size: tuple[int, int] | None = None):
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setProperty("help", page)
        if size:
            room = self.screen().availableSize()
            self.resize(min(size[0], room.width() - 40), min(size[1], room.height() - 70))
        self.buttons = QDialogButtonBox(self)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        QShortcut(QKeySequence("F1"), self, self._help)

    def arrange(
        self, *items: parts.Item, accept: str = "", extra: tuple[parts.Item, ...] = ()
    ) -> None:
        """Lay out the content over the buttons: `accept` and Cancel, or else just Close."""
        standard = QDialogButtonBox.StandardButton
        if accept:
            self.accept_button = self.buttons.addButton(
                accept, QDialogButtonBox.ButtonRole.AcceptRole
            )
            self.accept_button.setDefault(True)
        self.buttons.addButton(standard.Cancel if accept else standard.Close).setAutoDefault(False)
        foot = parts.row(*extra, parts.STRETCH, self.buttons)
        self.setLayout(parts.column(*items, foot, margin=14, spacing=9))

    def ask(self, accepted: Callable[[], object] = lambda: None) -> None:
        self.accepted.connect(accepted)
        self.open()

    def _help(self) -> None:
        from gui.widgets.manual import show_manual

        show_manual(self)
