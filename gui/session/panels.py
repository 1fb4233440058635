"""The charts that a figure can have as its panels: of either cohort, of both, and of Explain."""

from dataclasses import dataclass

from engine import workflows
from engine.common.errors import InputError
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.plotting.shapes import Chart
from engine.reporting.charts import cohorts
from engine.reporting.charts.catalogue import CHART_SPECS, chart_names, chart_of
from engine.reporting.selection import ResultSelection
from engine.storage.project import Project
from gui.session.results import Results, SeparateTestResults
from gui.session.state import Session


@dataclass(frozen=True)
class Panels:
    """It holds the results as they were when it was made, so that any thread can build from it."""

    session: Session
    project: Project
    selection: ResultSelection | None  # The run's, or else that of a saved model's test.
    tested: ResultSelection | None  # The project's test, where the figure starts from its page.
    explained: dict[str, Chart]

    @classmethod
    def of(cls, results: Results) -> "Panels":
        session = results.session
        shown = results.selection if results.verdict else None
        if not isinstance(results, SeparateTestResults):
            return cls(session, session.project, shown, None, results.explained)
        if results.is_of_project:
            own = session.results
            return cls(session, session.project, own.selection, shown, own.explained)
        return cls(session, results.project, shown, None, {})

    @property
    def names(self) -> dict[str, str]:
        """The name of every chart that can be built, by its key."""
        if self.selection is None:
            return {}
        names = chart_names(self.selection)
        if self.project.current_test or self.project.test_rows:
            names = cohorts.BOTH | names | cohorts.names_in_test(self.selection)
        return names | {title: f"Explain: {title}" for title in self.explained}

    def key_of(self, name: str) -> str:
        """Return the key of a chart that a page shows under this name."""
        keys = {each.name: key for key, each in CHART_SPECS.items()}
        if name in keys:
            return cohorts.TESTED + keys[name] if self.tested else keys[name]
        return next((key for key, each in cohorts.BOTH.items() if each == name), name)

    def build(self, key: str, control: Control) -> Chart:
        selection = self.selection
        assert selection is not None
        if key in self.explained:
            return self.explained[key]
        if key in CHART_SPECS:
            return chart_of(key, selection)
        tested = self.tested or self._test(selection, control)
        return cohorts.chart_with_test(key, selection.analysis, tested)

    def _test(self, selection: ResultSelection, control: Control) -> ResultSelection:
        pool, models = self.session.io_pool, self.session.models
        test = workflows.separate_test(self.project, selection, pool, control, models)
        if test is None:
            raise InputError("These results have no separate test.")
        return cohorts.tested_selection(selection, Analysis(test.run))
