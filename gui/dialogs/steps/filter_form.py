"""The form that keeps some rows: conditions built by clicking, or a formula."""

from contextlib import suppress

from PySide6.QtWidgets import QScrollArea, QWidget

from engine.common.errors import InputError
from engine.data.steps.base import Step
from engine.data.steps.formulas.conditions import Condition, Conditions
from engine.data.steps.keep import Keep
from gui.dialogs.steps.condition_row import ConditionRow
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished
from gui.dialogs.steps.formula_edit import FormulaEdit
from gui.widgets import parts

_ROWS_IN_VIEW = 5


class FilterForm(StepForm[Keep]):
    dialog_size = (720, 520)

    def __init__(self, subject: FormContext, editing: Keep | None = None) -> None:
        super().__init__(subject, editing)
        self.rows: list[ConditionRow] = []
        self.joiner = parts.Picker("Which conditions", "", lambda _: self.changed.emit(), 20)
        self._list = parts.column(spacing=4)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setWidget(parts.holder(parts.column(self._list, parts.STRETCH), "ground"))
        self.formula = FormulaEdit(subject.names(), 'AND([age] >= 30, [sex] = "F")')
        self.formula.textChanged.connect(self.changed)
        self.back = parts.button("Back to clicking", self._to_clicks, look="link")
        self._clicked = self._clicking_part()
        self._written = parts.holder(
            parts.column(
                parts.label("Keep the rows where this holds"),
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
            for name in subject.selected[:_ROWS_IN_VIEW] or subject.names()[:1]:
                self._add(name)
        self.formula.textChanged.connect(lambda: self.back.setEnabled(self._can_be_clicked()))
        self.back.setEnabled(self._can_be_clicked())

    def _clicking_part(self) -> QWidget:
        top = parts.row(parts.label("Keep the rows that meet"), self.joiner, parts.STRETCH)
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
        names = self.subject.names()
        self._add(next((name for name in names if name not in used), names[0]))
        self.rows[-1].picker.setFocus()

    def _add(self, name: str, first: Condition | None = None) -> None:
        row = ConditionRow(self.subject, name, first)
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
        self._scroll.setFixedHeight(min(len(self.rows), _ROWS_IN_VIEW) * height)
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
        known = all(self.subject.stage.dataset.find(name) for name in step.reads)
        return step.conditions if known else None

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

    def steps(self) -> tuple[Step, ...]:
        if not self._is_written:
            return (Keep(self._conditions().expression()),)
        if not self.formula.toPlainText().strip():
            raise Unfinished("Write a condition as in Excel, with columns in [square brackets].")
        return (Keep(self.formula.toPlainText()),)
