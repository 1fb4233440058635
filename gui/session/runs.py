"""A session's earlier runs: those in its history, and those that gave way to an unfinished one."""

from dataclasses import replace

from engine.evaluation.history import kept_runs
from engine.storage.project import Project
from engine.validation.run import Run
from gui.session.state import FIT, Session


class EarlierRuns:
    """Each run is known by its number."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.set_aside: list[Project] = []  # They gave way to a run which has not finished.
        session.results.restarted.connect(self.set_aside.clear)

    def __bool__(self) -> bool:
        return bool(self.set_aside or self._session.project.history)

    def all_runs(self) -> list[Run]:
        """Return them in the order tried, with the one on show."""
        project = self._session.project
        runs = list(project.history)
        runs += [each.run.read_as(each.plan) for each in (*self.set_aside, project) if each.run]
        return sorted({run.number: run for run in runs}.values(), key=lambda run: run.number)

    @property
    def fuller_project(self) -> Project | None:
        """Earlier results that are more worth keeping than the unfinished ones on show."""
        if self._session.project.is_finished:
            return None
        return max(self.set_aside, key=lambda each: each.is_finished, default=None)

    def whole_project(self) -> Project:
        """Return the project as it stands, with the fuller results if its own are unfinished."""
        project, fuller = self._session.project, self.fuller_project
        if fuller is None or fuller.run is None or fuller.run is project.run:
            return project
        run = fuller.run.read_as(fuller.plan)
        return replace(project, run=run, studies=fuller.studies, test=fuller.test)

    def set_aside_current(self) -> Project | None:
        """Keep the results on show, with the plan that they were made by."""
        project = self._session.project
        if project.run is None or not project.has_results:
            return None
        self.set_aside.append(replace(project, plan=project.run.read_as(project.plan).plan))
        return self.set_aside[-1]

    def settle(self, made: Project, before: Project | None) -> Project:
        """Return what to show after a run that began by setting `before` aside.

        Earlier results give way only to a finished run, or to one that holds them all.
        """
        if before and made.run is before.run:
            self.set_aside.remove(before)
        elif made.run and made.is_finished:
            self._keep_finished(made.run)
        elif before and _holds_all_of(before, made):
            self.set_aside.remove(before)
            self._session.noticed.emit("Nothing new had finished, so the earlier results are back.")
            return before
        elif before and _continues(made, before):
            self.set_aside.remove(before)
        return made

    def bring_back(self, project: Project) -> None:
        if project in self.set_aside and not self._session.tasks.busy(FIT):
            self.set_aside_current()
            self.set_aside.remove(project)
            self._show(project)

    def go_back(self, number: int) -> None:
        session = self._session
        if session.tasks.busy(FIT):
            return
        if waiting := [each for each in self.set_aside if each.run and each.run.number == number]:
            self.bring_back(waiting[-1])
            return
        runs = self.all_runs()
        wanted = next(run for run in runs if run.number == number)
        wanted = replace(wanted, tries=max(run.tries for run in runs))
        self.set_aside_current()
        self._keep_finished(wanted)
        self._show(Project(session.project.dataset, wanted.plan, wanted))

    def rename(self, number: int, label: str) -> None:
        def named(run: Run) -> Run:
            return replace(run, label=label) if run.number == number else run

        session = self._session
        project = session.project
        self.set_aside[:] = [
            replace(each, run=each.run and named(each.run)) for each in self.set_aside
        ]
        if project.run and project.run.number == number:
            session.results.show(named(project.run), project.studies)
        self._change_history(tuple(map(named, project.history)))

    def forget(self, number: int) -> None:
        """Let a run go. It still counts as a try."""
        self.set_aside[:] = [
            each for each in self.set_aside if not (each.run and each.run.number == number)
        ]
        history = self._session.project.history
        self._change_history(tuple(run for run in history if run.number != number))

    def _change_history(self, history: tuple[Run, ...]) -> None:
        session = self._session
        session.count_change()
        session.update(replace(session.project, history=history), notify=False)
        session.changed.emit()

    def _keep_finished(self, current: Run) -> None:
        """Move the runs that were set aside into the history, and let an unfinished one go."""
        project = self._session.project
        finished = [run for each in self.set_aside for run in each.finished_runs]
        history = kept_runs([*project.history, *finished], current)
        self._session.update(replace(project, history=history), notify=False)
        self.set_aside.clear()

    def _show(self, project: Project) -> None:
        session = self._session
        session.update(replace(session.project, test=project.test), notify=False)
        session.results.preselect(project.selected)
        session.results.show(project.run, project.studies, plan=project.plan)
        session.edit(project.plan)
        session.changed.emit()


def _holds_all_of(project: Project, other: Project) -> bool:
    """Whether all that the other fitted was taken from this project, or went into it."""
    own = project.run.results if project.run else ()
    others = other.run.results if other.run else ()
    held = {id(result.predictions) for result in own if not result.error}
    return all(id(result.predictions) in held for result in others if result.source == "fitted")


def _continues(made: Project, before: Project) -> bool:
    same_folds = made.run is not None and made.run.plan.shares_folds_with(before.plan)
    return same_folds and _holds_all_of(made, before) and made.studies == before.studies
