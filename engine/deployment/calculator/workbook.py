"""Lays out the calculator's sheets. Every formula's result is stored with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlsxwriter.utility import xl_rowcol_to_cell

from engine.common import words
from engine.common.class_words import outcome
from engine.data.schema import ColumnSchema
from engine.deployment import trials
from engine.deployment.calculator.book import TINT, Book, height_for
from engine.deployment.calculator.formulas import (
    BLANK,
    FIRST_ROW,
    LISTS,
    WORKING,
    Address,
    Formulas,
)
from engine.deployment.calculator.model_sheet import ModelSheet, model_sheet
from engine.deployment.description import Description, describe, hint
from engine.deployment.program import scores
from engine.deployment.program.inputs import Program
from engine.deployment.program.nodes import Node, call, choose, evaluate, node_of
from engine.deployment.program.points import CardTerms
from engine.deployment.program.prepared import PreparedColumns
from engine.deployment.shared_model import SharedModel
from engine.deployment.trials import TrialCase

_ABOUT = "About"
_MODEL = "Model"
_ABOUT_WIDTH = 100
_MOST_INDENT = 15
_FORM = "Calculator"
_HEADING_ROW = 4
_NAME = 1
_ENTRY = 2
_HINT = 3
_LABEL = 5
_ANSWER = 6
_WIDTHS = {_NAME: 28, _ENTRY: 26, _HINT: 32, 4: 3, _LABEL: 24, _ANSWER: 22}
_NO_REMARK = "Nothing in this case is unusual for the model."
_REMARK_ROWS = 6


@dataclass(frozen=True)
class FormSheet:
    """The first sheet: the case on the left, and its answer on the right."""

    shared: SharedModel
    fields: Sequence[ColumnSchema]
    probabilities: Sequence[Node]
    remarks: scores.Remarks
    total: Node | None  # Of a points score.

    @property
    def cells(self) -> dict[str, Address]:
        first = Address(_FORM, _HEADING_ROW + 1, _ENTRY)
        return {each.name: first.down(place) for place, each in enumerate(self.fields)}

    def lay_out(self, book: Book) -> dict[Node, tuple[Address, str]]:
        """Write the answer's labels, and return where each result goes, and its look."""
        model = self.shared.model
        label = Address(_FORM, _HEADING_ROW, _LABEL)
        book.write(label, "The answer", "heading")
        book.write(label._replace(column=_ANSWER), None, "heading")
        chances = [_for_cell(each) for each in self.remarks.answer(self.probabilities)]
        threshold = node_of(model.threshold)
        prediction = _for_cell(scores.prediction(model, chances, threshold))
        book.merge(label.down(1), 2, 2, "chance")
        book.merge(label.down(3), 1, 2, "caption")
        headline = scores.largest(chances)
        caption = "is the chance of the likeliest class"
        if model.positive is not None:
            headline = chances[model.positive]
            of_class = outcome(self.shared.card.wording, model.classes[model.positive])
            caption = f"is the chance of {of_class}"
        book.write(label.down(3), caption, "caption")
        placed = {_for_cell(headline): (label.down(1), "chance")}
        lines = [("Prediction", prediction, "prediction")]
        if self.total is not None:
            total = _for_cell(self.remarks.answer([self.total])[0])
            lines.append(("Total points", total, "count"))
        if model.threshold is not None:
            lines.append(("Threshold", threshold, "entry share"))
        pairs = zip(model.classes, chances, strict=True)
        lines += [(f"Chance of {words.quoted(name)}", node, "share") for name, node in pairs]
        # With many classes, a remark below them would be out of sight.
        is_remark_first = len(chances) > 6
        row = label.down(4 + _REMARK_ROWS) if is_remark_first else label.down(4)
        for place, (text, node, look) in enumerate(lines):
            book.write(row.down(place), text, "plain")
            placed[node] = (row.down(place)._replace(column=_ANSWER), look)
        _add_bars(book, placed[chances[0]][0], len(chances))
        remark = label.down(4) if is_remark_first else row.down(len(lines) + 1)
        placed[self._remark(book, remark)] = (remark, "remark")
        return placed

    def _remark(self, book: Book, at: Address) -> Node:
        book.merge(at, _REMARK_ROWS, 2, "remark")
        alarm = book.workbook.add_format({"bg_color": "#fff4d9", "font_color": "#7a4b00"})
        rule = {"type": "cell", "criteria": "!=", "value": f'"{_NO_REMARK}"', "format": alarm}
        book.sheets[_FORM].conditional_format(at.row, at.column, at.row, at.column, rule)
        text = self.remarks.text
        return Node("named", (choose(call("same", text, ""), _NO_REMARK, text),))

    def write_form(
        self, book: Book, about: Description, case: TrialCase, formulas: Formulas
    ) -> None:
        sheet = book.sheets[_FORM]
        for column, width in _WIDTHS.items():
            sheet.set_column(column, column, width)
        sheet.set_default_row(21)
        note = "Replace the example in the yellow cells. Empty a cell if its value is not known."
        book.head(_FORM, about.title, note)
        sheet.set_row(3, 8)
        for column, text in ((_NAME, "The case"), (_ENTRY, None), (_HINT, None)):
            book.write(Address(_FORM, _HEADING_ROW, column), text, "heading")
        for schema, at in zip(self.fields, self.cells.values(), strict=True):
            self._write_field(book, schema, at, case, formulas)
        foot = Address(_FORM, _HEADING_ROW + len(self.fields) + 2, _NAME)
        book.merge(foot, 4, 3, "long note")
        book.write(foot, f"{about.training_data} {about.performance}", "long note")
        sheet.set_selection(_HEADING_ROW + 1, _ENTRY, _HEADING_ROW + 1, _ENTRY)

    def _write_field(
        self, book: Book, schema: ColumnSchema, at: Address, case: TrialCase, formulas: Formulas
    ) -> None:
        sheet = book.sheets[_FORM]
        levels = self.shared.offered_levels(schema)
        advice = hint(schema) or ("Choose from the list" if levels else "Any text")
        if schema.notation.choices:
            advice = f"Any of these, with ; between: {'; '.join(schema.notation.choices)}"
        book.write(at._replace(column=_NAME), schema.name, "label")
        book.write(at._replace(column=_HINT), advice, "hint")
        heights = height_for(schema.name, _WIDTHS[_NAME]), height_for(advice, _WIDTHS[_HINT])
        sheet.set_row(at.row, max(heights))
        # A cell for numbers would drop the zeros of a postcode, which a step may read.
        kind = "text" if schema.name in formulas.read_as_text else schema.kind
        book.write(at, case[schema.name], f"entry {kind}")
        if levels:
            source = formulas.listed([(each, "") for each in levels]).span(len(levels))
            rule = {"validate": "list", "source": f"={source}", "show_error": False}
            sheet.data_validation(at.row, at.column, at.row, at.column, rule)


