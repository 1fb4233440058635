"""Shows any Table: sorted by an index array, so that a million rows stay smooth."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from engine.common.arrays import Array
from engine.common.pasting import clipboard_text
from engine.common.table import Table
from gui.widgets import parts
from gui.worker import Task, Tasks

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
_SORTED_AT_ONCE = 20_000
_MOST_COPIED = 100_000
_SPARE_PADDING = 9
_PADDED_WIDTH = 70  # A narrower column needs all of its width for the mark of sorting.
_MEASURED_COLUMNS = 120
_WRAPPED_ROWS, _MOST_LINES = 80, 4
_NARROWEST = 110


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", ())
        self.order: Array | None = None
        self.sorted_by: tuple[int, bool] | None = None

    def source_row(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.fields)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        field = self.table.fields[column]
        side = Qt.AlignmentFlag.AlignRight if field.is_numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.table.fields[index.column()].text(self.source_row(index.row()))
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Role.ToolTipRole and len(text := self.data(index)) > 24:
            return parts.tip(text[:3000])
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.fields):
            return None
        field = self.table.fields[section]
        if role == Role.DisplayRole:
            column, descending = self.sorted_by or (-1, False)
            if column != section:
                return field.name
            return f"{field.name} ▼" if descending else f"{field.name} ▲"
        if role == Role.TextAlignmentRole:
            return self._alignment(section)
        return parts.tip(field.tip or field.name) if role == Role.ToolTipRole else None

    def put(self, table: Table, order: Array | None, sorted_by: tuple[int, bool] | None) -> None:
        reshaped = (len(table), len(table.fields)) != (self.rowCount(), self.columnCount())
        if reshaped:
            self.beginResetModel()
        self.table, self.order, self.sorted_by = table, order, sorted_by
        if reshaped:
            self.endResetModel()


class TickModel(TableModel):
    """A table whose first column has a check box on every row."""

    def __init__(self, changed: Callable[[int, bool], object]) -> None:
        super().__init__()
        self.ticked: list[bool] = []
        self._changed = changed

    def flags(self, index: Index) -> Qt.ItemFlag:
        plain = super().flags(index)
        return plain if index.column() else plain | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and not index.column():
            ticked = self.ticked[self.source_row(index.row())]
            return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row = self.source_row(index.row())
        self.ticked[row] = Qt.CheckState(value) == Qt.CheckState.Checked
        self.dataChanged.emit(index, index)
        self._changed(row, self.ticked[row])
        return True


class TableView(QTableView):
    """Click a header, or press Space on a cell, to sort. Ctrl+C copies for a spreadsheet."""

    rearranged = Signal()

    def __init__(
        self, name: str, tasks: Tasks, model: TableModel | None = None, wraps: bool = True
    ) -> None:
        super().__init__()
        self._wraps = wraps  # Whether a small table's long texts may take several lines.
        self.rows, self._tasks, self._lane = model or TableModel(), tasks, f"sort-{id(self)}"
        self._widths: list[int] = []
        self.warning: Callable[[], str] = lambda: ""  # A last line for whatever is copied.
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.sectionClicked.connect(self.sort_by)
        self.destroyed.connect(lambda _=None, lane=self._lane: tasks.forget(lane))

    def show_table(self, table: Table, keep_sorting: bool = False) -> None:
        self._tasks.drop(self._lane)
        self.setWordWrap(self._wraps and len(table) <= _WRAPPED_ROWS and len(table.fields) <= 6)
        sorting = self.rows.sorted_by if keep_sorting else None
        names = [field.name for field in table.fields]
        name = self.rows.table.fields[sorting[0]].name if sorting else None
        self._put(table, None, None)
        self.measure()
        if sorting and name in names:
            self._sort(names.index(name), sorting[1])

    def _put(self, table: Table, order: Array | None, sorted_by: tuple[int, bool] | None) -> None:
        self.rows.put(table, order, sorted_by)
        self.viewport().update()
        self.horizontalHeader().viewport().update()
        if self.wordWrap():
            self._share_width()
        self.rearranged.emit()

    def sort_by(self, column: int) -> None:
        """Scores start with the highest, and text with A; a second click turns it round."""
        last, was_descending = self.rows.sorted_by or (-1, False)
        is_number = self.rows.table.fields[column].show is not None
        self._sort(column, not was_descending if last == column else is_number)

    def _sort(self, column: int, descending: bool) -> None:
        table = self.rows.table
        field = table.fields[column]

        def done(order: Array) -> None:
            self._put(table, order, (column, descending))

        if len(table) <= _SORTED_AT_ONCE:
            done(field.order(descending))
        else:
            self._tasks.start(self._lane, Task(lambda _: field.order(descending), done))

    def measure(self) -> None:
        """Size the columns from a few rows, since asking the model about every cell is slow."""
        table, advance = self.rows.table, self.fontMetrics().horizontalAdvance
        sample = sorted({*range(min(len(table), 14)), *range(max(0, len(table) - 2), len(table))})
        self._widths = []
        for field in table.fields[:_MEASURED_COLUMNS]:
            texts = (advance(field.text(row)[:90]) for row in sample)
            self._widths.append(min(max([round(1.16 * advance(field.name)) + 6, *texts]) + 22, 460))
        if self._widths and (
            type(self.rows) is not TableModel
        ):  # Room for a check box or a colour.
            self._widths[0] += 22
        self._share_width()

    def _share_width(self) -> None:
        """Spare width is shared out. Short of it, a long text gives way, and wraps if it may."""
        spare = self.viewport().width() - sum(self._widths)
        widths = [width + max(0, spare) // max(1, len(self._widths)) for width in self._widths]
        fields = self.rows.table.fields
        padded = [at for at, width in enumerate(widths) if at and width >= _PADDED_WIDTH]
        if 0 < -spare <= _SPARE_PADDING * len(padded):  # Padding goes before any letter.
            widths = [
                w + (spare // len(padded) if at in padded else 0) for at, w in enumerate(widths)
            ]
            spare = 0
        slack = [
            0 if field.is_numeric else max(0, width - _NARROWEST)
            for field, width in zip(fields, widths, strict=False)
        ]
        if not self.wordWrap():
            slack = [each * (each == max(slack)) for each in slack]
        if 0 < -spare <= sum(slack):
            widths = [
                w + spare * each // sum(slack) for w, each in zip(widths, slack, strict=False)
            ]
        widths = widths[: self.rows.columnCount()]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        if self.wordWrap() and len(self.rows.table) <= _WRAPPED_ROWS:
            wide = [
                column
                for column, width in enumerate(widths)
                if width < self._widths[column] or width >= 460
            ]
            for row in range(len(self.rows.table)):
                self.setRowHeight(row, self._height_for(row, wide))

    def _height_for(self, row: int, columns: list[int]) -> int:
        metrics, wrap = self.fontMetrics(), Qt.TextFlag.TextWordWrap
        boxes = (
            metrics.boundingRect(
                0, 0, self.columnWidth(c) - 22, 0, wrap, self.rows.index(row, c).data()[:600]
            )
            for c in columns
        )
        tallest = max([metrics.height(), *(box.height() for box in boxes)])
        return min(tallest, _MOST_LINES * metrics.lineSpacing()) + 7

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif (
            event.key() == Qt.Key.Key_Space
            and self.currentIndex().isValid()
            and not (self.currentIndex().flags() & Qt.ItemFlag.ItemIsUserCheckable)
        ):
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def copy(self) -> None:
        """The selected rows if there are several, else all, under their headings."""
        fields, chosen = self.rows.table.fields, self.selected_rows()
        rows = chosen if len(chosen) > 1 else range(len(self.rows.table))
        if len(rows) * len(fields) > _MOST_COPIED:
            self._tasks.refused.emit(
                "That is too much to copy. Select fewer rows, or export the table."
            )
            return
        texts = [[field.text(self.rows.source_row(row)) for field in fields] for row in rows]
        if warning := self.warning():
            texts.append([warning])
        QApplication.clipboard().setText(clipboard_text([[f.name for f in fields], *texts]))
