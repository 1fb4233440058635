"""Brings a file, pasted cells, an example or a project into the session.

The open work is replaced only once the new one has been read and checked.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.common import words
from engine.common.errors import InputError
from engine.data import examples
from engine.data.dataset import Dataset, ImportOptions
from engine.data.selection import Selection
from engine.data.target import ContinuousTarget, guess_target
from engine.documents.work import Work
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.validation.plan import DEFAULT_CHOICES, Plan
from engine.validation.review import Review, review
from gui.session.state import Session
from gui.widgets import preferences
from gui.worker import Task

OPEN = "open"
Source = Path | str
_Opened = tuple[Work, Review | None]


def read(source: Source, options: ImportOptions, pool: Pool, control: Control) -> Dataset:
    from engine.data.reading import read_file, read_pasted

    if isinstance(source, Path):
        return pool.call(read_file, source, options, control=control)
    return pool.call(read_pasted, source, options, control=control)


class Opener(QObject):
    unusable = Signal(object, str)  # A source that other import options might mend, and why.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session

    def open(self, source: Source, options: ImportOptions | None = None) -> None:
        from engine.documents.project import is_project

        if isinstance(source, Path) and is_project(source):
            self.open_project(source)
            return
        session = self._session
        again = session.plan if options and source == session.source else None

        def load(control: Control) -> Dataset:
            return read(source, options or ImportOptions(), session.clerk, control)

        self._start(
            source.name if isinstance(source, Path) else "the pasted cells", load, source, again
        )

    def open_example(self, example: examples.Example, server: str = examples.OPENML) -> None:
        cache, clerk = preferences.home() / "examples", self._session.clerk

        def load(control: Control) -> Dataset:
            path = examples.download(example, cache, control, server) if example.openml_id else None
            return clerk.call(examples.load_example, example, path, control=control)

        self._start(example.name, load, None)

    def _start(
        self,
        name: str,
        load: Callable[[Control], Dataset],
        source: Source | None,
        again: Plan | None = None,
    ) -> None:
        session, classifiers = self._session, self._session.plan.classifiers

        def work(control: Control) -> _Opened:
            dataset, reviewed = load(control), None
            with suppress(InputError):  # Read another way, the former plan may no longer fit.
                reviewed = review(dataset, again, control) if again else None
            if reviewed is None:
                plain = tuple(replace(each, settings=()) for each in classifiers if each.copy == 1)
                plan = Plan(Selection(guess_target(dataset)), plain or DEFAULT_CHOICES)
                try:
                    reviewed = review(dataset, plan, control)
                except ContinuousTarget:
                    return Work(dataset, plan), None
            return Work(dataset, reviewed.plan), reviewed

        def done(opened: _Opened) -> None:
            if isinstance(source, Path):
                preferences.add_recent(source)
            session.adopt(*opened, source, None)
            if opened[1] is None:
                session.check_again()
            for note in opened[0].dataset.notes[:1]:
                session.noticed.emit(f"Source: {note.message}" if note.topic == "Source" else "")

        def failed(error: InputError) -> None:
            self.unusable.emit(source, str(error))

        session.tasks.start(
            OPEN, Task(work, done, failed=failed, label=f"Opening {words.quoted(name)}…")
        )

    def open_project(self, path: Path, recovered: Callable[[], object] | None = None) -> None:
        from engine.documents.project import open_project

        session = self._session

        def work(control: Control) -> _Opened:
            stored = session.clerk.call(open_project, path, control=control)
            try:
                reviewed = review(stored.dataset, stored.plan, control)
            except InputError:
                return stored, None
            # It reopens as it was saved, whatever today's checks would leave out.
            problem = reviewed.problem.leaving_out(stored.plan.selection.left_out)
            return stored, replace(reviewed, plan=stored.plan, problem=problem)

        def done(opened: _Opened) -> None:
            if not recovered:
                preferences.add_recent(path)
            session.adopt(*opened, None, None if recovered else path)
            if recovered:
                recovered()

        session.tasks.start(OPEN, Task(work, done, label=f"Opening {words.quoted(path.name)}…"))
