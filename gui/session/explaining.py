"""Fits the selected classifier on all rows, and finds its drivers, when Explain needs them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.reporting.results.drivers import RankedDriver, own_ranking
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
class Stop:
    """Why the work on one classifier ended early. It is not started again unasked."""

    result: Result
    error: str = ""  # Empty if it was cancelled.


@dataclass(frozen=True)
class _Fitted:
    saved: TrainedModel
    ranked: list[RankedDriver]


class Explaining(QObject):
    changed = Signal()

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session)
        self._session = session
        self._runner = runner
        self._models: dict[Result, _Fitted] = {}
        self._working_on: Result | None = None
        self._stop: Stop | None = None
        self._was_running = runner.is_busy
        session.opened.connect(self._forget)
        session.tasks.changed.connect(self._follow_tasks)

    @property
    def _result(self) -> Result | None:
        focus = self._session.results.focus
        return focus.chosen.result if focus else None

    @property
    def model(self) -> TrainedModel | None:
        return self._models[self._result].saved if self._result in self._models else None

    @property
    def own_ranking(self) -> list[RankedDriver]:
        """Only of a model whose columns are too many to test on held-out rows."""
        return self._models[self._result].ranked if self._result in self._models else []

    @property
    def is_busy(self) -> bool:
        return self._working_on is not None

    @property
    def stop(self) -> Stop | None:
        return self._stop if self._stop and self._stop.result is self._result else None

    def cancel(self) -> None:
        self._session.tasks.drop(_LANE)

    def try_again(self) -> None:
        self._stop = None
        self.changed.emit()

    def update(self) -> None:
        """Start on whatever the selected classifier still lacks."""
        results = self._session.results
        focus = results.focus
        if focus is None or focus.chosen.result is self._working_on:
            return
        self._give_way()
        result, model = focus.chosen.result, self.model
        is_settled = results.verdict and focus.analysis.run.problem is _problem(self._session)
        if result.source != "fitted" or self._runner.is_busy or self.stop or not is_settled:
            return
        needs_study = workflows.can_test_drivers(focus) and focus.study("importance") is None
        if model is None or needs_study:
            self._start(focus, model is None)

    def _start(self, focus: ResultSelection, is_fitting: bool) -> None:
        result = focus.chosen.result
        task = Task(
            lambda control: (self._fitted if is_fitting else self._studied)(focus, control),
            lambda made: self._done(focus, made),
            failed=lambda error: self._stopped(Stop(result, str(error))),
            label="Fitting on all rows…" if is_fitting else "Finding the drivers…",
        )
        self._working_on = result
        self._session.tasks.start(_LANE, task)

    def _fitted(self, focus: ResultSelection, control: Control) -> _Fitted:
        saved = workflows.fit(focus.analysis, focus.chosen.key, self._session.compute_pool, control)
        explainer = saved.explainer
        explainer.prepare()
        if workflows.can_test_drivers(focus):
            return _Fitted(saved, [])
        return _Fitted(
            saved, self._session.compute_pool.call(own_ranking, explainer, control=control)
        )

    def _studied(self, focus: ResultSelection, control: Control) -> Study:
        return workflows.study("importance", focus, self._session.compute_pool, control)

    def _done(self, focus: ResultSelection, made: _Fitted | Study) -> None:
        session = self._session
        self._working_on = None
        if not isinstance(made, Study):
            kept = list(self._models.items())[1 - _MOST_KEPT :]
            self._models = dict([*kept, (focus.chosen.result, made)])
        elif session.results.run and focus.chosen.result in session.results.run.results:
            session.revision += 1
            session.results.add_study(made)
            self._runner.finished.emit()
        self.changed.emit()

    def _stopped(self, stop: Stop) -> None:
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
            self._stopped(Stop(self._working_on))
        if is_running != was_running:
            self.changed.emit()

    def _forget(self) -> None:
        self._give_way()
        self._models = {}
        self._stop = None


def _problem(session: Session) -> Problem | None:
    return session.results.run.problem if session.results.run else None
