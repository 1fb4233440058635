"""A separate test beside the validated figures, and added to the data."""

from collections.abc import Mapping
from dataclasses import replace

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
from gui.dialogs.export import export_charts, export_numbers
from gui.pages.chart_frame import ChartFrame, Heading
from gui.session.predicting import PredictionController
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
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
        self.frames = [
            ChartFrame(name, tested, export=self.export)
            for name in ("Discrimination", "Calibration")
        ]
        self.note = parts.label(look="muted", wrap=True)
        body = parts.column(parts.row(*self.frames, spacing=14), self.note, margin=8, spacing=3)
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
        for frame, chart in zip(self.frames, charts.values(), strict=True):
            frame.show_chart(chart)
        self.note.setText(" ".join(chart.reading for chart in charts.values()).strip())

    def export(self) -> None:
        export_charts(self, self._tested, self._charts, is_one_figure=True)


class ValidatedTab(View):
    def __init__(self, tested: SeparateTestResults) -> None:
        super().__init__()
        self._tested = tested
        self._asked: object = None
        self._session = session = tested.session
        self.table = TableView("Validated and tested", session.tasks, wraps=False)
        self.heading = Heading(self.table.copy, lambda: self._export_table(self.table))
        self.months = TableView("By month", session.tasks, wraps=False)
        self.chart = ChartFrame("The test", tested)
        self.canvas = self.chart.canvas
        self.note = parts.label(look="muted", wrap=True)
        self.date = parts.Picker("Date", "The column that gives the month.", self._redraw, 16)
        heading = Heading(self.months.copy, lambda: self._export_table(self.months), self.date)
        heading.head("By the month of", "months")
        self._by_month = parts.holder(parts.column(heading, self.months, spacing=0))
        lower = parts.row(self._by_month, self.chart, spacing=14)
        lower.setStretch(0, 1)
        lower.setStretch(1, 1)
        body = parts.column(self.heading, self.table, lower, self.note, spacing=5)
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
        self.heading.head(table.title, "table")
        self.note.setText(table.note)
        self.table.show_table(table)
        rows = len(table) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(rows + self.table.horizontalHeader().maximumHeight() + 6)
        self.months.show_table(months or Table("", ()))
        self._by_month.setVisible(months is not None)
        self.chart.show_chart(chart)

    def _export_table(self, view: TableView) -> None:
        export_numbers(self, self._tested, view.rows.table)

    def export(self) -> None:
        self.chart.export()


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
