"""The export dialog's forms: a figure's size and look, and each chart's words and curves."""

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

from engine.plotting.export import FORMATS
from engine.plotting.figures import (
    PRESETS,
    RING,
    FigureSettings,
    FigureSize,
    curves_of,
    has_intervals,
    preset_for,
    texts_of,
)
from engine.plotting.shapes import Chart
from gui.widgets import parts, preferences

_NAMES = {
    "title": "Title",
    "x_label": "Bottom axis",
    "y_label": "Left axis",
    "legend_title": "Legend title",
}
_MOST_LISTED = 100


class FigureSizeForm(QWidget):
    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed = changed
        self._panels = 1
        self.preset = parts.Picker("Made for", "A size, with text to suit it.", self._pick, 18)
        about = "SVG and PDF stay sharp at any size, and their text can be edited."
        self.format = parts.Picker("Format", about, self._edited)
        self.format.offer(dict(FORMATS), preferences.recall("chart-format", "png"))
        self.width_mm = parts.spin("Width", "On paper.", (50, 1000), self._edited, suffix=" mm")
        self.height_mm = parts.spin("Height", "On paper.", (45, 1000), self._edited, suffix=" mm")
        about = "Dots per inch. Journals ask for 300 or more."
        self.dpi = parts.spin("Resolution", about, (72, 1200), self._edited, suffix=" dpi")
        self.greyscale = QCheckBox("Greyscale, with line styles")
        self.greyscale.setToolTip("Tells curves apart by dashes and markers, for print.")
        self.footer = QCheckBox("Footer")
        self.footer.setChecked(True)
        self.footer.setToolTip("Names the positive class, the validation and the rows.")
        for box in (self.greyscale, self.footer):
            box.toggled.connect(self._edited)
        size = (self.width_mm, parts.label("×"), self.height_mm, self.dpi)
        first = parts.row(parts.label("Made for"), self.preset, *size, self.format, parts.STRETCH)
        second = parts.row(self.greyscale, self.footer, parts.STRETCH, spacing=16)
        self.setLayout(parts.column(first, second))
        remembered = preferences.recall("chart-preset")
        self._pick(remembered if remembered in PRESETS else next(iter(PRESETS)))

    @property
    def sheet(self) -> FigureSize:
        size = self.width_mm.value(), self.height_mm.value(), self.dpi.value()
        return FigureSize(*size, self.greyscale.isChecked(), self.footer.isChecked())

    def show_sheet(self, sheet: FigureSize, panels: int) -> None:
        self._panels = panels
        parts.show_value(self.greyscale, sheet.greyscale)
        parts.show_value(self.footer, sheet.footer)
        self._show_size(sheet)

    def make_room_for(self, panels: int) -> None:
        """A size of the user's own is left as it is."""
        self._panels = panels
        self._pick(self.preset.value)

    def remember(self) -> None:
        preferences.remember("chart-format", self.format.value)
        preferences.remember("chart-preset", self.preset.value)

    def _pick(self, name: str | None) -> None:
        self._show_size(preset_for(name, self._panels) if name else self.sheet)

    def _show_size(self, sheet: FigureSize) -> None:
        parts.show_value(self.width_mm, int(sheet.width))
        parts.show_value(self.height_mm, int(sheet.height))
        parts.show_value(self.dpi, sheet.dpi)
        self._edited()

    def _edited(self, *_: object) -> None:
        plain = replace(self.sheet, greyscale=False, footer=True)
        name = next((each for each in PRESETS if preset_for(each, self._panels) == plain), None)
        own = {} if name else {None: "Own size"}
        self.preset.offer({each: each for each in PRESETS} | own, name)
        self._changed()


class FigureTextForm(QWidget):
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
