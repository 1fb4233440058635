"""The Columns tab: the list, the selected column's chart, and what can be done to it."""

from functools import partial

from PySide6.QtWidgets import QLayout, QMenu, QSplitter

from engine.data.checks.finding import Severity
from engine.data.dataset import KINDS, Kind
from engine.data.problem import Problem
from engine.plotting.shapes import Profile
from engine.profiling.columns import ColumnFacts
from engine.reporting.charts.columns import column_profile
from engine.validation.edits import using, with_kind
from gui.dialogs.export import ExportDialog
from gui.dialogs.findings import in_brief, remedy_links
from gui.dialogs.steps.asking import ask_step
from gui.pages.compare import sharing
from gui.pages.data.column_list import ColumnList
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tabs import View
from gui.worker import Task

_LANE = "column-chart"
_STEPS = {
    "rename": ("Rename…", "Give a column another name."),
    "recode": ("Merge values…", "Count several values as one, or give codes their labels."),
    "blank": ("Mark as blank…", "For a value such as 999 that means “not known”."),
    "where": ("Keep rows…", "Use only the rows with certain values."),
}


class ColumnsTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.problem: Problem | None = None
        self.facts: list[ColumnFacts] = []
        self._drawn: object = None
        self.list = ColumnList(session)
        self.canvas = Canvas("The selected column")
        self.finding = parts.Notice("Finding about this column")
        self.one_class = parts.Picker("Class", "Whose rate is drawn.", lambda _: self.refresh())
        self._class_row = parts.holder(
            parts.row(parts.label("Rate of the class"), self.one_class, parts.STRETCH)
        )
        self._class_row.hide()
        side = parts.column(self.finding, self._class_row, self.canvas, spacing=4)
        side.setStretch(2, 1)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(self.list)
        splitter.addWidget(parts.holder(side))
        splitter.setSizes([540, 460])
        layout = parts.column(splitter, self._buttons(), margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.list.picked.connect(self.refresh)

    def _buttons(self) -> QLayout:
        self.steps = {
            key: parts.button(text, partial(self._ask_step, key), meaning)
            for key, (text, meaning) in _STEPS.items()
        }
        self.use = parts.button("Leave out", self._toggle_use, "All the selected columns.")
        kinds, chart = QMenu(self), QMenu(self)
        self._kinds = {
            kind: kinds.addAction(kind.capitalize(), partial(self._set_kind, kind))
            for kind in KINDS
        }
        self.kind = parts.menu_button(
            "Kind", kinds, "Numbers have sizes, categories are names, and text is made of words."
        )
        chart.addAction("Copy", lambda: sharing.copy_chart(self._session, self.canvas.chart, False))
        chart.addAction("Export…", self.export)
        self.chart_menu = parts.menu_button("Chart", chart, "Copy or export this chart.")
        buttons = (*self.steps.values(), self.kind, self.use)
        return parts.row(*buttons, parts.STRETCH, self.chart_menu, spacing=4)

    def clear(self) -> None:
        self.list.search.clear()
        self.show_facts(None, [])
        self.canvas.show_chart(None)

    def show_facts(self, problem: Problem | None, facts: list[ColumnFacts]) -> None:
        self.problem = problem
        self.facts = facts
        self.list.show_facts(facts)

    @property
    def selected_names(self) -> list[str]:
        return [each.column.name for each in self.list.selected]

    @property
    def _inputs(self) -> list[ColumnFacts]:
        return [each for each in self.list.selected if not each.is_target]

    def refresh(self) -> None:
        selected, inputs = self.list.selected, self._inputs
        for button in (*self.steps.values(), self.chart_menu):
            button.setEnabled(bool(selected))
        self.kind.setEnabled(bool(inputs))
        self.use.setVisible(len(inputs) > 1)  # One column has its tick.
        self.use.setText("Use" if inputs and not any(f.is_used for f in inputs) else "Leave out")
        for kind, action in self._kinds.items():
            action.setCheckable(True)
            action.setChecked({each.column.kind for each in inputs} == {kind})
        self._show_finding(selected[0].column.name if selected else "")
        if selected:
            self._draw(selected[0])

    def _show_finding(self, name: str) -> None:
        # The Dataset panel shows the first, unless it is saying what was just done.
        findings = self._session.findings[0 if self._session.last_remedy else 1 :]
        finding = next((each for each in findings if name in each.columns), None)
        if finding is None:
            self.finding.say("")
            return
        look = "caution" if finding.severity == Severity.WARNING else "good"
        self.finding.say(in_brief(finding), look, remedy_links(self._session, finding))
        self.finding.setToolTip(parts.tip(finding.message))

    def _draw(self, facts: ColumnFacts) -> None:
        reviewed = self._session.review
        if reviewed is None or reviewed.problem is not self.problem:
            return
        classes, plan = reviewed.problem.classes, reviewed.plan
        chosen = plan.positive or self.one_class.value
        chosen = chosen if chosen in classes else classes[0]
        self.one_class.offer({name: name for name in classes}, chosen)
        self._class_row.setVisible(len(classes) > 2 and not facts.is_target)
        if self._drawn != (drawn := (facts, chosen, plan.use_labels)):
            self._drawn = drawn
            name, code = facts.column.name, classes.index(chosen)
            task = Task(lambda _: column_profile(reviewed, name, code), self._show_chart)
            self._session.tasks.start(_LANE, task)

    def _show_chart(self, chart: Profile) -> None:
        self.canvas.show_chart(chart)
        self.canvas.setToolTip(parts.tip(chart.caption))

    def _ask_step(self, key: str) -> None:
        ask_step(self, self._session, key, self.selected_names)

    def _toggle_use(self) -> None:
        names = [each.column.name for each in self._inputs]
        used = not any(each.is_used for each in self._inputs)
        self._session.select(using(self._session.plan.selection, names, used))

    def _set_kind(self, kind: Kind) -> None:
        names = [each.column.name for each in self._inputs]
        self._session.select(with_kind(self._session.plan.selection, names, kind))

    def export(self) -> None:
        if chart := self.canvas.chart:
            ExportDialog(self, self._session, {chart.title: chart}).open()
