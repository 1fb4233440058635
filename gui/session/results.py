"""A run on show, analysed off the GUI thread: the project's own, or that of a separate test."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.common import words
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import findings_of
from engine.jobs.control import Control
from engine.plotting.shapes import Chart
from engine.prediction.separate_test import SeparateTest
from engine.reporting.inputs import ViewState
from engine.reporting.results.brief import verdict_brief
from engine.reporting.results.verdict import Verdict, verdict
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from engine.storage.project import Project, Staleness
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.studies.study import Study
from gui.widgets import preferences
from gui.worker import Task

if TYPE_CHECKING:
    from gui.session.state import Session

NO_PROJECT = Project(Dataset("", (), np.zeros(0, int)), Plan(Selection("")))
_MOST_EXPLAINED = 12
_WHY_STALE: dict[Staleness, str] = {
    "data": "The data has been read again since they were made.",
    "plan": "The set-up has changed since they were made.",
    "release": "An earlier Foldwise made them, and one of the steps may now give other values.",
}


class _Analysed(NamedTuple):
    analysis: Analysis | None = None
    verdict: Verdict | None = None
    findings: tuple[Finding, ...] = ()
    brief: tuple[str, str] = ("", "")


class Results(QObject):
    """Every view of results reads one of these. A subclass says where its project is kept."""

    changed = Signal()
    restarted = Signal()  # They are now of other rows.
    threshold_moved = Signal()  # In mid-drag: only what is quick should follow.

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.session = session
        self._tasks = session.tasks
        self._name = name
        self._lane = self.lane("analyse")
        self.analysis: Analysis | None = None
        self.verdict: Verdict | None = None  # None while classifiers are still arriving.
        self.findings: tuple[Finding, ...] = ()  # The run's, with those that its scores reveal.
        self.brief = "", ""  # The verdict's headline, and the line under it.
        self.looked_at: str | None = None
        self.view_state = ViewState()
        self._explained: dict[str, tuple[object, Chart]] = {}
        self._is_final = True
        self._asked: tuple[Run, Plan, bool] | None = None

    @property
    def project(self) -> Project:
        raise NotImplementedError

    def update(self, project: Project, notify: bool = True) -> None:
        """Take a change to anything but the plan."""
        raise NotImplementedError

    def edit(self, plan: Plan) -> None:
        raise NotImplementedError

    def lane(self, job: str) -> str:
        """Return a lane for a task about these results, which others' tasks do not supersede."""
        return f"{self._name}: {job}"

    @property
    def run(self) -> Run | None:
        return self.project.run

    @property
    def plan(self) -> Plan:
        return self.project.plan

    @property
    def is_stale(self) -> bool:
        return self.project.is_stale

    @property
    def why_stale(self) -> str:
        staleness = self.project.staleness
        return _WHY_STALE[staleness] if staleness else ""

    @property
    def warning(self) -> str:
        """The words that must go along with any of the results that leave the window."""
        return words.OUT_OF_DATE if self.is_stale else ""

    @property
    def is_analysing(self) -> bool:
        return self._tasks.busy(self._lane)

    @property
    def selection(self) -> ResultSelection | None:
        """The classifier on show, which is the one in use unless another is being looked at."""
        in_use = self.in_use
        if in_use and self.looked_at in in_use.analysis.evaluations:
            return replace(in_use, key=self.looked_at)
        return in_use

    @property
    def in_use(self) -> ResultSelection | None:
        """The classifier that makes the list, and that the report and a saved model are of."""
        if self.analysis is None:
            return None
        key = self.project.selected
        if key is None and self.verdict is None:
            # The recommendation needs the finished comparisons, so the top score stands in.
            key = (self.analysis.ranked or [self.analysis.baseline])[0].key
        return ResultSelection(self.analysis, key, self.project.studies)

    @property
    def _model_on_show(self) -> object:
        if (selection := self.selection) is None:
            return None
        plan = selection.analysis.run.plan
        return selection.chosen.result, plan.positive, plan.prevalence, plan.references

    def note_explained(self, chart: Chart) -> None:
        """Keep a chart that Explain has drawn, so that a figure can have it as a panel."""
        model = self._model_on_show
        others = [
            (title, kept)
            for title, kept in self._explained.items()
            if kept[0] == model and title != chart.title
        ]
        self._explained = dict([*others, (chart.title, (model, chart))][-_MOST_EXPLAINED:])

    @property
    def explained(self) -> dict[str, Chart]:
        """Those of Explain's latest charts that are of the selected classifier, by title."""
        model = self._model_on_show
        return {title: chart for title, (own, chart) in self._explained.items() if own == model}

    def names(self) -> dict[str, str]:
        """Return the name of everything that can be selected, by key, in the table's order."""
        analysis = self.analysis
        if analysis is None:
            return {}
        return {each.key: analysis.name(each) for each in (*analysis.ranked, analysis.baseline)}

    def start_afresh(self) -> None:
        """Forget all about the former project, and analyse this one's run."""
        self._tasks.drop(self._lane)
        self.analysis = self.verdict = self._asked = None
        self.view_state = ViewState()
        self._explained = {}
        self._is_final = True
        self.changed.emit()
        self.analyse()
        self.restarted.emit()

    def show(
        self,
        run: Run | None,
        studies: tuple[Study, ...],
        is_final: bool = True,
        plan: Plan | None = None,
    ) -> None:
        """Put another run into the project. `plan` is the one that is about to be adopted."""
        project = self.project.with_run(run) if run else replace(self.project, run=None)
        self.update(replace(project, studies=studies), notify=False)
        self._is_final = is_final
        self.analyse(plan)

    def analyse(self, plan: Plan | None = None) -> None:
        """Read the run by the plan's thresholds and ranking, unless that is done already."""
        run, earlier, is_final = self.run, self.analysis, self._is_final
        plan = plan or self.plan
        if run is None:
            return
        asked = run, run.plan.read_as(plan), is_final
        if asked == self._asked:
            return
        self._asked = asked
        shown = preferences.recall_list("scores")
        task = Task(
            lambda _: _analyse(run, earlier, plan, is_final, shown),
            self._take,
            stopped=self._forget_analysis,
        )
        self._tasks.start(self._lane, task)

    def _forget_analysis(self) -> None:
        """The former analysis must not pass for this run's."""
        self._asked = None
        self._take(_Analysed())

    def _take(self, analysed: _Analysed) -> None:
        self.analysis, self.verdict, self.findings, self.brief = analysed
        self.changed.emit()

    def select(self, key: str) -> None:
        if self.in_use and key != self.in_use.chosen.key:
            self.preselect(key)
            self.changed.emit()

    def preselect(self, key: str | None) -> None:
        """Select for a change that is about to follow. None follows the recommended classifier."""
        self.update(replace(self.project, selected=key), notify=False)

    def add_study(self, study: Study) -> None:
        others = (each for each in self.project.studies if each.subject != study.subject)
        self.update(replace(self.project, studies=(*others, study)), notify=False)
        self.changed.emit()

    def try_threshold(self, threshold: Threshold) -> None:
        """Show the selected classifier at this threshold, without changing the plan yet."""
        if selection := self.selection:
            self._tasks.drop(self._lane)
            self._asked = None
            key, analysis = selection.chosen.key, selection.analysis
            self.preselect(key)
            plan = analysis.run.plan.with_threshold(key, threshold)
            self.analysis = Analysis(analysis.run, analysis, plan)
            self.threshold_moved.emit()


