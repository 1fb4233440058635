"""The open work. Panels change it, views watch it, and neither talks to the other."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.prediction.cost_benefit import Stakes
from engine.prediction.separate_test import SeparateTest
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.workflows import ContinuousTarget, Pool, Review, Work
from gui.session.origin import Origin
from gui.session.results import Results
from gui.widgets.money import local_money
from gui.worker import Task, Tasks

CHECK, FIT = "check", "fit"
_MOST_UNDONE = 200


class Session(QObject):
    opened = Signal()
    closing = Signal()
    changed = Signal()  # The plan, or what is known about it.
    needs_classes = Signal(object, str)  # A plan whose target is continuous, and the explanation.
    noticed = Signal(str)
    exported = Signal(object)  # The path of a file or folder that other programs open.

    def __init__(self, parent: QObject | None = None, main: "Session | None" = None) -> None:
        """One with a `main` session borrows its workers, and has it write any files."""
        super().__init__(parent)
        self.main: Session = main or self
        self.tasks = Tasks(self)
        self.fitters: Pool = main.fitters if main else workflows.fitters()
        self.clerk: Pool = main.clerk if main else workflows.clerk()
        self.results = Results(self, self.tasks)
        self.dataset: Dataset | None = None
        self.origin = Origin()
        self.plan = Plan(Selection(""))
        self.review: Review | None = None
        self.earlier: list[Work] = []  # Results that gave way to a run which has not finished.
        self.history: tuple[Run, ...] = ()  # Finished runs before that.
        self.applying: dict[str, Path] = {}  # The model and the new data, while they are in use.
        self.revision = 0  # Counts the user's edits and runs.
        self.last_remedy = ""
        self.stakes = Stakes(money=local_money())
        self.publishing = workflows.Publishing()
        self.on_show = workflows.OnShow()
        self._test: SeparateTest | None = None
        self._source: str | None = None
        self._undo: list[Plan] = []
        self._redo: list[Plan] = []
        self._saved: Work | None = None
        self.results.changed.connect(self.changed)
        if main:
            self.noticed.connect(main.noticed)
            self.tasks.refused.connect(main.tasks.refused)
            main.closing.connect(self.close)

    @property
    def work(self) -> Work | None:
        if self.dataset is None:
            return None
        results = self.results
        return Work(
            dataset=self.dataset,
            plan=self.plan,
            run=results.run,
            studies=results.studies,
            selected=results.selected,
            source=self._source,
            test=self.test,
            stakes=self.stakes,
            history=self.history,
            publishing=self.publishing,
        )

    @property
    def test(self) -> SeparateTest | None:
        """The latest separate test, while its models are those of the results on show."""
        return self._test if self._test and self._test.is_about(self.results.run) else None

    def keep_test(self, test: SeparateTest) -> None:
        self._test = test
        self.changed.emit()

    def set_publishing(self, publishing: workflows.Publishing) -> None:
        if publishing != self.publishing:
            self.publishing = publishing
            self.changed.emit()

    def set_stakes(self, stakes: Stakes) -> None:
        if stakes != self.stakes:
            self.stakes = stakes
            self.changed.emit()

    @property
    def fuller_work(self) -> Work | None:
        """Earlier results that are more worth keeping than the unfinished ones on show."""
        work = self.work
        if work is None or work.is_finished:
            return None
        return max(self.earlier, key=lambda each: each.is_finished, default=None)

    @property
    def is_stale(self) -> bool:
        return (work := self.work) is not None and work.is_stale

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The checks', with any that the current results add."""
        found = self.review.findings if self.review else ()
        if self.results.verdict is None or self.is_stale:
            return found
        known = {(each.code, each.columns) for each in found}
        added = [each for each in self.results.findings if (each.code, each.columns) not in known]
        return tuple(sorted((*added, *found), key=lambda each: -each.severity))

    @property
    def is_unsaved(self) -> bool:
        """Whether closing would lose results, or any change to the set-up."""
        now, saved = self.work, self._saved
        if now is None or saved is None:
            return now is not None
        if now.publishing != saved.publishing:
            return True
        if now.test is not saved.test or now.stakes != saved.stakes:
            return True
        if now.history != saved.history:
            return True
        return now.plan != saved.plan or now.run is not saved.run or now.studies != saved.studies

    def guard(self, but: Path | None = None) -> Guard:
        """Every file in use. A project or model may be saved over its own earlier self, `but`."""
        guard = workflows.guard_of(work) if (work := self.work) else Guard()
        others = (self.origin.project, *self.applying.values())
        return guard.adding(*(path for path in others if path != but))

    def mark_saved(self, work: Work, origin: Origin) -> None:
        if work.dataset is self.dataset:
            self._saved = work
            self.origin = origin
            self.changed.emit()

    def adopt(self, opened: workflows.Reviewed, origin: Origin, is_unsaved: bool = False) -> None:
        work = opened.work
        self.dataset = work.dataset
        self.plan = work.plan
        self.review = opened.review
        self.origin = origin
        self.earlier = []
        self.history = work.history
        self.last_remedy = ""
        self.stakes = replace(work.stakes, money=local_money())
        self.publishing = work.publishing
        self.on_show = workflows.OnShow()
        self._test = work.test
        self._source = work.source
        self._saved = None if is_unsaved else work
        self._undo = []
        self._redo = []
        self.tasks.forget(FIT, CHECK)
        self.results.clear()
        self.results.selected = work.selected
        self.results.show(work.run, work.plan, work.studies)
        self.opened.emit()
        self.changed.emit()

    def set_aside(self) -> Work | None:
        """Keep the results on show, with the plan that they were made by."""
        work = self.work
        if work is None or work.run is None or not work.has_results:
            return None
        self.earlier.append(replace(work, plan=work.run.read_as(self.plan).plan))
        return self.earlier[-1]

    def bring_back(self, work: Work) -> None:
        if work in self.earlier and not self.tasks.busy(FIT):
            self.set_aside()
            self.earlier.remove(work)
            self.results.selected = work.selected
            self.results.show(work.run, work.plan, work.studies)
            self.edit(work.plan)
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
        self.revision += 1
        dataset, known = self.dataset, self.review
        if known and _checked(known.plan) == _checked(plan):
            self.tasks.drop(CHECK)
            self.review = replace(known, plan=plan)
            self.results.read_as(plan)
        elif dataset:
            task = Task(
                lambda control: workflows.review(dataset, plan, control),
                self._reviewed,
                failed=self._refused,
            )
            self.tasks.start(CHECK, task)
        self.changed.emit()

    def _reviewed(self, reviewed: Review) -> None:
        self.review, self.plan = reviewed, reviewed.plan
        self.results.read_as(self.plan)
        self.changed.emit()

    def _refused(self, error: InputError) -> None:
        """Back by that one edit, so that those before it are not lost."""
        refused = self.plan
        if self.review:
            self._take(self._undo.pop() if self._undo else self.review.plan)
        self.changed.emit()
        if isinstance(error, ContinuousTarget):
            self.needs_classes.emit(refused, str(error))
        else:
            self.tasks.refused.emit(str(error))

    def check_again(self) -> None:
        self.review = None
        self._take(self.plan)

    def close(self) -> None:
        self.closing.emit()
        self.tasks.close()
        if self.main is self:
            self.fitters.close()
            self.clerk.close()


def _checked(plan: Plan) -> object:
    """The parts of a plan that a review depends on."""
    return plan.selection, workflows.scheme_used(plan), plan.seed, plan.positive is None
