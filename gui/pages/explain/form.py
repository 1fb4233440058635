"""A field for each of a case's columns, with a warning under any whose value is strange."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from engine.common import words
from engine.inspection.case import Case
from gui.widgets import parts
from gui.widgets.scroller import Scroller

_MOST_FIELDS = 40
_NAME_WIDTH = 150
CaseField = QLineEdit | parts.Picker


class CaseForm(QWidget):
    def __init__(self, typed: Callable[[int, str], object]) -> None:
        super().__init__()
        self._typed = typed
        self._case: Case | None = None
        self._order: list[int] = []
        self._laid_out: object = None
        self.fields: dict[int, CaseField] = {}  # By the column's position.
        self.remarks: dict[int, QLabel] = {}
        self.search = parts.search_box("Find a column", self._fill)
        self._more = parts.label(look="muted", wrap=True)
        self._scroller = Scroller(QWidget())
        self._scroller.setStyleSheet("QScrollArea, #fields { background: transparent; }")
        self._scroller.viewport().setAutoFillBackground(False)
        self.setLayout(parts.column(self.search, self._scroller, self._more, spacing=4))

    def show_case(self, case: Case, order: Sequence[int], typing_in: int | None = None) -> None:
        """The field that the user is typing in keeps its own text."""
        self._case = case
        is_in_use = typing_in is not None or any(each.hasFocus() for each in self.fields.values())
        if not is_in_use or len(order) != len(self._order):
            self._order = list(order)
        self._fill(typing_in)

    def _fill(self, typing_in: int | None = None) -> None:
        case = self._case
        if case is None:
            return
        self.search.setVisible(len(case.known) > _MOST_FIELDS)
        wanted = self.search.text().casefold() if len(case.known) > _MOST_FIELDS else ""
        found = [at for at in self._order if wanted in case.known[at].name.casefold()]
        places = found[:_MOST_FIELDS]
        self._more.setText(
            f"Search to reach {words.counted(len(found) - len(places), 'more column')}."
        )
        self._more.setVisible(len(found) > len(places))
        if self._laid_out != (layout := [(at, case.known[at]) for at in places]):
            self._laid_out = layout
            self._lay_out(case, places)
        for place, field in self.fields.items():
            if place != typing_in:
                _show_value(field, case, place)
            self.remarks[place].setText(case.remark(place))
            self.remarks[place].setVisible(bool(case.remark(place)))

    def _lay_out(self, case: Case, places: list[int]) -> None:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 6, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        self.fields = {place: self._field(case, place) for place in places}
        self.remarks = {place: parts.label(look="caution", wrap=True) for place in places}
        for line, place in enumerate(places):
            known = case.known[place]
            unit = f" ({known.notation.unit})" if known.notation.unit else ""
            name = parts.label(words.clipped(known.name, 22) + unit)
            name.setMaximumWidth(_NAME_WIDTH)
            name.setToolTip(parts.tip(known.description or known.name))
            grid.addWidget(name, 2 * line, 0)
            grid.addWidget(self.fields[place], 2 * line, 1)
            grid.addWidget(self.remarks[place], 2 * line + 1, 0, 1, 2)
        self._scroller.setWidget(parts.holder(parts.column(grid, parts.STRETCH), "fields"))

    def _field(self, case: Case, place: int) -> CaseField:
        known, typed = case.known[place], partial(self._typed, place)
        if known.kind == "category":
            return parts.Picker(known.name, "", typed, 8)
        field = QLineEdit(placeholderText="blank")
        field.setAccessibleName(known.name)
        field.textEdited.connect(typed)
        return field


def _show_value(field: CaseField, case: Case, place: int) -> None:
    text = case.text(place)
    if isinstance(field, parts.Picker):
        levels = {level: level for level in (*case.known[place].levels, text) if level}
        field.offer(levels | {"": "(blank)"}, text)
    elif field.text() != text:
        field.setText(text)
        field.setCursorPosition(0)
