"""The form that adds a column by a formula."""

from engine.data.names import tidy
from engine.data.steps.base import Step
from engine.data.steps.formula import Formula
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, labelled
from gui.dialogs.steps.formula_edit import FormulaEdit
from gui.widgets import parts


class FormulaForm(StepForm[Formula]):
    dialog_size = (680, 500)

    def __init__(self, subject: FormContext, editing: Formula | None = None) -> None:
        super().__init__(subject, editing)
        self.name = self.line("Name of the new column", hint=self._spare_name())
        self.formula = FormulaEdit(subject.names(), "[weight] / ([height] / 100) ^ 2")
        if editing:
            self.name.setText(editing.name)
            self.formula.setPlainText(editing.expression)
        self.formula.textChanged.connect(self.changed)
        hint = parts.label("Type [ to choose a column.", "muted")
        helps = parts.row(hint, parts.STRETCH, *self.formula.menus())
        fields = labelled(("New column", self.name), ("Formula", parts.column(self.formula, helps)))
        self.setLayout(parts.column(fields))

    def _spare_name(self) -> str:
        number = 1
        while self.subject.stage.dataset.find(f"Formula {number}"):
            number += 1
        return f"Formula {number}"

    def start(self) -> None:
        (self.formula if self.editing else self.name).setFocus()

    def point_at(self, position: int | None) -> None:
        self.formula.point_at(position)

    def steps(self) -> tuple[Step, ...]:
        expression = self.formula.toPlainText()
        if not expression.strip():
            raise Unfinished("Write it as in Excel, with each column's name in [square brackets].")
        return (Formula(expression, name=tidy(self.name.text()) or self._spare_name()),)
