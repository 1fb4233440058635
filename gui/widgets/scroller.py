"""A column that scrolls only when it must."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QScrollArea, QWidget

_Policy = Qt.ScrollBarPolicy


class Scroller(QScrollArea):
    """Qt would keep a scroll bar that is only needed because text wraps to make room for it."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setWidget(content)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(_Policy.ScrollBarAlwaysOff)

    def event(self, event: QEvent) -> bool:
        content = self.widget()
        if content and event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = content.heightForWidth(self.width()) <= self.height()
            self.setVerticalScrollBarPolicy(
                _Policy.ScrollBarAlwaysOff if fits else _Policy.ScrollBarAsNeeded
            )
        return super().event(event)
