"""The form that makes cases of a log. It reads as a sentence."""

import re
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from engine.data.checks.log_shape import key_columns, log_shape, time_columns
from engine.data.logs.parts import row_noun
from engine.data.names import tidy
from engine.data.steps.base import Step
from engine.data.steps.cases import AGAIN, USUAL_DAYS, Cases
from engine.data.steps.keep import Keep
from engine.data.steps.lineage import follow_renames
from engine.profiling.cases import answer_name
from engine.profiling.step_preview import Preview
from engine.validation.plan import Plan
from gui.dialogs.steps.filter_form import FilterForm
from gui.dialogs.steps.form import FormContext, StepForm, Unfinished, card
from gui.dialogs.steps.timeline import TimelinePicture
from gui.widgets import parts

_MOST_DAYS = 36_500
_BETWEEN_CUT_OFFS = r";|,\s*(?=\d{4}-)"  # Any other comma may be part of a date.


class CountingForm(FilterForm):
    clicking_lead = "Count the rows that meet"
    writing_lead = "Count the rows where this holds"
    rows_in_view = 2


class CasesForm(StepForm[Cases]):
    dialog_size = (860, 660)
    help_page = "order-log"
    adding = "Continue"

    def __init__(self, context: FormContext, editing: Cases | None = None) -> None:
        super().__init__(context, editing)
        first = editing or _first_guess(context)
        self.key = self._picker("Whose each row is", first.column)
        self.time = self._picker("When each row happened", first.time)
        self.answer = parts.Picker(
            "Answer to detect",
            "The list is ranked by its chance.",
            lambda _: self.changed.emit(),
            13,
        )
        self.days = parts.spin(
            "Days to look ahead",
            "How long after a cut-off the outcome is watched for.",
            (min(first.ahead, 1), _MOST_DAYS),
            lambda _: self.changed.emit(),
        )
        parts.show_value(self.days, first.ahead)
        self.days.setKeyboardTracking(True)
        self.noun = self.line("Word for a row", first.noun, "row")
        self.noun.setMaxLength(30)
        self.noun.setFixedWidth(110)
        self.cut_offs = self.line("Cut-offs", "; ".join(first.as_of), "Chosen for you")
        self.cut_offs.setToolTip("To choose your own, type them with a semicolon between them.")
        self.narrow = QCheckBox("Count only some rows as the outcome")
        others = [name for name in context.names() if name not in first.reads]
        self.condition = CountingForm(
            replace(context, selected=tuple(others[:1])),
            Keep(first.counting) if first.counting else None,
        )
        self.narrow.setChecked(bool(first.counting))
        self.condition.setVisible(bool(first.counting))
        self.picture = TimelinePicture()
        self._first_answer = "no" if editing and context.session.plan.positive == "no" else "yes"
        self._name_answers()
        self._arrange()
        self.noun.textChanged.connect(self._name_answers)
        self.narrow.toggled.connect(self._show_condition)
        self.condition.changed.connect(self.changed)

    def _picker(self, meaning: str, name: str) -> parts.Picker:
        made = parts.Picker(meaning, meaning, lambda _: self.changed.emit(), 12)
        column = self.context.stage.dataset.find(name)
        made.offer({each: each for each in self.context.names()}, column and column.name)
        return made

    def _arrange(self) -> None:
        sentence = parts.row(
            parts.label("For each", "heading"),
            self.key,
            parts.label("predict whether there is", "heading"),
            self.answer,
            parts.label("in the next", "heading"),
            self.days,
            parts.label("days", "heading"),
            parts.STRETCH,
        )
        details = parts.row(
            parts.label("Each row is one"),
            self.noun,
            parts.label("dated by"),
            self.time,
            parts.label("  Cut-offs"),
            self.cut_offs,
        )
        picture = card(parts.holder(parts.column(self.picture, margin=2)))
        self.setLayout(parts.column(sentence, details, self.narrow, self.condition, picture))

    @property
    def _noun(self) -> str:
        return tidy(self.noun.text()) or "row"

    def _name_answers(self) -> None:
        step = Cases("", "", counting="TRUE" if self.narrow.isChecked() else "", noun=self._noun)
        names = {answer: answer_name(step, answer) for answer in ("yes", "no")}
        self.answer.offer(names, self.answer.value or self._first_answer)

    def _show_condition(self, is_shown: bool) -> None:
        self.condition.setVisible(is_shown)
        self._name_answers()
        if is_shown:
            self.condition.start()
        self.changed.emit()

    def steps(self) -> tuple[Step, ...]:
        if self.key.value is None or self.time.value is None:
            raise Unfinished("Choose the column that says whose each row is, and that of its date.")
        counting = ""
        if self.narrow.isChecked():
            (keep,) = self.condition.steps()
            assert isinstance(keep, Keep)
            counting = keep.expression
        as_of = tuple(filter(None, map(tidy, re.split(_BETWEEN_CUT_OFFS, self.cut_offs.text()))))
        key, time = self.key.value, self.time.value
        return (Cases(key, time, as_of, self.days.value(), counting, self._noun),)

    def with_choices(self, plan: Plan) -> Plan:
        """Leave the class alone unless it was chosen here, since later steps may rename it."""
        if self.editing and self.answer.value == self._first_answer:
            return plan
        is_target = self.editing is None or self._is_target(plan)
        return plan.with_positive(self.answer.value) if is_target else plan

    def _is_target(self, plan: Plan) -> bool:
        later = plan.selection.steps[len(self.context.stage.outcomes) + 1 :]
        return plan.selection.target == follow_renames(AGAIN, later)[-1]

    def show_preview(self, shown: Preview | None) -> None:
        counts = shown.cases if shown else None
        self.picture.show_counts(counts, self.answer.value)
        if counts:
            example = counts.timeline.name(counts.cut_offs[-1].day).removeprefix("day ")
            self.cut_offs.setPlaceholderText(f"Chosen for you, or type: {example}; …")

    def point_at(self, position: int | None) -> None:
        self.condition.point_at(position)


def _first_guess(context: FormContext) -> Cases:
    dataset = context.stage.dataset
    noun = row_noun(dataset)
    if shape := log_shape(dataset):
        return Cases(shape.key, shape.time, ahead=shape.ahead, noun=noun)
    key, time = (
        columns[0].name if columns else ""
        for columns in (key_columns(dataset), time_columns(dataset))
    )
    return Cases(key, time, ahead=USUAL_DAYS, noun=noun)
