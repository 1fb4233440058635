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
from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.workflows import CheckedPlan, ContinuousTarget, Pool, Project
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
        self.compute_pool: Pool = main.compute_pool if main else workflows.compute_pool()
        self.io_pool: Pool = main.io_pool if main else workflows.io_pool()
        self.results = Results(self, self.tasks)
        self.dataset: Dataset | None = None
        self.origin = Origin()
        self.plan = Plan(Selection(""))
        self.review: CheckedPlan | None = None
        self.earlier: list[Project] = []  # Results that gave way to a run which has not finished.
        self.history: tuple[Run, ...] = ()  # Finished runs before that.
        self.applying: dict[str, Path] = {}  # The model and the new data, while they are in use.
        self.revision = 0  # Counts the user's edits and runs.
        self.last_remedy = ""
        self.cost_benefit = CostBenefit(money=local_money())
        self.publishing = workflows.ReportSettings()
        self.on_show = workflows.ViewState()
        self._test: SeparateTest | None = None
        self._source: str | None = None
        self._undo: list[Plan] = []
        self._redo: list[Plan] = []
        self._saved: Project | None = None
        self.results.changed.connect(self.changed)
        if main:
            self.noticed.connect(main.noticed)
            self.tasks.refused.connect(main.tasks.refused)
            main.closing.connect(self.close)

    @property
    def work(self) -> Project | None:
        if self.dataset is None:
            return None
        results = self.results
        return Project(
            dataset=self.dataset,
            plan=self.plan,
            run=results.run,
            studies=results.studies,
            selected=results.selected,
            source=self._source,
            test=self.test,
            cost_benefit=self.cost_benefit,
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

    def set_publishing(self, publishing: workflows.ReportSettings) -> None:
        if publishing != self.publishing:
            self.publishing = publishing
            self.changed.emit()

    def set_stakes(self, cost_benefit: CostBenefit) -> None:
        if cost_benefit != self.cost_benefit:
            self.cost_benefit = cost_benefit
            self.changed.emit()

    @property
    def fuller_work(self) -> Project | None:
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
        if now.test is not saved.test or now.cost_benefit != saved.cost_benefit:
            return True
        if now.history != saved.history:
            return True
        return now.plan != saved.plan or now.run is not saved.run or now.studies != saved.studies

    def guard(self, but: Path | None = None) -> Guard:
        """Every file in use. A project or model may be saved over its own earlier self, `but`."""
        guard = workflows.guard_of(work) if (work := self.work) else Guard()
        others = (self.origin.project, *self.applying.values())
        return guard.adding(*(path for path in others if path != but))

    def mark_saved(self, work: Project, origin: Origin) -> None:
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
        self.cost_benefit = replace(work.cost_benefit, money=local_money())
        self.publishing = work.publishing
        self.on_show = workflows.ViewState()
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

    def set_aside(self) -> Project | None:
        """Keep the results on show, with the plan that they were made by."""
        work = self.work
        if work is None or work.run is None or not work.has_results:
            return None
        self.earlier.append(replace(work, plan=work.run.read_as(self.plan).plan))
        return self.earlier[-1]

    def bring_back(self, work: Project) -> None:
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
                lambda control: workflows.check_plan(dataset, plan, control),
                self._reviewed,
                failed=self._refused,
            )
            self.tasks.start(CHECK, task)
        self.changed.emit()

    def _reviewed(self, reviewed: CheckedPlan) -> None:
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
            self.compute_pool.close()
            self.io_pool.close()


def _checked(plan: Plan) -> object:
    """The parts of a plan that a review depends on."""
    return plan.selection, workflows.scheme_used(plan), plan.seed, plan.positive is None
