"""What all dialogs share: buttons, F1, and a size that fits the screen."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from gui.widgets import parts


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
