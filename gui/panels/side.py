"""The left column: the panels and Run, or a narrow rail in their place."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from gui.panels.checks import ChecksPanel
from gui.panels.run import RunPanel
from gui.widgets import parts, theme

_PANEL_LETTERS, _RAIL_LETTERS = 30, 6
_RAIL_TEXT = "Dataset, classifiers and checks"


class Rail(QPushButton):
    def __init__(self) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("look", "rail")
        parts.describe(self, f"Show the panels: {_RAIL_TEXT}", "Bring the panels back.")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours().muted))
            painter.drawText(QRect(0, 8, self.width(), 20), Qt.AlignmentFlag.AlignCenter, "▸")
            painter.rotate(-90)
            place = QRect(-self.height(), 0, self.height() - 38, self.width())
            side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(place, side, _RAIL_TEXT)


class Side(QWidget):
    def __init__(self, panels: list[QWidget], checks: ChecksPanel, run: RunPanel) -> None:
        super().__init__()
        self._checks, self._run = checks, run
        letter = self.fontMetrics().horizontalAdvance("n")
        self.full_width, self._rail_width = _PANEL_LETTERS * letter, _RAIL_LETTERS * letter
        cards = parts.column(*panels, checks, parts.STRETCH)
        self._panels = parts.Scroller(parts.holder(cards, "ground"))
        self._rail = Rail()
        self._rail.clicked.connect(lambda: self.fold(False))
        self.toggle = parts.button("", lambda: self.fold(not self.is_folded), look="link")
        self.setLayout(parts.column(self._panels, self._rail, run))
        # Whether it is folded on pages that are about the set-up, and on the others.
        self._habits = {True: False, False: True}
        self._is_about_set_up = True
        self._show(False)

    @property
    def is_folded(self) -> bool:
        return self._panels.isHidden()

    def follow_page(self, is_about_set_up: bool) -> None:
        """An open question stays in view on every page."""
        self._is_about_set_up = is_about_set_up
        self._show(self._habits[is_about_set_up] and not self._checks.questions)

    def fold(self, is_folded: bool) -> None:
        self._habits[self._is_about_set_up] = is_folded
        self._show(is_folded)

    def _show(self, is_folded: bool) -> None:
        self._panels.setVisible(not is_folded)
        self._rail.setVisible(is_folded)
        self._run.narrow(is_folded)
        self.setFixedWidth(self._rail_width if is_folded else self.full_width)
        self.toggle.setText("Show the panels ›" if is_folded else "‹ Hide the panels")
