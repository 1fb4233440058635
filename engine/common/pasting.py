"""Cells for pasting into other programs, in which a user's text never becomes a formula."""

import csv
import io
import re
from collections.abc import Sequence

from engine.common import words

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?([eE][-+]?\d+)?")


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell such as =1+1."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def clipboard_text(rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([as_text("" if cell == words.DASH else cell) for cell in row] for row in rows)
    return text.getvalue()
