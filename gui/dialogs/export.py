"""Exports a figure of one chart or several, with a preview of exactly what the file will hold."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QTabBar, QWidget

from engine import workflows
from engine.common import words
from engine.common.table import Table
from engine.evaluation.added_value import main_comparison
from engine.plotting.export import FORMATS, FigureSize, image_of, preview_of
from engine.plotting.figures import LETTERS, Layout, MultiPanel, curves_of
from engine.plotting.shapes import Chart, marked_out_of_date
from engine.reporting.charts.catalogue import bystanders
from gui.dialogs.figure_controls import FigureSizeForm, FigureTextForm
from gui.dialogs.saving import export_in_worker, export_table
from gui.session.panels import Panels
from gui.session.results import Results
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog, ask_save
from gui.worker import Task

_LANE = "export-preview"
_BUILD = "export-panels"
_PREVIEW = (680, 450)


def put_on_clipboard(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class ExportDialog(Dialog):
    """Drawing happens in a worker, since matplotlib is slow and not safe across threads."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        charts: dict[str, Chart],
        results: Results | None = None,
        is_one_figure: bool = False,
    ) -> None:
        """Open on the first of `charts`, which are out of date if they are of stale `results`.

        Any chart of those results, or else of the session's, can be set beside it.
        """
        super().__init__(parent, "Export chart", "reference/exports")
        self._session = session
        self._results = results or session.results
        self._selection = self._results.selection if self._results.verdict else None
        self._offered = offered = Panels.of(self._results)
        self._charts = {offered.key_of(name): chart for name, chart in charts.items()}
        self._of_results = offered.names
        self._names = {offered.key_of(name): name for name in charts} | self._of_results
        self._is_stale = results is not None and results.is_stale
        self._panels = list(self._charts)[: None if is_one_figure else 1]
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._draw)
        self.words = FigureTextForm(session.project.report_settings.figures, self._soon.start)
        self._offer_narrowing()
        self.paper = FigureSizeForm(self._soon.start)
        self._make_panel_controls()
        self._arrange()
        self.finished.connect(self._stop_drawing)
        self._show_panels(self._panels, 0)
        self._restore()
        self.which.setFocus()

    def _offer_narrowing(self) -> None:
        if selection := self._selection:
            is_comparing = main_comparison(selection.analysis) is not None
            text = "Only those compared" if is_comparing else "Only the selected"
            self.words.offer_narrowing(text, bystanders(selection))

    def _make_panel_controls(self) -> None:
        self.letters = QTabBar(expanding=False, drawBase=False)
        self.letters.setAccessibleName("Panels")
        self.letters.currentChanged.connect(lambda _: self._show_words())
        self.which = parts.Picker("Chart", "Which chart this panel shows.", self._swap, 16)
        menu = QMenu(self)
        for key, name in self._names.items():
            menu.addAction(parts.literal(words.clipped(name, 60)), partial(self.add_panel, key))
        self.add = parts.menu_button("Add a panel", menu, "Several charts make one figure.")
        self.remove = parts.button("Remove", self._remove, "Take this panel out of the figure.")

    def _arrange(self) -> None:
        self.note = parts.label(look="muted", wrap=True)
        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(*_PREVIEW)
        choice = parts.row(self.which, self.remove, self.add)
        choice.setStretch(0, 1)
        left = parts.holder(parts.column(self.letters, choice, self.words))
        left.setFixedWidth(390)
        right = parts.column(self.preview, self.paper, self.note)
        copy = parts.button("Copy to clipboard", self._copy)
        numbers = parts.button("Export numbers…", self._export_numbers)
        self.arrange(parts.row(left, right, spacing=16), accept="Save…", extra=(copy, numbers))

    def _restore(self) -> None:
        """Restore the figure last made from this chart, with the panels that it can still have."""
        figures = self.words.figures
        if layout := figures.layout_of(self._panels[0]):
            self.paper.show_sheet(layout.figure_size, len(layout.panels))
            self._set_panels([key for key in layout.panels if key in self._names], 0)
        elif figures.layouts:
            self.paper.show_sheet(figures.layouts[0].figure_size, len(figures.layouts[0].panels))
            self.paper.make_room_for(len(self._panels))
        elif len(self._panels) > 1:
            self.paper.make_room_for(len(self._panels))

    def add_panel(self, key: str) -> None:
        self._set_panels([*self._panels, key], len(self._panels), is_added=True)

    def _swap(self, key: str) -> None:
        panels = list(self._panels)
        panels[self.letters.currentIndex()] = key
        self._set_panels(panels, self.letters.currentIndex())

    def _remove(self) -> None:
        place = self.letters.currentIndex()
        self._set_panels(self._panels[:place] + self._panels[place + 1 :], max(place - 1, 0))

    def _set_panels(self, panels: list[str], current: int, is_added: bool = False) -> None:
        offered = self._offered
        lacking = [key for key in panels if key not in self._charts]

        def built(charts: dict[str, Chart]) -> None:
            self._charts |= charts
            if is_added:
                self._hide_as_in_first(panels[-1])
            self.paper.make_room_for(len(panels))
            self._show_panels(panels, current)

        if lacking:
            task = Task(
                lambda control: {key: offered.build(key, control) for key in lacking}, built
            )
            self._session.tasks.start(_BUILD, task)
        else:
            self._session.tasks.drop(_BUILD)
            built({})

    def _hide_as_in_first(self, key: str) -> None:
        """Start a new panel with the same classifiers, if that leaves it any."""
        figures = self.words.figures
        results = set(self._results.names().values())
        own = [label for label in curves_of(self._charts[key]) if label in results]
        hidden = [label for label in own if (self._panels[0], label) in figures.hidden]
        if len(hidden) < len(own):
            self.words.figures = figures.hiding(key, hidden)

    def _show_panels(self, panels: list[str], current: int) -> None:
        self._panels = panels
        with QSignalBlocker(self.letters):
            while self.letters.count():
                self.letters.removeTab(0)
            for letter in LETTERS[: len(panels)]:
                self.letters.addTab(letter)
            self.letters.setCurrentIndex(current)
        self.letters.setVisible(len(panels) > 1)
        self.remove.setVisible(len(panels) > 1)
        self.add.setEnabled(len(self._names) > 1 and len(panels) < len(LETTERS))
        self._show_words()
        self._soon.start()

    def _show_words(self) -> None:
        key = self._panels[self.letters.currentIndex()]
        self.which.offer(self._names, key)
        self.words.show_chart(key, self._charts[key])

    @property
    def figure(self) -> MultiPanel:
        charts = tuple(self.words.figures.edited(key, self._charts[key]) for key in self._panels)
        has_results = any(key in self._of_results for key in self._panels)
        is_stale = self._is_stale or (has_results and self._results.is_stale)
        return MultiPanel(charts, words.OUT_OF_DATE if is_stale else "")

    def _stop_drawing(self) -> None:
        self._soon.blockSignals(True)  # A field that loses the focus may yet start it.
        self._session.tasks.drop(_LANE, _BUILD)

    def _draw(self) -> None:
        session, figure, sheet = self._session, self.figure, self.paper.sheet
        room = tuple(round(side * self.devicePixelRatioF()) for side in _PREVIEW)
        task = Task(
            lambda c: session.io_pool.call(preview_of, figure, sheet, room, control=c), self._show
        )
        if session.tasks.busy(_LANE):
            self._soon.start()  # Cancelling would cost the worker, and its loaded libraries.
        else:
            session.tasks.start(_LANE, task)

    def _show(self, preview: tuple[bytes, str]) -> None:
        png, missing = preview
        image = QPixmap.fromImage(QImage.fromData(png))
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(image)
        note = "Sharp at any size."
        if self.paper.format.value in ("png", "tiff"):
            note = "{:,} × {:,} pixels.".format(*self.paper.sheet.pixels)
        if missing:
            note += f" No font on this computer has: {missing}"
        self.note.setText(note)

    def _keep(self) -> None:
        project = self._session.project
        figures = self.words.figures.keeping(Layout(tuple(self._panels), self.paper.sheet))
        settings = replace(project.report_settings, figures=figures)
        self._session.update(replace(project, report_settings=settings))
        self.paper.remember()

    def _export_numbers(self) -> None:
        figure = self.figure
        table = figure.charts[self.letters.currentIndex()].table()
        title = table.title or self.which.currentText()
        export_table(self, self._session, replace(table, title=title, warning=figure.warning))

    def _copy(self) -> None:
        session, figure, sheet = self._session, self.figure, self.paper.sheet

        def work(control: object) -> bytes:
            return session.io_pool.call(image_of, figure, sheet)

        session.tasks.start("copy", Task(work, put_on_clipboard, label="Copying…"))
        self._keep()
        self.reject()

    def accept(self) -> None:
        kinds = {f".{key}": name for key, name in ({self.paper.format.value: ""} | FORMATS).items()}
        stem = self.which.currentText() if len(self._panels) == 1 else "Figure"
        if path := ask_save(self, "Export chart", stem, kinds):
            self._keep()
            export_in_worker(
                self._session, path, workflows.export_figure, self.figure, self.paper.sheet
            )
            super().accept()


def copy_chart(session: Session, chart: Chart | None, is_stale: bool) -> None:
    def done(png: bytes) -> None:
        put_on_clipboard(png)
        session.noticed.emit("The chart is on the clipboard.")

    if chart:
        chart = marked_out_of_date(chart) if is_stale else chart
        task = Task(
            lambda c: session.io_pool.call(image_of, chart, FigureSize(), control=c),
            done,
            label="Copying…",
        )
        session.tasks.start("copy", task)


def export_charts(
    parent: QWidget, results: Results, charts: dict[str, Chart | None], is_one_figure: bool = False
) -> None:
    """Open the export dialog on these charts, each under the name that it is offered by."""
    if offered := {name: chart for name, chart in charts.items() if chart}:
        ExportDialog(parent, results.session, offered, results, is_one_figure).open()


def export_numbers(parent: QWidget, results: Results, shown: Chart | Table | None) -> None:
    if shown is not None:
        table = shown if isinstance(shown, Table) else shown.table()
        export_table(parent, results.session, replace(table, warning=results.warning))
