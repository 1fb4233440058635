"""Each column's use, kind and blanks, and the selected one's distribution by class."""

from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analysis.overview import columns_table
from engine.charts.studies import column_distribution
from engine.data.dataset import KINDS, Column, Kind
from engine.validation.edits import using, with_kind
from engine.validation.review import Review
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView, TickModel
from gui.worker import Task


class ColumnsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._review: Review | None = None
        self.model = TickModel(self._tick)
        self.table = TableView("Columns", session.tasks, self.model)
        self.table.selectionModel().currentRowChanged.connect(self._show_column)
        self.kind = parts.Picker(
            "Kind",
            "Numbers have sizes, categories are names, and text is never learned from.",
            self._set_kind,
        )
        self.canvas = Canvas("Distribution by class")
        side = parts.column(
            parts.row(parts.label("Treat the selected column as"), self.kind, parts.STRETCH),
            self.canvas,
        )
        ticks = parts.row(
            parts.button("Use selected", lambda: self._tick_selected(True)),
            parts.button("Leave selected out", lambda: self._tick_selected(False)),
            parts.STRETCH,
        )
        layout = parts.row(parts.column(self.table, ticks), side, margin=8, spacing=14)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.destroyed.connect(lambda: session.tasks.forget("columns", "distribution"))

    def show_review(self, reviewed: Review) -> None:
        if self._review is None or reviewed.problem is not self._review.problem:
            self._review = reviewed
            task = Task(
                lambda _: columns_table(reviewed.problem, reviewed.findings), self._show_table
            )
            self._session.tasks.start("columns", task)

    def _show_table(self, table: Any) -> None:
        assert self._review
        problem = self._review.problem
        used = {column.name for column in problem.inputs}
        self.model.ticked = [column.name in used for column in problem.columns]
        self.table.show_table(table, keep_order=True)
        if not self.table.currentIndex().isValid():
            self.table.selectRow(0)
        self._show_column()

    def _column(self, row: int) -> Column:
        assert self._review
        return self._review.problem.columns[row]

    def _current(self) -> Column:
        return self._column(self.model.source_row(max(0, self.table.currentIndex().row())))

    def _tick(self, row: int, used: bool) -> None:
        self._session.select(using(self._session.plan.selection, [self._column(row).name], used))

    def _tick_selected(self, used: bool) -> None:
        names = [
            self._column(self.model.source_row(row)).name for row in self.table.selected_rows()
        ]
        self._session.select(using(self._session.plan.selection, names, used))

    def _set_kind(self, kind: Kind) -> None:
        self._session.select(with_kind(self._session.plan.selection, [self._current().name], kind))

    def _show_column(self) -> None:
        if self._review:
            problem, column = self._review.problem, self._current()
            self.kind.offer({kind: kind.capitalize() for kind in KINDS}, column.kind)
            task = Task(lambda _: column_distribution(problem, column), self.canvas.show_chart)
            self._session.tasks.start("distribution", task)
