"""The outline as a PDF."""

import io
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from engine.plotting.text_metrics import bundled_font, fonts_with
from engine.reporting.writers import bidirectional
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
    """Empty for our own font, and None if this computer has none that can be embedded."""
    for path in fonts_with(character) if ord(character) > 255 else [bundled_font()]:
        if path == bundled_font():
            return ""
        if name := _embedded(path):
            return name
    return None


@cache
def _font_for(character: str) -> str:
    """Failing any that can be embedded, one that many PDF readers supply."""
    if (name := _own_font(character)) is not None:
        return name
    korean = "\uac00" <= character <= "\ud7af"
    japanese = character.encode("cp932", "ignore")
    name = "HYGothic-Medium" if korean else "HeiseiKakuGo-W5" if japanese else "STSong-Light"
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name


def unprintable(blocks: Sequence[Block]) -> str:
    """The characters for which the PDF holds no font."""
    characters = dict.fromkeys("".join(map(text_of, blocks)))
    return "".join(each for each in characters if _own_font(each) is None)


def _marked(text: str) -> str:
    text = bidirectional.joined(text)
    runs = ((font, escape("".join(run))) for font, run in groupby(text, _font_for))
    return "".join(f'<font name="{font}">{run}</font>' if font else run for font, run in runs)


def _caption(caption: Caption) -> Any:
    return bidirectional.BidiParagraph(f"<b>{caption.label}.</b> {_marked(caption.text)}", _CAPTION)


def _grid(grid: TextTable) -> Any:
    def cell(text: str, number: bool, header: bool) -> Any:
        look = _style(7.5, alignment=2 * number, fontName=_BOLD if header else _PLAIN)
        return bidirectional.BidiParagraph(_marked(text), look)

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
            return bidirectional.BidiParagraph(_marked(block.text), _HEADINGS[block.level])
        case Paragraph():
            text = f"<b>{_marked(block.lead)}</b>{_marked(block.text)}"
            if block.is_bullet:
                return bidirectional.BidiParagraph(text, _BULLET, bulletText="•")
            return bidirectional.BidiParagraph(text, _NOTE if block.is_note else _BODY)
        case FigureImage():
            image = platypus.Image(io.BytesIO(block.png), block.width * mm, block.height * mm)
            rows = [[image], [_caption(block.caption)]]
            style = [("ALIGN", (0, 0), (0, 0), "CENTER"), ("LEFTPADDING", (0, 0), (0, 1), 0)]
            return platypus.Table(rows, [_TEXT_WIDTH], style=style, splitByRow=0, spaceAfter=8)
        case TextTable():
            return _grid(block)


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
