"""Asks what a row is, and what the classes are called."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from engine.common import words
from engine.common.wording import Wording, tidied
from engine.profiling.columns import label_counts
from engine.validation.checked_plan import CheckedPlan
from engine.validation.plan import Plan
from gui.widgets import parts
from gui.widgets.asking import Dialog


class WordingDialog(Dialog):
    """An empty field shows Foldwise's guess, which then follows the other fields."""

    def __init__(self, parent: QWidget, checked: CheckedPlan) -> None:
        super().__init__(parent, "Your own words", "your-file#use-your-own-words")
        self._checked = checked
        said, problem = checked.plan.wording, checked.problem
        self._form = QFormLayout()
        self.singular = self._field("Each row is a", said.singular)
        self.plural = self._field("Several are", said.plural)
        target = words.clipped(problem.selection.target, 24)
        self.classes = {
            name: self._field(
                f"Those with {target} = {words.clipped(name, 24)} are",
                dict(said.classes).get(name, ""),
            )
            for name in problem.classes
        }
        self.labels = QCheckBox("Call each column by its &label, where it has one")
        self.labels.setChecked(checked.plan.use_labels)
        self.example = parts.label(look="good", wrap=True)
        fields = parts.Scroller(parts.holder(self._form, "ground"))
        fields.setFixedHeight(min(self._form.sizeHint().height(), 400))
        fields.setMinimumWidth(self._form.sizeHint().width() + 20)
        lead = "Every sentence, chart, report and slide uses these words. Grey ones are guesses."
        self.arrange(parts.label(lead, wrap=True), fields, self.labels, self.example, accept="OK")
        self.labels.setVisible(bool(label_counts(problem.dataset)))
        self.labels.toggled.connect(self._follow)
        for field in (self.singular, self.plural, *self.classes.values()):
            field.textChanged.connect(self._follow)
        self._follow()

    def _field(self, name: str, text: str) -> QLineEdit:
        field = QLineEdit(text)
        field.setAccessibleName(name)
        field.setMinimumWidth(44 * self.fontMetrics().horizontalAdvance("n"))
        self._form.addRow(parts.label(name), field)
        return field

    def applied_to(self, plan: Plan) -> Plan:
        said = Wording(tidied(self.singular.text()), tidied(self.plural.text()))
        for name, field in self.classes.items():
            said = said.with_class(name, field.text())
        return replace(plan, wording=said, use_labels=self.labels.isChecked())

    def _follow(self) -> None:
        plan, problem = self.applied_to(self._checked.plan), self._checked.problem
        wording = plan.wording_for(problem)
        self.singular.setPlaceholderText(wording.singular or "row (or customer, patient…)")
        self.plural.setPlaceholderText(wording.rows)
        for name, field in self.classes.items():
            field.setPlaceholderText(wording.members(name))
        name = plan.positive if plan.positive in problem.classes else problem.classes[0]
        count = problem.counts[problem.classes.index(name)]
        self.example.setText(
            f"For example: “Among {wording.counted_cases(len(problem))} there are {count:,} "
            f"{wording.members(name)}.” On a chart they are “{wording.label(name)}”."
        )
