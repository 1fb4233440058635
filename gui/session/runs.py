"""What can be done with a session's earlier runs. Each is known by its number."""

from dataclasses import replace

from engine.reporting.results.history import kept_runs
from engine.validation.run import Run
from gui.session.state import FIT, Session


def all_runs(session: Session) -> list[Run]:
    """With the one on show, and any that gave way to a run which did not finish."""
    runs = [*session.history, *(w.run.read_as(w.plan) for w in session.earlier if w.run)]
    if shown := session.results.run:
        runs.append(shown.read_as(session.plan))
    return sorted({run.number: run for run in runs}.values(), key=lambda run: run.number)


def keep_finished(session: Session, current: Run) -> None:
    """Those that were set aside become history. An unfinished one is let go."""
    finished = [w.run.read_as(w.plan) for w in session.earlier if w.run and w.is_finished]
    session.history = kept_runs([*session.history, *finished], current)
    session.earlier.clear()


def go_back(session: Session, number: int) -> None:
    if session.tasks.busy(FIT):
        return
    if waiting := [work for work in session.earlier if work.run and work.run.number == number]:
        session.bring_back(waiting[-1])
        return
    runs = all_runs(session)
    wanted = next(run for run in runs if run.number == number)
    wanted = replace(wanted, tries=max(run.tries for run in runs))
    session.set_aside()
    keep_finished(session, wanted)
    session.results.selected = None
    session.results.show(wanted, wanted.plan, ())
    session.edit(wanted.plan)
    session.changed.emit()


def rename(session: Session, number: int, label: str) -> None:
    def named(run: Run) -> Run:
        return replace(run, label=label) if run.number == number else run

    session.history = tuple(map(named, session.history))
    session.earlier[:] = [
        replace(work, run=work.run and named(work.run)) for work in session.earlier
    ]
    results = session.results
    if results.run and results.run.number == number:
        results.show(named(results.run), session.plan, results.studies)
    session.revision += 1
    session.changed.emit()


def forget(session: Session, number: int) -> None:
    """It still counts as a try."""
    session.history = tuple(run for run in session.history if run.number != number)
    session.earlier[:] = [w for w in session.earlier if not (w.run and w.run.number == number)]
    session.revision += 1
    session.changed.emit()
