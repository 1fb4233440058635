"""Writes a file off the GUI thread, and says when it is done."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.common.table import Table
from engine.jobs.control import Control
from engine.reporting.selection import ResultSelection
from gui.session.state import Session
from gui.widgets.asking import ask_save
from gui.worker import Task

TABLES = {".xlsx": "Excel workbook", ".csv": "CSV"}


def save_in_background(
    session: Session,
    path: Path,
    write: Callable[[Control], list[str] | None],
    then: Callable[[], object] = lambda: None,
) -> None:
    """`write` may return things that the user should be told. It outlives any dialog."""
    main, name, lane = session.main, words.quoted(path.name), f"save {path}"

    def done(messages: list[str] | None) -> None:
        main.noticed.emit(f"Saved {path}")
        if path.suffix not in (PROJECT_SUFFIX, MODEL_SUFFIX):
            main.exported.emit(path)
        if messages:
            main.tasks.refused.emit(" ".join(messages))
        then()

    task = Task(
        write,
        done,
        label=f"Saving {name}…",
        stopped=lambda: main.noticed.emit(f"{name} was not saved."),
        writes=True,
    )
    main.tasks.after(lane, lambda: main.tasks.start(lane, task))


def export_in_worker(
    session: Session, subject: ResultSelection | Table | workflows.Picture, path: Path
) -> None:
    guard = session.main.guard()
    save_in_background(
        session,
        path,
        lambda c: session.io_pool.call(workflows.export, subject, path, guard, control=c),
    )


def export_table(parent: QWidget, session: Session, table: Table) -> None:
    if path := ask_save(parent, "Export", table.title, TABLES):
        guard = session.main.guard()
        save_in_background(session, path, lambda _: workflows.export(table, path, guard))


def export_rows(parent: QWidget, session: Session, table: Table) -> None:
    """There may be millions, so a worker writes them, which Cancel can stop."""
    if path := ask_save(parent, "Export", table.title, TABLES):
        export_in_worker(session, table, path)
