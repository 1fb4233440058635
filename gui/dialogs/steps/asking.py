"""Opens the form of a step. The forms load on first use, so that the window can start without."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from engine.data.kinds import as_kind
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import Step
from engine.data.steps.catalogue import STEP_TYPES
from engine.data.steps.sequence import stage_before
from engine.validation.edits import position_for, with_kind
from engine.validation.plan import Plan
from gui.session.state import Session
from gui.widgets import parts
from gui.worker import Task

if TYPE_CHECKING:
    from gui.dialogs.steps.form import FormContext

_OPENING = "step-form"


def ask_step(
    parent: QWidget,
    session: Session,
    tag: str,
    columns: Sequence[str] = (),
    table: Attachment | None = None,
) -> None:
    """Open the form of a new step, on the columns and the file that the user has chosen."""
    step_type = STEP_TYPES[tag]
    position = position_for(session.plan.selection.steps, step_type)
    _open(parent, session, session.plan, position, step_type, tuple(columns), None, table)


def offer_step(parent: QWidget, session: Session, step: Step) -> None:
    """Open the form of a step that a finding suggests."""
    ask_step(parent, session, step.tag, step.reads)


def edit_step(parent: QWidget, session: Session, position: int) -> None:
    step = session.plan.selection.steps[position]
    _open(parent, session, session.plan, position, type(step), step.reads, step)


def ask_cuts(parent: QWidget, session: Session, plan: Plan, why: str) -> None:
    """Offer to cut a plan's target, which is a continuous measure, into classes."""

    def show(context: "FormContext") -> None:
        from engine.data.checks.follow_up import follow_up_pair
        from gui.dialogs.steps.column_forms import CutForm
        from gui.dialogs.steps.dialog import StepDialog, StepPosition

        def keep() -> None:
            chosen = plan.selection
            dialog.finish(replace(plan, selection=with_kind(chosen, [chosen.target], "category")))

        def follow(step: Step) -> None:
            dialog.reject()
            _open(parent, session, plan, place.position, type(step), step.reads, None)

        as_they_are = parts.button(
            "These numbers are classes", keep, "Take each number as a class of its own."
        )
        form, place = CutForm(context, why=why), StepPosition(plan, len(plan.selection.steps))
        others = [as_they_are]
        pair = follow_up_pair(context.stage.dataset)
        if pair and pair.time == plan.selection.target:
            others.append(parts.button("It is follow-up…", lambda: follow(pair), pair.tooltip))
        dialog = StepDialog(parent, "Cut into classes", form, place, tuple(others))
        dialog.open()
        form.start()

    _prepare(parent, session, plan, len(plan.selection.steps), (plan.selection.target,), show)


def _open(
    parent: QWidget,
    session: Session,
    plan: Plan,
    position: int,
    step_type: type[Step],
    selected: tuple[str, ...],
    editing: Step | None,
    table: Attachment | None = None,
) -> None:
    def show(context: "FormContext") -> None:
        from gui.dialogs.steps.catalogue import FORMS
        from gui.dialogs.steps.dialog import StepDialog, StepPosition

        form = FORMS[step_type](replace(context, table=table), editing)
        place = StepPosition(plan, position, replaces=editing is not None)
        StepDialog(parent, step_type.title, form, place).open()
        form.start()

    _prepare(parent, session, plan, position, selected, show)


def _prepare(
    parent: QWidget,
    session: Session,
    plan: Plan,
    position: int,
    selected: tuple[str, ...],
    show: Callable[["FormContext"], None],
) -> None:
    source, chosen = session.dataset, plan.selection
    if source is None:
        return

    def work(_: object) -> "FormContext":
        import gui.dialogs.steps.catalogue  # noqa: F401  (slow, so not on the GUI thread)
        from gui.dialogs.steps.form import FormContext

        stage = stage_before(source, chosen.steps, position, chosen.kinds)
        wanted = dict(chosen.kinds)
        columns = tuple(
            as_kind(column, wanted.get(column.name, column.kind), stage.dataset)
            for column in stage.dataset.columns
        )
        names = tuple(each.name for each in map(stage.dataset.find, selected) if each)
        return FormContext(session, stage, columns, names)

    def done(context: "FormContext") -> None:
        if isValid(parent) and session.dataset is source:
            show(context)

    session.tasks.start(_OPENING, Task(work, done))
