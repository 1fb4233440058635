"""Cells for pasting into other programs, in which a user's text never becomes a formula."""

import csv
import io
import re
from collections.abc import Sequence
from html import escape

from engine.common import words
from engine.common.table import Table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?([eE][-+]?\d+)?")


def as_text(text: str) -> str:
    """Put an apostrophe before a cell such as =1+1, so that a spreadsheet does not run it."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def clipboard_text(rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([as_text("" if cell == words.DASH else cell) for cell in row] for row in rows)
    return text.getvalue()


def clipboard_html(table: Table) -> str:
    """Return what a word processor pastes as a real table, ruled as journals have it."""
    heading, *body = table.texts()
    sides = ["right" if field.is_numeric else "left" for field in table.fields]

    def line(cells: Sequence[str], tag: str, rules: str) -> str:
        # The format and sdnum tell Excel and LibreOffice that a cell is text.
        return "<tr>{}</tr>".format(
            "".join(
                f'<{tag} align="{side}" sdnum="1033;0;@" style="mso-number-format:\'\\@\';'
                f'font-size:9pt;padding:1pt 4pt;{rules}">{escape(words.printable(cell))}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
        )

    above, below = "border-top:1pt solid black;", "border-bottom:1pt solid black;"
    rows = [line(row, "td", below if row is body[-1] else "") for row in body]
    page = (
        '<html><head><meta charset="utf-8"></head><body><table style="border-collapse:collapse">'
        f"<thead>{line(heading, 'th', above + below)}</thead><tbody>{''.join(rows)}</tbody></table>"
        f'<p style="font-size:9pt">{escape(table.note)}</p></body></html>'
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()
