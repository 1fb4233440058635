"""Starts and stops whatever fits: the run, and studies of it."""

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.reporting.selection import ResultSelection
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.workflows import Project, Study, StudyKind
from gui.session.runs import keep_finished
from gui.session.state import CHECK, FIT, Session
from gui.worker import Task


class Runner(QObject):
    cautioned = Signal(object)
    source_changed = Signal()  # Instead of running.
    started = Signal()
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
        if session.origin.source_has_changed:
            self.source_changed.emit()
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
        session = self._session
        if self._awaited is None or session.tasks.busy(CHECK):
            return
        asked, anyway = self._awaited
        self._awaited = None
        reviewed, work = session.review, session.work
        if not (reviewed and work) or reviewed.plan.selection.target != asked.selection.target:
            return  # The checks refused it, and have said why.
        if reviewed.error:
            session.tasks.refused.emit(reviewed.error)
        elif not (reviewed.plan.fitted_choices or reviewed.plan.selection.scores):
            session.tasks.refused.emit("Tick at least one classifier, or an existing score.")
        elif not anyway and (
            warning := workflows.cost_warning(reviewed, session.compute_pool.size)
        ):
            self.cautioned.emit(warning)
        else:
            self._start(work, reviewed)

    def _start(self, work: Project, reviewed: workflows.CheckedPlan) -> None:
        session = self._session
        session.revision += 1
        before = session.set_aside()
        latest = work

        def grown(run: Run) -> None:
            nonlocal latest
            latest = work.with_run(run)
            session.results.show(run, session.plan, latest.studies, final=False)

        task = Task(
            lambda control: workflows.run(work, reviewed, session.compute_pool, control),
            done=lambda made: self._end(made, before),
            news=grown,
            stopped=lambda: self._end(latest, before),
        )
        session.tasks.start(FIT, task)
        self.started.emit()

    def _end(self, made: Project, before: Project | None) -> None:
        """Earlier results give way only to a finished run, or to one that holds them all."""
        session = self._session
        if before and made.run is before.run:
            session.earlier.remove(before)
        elif made.run and made.is_finished:
            keep_finished(session, made.run)
        elif before and _holds_all_of(before, made):
            session.earlier.remove(before)
            session.noticed.emit("Nothing new had finished, so the earlier results are back.")
            made = before
        elif before and _continues(made, before):
            session.earlier.remove(before)
        session.results.show(made.run, session.plan, made.studies)
        self.finished.emit()

    def study(self, kind: StudyKind, focus: ResultSelection) -> None:
        session = self._session
        if self.is_busy:
            return

        def done(study: Study) -> None:
            session.results.add_study(study)
            self.finished.emit()

        session.revision += 1
        session.tasks.start(
            FIT, Task(lambda c: workflows.study(kind, focus, session.compute_pool, c), done)
        )


def _holds_all_of(work: Project, other: Project) -> bool:
    """Whether all that the other fitted was taken from this work, or went into it."""
    held = [each.predictions for each in work.run.results if not each.error] if work.run else []
    fitted = [each for each in other.run.results if each.source == "fitted"] if other.run else []
    return all(any(each.predictions is own for own in held) for each in fitted)


def _continues(made: Project, before: Project) -> bool:
    same_folds = made.run is not None and made.run.plan.shares_folds_with(before.plan)
    return same_folds and _holds_all_of(made, before) and made.studies == before.studies
