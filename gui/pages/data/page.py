"""The sentence about the data, its three tabs, and the steps beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox

from engine.data.problem import Problem
from engine.profiling.columns import ColumnFacts, column_facts, data_sentence, label_counts
from gui.pages.data.columns import ColumnsTab
from gui.pages.data.rows import RowsTab
from gui.pages.data.steps_panel import StepsPanel
from gui.pages.data.summary import SummaryTab
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tabs import Page
from gui.worker import Task

_LANE = "column-facts"


class DataPage(Page):
    def __init__(self, session: Session, import_options: Callable[[], object]) -> None:
        super().__init__("Views of the data", "exploring")
        self._session = session
        self._import_options = import_options
        self._asked: Problem | None = None
        self.sentence = parts.Notice("About the data")
        self.columns = ColumnsTab(session)
        self.steps = StepsPanel(session, self._selected)
        self.labels = QCheckBox("Use labels in charts and reports")
        self.labels.setToolTip("Call each column by its variable label, where it has one.")
        self.labels.toggled.connect(lambda on: session.edit(replace(session.plan, use_labels=on)))
        self.tabs.add("columns", "Columns", lambda: self.columns)
        self.tabs.add("rows", "Rows", partial(RowsTab, session))
        self.tabs.add("summary", "Summary table", partial(SummaryTab, session))
        self.tabs.set_corner(self.labels, self.steps.add)
        self.tabs.view("columns")
        body = parts.row(self.tabs, self.steps)
        body.setStretch(0, 1)
        layout = parts.column(self.sentence, body, spacing=5)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.steps.refresh()
        session.opened.connect(self._start_afresh)

    def _selected(self) -> list[str]:
        return self.columns.selected_names if self.tabs.key == "columns" else []

    def _start_afresh(self) -> None:
        self._asked = None
        self._session.tasks.drop(_LANE)
        self.columns.clear()
        self.sentence.say("Looking at the columns…")
        self.tabs.turn_to("columns")

    def refresh(self) -> None:
        session, reviewed = self._session, self._session.checked
        self.tabs.offer("columns", reviewed is not None)
        self.tabs.offer("summary", reviewed is not None)
        self.labels.setVisible(bool(reviewed and label_counts(reviewed.problem.dataset)))
        parts.show_value(self.labels, session.plan.use_labels)
        if reviewed is None:
            self.tabs.turn_to("rows")
            self.sentence.say(
                " Choose a column with classes on the left.",
                "good",
                self._links(),
                "These are your rows.",
            )
        elif reviewed.problem is not self._asked:
            if self._asked is None:
                self.tabs.turn_to("columns")
            self._asked = problem = reviewed.problem
            groups = reviewed.folds.groups if reviewed.folds else None
            task = Task(partial(column_facts, problem, groups), partial(self._show_facts, problem))
            session.tasks.start(_LANE, task)
        else:
            self._show_sentence()
        self.tabs.current.refresh()

    def _show_facts(self, problem: Problem, facts: list[ColumnFacts]) -> None:
        if (reviewed := self._session.checked) and reviewed.problem is problem:
            self.columns.show_facts(problem, facts)
            self._show_sentence()

    def _show_sentence(self) -> None:
        reviewed = self._session.checked
        if reviewed and reviewed.problem is self.columns.problem:
            plan, facts = reviewed.plan, self.columns.facts
            lead, rest = data_sentence(reviewed.problem, facts, plan.positive, plan.use_labels)
            self.sentence.say(f" {rest}", "good", self._links(), lead)

    def _links(self) -> dict[str, Callable[[], object]]:
        if self._session.origin.source is None:
            return {}
        return {"Not read as you expected?": self._import_options}
