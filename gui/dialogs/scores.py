"""Asks which columns are existing scores, which way each runs, and whether it is learned from."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.common import words
from engine.data.problem import Problem
from engine.data.selection import ScoreColumn, Selection
from engine.validation.edits import with_scores
from gui.widgets import parts
from gui.widgets.asking import Dialog

_READINGS = {None: "Automatic", True: "A probability", False: "A measurement"}


def _lies_between_0_and_1(problem: Problem, name: str) -> bool:
    values = problem.column(name).values[problem.rows]
    return not ((values < 0) | (values > 1)).any()


class ScoresDialog(Dialog):
    def __init__(self, parent: QWidget, problem: Problem) -> None:
        super().__init__(parent, "Existing scores", "reference/classifiers", (800, 460))
        self._problem = problem
        self._names = [column.name for column in problem.columns if column.kind == "number"]
        selection = problem.selection
        chosen = {score.column: score.lower_is_positive for score in selection.scores}
        self.table = QTableWidget(len(self._names), 4)
        self.table.setAccessibleName("Columns of numbers")
        self.table.setHorizontalHeaderLabels(["Column", "Direction", "Classifiers", "Read as"])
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
                self._cell(row, 2, "Learn from it too", name in selection.insisted),
            )
            for row, name in enumerate(self._names)
        ]
        self.readings: dict[str, QComboBox] = {}
        about = (
            "Tick a column that already scores each row, such as a lab value or another model's "
            "probability. It is compared with the classifiers as it is."
        )
        self.outcome = parts.label(look="muted", wrap=True)
        self.arrange(
            parts.label(about, wrap=True),
            parts.holder(parts.column(self.table, margin=5), "card"),
            self.outcome,
            accept="OK",
        )
        self.table.itemChanged.connect(lambda _: self._describe())
        self._describe()

    def _cell(self, row: int, column: int, text: str, ticked: bool) -> QTableWidgetItem:
        cell = QTableWidgetItem(text)
        cell.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.table.setItem(row, column, cell)
        return cell

    def _offer_readings(self) -> None:
        """Give a box to each ticked column that could be a probability."""
        said = {score.column: score.is_probability for score in self._problem.selection.scores}
        for name in self._ticked(0) - set(self.readings):
            if _lies_between_0_and_1(self._problem, name):
                self.readings[name] = self._reading(self._names.index(name), said.get(name))
        self.table.setColumnHidden(3, not self.readings)

    def _reading(self, row: int, is_probability: bool | None) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(f"Read {self._names[row]} as")
        box.setToolTip(parts.tip("Automatic takes it for a probability only if it behaves as one."))
        box.addItems(list(_READINGS.values()))
        box.setCurrentText(_READINGS[is_probability])
        self.table.setCellWidget(row, 3, box)
        return box

    def _is_probability(self, name: str) -> bool | None:
        return (
            list(_READINGS)[self.readings[name].currentIndex()] if name in self.readings else None
        )

    def _ticked(self, column: int) -> set[str]:
        rows = zip(self._names, self._cells, strict=True)
        return {name for name, row in rows if row[column].checkState() == Qt.CheckState.Checked}

    @property
    def scores(self) -> tuple[ScoreColumn, ...]:
        lower = self._ticked(1)
        used = self._ticked(0) | lower
        return tuple(
            ScoreColumn(name, name in lower, self._is_probability(name))
            for name in self._names
            if name in used
        )

    def applied_to(self, selection: Selection) -> Selection:
        scores, wanted = self.scores, self._ticked(2)
        return with_scores(selection, scores, [s.column for s in scores if s.column in wanted])

    def _describe(self) -> None:
        """Say what will happen, from the very rule that the run will follow."""
        self._offer_readings()
        selection = self.applied_to(self._problem.selection)
        inputs = {column.name for column in replace(self._problem, selection=selection).inputs}
        names = [score.column for score in selection.scores]
        sentences = []
        if learned := [name for name in names if name in inputs]:
            forced = "" if set(learned) <= selection.insisted else ", since no other column is left"
            sentences.append(f"Classifiers also learn from {words.named(learned)}{forced}.")
        if apart := [name for name in names if name not in inputs]:
            sentences.append(f"Classifiers do not learn from {words.named(apart)}.")
        self.outcome.setText(" ".join(sentences))
