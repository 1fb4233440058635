"""The outline as a Word document."""

import datetime
import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt, RGBColor

from engine.documents.outline import Block, Grid, Heading, Paragraph, Picture

_TEXT_WIDTH = 170


def _note(document: Any, text: str) -> None:
    run = document.add_paragraph().add_run(text)
    run.font.size, run.font.color.rgb = Pt(9), RGBColor(0x5D, 0x66, 0x72)


def _grid(document: Any, grid: Grid) -> None:
    table = document.add_table(len(grid.rows), len(grid.shares), "Table Grid")
    table.autofit, widths = False, [Mm(share * _TEXT_WIDTH) for share in grid.shares]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    for index, (row, texts) in enumerate(zip(table.rows, grid.rows, strict=True)):
        for cell, text, number, width in zip(row.cells, texts, grid.is_number, widths, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            run = paragraph.add_run(text)
            run.font.size, run.bold = Pt(8), not index
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if number else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            paragraph.paragraph_format.keep_with_next = len(grid.rows) < 20
    document.add_paragraph().paragraph_format.space_after = Pt(0)


def word_of(blocks: Sequence[Block]) -> bytes:
    document: Any = docx.Document()
    about = document.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    body = document.styles["Normal"]
    body.font.name, body.font.size, body.paragraph_format.space_after = "Arial", Pt(10), Pt(6)
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        match block:
            case Heading():
                heading = document.add_heading(block.text, block.level)
                # LibreOffice would leave it behind on the page before its picture.
                heading.paragraph_format.page_break_before = isinstance(following, Picture)
            case Paragraph(is_note=True):
                _note(document, block.text)
            case Paragraph():
                paragraph = document.add_paragraph(style="List Bullet" if block.is_bullet else None)
                paragraph.add_run(block.lead).bold = True
                paragraph.add_run(block.text)
            case Picture():
                document.add_picture(io.BytesIO(block.png), Mm(block.width))
                document.paragraphs[-1].paragraph_format.keep_with_next = True
                _note(document, block.caption)
            case Grid():
                _grid(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
