"""Writes a file off the GUI thread, and says when it is done."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.common.files import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.common.table import Table
from engine.documents.sheets import write_table
from engine.jobs.control import Control
from gui.session.state import Session
from gui.widgets.asking import ask_save
from gui.worker import Task


def save_in_background(
    session: Session,
    path: Path,
    write: Callable[[Control], list[str] | None],
    then: Callable[[], object] = lambda: None,
) -> None:
    """`write` may return things that the user should be told."""

    def done(messages: list[str] | None) -> None:
        session.noticed.emit(f"Saved {path}")
        if path.suffix not in (PROJECT_SUFFIX, MODEL_SUFFIX):
            session.exported.emit(path)
        if messages:
            session.tasks.refused.emit(" ".join(messages))
        then()

    if path == session.source:
        session.tasks.refused.emit(
            f"{words.quoted(path.name)} is your data file. Choose another name."
        )
    else:
        session.tasks.start(
            f"save {path}", Task(write, done, label=f"Saving {words.quoted(path.name)}…")
        )


def export_table(parent: QWidget, session: Session, table: Table) -> None:
    if path := ask_save(parent, "Export", table.title, {".xlsx": "Excel workbook", ".csv": "CSV"}):
        save_in_background(session, path, lambda _: write_table(table, path))
