"""The results on show, analysed off the GUI thread."""

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.workflows import Study, Verdict
from gui.widgets import preferences
from gui.worker import Task, Tasks

ANALYSE = "analyse"


class Results(QObject):
    changed = Signal()
    threshold_moved = Signal()  # In mid-drag: only what is quick should follow.

    def __init__(self, parent: QObject, tasks: Tasks) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self.run: Run | None = None
        self.studies: tuple[Study, ...] = ()
        self.analysis: Analysis | None = None
        self.verdict: Verdict | None = None  # None while classifiers are still arriving.
        self.findings: tuple[Finding, ...] = ()  # The run's, with those that its scores reveal.
        self.selected: str | None = None  # None follows the recommended one.
        self.is_final = True
        self._asked: tuple[Run, Plan, bool] | None = None

    @property
    def focus(self) -> ResultSelection | None:
        if self.analysis is None:
            return None
        return ResultSelection(self.analysis, self.selected or self._first(), self.studies)

    def names(self) -> dict[str, str]:
        """Of everything that can be selected, by its key, in the table's order."""
        analysis = self.analysis
        if analysis is None:
            return {}
        return {each.key: analysis.name(each) for each in (*analysis.ranked, analysis.baseline)}

    def _first(self) -> str | None:
        """While a run lasts, the top score: the recommendation needs the finished comparisons."""
        if self.verdict or self.analysis is None:
            return None
        return (self.analysis.ranked or [self.analysis.baseline])[0].key

    def clear(self) -> None:
        self._tasks.drop(ANALYSE)
        self.run, self.analysis, self.verdict, self.selected = None, None, None, None
        self.studies, self._asked = (), None
        self.changed.emit()

    def show(
        self, run: Run | None, plan: Plan, studies: tuple[Study, ...], final: bool = True
    ) -> None:
        self.run = run
        self.studies = studies
        self.is_final = final
        self.read_as(plan)

    def read_as(self, plan: Plan) -> None:
        run, earlier, final = self.run, self.analysis, self.is_final
        if run is None or self._asked == (asked := (run, run.plan.read_as(plan), final)):
            return
        self._asked = asked
        shown = preferences.recall_list("scores")
        task = Task(
            lambda _: workflows.analyse(run, earlier, plan, final, shown),
            self._analysed,
            stopped=self._not_analysed,
        )
        self._tasks.start(ANALYSE, task)

    def _not_analysed(self) -> None:
        """The former analysis must not pass for this run's."""
        self._asked = None
        self._analysed(workflows.Analysed())

    def _analysed(self, answer: workflows.Analysed) -> None:
        self.analysis, self.verdict, self.findings = answer
        self.changed.emit()

    def select(self, key: str) -> None:
        if self.focus and key != self.focus.chosen.key:
            self.selected = key
            self.changed.emit()

    def add_study(self, study: Study) -> None:
        self.studies = (*(each for each in self.studies if each.subject != study.subject), study)
        self.changed.emit()

    def try_threshold(self, threshold: Threshold) -> None:
        """Show the selected classifier at this threshold, without changing the plan yet."""
        if focus := self.focus:
            self._tasks.drop(ANALYSE)
            self.selected, self._asked = focus.chosen.key, None
            plan = focus.analysis.run.plan.with_threshold(self.selected, threshold)
            self.analysis = Analysis(focus.analysis.run, focus.analysis, plan)
            self.threshold_moved.emit()
