"""Shows any Table: sorted by an index array, so that a million rows stay smooth."""

import math
import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QTableView,
)

from engine.common.arrays import Array
from engine.common.pasting import clipboard_text
from engine.common.table import Field, Table
from gui.widgets import parts
from gui.widgets.fitted import cut_after_word
from gui.worker import Task, Tasks

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
_SORTED_AT_ONCE = 20_000
_MOST_COPIED = 100_000
_SPARE_PADDING, _SPARE_BY_A_HEADING = 4, 12
_PADDED_WIDTH = 70  # A narrower column needs all of its width for the mark of sorting.
_MEASURED_COLUMNS = 120
_WRAPPED_ROWS, _MOST_LINES = 80, 4
_NARROWEST, _WIDEST, _LONGEST_HEADING = 130, 460, 140
_PADDING, _INSETS = 24, 19  # What a column is given beside its text, and what Qt takes of that.
_ENDLESS = re.compile(r"-?\d{1,4}\.\d{11,}")
_MEASURED_CELLS = 600
_SHORT_TEXT = 22  # Letters. A column of such texts is never narrowed.


def _text_of(field: Field, row: int) -> str:
    """Return a cell's text. The endless decimals of a division are not worth their width."""
    text = field.text(row)
    return f"{float(text):.6g}" if field.is_numeric and _ENDLESS.fullmatch(text) else text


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
            return _text_of(self.table.fields[index.column()], self.source_row(index.row()))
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
            return self._alignment(section).value | Qt.TextFlag.TextWordWrap.value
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


def _half_of(heading: str, advance: Callable[[str], int]) -> int:
    """Return the width that a heading needs on two lines."""
    breaks = [at for at, letter in enumerate(heading) if letter == " "]
    halves = (max(advance(heading[:at]), advance(heading[at:])) for at in breaks)
    return round(1.16 * min(halves)) + 6


class _WholeWords(QStyledItemDelegate):
    """Cuts a text that is too long for its cell after a word."""

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        view, text, metrics = self.parent(), option.text, option.fontMetrics
        assert isinstance(view, TableView)
        width = view.columnWidth(index.column()) - _INSETS
        width -= 0 if index.column() else view._mark_width
        is_spanned = view.columnSpan(index.row(), index.column()) > 1
        if " " not in text or is_spanned or metrics.horizontalAdvance(text) <= width:
            return
        height = view.rowHeight(index.row()) if view.wordWrap() else metrics.height() + 1

        def fits(part: str) -> bool:
            box = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, part)
            return box.height() <= height and box.width() <= width

        option.text = cut_after_word(text, fits)


class TableView(QTableView):
    """Click a header, or press Space on a cell, to sort. Ctrl+C copies for a spreadsheet."""

    rearranged = Signal()
    resized = Signal()  # Its columns or rows.

    def __init__(
        self, name: str, tasks: Tasks, model: TableModel | None = None, wraps: bool = True
    ) -> None:
        super().__init__()
        self._wraps = wraps  # Whether long texts may take several lines.
        self._fits_each_row = False
        self._row_height = self.fontMetrics().height() + 7
        self.rows, self._tasks, self._lane = model or TableModel(), tasks, f"sort-{id(self)}"
        self._widths: list[int] = []
        self._least: list[int] = []
        self._spare: list[int] = []  # The padding that each column can give up.
        self.warning: Callable[[], str] = lambda: ""  # A last line for whatever is copied.
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setItemDelegate(_WholeWords(self))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self._row_height)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.sectionClicked.connect(self.sort_by)
        self.destroyed.connect(lambda _=None, lane=self._lane: tasks.forget(lane))

    def show_table(self, table: Table, keep_sorting: bool = False) -> None:
        self._tasks.drop(self._lane)
        self._fits_each_row = self._wraps and len(table) <= _WRAPPED_ROWS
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
        if self._fits_each_row:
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
        few = len(table) if len(table) * len(table.fields) <= _MEASURED_CELLS else 14
        sample = sorted({*range(min(len(table), few)), *range(max(0, len(table) - 2), len(table))})
        self._widths, self._least, self._spare, has_long_heading = [], [], [], False
        for field in table.fields[:_MEASURED_COLUMNS]:
            texts = [_text_of(field, row)[:90] for row in sample]
            cells = max(map(advance, texts), default=0)
            heading = whole = round(1.16 * advance(field.name)) + 6
            if whole > max(cells, _LONGEST_HEADING) and " " in field.name:
                heading = _half_of(field.name, advance)
            has_long_heading |= max(heading, cells) < whole
            self._widths.append(min(max(heading, cells) + _PADDING, _WIDEST))
            self._spare.append(min(_SPARE_PADDING + max(0, heading - cells), _SPARE_BY_A_HEADING))
            is_prose = max(map(len, texts), default=0) > _SHORT_TEXT and not field.is_numeric
            least = max(_NARROWEST, heading + _PADDING) if is_prose else self._widths[-1]
            self._least.append(min(least, self._widths[-1]))
        if self._widths:
            self._widths[0] += self._mark_width
            self._least[0] += self._mark_width
        lines = 1 + has_long_heading
        self.horizontalHeader().setFixedHeight(lines * self.fontMetrics().height() + 9)
        self._share_width()

    @property
    def _mark_width(self) -> int:
        """The room in the first column for a check box or a colour."""
        return 0 if type(self.rows) is TableModel else 22

    @property
    def full_width(self) -> int:
        return sum(self._widths) + 16

    def _share_width(self) -> None:
        """Spare width is shared out. Short of it, long texts give way, and wrap if they may."""
        spare = self.viewport().width() - sum(self._widths)
        widths = [width + max(0, spare) // max(1, len(self._widths)) for width in self._widths]
        padded = [at for at, width in enumerate(widths) if at and width >= _PADDED_WIDTH]
        if spare < 0 and padded:  # Padding goes before any letter.
            most = math.ceil(-spare / len(padded))
            for at in padded:
                taken = min(most, self._spare[at])
                widths[at] -= taken
                spare += taken
        slack = [max(0, width - least) for width, least in zip(widths, self._least, strict=True)]
        gives_way = spare < 0 < sum(slack) and (-spare <= sum(slack) or self._fits_each_row)
        if gives_way:
            cut = max(spare, -sum(slack))
            widths = [w + cut * own // sum(slack) for w, own in zip(widths, slack, strict=True)]
        widths = widths[: self.rows.columnCount()]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        narrowed = [
            column
            for column, width in enumerate(widths)
            if (gives_way and slack[column]) or self._widths[column] >= _WIDEST
        ]
        self._size_rows(narrowed)
        self.resized.emit()

    def _size_rows(self, narrowed: list[int]) -> None:
        """A small table fits each row to its texts. A long one has two lines in all, or one."""
        is_double = bool(narrowed) and self._wraps and not self._fits_each_row
        self.setWordWrap(is_double or self._fits_each_row)
        height = self._row_height + is_double * (self.fontMetrics().lineSpacing() - 2)
        self.verticalHeader().setDefaultSectionSize(height)
        for row in range(len(self.rows.table) if self._fits_each_row else 0):
            self.setRowHeight(row, self._height_for(row, narrowed))

    def _height_for(self, row: int, columns: list[int]) -> int:
        metrics, lines = self.fontMetrics(), 1
        for column in columns:
            width = self.columnWidth(column) - _INSETS - (0 if column else self._mark_width)
            text = self.rows.index(row, column).data()[:600]
            box = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text)
            lines = max(lines, round(box.height() / metrics.lineSpacing()))
        return self._row_height + (min(lines, _MOST_LINES) - 1) * metrics.lineSpacing()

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
