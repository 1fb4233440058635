"""The first sheet: the case on the left, and its answer on the right."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.common import words
from engine.data.schema import ColumnSchema
from engine.deployment.calculator.book import Book, height_for
from engine.deployment.calculator.formulas import Address, Formulas
from engine.deployment.description import Description, hint
from engine.deployment.program import scores
from engine.deployment.program.nodes import Node, call, choose, node_of
from engine.deployment.program.reading import Remark
from engine.deployment.subject import SharedModel
from engine.deployment.trials import TrialCase

SHEET = "Calculator"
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
class Front:
    subject: SharedModel
    fields: Sequence[ColumnSchema]
    probabilities: Sequence[Node]
    remarks: Sequence[Remark]

    @property
    def cells(self) -> dict[str, Address]:
        first = Address(SHEET, _HEADING_ROW + 1, _ENTRY)
        return {each.name: first.down(place) for place, each in enumerate(self.fields)}

    def lay_out(self, book: Book) -> dict[Node, tuple[Address, str]]:
        """Writes the answer's labels, and returns where each result goes, and its look."""
        model = self.subject.model
        label = Address(SHEET, _HEADING_ROW, _LABEL)
        book.write(label, "The answer", "heading")
        book.write(label._replace(column=_ANSWER), None, "heading")
        chances = [Node("named", (each,)) for each in self.probabilities]
        threshold = node_of(model.threshold)
        prediction = Node("named", (scores.prediction(model, chances, threshold),))
        book.merge(label.down(1), 2, 2, "chance")
        book.merge(label.down(3), 1, 2, "caption")
        headline = scores.largest(chances)
        caption = "is the chance of the likeliest class"
        if model.positive is not None:
            headline = chances[model.positive]
            caption = f"is the chance of {words.quoted(model.classes[model.positive])}"
        book.write(label.down(3), caption, "caption")
        placed = {Node("named", (headline,)): (label.down(1), "chance")}
        lines = [("Prediction", prediction, "prediction")]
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
        book.sheets[SHEET].conditional_format(at.row, at.column, at.row, at.column, rule)
        text = scores.remark_text(self.remarks)
        return Node("named", (choose(call("same", text, ""), _NO_REMARK, text),))

    def write_form(
        self, book: Book, about: Description, case: TrialCase, formulas: Formulas
    ) -> None:
        sheet = book.sheets[SHEET]
        for column, width in _WIDTHS.items():
            sheet.set_column(column, column, width)
        sheet.set_default_row(21)
        note = "Replace the example in the yellow cells. Empty a cell if its value is not known."
        book.head(SHEET, about.title, note)
        sheet.set_row(3, 8)
        for column, text in ((_NAME, "The case"), (_ENTRY, None), (_HINT, None)):
            book.write(Address(SHEET, _HEADING_ROW, column), text, "heading")
        for known, at in zip(self.fields, self.cells.values(), strict=True):
            self._write_field(book, known, at, case, formulas)
        foot = Address(SHEET, _HEADING_ROW + len(self.fields) + 2, _NAME)
        book.merge(foot, 4, 3, "long note")
        book.write(foot, f"{about.facts['From what data']} {about.facts['How well']}", "long note")
        sheet.set_selection(_HEADING_ROW + 1, _ENTRY, _HEADING_ROW + 1, _ENTRY)

    def _write_field(
        self, book: Book, known: ColumnSchema, at: Address, case: TrialCase, formulas: Formulas
    ) -> None:
        sheet = book.sheets[SHEET]
        levels = self.subject.offered_levels(known)
        advice = hint(known) or ("Choose from the list" if levels else "Any text")
        if known.notation.choices:
            advice = f"Any of these, with ; between: {'; '.join(known.notation.choices)}"
        book.write(at._replace(column=_NAME), known.name, "label")
        book.write(at._replace(column=_HINT), advice, "hint")
        heights = height_for(known.name, _WIDTHS[_NAME]), height_for(advice, _WIDTHS[_HINT])
        sheet.set_row(at.row, max(heights))
        # A cell for numbers would drop the zeros of a postcode, which a step may read.
        kind = "text" if known.name in formulas.read_as_text else known.kind
        book.write(at, case[known.name], f"entry {kind}")
        if levels:
            source = formulas.listed([(each, "") for each in levels]).span(len(levels))
            rule = {"validate": "list", "source": f"={source}", "show_error": False}
            sheet.data_validation(at.row, at.column, at.row, at.column, rule)


def _add_bars(book: Book, first: Address, rows: int) -> None:
    bars = {"type": "data_bar", "bar_color": "#b5d2f7", "bar_solid": True, "bar_no_border": True}
    ends = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
    last = first.row + rows - 1
    book.sheets[SHEET].conditional_format(first.row, first.column, last, first.column, bars | ends)
