"""What every step's form is given, and what it must answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLayout, QLineEdit, QWidget

from engine.common.errors import InputError
from engine.data.dataset import Column, Kind
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import Step
from engine.data.steps.stage import Stage
from engine.profiling.step_preview import Preview, value_counts
from engine.validation.plan import Plan
from gui.session.state import Session
from gui.widgets import parts
from gui.worker import Task

MOST_LISTED = 2000  # Columns in a list.
S = TypeVar("S", bound=Step)


class Unfinished(InputError):
    """The form is not filled in yet. The message says what to do next, and is no complaint."""


@dataclass(frozen=True)
class FormContext:
    session: Session
    stage: Stage  # The table as it is just before this step.
    columns: tuple[Column, ...]  # Its columns, in the kinds that the user chose.
    selected: tuple[str, ...] = ()
    table: Attachment | None = None  # Another file that the user has chosen already.

    def column(self, name: str) -> Column:
        return self.columns[self.stage.names.index(self.stage.column(name).name)]

    def counts(self, column: Column) -> dict[str, int]:
        """Count the column's values. Call this in the background: there may be a million."""
        return value_counts(column, np.flatnonzero(self.stage.kept))

    def names(self, *kinds: Kind) -> list[str]:
        return [column.name for column in self.columns if not kinds or column.kind in kinds]

    def first_of(self, names: list[str]) -> str | None:
        return next((name for name in self.selected if name in names), next(iter(names), None))


class StepForm(QWidget, Generic[S]):
    """The form that makes or changes steps of type S."""

    changed = Signal()
    dialog_size: tuple[int, int]
    help_page = "reference/steps"
    adding = "Add the step"  # On the button.
    stretch = 0  # Its share of spare height, where the preview's is 2.

    def __init__(self, context: FormContext, editing: S | None = None) -> None:
        super().__init__()
        self.context = context
        self.editing = editing  # The step to change, if this is not a new one.

    def steps(self) -> tuple[Step, ...]:
        """Return the steps that the form describes, or raise InputError."""
        raise NotImplementedError

    def builder(self) -> Callable[[], tuple[Step, ...]]:
        """Return a function that makes the steps in the background, and so reads no widget."""
        steps = self.steps()
        return lambda: steps

    def with_choices(self, plan: Plan) -> Plan:
        """Return the plan, which has the form's steps, with whatever else the form chooses."""
        return plan

    def show_preview(self, shown: Preview | None) -> None:
        """Show more of what the steps would do. None means that they were refused."""

    def alternatives(self) -> dict[str, Callable[[QWidget], object]]:
        """Return other forms to offer after a refusal, each opened over the given parent."""
        return {}

    def start(self) -> None:
        """Take the focus, or start any work, once the form is on show."""

    def point_at(self, position: int | None) -> None:
        """Mark the place of a mistake in the form's formula, if it has one."""

    def rewrite(self, expression: str) -> None:
        """Put this in place of the form's formula, if it has one."""

    def line(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        made = QLineEdit(text)
        made.setAccessibleName(name)
        made.setPlaceholderText(hint)
        made.textChanged.connect(self.changed)
        return made

    def column_picker(self, names: list[str], picked: Callable[[str], object]) -> parts.Picker:
        made = parts.Picker("Column", "", picked, 22)
        made.offer({name: name for name in names}, self.context.first_of(names))
        return made


def in_background(owner: QWidget, context: FormContext, task: Task) -> None:
    """Start a task that a newer one of the same widget supersedes, and that ends with it."""
    tasks, lane = context.session.tasks, f"values-{id(owner)}"
    if not owner.property("has lane"):
        owner.setProperty("has lane", True)
        owner.destroyed.connect(lambda _=None: tasks.forget(lane))
    tasks.start(lane, task)


def card(widget: QWidget) -> QWidget:
    return parts.holder(parts.column(widget, margin=4), "card")


def labelled(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows:
        layout.addRow(parts.label(name), field)
    return layout
