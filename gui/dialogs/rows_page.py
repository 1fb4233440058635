"""The rows, and the filters that narrow them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.analysis.overview import describe_filter, preview_table
from engine.data.problem import Problem
from engine.data.selection import Filter
from engine.validation.review import Review
from gui.dialogs.filter import FilterDialog
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView


class RowsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._problem: Problem | None = None
        self.table, self.filters = TableView("Rows", session.tasks), parts.Notice("Filters")
        top = parts.row(
            self.filters,
            parts.button("Filter rows…", self._add, "Keep only rows with certain values."),
        )
        top.setStretch(0, 1)
        self.setLayout(parts.column(top, self.table, margin=8))

    def show_review(self, reviewed: Review) -> None:
        problem = reviewed.problem
        if self._problem is None or not np.array_equal(problem.rows, self._problem.rows):
            self.table.show_table(preview_table(problem.dataset, problem.rows))
        self._problem, rules = problem, problem.selection.filters
        said = "; ".join(describe_filter(rule, problem.column(rule.column)) for rule in rules)
        self.filters.say(
            f"Only rows where {said}."
            if rules
            else "These rows are used. Click a heading to sort them.",
            links={
                f"Remove the filter on {rule.column}": partial(self._set, rule.column, None)
                for rule in rules
            },
        )

    def _add(self) -> None:
        if self._problem:
            dialog = FilterDialog(self, self._problem, self._session.tasks)
            dialog.ask(lambda: self._set(dialog.column.name, dialog.filter))

    def _set(self, column: str, rule: Filter | None) -> None:
        selection = self._session.plan.selection
        kept = tuple(each for each in selection.filters if each.column != column)
        self._session.select(replace(selection, filters=(*kept, rule) if rule else kept))
