"""The form that keeps some rows: conditions built by clicking, or a formula."""

import re
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QScrollArea, QSizePolicy, QWidget, QWidgetAction

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Column, Kind
from engine.data.names import match_label
from engine.data.steps.base import Step
from engine.data.steps.formulas.conditions import TESTS, Condition, Conditions, Test
from engine.data.steps.keep import Keep
from engine.data.target import parse_cuts
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, in_background
from gui.dialogs.steps.formula_form import FormulaEdit
from gui.dialogs.steps.lists import BLANK, TickList, counted_value
from gui.widgets import parts
from gui.worker import Task

_ROWS_IN_VIEW = 5
_BLANKS: tuple[Test, ...] = ("blank", "filled")
_SIZES: tuple[Test, ...] = ("between", ">=", ">", "<=", "<", "=", "<>", *_BLANKS)
_TESTS: dict[Kind, tuple[Test, ...]] = {
    "number": _SIZES,
    "date": _SIZES,
    "category": ("one-of", "none-of", "contains", *_BLANKS),
    "text": ("contains", "=", "<>", *_BLANKS),
}
_BY_ENDS: dict[tuple[bool, bool], Test] = {
    (True, True): "between",
    (True, False): ">=",
    (False, True): "<=",
    (False, False): "filled",
}
_AMONG = ("one-of", "none-of")


class ConditionRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, context: FormContext, name: str, first: Condition | None = None) -> None:
        super().__init__()
        self._context = context
        self.picker = parts.Picker("Column", "", lambda _: self._show_column(None), 14)
        self.picker.offer({each: each for each in context.names()}, context.column(name).name)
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
        return self._context.column(self.picker.value)

    def _show_column(self, first: Condition | None) -> None:
        column = self._column
        chosen = first.test if first else _TESTS[column.kind][0]
        tests = dict.fromkeys([*_TESTS[column.kind], chosen])
        self.test.offer({test: TESTS[test] for test in tests}, chosen)
        values = first.values if first else ()
        given = [value if isinstance(value, str) else words.number(value) for value in values]
        is_among = self.test.value in _AMONG
        ends = ["", ""] if is_among else [*given, "", ""]
        self.low.setText(ends[0])
        self.high.setText(ends[1])
        ticked = given if is_among else []
        self.values.offer({value: value for value in ticked}, ticked)
        if any(test in _AMONG for test in tests):
            task = Task(lambda _: self._context.counts(column), self._offer)
            in_background(self, self._context, task)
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
        text = ", ".join(value or BLANK for value in self.values.ticked())
        self.choose.setText(parts.literal(words.clipped(text, 36)) or "Choose values")
        self.changed.emit()

    def _show_test(self) -> None:
        test = self.test.value
        self.choose.setVisible(test in _AMONG)
        self.low.setVisible(test not in (*_AMONG, *_BLANKS))
        self._to.setVisible(test == "between")
        self.high.setVisible(test == "between")
        for edit, end in zip((self.low, self.high), _ends(self._column), strict=True):
            edit.setPlaceholderText(f"open (now {end})" if end and test == "between" else "")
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
        if test != "between":
            return Condition(column.name, test, (_value(column, self.low.text()),))
        # An end that is left empty is open, so that it shuts out no later data.
        typed = (self.low.text().strip(), self.high.text().strip())
        values = tuple(_value(column, text) for text in typed if text)
        return Condition(column.name, _BY_ENDS[bool(typed[0]), bool(typed[1])], values)


