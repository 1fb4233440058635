"""The page on show, and the bar that has a button for each."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QMenu, QPushButton, QWidget

from gui.pages.welcome import Invitation, Welcome
from gui.session.predicting import PredictionController
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tabs import Page

if TYPE_CHECKING:
    from gui.pages.compare.page import ComparePage
    from gui.pages.data.page import DataPage
    from gui.pages.explain.page import ExplainPage
    from gui.pages.predict.page import PredictPage
    from gui.pages.separate.page import SeparateTestPage
    from gui.session.ranking import ListedCase

PageKey = Literal["data", "compare", "explain", "predict", "test"]
QUESTIONS: dict[PageKey, str] = {
    "data": "What is in my file, and is it right?",
    "compare": "Which classifier, and how good is it?",
    "explain": "What does it go by?",
    "predict": "What do I do with it?",
    "test": "Does it hold on data from another place or time?",
}


class PageStack(QWidget):
    """Pages are built on first use: they need matplotlib, which the window must not wait for."""

    turned = Signal()

    def __init__(
        self,
        session: Session,
        runner: Runner,
        welcome: Welcome,
        import_options: Callable[[], object],
    ) -> None:
        super().__init__()
        self._session = session
        self._runner = runner
        self._import_options = import_options
        self.predictor = PredictionController(session)
        self.tested = SeparateTestResults(session)
        self.key: PageKey = "data"
        self._is_explaining_row = False
        self.welcome = welcome
        self.invitation = Invitation(runner.run)
        self.shown: QWidget = welcome
        self.exports = QMenu(self)  # The menu bar lends it its actions.
        self._earlier = parts.button(
            "Earlier runs…", self._show_runs, "See what changed, compare two, or go back to one."
        )
        self._export = parts.menu_button("Export", self.exports, "A report, slides or a workbook.")
        self.buttons = {key: self._page_button(key) for key in QUESTIONS}
        group = QButtonGroup(self)
        for button in self.buttons.values():
            group.addButton(button)
        self.bar = parts.row(*self.buttons.values(), parts.STRETCH, self._earlier, self._export)
        self._body = parts.column()
        self._body.addWidget(welcome, 1)
        self._added(self.invitation)
        self.setLayout(self._body)
        session.opened.connect(lambda: self.turn_to("compare" if session.results.run else "data"))
        session.changed.connect(self._refresh)
        session.tasks.changed.connect(self._follow_tasks)
        runner.started.connect(lambda: self.turn_to("compare"))
        self._refresh()

    def _page_button(self, key: PageKey) -> QPushButton:
        button = parts.button(key.capitalize(), partial(self.turn_to, key), QUESTIONS[key], "page")
        button.setCheckable(True)
        return button

    def _added(self, page: QWidget) -> None:
        page.hide()
        self._body.addWidget(page, 1)

    @cached_property
    def data(self) -> DataPage:
        from gui.pages.data.page import DataPage

        self._added(page := DataPage(self._session, self._import_options))
        return page

    @cached_property
    def compare(self) -> ComparePage:
        from gui.pages.compare.page import ComparePage

        self._added(page := ComparePage(self._session.results, self._runner))
        page.first.cell_clicked.connect(self._show_cell)
        page.verdict.page_wanted.connect(self.turn_to)
        return page

    @cached_property
    def explain(self) -> ExplainPage:
        from gui.pages.explain.page import ExplainPage

        self._added(page := ExplainPage(self._session, self._runner))
        page.wanted.connect(self._back_to_explain)
        return page

    @cached_property
    def predict(self) -> PredictPage:
        from gui.pages.predict.page import PredictPage

        self._added(page := PredictPage(self._session, self._runner, self.predictor))
        page.list.case_chosen.connect(self.open_case)
        page.test_wanted.connect(lambda: self.turn_to("test"))
        return page

    @cached_property
    def test(self) -> SeparateTestPage:
        from gui.pages.separate.page import SeparateTestPage

        self._added(page := SeparateTestPage(self.tested, self._runner, self.predictor))
        page.changes_wanted.connect(self._show_changes)
        return page

    @property
    def is_about_set_up(self) -> bool:
        """Whether the page has use for the panels."""
        return self.key in ("data", "compare") or self.page is None

    @property
    def page(self) -> Page | None:
        return self.shown if isinstance(self.shown, Page) else None

    def turn_to(self, key: PageKey) -> None:
        self.key = key
        self._is_explaining_row &= key == "explain"
        if key != "explain":  # What it looks at is its own affair.
            self._session.results.looked_at = None
        self._refresh()
        self.turned.emit()

    def go_to(self, key: PageKey) -> None:
        """Turn to a page for the keyboard, which goes on from its tabs."""
        self.turn_to(key)
        bar = self.page.tabs.tabBar() if self.page else None
        (bar if bar and bar.isVisible() else self.buttons[key]).setFocus()

    def _wanted(self) -> QWidget:
        if self.key == "predict":
            return self.predict
        if self.key == "test":
            return self.test
        if self.key == "explain" and self._is_explaining_row:  # A saved model needs no results.
            return self.explain
        if self._session.dataset is None:
            return self.welcome
        if self.key == "data":
            return self.data
        if self._session.results.analysis is None:
            return self.invitation
        return self.compare if self.key == "compare" else self.explain

    def _refresh(self) -> None:
        self.buttons[self.key].setChecked(True)
        if (wanted := self._wanted()) is not self.shown:
            self.shown.hide()
            self.shown = wanted
            wanted.show()
        if self.page:
            self.page.refresh()
        self._follow_tasks()

    def _show_runs(self) -> None:
        from gui.dialogs.runs import RunsDialog

        RunsDialog(self, self._session, self._runner.earlier).open()

    def _follow_tasks(self) -> None:
        session = self._session
        self._earlier.setVisible(bool(self._runner.earlier) and not self._runner.is_busy)
        self._export.setEnabled(session.dataset is not None or self.predictor.saved is not None)
        self.invitation.offer(QUESTIONS[self.key], self._runner.is_busy)

    def open_case(self, case: ListedCase | int) -> None:
        """Show a row of a prediction list under One case."""
        self._is_explaining_row = True
        self.explain.open_case(case)
        self.turn_to("explain")

    def _back_to_explain(self) -> None:
        if self.key == "compare":
            self.turn_to("explain")

    def _show_changes(self) -> None:
        self.predict.tabs.turn_to("changes")
        self.turn_to("predict")

    def _show_cell(self, cell: tuple[int, int]) -> None:
        self.explain.look_at(None)
        self.turn_to("explain")
        self.explain.show_cell(cell)
