"""One chart or table, or a prompt in its place, with the buttons that copy and export it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.common.table import Table
from engine.jobs.control import Control
from engine.plotting.shapes import Chart
from gui.dialogs.export import copy_chart, export_charts, export_numbers
from gui.pages.chart_frame import Heading
from gui.session.results import Results
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView
from gui.widgets.tabs import View
from gui.worker import Task

Shown = Chart | Table
Build = Callable[[Control], Shown | str]  # Text says why there is nothing to show.
Offer = tuple[str, Callable[[], object]]  # A button's words, and what it does.


class Display(View):
    """A subclass sets `body` in its layout."""

    def __init__(self, name: str, results: Results, prompt: QWidget, *controls: parts.Item) -> None:
        super().__init__()
        self._name = name  # What the export dialog calls the chart.
        self._results = results
        self._prompt = prompt
        self.shown: Shown | None = None
        self.canvas = Canvas(name, is_titled=False)
        self.table = TableView(name, results.session.tasks)
        self.table.warning = lambda: results.warning
        self._stack = QStackedWidget()
        for widget in (prompt, self.canvas, self.table):
            self._stack.addWidget(widget)
        self.heading = Heading(self._copy, self.export)
        self.note = parts.label(look="muted", wrap=True)
        self._foot = parts.row(*controls, parts.STRETCH)
        self.body = parts.column(self.heading, self._stack, self.note, self._foot, spacing=4)
        self.body.setStretch(1, 1)

    def display(self, shown: Shown | None) -> None:
        self.shown = shown
        note = ""
        if shown is None:
            self._stack.setCurrentWidget(self._prompt)
        elif isinstance(shown, Table):
            note = shown.note
            self.table.show_table(shown)
            self._stack.setCurrentWidget(self.table)
        else:
            note = shown.reading
            self.canvas.show_chart(shown)
            self._stack.setCurrentWidget(self.canvas)
        self.heading.head(None if shown is None else shown.title, self._name)
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def export(self) -> None:
        if isinstance(self.shown, Table):
            export_numbers(self, self._results, self.shown)
        else:
            export_charts(self, self._results, {self._name: self.shown})

    def _copy(self) -> None:
        if isinstance(self.shown, Table):
            self.table.copy()
        else:
            copy_chart(self._results.session, self.shown, self._results.is_stale)


class Pane(Display):
    arrived = Signal()

    def __init__(self, name: str, session: Session, *controls: parts.Item) -> None:
        prompt = parts.column(margin=24)
        super().__init__(name, session.results, parts.holder(prompt), *controls)
        self._session = session
        self._lane = f"pane-{name}"
        self._asked: object = None
        self._next: Build | None = None
        self._offer: Offer | None = None
        self.message = parts.label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = parts.button("", lambda: self._offer and self._offer[1]())
        middle = parts.row(parts.STRETCH, self.button, parts.STRETCH)
        prompt.addLayout(
            parts.column(parts.STRETCH, self.message, middle, parts.STRETCH, spacing=12)
        )
        self.setLayout(self.body)
        self._show("")

    def say(self, message: str, offer: Offer | None = None) -> None:
        self._asked = self._next = None
        self._session.tasks.drop(self._lane)
        self._show(message, offer)

    def ask(self, subject: object, build: Build) -> None:
        """Unless that subject is the one on show. Of requests in quick turn, the last is met."""
        if subject == self._asked:
            return
        self._asked = subject
        self._next = build
        if not self._session.tasks.busy(self._lane):
            self._start()

    def _start(self) -> None:
        build, self._next = self._next, None
        if build:
            task = Task(build, self._built, failed=lambda error: self._built(str(error)))
            self._session.tasks.start(self._lane, task)

    def _built(self, shown: Shown | str) -> None:
        if self._next:
            self._start()
        else:
            if not isinstance(shown, str | Table):
                self._results.note_explained(shown)
            self._show(shown)
            self.arrived.emit()

    def _show(self, shown: Shown | str, offer: Offer | None = None) -> None:
        if isinstance(shown, str):
            self._offer = offer
            self.message.setText(shown)
            self.button.setText(parts.literal(offer[0]) if offer else "")
            self.button.setVisible(offer is not None)
        self.display(None if isinstance(shown, str) else shown)
