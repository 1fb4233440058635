"""The words and curves of one chart in the export dialog."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from engine.plotting.figures import RING, FigureSettings, curves_of, has_intervals, texts_of
from engine.plotting.shapes import Chart
from gui.widgets import parts

_NAMES = {
    "title": "Title",
    "x_label": "Bottom axis",
    "y_label": "Left axis",
    "legend_title": "Legend title",
}
_MOST_LISTED = 100


class FigureWords(QWidget):
    def __init__(self, figures: FigureSettings, changed: Callable[[], object]) -> None:
        super().__init__()
        self.figures = figures
        self._changed = changed
        self._key = ""
        self._own: dict[str, str] = {}
        self._labels: list[str] = []
        self._form = QFormLayout()
        self.texts = {field: self._line(field, name) for field, name in _NAMES.items()}
        self._hint = parts.label("Untick to hide. Double-click to rename.", "muted")
        self.curves = QListWidget()
        self.curves.setAccessibleName("Curves")
        triggers = QAbstractItemView.EditTrigger
        self.curves.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.curves.itemChanged.connect(self._curve_edited)
        self.intervals = QCheckBox("95% intervals in the legend")
        self.intervals.setChecked(figures.intervals)
        self.intervals.toggled.connect(self._intervals_toggled)
        self._bystanders: set[str] = set()
        self.narrow = parts.button("", lambda: self._tick(self._bystanders))
        tick_all = parts.button("Tick all", lambda: self._tick(set()))
        self._ticking = parts.holder(parts.row(self.narrow, tick_all, parts.STRETCH))
        about_curves = (self._hint, self.curves, self._ticking, self.intervals)
        layout = parts.column(self._form, *about_curves, parts.STRETCH)
        layout.setStretchFactor(self.curves, 100)
        self.setLayout(layout)

    def _line(self, field: str, name: str) -> QLineEdit:
        line = QLineEdit()
        parts.describe(line, name, "Leave it empty for none.")
        line.textChanged.connect(
            lambda text: self._take(self.figures.rewording(self._own[field], text))
        )
        self._form.addRow(name, line)
        return line

    def offer_narrowing(self, text: str, bystanders: list[str]) -> None:
        self.narrow.setText(text)
        self._bystanders = set(bystanders)

    def _tick(self, hidden: set[str]) -> None:
        items = [self.curves.item(row) for row in range(self.curves.count())]
        for item in items:
            item.setCheckState(Qt.CheckState.Checked)
        for label, item in zip(self._labels, items, strict=True):
            if label in hidden:
                item.setCheckState(Qt.CheckState.Unchecked)

    def show_chart(self, key: str, chart: Chart) -> None:
        self._key = key
        self._own = texts_of(chart)
        self._labels = curves_of(chart)[:_MOST_LISTED]
        for field, line in self.texts.items():
            self._form.setRowVisible(line, field in self._own)
            with QSignalBlocker(line):
                line.setText(self.figures.worded(self._own.get(field, "")))
                line.setCursorPosition(0)
        with QSignalBlocker(self.curves):
            self.curves.clear()
            for label in self._labels:
                self.curves.addItem(self._item(label))
        self._hint.setVisible(bool(self._labels))
        self.curves.setVisible(bool(self._labels))
        self._ticking.setVisible(bool(self._bystanders.intersection(self._labels)))
        self.intervals.setVisible(has_intervals(chart))

    def _item(self, label: str) -> QListWidgetItem:
        item = QListWidgetItem(self.figures.worded(label))
        item.setToolTip(parts.tip(label))
        if label != RING:
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        is_hidden = (self._key, label) in self.figures.hidden
        item.setCheckState(Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked)
        return item

    def _curve_edited(self, item: QListWidgetItem) -> None:
        label = self._labels[self.curves.row(item)]
        others = {each for each in self._labels if (self._key, each) not in self.figures.hidden}
        with QSignalBlocker(self.curves):
            item.setText(item.text().strip() or label)
            if not others - {label, RING}:  # The last curve stays.
                item.setCheckState(Qt.CheckState.Checked)
        is_shown = item.checkState() == Qt.CheckState.Checked
        self._take(self.figures.rewording(label, item.text()).showing(self._key, label, is_shown))

    def _intervals_toggled(self, is_on: bool) -> None:
        self._take(replace(self.figures, intervals=is_on))

    def _take(self, figures: FigureSettings) -> None:
        self.figures = figures
        self._changed()
