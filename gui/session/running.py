"""Starts and stops whatever validates: the run, and studies of it."""

from PySide6.QtCore import QObject, QTimer, Signal

from engine import workflows
from engine.common.errors import InputError
from engine.reporting.selection import ResultSelection
from engine.storage.project import Project
from engine.storage.sources import ChangedFiles
from engine.validation.checked_plan import CheckedPlan
from engine.validation.forecast import cost_warning
from engine.validation.plan import Plan
from engine.validation.run import FirstPass, Run
from engine.validation.studies.study import Study, StudyKind
from gui.session.origin import Stamps
from gui.session.runs import EarlierRuns
from gui.session.state import CHECK, FIT, Session
from gui.worker import Task

_FILES = "files"
_BETWEEN_NEWS = 1500  # Milliseconds.


class Runner(QObject):
    cautioned = Signal(object)  # With a CostWarning, in the place of running.
    files_changed = Signal(object, object)  # With ChangedFiles and their Stamps, likewise.
    needs_target = Signal()  # Likewise, where the table holds no outcome yet.
    started = Signal()
    finished = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.earlier = EarlierRuns(session)
        self.is_firming_up = False  # The first pass is on show, and its repeats are being fitted.
        self._awaited: tuple[Plan, bool] | None = None
        session.tasks.changed.connect(self._start_if_checked)
        session.opened.connect(self.cancel)

    @property
    def is_busy(self) -> bool:
        tasks = self._session.tasks
        return tasks.busy(FIT) or tasks.busy(_FILES) or self._awaited is not None

    def run(self, anyway: bool = False) -> None:
        """Start the run, or have it start when the checks end. `anyway` skips the cost warning."""
        session = self._session
        if session.dataset is None or self.is_busy:
            return
        if stamps := session.origin.unsettled(session.project):
            self._compare_files(stamps, anyway)
            return
        if session.checked is None and not session.tasks.busy(CHECK):
            session.check_again()
        self._awaited = session.plan, anyway
        session.tasks.changed.emit()

    def _compare_files(self, stamps: Stamps, anyway: bool) -> None:
        """Run if these files still hold what was read from them, and otherwise ask."""
        session, project = self._session, self._session.project

        def go_on() -> None:
            session.settle_files(stamps)
            self.run(anyway)

        def done(changes: ChangedFiles) -> None:
            if changes.names:
                self.files_changed.emit(changes, stamps)
            else:
                go_on()

        def unreadable(error: InputError) -> None:
            session.tasks.refused.emit(f"{error} The run uses the rows that were read before.")
            go_on()

        task = Task(
            lambda control: workflows.find_changes(project, stamps, session.io_pool, control),
            done,
            failed=unreadable,
            label="Looking for changes in the data…",
        )
        session.tasks.start(_FILES, task)

    def cancel(self) -> None:
        self._session.tasks.forget(_FILES)
        self.is_firming_up = False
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
        checked = session.checked
        if session.no_target and not asked.selection.target:
            self.needs_target.emit()
            return
        if checked is None or asked.selection.target not in ("", checked.plan.selection.target):
            return  # The checks refused it, and have said why.
        if checked.error:
            session.tasks.refused.emit(checked.error)
            return
        if not (checked.plan.fitted_choices or checked.plan.selection.scores):
            session.tasks.refused.emit("Tick at least one classifier, or an existing score.")
            return
        warning = None if anyway else cost_warning(checked, session.compute_pool.size)
        if warning:
            self.cautioned.emit(warning)
        else:
            self._start(session.project, checked)

    def _start(self, project: Project, checked: CheckedPlan) -> None:
        session = self._session
        session.count_change()
        before = self.earlier.set_aside_current()
        latest = project
        # Drawing each classifier as it arrives would take half of a short run's time.
        pause = QTimer(self, singleShot=True, interval=_BETWEEN_NEWS)

        def show_latest() -> None:
            if latest.run is not session.results.run and session.dataset is project.dataset:
                session.results.show(latest.run, latest.studies, is_final=self.is_firming_up)
                pause.start()

        def show_progress(news: Run | FirstPass) -> None:
            nonlocal latest
            self.is_firming_up = isinstance(news, FirstPass)
            latest = project.with_run(news.run if isinstance(news, FirstPass) else news)
            if self.is_firming_up or not pause.isActive():
                show_latest()

        pause.timeout.connect(lambda: show_latest() if session.tasks.busy(FIT) else None)

        def end(made: Project) -> None:
            pause.stop()
            pause.deleteLater()
            self.is_firming_up = False
            shown = self.earlier.settle(made, before)
            session.results.show(shown.run, shown.studies)
            session.changed.emit()
            self.finished.emit()
            if made.is_finished and made.run and made.run.scheme != checked.scheme:
                session.noticed.emit("This is the first pass alone. Run again to add the repeats.")

        task = Task(
            lambda control: workflows.run(project, checked, session.compute_pool, control),
            done=end,
            news=show_progress,
            stopped=lambda: end(latest),
        )
        session.tasks.start(FIT, task)
        self.started.emit()

    def study(self, kind: StudyKind, selection: ResultSelection) -> None:
        session = self._session
        if self.is_busy:
            return

        def done(study: Study) -> None:
            session.results.add_study(study)
            self.finished.emit()

        session.count_change()
        pool = session.compute_pool
        task = Task(
            lambda control: workflows.study(kind, selection, pool, control),
            done,
            label="Working it out…",
        )
        session.tasks.start(FIT, task)
