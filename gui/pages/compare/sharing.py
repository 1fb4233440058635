"""Copying and exporting whichever chart or table is on show."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.common.table import Table
from engine.plotting.export import FigureSize, image_of
from engine.plotting.shapes import Chart, marked_out_of_date
from gui.dialogs.export import ExportDialog, put_on_clipboard
from gui.dialogs.saving import export_table
from gui.session.state import Session
from gui.worker import Task


def warning(session: Session) -> str:
    """What must go along with any of the results that leave the window."""
    return words.OUT_OF_DATE if session.is_stale else ""


def copy_chart(session: Session, chart: Chart | None, of_results: bool = True) -> None:
    def done(png: bytes) -> None:
        put_on_clipboard(png)
        session.noticed.emit("The chart is on the clipboard.")

    if chart:
        chart = marked_out_of_date(chart) if of_results and session.is_stale else chart
        task = Task(
            lambda c: session.io_pool.call(image_of, chart, FigureSize(), control=c),
            done,
            label="Copying…",
        )
        session.tasks.start("copy", task)


def export_charts(parent: QWidget, session: Session, charts: dict[str, Chart | None]) -> None:
    """Each under the name that the dialog offers it by."""
    if offered := {name: chart for name, chart in charts.items() if chart}:
        ExportDialog(parent, session, offered, session.is_stale).open()


def export_numbers(parent: QWidget, session: Session, shown: Chart | Table | None) -> None:
    if shown is not None:
        table = shown if isinstance(shown, Table) else shown.table()
        export_table(parent, session, replace(table, warning=warning(session)))