def _for_cell(node: Node) -> Node:
    """Return a node of its own for a cell, even where its value is a constant."""
    return Node("named", (node,), may_be_blank=node.may_be_blank)


def calculator(shared: SharedModel) -> bytes:
    model = shared.model
    program = Program(shared, is_spreadsheet=True)
    trials.require_same_inputs(program)
    columns = PreparedColumns(program)
    card = CardTerms.of(shared, columns)
    table = model_sheet(model.members[0], columns, model.classes, card)
    probabilities = scores.for_all_classes(model.members[0], table.shares, len(model.classes))
    probabilities = scores.at_prevalence(model, probabilities)
    remarks = scores.Remarks.of(program.remarks(probabilities))
    total = card.total if card else None
    form = FormSheet(shared, program.fields(probabilities), probabilities, remarks, total)
    about = describe(shared)
    book = Book((_FORM, _ABOUT, _MODEL, WORKING, LISTS), about.title)
    placed = _lay_out_model(book, table) | form.lay_out(book)
    formulas = Formulas(form.cells, {node: at for node, (at, _) in placed.items()})
    case = trials.as_in_spreadsheet(trials.example(shared, form.fields), form.fields)
    form.write_form(book, about, case, formulas)
    results = evaluate(formulas.nodes, case)
    for node, at in formulas.addresses.items():
        look = placed[node][1] if node in placed else "value"
        if node.is_constant:
            book.write(at, node.value, look)
        else:
            book.formula(at, formulas.texts[node], results[node], look)
    _write_about(book, about)
    _write_working(book, formulas.working)
    _write_lists(book, formulas)
    return book.content()


