"""One condition of a filter: a column, a test, and its values."""

import re

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QWidget, QWidgetAction

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Column, Kind
from engine.data.names import match_label
from engine.data.steps.formulas.conditions import TESTS, Condition, Test
from engine.data.target import parse_cuts
from gui.dialogs.steps.form import FormContext, Unfinished, in_background
from gui.dialogs.steps.lists import BLANK, TickList, counted_value
from gui.widgets import parts
from gui.worker import Task

_BLANKS: tuple[Test, ...] = ("blank", "filled")
_SIZES: tuple[Test, ...] = ("between", ">=", ">", "<=", "<", "=", "<>", *_BLANKS)
_TESTS: dict[Kind, tuple[Test, ...]] = {
    "number": _SIZES,
    "date": _SIZES,
    "category": ("one-of", "none-of", "contains", *_BLANKS),
    "text": ("contains", "=", "<>", *_BLANKS),
}
_AMONG = ("one-of", "none-of")


class ConditionRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, subject: FormContext, name: str, first: Condition | None = None) -> None:
        super().__init__()
        self._subject = subject
        self.picker = parts.Picker("Column", "", lambda _: self._show_column(None), 14)
        self.picker.offer({each: each for each in subject.names()}, subject.column(name).name)
        self.test = parts.Picker("Test", "", lambda _: self._show_test(), 10)
        self.low, self.high = QLineEdit(), QLineEdit()
        for edit, meaning in ((self.low, "Value"), (self.high, "Upper value")):
            edit.setAccessibleName(meaning)
            edit.textChanged.connect(self.changed)
        self._to = parts.label("to")
        self.values = TickList("Values")
        self.values.setMinimumWidth(300)
        self.values.itemChanged.connect(self._show_ticked)
        menu, holder = QMenu(self), QWidgetAction(self)
        holder.setDefaultWidget(self.values)
        menu.addAction(holder)
        self.choose = parts.menu_button("", menu)
        self.choose.setAccessibleName("Choose values")
        self.choose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.remove = parts.button("×", self.removed.emit, "Remove this condition.", "link")
        self.remove.setAccessibleName("Remove this condition")
        self.remove.setFixedWidth(26)
        given = parts.holder(parts.row(self.low, self._to, self.high, self.choose))
        layout = parts.row(self.picker, self.test, given, self.remove)
        layout.setStretchFactor(given, 1)
        self.setLayout(layout)
        self._show_column(first)

    @property
    def _column(self) -> Column:
        return self._subject.column(self.picker.value)

    def _show_column(self, first: Condition | None) -> None:
        column = self._column
        chosen = first.test if first else _TESTS[column.kind][0]
        tests = dict.fromkeys([*_TESTS[column.kind], chosen])
        self.test.offer({test: TESTS[test] for test in tests}, chosen)
        given = (
            [v if isinstance(v, str) else words.number(v) for v in first.values] if first else []
        )
        is_among = self.test.value in _AMONG
        ends = _ends(column) if is_among or not first else [*given, "", ""]
        self.low.setText(ends[0])
        self.high.setText(ends[1])
        ticked = given if is_among else []
        self.values.offer({value: value for value in ticked}, ticked)
        if any(test in _AMONG for test in tests):
            task = Task(lambda _: self._subject.counts(column), self._offer)
            in_background(self, self._subject, task)
        self._show_ticked()
        self._show_test()

    def _offer(self, counts: dict[str, int]) -> None:
        ticked = [match_label(value, counts) or value for value in self.values.ticked()]
        values = dict.fromkeys([*counts, *ticked])
        self.values.offer(
            {each: counted_value(each, counts.get(each, 0)) for each in values}, ticked
        )
        self.values.setFixedHeight(min(10, len(values)) * self.values.sizeHintForRow(0) + 6)

    def _show_ticked(self) -> None:
        said = ", ".join(value or BLANK for value in self.values.ticked())
        self.choose.setText(parts.literal(words.clipped(said, 36)) or "Choose values")
        self.changed.emit()

    def _show_test(self) -> None:
        test = self.test.value
        self.choose.setVisible(test in _AMONG)
        self.low.setVisible(test not in (*_AMONG, *_BLANKS))
        self._to.setVisible(test == "between")
        self.high.setVisible(test == "between")
        self.changed.emit()

    def condition(self) -> Condition:
        column, test = self._column, self.test.value
        if test in _BLANKS:
            return Condition(column.name, test)
        if test in _AMONG:
            ticked = tuple(self.values.ticked())
            if not ticked:
                raise Unfinished(f"Choose values of {words.quoted(column.name)}.")
            return Condition(column.name, test, ticked)
        edits = (self.low, self.high) if test == "between" else (self.low,)
        return Condition(column.name, test, tuple(_value(column, edit.text()) for edit in edits))


def _ends(column: Column) -> list[str]:
    """Round bounds that keep every row."""
    if column.is_coded or column.blank.all():
        return ["", ""]
    least, most = np.nanmin(column.values), np.nanmax(column.values)
    top = np.floor(most) if column.kind == "date" else np.ceil(most)
    return [column.label(np.floor(least)), column.label(top)]


def _value(column: Column, typed: str) -> float | str:
    if not typed.strip():
        raise Unfinished(f"Type a value for {words.quoted(column.name)}.")
    if column.kind == "date" and not re.match(r"\d{4}-\d\d-\d\d", typed.strip()):
        raise InputError("Type a date as year, month and day, such as 2024-01-31.")
    if column.kind != "number":
        return typed.strip()
    try:
        (number,) = parse_cuts(typed)
    except (InputError, ValueError):
        raise InputError(
            f"{words.quoted(typed)} is not a number. Type one without thousands marks."
        ) from None
    return number
