"""Copying and exporting whichever chart or table is on show."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.common.table import Table
from engine.plotting.export import FigureSize, image_of
from engine.plotting.shapes import Chart, marked_out_of_date
from gui.dialogs.export import ExportDialog, put_on_clipboard
from gui.dialogs.saving import export_table
from gui.session.results import Results
from gui.session.state import Session
from gui.worker import Task


def copy_chart(session: Session, chart: Chart | None, is_stale: bool) -> None:
    def done(png: bytes) -> None:
        put_on_clipboard(png)
        session.noticed.emit("The chart is on the clipboard.")

    if chart:
        chart = marked_out_of_date(chart) if is_stale else chart
        task = Task(
            lambda c: session.io_pool.call(image_of, chart, FigureSize(), control=c),
            done,
            label="Copying…",
        )
        session.tasks.start("copy", task)


def export_charts(parent: QWidget, results: Results, charts: dict[str, Chart | None]) -> None:
    """Open the export dialog on these charts, each under the name that it is offered by."""
    if offered := {name: chart for name, chart in charts.items() if chart}:
        ExportDialog(parent, results.session, offered, results).open()


def export_numbers(parent: QWidget, results: Results, shown: Chart | Table | None) -> None:
    if shown is not None:
        table = shown if isinstance(shown, Table) else shown.table()
        export_table(parent, results.session, replace(table, warning=results.warning))