def _write_headings(book: Book, sheet: str, headings: tuple[str, ...], widths: list[int]) -> None:
    for column, (heading, width) in enumerate(zip(headings, widths, strict=True), 1):
        look = "heading" if width > 20 else "number heading"
        book.write(Address(sheet, FIRST_ROW - 1, column), heading, look)
        book.sheets[sheet].set_column(column, column, width)
    book.sheets[sheet].set_row(2, 24)
    book.sheets[sheet].set_row(FIRST_ROW - 1, max(map(height_for, headings, widths)))
    book.sheets[sheet].freeze_panes(FIRST_ROW, 0)


def _lay_out_model(book: Book, table: ModelSheet) -> dict[Node, tuple[Address, str]]:
    book.head(_MODEL, "The model", table.explanation)
    widths = [32, 48] if len(table.rows[0].texts) == 2 else [70]
    _write_headings(book, _MODEL, table.headings, widths + [18] * len(table.looks))
    placed = {}
    for row, each in enumerate(table.rows, FIRST_ROW):
        for column, text in enumerate(each.texts, 1):
            book.write(Address(_MODEL, row, column), text, "plain", min(each.indent, _MOST_INDENT))
        for column, node in enumerate(each.numbers):
            placed[node] = (Address(_MODEL, row, 1 + len(widths) + column), table.looks[column])
    if table.looks[0] == "mark":
        passes = xl_rowcol_to_cell(FIRST_ROW, 2, col_abs=True)
        tinted = book.workbook.add_format({"bg_color": TINT, "bold": True})
        rule = {"type": "formula", "criteria": f"={passes}=1", "format": tinted}
        last = FIRST_ROW + len(table.rows) - 1
        book.sheets[_MODEL].conditional_format(FIRST_ROW, 1, last, len(table.headings), rule)
    return placed


def _write_about(book: Book, about: Description) -> None:
    book.head(_ABOUT, "About this model", about.title)
    sheet = book.sheets[_ABOUT]
    sheet.set_column(1, 1, 18)
    sheet.set_column(2, 2, _ABOUT_WIDTH)
    steps = {f"Step {place}": text for place, text in enumerate(about.steps, 1)}
    for row, (heading, text) in enumerate((about.facts | about.points | steps).items(), FIRST_ROW):
        book.write(Address(_ABOUT, row, 1), heading, "topic")
        book.write(Address(_ABOUT, row, 2), text, "label")
        sheet.set_row(row, max(height_for(text, _ABOUT_WIDTH), height_for(heading, 18)) + 6)


def _write_working(book: Book, nodes: list[Node]) -> None:
    note = "How the case is read and prepared. Dates are days since 1970. Change nothing here."
    book.head(WORKING, "The working", note)
    _write_headings(book, WORKING, ("What", "Value"), [52, 40])
    for row, node in enumerate(nodes, FIRST_ROW):
        if node.label:
            book.write(Address(WORKING, row, 1), node.label, "topic")
        else:
            book.write(Address(WORKING, row, 1), "on the way", "hint")


def _write_lists(book: Book, formulas: Formulas) -> None:
    book.head(LISTS, "Lists", "The texts that the formulas look up. Change nothing here.")
    _write_headings(book, LISTS, ("Text", "Stands for"), [52, 40])
    for pairs, first in formulas.lists.items():
        for place, (text, value) in enumerate(pairs):
            at = first.down(place)
            book.write(at, text, "plain")
            book.write(at._replace(column=2), BLANK if value is None else value, "value")


def _add_bars(book: Book, first: Address, rows: int) -> None:
    bars = {"type": "data_bar", "bar_color": "#b5d2f7", "bar_solid": True, "bar_no_border": True}
    ends = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
    last = first.row + rows - 1
    book.sheets[_FORM].conditional_format(first.row, first.column, last, first.column, bars | ends)
