"""Asks which values of one column to keep."""

import numpy as np
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QWidget

from engine.analysis.overview import value_counts
from engine.analysis.subgroups import subgroup_columns
from engine.common import words
from engine.common.table import table_of
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.data.selection import Filter
from gui.widgets import parts
from gui.widgets.dialog import Dialog
from gui.widgets.tables import TableView, TickModel
from gui.worker import Tasks

_EPOCH = QDate(1970, 1, 1)


class FilterDialog(Dialog):
    """Values are ticked where there are few, and given as a range where there are many."""

    def __init__(self, parent: QWidget, problem: Problem, tasks: Tasks) -> None:
        super().__init__(parent, "Filter rows", "data", (480, 460))
        self._problem = problem
        self._values: dict[str, int] | None = None
        usable = subgroup_columns(problem)
        self.picker = parts.Picker("Column", "The column to filter by.", self._show)
        self.model = TickModel(lambda row, ticked: None)
        self.table = TableView("Values to keep", tasks, self.model)
        self.numbers = [
            parts.spin(name, "", (-1e15, 1e15), lambda _: None, 4) for name in ("From", "To")
        ]
        self.dates = [QDateEdit() for _ in range(2)]
        for edit, name in zip(self.dates, ("From", "To"), strict=True):
            edit.setAccessibleName(name)
            edit.setCalendarPopup(True)
            edit.setDisplayFormat("yyyy-MM-dd")
        ends = parts.row(
            parts.label("from"),
            self.numbers[0],
            self.dates[0],
            parts.label("to"),
            self.numbers[1],
            self.dates[1],
            parts.STRETCH,
        )
        self._range = parts.holder(parts.column(ends, parts.STRETCH))
        ticks = parts.row(
            parts.button("All", lambda: self._tick_all(True)),
            parts.button("None", lambda: self._tick_all(False)),
            parts.STRETCH,
        )
        self._list = parts.holder(parts.column(self.table, ticks, margin=6), "card")
        top = parts.row(parts.label("Keep rows by"), self.picker)
        top.setStretch(1, 1)
        self.arrange(top, self._list, self._range, accept="Filter")
        self.accept_button.setEnabled(bool(usable))
        if usable:
            self.picker.offer({name: name for name in usable}, usable[0])
            self._show(usable[0])

    @property
    def column(self) -> Column:
        return self._problem.column(self.picker.value)

    def _show(self, _: str) -> None:
        column = self.column
        self._values = value_counts(column)
        self._list.setVisible(self._values is not None)
        self._range.setVisible(self._values is None)
        if self._values is not None:
            rows = [(value or "(blank)", count) for value, count in self._values.items()]
            self.model.ticked = [True] * len(rows)
            self.table.show_table(table_of("", ["Value", ("Rows", words.tally)], rows))
            return
        ends = np.floor(np.nanmin(column.values)), np.ceil(np.nanmax(column.values))
        for number, date, end in zip(self.numbers, self.dates, ends, strict=True):
            number.setVisible(column.kind == "number")
            date.setVisible(column.kind == "date")
            if column.kind == "date":
                date.setDate(_EPOCH.addDays(int(end)))
            else:
                number.setValue(end)

    def _tick_all(self, ticked: bool) -> None:
        self.model.ticked = [ticked] * len(self.model.ticked)
        self.table.viewport().update()

    @property
    def filter(self) -> Filter | None:
        name = self.column.name
        if self._values is not None:
            kept = tuple(
                v for v, ticked in zip(self._values, self.model.ticked, strict=True) if ticked
            )
            return None if all(self.model.ticked) else Filter(name, kept)
        if self.column.kind == "date":
            first, last = (_EPOCH.daysTo(edit.date()) for edit in self.dates)
            return Filter(name, None, first, last + 1 - 1e-5)
        return Filter(name, None, self.numbers[0].value(), self.numbers[1].value())
