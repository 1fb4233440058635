"""The searchable list of columns, each ticked if it is learned from."""

from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from engine.profiling.columns import ColumnFacts, columns_table
from engine.validation.edits import using
from gui.session.state import Session
from gui.widgets import parts, theme
from gui.widgets.tables import Index, Role, TableView, TickModel


class _Model(TickModel):
    listed: list[ColumnFacts]
    has_labels = False

    def facts_at(self, row: int) -> ColumnFacts:
        return self.listed[self.source_row(row)]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.isValid() and self.facts_at(index.row()).is_target:
            return flags & ~Qt.ItemFlag.ItemIsUserCheckable
        return flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        facts = self.facts_at(index.row())
        if role == Role.CheckStateRole and facts.is_target:
            return None
        if role == Role.ForegroundRole and not facts.is_used:
            return QColor(theme.colours().muted)
        if role == Role.AccessibleDescriptionRole:
            return facts.column.description
        if role == Role.ToolTipRole:
            return parts.tip(": ".join(filter(None, (facts.column.name, facts.column.description))))
        if role == Role.TextAlignmentRole and self.has_labels:
            side = self._alignment(index.column()) & Qt.AlignmentFlag.AlignHorizontal_Mask
            return side | Qt.AlignmentFlag.AlignTop
        return super().data(index, role)


class _Table(TableView):
    """Where columns have labels, each has its own on a second line, across the whole list."""

    rows: _Model

    def measure(self) -> None:
        """The names take whatever the figures leave."""
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        lines = 2 if self.rows.has_labels else 1
        self.verticalHeader().setDefaultSectionSize(lines * metrics.height() + 7)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, widest in enumerate(("category", "<0.1%", "Signal ▼"), 1):
            self.setColumnWidth(column, metrics.horizontalAdvance(widest) + 20)

    def _share_width(self) -> None:
        pass

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.has_labels:
            return
        metrics, view = self.fontMetrics(), self.viewport()
        last = self.rowAt(view.height())
        with QPainter(view) as painter:
            painter.setPen(QColor(theme.colours().muted))
            for row in range(max(0, self.rowAt(0)), last + 1 or self.rows.rowCount()):
                label = " ".join(self.rows.facts_at(row).column.description.split())
                text = metrics.elidedText(label, Qt.TextElideMode.ElideRight, view.width() - 36)
                bottom = self.rowViewportPosition(row) + self.rowHeight(row)
                painter.drawText(30, bottom - 4 - metrics.descent(), text)


class ColumnList(QWidget):
    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._facts: list[ColumnFacts] = []
        self.search = parts.search_box("Find a column", self._list)
        self._model = _Model(self._tick)
        self._model.listed = []
        self.table = _Table("Columns", session.tasks, self._model, wraps=False)
        self.table.selectionModel().selectionChanged.connect(self._note_selection)
        self.table.rearranged.connect(self._select_again)
        self.selected: list[ColumnFacts] = []  # The current one first.
        self.setLayout(parts.column(self.search, self.table))

    def show_facts(self, facts: list[ColumnFacts]) -> None:
        """The selection stays with its columns, or moves to one that is new or renamed."""
        known = {each.column.name for each in self._facts}
        names = {each.column.name for each in self.selected}
        added = [each for each in facts if each.column.name not in known]
        kept = [each for each in facts if each.column.name in names]
        usable = [each for each in facts if each.is_used and each.separation >= 0]
        best = sorted(usable, key=lambda each: -each.separation)[:1]
        self._facts = facts
        self._model.has_labels = any(each.column.description for each in facts)
        self.selected = added if known and len(added) == 1 else kept or best or facts[:1]
        self._list()

    def _list(self) -> None:
        model = self._model
        listed = [each for each in self._facts if each.matches(self.search.text())]
        shown = set(listed)
        self.selected = [each for each in self.selected if each in shown] or listed[:1]
        with QSignalBlocker(self.table.selectionModel()):
            model.listed = listed
            model.ticked = [each.is_used for each in listed]
            self.table.show_table(columns_table(listed), keep_sorting=True)
        self.picked.emit()

    def _select_again(self) -> None:
        model, wanted, selection = self._model, set(self.selected), QItemSelection()
        rows = [row for row in range(model.rowCount()) if model.facts_at(row) in wanted]
        for row in rows:
            selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
        selector, flag = self.table.selectionModel(), QItemSelectionModel.SelectionFlag
        with QSignalBlocker(selector):
            selector.select(selection, flag.ClearAndSelect)
            if rows and self.table.currentIndex().row() not in rows:
                selector.setCurrentIndex(model.index(rows[0], 0), flag.NoUpdate)
                self.table.scrollTo(model.index(rows[0], 0))

    def _note_selection(self) -> None:
        current = self.table.currentIndex().row()
        rows = sorted(self.table.selected_rows(), key=lambda row: row != current)
        self.selected = [self._model.facts_at(row) for row in rows]
        self.picked.emit()

    def _tick(self, row: int, used: bool) -> None:
        name = self._model.listed[row].column.name
        self._session.select(using(self._session.plan.selection, [name], used))
