"""Writes the outline as a PDF."""

import io
import re
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from itertools import groupby, pairwise
from typing import Any
from xml.sax.saxutils import escape

from arabic_reshaper import ArabicReshaper
from bidi.algorithm import get_display
from reportlab import platypus
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.platypus.paragraph import ParaLines

from engine.plotting.text_metrics import bundled_font, fonts_with
from engine.reporting.writers.outline import (
    Block,
    Caption,
    FigureImage,
    Heading,
    Paragraph,
    TextTable,
    text_of,
)

_PLAIN, _BOLD, _MARGIN = "Body", "Body-Bold", 20 * mm
_TEXT_WIDTH = A4[0] - 2 * _MARGIN - 12
_SHORT_TABLE = 20  # Rows. A longer one may start low on a page and run over.
pdfmetrics.registerFont(TTFont(_PLAIN, bundled_font()))
pdfmetrics.registerFont(TTFont(_BOLD, bundled_font(bold=True)))
pdfmetrics.registerFontFamily(_PLAIN, _PLAIN, _BOLD, _PLAIN, _BOLD)
_RESHAPER = ArabicReshaper({"delete_harakat": False})
_RTL_LETTERS = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
# Each name is turned by itself, or it would draw in the figures and brackets of our own sentence.
_RTL_NAME = re.compile(rf"{_RTL_LETTERS}(?:[\s\d.,:/'\"%+-]+{_RTL_LETTERS})*(?: \d+(?=”|$))?")


def _style(size: float, **look: Any) -> ParagraphStyle:
    look = {"fontName": _PLAIN, "textColor": "#1c2128", "spaceAfter": 6, **look}
    return ParagraphStyle("style", fontSize=size, leading=1.4 * size, **look)


_BODY, _NOTE = _style(9.5), _style(8, textColor="#5d6672", spaceAfter=10)
_CAPTION = _style(8.5, spaceBefore=6, spaceAfter=4)
_BULLET = _style(9.5, leftIndent=12, bulletFontName=_PLAIN, spaceAfter=3)
_HEADINGS = (
    _style(19, fontName=_BOLD, spaceAfter=2),
    _style(12.5, fontName=_BOLD, spaceBefore=12, textColor="#0b4f9e"),
)


@cache
def _embedded(path: str) -> str | None:
    try:
        font = TTFont(f"Fallback{abs(hash(path))}", path)
    except TTFError:  # Outlines of a kind that ReportLab cannot embed.
        return None
    pdfmetrics.registerFont(font)
    return str(font.fontName)


@cache
def _own_font(character: str) -> str | None:
    """Return the name of a font to embed: empty for our own, and None if there is none."""
    for path in fonts_with(character) if ord(character) > 255 else [bundled_font()]:
        if path == bundled_font():
            return ""
        if name := _embedded(path):
            return name
    return None


@cache
def _font_for(character: str) -> str:
    """Return a font that can be embedded or, failing that, one that many PDF readers supply."""
    name = _own_font(character)
    if name is not None:
        return name
    if "\uac00" <= character <= "\ud7af":  # Korean.
        name = "HYGothic-Medium"
    elif character.encode("cp932", "ignore"):  # Japanese.
        name = "HeiseiKakuGo-W5"
    else:
        name = "STSong-Light"
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name


def unprintable(blocks: Sequence[Block]) -> str:
    """Return the characters for which the PDF holds no font."""
    characters = dict.fromkeys("".join(map(text_of, blocks)))
    return "".join(each for each in characters if _own_font(each) is None)


def _markup(text: str) -> str:
    text = _join_arabic(text)
    runs = ((font, escape("".join(run))) for font, run in groupby(text, _font_for))
    return "".join(f'<font name="{font}">{run}</font>' if font else run for font, run in runs)


def _caption(caption: Caption) -> Any:
    return BidiParagraph(f"<b>{caption.label}.</b> {_markup(caption.text)}", _CAPTION)


