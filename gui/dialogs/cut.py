"""Offers to cut a continuous target into classes."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.target import original_classes, parse_cuts, suggested_cut
from engine.validation.edits import with_kind
from engine.validation.plan import Plan
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.dialog import Dialog


class CutDialog(Dialog):
    def __init__(self, parent: QWidget, dataset: Dataset, plan: Plan, why: str) -> None:
        super().__init__(parent, "Cut into classes", "data", (520, 200))
        self._dataset, self.plan = dataset, plan
        column = dataset.column(plan.selection.target)
        cuts = plan.selection.cuts or (suggested_cut(column),)
        self.values = QLineEdit("; ".join(map(words.number, cuts)))
        parts.describe(
            self.values, "Cut at", "One value makes two classes. Put a semicolon between several."
        )
        self.values.textChanged.connect(self._preview)
        self.outcome = parts.label(look="good", wrap=True)
        span = (
            f"It runs from {words.brief(np.nanmin(column.values))} to "
            f"{words.brief(np.nanmax(column.values))}."
        )
        as_they_are = parts.button(
            "These numbers are classes", self._keep, "Take each number as a class of its own."
        )
        self.arrange(
            parts.label(f"{why} {span}".strip(), wrap=True),
            parts.row(
                parts.label("Cut at"), self.values, parts.label("for example  10; 20", "muted")
            ),
            self.outcome,
            accept="Cut",
            extra=(as_they_are,),
        )
        self._preview()

    def _preview(self) -> None:
        try:
            selection = replace(
                self.plan.selection, cuts=parse_cuts(self.values.text()), merges=(), dropped=()
            )
        except InputError as error:
            text, usable = str(error), False
        else:
            self.plan = replace(self.plan, selection=selection)
            classes = original_classes(self._dataset, selection)
            counts = np.bincount(classes.values[~classes.blank], minlength=len(classes.levels))
            text = "\n".join(
                f"{n}: {words.counted(c, 'row')}"
                for n, c in zip(classes.levels, counts, strict=True)
            )
            usable = bool(np.count_nonzero(counts) > 1)
        self.outcome.setText(text)
        parts.set_look(self.outcome, "good" if usable else "caution")
        self.accept_button.setEnabled(usable)

    def _keep(self) -> None:
        selection = replace(self.plan.selection, cuts=(), merges=(), dropped=())
        self.plan = replace(
            self.plan, selection=with_kind(selection, [selection.target], "category")
        )
        self.accept()


def ask_cuts(parent: QWidget, session: Session, plan: Plan, why: str = "") -> None:
    if session.dataset:
        dialog = CutDialog(parent, session.dataset, plan, why)
        dialog.ask(lambda: session.edit(dialog.plan))
