"""The blocks from which the PDF and the Word file are both made."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.common import words
from engine.common.table import Table
from engine.data.names import tidy

_LONGEST_CELL = 260
_LONGEST_HEADING = 160
_LONGEST_CAPTION = 900
_PAGE = 114  # Its width, in characters of a table.
_WORDS_WIDTH = 24
_INDENT = "\N{EM SPACE}"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # 0 is the title.


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # Opening words, in bold.
    is_note: bool = False
    is_bullet: bool = False


@dataclass(frozen=True)
class Caption:
    kind: Literal["Table", "Figure"]
    number: int
    text: str
    is_continued: bool = False

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}"


@dataclass(frozen=True)
class FigureImage:
    png: bytes
    width: float  # Millimetres.
    height: float
    caption: Caption
    description: str  # For a reader who cannot see it.
    undrawn: str = ""  # Its characters that no font here has.


@dataclass(frozen=True)
class TextTable:
    """A table as text, with the share of the page's width that each column takes."""

    rows: list[list[str]]
    is_number: list[bool]
    shares: list[float]
    caption: Caption | None = None


Block = Heading | Paragraph | FigureImage | TextTable


def printable(block: Block) -> Block:
    """A user's text may hold anything, at any length. A cell or caption must fit on one page."""
    match block:
        case Heading():
            return replace(block, text=words.printable(words.clipped(block.text, _LONGEST_HEADING)))
        case Paragraph():
            return replace(
                block, text=words.printable(block.text), lead=words.printable(block.lead)
            )
        case FigureImage():
            caption, description = _printable_caption(block.caption), block.description
            return replace(block, caption=caption, description=words.printable(description))
        case TextTable():
            rows = [list(map(words.printable, row)) for row in block.rows]
            title = _printable_caption(block.caption) if block.caption else None
            return replace(block, rows=rows, caption=title)


def _printable_caption(caption: Caption) -> Caption:
    return replace(caption, text=words.printable(words.clipped(caption.text, _LONGEST_CAPTION)))


def text_of(block: Block) -> str:
    match block:
        case Heading():
            return block.text
        case Paragraph():
            return block.lead + block.text
        case FigureImage():
            return block.caption.text
        case TextTable():
            cells = "".join(cell for row in block.rows for cell in row)
            return cells + (block.caption.text if block.caption else "")


def text_tables(table: Table, most_rows: int) -> list[TextTable]:
    """Return one table or, if it is wider than a page, several that repeat the first column."""
    count = min(len(table), most_rows)
    columns = [
        [_cell(text) for text in (field.name, *map(field.text, range(count)))]
        for field in table.fields
    ]
    numeric = [field.is_numeric for field in table.fields]
    widths = [
        3 + min(60, max(*(len(word) + 2 for word in head.split()), *map(len, cells), 5))
        for head, *cells in columns
    ]
    # Numbers never wrap, so only columns of words give way on a crowded page.
    least = [
        width if number else min(width, _narrowest(texts))
        for width, number, texts in zip(widths, numeric, columns, strict=True)
    ]
    parts = [[0]]
    for place in range(1, len(columns)):
        if len(parts[-1]) > 1 and sum(least[at] for at in (*parts[-1], place)) > _PAGE:
            stays_whole = table.fields[place].is_interval and len(parts[-1]) > 2
            parts.append([0, parts[-1].pop()] if stays_whole else [0])
        parts[-1].append(place)
    tables = []
    for part in parts:
        spare = max(_PAGE - sum(least[at] for at in part), 0)
        stretch = min(1.0, spare / max(sum(widths[at] - least[at] for at in part), 1))
        fitted = [least[at] + stretch * (widths[at] - least[at]) for at in part]
        rows = [list(row) for row in zip(*(columns[at] for at in part), strict=True)]
        tables.append(
            TextTable(rows, [numeric[at] for at in part], [w / sum(fitted) for w in fitted])
        )
    return tables


def _narrowest(texts: list[str]) -> int:
    """Return a column of words' least width: no word broken, and about three lines a cell."""
    longest = max((len(word) for text in texts for word in text.split()), default=0)
    return min(_WORDS_WIDTH, 4 + max(longest, max(map(len, texts)) // 3))


def _cell(text: str) -> str:
    indent = 4 * "\N{NO-BREAK SPACE}" if text.startswith(_INDENT) else ""
    return indent + words.clipped(tidy(text), _LONGEST_CELL)
