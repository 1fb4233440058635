"""The lists that forms are made of."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.common import words
from engine.data.names import tidy
from gui.widgets.tables import Index

_VALUE = Qt.ItemDataRole.UserRole
BLANK = "(blank)"


def counted_value(value: str, count: int) -> str:
    return f"{words.clipped(value, 80) or BLANK}   ({words.counted(count, 'row')})"


class TickList(QListWidget):
    """A click anywhere on a line ticks it. Typing a name's first letters goes to it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QListWidget::item { padding: 2px 4px; }")
        self.itemClicked.connect(self._toggle)

    def offer(self, options: dict[str, str], ticked: Collection[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for value, text in options.items():
                item = QListWidgetItem(text, self)
                item.setData(_VALUE, value)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setCheckState(_state(value in ticked))

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [each.data(_VALUE) for each in items if each.checkState() == Qt.CheckState.Checked]

    def _toggle(self, item: QListWidgetItem) -> None:
        item.setCheckState(_state(item.checkState() != Qt.CheckState.Checked))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentItem():
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)


def _state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


class _LiveTyping(QStyledItemDelegate):
    """Hands over each letter, so that the preview and the dialog's button keep up."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(parent)
        editor.textEdited.connect(lambda _: self.commitData.emit(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.text() != index.data():
            editor.setText(index.data())


class NamingTable(QTableWidget):
    """Fixed columns, and a last one to type in. Enter moves down, and a pasted list fills down."""

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(headings))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(
            QAbstractItemView.EditTrigger.AnyKeyPressed
            | QAbstractItemView.EditTrigger.EditKeyPressed
            | QAbstractItemView.EditTrigger.DoubleClicked
        )
        self.cellClicked.connect(self._clicked)
        self.setItemDelegate(_LiveTyping(self))
        self._last = len(headings) - 1

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for row, texts in enumerate(rows):
                for column, text in enumerate(texts):
                    item = QTableWidgetItem(text)
                    if column != self._last:
                        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.setItem(row, column, item)

    def _typed_item(self, row: int) -> QTableWidgetItem:
        item = self.item(row, self._last)
        assert item is not None
        return item

    def typed(self) -> list[str]:
        return [tidy(self._typed_item(row).text()) for row in range(self.rowCount())]

    def type_in(self, row: int, text: str) -> None:
        self._typed_item(row).setText(text)

    def go_to(self, row: int) -> None:
        self.setCurrentCell(row, self._last)

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QStyledItemDelegate.EndEditHint.SubmitModelCache:
            self.go_to(min(self.currentRow() + 1, self.rowCount() - 1))

    def _clicked(self, row: int, column: int) -> None:
        if column == self._last and len(self.selected_rows()) == 1:
            self.editItem(self._typed_item(row))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = max(self.currentRow(), 0)
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.matches(QKeySequence.StandardKey.Paste):
            names = QApplication.clipboard().text().strip().replace("\t", "\n").splitlines()
            for place, name in zip(range(row, self.rowCount()), names, strict=False):
                self.type_in(place, name)
        elif is_enter and self.state() == QAbstractItemView.State.EditingState:
            event.accept()  # It ends the typing, and must not reach the dialog's button too.
        elif event.key() == Qt.Key.Key_Delete:
            for place in self.selected_rows():
                self.type_in(place, "")
        else:
            if event.text().strip() and self.currentColumn() != self._last:
                self.go_to(row)
            super().keyPressEvent(event)
