"""One chart or table, or a prompt in its place, with the buttons that hand it over."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.common.table import Table
from engine.plotting.shapes import Chart
from gui.pages.compare import sharing
from gui.session.results import Results
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView
from gui.widgets.tabs import View

Shown = Chart | Table


class Display(View):
    """A subclass sets `body` in its layout."""

    def __init__(
        self, name: str, results: Results, prompt: QWidget, *beside_buttons: parts.Item
    ) -> None:
        super().__init__()
        self._name = name  # What the export dialog calls the chart.
        self._results = results
        self._prompt = prompt
        self.shown: Shown | None = None
        self.canvas = Canvas(name)
        self.table = TableView(name, results.session.tasks)
        self.table.warning = lambda: results.warning
        self._stack = QStackedWidget()
        for widget in (prompt, self.canvas, self.table):
            self._stack.addWidget(widget)
        self.heading = parts.label(look="heading", wrap=True)
        self.note = parts.label(look="muted", wrap=True)
        self._copy_button = parts.button("Copy", self._copy)
        self._export_button = parts.button("", self.export)
        buttons = self._copy_button, self._export_button
        self._foot = parts.row(*beside_buttons, parts.STRETCH, *buttons)
        self.body = parts.column(self.heading, self._stack, self.note, self._foot, spacing=4)
        self.body.setStretch(1, 1)

    def display(self, shown: Shown | None) -> None:
        self.shown = shown
        heading = note = ""
        if shown is None:
            self._stack.setCurrentWidget(self._prompt)
        elif isinstance(shown, Table):
            heading, note = shown.title, shown.note
            self.table.show_table(shown)
            self._stack.setCurrentWidget(self.table)
            self._export_button.setText("Export tab&le…")
        else:
            note = shown.reading
            self.canvas.show_chart(shown)
            self._stack.setCurrentWidget(self.canvas)
            self._export_button.setText("Export ch&art…")
        for label, text in ((self.heading, heading), (self.note, note)):
            label.setText(text)
            label.setVisible(bool(text))
        for button in (self._copy_button, self._export_button):
            button.setVisible(shown is not None)

    def export(self) -> None:
        if isinstance(self.shown, Table):
            sharing.export_numbers(self, self._results, self.shown)
        else:
            sharing.export_charts(self, self._results, {self._name: self.shown})

    def _copy(self) -> None:
        if isinstance(self.shown, Table):
            self.table.copy()
        else:
            sharing.copy_chart(self._results.session, self.shown, self._results.is_stale)
