"""The one choice that some charts and tables need: a class, a setting, a column or a cell."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.common import words
from engine.common.errors import InputError
from engine.data.target import parse_cuts
from engine.reporting.charts.catalogue import BY_COLUMN, ChartSpec
from engine.reporting.selection import ResultSelection
from gui.session.results import Results
from gui.widgets import parts


class ExhibitOptions(QWidget):
    def __init__(self, results: Results, changed: Callable[[], object]) -> None:
        super().__init__()
        self.chosen: dict[str, Any] = {}  # By the field of ResultSelection that it sets.
        self._field, self._changed = "", changed
        self._name = parts.label()
        self.picker = parts.Picker("Option", "", self._picked, 26)
        self._results = results
        self._banded = ""  # The column of numbers whose subgroups are on show.
        self.bands = QLineEdit(placeholderText="Own bands, such as 40; 65")
        parts.describe(self.bands, "Bands", "Where to cut the numbers. Blank gives quarters.")
        self.bands.setFixedWidth(self.fontMetrics().horizontalAdvance("x" * 28))
        self.bands.editingFinished.connect(self._cut)
        self.setLayout(parts.row(self._name, self.picker, self.bands))

    def _cut(self) -> None:
        if not (self._banded and self.bands.isModified()):
            return
        self.bands.setModified(False)
        results, text = self._results, self.bands.text().strip()
        try:
            edges = parse_cuts(text) if text else ()
        except InputError as error:
            results.session.tasks.refused.emit(str(error))
            return
        results.edit(results.plan.with_bands(self._banded, edges))

    def _offer_bands(self, selection: ResultSelection, column: str) -> None:
        run = selection.analysis.run
        is_number = bool(column) and run.problem.column(column).kind == "number"
        self._banded = column if is_number else ""
        self.bands.setVisible(is_number)
        if not self.bands.isModified():
            self.bands.setText("; ".join(map(words.number, dict(run.plan.bands).get(column, ()))))

    def _picked(self, value: Any) -> None:
        self.chosen[self._field] = value
        self._changed()

    def narrow(self, selection: ResultSelection, exhibit: ChartSpec) -> ResultSelection:
        """Offer this exhibit's choice, and give the focus with what was picked."""
        option = exhibit.option
        values = option.values(selection) if option else {}
        self.setVisible(len(values) > 1 or (option is BY_COLUMN and bool(values)))
        if option is None or not values:
            return selection
        self._field = option.field
        value = self.chosen.get(option.field)
        value = value if value in values else next(iter(values))
        self._name.setText(option.name)
        self.picker.setAccessibleName(option.name)
        self.picker.offer(values, value)
        self._offer_bands(selection, str(value) if option is BY_COLUMN else "")
        return replace(selection, **{option.field: value})  # type: ignore[arg-type]
