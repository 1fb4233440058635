"""The Compare page: verdict, table and tabs. A model's results on separate rows use it too."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from engine.reporting.charts.catalogue import CHART_SPECS
from gui.pages.compare.chart_tab import add_chart_tabs
from gui.pages.compare.roc_tab import RocTab
from gui.pages.compare.table import ResultsTable
from gui.pages.compare.verdict import VerdictView
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets import parts, preferences
from gui.widgets.tabs import Page, View

_LEAST_CHART = 300  # Pixels, which the table leaves if it can still show a few rows.
_FEWEST_ROWS = 4


class ComparePage(Page):
    def __init__(
        self, results: Results, runner: Runner, *leading: tuple[str, str, Callable[[], View]]
    ) -> None:
        """`leading` are tabs to go before its own: each a key, a name and a maker."""
        super().__init__("Views of the results", "results")
        self._results = results
        self._shown: object = None
        self.first = RocTab(results)
        self.first.roc.keyed = True
        self.verdict = VerdictView(results, runner, self._adjust_threshold)
        self.table = ResultsTable(results)
        self.notes = parts.label(look="muted", wrap=True)
        self.notes.setContentsMargins(8, 2, 8, 2)
        for tab in leading:
            self.tabs.add(*tab)
        self.tabs.add("first", "ROC and confusion", lambda: self.first)
        add_chart_tabs(self.tabs, results, runner, "sets", "classes", "more")
        self.tabs.offer("sets", False)
        about = "Choose the table's scores and the one that ranks."
        self.tabs.set_corner(parts.menu_button("Table scores", self.table.menu, about))
        self.tabs.view("first")
        self._card = parts.holder(parts.column(self.table, self.notes, margin=3, spacing=0), "card")
        self._splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=5
        )
        self._splitter.addWidget(self._card)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self.table.setMinimumHeight(45)
        self._splitter.splitterMoved.connect(self._keep_split)
        self._table_share = float(preferences.recall("table-share", 0))
        self._above = parts.holder(parts.column(self.verdict))
        layout = parts.column(self._above, self._splitter, spacing=5)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        results.threshold_moved.connect(self._follow_threshold)
        if not leading:  # A test starts afresh with each new threshold, and keeps its tab.
            results.restarted.connect(lambda: self.tabs.turn_to("first"))

    def refresh(self) -> None:
        self.verdict.refresh()
        self._show_verdict()
        if self._shown != (selection := self._results.selection):
            self._shown = selection
            self.tabs.offer(
                "sets", selection is not None and CHART_SPECS["added-value"].applies(selection)
            )
            self.table.refresh()
            self.notes.setText(self.table.rows.table.note)
            self.notes.setVisible(bool(self.notes.text()))
        self.tabs.current.refresh()
        self._fit_table()

    def enlarge_charts(self, enlarged: bool) -> None:
        self._card.setVisible(not enlarged)
        self.first.roc.keyed = not enlarged
        self._show_verdict()

    def _show_verdict(self) -> None:
        """Enlarged charts take its room, but never hide that they are out of date."""
        self._above.setVisible(not self._card.isHidden() or self._results.is_stale)

    def _fit_table(self) -> None:
        """Make the table as tall as its rows, up to what the user or the charts leave it."""
        width = self.width()
        frame = 8 + (self.notes.heightForWidth(width - 8) if self.notes.text() else 0)
        whole = self.table.full_height + frame
        room = self.height() - self.verdict.heightForWidth(width) - 10
        tabs = self.tabs.tabBar().sizeHint().height() + 4
        spare = room - tabs - self.first.height_around_charts(width) - _LEAST_CHART
        height = self.table.height_within(spare - frame, _FEWEST_ROWS) + frame
        height = min(whole, round(self._table_share * self.height()) or height)
        self._card.setMaximumHeight(whole)
        self._splitter.setSizes([height, max(1, room - height)])

    def _keep_split(self, position: int) -> None:
        is_whole = position >= self._card.maximumHeight()
        self._table_share = max(0.4 if is_whole else 0, position / self.height())
        preferences.remember("table-share", self._table_share)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_table()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_above"):
            self._fit_table()
        super().changeEvent(event)

    def _follow_threshold(self) -> None:
        self.table.refresh(measure=False)
        self.first.follow_threshold()

    def _adjust_threshold(self) -> None:
        self.tabs.turn_to("first")
        self.first.threshold.ask()
