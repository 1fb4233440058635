"""The list of steps: click one to change it, or its cross to remove it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea

from engine.common import words
from engine.data.steps.base import RowEffect, Step
from engine.data.steps.cases import Cases
from engine.data.steps.catalogue import STEP_TYPES
from engine.validation.edits import remove_step
from gui.dialogs.steps.asking import ask_step, edit_step
from gui.session.state import Session
from gui.widgets import parts

_FROM_FILES = ("append", "join", "history")
_WIDTH = 200
_LONGEST_TEXT = 110
_LONGEST_WORD = 20


def _breakable(text: str) -> str:
    """Add places to wrap inside a long name, which would otherwise be cut off."""
    broken = (
        "\u200b".join(word) if len(word) > _LONGEST_WORD else word for word in text.split(" ")
    )
    return " ".join(broken)


class StepRow(QFrame):
    def __init__(self, step: Step, edit: Callable[[], object], remove: Callable[[], object]):
        super().__init__()
        self._edit = edit
        self._remove = remove
        description = step.describe()
        self.setObjectName("step")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        parts.describe(
            self, description, f"{words.clipped(description, 1500)}. Click to change it."
        )
        self.text = parts.label(_breakable(words.shortened(description, _LONGEST_TEXT)), wrap=True)
        self.effect = parts.label(look="muted", wrap=True)
        self.effect.hide()
        for label in (self.text, self.effect):
            label.setMinimumWidth(1)  # No name may widen the list.
        self.cross = parts.button("×", remove, "Remove this step.", "link")
        self.cross.setAccessibleName("Remove this step")
        self.cross.setFixedSize(24, 22)
        layout = parts.row(parts.column(self.text, self.effect, spacing=0), spacing=0)
        layout.setContentsMargins(7, 4, 1, 4)
        layout.setStretch(0, 1)
        layout.addWidget(self.cross, 0, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        ):
            self._edit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._edit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        else:
            super().keyPressEvent(event)


class StepsPanel(parts.Card):
    def __init__(self, session: Session, selected: Callable[[], list[str]] = list) -> None:
        """`selected` gives the columns that a new step's form starts with.

        The panel shows once there is a step, so its owner must give `add` a place.
        """
        super().__init__("Steps", "mending")
        self._session = session
        self._selected = selected
        self._steps: tuple[Step, ...] = ()
        self.rows: list[StepRow] = []
        self.setFixedWidth(_WIDTH)
        note = parts.label("Repeated on new data", "muted")
        self._list = parts.column(spacing=4)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(parts.holder(parts.column(self._list, parts.STRETCH)))
        self._scroll.widget().setAutoFillBackground(False)  # type: ignore[union-attr]
        self._scroll.viewport().setAutoFillBackground(False)
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        self._fill_menu()
        self.add = parts.menu_button(
            "Add a step", self.menu, "A step mends the table here, and never alters your file."
        )
        for widget in (note, self._scroll):
            self.body.addWidget(widget)
        session.changed.connect(self.refresh)

    def _fill_menu(self) -> None:
        """List the steps on this table's cells, then those on other files, then the reshapings."""
        rare = QMenu("Reshape the table", self.menu, toolTipsVisible=True)
        for tag, step_type in STEP_TYPES.items():
            if tag in _FROM_FILES or tag == Cases.tag:
                continue
            is_reshaping = step_type.row_effect in (RowEffect.ADDS, RowEffect.REPLACES)
            self._add_action(rare if is_reshaping else self.menu, tag)
        self.menu.addSeparator()
        for tag in _FROM_FILES:
            self._add_action(self.menu, tag)
        self.menu.addSeparator()
        self._add_action(self.menu, Cases.tag)
        self.menu.addMenu(rare)

    def _add_action(self, menu: QMenu, tag: str) -> None:
        step_type = STEP_TYPES[tag]
        action = menu.addAction(f"{step_type.title}…", partial(self._ask, tag))
        action.setToolTip(step_type.tooltip)

    def _ask(self, tag: str) -> None:
        ask_step(self, self._session, tag, self._selected())

    def refresh(self) -> None:
        session = self._session
        steps = session.plan.selection.steps
        self.add.setEnabled(session.dataset is not None)
        self.setVisible(bool(steps))
        if steps != self._steps:
            self._rebuild(steps)
        if steps and session.checked and session.checked.plan.selection.steps == steps:
            for row, outcome in zip(self.rows, session.checked.problem.outcomes, strict=False):
                row.effect.setText(outcome.effect)
                row.effect.setVisible(not outcome.renames)

    def _rebuild(self, steps: tuple[Step, ...]) -> None:
        same = 0
        while steps[same : same + 1] == self._steps[same : same + 1]:
            same += 1
        for row in self.rows[same:]:
            row.hide()
            row.deleteLater()  # Later: its own cross may be what called this.
        del self.rows[same:]
        for position in range(same, len(steps)):
            edit = partial(edit_step, self, self._session, position)
            self.rows.append(StepRow(steps[position], edit, partial(self._remove, position)))
            self._list.addWidget(self.rows[-1])
        if same == len(self._steps):
            bar = self._scroll.verticalScrollBar()
            QTimer.singleShot(100, self, lambda: bar.setValue(bar.maximum()))
        self._steps = steps

    def _remove(self, position: int) -> None:
        self._session.edit(remove_step(self._session.plan, position))
