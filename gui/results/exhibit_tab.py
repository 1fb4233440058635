"""A tab that lists some of the catalogue's charts and tables, and shows the one picked."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from engine.charts.catalogue import EXHIBITS, Exhibit, Tab
from engine.charts.focus import Focus
from engine.charts.shapes import Chart
from engine.common import words
from engine.common.table import Table
from gui.results import sharing
from gui.results.options import ExhibitOptions
from gui.results.study_prompt import StudyPrompt
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.canvas import Canvas
from gui.widgets.tables import TableView
from gui.widgets.tabs import Tabs, View
from gui.worker import Task

_NAMES: dict[Tab, str] = {
    "sets": "Added value",
    "classes": "Per class",
    "more": "More charts",
    "rows": "Mistakes",
    "subgroups": "Subgroups",
    "fit": "Over- and under-fitting",
}


def add_exhibit_tabs(tabs: Tabs, session: Session, runner: Runner, *keys: Tab) -> None:
    for key in keys:
        tabs.add(key, _NAMES[key], partial(ExhibitTab, session, runner, key))


def show_cell(tabs: Tabs, cell: tuple[int, int]) -> None:
    """The rows behind one cell of the confusion matrix."""
    rows = tabs.view("rows")
    assert isinstance(rows, ExhibitTab)
    rows.options.chosen["cell"] = cell
    tabs.turn_to("rows")
    rows.turn_to("mistakes")


class ExhibitTab(View):
    def __init__(self, session: Session, runner: Runner, tab: Tab) -> None:
        super().__init__()
        self._session, self._tab = session, tab
        self._asked: tuple[Exhibit, Focus] | None = None
        self._listed: list[Exhibit] = []
        self.shown: Chart | Table | None = None
        self._focus: Focus | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Views")

        self.list.currentRowChanged.connect(self.refresh)
        self.options = ExhibitOptions(session, self.refresh)
        self.canvas, self.table = Canvas("Chart"), TableView("Table", session.tasks)
        self.table.warning = lambda: sharing.warning(session)
        self.prompt = StudyPrompt(session, runner)
        self._stack = QStackedWidget()
        for widget in (self.prompt, self.canvas, self.table):
            self._stack.addWidget(widget)
        policy = self._stack.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._stack.setSizePolicy(policy)
        self.heading, self.hint = (
            parts.label(look="heading", wrap=True),
            parts.label(look="muted", wrap=True),
        )
        self.reading = parts.label(wrap=True)
        self.copy = parts.button("Copy", self._copy)
        self.numbers = parts.button(
            "Export &numbers…", lambda: sharing.export_numbers(self, session, self.shown)
        )
        self.chart_export = parts.button("Export ch&art…", self.export)
        self._extra: tuple[QWidget, Callable[[Focus], bool]] | None = None
        self._foot = foot = parts.row(
            self.options, parts.STRETCH, self.copy, self.numbers, self.chart_export
        )
        body = parts.column(self.heading, self._stack, self.reading, self.hint, foot, spacing=4)
        body.setStretch(1, 1)
        self.setLayout(parts.row(self.list, body, margin=8, spacing=12))
        self.canvas.mpl_connect("button_press_event", self._clicked)

    @property
    def exhibit(self) -> Exhibit | None:
        return self._listed[self.list.currentRow()] if self._listed else None

    def add_button(self, button: QWidget, applies: Callable[[Focus], bool]) -> None:
        self._extra = button, applies
        self._foot.insertWidget(1, button)

    def turn_to(self, key: str) -> None:
        self._list(self._session.results.focus, EXHIBITS[key])
        self.refresh()

    def _list(self, focus: Focus | None, wanted: Exhibit | None) -> None:
        listed = [e for e in EXHIBITS.values() if focus and e.tab == self._tab and e.applies(focus)]
        with QSignalBlocker(self.list):
            if listed != self._listed:
                self._listed = listed
                self.list.clear()
                self.list.addItems([each.name for each in listed])
                self.list.setFixedWidth(max(0, self.list.sizeHintForColumn(0)) + 22)
            self.list.setCurrentRow(listed.index(wanted) if wanted in listed else 0)
        self.list.setVisible(len(listed) > 1)

    def refresh(self) -> None:
        focus = self._session.results.focus
        self._list(focus, self.exhibit)
        exhibit = self.exhibit
        if focus is None or exhibit is None:
            self._asked = None
            self._session.tasks.drop(self._tab)
            self.options.hide()
            self._show(None, None, None)
            return
        narrowed = self.options.narrow(focus, exhibit)
        if self._asked == (exhibit, narrowed):
            return
        self._asked = exhibit, narrowed
        if self._focus and self._focus.analysis.run.problem is not focus.analysis.run.problem:
            self._stack.hide()  # Another run's, which must not pass for this one's meanwhile.
            self.shown = None
        task = Task(
            lambda _: exhibit.build(narrowed), lambda shown: self._show(exhibit, narrowed, shown)
        )
        self._session.tasks.start(self._tab, task)

    def _show(
        self, exhibit: Exhibit | None, focus: Focus | None, shown: Chart | Table | None
    ) -> None:
        self.shown, self._focus = shown, focus
        self._stack.show()
        is_table = isinstance(shown, Table)
        if isinstance(shown, Table):
            self.table.show_table(shown)
        elif shown is None:
            self.prompt.offer(exhibit, focus)
        else:
            self.canvas.show_chart(shown)
        self._stack.setCurrentWidget(
            self.prompt if shown is None else self.table if is_table else self.canvas
        )
        for label, text in (
            (self.heading, shown.title if isinstance(shown, Table) else ""),
            (
                self.reading,
                "" if shown is None else shown.note if isinstance(shown, Table) else shown.reading,
            ),
            (self.hint, exhibit.how_to_read if exhibit and shown is not None else ""),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        self.numbers.setText("Export tab&le…" if is_table else "Export &numbers…")
        for button in (self.copy, self.numbers):
            button.setVisible(shown is not None)
        self.chart_export.setVisible(shown is not None and not is_table)
        if self._extra:
            self._extra[0].setVisible(focus is not None and self._extra[1](focus))

    def export(self) -> None:
        if isinstance(self.shown, Table):
            sharing.export_numbers(self, self._session, self.shown)
        elif self.exhibit:
            sharing.export_charts(self, self._session, {self.exhibit.name: self.shown})

    def _copy(self) -> None:
        if isinstance(self.shown, Table):
            self.table.copy()
        else:
            sharing.copy_chart(self._session, self.shown)

    def _clicked(self, event: Any) -> None:
        if event.inaxes and event.button == 1 and self.exhibit is EXHIBITS["complexity"]:
            self.adopt(round(event.xdata))

    def adopt(self, point: int) -> None:
        """Put a value from the complexity curve into the plan."""
        session, focus = self._session, self._focus
        study = focus.study("complexity") if focus else None
        entry = focus.chosen.result.classifier if focus else None
        if not (study and entry and 0 <= point < len(study.points)):
            return
        setting, value = entry.setting(study.setting), study.points[point]
        session.edit(session.plan.with_setting(study.choice.key, setting.key, value))
        session.noticed.emit(
            f"{entry.name} now has {words.mid_sentence(setting.name)} {setting.show(value)}. "
            "A value picked here flatters the score a little. Press Run to use it."
        )
