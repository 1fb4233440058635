"""A matplotlib canvas that shows one Chart, in the window's colours and at its own size."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from engine.plotting.description import description_of
from engine.plotting.drawing import Drawing, draw
from engine.plotting.shapes import Chart, Style
from gui.widgets import theme


@contextmanager
def _quick_turns() -> Iterator[None]:
    """Drawing lets go of the interpreter a thousand times, and waits each time for a busy task."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(2e-5)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Canvas(FigureCanvasQTAgg):
    """Laying out and painting take separate turns of the event loop, to keep each pause short."""

    _last_worked = 0.0  # Shared, so that two canvases never work in the same turn.

    def __init__(self, name: str, is_titled: bool = True) -> None:
        self._is_titled = is_titled
        self.chart: Chart | None = None
        self.drawing: Drawing | None = None
        self.keyed = False  # As in Style.
        super().__init__(Figure(dpi=96, facecolor=theme.colours().card))
        self.setAccessibleName(name)
        self.setPalette(QPalette())  # matplotlib makes it white, which flashes in the dark theme.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._background: Any = None
        self._due = False
        self._lay_out_soon = self._later(self._lay_out, 15)
        self._paint_soon = self._later(self._paint, 8)

    def _later(self, step: Callable[[], None], milliseconds: int) -> QTimer:
        def take_turn() -> None:
            if time.monotonic() - Canvas._last_worked < 0.006:
                timer.start()
            else:
                with _quick_turns():
                    step()
                Canvas._last_worked = time.monotonic()

        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(take_turn)
        return timer

    def sizeHint(self) -> QSize:
        return QSize(420, 320)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 150)

    @property
    def is_settled(self) -> bool:
        return not (self._lay_out_soon.isActive() or self._paint_soon.isActive())

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.setAccessibleDescription(description_of(chart) if chart else "")
        self.draw_idle()

    def draw_idle(self) -> None:
        """matplotlib calls this on a resize too, when the layout must be worked out afresh."""
        self._background, self._due = None, True
        if hasattr(self, "_paint_soon") and self.isVisible():
            self._paint_soon.stop()
            self._lay_out_soon.start()

    def follow(self, chart: Chart) -> None:
        """The same chart at another threshold: only the parts that change are painted again."""
        self.chart = chart
        if self.drawing is None or self._background is None:
            self._due = True
            if self.isVisible() and not self._lay_out_soon.isActive():
                self._lay_out_soon.start()
            return
        self.drawing.follow(self._as_drawn(chart))
        self._paint_changing()

    def _as_drawn(self, chart: Chart) -> Chart:
        return chart if self._is_titled else replace(chart, title="")

    def _lay_out(self) -> None:
        colours, self._due = theme.colours(), False
        if self.chart is None:
            self.figure.clear()
            self.figure.set_facecolor(colours.card)
            self.drawing = None
        else:
            size = max(self.font().pointSizeF(), 9) * (1.08 if self.height() > 300 else 0.98)
            inks = colours.ink, colours.muted, colours.card, colours.line
            style = Style(size, *inks, captioned=False, keyed=self.keyed)
            self.drawing = draw(self._as_drawn(self.chart), self.figure, style)
        self._paint_soon.start()

    def _paint(self) -> None:
        changing = self.drawing.changing if self.drawing else []
        for artist in changing:
            artist.set_visible(False)
        self.draw()
        for artist in changing:
            artist.set_visible(True)
        self._background = self.copy_from_bbox(self.figure.bbox)
        self._paint_changing()

    def _paint_changing(self) -> None:
        self.restore_region(self._background)
        for artist in self.drawing.changing if self.drawing else ():
            self.figure.draw_artist(artist)
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._due:
            self.draw_idle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.draw_idle()
        super().changeEvent(event)