def _table(grid: TextTable) -> Any:
    def cell(text: str, number: bool, header: bool) -> Any:
        alignment = TA_RIGHT if number else TA_LEFT
        look = _style(7.5, alignment=alignment, fontName=_BOLD if header else _PLAIN)
        return BidiParagraph(_markup(text), look)

    rows = [
        [cell(text, number, not index) for text, number in zip(row, grid.is_number, strict=True)]
        for index, row in enumerate(grid.rows)
    ]
    style = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        ("LEFTPADDING", (0, 0), (-1, -1), 3),
        ("RIGHTPADDING", (0, 0), (-1, -1), 3),
        ("LINEBELOW", (0, 0), (-1, 0), 0.7, "#1c2128"),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, "#d5dae0"),
    ]
    after_number = (at for at, pair in enumerate(pairwise(grid.is_number), 1) if pair == (1, 0))
    style += [("LEFTPADDING", (at, 0), (at, -1), 9) for at in after_number]
    widths = [share * _TEXT_WIDTH for share in grid.shares]
    return platypus.Table(rows, widths, style=style, repeatRows=1, spaceAfter=8)


def _flowable(block: Block) -> Any:
    match block:
        case Heading():
            return BidiParagraph(_markup(block.text), _HEADINGS[block.level])
        case Paragraph():
            text = f"<b>{_markup(block.lead)}</b>{_markup(block.text)}"
            if block.is_bullet:
                return BidiParagraph(text, _BULLET, bulletText="•")
            return BidiParagraph(text, _NOTE if block.is_note else _BODY)
        case FigureImage():
            image = platypus.Image(io.BytesIO(block.png), block.width * mm, block.height * mm)
            rows = [[image], [_caption(block.caption)]]
            style = [("ALIGN", (0, 0), (0, 0), "CENTER"), ("LEFTPADDING", (0, 0), (0, 1), 0)]
            return platypus.Table(rows, [_TEXT_WIDTH], style=style, splitByRow=0, spaceAfter=8)
        case TextTable():
            return _table(block)


def _story(blocks: Sequence[Block]) -> Iterator[Any]:
    """A heading or a caption stays on the page where what it heads begins."""
    heads: list[Any] = []
    for block in blocks:
        if isinstance(block, Heading):
            heads.append(_flowable(block))
            continue
        if isinstance(block, TextTable) and block.caption:
            heads.append(_caption(block.caption))
        if isinstance(block, TextTable) and len(block.rows) > _SHORT_TABLE:
            yield from (platypus.CondPageBreak(60 * mm), *heads, _flowable(block))
        else:
            yield platypus.KeepTogether([*heads, _flowable(block)])
        heads = []


def _page_number(canvas: Any, document: Any) -> None:
    canvas.setFont(_PLAIN, 8)
    canvas.drawCentredString(A4[0] / 2, 11 * mm, str(document.page))


def pdf_of(blocks: Sequence[Block]) -> bytes:
    file = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    title = blocks[0].text if isinstance(blocks[0], Heading) else ""
    document = platypus.SimpleDocTemplate(file, pagesize=A4, title=title, author="", **margins)
    document.build(list(_story(blocks)), _page_number, _page_number)
    return file.getvalue()


def _join_arabic(text: str) -> str:
    """Give each Arabic letter the form that its neighbours call for."""
    return _RTL_NAME.sub(lambda name: _RESHAPER.reshape(name[0]), text)


def _in_display_order(text: str) -> str:
    return _RTL_NAME.sub(lambda name: get_display(name[0]), text)


class BidiParagraph(platypus.Paragraph):
    """A paragraph that may hold Hebrew or Arabic, whose letters a PDF places from left to right.

    Each line is turned only as it is drawn: turned sooner, a long name would read upwards.
    """

    blPara: ParaLines

    def draw(self) -> None:
        as_read = self.blPara
        self.blPara = copy(as_read)
        if as_read.kind == 0:  # In one font, a line is its spare width and its words.
            self.blPara.lines = [
                (spare, _in_display_order(" ".join(words)).split(" "))
                for spare, words in as_read.lines
            ]
        else:
            self.blPara.lines = [
                line.clone(
                    words=[run.clone(text=_in_display_order(run.text)) for run in line.words]
                )
                for line in as_read.lines
            ]
        super().draw()
        self.blPara = as_read
