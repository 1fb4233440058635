"""Writes a file off the GUI thread, and says when it is done."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common import words
from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.common.table import Table
from engine.jobs.control import Control
from engine.storage.outputs import Output, with_output
from gui.session.state import Session
from gui.widgets import preferences
from gui.widgets.asking import ask_save
from gui.worker import Task

TABLES = {".xlsx": "Excel workbook", ".csv": "CSV"}


def save_in_background(
    session: Session,
    path: Path,
    write: Callable[[Control], list[str] | None],
    then: Callable[[], object] = lambda: None,
) -> None:
    """Run `write`, which may return things that the user should be told. It outlives any dialog."""
    name, lane = words.quoted(path.name), f"save {path}"

    def done(messages: list[str] | None) -> None:
        session.noticed.emit(f"Saved {path}")
        if path.suffix not in (PROJECT_SUFFIX, MODEL_SUFFIX):
            session.exported.emit(path)
        if messages:
            session.tasks.refused.emit(" ".join(messages))
        then()

    task = Task(
        write,
        done,
        label=f"Saving {name}…",
        stopped=lambda: session.noticed.emit(f"{name} was not saved."),
        writes=True,
    )
    session.tasks.after(lane, lambda: session.tasks.start(lane, task))


def recording(session: Session, output: Output) -> Callable[[], None]:
    """Return what to call once an output is written, so that the open project remembers it."""
    dataset = session.dataset

    def record() -> None:
        if dataset is not None and session.dataset is dataset:
            project = session.project
            session.update(replace(project, outputs=with_output(project.outputs, output)))

    return record


def export_in_worker(
    session: Session,
    path: Path,
    export: Callable[..., list[str] | None],
    *subject: object,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Have a worker, which Cancel can stop, call one of the workflows' `export` functions."""
    arguments = *subject, path, session.guard()
    save_in_background(
        session,
        path,
        lambda control: session.io_pool.call(export, *arguments, control=control),
        then,
    )


def local_table_export() -> Callable[..., list[str]]:
    """Return the export that writes CSV as this computer's spreadsheet reads it."""
    return partial(workflows.export_table, decimal=preferences.decimal_mark())


def export_table(parent: QWidget, session: Session, table: Table) -> None:
    if path := ask_save(parent, "Export", table.title, TABLES):
        guard, export = session.guard(), local_table_export()
        save_in_background(session, path, lambda _: export(table, path, guard))


def export_rows(parent: QWidget, session: Session, table: Table) -> None:
    """Export a table that may have millions of rows."""
    if path := ask_save(parent, "Export", table.title, TABLES):
        export_in_worker(session, path, local_table_export(), table)
