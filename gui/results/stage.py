"""The right side of the window: the invitation, the rows, or the results."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QStackedWidget

from gui.results.welcome import Preview, Welcome
from gui.session.running import Runner
from gui.session.state import Session

if TYPE_CHECKING:
    from gui.results.view import ResultsView


class Stage(QStackedWidget):
    def __init__(
        self, session: Session, runner: Runner, welcome: Welcome, preview: Preview
    ) -> None:
        super().__init__()
        self._session, self._runner = session, runner
        self.welcome, self.preview = welcome, preview
        self._results: ResultsView | None = None
        self.reports = QMenu(self)  # The menu bar lends it its actions.
        self.addWidget(welcome)
        self.addWidget(preview)
        session.changed.connect(self._refresh)

    @property
    def results(self) -> "ResultsView":
        """Built on first use: it needs matplotlib, which the window must not wait for."""
        if self._results is None:
            from gui.results.view import ResultsView

            self._results = ResultsView(self._session, self._runner, self.reports)
            self.addWidget(self._results)
            self._results.refresh()
        return self._results

    def _refresh(self) -> None:
        if self._session.results.analysis:
            self.setCurrentWidget(self.results)
        else:
            self.setCurrentWidget(self.preview if self._session.dataset else self.welcome)
