"""The results: verdict, table and tabs. Only the tab on show is kept up to date."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from engine.charts.catalogue import Tab
from gui.results.exhibit_tab import ExhibitTab
from gui.results.first_tab import FirstTab
from gui.results.table import ResultsTable
from gui.results.verdict import VerdictView
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts, preferences

_TABS: dict[Tab, tuple[str, str]] = {
    "classes": ("Per class", "results"),
    "more": ("More charts", "results"),
    "fit": ("Over- and under-fitting", "improving"),
    "importance": ("Important columns", "improving"),
    "rows": ("Rows", "improving"),
}


def _place(key: Tab) -> int:
    return 1 + list(_TABS).index(key)


class ResultsView(QWidget):
    def __init__(self, session: Session, runner: Runner, reports: QMenu | None = None) -> None:
        super().__init__()
        self.setProperty("help", "results")
        self._session, self._runner = session, runner
        self.first = FirstTab(session)
        self.verdict = VerdictView(session, runner, self._adjust_threshold)
        self.table, self.notes = ResultsTable(session), parts.label(look="muted", wrap=True)
        self.notes.setContentsMargins(8, 2, 8, 2)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the results")
        self.tabs.addTab(self.first, "ROC and confusion")
        self._built: dict[Tab, ExhibitTab] = {}
        for name, _ in _TABS.values():
            self.tabs.addTab(parts.holder(parts.column()), name)
        about = "Choose the table's scores and the one that ranks."
        menus = [parts.menu_button("Table scores", self.table.menu, about)]
        if reports:
            menus.append(parts.menu_button("Report", reports, "Export all of these results."))
        self.tabs.setCornerWidget(parts.holder(parts.row(*menus)), Qt.Corner.TopRightCorner)
        self._card = parts.holder(parts.column(self.table, self.notes, margin=4, spacing=0), "card")
        self._splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6
        )
        self._splitter.addWidget(self._card)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self.table.setMinimumHeight(45)
        self._splitter.splitterMoved.connect(self._keep_split)
        self._table_share = float(preferences.recall("table-share", 0.4))
        self._above = parts.holder(parts.column(self.verdict))
        layout = parts.column(self._above, self._splitter)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(lambda _: self.current.refresh())
        QShortcut(QKeySequence.StandardKey.NextChild, self, self._next_tab)
        self.first.cell_clicked.connect(self._show_cell)
        session.results.changed.connect(self.refresh)
        session.changed.connect(self._show_verdict)
        session.results.threshold_moved.connect(self._follow_threshold)
        session.opened.connect(lambda: self.tabs.setCurrentIndex(0))

    def tab(self, key: Tab) -> ExhibitTab:
        """Built when first wanted, so that the first results appear sooner."""
        if key not in self._built:
            self._built[key] = ExhibitTab(self._session, self._runner, key, _TABS[key][1])
            self.tabs.widget(_place(key)).layout().addWidget(self._built[key])  # type: ignore[union-attr]
        return self._built[key]

    @property
    def current(self) -> FirstTab | ExhibitTab:
        index = self.tabs.currentIndex()
        return self.tab(list(_TABS)[index - 1]) if index else self.first

    def refresh(self) -> None:
        self.verdict.refresh()
        self.table.refresh()
        self.notes.setText(self.table.rows.table.note)
        self.notes.setVisible(bool(self.notes.text()))
        if run := self._session.results.run:
            # Existing scores and saved models are not fitted here.
            for key in ("fit", "importance"):
                self.tabs.setTabVisible(_place(key), run.scheme.key != "all")
        self._fit_table()
        self.current.refresh()

    def enlarge_charts(self, enlarged: bool) -> None:
        self._card.setVisible(not enlarged)
        self._show_verdict()

    def _show_verdict(self) -> None:
        """Enlarged charts take its room, but never hide that they are out of date."""
        self._above.setVisible(not self._card.isHidden() or self._session.is_stale)

    def _fit_table(self) -> None:
        """As tall as its rows, up to the share of the height that the user last dragged it to."""
        notes = self.notes.heightForWidth(self.width() - 10) if self.notes.text() else 0
        whole, room = self.table.full_height + notes + 10, self.height()
        self._card.setMaximumHeight(whole)
        height = min(whole, round(self._table_share * room))
        self._splitter.setSizes([height, max(1, self._splitter.height() - 6 - height)])

    def _keep_split(self, position: int) -> None:
        full = position >= self._card.maximumHeight()
        self._table_share = max(0.4 * full, position / self.height())
        preferences.remember("table-share", self._table_share)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_table()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "table"):
            self._fit_table()
        super().changeEvent(event)

    def _next_tab(self) -> None:
        later = range(self.tabs.currentIndex() + 1, self.tabs.count())
        self.tabs.setCurrentIndex(next(filter(self.tabs.isTabVisible, later), 0))

    def _follow_threshold(self) -> None:
        self.table.refresh(measure=False)
        self.first.follow_threshold()

    def _adjust_threshold(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.first.threshold.ask()

    def _show_cell(self, cell: tuple[int, int]) -> None:
        rows = self.tab("rows")
        rows.options.chosen["cell"] = cell
        self.tabs.setCurrentIndex(_place("rows"))
        rows.turn_to("mistakes")
