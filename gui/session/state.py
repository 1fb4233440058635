"""The Session, which holds the open Project. Panels change it and views watch it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.data.checks.finding import Finding
from engine.data.checks.standing import Standing, by_standing
from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.data.target import ContinuousTarget
from engine.jobs.pool import Pool
from engine.prediction.model_cache import ModelCache
from engine.prediction.profit import CostBenefit
from engine.storage.project import Project
from engine.validation import WARM_MODULES
from engine.validation.checked_plan import CheckedPlan, scheme_used
from engine.validation.first_target import NoTarget
from engine.validation.plan import Plan
from gui.session.origin import Origin, Stamps
from gui.session.results import NO_PROJECT, ProjectResults
from gui.widgets.preferences import local_money
from gui.worker import Task, Tasks

CHECK, FIT = "check", "fit"  # The lanes of those tasks.
_MOST_UNDONE = 200
_MOST_MODELS = 4


def compute_pool() -> Pool:
    """Return the workers that fit."""
    return Pool(warm=WARM_MODULES, low_priority=True)


def io_pool() -> Pool:
    """Return the worker that reads files and writes reports, so that neither waits for a run."""
    return Pool(1, ("engine.data.reading.warm",), low_priority=True)


class Session(QObject):
    """`project` is all that is saved. It is replaced only by this class's methods."""

    opened = Signal()
    changed = Signal()  # The project, or what is known about it.
    needs_classes = Signal(object, str)  # A plan whose target is continuous, and the explanation.
    noticed = Signal(str)
    exported = Signal(object)  # The path of a file or folder that other programs open.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tasks = Tasks(self)
        self.compute_pool = compute_pool()
        self.io_pool = io_pool()
        self.models = ModelCache(_MOST_MODELS)
        # Classifiers and amounts can be chosen before there is any data.
        amounts = CostBenefit(money=local_money())
        self._project = replace(NO_PROJECT, cost_benefit=amounts)
        self._saved: Project | None = None
        self._undo: list[Plan] = []
        self._redo: list[Plan] = []
        self.results = ProjectResults(self)
        self.checked: CheckedPlan | None = None
        self._no_target: tuple[Selection, NoTarget] | None = None  # If the checks last said so.
        self.origin = Origin()
        self.applying: dict[str, Path] = {}  # The model and the new data, while they are in use.
        self.revision = 0  # It counts the user's edits and runs.
        self.last_remedy = ""
        self.results.changed.connect(self.changed)

    @property
    def project(self) -> Project:
        return self._project

    @property
    def dataset(self) -> Dataset | None:
        return None if self._project.dataset is NO_PROJECT.dataset else self._project.dataset

    @property
    def no_target(self) -> NoTarget | None:
        """What the checks made of the table, if the plan as it stands has no outcome."""
        if self._no_target and self._no_target[0] == self.plan.selection:
            return self._no_target[1]
        return None

    @property
    def table(self) -> Dataset | None:
        """The dataset as the steps leave it, as far as that is known."""
        if self.checked:
            return self.checked.problem.dataset
        return self.no_target.table if self.no_target else self.dataset

    @property
    def plan(self) -> Plan:
        return self._project.plan

    @property
    def is_stale(self) -> bool:
        return self._project.is_stale

    @property
    def is_unsaved(self) -> bool:
        return self.dataset is not None and self._project != self._saved

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The checks' findings, with any that the current results add."""
        if self.no_target:
            return self.no_target.findings
        found = self.checked.findings if self.checked else ()
        if self.results.verdict is None or self.is_stale:
            return found
        listed = {(each.code, each.columns) for each in found}
        added = [each for each in self.results.findings if (each.code, each.columns) not in listed]
        return tuple(sorted((*added, *found), key=lambda each: -each.severity))

    @property
    def standings(self) -> dict[Standing, list[Finding]]:
        return by_standing(self.findings, self.plan.selection, self.plan.answered)

    def guard(self, but: Path | None = None) -> Guard:
        """Protect every file in use. A project or model may be saved over itself, as `but`."""
        guard = Guard() if self.dataset is None else self._project.guard()
        others = (self.origin.project, *self.applying.values())
        return guard.adding(*(path for path in others if path != but))

    def adopt(
        self, opened: workflows.CheckedProject, origin: Origin, is_unsaved: bool = False
    ) -> None:
        """Take another project in the place of the open one."""
        project = opened.project
        amounts = replace(project.cost_benefit, money=local_money())
        self._project = replace(project, cost_benefit=amounts)
        self._saved = None if is_unsaved else project
        self._undo = []
        self._redo = []
        self.checked = opened.checked
        self._no_target = None
        self.origin = origin
        self.last_remedy = ""
        self.models.clear()
        self.tasks.forget(FIT, CHECK)
        self.results.start_afresh()
        self.opened.emit()
        if not project.plan.selection.target:  # The checks say what can be made of it.
            self.check_again()
        self.changed.emit()

    def update(self, project: Project, notify: bool = True) -> None:
        """Take a change to anything but the dataset and the plan, which have `adopt` and `edit`."""
        former, self._project = self._project, project
        assert project.dataset is former.dataset and project.plan == former.plan
        if notify and (project != former or project.selected != former.selected):
            self.changed.emit()

    def count_change(self) -> None:
        """Note that the user has done something, which a file that is being opened must respect."""
        self.revision += 1

    def mark_saved(self, project: Project, origin: Origin) -> None:
        if project.dataset is self.dataset:
            self._saved = project
            self.origin = origin
            self.changed.emit()

    def settle_files(self, stamps: Stamps) -> None:
        """Ask no more about these files, until they change again."""
        self.origin = self.origin.settling(stamps)

    def edit(self, plan: Plan, remedy: str = "") -> None:
        """Change the plan, in a way that Undo can take back."""
        if plan != self.plan:
            self._undo = [*self._undo[-_MOST_UNDONE:], self.plan]
            self._redo = []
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

    def check_again(self) -> None:
        self.checked = None
        self._take(self.plan)

    def _take(self, plan: Plan, remedy: str = "") -> None:
        self._project = replace(self._project, plan=plan)
        self.last_remedy = remedy
        self.count_change()
        dataset, checked = self.dataset, self.checked
        if checked and _what_is_checked(checked.plan) == _what_is_checked(plan):
            self.tasks.drop(CHECK)
            self.checked = replace(checked, plan=plan)
            self.results.analyse()
        elif dataset:
            task = Task(
                lambda control: workflows.check_plan(dataset, plan, control),
                self._checked,
                failed=self._refused,
            )
            self.tasks.start(CHECK, task)
        self.changed.emit()

    def _checked(self, checked: CheckedPlan) -> None:
        self.checked = checked
        self._no_target = None
        self._project = replace(self._project, plan=checked.plan)
        self.results.analyse()
        self.changed.emit()

    def _refused(self, error: InputError) -> None:
        """Go back by that one edit, so that those before it are not lost."""
        if isinstance(error, NoTarget):  # The plan is sound, and only unfinished.
            self.checked = None
            self._no_target = self.plan.selection, error
            self.changed.emit()
            return
        refused = self.plan
        if self.checked:
            self._take(self._undo.pop() if self._undo else self.checked.plan)
        elif self._no_target and self._undo:
            self._take(self._undo.pop())
        self.changed.emit()
        if isinstance(error, ContinuousTarget):
            self.needs_classes.emit(refused, str(error))
        else:
            self.tasks.refused.emit(str(error))

    def close(self) -> None:
        self.tasks.close()
        self.compute_pool.close()
        self.io_pool.close()


def _what_is_checked(plan: Plan) -> object:
    """Return the parts of a plan that its checks depend on."""
    return plan.selection, plan.scheme, scheme_used(plan), plan.seed, plan.positive is None
