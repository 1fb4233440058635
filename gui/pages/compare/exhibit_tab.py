"""A tab that lists some of the catalogue's charts and tables, and shows the one picked."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget, QWidget

from engine.common import words
from engine.reporting.charts.catalogue import CHART_SPECS, ChartSpec, Tab
from engine.reporting.selection import ResultSelection
from gui.pages.compare.display import Display, Shown
from gui.pages.compare.options import ExhibitOptions
from gui.pages.compare.study_prompt import StudyPrompt
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets import parts
from gui.widgets.tabs import Tabs
from gui.worker import Task

_NAMES: dict[Tab, str] = {
    "sets": "Added value",
    "classes": "Per class",
    "more": "More charts",
    "rows": "Mistakes",
    "subgroups": "Subgroups",
    "fit": "Over- and under-fitting",
}


def add_exhibit_tabs(tabs: Tabs, results: Results, runner: Runner, *keys: Tab) -> None:
    for key in keys:
        tabs.add(key, _NAMES[key], partial(ExhibitTab, results, runner, key))


def show_cell(tabs: Tabs, cell: tuple[int, int]) -> None:
    """Show the rows behind one cell of the confusion matrix."""
    rows = tabs.view("rows")
    assert isinstance(rows, ExhibitTab)
    rows.options.chosen["cell"] = cell
    tabs.turn_to("rows")
    rows.turn_to("mistakes")


class ExhibitTab(Display):
    def __init__(self, results: Results, runner: Runner, tab: Tab) -> None:
        prompt = StudyPrompt(results, runner)
        super().__init__("Chart or table", results, prompt)
        self.prompt = prompt
        self._tab = tab
        self._asked: tuple[ChartSpec, ResultSelection] | None = None
        self._listed: list[ChartSpec] = []
        self._selection: ResultSelection | None = None
        self._extra: tuple[QWidget, Callable[[ResultSelection], bool]] | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Views")
        self.list.currentRowChanged.connect(self.refresh)
        self.options = ExhibitOptions(results, self.refresh)
        self._foot.insertWidget(0, self.options)
        policy = self._stack.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._stack.setSizePolicy(policy)
        parts.set_look(self.note, "")  # It says what the chart shows, and the hint how to read it.
        self.hint = parts.label(look="muted", wrap=True)
        self.body.insertWidget(3, self.hint)
        self.setLayout(parts.row(self.list, self.body, margin=8, spacing=12))
        self.canvas.mpl_connect("button_press_event", self._clicked)

    @property
    def exhibit(self) -> ChartSpec | None:
        return self._listed[self.list.currentRow()] if self._listed else None

    def add_button(self, button: QWidget, applies: Callable[[ResultSelection], bool]) -> None:
        self._extra = button, applies
        self._foot.insertWidget(1, button)

    def turn_to(self, key: str) -> None:
        self._list(self._results.selection, CHART_SPECS[key])
        self.refresh()

    def _list(self, selection: ResultSelection | None, wanted: ChartSpec | None) -> None:
        listed = [
            e
            for e in CHART_SPECS.values()
            if selection and e.tab == self._tab and e.applies(selection)
        ]
        with QSignalBlocker(self.list):
            if listed != self._listed:
                self._listed = listed
                self.list.clear()
                self.list.addItems([each.name for each in listed])
                self.list.setFixedWidth(max(0, self.list.sizeHintForColumn(0)) + 22)
            self.list.setCurrentRow(listed.index(wanted) if wanted in listed else 0)
        self.list.setVisible(len(listed) > 1)

    def refresh(self) -> None:
        selection = self._results.selection
        self._list(selection, self.exhibit)
        exhibit = self.exhibit
        if selection is None or exhibit is None:
            self._asked = None
            self._results.session.tasks.drop(self._results.lane(self._tab))
            self.options.hide()
            self._show(None, None, None)
            return
        narrowed = self.options.narrow(selection, exhibit)
        if self._asked == (exhibit, narrowed):
            return
        self._asked = exhibit, narrowed
        if (
            self._selection
            and self._selection.analysis.run.problem is not selection.analysis.run.problem
        ):
            self._stack.hide()  # Another run's, which must not pass for this one's meanwhile.
            self.shown = None
        task = Task(
            lambda _: exhibit.build(narrowed), lambda shown: self._show(exhibit, narrowed, shown)
        )
        self._results.session.tasks.start(self._results.lane(self._tab), task)

    def _show(
        self, exhibit: ChartSpec | None, selection: ResultSelection | None, shown: Shown | None
    ) -> None:
        self._selection = selection
        self._stack.show()
        if shown is None:
            self.prompt.offer(exhibit, selection)
        self.display(shown)
        hint = ""
        if exhibit and shown is not None:
            self._name, hint = exhibit.name, exhibit.how_to_read
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
        if self._extra:
            self._extra[0].setVisible(selection is not None and self._extra[1](selection))

    def _clicked(self, event: Any) -> None:
        if event.inaxes and event.button == 1 and self.exhibit is CHART_SPECS["complexity"]:
            self.adopt(round(event.xdata))

    def adopt(self, point: int) -> None:
        """Put a value from the complexity curve into the plan."""
        results, selection = self._results, self._selection
        study = selection.study("complexity") if selection else None
        entry = selection.chosen.result.classifier if selection else None
        if not (study and entry and 0 <= point < len(study.points)):
            return
        setting, value = entry.setting(study.setting), study.points[point]
        results.edit(results.plan.with_setting(study.choice.key, setting.key, value))
        results.session.noticed.emit(
            f"{entry.name} now has {words.mid_sentence(setting.name)} {setting.show(value)}. "
            "A value picked here flatters the score a little. Press Run to use it."
        )
