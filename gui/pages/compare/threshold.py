"""The threshold's slider, value and sentence."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.reporting.results import thresholds
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from gui.dialogs.threshold import ThresholdDialog
from gui.session.results import Results
from gui.widgets import parts

_STEPS = 1000


class ThresholdBar(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self._span = 0.0, 1.0
        self._direction = 1
        meaning = (
            "A row is flagged as positive from this score on. Lower finds more, with more "
            "false alarms."
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 10)
        parts.describe(self.slider, "Threshold", meaning)
        self.slider.setMinimumWidth(90)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(self.commit)
        self.value = parts.spin("Threshold value", meaning, (0, 1), self._typed, decimals=3)
        self.choose = parts.button(
            "Choose fo&r me…", self.ask, "Find the threshold that meets a goal, or costs least."
        )
        self.sentence = parts.label(wrap=True)
        layout = parts.row(parts.label("Threshold"), self.slider, self.value, self.choose)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_selection(self, selection: ResultSelection) -> None:
        chosen, analysis = selection.chosen, selection.analysis
        self.setEnabled(chosen.threshold is not None and analysis.run.is_about(self._results.plan))
        self.sentence.setText(thresholds.consequences(analysis, chosen))
        self.sentence.setVisible(analysis.positive is not None)
        if chosen.threshold is None:
            return
        self._span, self._direction = chosen.scored.score_range, chosen.scored.direction
        (low, high), cut = self._span, self._direction * chosen.cut
        self.value.blockSignals(True)
        places = thresholds.threshold_places(chosen)
        self.value.setDecimals(max(places, 3 if high - low > 0.5 else 6))
        self.value.setRange(min(low, cut), max(high, cut))
        self.value.setSingleStep((high - low) / 100)
        self.value.blockSignals(False)
        parts.show_value(self.value, float(cut))
        if not self.slider.isSliderDown():
            parts.show_value(
                self.slider, round(_STEPS * min(max((cut - low) / (high - low), 0), 1))
            )

    def _slid(self, position: int) -> None:
        low, high = self._span
        self.move_to(self._direction * round(low + (high - low) * position / _STEPS, 9))
        if not self.slider.isSliderDown():
            self.commit()

    def _typed(self, value: float) -> None:
        self.move_to(self._direction * value)
        self.commit()

    def move_to(self, value: float) -> None:
        self._results.try_threshold(Threshold("fixed", value))

    def commit(self) -> None:
        results = self._results
        if selection := results.selection:
            chosen = selection.chosen
            is_default = chosen.chosen == Threshold() and chosen.scored.is_probability
            results.edit(
                results.plan.with_threshold(chosen.key, None if is_default else chosen.chosen)
            )
            results.analyse()

    def ask(self) -> None:
        results, selection = self._results, self._results.selection
        if selection and self.isEnabled():
            dialog = ThresholdDialog(self, selection, results.session.tasks)

            def adopt() -> None:
                results.preselect(selection.chosen.key)
                results.edit(dialog.applied_to(results.plan))

            dialog.ask(adopt)
