"""Starts and stops whatever fits: the run, and studies of it."""

from PySide6.QtCore import QObject, Signal

from engine.charts.focus import Focus
from engine.jobs.control import Control
from engine.studies.study import Study, StudyKind, still_valid
from engine.validation.plan import Plan
from engine.validation.run import Run
from gui.session.state import CHECK, FIT, Session
from gui.worker import Task


class Runner(QObject):
    cautioned = Signal(object)
    finished = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._awaited: tuple[Plan, bool] | None = None
        session.tasks.changed.connect(self._start_if_checked)
        session.opened.connect(self.cancel)

    @property
    def is_busy(self) -> bool:
        return self._session.tasks.busy(FIT) or self._awaited is not None

    def run(self, anyway: bool = False) -> None:
        """If the checks are still going, the run starts when they end."""
        session = self._session
        if session.dataset is None or self.is_busy:
            return
        if session.review is None and not session.tasks.busy(CHECK):
            session.check_again()
        self._awaited = session.plan, anyway
        session.tasks.changed.emit()

    def cancel(self) -> None:
        self._awaited = None
        self._session.tasks.cancel(FIT)
        self._session.tasks.changed.emit()

    def skip(self, group: str) -> None:
        self._session.tasks.skip(FIT, group)

    def _start_if_checked(self) -> None:
        from engine.validation.forecast import caution
        from engine.validation.runner import run_plan

        session = self._session
        if self._awaited is None or session.tasks.busy(CHECK):
            return
        (asked, anyway), self._awaited, reviewed = self._awaited, None, session.review
        if reviewed is None or reviewed.plan.selection.target != asked.selection.target:
            return  # The checks refused it, and have said why.
        if reviewed.obstacle:
            session.tasks.refused.emit(reviewed.obstacle)
        elif not (reviewed.plan.fitted_choices or reviewed.plan.selection.scores):
            session.tasks.refused.emit("Tick at least one classifier, or an existing score.")
        elif not anyway and (warning := caution(reviewed, session.fitters.size)):
            self.cautioned.emit(warning)
        else:
            earlier = session.results.run
            task = Task(
                lambda c: run_plan(reviewed, session.fitters, c, earlier), self._done, self._show
            )
            session.tasks.start(FIT, task)

    def _show(self, run: Run, final: bool = False) -> None:
        results = self._session.results
        results.show(run, self._session.plan, still_valid(results.studies, results.run, run), final)

    def _done(self, run: Run) -> None:
        self._show(run, True)
        self.finished.emit()

    def study(self, kind: StudyKind, focus: Focus) -> None:
        from engine.studies import curves
        from engine.studies.importance import importance

        session, run, choice = self._session, focus.analysis.run, focus.chosen.result.choice
        if choice is None or self.is_busy:
            return

        def work(control: Control) -> Study:
            if kind == "complexity":
                return curves.complexity_curve(run, choice, focus.setting, session.fitters, control)
            fit = curves.learning_curve if kind == "learning" else importance
            return fit(run, choice, session.fitters, control)

        def done(study: Study) -> None:
            session.results.add_study(study)
            self.finished.emit()

        session.tasks.start(FIT, Task(work, done))
