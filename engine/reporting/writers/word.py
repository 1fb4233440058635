"""Writes the outline as a Word document."""

import datetime
import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from engine.reporting.writers.outline import (
    Block,
    Caption,
    FigureImage,
    Heading,
    Paragraph,
    TextTable,
)

_TEXT_WIDTH = 170


def _add_note(document: Any, text: str) -> None:
    run = document.add_paragraph().add_run(text)
    run.font.size, run.font.color.rgb = Pt(9), RGBColor(0x5D, 0x66, 0x72)


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _add_field(paragraph: Any, code: str, shown: str) -> None:
    """Word works its value out again, so numbers stay right as the author adds figures."""
    instruction = _element("instrText")
    instruction.text = code
    paragraph.add_run()._r.append(_element("fldChar", fldCharType="begin"))
    paragraph.add_run()._r.append(instruction)
    paragraph.add_run()._r.append(_element("fldChar", fldCharType="separate"))
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(_element("fldChar", fldCharType="end"))


def _add_caption(document: Any, caption: Caption) -> None:
    paragraph = document.add_paragraph(f"{caption.kind} ", "Caption")
    if caption.is_continued:
        paragraph.add_run(str(caption.number))
    else:
        _add_field(paragraph, f"SEQ {caption.kind}", str(caption.number))
    paragraph.add_run(". ")
    paragraph.add_run(caption.text).bold = False
    paragraph.paragraph_format.keep_with_next = caption.kind == "Table"
    paragraph.paragraph_format.keep_together = True


def _table_borders() -> Any:
    """Return rules that run across only, as journals draw them."""
    borders = _element("tblBorders")
    for side, colour in (("top", "1C2128"), ("bottom", "1C2128"), ("insideH", "D5DAE0")):
        borders.append(_element(side, val="single", sz="4", color=colour))
    return borders


def _add_table(document: Any, grid: TextTable) -> None:
    if grid.caption:
        _add_caption(document, grid.caption)
    table = document.add_table(len(grid.rows), len(grid.shares))
    table._tbl.tblPr.insert_element_before(_table_borders(), "w:tblLayout", "w:tblLook")
    is_look_up = grid.is_number == [True, True]  # Its figures are read across, so stay close.
    whole = _TEXT_WIDTH / 3 if is_look_up else _TEXT_WIDTH
    table.autofit, widths = False, [Mm(share * whole) for share in grid.shares]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    rows_kept_together = len(grid.rows) - 1 if len(grid.rows) < 35 else 3
    for index, (row, texts) in enumerate(zip(table.rows, grid.rows, strict=True)):
        row._tr.get_or_add_trPr().insert(0, _element("cantSplit"))
        for cell, text, number, width in zip(row.cells, texts, grid.is_number, widths, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            run = paragraph.add_run(text)
            run.font.size, run.bold = Pt(8), not index
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if number else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            paragraph.paragraph_format.keep_with_next = index < rows_kept_together


def _leave_compatibility_mode(document: Any) -> None:
    """The library's template is of Word 2010, and 15 stands for every version since."""
    (compatibility,) = document.settings.element.xpath("w:compat")
    for setting in compatibility.findall(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")


def _blank_document() -> Any:
    document: Any = docx.Document()
    _leave_compatibility_mode(document)
    about = document.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    body = document.styles["Normal"]
    body.font.name, body.font.size, body.paragraph_format.space_after = "Arial", Pt(10), Pt(6)
    body.paragraph_format.space_before = Pt(4)
    caption = document.styles["Caption"]
    caption.font.color.rgb = RGBColor(0x1C, 0x21, 0x28)
    caption.paragraph_format.space_before = Pt(10)
    foot = page.footer.paragraphs[0]
    foot.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(foot, "PAGE", "1")
    return document


def word_of(blocks: Sequence[Block]) -> bytes:
    document = _blank_document()
    for block in blocks:
        match block:
            case Heading():
                document.add_heading(block.text, block.level)
            case Paragraph(is_note=True):
                _add_note(document, block.text)
            case Paragraph():
                paragraph = document.add_paragraph(style="List Bullet" if block.is_bullet else None)
                paragraph.add_run(block.lead).bold = True
                paragraph.add_run(block.text)
            case FigureImage():
                picture = document.add_picture(io.BytesIO(block.png), Mm(block.width))
                picture._inline.docPr.set("name", block.caption.label)
                picture._inline.docPr.set("descr", block.description)
                holder = document.paragraphs[-1]
                holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
                holder.paragraph_format.keep_with_next = True
                holder.paragraph_format.space_before = Pt(12)
                _add_caption(document, block.caption)
            case TextTable():
                _add_table(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
