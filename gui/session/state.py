"""The open work. Panels change it, views watch it, and neither talks to the other."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.data.target import ContinuousTarget
from engine.documents.work import Work
from engine.jobs.pool import Pool
from engine.validation import WARM_MODULES
from engine.validation.plan import Plan
from engine.validation.review import Review, review, scheme_used
from gui.session.results import Results
from gui.worker import Task, Tasks

CHECK, FIT = "check", "fit"
_MOST_UNDONE = 200


class Session(QObject):
    opened = Signal()
    changed = Signal()  # The plan, or what is known about it.
    needs_classes = Signal(object, str)  # A plan whose target is continuous, and the explanation.
    noticed = Signal(str)
    exported = Signal(object)  # The path of a file or folder that other programs open.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tasks = Tasks(self)
        self.fitters = Pool(warm=WARM_MODULES, gives_way=True)
        # Reads files and writes reports, so that neither waits for a run or holds up the window.
        self.clerk = Pool(1, ("engine.data.reading", "pandas"), gives_way=True)
        self.results = Results(self, self.tasks)
        self.dataset: Dataset | None = None
        self.source: Path | str | None = None  # The file or pasted text, for reading it again.
        self.project: Path | None = None
        self.plan = Plan(Selection(""))
        self.review: Review | None = None
        self.last_remedy = ""
        self._undo: list[Plan] = []
        self._redo: list[Plan] = []
        self._saved: Work | None = None
        self.results.changed.connect(self.changed)

    @property
    def work(self) -> Work | None:
        results = self.results
        return Work(self.dataset, self.plan, results.run, results.studies) if self.dataset else None

    @property
    def is_stale(self) -> bool:
        return self.results.run is not None and not self.results.run.plan.fits_like(self.plan)

    @property
    def is_unsaved(self) -> bool:
        """Whether closing would lose results, or choices that took the user some work."""
        now, saved = self.work, self._saved
        if now is None:
            return False
        if saved is None:
            return now.run is not None or len(self._undo) > 3
        return now.plan != saved.plan or now.run is not saved.run or now.studies != saved.studies

    def mark_saved(self, work: Work, path: Path) -> None:
        if work.dataset is self.dataset:
            self._saved, self.project = work, path
            self.changed.emit()

    def adopt(
        self, work: Work, reviewed: Review | None, source: Path | str | None, project: Path | None
    ) -> None:
        self.tasks.drop(FIT, CHECK)
        self.dataset, self.plan, self.review = work.dataset, work.plan, reviewed
        self.source, self.project, self._saved = source, project, work if project else None
        self._undo, self._redo, self.last_remedy = [], [], ""
        self.results.clear()
        self.results.show(work.run, work.plan, work.studies)
        self.opened.emit()
        self.changed.emit()

    def edit(self, plan: Plan, remedy: str = "") -> None:
        if plan != self.plan:
            self._undo, self._redo = [*self._undo[-_MOST_UNDONE:], self.plan], []
            self._take(plan, remedy)

    def select(self, selection: Selection) -> None:
        self.edit(replace(self.plan, selection=selection))

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self.plan)
            self._take(self._undo.pop())

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self.plan)
            self._take(self._redo.pop())

    def _take(self, plan: Plan, remedy: str = "") -> None:
        self.plan, self.last_remedy = plan, remedy
        dataset, known = self.dataset, self.review
        if known and _checked(known.plan) == _checked(plan):
            self.tasks.drop(CHECK)
            self.review = replace(known, plan=plan)
            self.results.read_as(plan)
        elif dataset:
            task = Task(
                lambda control: review(dataset, plan, control), self._reviewed, failed=self._refused
            )
            self.tasks.start(CHECK, task)
        self.changed.emit()

    def _reviewed(self, reviewed: Review) -> None:
        self.review, self.plan = reviewed, reviewed.plan
        self.results.read_as(self.plan)
        self.changed.emit()

    def _refused(self, error: InputError) -> None:
        """Back to the last plan that worked, so that nothing is lost."""
        refused = self.plan
        if self.review:
            self.plan, self.last_remedy = self.review.plan, ""
            self._undo = self._undo[:-1]
        self.changed.emit()
        if isinstance(error, ContinuousTarget):
            self.needs_classes.emit(refused, str(error))
        else:
            self.tasks.refused.emit(str(error))

    def check_again(self) -> None:
        self.review = None
        self._take(self.plan)

    def close(self) -> None:
        self.tasks.close()
        self.fitters.close()
        self.clerk.close()


def _checked(plan: Plan) -> object:
    """The parts of a plan that a review depends on."""
    return plan.selection, scheme_used(plan), plan.seed, plan.positive is None
