"""The sentence about the data, its three tabs, and the steps beside them."""

from collections.abc import Callable
from functools import partial

from engine.data.problem import Problem
from engine.profiling.columns import ColumnFacts, column_facts, data_figures, data_sentence
from engine.validation.edits import with_weights
from gui.dialogs.findings import NO_OUTCOME, remedy_links
from gui.pages.data.columns import ColumnsTab
from gui.pages.data.rows import RowsTab
from gui.pages.data.steps_panel import StepsPanel
from gui.pages.data.summary import SummaryTab
from gui.session.state import CHECK, Session
from gui.widgets import parts
from gui.widgets.band import Band, Links
from gui.widgets.tabs import Page
from gui.worker import Task

_LANE = "column-facts"


class DataPage(Page):
    def __init__(self, session: Session, import_options: Callable[[], object]) -> None:
        super().__init__("Views of the data", "your-file")
        self._session = session
        self._import_options = import_options
        self._asked: Problem | None = None
        self.sentence = Band("About the data")
        self.columns = ColumnsTab(session)
        self.steps = StepsPanel(session, self._selected)
        self.weights = parts.Picker(
            "Sampling weights",
            "The column that says how much each row counts, as in a survey.",
            lambda name: session.select(with_weights(session.plan.selection, name)),
        )
        self.tabs.add("columns", "Columns", lambda: self.columns)
        self.tabs.add("rows", "Rows", partial(RowsTab, session))
        self.tabs.add("summary", "Summary table", partial(SummaryTab, session))
        self.tabs.set_corner(parts.label("Survey weights"), self.weights, self.steps.add)
        self.tabs.view("columns")
        body = parts.row(self.tabs, self.steps)
        body.setStretch(0, 1)
        self.arrange(self.sentence, parts.holder(body))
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
        self._show_weights()
        if reviewed is None:
            self._asked = None
            self.tabs.turn_to("rows")
            self._ask_for_outcome()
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

    def _ask_for_outcome(self) -> None:
        session = self._session
        if session.no_target and (offers := session.findings):
            links = remedy_links(self, session, offers[0]) | self._links()
            self.sentence.say(offers[0].seen, offers[0].why, "good", links, urges=True)
            return
        advice = NO_OUTCOME if session.no_target else "Choose the column to predict, on the left."
        if session.tasks.busy(CHECK) and not session.no_target:
            advice = "Checking them…"
        self.sentence.say("These are your rows.", advice, "good", self._links())

    def _show_facts(self, problem: Problem, facts: list[ColumnFacts]) -> None:
        if (reviewed := self._session.checked) and reviewed.problem is problem:
            self.columns.show_facts(problem, facts)
            self._show_sentence()

    def _show_sentence(self) -> None:
        reviewed = self._session.checked
        if reviewed and reviewed.problem is self.columns.problem:
            plan, facts = reviewed.plan, self.columns.facts
            lead, rest = data_sentence(
                reviewed.problem, facts, plan.positive, plan.use_labels, plan.wording
            )
            figures = data_figures(reviewed.problem, plan.positive, reviewed.wording)
            self.sentence.say(lead, rest, "good", self._links(), figures)

    def _links(self) -> Links:
        if self._session.origin.source is None:
            return {}
        return {"Not read as you expected?": self._import_options}