class ProjectResults(Results):
    """The results of the session's own run. What is chosen about them goes into its project."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "run")

    @property
    def project(self) -> Project:
        return self.session.project

    def update(self, project: Project, notify: bool = True) -> None:
        self.session.update(project, notify)

    def edit(self, plan: Plan) -> None:
        self.session.edit(plan)


class SeparateTestResults(Results):
    """The results of a separate test. A threshold tried on them is not kept, and fits nothing."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "test")
        self.test: SeparateTest | None = None
        self.error = ""  # Why the project's test rows cannot test its classifier.
        self._project = NO_PROJECT
        self._followed: object = None

    @property
    def project(self) -> Project:
        return self._project

    def update(self, project: Project, notify: bool = True) -> None:
        self._project = project

    def edit(self, plan: Plan) -> None:
        self._project = replace(self._project, plan=plan)
        self.analyse()

    @property
    def key(self) -> str:
        """The key of what is selected among those tested, or else of the best."""
        assert self.selection is not None
        chosen = self.selection.chosen
        return self.selection.analysis.ranked[0].key if chosen.is_baseline else chosen.key

    @property
    def is_of_project(self) -> bool:
        """Whether it tests the session's own run, and not a saved model."""
        return self._followed is not None

    @property
    def is_coming(self) -> bool:
        return self._tasks.busy(self.lane("follow"))

    def follow_project(self) -> None:
        """Show the session's own test, by the run, the selection and the thresholds on show."""
        session = self.session
        project, selection = session.project, session.results.in_use
        if not (selection and session.results.verdict and (project.test or project.test_rows)):
            self.show_test(None)
            return
        run = selection.analysis.run
        followed = project.test, project.test_rows, run.plan, selection.chosen.result
        if followed == self._followed:
            return

        def work(control: Control) -> SeparateTest | None:
            pool, models = session.io_pool, session.models
            return workflows.separate_test(project, selection, pool, control, models)

        def done(test: SeparateTest | None, error: str = "") -> None:
            self.error = error
            kept = project.current_test
            is_new = test and not (kept and kept.covers(selection.analysis))
            is_same = session.project.run is project.run and session.project.test is project.test
            if is_new and is_same and session.project.test_rows == project.test_rows:
                # It is kept, since it took a fit of every classifier.
                session.update(replace(session.project, test=test), notify=False)
                self._followed = test, *followed[1:]
            self._take_test(test, selection.chosen.key)
            self.changed.emit()

        self._followed, self.test, self.error = followed, None, ""
        task = Task(work, done, failed=lambda error: done(None, str(error)))
        self._tasks.start(self.lane("follow"), task)

    def show_test(self, test: SeparateTest | None) -> None:
        """Show a test that is not the project's, or none."""
        self._followed, self.error = None, ""
        self._tasks.forget(self.lane("follow"))
        self._take_test(test)

    def _take_test(self, test: SeparateTest | None, key: str = "") -> None:
        former, self.test = self.test, test
        if test and (former is None or test.run is not former.run):
            project = Project(test.run.problem.dataset, test.run.plan, test.run)
            self._project = replace(project, selected=key if key in test.validated else None)
            self.start_afresh()


def _analyse(
    run: Run, earlier: Analysis | None, plan: Plan, is_final: bool, shown: Collection[str]
) -> _Analysed:
    """Work out now all that the first view will ask for, so that it need not on the GUI thread."""
    from engine.reporting.results.tables import is_clinical, results_table, score_names

    analysis = Analysis(run, earlier, plan)
    results_table(analysis, [key for key in score_names() if key in shown or not is_clinical(key)])
    if analysis.positive is not None:
        for evaluation in analysis.ranked:
            evaluation.scored.threshold_counts()
    if not is_final:
        return _Analysed(analysis)
    judged = verdict(analysis)
    return _Analysed(analysis, judged, findings_of(analysis), verdict_brief(analysis, judged))
