"""The size and look of an exported figure."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.plotting.export import FORMATS
from engine.plotting.figures import PRESETS, FigureSize, preset_for
from gui.widgets import parts, preferences


class FigureSheet(QWidget):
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
