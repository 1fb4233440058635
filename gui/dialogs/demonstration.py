"""Help's interactive picture of over- and under-fitting."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.reporting.charts.studies import demonstration_charts
from engine.validation.studies.demonstration import DEGREES, demonstration
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.canvas import Canvas


class DemonstrationDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Over- and under-fitting", "reference/explaining", (940, 540))
        self._demo = demonstration()
        self.canvases = Canvas("The fitted curve"), Canvas("Error against degree")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(DEGREES[-1])
        self.slider.setValue(1)
        self.slider.setPageStep(1)
        parts.describe(self.slider, "Degree", "How many bends the curve may have.")
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.valueChanged.connect(self._show)
        self.reading = parts.label(wrap=True)
        about = (
            "A curve is fitted to a few noisy points, then judged on new ones. Slide to make it "
            "more flexible."
        )
        self.arrange(
            parts.label(about, wrap=True),
            parts.holder(parts.row(*self.canvases, margin=6), "card"),
            parts.row(parts.label("Simple"), self.slider, parts.label("Flexible")),
            self.reading,
        )
        self._show(self.slider.value())

    def _show(self, degree: int) -> None:
        for canvas, chart in zip(
            self.canvases, demonstration_charts(self._demo, degree), strict=True
        ):
            canvas.show_chart(chart)
        self.reading.setText(self._demo.reading(degree))
        parts.set_look(self.reading, "good" if self._demo.is_sound(degree) else "caution")
