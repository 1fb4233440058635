"""Brings a file, pasted cells, an example or a project into the session.

The open project is replaced only once the new one has been read and checked.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import stamp_of
from engine.data import examples
from engine.data.dataset import CREDIT, ImportOptions
from engine.jobs.control import Control
from engine.storage.project import Project
from engine.storage.sources import ChangedFiles, with_changes
from engine.validation.plan import DEFAULT_CHOICES, Plan
from engine.workflows import CheckedProject, Source
from gui.session.origin import Origin, Stamps
from gui.session.state import Session
from gui.widgets import preferences
from gui.worker import Task

OPEN = "open"
T = TypeVar("T")
Callback = Callable[[], object]


def _with_method(plan: Plan, other: Plan) -> Plan:
    """Return the plan with all that can be chosen in the other before any file is open."""
    return replace(other.read_as(plan), selection=plan.selection)


def _name(source: Source) -> str:
    return source.name if isinstance(source, Path) else "the pasted cells"


class Opener(QObject):
    unusable = Signal(object, str)  # A source that other import options might mend, and why.
    misfit = Signal(str, object)  # Why the set-up does not fit new data, and how to start afresh.
    data_opened = Signal(object)  # With the project that was open before.
    project_opened = Signal()

    def __init__(
        self,
        session: Session,
        unless_unsaved: Callable[[Callback], object],
        whole_project: Callable[[], Project],
    ) -> None:
        super().__init__(session)
        self._session = session
        self._unless_unsaved = unless_unsaved
        self._whole_project = whole_project

    def open(self, source: Source, options: ImportOptions | None = None) -> None:
        if isinstance(source, Path) and workflows.is_project(source):
            self.open_project(source)
            return
        chosen, io_pool = options or ImportOptions(), self._session.io_pool
        self._open_data(
            _name(source),
            lambda control: workflows.open_source(source, chosen, io_pool, control),
            Origin.of_source(source),
        )

    def open_example(self, example: examples.Example, server: str = examples.OPENML) -> None:
        cache, io_pool = preferences.home() / "examples", self._session.io_pool
        self._open_data(
            example.name,
            lambda control: workflows.open_example(example, cache, io_pool, control, server),
            Origin(),
        )

    def _open_data(self, name: str, load: Callable[[Control], Project], origin: Origin) -> None:
        session = self._session
        former, is_first, revision = session.plan, session.dataset is None, session.revision

        def work(control: Control) -> CheckedProject:
            new = load(control)
            plain = tuple(replace(c, settings=()) for c in former.classifiers if c.copy == 1)
            plan = replace(new.plan, classifiers=plain or DEFAULT_CHOICES)
            if is_first and former.classifiers:
                plan = _with_method(plan, former)
            return workflows.review(replace(new, plan=plan), control)

        def done(opened: CheckedProject) -> None:
            if isinstance(origin.source, Path):
                preferences.add_recent(origin.source)
            has_options = opened.project.dataset.asked != ImportOptions()

            def adopt() -> None:
                before = session.project
                self._adopt(opened, origin, has_options)
                self.data_opened.emit(before)

            self._keeping_edits(revision, adopt)

        self._start(name, work, done, origin.source)

    def read_again(self, options: ImportOptions) -> None:
        """Read the same source in another way."""
        session, source = self._session, self._session.origin.source
        if source is not None:
            stamps = Origin.of_source(source).settled
            self._start(
                _name(source),
                lambda control: workflows.read(source, options, session.io_pool, control),
                lambda dataset: self.take_changes(ChangedFiles(dataset), stamps),
                source,
            )

    def take_changes(
        self, changes: ChangedFiles, stamps: Stamps, then: Callback = lambda: None
    ) -> None:
        """Put new data under the open project. A set-up that no longer fits is asked about."""
        session = self._session
        revision, project = session.revision, session.project
        changed = with_changes(self._whole_project(), changes)

        def work(control: Control) -> tuple[CheckedProject, str]:
            try:
                return workflows.review(changed, control), ""
            except InputError as error:
                fresh = workflows.first_plan(changed.dataset)
                plan = changed.plan
                method = replace(plan, scheme=fresh.scheme) if plan.scheme.by else plan
                afresh = replace(changed, plan=_with_method(fresh, method))
                return workflows.review(afresh, control), str(error)

        def done(answer: tuple[CheckedProject, str]) -> None:
            opened, misfit = answer

            def adopt() -> None:
                self._adopt(opened, session.origin.settling(stamps), is_unsaved=True)

            if session.revision != revision or session.project != project:
                self.take_changes(changes, stamps, then)  # With what was changed meanwhile.
            elif misfit and (session.is_unsaved or session.origin.project):
                self.misfit.emit(misfit, adopt)
            elif misfit:
                adopt()
                session.noticed.emit("The set-up did not fit these rows, so it starts afresh.")
            else:
                adopt()
                then()

        self._start(changes.names[0], work, done, session.origin.source)

    def open_project(self, path: Path, recovered: Callback | None = None) -> None:
        session = self._session
        stamp, revision = stamp_of(path), session.revision

        def work(control: Control) -> CheckedProject:
            stored = workflows.open_source(path, ImportOptions(), session.io_pool, control)
            return workflows.review_stored(stored, control)

        def adopt(opened: CheckedProject) -> None:
            origin = Origin.of_project(path, stamp, opened.project)
            if recovered:
                session.adopt(opened, replace(origin, project=None), is_unsaved=True)
                recovered()
            else:
                preferences.add_recent(path)
                session.adopt(opened, origin)
            self.project_opened.emit()

        self._start(
            path.name, work, lambda opened: self._keeping_edits(revision, lambda: adopt(opened))
        )

    def _start(
        self,
        name: str,
        work: Callable[[Control], T],
        done: Callable[[T], object],
        source: Source | None = None,
    ) -> None:
        def failed(error: InputError) -> None:
            self.unusable.emit(source, str(error))

        label = f"Opening {words.quoted(name)}…"
        self._session.tasks.start(OPEN, Task(work, done, failed=failed, label=label))

    def _keeping_edits(self, revision: int, adopt: Callback) -> None:
        """Carry over what was changed while the file loaded, or else ask about it."""
        session = self._session
        if session.revision == revision:
            adopt()
        elif session.dataset is None:
            chosen = session.plan
            adopt()
            session.edit(_with_method(session.plan, chosen))
        else:
            self._unless_unsaved(adopt)

    def _adopt(self, opened: CheckedProject, origin: Origin, is_unsaved: bool) -> None:
        session = self._session
        session.adopt(opened, origin, is_unsaved)
        if opened.checked is None:
            session.check_again()
        for note in opened.project.dataset.notes[:1]:
            session.noticed.emit(f"Source: {note.message}" if note.topic == CREDIT else "")
