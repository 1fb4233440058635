"""Earlier runs: what changed, two side by side, and the way back to one."""

from dataclasses import replace

from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from engine.common.table import Table
from engine.reporting.results import history
from engine.reporting.results.caveats import many_tries_warning
from engine.validation.run import Run
from gui.dialogs.saving import export_table
from gui.session.runs import EarlierRuns
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.tables import TableView
from gui.worker import Task

_LIST, _PAIR = "runs-list", "runs-pair"


class RunsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, earlier: EarlierRuns) -> None:
        super().__init__(parent, "Earlier runs", "reference/scores#earlier-runs", (980, 620))
        self._earlier = earlier
        self._session = session
        self._runs: list[Run] = []
        self._number: int | None = None  # Of the run that is selected.
        self.list = TableView("Runs", session.tasks)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.selectionModel().currentRowChanged.connect(lambda *_: self._picked())
        self.name = QLineEdit(maxLength=60)
        self.name.setAccessibleName("Name of the run")
        self.name.editingFinished.connect(self._rename)
        self.back = parts.button(
            "&Go back to it", self._go_back, "Brings back its set-up and results."
        )
        self.forget = parts.button("&Forget it", self._forget)
        self.other = parts.Picker("Run to compare with", "", lambda _: self._compare(), 24)
        self.heading = parts.label(look="heading")
        self.pair = TableView("Side by side", session.tasks)
        self.note = parts.label(wrap=True)
        self.warning = parts.label(look="caution", wrap=True)
        export = parts.button(
            "&Export table…", lambda: export_table(self, session, self.pair.rows.table)
        )
        self.arrange(
            self.warning,
            parts.holder(parts.column(self.list, margin=3), "card"),
            parts.row(parts.label("Name"), self.name, self.back, self.forget),
            parts.row(self.heading, parts.STRETCH, parts.label("Compare with"), self.other),
            parts.holder(parts.column(self.pair, margin=3), "card"),
            self.note,
            extra=(export,),
        )
        self.finished.connect(lambda _: session.tasks.forget(_LIST, _PAIR))
        self._load()

    @property
    def _run(self) -> Run | None:
        return next((run for run in self._runs if run.number == self._number), None)

    def _is_on_show(self, run: Run) -> bool:
        shown = self._session.results.run
        return shown is not None and shown.number == run.number

    def _load(self) -> None:
        listed = self._earlier.all_runs()
        warning = many_tries_warning(max(listed, key=lambda run: run.tries)) if listed else ""
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        task = Task(
            lambda _: history.history_table(listed), lambda table: self._list(listed, table)
        )
        self._session.tasks.start(_LIST, task)

    def _list(self, listed: list[Run], table: Table) -> None:
        self._runs = listed
        names = [
            f"{name} (on show)" if self._is_on_show(run) else name
            for run, name in zip(listed, table.fields[0].values, strict=True)
        ]
        earlier = [run for run in listed if not self._is_on_show(run)]
        wanted = self._run or (earlier or listed)[-1]
        self.list.show_table(
            replace(table, fields=[replace(table.fields[0], values=names), *table.fields[1:]])
        )
        self.list.selectRow(listed.index(wanted))

    def _picked(self) -> None:
        index = self.list.currentIndex()
        if not index.isValid():
            return
        run = self._runs[self.list.rows.source_row(index.row())]
        self._number = run.number
        self.name.setText(run.label)
        self.name.setPlaceholderText(history.run_name(replace(run, label="")))
        for button in (self.back, self.forget):
            button.setEnabled(not self._is_on_show(run))
        others = [each for each in self._runs if each is not run]
        usual = max(others, key=lambda each: (self._is_on_show(each), each.number), default=run)
        self.other.offer({each.number: history.run_name(each) for each in others}, usual.number)
        self._compare()

    def _compare(self) -> None:
        pair = [run for run in self._runs if run.number in (self._number, self.other.value)]
        if len(pair) == 2:
            self._session.tasks.start(
                _PAIR, Task(lambda _: history.side_by_side(*pair), self._show)
            )
        else:
            self._session.tasks.drop(_PAIR)
            self._show(Table("", [], "There is no other run to compare with."))

    def _show(self, table: Table) -> None:
        self.heading.setText(table.title)
        self.pair.show_table(table)
        self.note.setText(table.note)

    def _rename(self) -> None:
        run, label = self._run, self.name.text().strip()
        if run and label != run.label:
            self._earlier.rename(run.number, label)
            if self.isVisible():
                self._load()

    def _forget(self) -> None:
        if self._number is not None:
            self._earlier.forget(self._number)
            self._number = None
            self._load()

    def _go_back(self) -> None:
        if self._number is not None:
            self._earlier.go_back(self._number)
            self.accept()
