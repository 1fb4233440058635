"""A separate test: a page of results, beside the validated figures, and added to the data."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from engine.common.table import Table
from engine.data.dataset import Dataset
from engine.data.steps.append import Append
from engine.data.steps.attachments import Attachment, make_attachment, table_of
from engine.data.steps.recode import Recode
from engine.jobs.control import Control
from engine.plotting.shapes import Chart
from engine.prediction.months import by_month, date_columns
from engine.prediction.separate_test import SeparateTest, comparison_table
from engine.reporting.charts import cohorts
from engine.reporting.charts.comparing import comparison_chart
from engine.validation.edits import add_step
from gui.dialogs.documents import ExportActions
from gui.dialogs.export import export_charts, export_numbers
from gui.pages.compare.chart_tab import add_chart_tabs, show_cell
from gui.pages.compare.page import ComparePage
from gui.session.predicting import PredictionController
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView
from gui.widgets.tabs import View
from gui.worker import Task


class CohortsTab(View):
    """Discrimination and calibration, beside those of the development rows where they are open."""

    def __init__(self, tested: SeparateTestResults) -> None:
        super().__init__()
        self._tested = tested
        self._asked: object = None
        self._charts: dict[str, Chart | None] = {}
        self.canvases = Canvas("Discrimination"), Canvas("Calibration")
        self.note = parts.label(look="muted", wrap=True)
        foot = parts.row(self.note, parts.button("Export ch&art…", self.export))
        foot.setStretch(0, 1)
        body = parts.column(parts.row(*self.canvases, spacing=12), foot, margin=6, spacing=3)
        body.setStretch(0, 1)
        self.setLayout(body)

    def refresh(self) -> None:
        tested = self._tested
        if tested.selection is None or tested.test is None:
            return
        selection = replace(tested.selection, key=tested.key)
        own = tested.session.results.analysis if tested.is_of_project else None
        if self._asked != (selection, own):
            self._asked = selection, own
            task = Task(lambda _: cohorts.leading_charts(own, selection), self._show)
            tested.session.tasks.start(tested.lane("cohorts"), task)

    def _show(self, charts: dict[str, Chart]) -> None:
        self._charts = dict(charts)
        for canvas, chart in zip(self.canvases, charts.values(), strict=True):
            canvas.show_chart(chart)
        self.note.setText(" ".join(chart.reading for chart in charts.values()).strip())

    def export(self) -> None:
        export_charts(self, self._tested, self._charts, is_one_figure=True)


class ValidatedTab(View):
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
        export_numbers(self, self._tested, view.rows.table)

    def export(self) -> None:
        export_charts(self, self._tested, {"Separate test": self.canvas.chart})


class SeparateTestTab(View):
    def __init__(self, tested: SeparateTestResults, runner: Runner) -> None:
        super().__init__()
        self._tested = tested
        self.view = ComparePage(
            tested,
            runner,
            ("cohorts", "Overview", partial(CohortsTab, tested)),
            ("validated", "Against validation", partial(ValidatedTab, tested)),
        )
        add_chart_tabs(self.view.tabs, tested, runner, "rows", "subgroups")
        self.view.first.cell_clicked.connect(lambda cell: show_cell(self.view.tabs, cell))
        exports, self.reports = ExportActions(self, tested), QMenu(self)
        self.reports.addAction("Report…", lambda: exports.report())
        self.reports.addAction("Excel workbook…", exports.workbook)
        self.view.tabs.set_corner(
            parts.menu_button("Table scores", self.view.table.menu),
            parts.menu_button("Export", self.reports, "A report or a workbook on these rows."),
        )
        self.setLayout(parts.column(self.view, margin=5))

    def refresh(self) -> None:
        self.view.setVisible(self._tested.test is not None and self._tested.analysis is not None)
        self.view.refresh()
        # Of one model, the page's own sentence has said it all.
        analysis = self._tested.analysis
        self.view.verdict.setVisible(analysis is not None and len(analysis.ranked) > 1)

    def export(self) -> None:
        self.view.export()


def can_add(session: Session, predictor: PredictionController, test: SeparateTest) -> bool:
    """Whether the model's own data is open and current, and does not hold these rows yet."""
    rows = session.project.test_rows
    is_own = predictor.saved is None and not session.is_stale and not test.has_training_rows
    return is_own and rows is not None and rows.table is not None


def add_and_run(session: Session, runner: Runner, predictor: PredictionController) -> None:
    """Learn from the test's rows too, after which they can test nothing."""
    rows, dataset = session.project.test_rows, session.dataset
    assert rows is not None and rows.table is not None and dataset is not None
    tested = rows.table

    def read(_: Control) -> Attachment:
        if rows.renamed:
            return make_attachment(_with_model_names(table_of(tested), rows.renamed))
        return tested

    def done(table: Attachment) -> None:
        if session.dataset is not dataset:  # Another file was opened meanwhile.
            return
        plan = add_step(session.plan, Append(table))
        pairs = tuple((label, name) for label, name in rows.classes.items() if name)
        if pairs:
            plan = add_step(plan, Recode(plan.selection.target, pairs))
        session.update(replace(session.project, test_rows=None, test=None), notify=False)
        predictor.use_rows(None)
        session.edit(plan)
        runner.run()

    session.tasks.start("add rows", Task(read, done, label="Adding the rows…"))


def _with_model_names(dataset: Dataset, renamed: Mapping[str, str]) -> Dataset:
    """Rename the columns that `renamed` matches to a model's, and drop any in their way."""
    names = {found: name for name, found in renamed.items()}
    kept = (each for each in dataset.columns if each.name in names or each.name not in renamed)
    columns = tuple(replace(each, name=names.get(each.name, each.name)) for each in kept)
    return replace(dataset, columns=columns)
