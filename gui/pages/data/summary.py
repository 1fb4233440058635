"""The Summary table tab: a paper's "Table 1"."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QCheckBox

from engine.common.pasting import clipboard_html, clipboard_text
from engine.common.table import Table
from engine.profiling.summary_table import Cohort, SummaryStyle, cohorts_table, summary_table
from gui.dialogs.saving import export_table
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView
from gui.widgets.tabs import View
from gui.worker import Task

_LANE = "summary-table"
_LAYOUTS = {"cohort": "By cohort", "class": "By class"}
_AVERAGES = {
    "automatic": "Mean, or median if skewed",
    "mean": "Mean (SD)",
    "median": "Median (quartiles)",
}


class _SummaryTable(TableView):
    def sort_by(self, column: int) -> None:
        """Do nothing, since the rows belong under their headings."""

    def copy(self) -> None:
        table, data = self.rows.table, QMimeData()
        data.setHtml(clipboard_html(table))
        data.setText(clipboard_text(table.texts()))
        QApplication.clipboard().setMimeData(data)


class SummaryTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asked: object = None
        self.table = _SummaryTable("Summary table", session.tasks)
        self.note = parts.label(look="muted", wrap=True)
        self.average = parts.Picker(
            "Numbers as", "How a number is summed up.", lambda _: self.refresh(), 20
        )
        self.average.offer(_AVERAGES, "automatic")
        self.by = parts.Picker(
            "Set side by side",
            "The separate test's rows, or the classes.",
            lambda _: self.refresh(),
        )
        self.by.offer(_LAYOUTS, "cohort")
        self.p_values = QCheckBox("p-values")
        self.p_values.setToolTip("Test each column's difference, here and in the report.")
        self.p_values.clicked.connect(lambda on: session.edit(replace(session.plan, p_values=on)))
        self._buttons = (
            parts.button("Copy", self._copy, "It pastes into Word as a table."),
            parts.button("Export…", self.export),
        )
        foot = parts.row(
            self.by,
            parts.label("Numbers as"),
            self.average,
            self.p_values,
            parts.STRETCH,
            *self._buttons,
        )
        self.setLayout(parts.column(self.table, self.note, foot, margin=8))

    def refresh(self) -> None:
        reviewed, average = self._session.checked, self.average.value
        if reviewed is None:
            return
        plan, project = reviewed.plan, self._session.project
        test = None if project.is_stale else project.current_test
        self.by.setVisible(test is not None)
        parts.show_value(self.p_values, plan.p_values)
        other = test.run if test and self.by.value == "cohort" else None
        style = SummaryStyle(plan.use_labels, average, plan.p_values, wording=plan.wording)
        asked = reviewed.problem, reviewed.folds, other and other.problem, style
        if asked != self._asked:
            self._asked = asked
            self._show(Table("", (), "Working it out…"))
            own = Cohort(reviewed.problem, reviewed.folds.groups if reviewed.folds else None)
            work = partial(summary_table, own, style)
            if other:
                work = partial(cohorts_table, own, Cohort(other.problem, other.folds.groups), style)
            self._session.tasks.start(_LANE, Task(work, self._show))

    def _show(self, table: Table) -> None:
        self.table.show_table(table)
        self.note.setText(table.note)
        for button in self._buttons:
            button.setEnabled(bool(table.fields))

    def _copy(self) -> None:
        self.table.copy()
        self._session.noticed.emit("The table is on the clipboard.")

    def export(self) -> None:
        if self.table.rows.table.fields:
            export_table(self, self._session, self.table.rows.table)
