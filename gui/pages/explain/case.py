"""The One case tab: a form, the chance that it gives, and the reasons for that chance."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from engine.common import class_words, words
from engine.common.errors import InputError
from engine.common.wording import Wording
from engine.inspection.case import Case
from engine.inspection.explainer import Explainer
from engine.jobs.control import Control
from engine.plotting.shapes import Waterfall
from engine.prediction.trained_model import TrainedModel
from engine.reporting.charts import by_hand, explaining
from engine.reporting.inputs import TYPICAL_CASE, ViewState
from engine.reporting.results.rows import find_row, held_out_note
from gui.pages.display import Pane
from gui.pages.explain.context import ExplainContext
from gui.session.ranking import ListedCase
from gui.widgets import parts
from gui.widgets.band import Links
from gui.widgets.parts import Scroller
from gui.widgets.tabs import View

_MOST_FIELDS = 40
_NAME_WIDTH = 150
Editor = QLineEdit | parts.Picker
_FORM_WIDTH = 350
_MOST_IN_THREAD = 100  # Columns. With more, slow reasons need a process that can be killed.


class CaseForm(QWidget):
    def __init__(self, typed: Callable[[int, str], object]) -> None:
        super().__init__()
        self._typed = typed
        self._case: Case | None = None
        self._order: list[int] = []
        self._laid_out: object = None
        self.fields: dict[int, Editor] = {}  # By the column's position.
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
        self.search.setVisible(len(case.fields) > _MOST_FIELDS)
        wanted = self.search.text().casefold() if len(case.fields) > _MOST_FIELDS else ""
        found = [at for at in self._order if wanted in case.fields[at].name.casefold()]
        places = found[:_MOST_FIELDS]
        self._more.setText(
            f"Search to reach {words.counted(len(found) - len(places), 'more column')}."
        )
        self._more.setVisible(len(found) > len(places))
        if self._laid_out != (layout := [(at, case.fields[at]) for at in places]):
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
            known = replace(case.fields[place].schema, name=case.fields[place].name)
            unit = f" ({known.notation.unit})" if known.notation.unit else ""
            name = parts.label(words.clipped(known.name, 22) + unit)
            name.setMaximumWidth(_NAME_WIDTH)
            name.setToolTip(parts.tip(known.description or known.name))
            grid.addWidget(name, 2 * line, 0)
            grid.addWidget(self.fields[place], 2 * line, 1)
            grid.addWidget(self.remarks[place], 2 * line + 1, 0, 1, 2)
        self._scroller.setWidget(parts.holder(parts.column(grid, parts.STRETCH), "fields"))

    def _field(self, case: Case, place: int) -> Editor:
        known, typed = case.fields[place], partial(self._typed, place)
        if known.schema.levels:
            return parts.Picker(known.name, "", typed, 8)
        field = QLineEdit(placeholderText="blank")
        field.setAccessibleName(known.name)
        field.textEdited.connect(typed)
        return field


def _show_value(field: Editor, case: Case, place: int) -> None:
    text = case.text(place)
    if isinstance(field, parts.Picker):
        levels = {level: level for level in (*case.fields[place].schema.levels, text) if level}
        field.offer(levels | {"": "(blank)"}, text)
    elif field.text() != text:
        field.setText(text)
        field.setCursorPosition(0)


class CaseTab(View):
    def __init__(self, context: ExplainContext) -> None:
        super().__init__()
        self._context = context
        self.visitor: ListedCase | None = None
        self._row: int | None = None  # Of the run's dataset.
        self._edits: dict[int, str] = {}  # What was typed, by column, the latest last.
        self._edited: object = None  # The columns that those were typed into.
        self._start: Case | None = None
        self._case: Case | None = None
        self._made_for: object = None
        self._order: list[int] = []
        self.finder = QLineEdit(placeholderText="Row number or ID")
        parts.describe(self.finder, "Row number or ID", "Type one, and press Enter.")
        self.finder.returnPressed.connect(self._find)
        self.typical = parts.button("Typical case", partial(self.open_row, None))
        self.name = parts.label(look="heading", wrap=True)
        self.chance = parts.Notice("Chance")
        self.form = CaseForm(self._typed)
        picking = parts.row(self.finder, self.typical)
        self._left = parts.holder(parts.column(picking, self.name, self.form))
        self._left.setFixedWidth(_FORM_WIDTH)
        self.pane = Pane("Reasons", context.session)
        self.pane.body.insertWidget(0, self.chance)
        self.setLayout(parts.row(self._left, self.pane, margin=8, spacing=14))

    def open_row(self, row: int | None, visitor: ListedCase | None = None) -> None:
        """Show a row of the run's dataset, or else a visitor, or else the typical case."""
        self.visitor = visitor
        self._row = row
        self._undo_edits()
        self._context.explaining.changed.emit()

    def _undo_edits(self) -> None:
        self._edits = {}
        self._made_for = None
        self.refresh()

    def _find(self) -> None:
        if selection := self._context.selection:
            text = self.finder.text().strip()
            if (row := find_row(selection.analysis.run, text)) is None:
                self.name.setText(f"No row has the number or ID {words.quoted(text)}.")
            else:
                self.open_row(row)

    @property
    def _saved(self) -> TrainedModel | None:
        return (self.visitor and self.visitor.saved) or self._context.model

    def refresh(self) -> None:
        saved = self._saved
        self._left.setVisible(saved is not None)
        if saved is None:
            self.chance.hide()
            self.pane.say(*self._context.waiting())
            return
        for widget in (self.finder, self.typical):
            widget.setVisible(self._context.selection is not None)
        explainer = saved.explainer
        if self._made_for is not explainer:
            self._make_case(explainer)
        assert self._case is not None
        ranks = {each.columns[0]: rank for rank, each in enumerate(self._context.ranked)}
        of_inputs = [ranks.get(known.name, len(ranks)) for known in explainer.columns]
        places = [
            min(of_inputs[at] for at in (*each.feeds, each.place) if at is not None)
            for each in self._case.fields
        ]
        self._order = sorted(range(len(places)), key=places.__getitem__)
        self.form.show_case(self._case, self._order)
        self._answer()

    def _make_case(self, explainer: Explainer) -> None:
        """Make the case. What was typed carries over to a classifier of the same columns."""
        self._made_for = explainer
        self._start = self._case = self._starting_case(explainer)
        if self._edited != self._case.fields:
            self._edited = self._case.fields
            self._edits = {}
        for place, text in self._edits.items():
            self._case = self._case.with_text(place, text)

    def _starting_case(self, explainer: Explainer) -> Case:
        selection, visitor = self._context.selection, self.visitor
        problem = selection.analysis.run.problem if selection else None
        with suppress(InputError):  # The row may lack a column that a newer model needs.
            if visitor:
                tables = visitor.matches.tables(problem)
                return Case.of_row(explainer, visitor.row, visitor.matches.renamed, tables)
            if problem and self._row is not None and self._row < len(problem.dataset):
                row = problem.raw_rows().take(np.array([self._row]))
                return Case.of_row(explainer, row, {}, problem.joined_tables)
        is_saved = bool(visitor and visitor.saved)
        self._row = None
        self.visitor = visitor if is_saved else None
        return Case.typical(explainer, None if is_saved else problem)

    def _typed(self, place: int, text: str) -> None:
        self._edits.pop(place, None)
        self._edits[place] = text
        assert self._case is not None
        self._case = self._case.with_text(place, text)
        self.form.show_case(self._case, self._order, place)
        self._answer()

    def _case_name(self) -> str:
        selection = self._context.selection
        if self.visitor:
            return self.visitor.name
        if selection is None or self._row is None:
            return TYPICAL_CASE
        return f"Row {selection.analysis.run.problem.dataset.row_numbers[self._row]}"

    def _answer(self) -> None:
        """The chance at once, and its reasons as soon as they are known."""
        saved, selection, case = self._saved, self._context.selection, self._case
        assert saved is not None and case is not None and self._start is not None
        explainer = saved.explainer
        now, before = (
            explainer.predict_proba(explainer.raw(c.cells))[0] for c in (case, self._start)
        )
        if (self.visitor and self.visitor.saved) or selection is None:
            positive = explainer.model.positive
            code = int(before.argmax()) if positive is None else positive
            wording, title = saved.card.wording, saved.card.title
        else:
            code, wording, title = selection.code, selection.wording, selection.title
        outcome = class_words.outcome(wording, explainer.model.classes[code])
        name = self._case_name()
        self.name.setText(f"{name}, with your changes" if self._edits else name)
        session = self._context.session
        session.results.view_state = ViewState(case, self.name.text())
        note = by_hand.case_note(explainer, explainer.raw(case.cells), code)
        more = f" {note}" if note else ""
        if self._edits:
            more += f" Before your changes it was {words.percent(before[code])}."
        elif selection and self._row is not None and not self.visitor:
            more += f" {held_out_note(selection.analysis, selection.chosen, self._row, code)}"
        if len(now) > 2 and now.argmax() != code:
            likeliest = words.quoted(wording.label(explainer.model.classes[now.argmax()]))
            more += f" The likeliest class is {likeliest}, at {words.percent(now.max())}."
        links: Links = {"Undo them": self._undo_edits} if self._edits else {}
        lead = f"{words.percent(now[code])} chance of {words.clipped(outcome, 70)}."
        self.chance.say(more, links=links, lead=lead)
        cases = wording.counted_cases(saved.card.rows)
        caption = f"{self.name.text()}. {saved.card.name}, fitted on {cases}."
        build = partial(self._waterfall, explainer, case, code, outcome, caption, wording, title)
        self.pane.ask((explainer, case, code, wording), build)

    def _waterfall(
        self,
        explainer: Explainer,
        case: Case,
        code: int,
        outcome: str,
        caption: str,
        wording: Wording,
        title: Callable[[str], str],
        control: Control,
    ) -> Waterfall:
        raw = explainer.raw(case.cells)
        if explainer.is_quick or len(case.cells) <= _MOST_IN_THREAD:
            values = explainer.shapley(raw, code)
        else:
            io_pool = self._context.session.io_pool
            values = io_pool.call(Explainer.shapley, explainer, raw, code, control=control)
        return explaining.waterfall(explainer, case, values, outcome, caption, wording, title)

    def export(self) -> None:
        self.pane.export()
