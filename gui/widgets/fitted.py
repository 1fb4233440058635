"""Text in a fixed number of lines. What is too long is cut after a word, and is in the tooltip."""

from bisect import bisect_left
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from gui.widgets import parts

_MOST_LETTERS = 1500


def cut_after_word(text: str, fits: Callable[[str], bool]) -> str:
    """Return as many whole words as fit with an ellipsis, or as many letters of the first."""
    if fits(text):
        return text
    ends = [at for at, letter in enumerate(text[:_MOST_LETTERS]) if letter == " "]
    for places in (ends, range(1, min(len(text), _MOST_LETTERS))):
        if count := bisect_left(places, True, key=lambda end: not fits(f"{text[:end]}…")):
            return f"{text[: places[count - 1]].rstrip(' ,;:.')}…"
    return ""


class FittedText(QLabel):
    def __init__(self, lines: int, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.lines = lines
        self.hugs_text = False  # Whether it is only as tall as its text needs.
        self.is_cut = False
        self._whole = ""
        self.setProperty("look", look)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._whole

    def setText(self, text: str) -> None:
        self._whole = text
        self.fit(self.width())

    def hasHeightForWidth(self) -> bool:
        return False

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)

    def fit(self, width: int) -> int:
        """Fit the text to this width, and return its height."""
        self.ensurePolished()
        metrics, width = self.fontMetrics(), max(20, width - self.contentsMargins().left() - 2)
        tallest = self.lines * metrics.lineSpacing() + 1

        def size_of(text: str) -> QSize:
            return metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).size()

        def fits(text: str) -> bool:
            size = size_of(text)
            return size.height() <= tallest + 1 and size.width() <= width

        whole = parts.readable(self._whole)
        shown = cut_after_word(whole, fits)
        self.is_cut = shown != whole
        super().setText(shown)
        self.setToolTip(parts.tip(self._whole[:_MOST_LETTERS]) if self.is_cut else "")
        height = (size_of(shown).height() if shown else 0) if self.hugs_text else tallest
        self.setFixedHeight(height)
        return height

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit(self.width())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and hasattr(self, "_whole"):
            self.fit(self.width())
