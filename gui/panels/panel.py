"""A panel of the left column, which folds to a line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from gui.widgets import parts


class PanelHeading(QPushButton):
    """A title at the left, and a sign at the right of what a click does."""

    def __init__(self, title: str) -> None:
        super().__init__(title, autoDefault=False)
        self.setProperty("look", "fold")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.sign = parts.label("›", "muted")
        layout = parts.row(parts.STRETCH, self.sign)
        layout.setContentsMargins(0, 0, 5, 0)
        self.setLayout(layout)


class Panel(QFrame):
    """`line` stands for `body` while that is folded away."""

    def __init__(self, title: str, page: str, is_open: bool = True) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setProperty("help", page)
        self.heading = PanelHeading(title)
        self.heading.setCheckable(True)
        self.heading.toggled.connect(self.unfold)
        self.line = parts.label(look="muted", wrap=True)
        self.body = parts.column(spacing=4)
        self._contents = parts.holder(self.body)
        inside = parts.column(self.line, self._contents)
        inside.setContentsMargins(4, 0, 4, 3)
        self.setLayout(parts.column(self.heading, inside, margin=5, spacing=1))
        self.unfold(is_open)

    def unfold(self, is_open: bool = True) -> None:
        parts.show_value(self.heading, is_open)
        self.heading.sign.setText("▾" if is_open else "▸")
        self.heading.setToolTip("Fold it to a line" if is_open else "Open it")
        self.line.setVisible(not is_open)
        self._contents.setVisible(is_open)
