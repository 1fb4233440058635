"""Exports a chart, with a preview of exactly what the file will hold."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QApplication, QCheckBox, QFormLayout, QLabel, QLineEdit, QWidget

from engine import door
from engine.charts.export import FORMATS, PRESETS, Sheet, image_of, preview_of
from engine.charts.shapes import Chart, marked_out_of_date
from engine.common import words
from gui.dialogs.saving import export_in_worker, export_table
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import ask_save
from gui.widgets.dialog import Dialog
from gui.worker import Task

_LANE = "export-preview"
_PREVIEW = (600, 470)


def put_on_clipboard(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class ExportDialog(Dialog):
    """Drawing happens in a worker, since matplotlib is slow and not safe across threads."""

    def __init__(
        self, parent: QWidget, session: Session, charts: dict[str, Chart], stale: bool = False
    ) -> None:
        super().__init__(parent, "Export chart", "sharing")
        self._session = session
        self._charts = [marked_out_of_date(each) if stale else each for each in charts.values()]
        self._warning = words.OUT_OF_DATE if stale else ""
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._draw)
        self.which = parts.Picker("Chart", "Which chart to export.", self._choose_chart, 22)
        self.which.offer(dict(enumerate(charts)), 0)
        self.preset = parts.Picker("Made for", "A size, with text to suit it.", self._choose_preset)
        self.format = parts.Picker(
            "Format",
            "SVG and PDF stay sharp at any size, and their text can be edited.",
            self._changed,
        )
        self.format.offer(dict(FORMATS), preferences.recall("chart-format", "png"))
        self.width_mm = parts.spin("Width", "On paper.", (50, 1000), self._changed, suffix=" mm")
        self.height_mm = parts.spin("Height", "On paper.", (45, 1000), self._changed, suffix=" mm")
        self.dpi = parts.spin(
            "Resolution",
            "Dots per inch. Journals ask for 300 or more.",
            (72, 1200),
            self._changed,
            suffix=" dpi",
        )
        self.title, self.greyscale = QLineEdit(self.chart.title), QCheckBox("Safe in greyscale")
        parts.describe(self.title, "Title", "Leave it empty for no title.")
        self.title.setCursorPosition(0)
        self.title.textChanged.connect(self._changed)
        self.greyscale.setToolTip(
            "Tells curves apart by dashes and markers, for print without colour."
        )
        self.greyscale.toggled.connect(self._changed)
        self.note, self.preview = parts.label(look="muted", wrap=True), QLabel("Drawing…")
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(*_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        form = QFormLayout()
        for widget in (
            self.which,
            self.preset,
            self.title,
            self.width_mm,
            self.height_mm,
            self.dpi,
            self.format,
        ):
            form.addRow(widget.accessibleName(), widget)
        form.setRowVisible(self.which, len(charts) > 1)
        form.addRow("", self.greyscale)
        form.addRow("", self.note)
        numbers = parts.button(
            "Export numbers…",
            lambda: export_table(self, session, replace(self.chart.table(), warning=self._warning)),
        )
        self.arrange(
            parts.row(form, self.preview, spacing=16),
            accept="Save…",
            extra=(parts.button("Copy to clipboard", self._copy), numbers),
        )
        self.finished.connect(lambda _: session.tasks.drop(_LANE))
        remembered = preferences.recall("chart-preset")
        self._choose_preset(remembered if remembered in PRESETS else next(iter(PRESETS)))

    @property
    def chart(self) -> Chart:
        return self._charts[self.which.value]

    @property
    def sheet(self) -> Sheet:
        size = self.width_mm.value(), self.height_mm.value(), self.dpi.value()
        return Sheet(*size, self.greyscale.isChecked(), self.title.text())

    def _choose_chart(self, _: int) -> None:
        self.title.setText(self.chart.title)
        self.title.setCursorPosition(0)
        self._changed()

    def _choose_preset(self, name: str | None) -> None:
        if name:
            sheet = PRESETS[name]
            for box, value in (
                (self.width_mm, sheet.width),
                (self.height_mm, sheet.height),
                (self.dpi, sheet.dpi),
            ):
                parts.show_value(box, int(value))
        self._changed()

    def _changed(self, *_: object) -> None:
        plain = replace(self.sheet, greyscale=False, title=None)
        name = next((name for name, sheet in PRESETS.items() if sheet == plain), None)
        self.preset.offer(
            {each: each for each in PRESETS} | ({} if name else {None: "Own size"}), name
        )
        self._soon.start()

    def _draw(self) -> None:
        session, chart, sheet = self._session, self.chart, self.sheet
        room = tuple(round(side * self.devicePixelRatioF()) for side in _PREVIEW)
        task = Task(
            lambda c: session.clerk.call(preview_of, chart, sheet, room, control=c), self._show
        )
        if session.tasks.busy(_LANE):
            self._soon.start()  # Cancelling would cost the worker, and its loaded libraries.
        else:
            session.tasks.start(_LANE, task)

    def _show(self, preview: tuple[bytes, str]) -> None:
        image, missing = QPixmap.fromImage(QImage.fromData(preview[0])), preview[1]
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(image)
        size = "{:,} × {:,} pixels".format(*self.sheet.pixels)
        size = size if self.format.value in ("png", "tiff") else "Sharp at any size"
        self.note.setText(size + f"\n\nNo font on this computer has: {missing}" * bool(missing))

    def _copy(self) -> None:
        session, chart, sheet = self._session, self.chart, self.sheet

        def work(control: object) -> bytes:
            return session.clerk.call(image_of, chart, sheet)

        session.tasks.start("copy", Task(work, put_on_clipboard, label="Copying…"))
        self.reject()

    def accept(self) -> None:
        session, chart, sheet, kind = self._session, self.chart, self.sheet, self.format.value
        kinds = {f".{key}": name for key, name in ({kind: ""} | FORMATS).items()}
        if path := ask_save(self, "Export chart", self.which.currentText(), kinds):
            preferences.remember("chart-format", kind)
            preferences.remember("chart-preset", self.preset.value)
            export_in_worker(session, door.Picture(chart, sheet), path)
            super().accept()
