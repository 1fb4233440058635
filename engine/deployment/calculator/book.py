"""A workbook's looks, and writing in it so that text is never taken for a formula."""

import io
import math

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from engine.common import words
from engine.deployment.calculator.formulas import BLANK, Address
from engine.deployment.program.nodes import Plain

ACCENT = "#0b63ce"
TINT = "#e8f1fd"
_INK = "#1c2128"
_MUTED = "#5d6672"
_LINE = "#dde1e6"
_LINE_HEIGHT = 15
Look = dict[str, object]
_RULED: Look = {"bottom": 1, "bottom_color": _LINE}
_ENTRY: Look = {"bg_color": "#fffbe6", "border": 1, "border_color": "#d9c98a", "align": "left"}
_HEADING: Look = {"bold": True, "font_color": "#ffffff", "bg_color": ACCENT, "text_wrap": True}
_LOOKS: dict[str, Look] = {
    "title": {"bold": True, "font_size": 18},
    "note": {"font_color": _MUTED},
    "long note": {"font_color": _MUTED, "text_wrap": True, "valign": "top"},
    "heading": _HEADING,
    "number heading": _HEADING | {"align": "right"},
    "label": _RULED | {"text_wrap": True},
    "topic": _RULED | {"bold": True},
    "hint": _RULED | {"font_color": _MUTED, "font_size": 10, "text_wrap": True, "indent": 1},
    "entry number": _ENTRY,
    "entry text": _ENTRY | {"num_format": "@"},
    "entry date": _ENTRY | {"num_format": "yyyy-mm-dd"},
    "entry share": _ENTRY | {"num_format": "0.0%", "align": "right"},
    "chance": {"bold": True, "font_size": 28, "num_format": "0.0%", "font_color": ACCENT}
    | {"bg_color": TINT, "align": "center"},
    "caption": {"bg_color": TINT, "align": "center", "font_color": _MUTED, "shrink": True},
    "prediction": _RULED | {"bold": True, "align": "right", "shrink": True},
    "remark": {"font_color": _MUTED, "text_wrap": True, "valign": "top"},
    "value": _RULED | {"align": "left"},
    "plain": _RULED,
    "number": _RULED | {"num_format": "0.0000;-0.0000;0"},
    "weight": _RULED | {"num_format": "[<=-0.001]-0.0000;[>=0.001]0.0000;0.00E+00"},
    "count": _RULED | {"num_format": "#,##0"},
    "share": _RULED | {"num_format": "0.0%"},
    "mark": _RULED | {"num_format": '"●";;', "font_color": ACCENT, "align": "right"},
}


class Book:
    def __init__(self, sheets: tuple[str, ...], title: str) -> None:
        self._file = io.BytesIO()
        self.workbook = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self.workbook.set_properties({"title": words.printable(title)})
        self._looks: dict[tuple[str, int], Format] = {}
        self.sheets: dict[str, Worksheet] = {}
        for name in sheets:
            sheet = self.sheets[name] = self.workbook.add_worksheet(name)
            sheet.hide_gridlines(2)
            sheet.set_column(0, 0, 2)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)

    def look(self, name: str, indent: int = 0) -> Format:
        if (name, indent) not in self._looks:
            look: Look = {"font_color": _INK, "valign": "vcenter", "indent": indent}
            self._looks[name, indent] = self.workbook.add_format(look | _LOOKS[name])
        return self._looks[name, indent]

    def write(self, at: Address, value: Plain, look: str, indent: int = 0) -> None:
        sheet = self.sheets[at.sheet]
        if value is None or value == "":
            sheet.write_blank(at.row, at.column, None, self.look(look, indent))
        elif isinstance(value, str):
            sheet.write_string(at.row, at.column, value, self.look(look, indent))
        else:
            sheet.write_number(at.row, at.column, value, self.look(look, indent))

    def formula(self, at: Address, text: str, value: Plain, look: str) -> None:
        """`value` is for viewers that do not recalculate."""
        shown = words.printable(value) if isinstance(value, str) else value
        self.sheets[at.sheet].write_formula(
            at.row, at.column, f"={text}", self.look(look), BLANK if shown is None else shown
        )

    def merge(self, at: Address, rows: int, columns: int, look: str) -> None:
        last = (at.row + rows - 1, at.column + columns - 1)
        self.sheets[at.sheet].merge_range(at.row, at.column, *last, "", self.look(look))

    def head(self, sheet: str, title: str, note: str) -> None:
        self.sheets[sheet].set_row(0, 8)
        self.sheets[sheet].set_row(1, 30)
        self.write(Address(sheet, 1, 1), title, "title")
        self.write(Address(sheet, 2, 1), note, "note")

    def content(self) -> bytes:
        self.workbook.close()
        return self._file.getvalue()


def height_for(text: str, width: int) -> float:
    """Return the height of a row whose text is wrapped in a column so wide."""
    return 6 + _LINE_HEIGHT * max(1, math.ceil(len(text) / width))
