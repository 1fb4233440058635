"""A form over a live preview of what its step would do."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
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
        super().__init__(parent, title, form.help_page, form.dialog_size)
        self.form = form
        self._parent = parent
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
        accept = "Change the step" if place.replaces else form.adding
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
        source, place = self._session.dataset, self._place
        assert source is not None
        try:
            build = self.form.builder()
        except InputError as error:
            self._refused(error)
            return

        def work(_: object) -> tuple[Plan, Preview]:
            steps = build()
            plan = place.filled(steps)
            try:
                return plan, preview(source, plan.selection, place.position, len(steps))
            except StepError as error:
                is_own = 0 <= error.position - place.position < len(steps)
                raise (error.cause if is_own else error) from None

        task = Task(work, lambda answer: self._show(*answer), failed=self._refused)
        self._session.tasks.start(_PREVIEW, task)

    def _show(self, plan: Plan, shown: Preview) -> None:
        self._plan = self.form.with_choices(plan)
        self.form.show_preview(shown)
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

    def _refused(self, error: InputError) -> None:
        self.form.show_preview(None)
        self.form.point_at(error.position if isinstance(error, FormulaError) else None)
        look = "good" if isinstance(error, Unfinished) else "caution"
        others = {} if isinstance(error, Unfinished) else self.form.alternatives()
        links: dict[str, Callable[[], object]] = {
            name: partial(self._give_way, open_other) for name, open_other in others.items()
        }
        self.outcome.say(words.clipped(str(error), _LONGEST_MESSAGE), look, links)
        self._explain((), None)
        self.table.show_table(Table("", ()))
        self.accept_button.setEnabled(False)
        self._is_accepting = False

    def _give_way(self, open_other: Callable[[QWidget], object]) -> None:
        self.reject()
        open_other(self._parent)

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
