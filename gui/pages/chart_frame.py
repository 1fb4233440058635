"""A chart under its title, which always has Copy and Export beside it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.plotting.shapes import Chart
from gui.dialogs.export import copy_chart, export_charts
from gui.session.results import Results
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.fitted import FittedText


class Heading(QWidget):
    def __init__(
        self, copy: Callable[[], object], export: Callable[[], object], *extra: QWidget
    ) -> None:
        super().__init__()
        self.title = FittedText(2, "heading")
        self.title.hugs_text = True
        self.copy = parts.button("Copy", copy, "To paste into another program.", "link")
        self.export = parts.button("Export…", export, "To save as a file.", "link")
        layout = parts.row(self.title, *extra, self.copy, self.export, spacing=2)
        layout.setStretch(0, 1)
        layout.setAlignment(self.title, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)

    def head(self, title: str | None, name: str) -> None:
        """`name` tells its buttons from others' for a screen reader. No title hides them."""
        self.title.setText(title or "")
        for button, verb in ((self.copy, "Copy"), (self.export, "Export")):
            button.setAccessibleName(f"{verb} {name}")
            button.setVisible(title is not None)


class ChartFrame(QWidget):
    def __init__(
        self,
        name: str,
        results: Results,
        *extra: QWidget,
        export: Callable[[], object] | None = None,
        is_of_results: bool = True,
    ) -> None:
        """A chart that `is_of_results` goes out marked if they are out of date."""
        super().__init__()
        self._name, self._results, self._is_of_results = name, results, is_of_results
        self.canvas = Canvas(name, is_titled=False)
        self.heading = Heading(self.copy, export or self.export, *extra)
        self.setLayout(parts.column(self.heading, self.canvas, spacing=0))
        self.show_chart(None)

    def show_chart(self, chart: Chart | None) -> None:
        self.canvas.show_chart(chart)
        self.heading.head(chart.title if chart else None, self._name)

    def follow(self, chart: Chart) -> None:
        self.canvas.follow(chart)
        self.heading.head(chart.title, self._name)

    def copy(self) -> None:
        is_stale = self._is_of_results and self._results.is_stale
        copy_chart(self._results.session, self.canvas.chart, is_stale)

    def export(self) -> None:
        export_charts(self, self._results, {self._name: self.canvas.chart})
