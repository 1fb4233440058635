"""The ROC curves and the confusion matrix, joined by the threshold."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from engine.plotting.shapes import Heatmap, Lines
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.results import thresholds
from engine.reporting.selection import ResultSelection
from engine.stats.thresholds import Threshold
from gui.dialogs.export import export_charts
from gui.dialogs.threshold import ThresholdDialog
from gui.pages.chart_frame import ChartFrame
from gui.pages.compare.table import ResultsTable
from gui.session.results import Results
from gui.widgets import parts
from gui.widgets.fitted import FittedText
from gui.widgets.tabs import View
from gui.worker import Task

_STEPS = 1000
_ROC_LETTERS, _MATRIX_LINES = 62, 17  # The least room for each chart, with its controls.


class ThresholdBar(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self._span = 0.0, 1.0
        self._direction = 1
        meaning = (
            "A case is flagged from this chance or score on. Lower finds more, with more false "
            "alarms."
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
        self.sentence = FittedText(2, "muted")
        layout = parts.row(parts.label("Threshold"), self.slider, self.value, self.choose)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_selection(self, selection: ResultSelection) -> None:
        chosen, analysis = selection.chosen, selection.analysis
        self.setEnabled(chosen.threshold is not None and analysis.run.is_about(self._results.plan))
        self.sentence.setText(thresholds.consequences(analysis, chosen))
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
        self.percentages = QCheckBox("Percenta&ges")
        self.percentages.setToolTip("Show the confusion matrix as shares of each actual class.")
        self.percentages.toggled.connect(self.refresh)
        self.curves = ChartFrame("ROC curves", results, export=self.export)
        self.matrix = ChartFrame(
            "Confusion matrix", results, self.percentages, export=partial(self.export, False)
        )
        self.roc, self.heatmap = self.curves.canvas, self.matrix.canvas
        self.roc.keyed = True
        self.table = ResultsTable(results)
        self.notes = FittedText(2, "small muted")
        self.notes.hugs_text = True
        self.roc.setToolTip(parts.tip(CHART_SPECS["roc"].how_to_read))
        self.heatmap.setToolTip(
            parts.tip(f"{CHART_SPECS['confusion'].how_to_read} Click a cell to see its rows.")
        )
        self.heatmap.setCursor(Qt.CursorShape.PointingHandCursor)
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
        self._arrange()
        results.threshold_moved.connect(self._follow_threshold)
        self.roc.mpl_connect("button_press_event", self._pressed)
        self.roc.mpl_connect("motion_notify_event", self._dragged)
        self.roc.mpl_connect("button_release_event", self._released)
        self.heatmap.mpl_connect("button_press_event", self._clicked)

    def _arrange(self) -> None:
        about = "Choose the table's scores and the one that ranks."
        scores = parts.menu_button("More scores", self.table.menu, about)
        parts.set_look(scores, "link")
        foot = parts.row(self.notes, scores)
        foot.setStretch(0, 1)
        self.notes.setContentsMargins(8, 0, 0, 0)
        self._scores = parts.holder(parts.column(self.table, foot, spacing=0))
        left = parts.column(self._scores, self.matrix, spacing=4)
        left.setStretch(1, 1)
        right = parts.column(
            self.curves, self.threshold, self._class_row, self.threshold.sentence, spacing=3
        )
        right.setStretch(0, 1)
        self._columns = parts.row(left, right, margin=8, spacing=14)
        self.setLayout(self._columns)
        self.table.resized.connect(self._fit_table)

    def enlarge(self, is_enlarged: bool) -> None:
        """Give the table's room to the confusion matrix, which many classes need."""
        self._scores.setVisible(not is_enlarged)
        self.roc.keyed = not is_enlarged
        self.roc.draw_idle()

    def _fit_table(self) -> None:
        """The table is as wide and as tall as it needs, up to what the charts leave it."""
        letter, line = self.fontMetrics().horizontalAdvance("n"), self.fontMetrics().height()
        most = self.width() - _ROC_LETTERS * letter
        width = max(self.width() // 2, min(self.table.full_width, most))
        self._columns.setStretch(0, width)
        self._columns.setStretch(1, max(1, self.width() - width))
        room = self.height() - _MATRIX_LINES * line
        self.table.setFixedHeight(self.table.height_within(room, 4))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_table()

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
            self.threshold.sentence.setVisible(not many)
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
            self.table.refresh()
            self.notes.setText(self.table.rows.table.note)
            if not (selection.analysis.ranked or self._results.verdict):
                self._clear()  # The run has only just begun.
                return
            if former and former.analysis.run.problem is not selection.analysis.run.problem:
                self._clear()  # Another run's, which must not pass for this one's meanwhile.
            self._results.session.tasks.start(
                self._lane,
                Task(lambda _: (roc.roc(selection), roc.confusion(selection)), self._show),
            )
        else:
            self._asked = None
            self._clear()

    def _clear(self) -> None:
        self._results.session.tasks.drop(self._lane)
        self.curves.show_chart(None)
        self.matrix.show_chart(None)

    def _show(self, charts: tuple[Lines, Heatmap]) -> None:
        self.notes.setText(f"{charts[0].reading} {self.table.rows.table.note}".strip())
        self.curves.show_chart(charts[0])
        self.matrix.show_chart(charts[1])

    def _follow_threshold(self) -> None:
        self.table.refresh(measure=False)
        if (selection := self._chosen()) and isinstance(self.roc.chart, Lines):
            self._results.session.tasks.drop(self._lane)
            self.threshold.show_selection(selection)
            self.roc.follow(replace(self.roc.chart, marker=roc.roc_marker(selection)))
            self.matrix.follow(roc.confusion(selection))

    def export(self, curves_first: bool = True) -> None:
        """Export, once the charts have caught up with any new threshold."""
        tasks = self._results.session.tasks
        tasks.when(
            lambda: not (self._results.is_analysing or tasks.busy(self._lane)),
            partial(self._export, curves_first),
        )

    def _export(self, curves_first: bool) -> None:
        charts = [("ROC curves", self.roc.chart), ("Confusion matrix", self.heatmap.chart)]
        export_charts(self, self._results, dict(charts if curves_first else charts[::-1]))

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
            place = (min(max(round(at), 0), last) for at in (event.ydata, event.xdata))
            self.cell_clicked.emit(chart.cell_at(*place))
