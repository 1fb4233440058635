"""The sentence about the data, its three tabs, and the steps beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QPushButton

from engine.data.checks.finding import Finding
from engine.data.problem import Problem
from engine.profiling.columns import ColumnFacts, column_facts, data_sentence, label_counts
from engine.validation.edits import with_weights
from gui.dialogs.findings import NO_OUTCOME, is_question, remedy_links
from gui.pages.data.columns import ColumnsTab
from gui.pages.data.rows import RowsTab
from gui.pages.data.steps_panel import StepsPanel
from gui.pages.data.summary import SummaryTab
from gui.session.state import CHECK, Session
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
        self.question = parts.Notice("Question")
        self.answers: list[QPushButton] = []
        self._answer_row = parts.row()
        asking = parts.row(self.question, self._answer_row)
        asking.setStretch(0, 1)
        self._asking = parts.holder(asking)
        self._asked_about: Finding | None = None
        self.columns = ColumnsTab(session)
        self.steps = StepsPanel(session, self._selected)
        self.labels = QCheckBox("Use labels in charts and reports")
        self.labels.setToolTip("Call each column by its variable label, where it has one.")
        self.labels.toggled.connect(lambda on: session.edit(replace(session.plan, use_labels=on)))
        self.weights = parts.Picker(
            "Sampling weights",
            "The column that says how much each row counts, as in a survey.",
            lambda name: session.select(with_weights(session.plan.selection, name)),
        )
        heading = parts.row(self.sentence, parts.label("Weights"), self.weights)
        heading.setStretch(0, 1)
        self.tabs.add("columns", "Columns", lambda: self.columns)
        self.tabs.add("rows", "Rows", partial(RowsTab, session))
        self.tabs.add("summary", "Summary table", partial(SummaryTab, session))
        self.tabs.set_corner(self.labels, self.steps.add)
        self.tabs.view("columns")
        body = parts.row(self.tabs, self.steps)
        body.setStretch(0, 1)
        layout = parts.column(heading, self._asking, body, spacing=5)
        layout.setStretch(2, 1)
        self._asking.hide()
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
        self._show_weights()
        self._show_question()
        if reviewed is None:
            self._asked = None
            self.tabs.turn_to("rows")
            advice = (
                NO_OUTCOME if session.no_target else "Choose a column with classes on the left."
            )
            advice = "" if self._asked_about else f" {advice}"
            if session.tasks.busy(CHECK) and not session.no_target:
                advice = " Checking them…"
            self.sentence.say(advice, "good", self._links(), "These are your rows.")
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

    def _show_weights(self) -> None:
        """The chosen column stays on offer even if it is refused, so that it can be changed."""
        session, selection = self._session, self._session.plan.selection
        table = session.checked.problem.dataset if session.checked else session.dataset
        names = [each.name for each in table.columns if each.kind == "number"] if table else []
        options = {name: name for name in (*names, selection.weights) if name != selection.target}
        self.weights.offer({"": ""} | options | {"": "None"}, selection.weights)

    def _show_question(self) -> None:
        """Ask what only the user can know, with a button for each answer."""
        finding = next(filter(is_question, self._session.findings), None)
        if finding == self._asked_about:
            return
        self._asked_about = finding
        for button in self.answers:
            button.hide()
            button.deleteLater()  # Later: it may be what called this.
        self.answers = []
        self._asking.setVisible(finding is not None)
        if finding is None:
            return
        is_offer = self._session.no_target is not None
        look = "good" if is_offer else "caution"
        self.question.say(f" {finding.why}", look, lead=finding.seen)
        for name, act in remedy_links(self, self._session, finding).items():
            style = "primary" if is_offer and not self.answers else ""
            self.answers.append(parts.button(parts.literal(name), act, look=style))
            self._answer_row.addWidget(self.answers[-1])
            self.answers[-1].show()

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
