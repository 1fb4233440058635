"""Asks which columns are existing scores, and which way each runs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.data.problem import Problem
from engine.data.selection import ScoreColumn
from gui.widgets import parts
from gui.widgets.dialog import Dialog


class ScoresDialog(Dialog):
    def __init__(self, parent: QWidget, problem: Problem) -> None:
        super().__init__(parent, "Existing scores", "classifiers", (520, 460))
        self._names = [column.name for column in problem.columns if column.kind == "number"]
        chosen = {score.column: score.lower_is_positive for score in problem.selection.scores}
        self.table = QTableWidget(len(self._names), 2)
        self.table.setAccessibleName("Columns of numbers")
        self.table.setHorizontalHeaderLabels(["Column", "Direction"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().hide()
        self.table.setShowGrid(False)
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self._cells = [
            (
                self._cell(row, 0, name, name in chosen),
                self._cell(row, 1, "Lower means positive", chosen.get(name, False)),
            )
            for row, name in enumerate(self._names)
        ]
        about = (
            "Tick a column that already scores each row, such as a lab value or another model's "
            "probability. It is compared with the classifiers as it is, and they no longer "
            "learn from it."
        )
        self.arrange(
            parts.label(about, wrap=True),
            parts.holder(parts.column(self.table, margin=5), "card"),
            accept="OK",
        )

    def _cell(self, row: int, column: int, text: str, ticked: bool) -> QTableWidgetItem:
        cell = QTableWidgetItem(text)
        cell.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.table.setItem(row, column, cell)
        return cell

    @property
    def scores(self) -> tuple[ScoreColumn, ...]:
        ticks = [
            [cell.checkState() == Qt.CheckState.Checked for cell in row] for row in self._cells
        ]
        return tuple(
            ScoreColumn(name, lower)
            for name, (used, lower) in zip(self._names, ticks, strict=True)
            if used or lower
        )
