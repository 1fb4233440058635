"""Opens the form of a step. The forms load on first use, so that the window can start without."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from engine.data.kinds import as_kind
from engine.data.steps import kinds
from engine.data.steps.sequence import stage_before
from engine.validation.edits import with_kind
from engine.validation.plan import Plan
from engine.validation.step_edits import place_for
from gui.session.state import Session
from gui.widgets import parts
from gui.worker import Task

if TYPE_CHECKING:
    from gui.dialogs.steps.form import FormContext

_OPENING = "step-form"


@dataclass(frozen=True)
class StepMenuItem:
    step: type[kinds.Step]
    title: str
    meaning: str
    size: tuple[int, int]


OFFERS = {
    "rename": StepMenuItem(
        kinds.Rename, "Rename columns", "Give columns better names.", (680, 620)
    ),
    "blank": StepMenuItem(
        kinds.Blank, "Mark values as blank", "Such as 999 for “refused”.", (680, 600)
    ),
    "recode": StepMenuItem(
        kinds.Recode, "Merge or label values", "Mend spellings, or name codes.", (680, 620)
    ),
    "cut": StepMenuItem(kinds.Cut, "Cut into bands", "Turn a number into ranges.", (560, 400)),
    "formula": StepMenuItem(kinds.Formula, "Add a formula", "Work a new column out.", (680, 500)),
    "where": StepMenuItem(
        kinds.Keep, "Keep rows", "Use only rows that meet conditions.", (720, 520)
    ),
    "append": StepMenuItem(
        kinds.Append, "Append a file", "More rows of the same columns.", (680, 460)
    ),
    "join": StepMenuItem(
        kinds.Join, "Join a file", "More columns, looked up by a key.", (680, 560)
    ),
    "transpose": StepMenuItem(
        kinds.Transpose, "Turn the table", "When cases are columns.", (680, 440)
    ),
}


def ask_step(parent: QWidget, session: Session, key: str, columns: Sequence[str] = ()) -> None:
    """`key` is one of OFFERS, and `columns` are those that the user has selected."""
    offer = OFFERS[key]
    position = place_for(session.plan.selection.steps, offer.step)
    _open(parent, session, session.plan, position, offer, tuple(columns), None)


def edit_step(parent: QWidget, session: Session, position: int) -> None:
    step = session.plan.selection.steps[position]
    offer = next(each for each in OFFERS.values() if each.step is type(step))
    _open(parent, session, session.plan, position, offer, step.reads, step)


def ask_cuts(parent: QWidget, session: Session, plan: Plan, why: str) -> None:
    """For a plan whose target is a continuous measure."""

    def show(subject: "FormContext") -> None:
        from gui.dialogs.steps.column_forms import CutForm
        from gui.dialogs.steps.dialog import StepDialog, StepPosition

        def keep() -> None:
            chosen = plan.selection
            dialog.finish(replace(plan, selection=with_kind(chosen, [chosen.target], "category")))

        as_they_are = parts.button(
            "These numbers are classes", keep, "Take each number as a class of its own."
        )
        form, place = CutForm(subject, why), StepPosition(plan, len(plan.selection.steps))
        dialog = StepDialog(parent, "Cut into classes", form, place, (560, 400), (as_they_are,))
        dialog.open()
        form.start()

    _prepare(parent, session, plan, len(plan.selection.steps), (plan.selection.target,), show)


def _open(
    parent: QWidget,
    session: Session,
    plan: Plan,
    position: int,
    offer: StepMenuItem,
    selected: tuple[str, ...],
    editing: kinds.Step | None,
) -> None:
    def show(subject: "FormContext") -> None:
        from gui.dialogs.steps.catalogue import FORMS
        from gui.dialogs.steps.dialog import StepDialog, StepPosition

        form = FORMS[offer.step](replace(subject, editing=editing))
        place = StepPosition(plan, position, replaces=editing is not None)
        StepDialog(parent, offer.title, form, place, offer.size).open()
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

    def done(subject: "FormContext") -> None:
        if isValid(parent) and session.dataset is source:
            show(subject)

    session.tasks.start(_OPENING, Task(work, done))
