"""A page of results under a band, and the Compare page, whose band is the verdict."""

from collections.abc import Callable

from engine.reporting.charts.catalogue import CHART_SPECS
from gui.pages.compare.chart_tab import add_chart_tabs
from gui.pages.compare.roc_tab import RocTab
from gui.pages.compare.verdict import VerdictView
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets import parts
from gui.widgets.tabs import Page, View


class ResultsPage(Page):
    def __init__(
        self, results: Results, runner: Runner, *leading: tuple[str, str, Callable[[], View]]
    ) -> None:
        """`leading` are tabs to go before its own: each a key, a name and a maker."""
        super().__init__("Views of the results", "results")
        self._results = results
        self.first = RocTab(results)
        self.table = self.first.table
        self.classifier = parts.Picker(
            "Classifier", "The one that is selected in the table.", results.select, 20
        )
        for tab in leading:
            self.tabs.add(*tab)
        self.tabs.add("first", "ROC and confusion", lambda: self.first)
        add_chart_tabs(self.tabs, results, runner, "calibration", "differences", "classes", "more")
        self.tabs.view("first")
        self.tabs.currentChanged.connect(lambda _: self._offer_classifiers())

    def refresh(self) -> None:
        selection = self._results.selection
        self.tabs.offer(
            "calibration", not selection or CHART_SPECS["calibration"].applies(selection)
        )
        self._offer_classifiers()
        self.tabs.current.refresh()

    def _offer_classifiers(self) -> None:
        selection = self._results.selection
        self.classifier.offer(self._results.names(), selection and selection.chosen.key)
        self.classifier.setVisible(self.tabs.key != "first")


class ComparePage(ResultsPage):
    def __init__(self, results: Results, runner: Runner) -> None:
        super().__init__(results, runner)
        self.verdict = VerdictView(results, runner, self._adjust_threshold)
        self.tabs.set_corner(self.classifier)
        self.arrange(self.verdict)
        results.threshold_moved.connect(self.verdict.refresh)
        results.restarted.connect(lambda: self.tabs.turn_to("first"))

    def refresh(self) -> None:
        self.verdict.refresh()
        super().refresh()

    def _adjust_threshold(self) -> None:
        self.tabs.turn_to("first")
        self.first.threshold.ask()
