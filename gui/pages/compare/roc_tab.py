"""The ROC curves and the confusion matrix, joined by the threshold."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QSlider, QWidget

from engine.plotting.shapes import Heatmap, Lines
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.results import thresholds
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from gui.dialogs.export import copy_chart, export_charts
from gui.dialogs.threshold import ThresholdDialog
from gui.session.results import Results
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tabs import View
from gui.worker import Task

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
            is_default = chosen.requested == chosen.starting_threshold(chosen.scored)
            results.edit(
                results.plan.with_threshold(chosen.key, None if is_default else chosen.requested)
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


class RocTab(View):
    cell_clicked = Signal(object)

    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self._lane = results.lane("charts")
        self._dragging = False
        self._moved = False
        self._asked: ResultSelection | None = None
        self.roc, self.heatmap = Canvas("ROC curves"), Canvas("Confusion matrix")
        self.roc.setToolTip(parts.tip(CHART_SPECS["roc"].how_to_read))
        self.heatmap.setToolTip(
            parts.tip(f"{CHART_SPECS['confusion'].how_to_read} Click a cell to see its rows.")
        )
        self.heatmap.setCursor(Qt.CursorShape.PointingHandCursor)
        self.reading = parts.label(look="muted", wrap=True)
        self.reading.hide()
        self.threshold = ThresholdBar(results)
        self.one_class = parts.Picker(
            "ROC curves for",
            "One class against the rest, or their mean.",
            lambda _: self.refresh(),
            24,
        )
        self._class_row = parts.holder(
            parts.row(parts.label("ROC curves for"), self.one_class, parts.STRETCH)
        )
        self._class_row.hide()
        self.percentages = QCheckBox("Percenta&ges")
        self.percentages.setToolTip("Show the confusion matrix as shares of each actual class.")
        self.percentages.toggled.connect(self.refresh)
        menu = QMenu(self)
        self.copy = parts.menu_button("Copy chart", menu)
        menu.addAction(
            "ROC curves",
            lambda: copy_chart(results.session, self.roc.chart, results.is_stale),
        )
        menu.addAction(
            "Confusion matrix",
            lambda: copy_chart(results.session, self.heatmap.chart, results.is_stale),
        )
        foot = parts.row(
            self.threshold,
            self._class_row,
            self.percentages,
            self.copy,
            parts.button("Export ch&art…", self.export),
            spacing=8,
        )
        self._foot = foot
        foot.setStretch(0, 1)
        foot.setStretch(1, 1)
        layout = parts.column(
            parts.row(self.roc, self.heatmap),
            self.reading,
            self.threshold.sentence,
            foot,
            margin=6,
            spacing=3,
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.roc.mpl_connect("button_press_event", self._pressed)
        self.roc.mpl_connect("motion_notify_event", self._dragged)
        self.roc.mpl_connect("button_release_event", self._released)
        self.heatmap.mpl_connect("button_press_event", self._clicked)

    def height_around_charts(self, width: int) -> int:
        lines = [each for each in (self.reading, self.threshold.sentence) if not each.isHidden()]
        texts = sum(each.heightForWidth(width - 16) + 3 for each in lines)
        return texts + self._foot.sizeHint().height() + 15

    def _chosen(self) -> ResultSelection | None:
        selection = self._results.selection
        return selection and replace(
            selection, one_class=self.one_class.value, percentages=self.percentages.isChecked()
        )

    def refresh(self) -> None:
        if analysis := self._results.analysis:
            many = analysis.positive is None
            # Hide one before showing the other, or the window would widen to hold both.
            (self.threshold if many else self._class_row).hide()
            (self._class_row if many else self.threshold).show()
            options = {None: "All classes (macro average)"} | {
                code: f"{name} against the rest"
                for code, name in enumerate(analysis.run.problem.classes)
                if many
            }
            self.one_class.offer(
                options, self.one_class.value if self.one_class.value in options else None
            )
        if selection := self._chosen():
            self.threshold.show_selection(selection)
            former, self._asked = self._asked, selection
            if former == selection:
                return
            if former and former.analysis.run.problem is not selection.analysis.run.problem:
                self._clear()  # Another run's, which must not pass for this one's meanwhile.
            self._results.session.tasks.start(
                self._lane,
                Task(lambda _: (roc.roc(selection), roc.confusion(selection)), self._show),
            )
        else:
            self._asked = None
            self._results.session.tasks.drop(self._lane)
            self._clear()

    def _clear(self) -> None:
        self.roc.show_chart(None)
        self.heatmap.show_chart(None)

    def _show(self, charts: tuple[Lines, Heatmap]) -> None:
        self.reading.setText(charts[0].reading)
        self.reading.setVisible(bool(charts[0].reading))
        self.roc.show_chart(charts[0])
        self.heatmap.show_chart(charts[1])

    def follow_threshold(self) -> None:
        if (selection := self._chosen()) and isinstance(self.roc.chart, Lines):
            self._results.session.tasks.drop(self._lane)
            self.threshold.show_selection(selection)
            self.roc.follow(replace(self.roc.chart, marker=roc.roc_marker(selection)))
            self.heatmap.follow(roc.confusion(selection))

    def export(self) -> None:
        """Export, once the charts have caught up with any new threshold."""
        tasks = self._results.session.tasks
        tasks.when(lambda: not (self._results.is_analysing or tasks.busy(self._lane)), self._export)

    def _export(self) -> None:
        charts = {"ROC curves": self.roc.chart, "Confusion matrix": self.heatmap.chart}
        export_charts(self, self._results, charts)

    def _pressed(self, event: Any) -> None:
        movable = self.threshold.isVisible() and self.threshold.isEnabled()
        self._dragging = movable and event.button == 1 and self._is_on_ring(event)
        self._moved = False

    def _is_on_ring(self, event: Any) -> bool:
        marker = self.roc.drawing.marker if self.roc.drawing else None
        if marker is None:
            return False
        x, y = marker.get_transform().transform(marker.get_xydata())[0]
        return abs(x - event.x) + abs(y - event.y) < 24 * self.roc.devicePixelRatioF()

    def _dragged(self, event: Any) -> None:
        selection, drawing = self._chosen(), self.roc.drawing
        if self._dragging and selection and drawing:
            self._moved = True
            x, y = drawing.axes.transData.inverted().transform((event.x, event.y))
            self.threshold.move_to(roc.threshold_near(selection, x, y))
        else:
            grabs = self._is_on_ring(event)
            self.roc.setCursor(
                Qt.CursorShape.OpenHandCursor if grabs else Qt.CursorShape.ArrowCursor
            )

    def _released(self, event: Any) -> None:
        if self._dragging and self._moved:
            self.threshold.commit()
        self._dragging = False

    def _clicked(self, event: Any) -> None:
        chart = self.heatmap.chart
        if event.inaxes and event.button == 1 and isinstance(chart, Heatmap):
            last = len(chart.classes) - 1
            self.cell_clicked.emit(
                tuple(min(max(round(at), 0), last) for at in (event.ydata, event.xdata))
            )
