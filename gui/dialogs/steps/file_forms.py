"""The forms that bring in another file, and the one that turns the table."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from engine import workflows
from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.log_shape import time_columns
from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.append import Append, with_first_names
from engine.data.steps.attachments import Attachment, table_of
from engine.data.steps.base import Step
from engine.data.steps.history import History
from engine.data.steps.join import Join, join_by, likely_keys
from engine.data.steps.transpose import Transpose
from gui.dialogs.steps.asking import ask_step
from gui.dialogs.steps.form import MOST_LISTED, FormContext, StepForm, Unfinished, labelled
from gui.dialogs.steps.lists import TickList
from gui.widgets import parts
from gui.widgets.asking import DATA_FILES, ask_folder, ask_open
from gui.worker import Task

FileStep = TypeVar("FileStep", bound=Step)
_READING = "step-file"


class FileForm(StepForm[FileStep]):
    def __init__(self, context: FormContext, editing: FileStep | None = None) -> None:
        super().__init__(context, editing)
        self.table: Attachment | None = None
        self._error: InputError = Unfinished("Choose a file, or another sheet of this workbook.")
        self._is_read = False
        self._name = parts.label(look="heading")
        self.sheet = parts.Picker("Sheet", "", self._read_sheet, 16)
        self.choose = parts.button("Choose a file…", self._choose)
        self.folder = parts.button(
            "A folder…", self._choose_folder, "Files with the same columns, read as one."
        )
        self.fields: QFormLayout = labelled(
            ("File", parts.row(self.choose, self.folder, self._name, parts.STRETCH)),
            ("Sheet", parts.row(self.sheet, parts.STRETCH)),
        )
        self.fields.setRowVisible(1, False)
        self.setLayout(parts.column(self.fields))
        tasks = context.session.tasks
        self.destroyed.connect(lambda _=None: tasks.forget(_READING))

    def start(self) -> None:
        editing, session = self.editing, self.context.session
        dataset, source = session.dataset, session.origin.source
        if editing:
            self._show(editing.attachments[0])
        elif self.context.table:
            self._show(self.context.table)
        elif dataset and len(dataset.sheets) > 1 and isinstance(source, Path):
            self._read(source, next(each for each in dataset.sheets if each != dataset.used.sheet))

    def _choose(self) -> None:
        if path := ask_open(self, "Choose a file", DATA_FILES):
            self._read(path, None)

    def _choose_folder(self) -> None:
        if path := ask_folder(self, "Choose a folder"):
            self._read(path, None)

    def _read_sheet(self, sheet: str) -> None:
        if self.table and self.table.path:
            self._read(Path(self.table.path), sheet)

    def _read(self, path: Path, sheet: str | None) -> None:
        session, options = self.context.session, ImportOptions(sheet=sheet)
        self._show_error(Unfinished(f"Reading {words.quoted(path.name)}…"))
        task = Task(
            lambda control: workflows.attach(path, options, session.io_pool, control),
            self._show,
            failed=self._show_error,
        )
        session.tasks.start(_READING, task)

    def _show_error(self, error: InputError) -> None:
        self._error = error
        self._is_read = False
        self.changed.emit()

    def _show(self, table: Attachment) -> None:
        self.table = table
        self._is_read = True
        other = table_of(table)
        self._name.setText(f"{words.clipped(other.name, 44)} ({words.counted(len(other), 'row')})")
        self.sheet.offer({name: name for name in other.sheets}, other.used.sheet)
        self.fields.setRowVisible(1, len(other.sheets) > 1)
        self.show_table(other)
        self.changed.emit()

    def show_table(self, other: Dataset) -> None:
        """Show whatever more the form has to ask about the file."""

    def attachment(self) -> Attachment:
        if self.table is None or not self._is_read:
            raise self._error
        return self.table


class AppendForm(FileForm[Append]):
    dialog_size = (680, 460)

    def steps(self) -> tuple[Step, ...]:
        later = self.context.session.plan.selection.steps[len(self.context.stage.outcomes) :]
        return (Append(with_first_names(self.attachment(), later)),)


class KeyRow(QWidget):
    """One pair of columns that must match."""

    def __init__(
        self,
        picked_here: Callable[[], object],
        picked_there: Callable[[], object],
        button: QPushButton,
    ) -> None:
        super().__init__()
        self.ours = parts.Picker("Key in this table", "", lambda _: picked_here(), 14)
        self.theirs = parts.Picker("Key in the other file", "", lambda _: picked_there(), 14)
        self.button = button
        button.setFixedWidth(self.fontMetrics().horizontalAdvance("Add a key") + 40)
        here, there = parts.label("here with"), parts.label("there")
        self.setLayout(parts.row(self.ours, here, self.theirs, there, button))


class JoinForm(FileForm[Join]):
    dialog_size = (680, 600)

    def __init__(self, context: FormContext, editing: Join | None = None) -> None:
        super().__init__(context, editing)
        self.keys: list[KeyRow] = []
        self._key_rows = parts.column()
        self.brought = TickList("Columns to bring")
        self.brought.itemChanged.connect(self.changed)
        self.brought.setFixedHeight(5 * (self.fontMetrics().height() + 5))
        self.fields.addRow(parts.label("Match"), self._key_rows)
        self.fields.addRow(
            parts.label("Bring"), parts.holder(parts.row(self.brought, margin=4), "card")
        )
        self._show_keys(False)

    def _show_keys(self, visible: bool) -> None:
        for row in (2, 3):
            self.fields.setRowVisible(row, visible)

    def show_table(self, other: Dataset) -> None:
        editing, dataset = self.editing, self.context.stage.dataset
        pairs = likely_keys(dataset, other)
        ticked = []
        if editing and all(map(other.find, editing.keys)):
            pairs = tuple(
                (dataset.column(here).name, other.column(there).name)
                for here, there in editing.key_pairs
            )
            ticked = [there for there, _ in editing.brought]
        for row in list(self.keys):
            self._drop_key(row)
        for ours, theirs in pairs or [(None, other.columns[0].name)]:
            self._add_key(ours, theirs)
        self._list(ticked)
        self._show_keys(True)

    def _add_key(self, ours: str | None = None, theirs: str | None = None) -> None:
        assert self.table is not None

        def press() -> None:
            if row is self.keys[0]:
                self._add_key()
            else:
                self._drop_key(row)
            self._list([])

        if self.keys:
            button = parts.button("Remove", press, "Match without these columns.")
        else:
            button = parts.button("Add a key", press, "Match by a further column too.")
        row = KeyRow(self.changed.emit, lambda: self._list([]), button)
        row.ours.offer({name: name for name in self.context.names()}, ours)
        row.theirs.offer({each.name: each.name for each in table_of(self.table).columns}, theirs)
        self.keys.append(row)
        self._key_rows.addWidget(row)

    def _drop_key(self, row: KeyRow) -> None:
        self.keys.remove(row)
        row.hide()
        row.deleteLater()

    def _list(self, ticked: list[str]) -> None:
        assert self.table is not None
        keys = {row.theirs.value for row in self.keys}
        names = [each.name for each in table_of(self.table).columns if each.name not in keys]
        self.brought.offer({name: name for name in names[:MOST_LISTED]}, set(ticked or names))
        self.changed.emit()

    def alternatives(self) -> dict[str, Callable[[QWidget], object]]:
        """Offer a history where the other table has several rows for a key."""
        table, session = self.table, self.context.session
        if self.editing or table is None or not self._is_read or len(self.keys) != 1:
            return {}
        other, row = table_of(table), self.keys[0]
        key = other.column(row.theirs.value)
        values = key.values[~key.blank]
        if len(np.unique(values)) == len(values) or not time_columns(other):
            return {}
        ours = [row.ours.value] if row.ours.value else []
        return {
            "Sum up its rows as a history instead…": lambda parent: ask_step(
                parent, session, History.tag, ours, table
            )
        }

    def steps(self) -> tuple[Step, ...]:
        table = self.attachment()
        pairs = [(row.ours.value, row.theirs.value) for row in self.keys]
        if any(None in pair for pair in pairs):
            raise Unfinished("Choose the column of each table that says which row is which.")
        if not self.brought.ticked():
            raise Unfinished("Tick at least one column to bring.")
        is_all = len(self.brought.ticked()) == self.brought.count()
        wanted = None if is_all else self.brought.ticked()
        return (join_by(self.context.stage.dataset, table, pairs, wanted),)


class TransposeForm(StepForm[Transpose]):
    dialog_size = (680, 440)

    def __init__(self, context: FormContext, editing: Transpose | None = None) -> None:
        super().__init__(context, editing)
        text = (
            "For a file that has one column for each case. The first column gives the new "
            "columns their names, and the column to predict is chosen afresh."
        )
        self.setLayout(parts.column(parts.label(text, wrap=True)))

    def steps(self) -> tuple[Step, ...]:
        if self.context.session.plan.selection.steps and not self.editing:
            raise InputError("Turning the table must be the first step. Remove the others first.")
        return (Transpose(),)
