"""The whole calculator. Every formula's result is stored with it."""

from xlsxwriter.utility import xl_rowcol_to_cell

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
from engine.deployment.calculator.front import SHEET, Front
from engine.deployment.calculator.model_sheet import ModelSheet, model_sheet
from engine.deployment.description import Description, describe
from engine.deployment.program import scores
from engine.deployment.program.inputs import Program
from engine.deployment.program.nodes import Node, evaluate
from engine.deployment.program.prepared import PreparedColumns
from engine.deployment.subject import SharedModel

_ABOUT = "About"
_MODEL = "Model"
_ABOUT_WIDTH = 100
_MOST_INDENT = 15


def calculator(subject: SharedModel) -> bytes:
    model = subject.model
    program = Program(subject, is_spreadsheet=True)
    trials.require_same_inputs(program)
    table = model_sheet(model.members[0], PreparedColumns(program), model.classes)
    probabilities = scores.for_all_classes(model.members[0], table.shares, len(model.classes))
    front = Front(
        subject, program.fields(probabilities), probabilities, program.remarks(probabilities)
    )
    about = describe(subject)
    book = Book((SHEET, _ABOUT, _MODEL, WORKING, LISTS), about.title)
    placed = _lay_out_model(book, table) | front.lay_out(book)
    formulas = Formulas(front.cells, {node: at for node, (at, _) in placed.items()})
    case = trials.as_in_spreadsheet(trials.example(subject, front.fields), front.fields)
    front.write_form(book, about, case, formulas)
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


def _headings(book: Book, sheet: str, headings: tuple[str, ...], widths: list[int]) -> None:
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
    _headings(book, _MODEL, table.headings, widths + [18] * len(table.looks))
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
    for row, (heading, text) in enumerate((about.facts | steps).items(), FIRST_ROW):
        book.write(Address(_ABOUT, row, 1), heading, "topic")
        book.write(Address(_ABOUT, row, 2), text, "label")
        sheet.set_row(row, height_for(text, _ABOUT_WIDTH) + 6)


def _write_working(book: Book, nodes: list[Node]) -> None:
    note = "How the case is read and prepared. Dates are days since 1970. Change nothing here."
    book.head(WORKING, "The working", note)
    _headings(book, WORKING, ("What", "Value"), [52, 40])
    for row, node in enumerate(nodes, FIRST_ROW):
        if node.label:
            book.write(Address(WORKING, row, 1), node.label, "topic")
        else:
            book.write(Address(WORKING, row, 1), "on the way", "hint")


def _write_lists(book: Book, formulas: Formulas) -> None:
    book.head(LISTS, "Lists", "The texts that the formulas look up. Change nothing here.")
    _headings(book, LISTS, ("Text", "Stands for"), [52, 40])
    for pairs, first in formulas.lists.items():
        for place, (text, value) in enumerate(pairs):
            at = first.down(place)
            book.write(at, text, "plain")
            book.write(at._replace(column=2), BLANK if value is None else value, "value")
