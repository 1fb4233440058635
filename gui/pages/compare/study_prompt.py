"""Stands in for a chart that needs more fitting, and offers to do it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.reporting.charts.catalogue import ChartSpec
from engine.reporting.selection import ResultSelection
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets import parts


class StudyPrompt(QWidget):
    def __init__(self, results: Results, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._wanted: tuple[ChartSpec, ResultSelection] | None = None
        self.text = parts.label(look="muted", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = parts.button("", self._start, look="primary")
        middle = parts.row(parts.STRETCH, self.button, parts.STRETCH)
        self.setLayout(
            parts.column(parts.STRETCH, self.text, middle, parts.STRETCH, margin=30, spacing=14)
        )
        results.session.tasks.changed.connect(self._enable)

    def _enable(self) -> None:
        self.button.setEnabled(not self._runner.is_busy)

    def offer(self, exhibit: ChartSpec | None, selection: ResultSelection | None) -> None:
        self._wanted = None
        if exhibit is None or selection is None:
            self.text.setText("This needs a classifier that was fitted here.")
        elif not selection.is_fitted:
            self.text.setText("This needs a classifier that was fitted here. Select one above.")
        else:
            self._wanted = exhibit, selection
            self.text.setText(
                f"{exhibit.how_to_read}\n\nThis takes more fitting, so it is done on request."
            )
            self.button.setText(
                parts.literal(
                    f"Work it out for {words.clipped(words.mid_sentence(selection.name), 60)}"
                )
            )
        self.button.setVisible(self._wanted is not None)

    def _start(self) -> None:
        if self._wanted and self._wanted[0].study:
            self._runner.study(self._wanted[0].study, self._wanted[1])
