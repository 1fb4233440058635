"""Merging classes, and setting some aside."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.common import words
from engine.common.table import table_of
from engine.data.target import original_classes
from engine.validation.edits import merging, one_against_rest
from engine.validation.review import Review
from gui.dialogs.cut import ask_cuts
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tables import TableView, TickModel


class ClassesPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._classes: tuple[str, ...] = ()
        self.model = TickModel(self._tick)
        self.table = TableView("Classes", session.tasks, self.model)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.against = parts.button(
            "Merge all but the selected",
            self._against_rest,
            "Two classes: these, and all the others.",
        )
        self.merge = parts.button("Merge selected", self._merge, "Count these as one class.")
        self.reset = parts.button(
            "Undo all merges", lambda: session.select(replace(session.plan.selection, merges=()))
        )
        self.cut = parts.button(
            "Make classes from ranges…",
            lambda: ask_cuts(self, session, session.plan),
            "Cut the numbers at values that you pick.",
        )
        hint = parts.label(
            "Untick a class to set its rows aside. Select several with Ctrl or Shift.", "muted"
        )
        buttons = parts.row(self.against, self.merge, self.reset, self.cut, parts.STRETCH)
        self.setLayout(parts.column(hint, self.table, buttons, margin=8))

    def show_review(self, reviewed: Review) -> None:
        dataset, selection = reviewed.problem.dataset, reviewed.problem.selection
        original = original_classes(dataset, selection)
        self._classes, merges = original.levels, dict(selection.merges)
        counts = np.bincount(original.values[~original.blank], minlength=len(self._classes))
        self.model.ticked = [name not in selection.dropped for name in self._classes]
        rows = [
            (name, merges.get(name, name), n) for name, n in zip(self._classes, counts, strict=True)
        ]
        self.table.show_table(
            table_of("", ["Class", "Counts as", ("Rows", words.tally)], rows), True
        )
        self.cut.setVisible(dataset.column(selection.target).kind == "number")
        self.reset.setEnabled(bool(merges))
        self._enable()

    def _selected(self) -> tuple[str, ...]:
        return tuple(
            self._classes[self.model.source_row(row)] for row in self.table.selected_rows()
        )

    def _enable(self) -> None:
        count = len(self._selected())
        self.against.setEnabled(0 < count < len(self._classes) > 2)
        self.merge.setEnabled(1 < count < len(self._classes))

    def _tick(self, row: int, used: bool) -> None:
        selection, name = self._session.plan.selection, self._classes[row]
        dropped = tuple(each for each in selection.dropped if each != name) + (name,) * (not used)
        self._session.select(replace(selection, dropped=dropped))

    def _merge(self) -> None:
        self._session.select(merging(self._session.plan.selection, self._selected()))

    def _against_rest(self) -> None:
        self._session.edit(one_against_rest(self._session.plan, self._selected(), self._classes))
