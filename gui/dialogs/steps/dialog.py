"""A form over a live preview of what its step would do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.common import words
from engine.common.errors import InputError
from engine.common.table import Table
from engine.data.steps.base import Step
from engine.data.steps.formula import BlanksInDoubt
from engine.data.steps.formulas.tree import FormulaError
from engine.data.steps.sequence import StepError
from engine.profiling.step_preview import Preview, preview
from engine.validation.edits import add_step, replace_step
from engine.validation.plan import Plan
from gui.dialogs.steps.form import StepForm, Unfinished, card
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.tables import TableView
from gui.worker import Task

_PREVIEW = "step-preview"
_PAUSE_MS = 150
_LONGEST_MESSAGE = 420


@dataclass(frozen=True)
class StepPosition:
    """Where in a plan the form's steps go."""

    plan: Plan
    position: int
    replaces: bool = False

    def filled(self, steps: tuple[Step, ...]) -> Plan:
        plan = self.plan
        for position, step in enumerate(steps, self.position):
            if self.replaces and position == self.position:
                plan = replace_step(plan, position, step)
            else:
                plan = add_step(plan, step, position)
        return plan


class StepDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        form: StepForm[Any],
        place: StepPosition,
        extra: tuple[parts.Item, ...] = (),
    ) -> None:
        super().__init__(parent, title, "steps", form.dialog_size)
        self.form = form
        self._place = place
        self._session = form.context.session
        self._plan: Plan | None = None  # Once the preview has shown that it works.
        self._is_accepting = False
        self.outcome = parts.Notice("What this step does")
        self.question = parts.Notice("What a blank means")
        self.question.say("")
        self.remarks = parts.label(look="muted", wrap=True)
        self.remarks.hide()
        self._not_known: tuple[str, ...] = ()  # Columns whose blanks the user says are that.
        self.table = TableView("Preview", self._session.tasks)
        self.table.setMinimumHeight(110)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        table = card(self.table)
        accept = "Change the step" if place.replaces else "Add the step"
        self.arrange(
            form, self.outcome, self.question, self.remarks, table, accept=accept, extra=extra
        )
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.setStretchFactor(form, form.stretch)
        layout.setStretchFactor(table, 2)
        form.changed.connect(self._changed)
        self._preview()

    @property
    def is_settled(self) -> bool:
        return not self._pause.isActive() and not self._session.tasks.busy(_PREVIEW)

    def _changed(self) -> None:
        self._plan = None
        self._is_accepting = False
        self._session.tasks.drop(_PREVIEW)
        self.accept_button.setEnabled(True)  # Pressed early, it waits for the preview.
        self._pause.start()

    def _preview(self) -> None:
        source, start = self._session.dataset, self._place.position
        assert source is not None
        try:
            steps = self.form.steps()
            plan = self._place.filled(steps)
        except InputError as error:
            self._refused(error, 0)
            return
        task = Task(
            lambda _: preview(source, plan.selection, start, len(steps)),
            lambda shown: self._show(plan, shown),
            failed=lambda error: self._refused(error, len(steps)),
        )
        self._session.tasks.start(_PREVIEW, task)

    def _show(self, plan: Plan, shown: Preview) -> None:
        self._plan = plan
        warnings = words.clipped("".join(f" {each}" for each in shown.warnings), _LONGEST_MESSAGE)
        self.outcome.say(warnings, "caution" if warnings else "good", lead=shown.effect)
        self._explain(shown.remarks, shown.blanks)
        self.table.show_table(shown.table)
        self.form.point_at(None)
        self.accept_button.setEnabled(True)
        if self._is_accepting:
            self.accept()

    def _explain(self, remarks: tuple[str, ...], blanks: BlanksInDoubt | None) -> None:
        """Tell how a formula was read, and ask what its blanks mean."""
        if blanks and blanks.counted and blanks.columns != self._not_known:
            self._ask(blanks, remarks)
        else:
            self.question.say("")
            if blanks:
                remarks = (*remarks, f"{_lacking(blanks)} A blank is taken as not known.")
        self.remarks.setText(" ".join(remarks))
        self.remarks.setVisible(bool(remarks))

    def _ask(self, blanks: BlanksInDoubt, remarks: tuple[str, ...]) -> None:
        def keep() -> None:
            self._not_known = blanks.columns
            self._explain(remarks, blanks)

        answers: dict[str, Callable[[], object]] = {
            "Not known: give no answer": keep,
            "None or 0, as in a spreadsheet": lambda: self.form.rewrite(blanks.counted),
        }
        self.question.say(" What does a blank mean?", "caution", answers, _lacking(blanks))

    def _refused(self, error: InputError, count: int) -> None:
        if isinstance(error, StepError) and 0 <= error.position - self._place.position < count:
            error = error.cause
        self.form.point_at(error.position if isinstance(error, FormulaError) else None)
        look = "good" if isinstance(error, Unfinished) else "caution"
        self.outcome.say(words.clipped(str(error), _LONGEST_MESSAGE), look)
        self._explain((), None)
        self.table.show_table(Table("", ()))
        self.accept_button.setEnabled(False)
        self._is_accepting = False

    def accept(self) -> None:
        if self._plan is None:
            self._is_accepting = True
            return
        self.finish(self._plan)

    def finish(self, plan: Plan) -> None:
        super().accept()
        self._session.edit(plan)

    def done(self, result: int) -> None:
        self._pause.stop()
        self._session.tasks.drop(_PREVIEW)
        super().done(result)


def _lacking(blanks: BlanksInDoubt) -> str:
    rows = words.counted(blanks.rows, "row has", "rows have")
    return f"{rows} no answer, for a blank in {words.named(blanks.columns, 3)}."
