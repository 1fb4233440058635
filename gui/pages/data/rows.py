"""The Rows tab: the table as the steps leave it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Table
from engine.data.dataset import Dataset
from engine.jobs.control import Control
from engine.profiling.overview import preview_table, rows_after_steps, rows_table, rows_with
from gui.dialogs.saving import export_rows
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView
from gui.widgets.tabs import View
from gui.worker import Task

_LANE = "rows"


class RowsTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asked: object = None
        self._shown: tuple[Dataset, Array] | None = None
        self.search = parts.search_box("Find in any column", self.refresh)
        self.search.setFixedWidth(240)
        self.count = parts.label(look="muted")
        self.table = TableView("Rows", session.tasks, wraps=False)
        export = parts.button("Export the rows…", self.export, "As listed, to Excel or CSV.")
        top = parts.row(self.search, self.count, parts.STRETCH, export)
        self.setLayout(parts.column(top, self.table, margin=8))
        session.opened.connect(self._clear)

    def _clear(self) -> None:
        self._asked = self._shown = None
        self.search.clear()
        self.table.show_table(Table("", ()))

    def refresh(self) -> None:
        dataset, search = self._session.table, self.search.text()
        problem = self._session.checked.problem if self._session.checked else None
        if dataset is None or self._asked == (dataset, problem, search):
            return
        self._asked = dataset, problem, search

        def work(control: Control) -> tuple[Table, Array, int]:
            kept = rows_after_steps(problem) if problem else np.arange(len(dataset))
            rows = rows_with(dataset, kept, search, control)
            table = rows_table(problem, rows) if problem else preview_table(dataset, rows)
            return table, rows, len(kept)

        def done(found: tuple[Table, Array, int]) -> None:
            table, rows, total = found
            self._shown = dataset, rows
            self.table.show_table(table, keep_sorting=True)
            count = words.counted(total, "row")
            self.count.setText(f"{len(rows):,} of {count}" if search.strip() else count)

        if search.strip():
            self.count.setText("Searching…")
        self._session.tasks.start(_LANE, Task(work, done))

    def export(self) -> None:
        if self._shown:
            dataset, rows = self._shown
            order = self.table.rows.order
            table = preview_table(dataset, rows if order is None else rows[order])
            export_rows(
                self, self._session, replace(table, title=f"{Path(dataset.name).stem} rows")
            )
