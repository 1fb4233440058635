"""A tab that lists some of the catalogue's charts and tables, and shows the one picked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from engine.common import words
from engine.common.errors import InputError
from engine.data.target import parse_cuts
from engine.reporting.charts.catalogue import BY_COLUMN, CHART_SPECS, ChartSpec, Tab
from engine.reporting.selection import ResultSelection
from gui.pages.display import Display, Shown
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets import parts
from gui.widgets.tabs import Tabs
from gui.worker import Task

_NAMES: dict[Tab, str] = {
    "calibration": "Calibration",
    "differences": "Differences",
    "classes": "Per class",
    "more": "More charts",
    "rows": "Mistakes",
    "subgroups": "Subgroups",
    "fit": "Over- and under-fitting",
}


class ChartOptions(QWidget):
    def __init__(self, results: Results, changed: Callable[[], object]) -> None:
        super().__init__()
        self.chosen: dict[str, Any] = {}  # By the field of ResultSelection that it sets.
        self._field, self._changed = "", changed
        self._name = parts.label()
        self.picker = parts.Picker("Option", "", self._picked, 26)
        self._results = results
        self._banded = ""  # The column of numbers whose subgroups are on show.
        self.bands = QLineEdit(placeholderText="Own bands, such as 40; 65")
        parts.describe(self.bands, "Bands", "Where to cut the numbers. Blank gives quarters.")
        self.bands.setFixedWidth(self.fontMetrics().horizontalAdvance("x" * 28))
        self.bands.editingFinished.connect(self._cut)
        self.setLayout(parts.row(self._name, self.picker, self.bands))

    def _cut(self) -> None:
        if not (self._banded and self.bands.isModified()):
            return
        self.bands.setModified(False)
        results, text = self._results, self.bands.text().strip()
        try:
            edges = parse_cuts(text) if text else ()
        except InputError as error:
            results.session.tasks.refused.emit(str(error))
            return
        results.edit(results.plan.with_bands(self._banded, edges))

    def _offer_bands(self, selection: ResultSelection, column: str) -> None:
        run = selection.analysis.run
        is_number = bool(column) and run.problem.column(column).kind == "number"
        self._banded = column if is_number else ""
        self.bands.setVisible(is_number)
        if not self.bands.isModified():
            self.bands.setText("; ".join(map(words.number, dict(run.plan.bands).get(column, ()))))

    def _picked(self, value: Any) -> None:
        self.chosen[self._field] = value
        self._changed()

    def narrow(self, selection: ResultSelection, spec: ChartSpec) -> ResultSelection:
        """Offer this exhibit's choice, and give the focus with what was picked."""
        option = spec.option
        values = option.values(selection) if option else {}
        self.setVisible(len(values) > 1 or (option is BY_COLUMN and bool(values)))
        if option is None or not values:
            return selection
        self._field = option.field
        value = self.chosen.get(option.field)
        value = value if value in values else next(iter(values))
        self._name.setText(option.name)
        self.picker.setAccessibleName(option.name)
        self.picker.offer(values, value)
        self._offer_bands(selection, str(value) if option is BY_COLUMN else "")
        return replace(selection, **{option.field: value})  # type: ignore[arg-type]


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

    def offer(self, spec: ChartSpec | None, selection: ResultSelection | None) -> None:
        self._wanted = None
        if spec is None or selection is None:
            self.text.setText("This needs a classifier that was fitted here.")
        elif not selection.is_fitted:
            self.text.setText("This needs a classifier that was fitted here. Choose one above.")
        else:
            self._wanted = spec, selection
            self.text.setText(
                f"{spec.hint(selection)}\n\nThis takes more fitting, so it is done on request."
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


def add_chart_tabs(tabs: Tabs, results: Results, runner: Runner, *keys: Tab) -> None:
    for key in keys:
        tabs.add(key, _NAMES[key], partial(ChartTab, results, runner, key))


def show_cell(tabs: Tabs, cell: tuple[int, int]) -> None:
    """Show the rows behind one cell of the confusion matrix."""
    rows = tabs.view("rows")
    assert isinstance(rows, ChartTab)
    rows.options.chosen["cell"] = cell
    tabs.turn_to("rows")
    rows.turn_to("mistakes")


class ChartTab(Display):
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
        self.options = ChartOptions(results, self.refresh)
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
    def spec(self) -> ChartSpec | None:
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
        self._list(selection, self.spec)
        spec = self.spec
        if selection is None or spec is None:
            self._asked = None
            self._results.session.tasks.drop(self._results.lane(self._tab))
            self.options.hide()
            self._show(None, None, None)
            return
        narrowed = self.options.narrow(selection, spec)
        if self._asked == (spec, narrowed):
            return
        self._asked = spec, narrowed
        if (
            self._selection
            and self._selection.analysis.run.problem is not selection.analysis.run.problem
        ):
            self._stack.hide()  # Another run's, which must not pass for this one's meanwhile.
            self.shown = None
        task = Task(lambda _: spec.build(narrowed), lambda shown: self._show(spec, narrowed, shown))
        self._results.session.tasks.start(self._results.lane(self._tab), task)

    def _show(
        self, spec: ChartSpec | None, selection: ResultSelection | None, shown: Shown | None
    ) -> None:
        self._selection = selection
        self._stack.show()
        if shown is None:
            self.prompt.offer(spec, selection)
        hint = ""
        if spec and selection and shown is not None:
            self._name, hint = spec.name, spec.hint(selection)
        self.display(shown)
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
        if self._extra:
            self._extra[0].setVisible(selection is not None and self._extra[1](selection))

    def _clicked(self, event: Any) -> None:
        if event.inaxes and event.button == 1 and self.spec is CHART_SPECS["complexity"]:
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
