"""The form that gives each case a summary of its rows in another file's log."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from engine.common.errors import InputError
from engine.data.checks.log_shape import key_columns, log_shape, time_columns
from engine.data.dataset import Dataset
from engine.data.names import tidy
from engine.data.steps.base import Step
from engine.data.steps.history import History, likely_cut_off, make_history
from gui.dialogs.steps.file_forms import FileForm
from gui.dialogs.steps.form import FormContext, Unfinished
from gui.widgets import parts

Until = Literal["column", "day", "end"]
_UNTIL: dict[Until, str] = {
    "column": "each case's own day, in",
    "day": "one day for all cases",
    "end": "the end of the log",
}
_OWN_ROWS = (2, 3, 4)


class HistoryForm(FileForm[History]):
    dialog_size = (720, 560)
    help_page = "reference/logs"

    def __init__(self, context: FormContext, editing: History | None = None) -> None:
        super().__init__(context, editing)
        self.ours = self._picker("Key in this table")
        self.theirs = self._picker("Key in the log")
        self.time = self._picker("When each row happened")
        self.until = parts.Picker(
            "Cut-off", "Nothing after it is seen.", lambda _: self._show_until(), 20
        )
        self.column = self._picker("Column of cut-offs")
        self.day = self.line("Day of the cut-off", hint="A date, or a day number")
        here, there = parts.label("here with"), parts.label("there")
        for name, row in (
            ("Match", parts.row(self.ours, here, self.theirs, there, parts.STRETCH)),
            ("Dated by", parts.row(self.time, parts.STRETCH)),
            ("Use rows up to", parts.row(self.until, self.column, self.day, parts.STRETCH)),
        ):
            self.fields.addRow(parts.label(name), parts.holder(row))
        for index in _OWN_ROWS:
            self.fields.setRowVisible(index, False)

    def _picker(self, name: str) -> parts.Picker:
        return parts.Picker(name, "", lambda _: self.changed.emit(), 14)

    def show_table(self, other: Dataset) -> None:
        editing, dataset = self.editing, self.context.stage.dataset
        until: Until | None
        if editing and other.find(editing.key) and other.find(editing.time):
            ours, theirs, time = editing.column, editing.key, editing.time
            column = editing.as_of_column
            until = "column" if column else "day" if editing.as_of else "end"
            self.day.setText(editing.as_of)
        else:
            ours, theirs, time = self._guess_columns(other)
            column = self._guess_cut_off(time)
            until = "column" if column else None  # The whole log may hold the future.
        for picker, table, name in (
            (self.ours, dataset, ours),
            (self.theirs, other, theirs),
            (self.time, other, time),
            (self.column, dataset, column),
        ):
            found = table.find(name)
            picker.offer({each.name: each.name for each in table.columns}, found and found.name)
        self.until.offer(_UNTIL, until or "day")
        for index in _OWN_ROWS:
            self.fields.setRowVisible(index, True)
        self._show_until()

    def _guess_columns(self, other: Dataset) -> tuple[str, str, str]:
        """Return the key here and there, and the log's time. What cannot be guessed is empty."""
        dataset, shape = self.context.stage.dataset, log_shape(other)
        times = [shape.time] if shape else [each.name for each in time_columns(other)]
        keys = [*([shape.key] if shape else []), *(each.name for each in key_columns(other))]
        names = (*keys, *self.context.selected, *(each.name for each in other.columns))
        shared = (each for each in names if dataset.find(each) and other.find(each))
        if key := next((name for name in shared if name not in times), ""):
            return key, key, next(iter(times), "")
        own = [*self.context.selected, *(each.name for each in key_columns(dataset))]
        return next(iter(own), ""), next(iter(keys), ""), next(iter(times), "")

    def _guess_cut_off(self, time: str) -> str:
        assert self.table is not None
        try:
            return likely_cut_off(self.context.stage, self.table, time)
        except InputError:  # The preview says what is wrong with that column.
            return ""

    def _show_until(self) -> None:
        self.column.setVisible(self.until.value == "column")
        self.day.setVisible(self.until.value == "day")
        self.changed.emit()

    def _cut_off(self) -> str:
        if self.until.value == "end":
            return ""
        when = self.column.value if self.until.value == "column" else tidy(self.day.text())
        if not when:
            raise Unfinished(
                "Give the day on which you would predict, or the column that holds it. The log's "
                "later rows could give the answer away."
            )
        return str(when)

    def builder(self) -> Callable[[], tuple[Step, ...]]:
        table, stage, editing = self.attachment(), self.context.stage, self.editing
        ours, theirs, time = self.ours.value, self.theirs.value, self.time.value
        if None in (ours, theirs, time):
            raise Unfinished("Choose the key of each table, and the log's column of dates.")
        when = self._cut_off()

        def build() -> tuple[Step, ...]:
            step = make_history(stage, table, (ours, theirs), time, when)
            if editing is None:
                return (step,)
            names = dict(editing.brought)  # Later steps and choices speak of these.
            brought = tuple((usual, names.get(usual, name)) for usual, name in step.brought)
            return (replace(step, brought=brought),)

        return build
