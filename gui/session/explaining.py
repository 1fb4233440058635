"""Fits the selected classifier on all rows, and finds its drivers, when Explain needs them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.data.problem import Problem
from engine.evaluation.studies import RankedDriver
from engine.inspection.drivers import rank_by_own_importance
from engine.jobs.control import Control
from engine.reporting.selection import ResultSelection
from engine.validation.run import Result
from engine.validation.studies.study import Study
from gui.session.running import Runner
from gui.session.state import Session
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel

_LANE = "explain"
_MOST_KEPT = 4


@dataclass(frozen=True)
class Interruption:
    """Why the work on one classifier ended early. It is not started again unasked."""

    result: Result
    error: str = ""  # Empty if it was cancelled.


@dataclass(frozen=True)
class _Prepared:
    """A model of the session's cache, once it is ready to be explained."""

    model: TrainedModel
    ranked: list[RankedDriver]


class ExplanationController(QObject):
    changed = Signal()

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session)
        self._session = session
        self._runner = runner
        self._prepared: dict[Result, _Prepared] = {}
        self._working_on: Result | None = None
        self._stop: Interruption | None = None
        self._was_running = runner.is_busy
        session.opened.connect(self._forget)
        session.tasks.changed.connect(self._follow_tasks)

    @property
    def _result(self) -> Result | None:
        selection = self._session.results.selection
        return selection.chosen.result if selection else None

    @property
    def model(self) -> TrainedModel | None:
        prepared, analysis = (
            self._result and self._prepared.get(self._result),
            self._session.results.analysis,
        )
        return prepared.model if prepared and analysis and prepared.model.suits(analysis) else None

    @property
    def own_ranking(self) -> list[RankedDriver]:
        """The drivers of a model whose columns are too many to test on held-out rows."""
        return self._prepared[self._result].ranked if self._result in self._prepared else []

    @property
    def is_busy(self) -> bool:
        return self._working_on is not None

    @property
    def stop(self) -> Interruption | None:
        return self._stop if self._stop and self._stop.result is self._result else None

    def cancel(self) -> None:
        self._session.tasks.drop(_LANE)

    def try_again(self) -> None:
        self._stop = None
        self.changed.emit()

    def update(self) -> None:
        """Start on whatever the selected classifier still lacks."""
        results = self._session.results
        selection = results.selection
        if selection is None or selection.chosen.result is self._working_on:
            return
        self._give_way()
        result, model = selection.chosen.result, self.model
        is_settled = results.verdict and selection.analysis.run.problem is _problem(self._session)
        if result.source != "fitted" or self._runner.is_busy or self.stop or not is_settled:
            return
        needs_study = selection.can_test_drivers and selection.study("importance") is None
        if model is None or needs_study:
            self._start(selection, model is None)

    def _start(self, selection: ResultSelection, is_fitting: bool) -> None:
        result = selection.chosen.result
        task = Task(
            lambda control: (self._fitted if is_fitting else self._studied)(selection, control),
            lambda made: self._done(selection, made),
            failed=lambda error: self._stopped(Interruption(result, str(error))),
            label="Fitting on all rows…" if is_fitting else "Finding the drivers…",
        )
        self._working_on = result
        self._session.tasks.start(_LANE, task)

    def _fitted(self, selection: ResultSelection, control: Control) -> _Prepared:
        pool = self._session.compute_pool
        model = self._session.models.get(selection.analysis, selection.chosen.key, pool, control)
        model.explainer.prepare()
        if selection.can_test_drivers:
            return _Prepared(model, [])
        return _Prepared(model, pool.call(rank_by_own_importance, model.explainer, control=control))

    def _studied(self, selection: ResultSelection, control: Control) -> Study:
        return workflows.study("importance", selection, self._session.compute_pool, control)

    def _done(self, selection: ResultSelection, made: _Prepared | Study) -> None:
        session = self._session
        self._working_on = None
        if not isinstance(made, Study):
            kept = list(self._prepared.items())[1 - _MOST_KEPT :]
            self._prepared = dict([*kept, (selection.chosen.result, made)])
        elif session.results.run and selection.chosen.result in session.results.run.results:
            session.count_change()
            session.results.add_study(made)
            self._runner.finished.emit()
        self.changed.emit()

    def _stopped(self, stop: Interruption) -> None:
        self._working_on = None
        self._stop = stop
        self.changed.emit()

    def _give_way(self) -> None:
        if self._working_on:
            self._working_on = None
            self._session.tasks.drop(_LANE)

    def _follow_tasks(self) -> None:
        """A run or another study goes first, since they share the workers."""
        is_running, was_running = self._runner.is_busy, self._was_running
        self._was_running = is_running
        if is_running:
            self._give_way()
        elif self._working_on and not self._session.tasks.busy(_LANE):
            self._stopped(Interruption(self._working_on))
        if is_running != was_running:
            self.changed.emit()

    def _forget(self) -> None:
        self._give_way()
        self._prepared = {}
        self._stop = None


def _problem(session: Session) -> Problem | None:
    return session.results.run.problem if session.results.run else None
