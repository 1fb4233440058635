"""A separate test: beside the validated figures, by month, and in full."""

from PySide6.QtWidgets import QMenu

from engine.common.table import Table
from engine.plotting.shapes import Chart
from engine.prediction.months import by_month, date_columns
from engine.prediction.separate_test import comparison_table
from engine.reporting.charts.separate_test import comparison_chart
from gui.pages.compare import sharing
from gui.pages.compare.exhibit_tab import add_exhibit_tabs, show_cell
from gui.pages.compare.exporting import ExportActions
from gui.pages.compare.view import ResultsView
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView
from gui.widgets.tabs import View
from gui.worker import Task


class TestedTab(View):
    def __init__(self, tested: SeparateTestResults) -> None:
        super().__init__()
        self._tested = tested
        self._asked: object = None
        self._session = session = tested.session
        self.heading = parts.label(look="heading", wrap=True)
        self.table = TableView("Validated and tested", session.tasks, wraps=False)
        self.months = TableView("By month", session.tasks, wraps=False)
        self.canvas = Canvas("The test")
        self.note = parts.label(look="muted", wrap=True)
        self.date = parts.Picker("Date", "The column that gives the month.", self._redraw, 16)
        self._date_label = parts.label("By the month of")
        self._export_months = parts.button(
            "Export &months…", lambda: self._export_table(self.months)
        )
        foot = parts.row(
            *(self._date_label, self.date, self.note),
            parts.button("Export tab&le…", lambda: self._export_table(self.table)),
            self._export_months,
            parts.button("Export ch&art…", self.export),
        )
        foot.setStretch(2, 1)
        lower = parts.row(self.months, self.canvas, spacing=12)
        lower.setStretch(0, 1)
        lower.setStretch(1, 1)
        body = parts.column(self.heading, self.table, lower, foot, spacing=5)
        body.setStretch(2, 1)
        self._body = parts.holder(body)
        self.setLayout(parts.column(self._body, margin=8))

    def refresh(self) -> None:
        test, analysis = self._tested.test, self._tested.analysis
        if test is None or analysis is None:
            self._asked = None
            self._session.tasks.drop("tested")
            self._body.hide()
            return
        dates = {name: name for name in date_columns(test)}
        self.date.offer(
            dates, self.date.value if self.date.value in dates else next(iter(dates), None)
        )
        key, date = self._tested.key, self.date.value
        if self._asked == (analysis, key, date):
            return
        self._asked = analysis, key, date

        def build(_: object) -> tuple[Table, Table | None, Chart]:
            table = comparison_table(analysis, test, key)
            if date is None:
                return table, None, comparison_chart(analysis, test, key)
            months = by_month(analysis, test, key, date)
            return table, months.table(), months.chart()

        self._session.tasks.start("tested", Task(build, lambda built: self._show(*built)))

    def _redraw(self, _: object) -> None:
        self.refresh()

    def _show(self, table: Table, months: Table | None, chart: Chart) -> None:
        self._body.show()
        self.heading.setText(table.title)
        self.note.setText(table.note)
        self.table.show_table(table)
        rows = len(table) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(rows + self.table.horizontalHeader().sizeHint().height() + 6)
        self.months.show_table(months or Table("", ()))
        for widget in (self.months, self.date, self._date_label, self._export_months):
            widget.setVisible(months is not None)
        self.canvas.show_chart(chart)

    def _export_table(self, view: TableView) -> None:
        sharing.export_numbers(self, self._tested, view.rows.table)

    def export(self) -> None:
        sharing.export_charts(self, self._tested, {"Separate test": self.canvas.chart})


class FullResultsTab(View):
    def __init__(self, tested: SeparateTestResults, runner: Runner) -> None:
        super().__init__()
        self._tested = tested
        self.view = ResultsView(tested, runner)
        add_exhibit_tabs(self.view.tabs, tested, runner, "rows", "subgroups")
        self.view.first.cell_clicked.connect(lambda cell: show_cell(self.view.tabs, cell))
        exports, self.reports = ExportActions(self, tested), QMenu(self)
        self.reports.addAction("Report…", lambda: exports.report())
        self.reports.addAction("Excel workbook…", exports.workbook)
        self.view.tabs.set_corner(
            parts.menu_button("Table scores", self.view.table.menu),
            parts.menu_button("Report on these rows", self.reports),
        )
        self.setLayout(parts.column(self.view, margin=5))

    def refresh(self) -> None:
        self.view.setVisible(self._tested.test is not None and self._tested.analysis is not None)
        self.view.refresh()

    def export(self) -> None:
        self.view.export()