class FilterForm(StepForm[Keep]):
    dialog_size = (720, 520)
    clicking_lead = "Keep the rows that meet"
    writing_lead = "Keep the rows where this holds"
    rows_in_view = _ROWS_IN_VIEW

    def __init__(self, context: FormContext, editing: Keep | None = None) -> None:
        super().__init__(context, editing)
        self.rows: list[ConditionRow] = []
        self.joiner = parts.Picker("Which conditions", "", lambda _: self.changed.emit(), 20)
        self._list = parts.column(spacing=4)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setWidget(parts.holder(parts.column(self._list, parts.STRETCH), "ground"))
        self.formula = FormulaEdit(context.names(), 'AND([age] >= 30, [sex] = "F")')
        self.formula.textChanged.connect(self.changed)
        self.back = parts.button("Back to clicking", self._to_clicks, look="link")
        self._clicked = self._clicking_part()
        self._written = parts.holder(
            parts.column(
                parts.label(self.writing_lead),
                self.formula,
                parts.row(self.back, parts.STRETCH, *self.formula.menus()),
            )
        )
        self.setLayout(parts.column(self._clicked, self._written))
        self._is_written = False
        self._show(Conditions(()))
        if editing:
            self.formula.setPlainText(editing.expression)
            self._use_formula(True)
            self._to_clicks()
        else:
            for name in context.selected[:_ROWS_IN_VIEW] or context.names()[:1]:
                self._add(name)
        self.formula.textChanged.connect(lambda: self.back.setEnabled(self._can_be_clicked()))
        self.back.setEnabled(self._can_be_clicked())

    def _clicking_part(self) -> QWidget:
        top = parts.row(parts.label(self.clicking_lead), self.joiner, parts.STRETCH)
        more = parts.button("Add a condition", self.add_another)
        write = parts.button("Write it as a formula", self._to_formula, look="link")
        return parts.holder(parts.column(top, self._scroll, parts.row(more, parts.STRETCH, write)))

    def _show(self, conditions: Conditions) -> None:
        for row in list(self.rows):
            self._remove(row)
        joiners = {False: "all of these (AND)", True: "any of these (OR)"}
        self.joiner.offer(joiners, conditions.any_suffices)
        for condition in conditions.each:
            self._add(condition.column, condition)
        self._use_formula(False)

    def add_another(self) -> None:
        used = {row.picker.value for row in self.rows}
        names = self.context.names()
        self._add(next((name for name in names if name not in used), names[0]))
        self.rows[-1].picker.setFocus()

    def _add(self, name: str, first: Condition | None = None) -> None:
        row = ConditionRow(self.context, name, first)
        row.changed.connect(self.changed)
        row.removed.connect(lambda: self._remove(row))
        self.rows.append(row)
        self._list.addWidget(row)
        self._rearranged()

    def _remove(self, row: ConditionRow) -> None:
        self.rows.remove(row)
        row.hide()
        row.deleteLater()
        self._rearranged()

    def _rearranged(self) -> None:
        height = max((row.sizeHint().height() for row in self.rows), default=0) + 4
        self._scroll.setFixedHeight(min(len(self.rows), self.rows_in_view) * height)
        self.changed.emit()

    def _use_formula(self, is_written: bool) -> None:
        self._is_written = is_written
        self._clicked.setVisible(not is_written)
        self._written.setVisible(is_written)
        self.changed.emit()

    def _to_formula(self) -> None:
        with suppress(InputError):
            self.formula.setPlainText(self._conditions().expression())
        self._use_formula(True)
        self.formula.setFocus()

    def _typed_conditions(self) -> Conditions | None:
        step = Keep(self.formula.toPlainText())
        if not step.expression.strip():
            return Conditions(())
        all_found = all(self.context.stage.dataset.find(name) for name in step.reads)
        return step.conditions if all_found else None

    def _can_be_clicked(self) -> bool:
        return self._typed_conditions() is not None

    def _to_clicks(self) -> None:
        if conditions := self._typed_conditions():
            self._show(conditions)

    def _conditions(self) -> Conditions:
        if not self.rows:
            raise Unfinished("Add a condition.")
        return Conditions(tuple(row.condition() for row in self.rows), self.joiner.value)

    def start(self) -> None:
        if self._is_written:
            self.formula.setFocus()
        elif self.rows and self.rows[0].low.isVisible():
            self.rows[0].low.setFocus()
            self.rows[0].low.selectAll()

    def point_at(self, position: int | None) -> None:
        self.formula.point_at(position if self._is_written else None)

    def rewrite(self, expression: str) -> None:
        self.formula.setPlainText(expression)
        self._use_formula(True)

    def steps(self) -> tuple[Step, ...]:
        if not self._is_written:
            return (Keep(self._conditions().expression()),)
        if not self.formula.toPlainText().strip():
            raise Unfinished("Write a condition as in Excel, with columns in [square brackets].")
        return (Keep(self.formula.toPlainText()),)


def _ends(column: Column) -> list[str]:
    """Return the column's least and greatest values, to show in the empty boxes."""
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
    is_percent = column.notation.unit == "%"
    try:
        (number,) = parse_cuts(typed.replace("%", "") if is_percent else typed)
    except (InputError, ValueError):
        raise InputError(
            f"{words.quoted(typed)} is not a number. Type one without thousands marks."
        ) from None
    # A formula could take a plain 0.5 for a half.
    return f"{words.number(number)}%" if is_percent and 0 < abs(number) < 1 else number
