"""Writes slides as a PowerPoint file, in which all but the pictures of charts can be edited."""

import datetime
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_TICK_LABEL_POSITION
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Mm, Pt

from engine.common import words
from engine.common.table import Table
from engine.common.wording import KeyFigure
from engine.plotting.description import description_of
from engine.plotting.export import png_of
from engine.plotting.figures import FigureSize
from engine.plotting.shapes import Chart
from engine.plotting.text_metrics import width_of
from engine.reporting.advice import Note
from engine.reporting.slides import Hundred, Slide
from engine.reporting.writers.slide_text import (
    POINT,
    SMALLEST,
    SPACE,
    Box,
    clean,
    fitted,
    height_of,
)

_WIDTH, _HEIGHT = 338.67, 190.5
_TITLE = Box(16, 8, 306, 27)
_BODY = Box(16, 39, 306, 136)
_FOOT = Box(16, 177, 306, 11)
_TILES = 42  # Their height.
_GAP = 7
_PADDING = 3, 1  # Of a table's cell: across and down.
_COVER, _WITH_TEXT, _TITLE_ONLY = 0, 1, 5  # Layouts of the library's template.
_INK, _MUTED, _BLUE, _RUST = map(RGBColor.from_string, ("1C2128", "5D6672", "0B4F9E", "A8430A"))
_PALE, _GREY, _WHITE = map(RGBColor.from_string, ("EEF3F9", "D5DAE0", "FFFFFF"))
_FONT = "Arial"  # That in which text is measured.
_CHART_TEXT = 14  # Points.
_LONGEST_CELL = 48


def powerpoint_of(slides: Sequence[Slide], warning: str = "") -> tuple[bytes, str]:
    """Return the file, and any characters of its pictures that no font here has."""
    deck = _wide_deck()
    cover, *rest = slides
    about = deck.core_properties
    about.title = clean(cover.title, 250)
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    _add_cover(deck, cover, warning)
    undrawn = "".join(_add_slide(deck, slide, warning) for slide in rest)
    _list_notes_master(deck)
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue(), undrawn


def _wide_deck() -> Any:
    """The template is four by three, and a slide that the user adds should fit too."""
    deck: Any = Presentation()
    stretch = Mm(_WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Mm(_WIDTH), Mm(_HEIGHT)
    del deck.element.sldSz.attrib["type"]
    shapes = [shape for each in (deck.slide_master, *deck.slide_layouts) for shape in each.shapes]
    places = [(shape.left, shape.top, shape.width, shape.height) for shape in shapes]
    for shape, (left, top, width, height) in zip(shapes, places, strict=True):
        shape.left, shape.top = round(left * stretch), top
        shape.width, shape.height = round(width * stretch), height
    return deck


def _list_notes_master(deck: Any) -> None:
    """The library leaves the notes' master out of the deck's list, and Keynote then refuses it."""
    link = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listed = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link}"/>'
    deck.element.sldMasterIdLst.addnext(parse_xml(f"{listed}</p:notesMasterIdLst>"))


def _add_cover(deck: Any, slide: Slide, warning: str) -> None:
    page = deck.slides.add_slide(deck.slide_layouts[_COVER])
    page.background.fill.solid()
    page.background.fill.fore_color.rgb = _RUST if slide.is_warning else _BLUE
    line, source = slide.points
    _write(page.shapes.title, [slide.title], Box(24, 22, 290, 30), 28, _WHITE)
    _write(page.placeholders[1], [line], Box(24, 56, 290, 84), 48, _WHITE, is_bold=True)
    _add_text(page, [source, *filter(None, [warning])], Box(24, 148, 290, 26), 18, _WHITE)


def _add_slide(deck: Any, slide: Slide, warning: str) -> str:
    page = deck.slides.add_slide(deck.slide_layouts[_WITH_TEXT if slide.points else _TITLE_ONLY])
    accent = _RUST if slide.is_warning else _BLUE
    _write(page.shapes.title, [slide.title], _TITLE, 30, accent, is_bold=True)
    body = _BODY
    if slide.figures:
        row, body = body.cut(_TILES, _GAP)
        _add_tiles(page, slide.figures, row, accent)
    if slide.notes:
        _add_notes(page, slide.notes, body, accent)
    words_box, picture_box, table_box = _places(slide, body)
    if slide.points:
        _write_points(page.placeholders[1], slide.points, words_box)
    if slide.hundreds:
        boxes = picture_box.columns([1] * len(slide.hundreds), 2 * _GAP)
        for hundred, box in zip(slide.hundreds, boxes, strict=True):
            _add_hundred(page, hundred, box)
    if slide.table is not None:
        _add_table(page, slide.table, table_box)
    if slide.bars is not None:
        _add_bars(page, slide.bars, picture_box)
    undrawn = "" if slide.chart is None else _add_picture(page, slide.chart, picture_box)
    if foot := f"{warning} {slide.footnote}".strip():
        _add_text(page, [foot], _FOOT, 14, _RUST if warning else _MUTED)
    return undrawn


def _places(slide: Slide, body: Box) -> tuple[Box, Box, Box]:
    """Return where the points, the picture and the table go."""
    if slide.table is not None and (slide.chart is not None or slide.hundreds):
        picture, table = body.columns([4, 5] if slide.chart else [1, 2], _GAP)
        points = table
        if slide.points:
            table, points = table.cut(0.58 * table.height, _GAP / 2)
        return points, picture, table
    if slide.figures:
        points, shown = body.columns([2, 3], _GAP)
    else:
        shown, points = body.columns([2, 1], 1.5 * _GAP)
    return points, shown, shown


def _place(box: Box) -> tuple[Mm, ...]:
    return tuple(Mm(each) for each in box)


def _describe(shape: Any, name: str, description: str) -> None:
    """Give it the name and the alt text that a screen reader speaks."""
    shape.name = clean(name, 200)
    shape.element.xpath(".//p:cNvPr")[0].set("descr", clean(description, 1000))


def _add_run(paragraph: Any, text: str, size: int, colour: RGBColor, is_bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text = text
    run.font.name, run.font.size, run.font.bold = _FONT, Pt(size), is_bold
    run.font.color.rgb = colour


def _frame_of(shape: Any, box: Box, across: float = 0, down: float = 0) -> Any:
    shape.left, shape.top, shape.width, shape.height = _place(box)
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = Mm(across)
    frame.margin_top = frame.margin_bottom = Mm(down)
    return frame


def _paragraph(frame: Any, place: int, space_before: float = 0) -> Any:
    paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT
    paragraph.space_before = Pt(space_before if place else 0)
    return paragraph


def _write(
    shape: Any, texts: Sequence[str], box: Box, most: int, colour: RGBColor, is_bold: bool = False
) -> None:
    texts, size = fitted(texts, box, most, is_bold)
    frame = _frame_of(shape, box)
    for place, text in enumerate(texts):
        _add_run(_paragraph(frame, place, SPACE * size), text, size, colour, is_bold)


def _add_text(page: Any, texts: Sequence[str], box: Box, most: int, colour: RGBColor) -> None:
    _write(page.shapes.add_textbox(*_place(box)), texts, box, most, colour)


def _write_points(shape: Any, points: Sequence[str], box: Box) -> None:
    """They have no bullets, and are spread over the height that they leave."""
    texts, size = fitted(points, box, 24)
    spare = (box.height - height_of(texts, size, box.width)) / POINT / (len(texts) + 1)
    frame = _frame_of(shape, box)
    for place, text in enumerate(texts):
        paragraph = _paragraph(frame, place, SPACE * size + min(spare, size))
        _add_run(paragraph, text, size, _INK)
        look = paragraph._p.get_or_add_pPr()
        look.attrib.update({"marL": "0", "indent": "0"})
        look.append(parse_xml(f"<a:buNone {nsdecls('a')}/>"))


def _add_shape(shapes: Any, kind: MSO_SHAPE, box: Box, colour: RGBColor) -> Any:
    shape = shapes.add_shape(kind, *_place(box))
    shape.element.remove(shape.element.xpath("p:style")[0])  # The template's outline and shadow.
    shape.fill.solid()
    shape.fill.fore_color.rgb = colour
    return shape


def _add_tiles(page: Any, figures: Sequence[KeyFigure], row: Box, accent: RGBColor) -> None:
    """Each line has one size in all the tiles."""
    boxes = row.columns([1] * len(figures), _GAP)
    inner = boxes[0].inset(5, 1.5)
    note_height = 7 if any(each.note for each in figures) else 0
    lines = (
        ([each.value for each in figures], 17.5, 40, accent),
        ([each.meaning for each in figures], inner.height - 17.5 - note_height, 20, _INK),
        ([each.note for each in figures], note_height, 16, _MUTED),
    )
    anchor = MSO_ANCHOR.TOP if note_height else MSO_ANCHOR.MIDDLE
    tiles = [_add_shape(page.shapes, MSO_SHAPE.RECTANGLE, box, _PALE) for box in boxes]
    for tile, box, figure in zip(tiles, boxes, figures, strict=True):
        _frame_of(tile, box, 5, 1.5).vertical_anchor = anchor
        _describe(tile, "Key figure", f"{figure.value} {figure.meaning} {figure.note}")
    for place, (texts, height, most, colour) in enumerate(lines):
        fits = [fitted([text], inner._replace(height=height), most, not place) for text in texts]
        size = min(size for _, size in fits)
        for tile, ((text,), _) in zip(tiles, fits, strict=True):
            if text:
                _add_run(_paragraph(tile.text_frame, place), text, size, colour, not place)


def _add_hundred(page: Any, hundred: Hundred, box: Box) -> None:
    colour, value = _BLUE if hundred.is_good else _RUST, words.of_hundred(hundred.share)
    side = min(box.width, box.height - 40)
    head, rest = box.cut(18)
    caption, grid = rest.cut(19, 3)
    _write(page.shapes.add_textbox(*_place(head)), [value], head, 40, colour, is_bold=True)
    _add_text(page, [hundred.meaning], caption, 20, _INK)
    group, step = page.shapes.add_group_shape(), side / 10
    coloured = round(100 * hundred.share)
    for index in range(100):
        row, column = divmod(index, 10)
        dot = Box(grid.left + column * step, grid.top + row * step, 0.82 * step, 0.82 * step)
        _add_shape(group.shapes, MSO_SHAPE.OVAL, dot, colour if index < coloured else _GREY)
    meaning = f"A hundred dots, with {coloured} coloured: {value} {hundred.meaning}."
    _describe(group, "A hundred dots", meaning)


def _add_grid(page: Any, box: Box, widths: Sequence[float], count: int) -> Any:
    shape = page.shapes.add_table(count, len(widths), *_place(box))
    for column, width in zip(shape.table.columns, widths, strict=True):
        column.width = Mm(width)
    return shape


def _cell_paragraph(cell: Any, colour: RGBColor) -> Any:
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    cell.margin_left = cell.margin_right = Mm(_PADDING[0])
    cell.margin_top = cell.margin_bottom = Mm(_PADDING[1])
    cell.fill.solid()
    cell.fill.fore_color.rgb = colour
    return cell.text_frame.paragraphs[0]


def _add_notes(page: Any, notes: Sequence[Note], box: Box, accent: RGBColor) -> None:
    widths = 66, box.width - 66
    shape = _add_grid(page, box, widths, len(notes))
    shape.table.first_row, shape.table.first_col = False, True
    _describe(shape, "Notes", f"A line on each of: {words.listed(each.topic for each in notes)}.")
    room = Box(0, 0, widths[1], box.height / len(notes)).inset(*_PADDING)
    fits = [fitted([each.text], room, 22) for each in notes]
    size = min(size for _, size in fits)
    for index, (note, ((text,), _)) in enumerate(zip(notes, fits, strict=True)):
        topic, words_cell = shape.table.rows[index].cells
        paper = _WHITE if index % 2 else _PALE
        _add_run(_cell_paragraph(topic, paper), note.topic, size, accent, is_bold=True)
        _add_run(_cell_paragraph(words_cell, paper), text, size, _INK)


def _column_widths(table: Table, rows: list[list[str]], size: int, whole: float) -> list[float]:
    """A column of figures is as wide as they are. Those of words share what is left."""
    widths = [
        2 * _PADDING[0]
        + 1
        + POINT * max(width_of(text, size, True) for text in (*head.split(), *cells))
        for head, *cells in zip(*rows, strict=True)
    ]
    wordy = [at for at, field in enumerate(table.fields) if not field.is_numeric]
    excess = sum(widths) - whole
    if excess <= 0:
        return [width - excess / len(widths) for width in widths]
    scale = max(1 - excess / sum(widths[at] for at in wordy), 0.1)
    widths = [width * scale if at in wordy else width for at, width in enumerate(widths)]
    return [width * whole / sum(widths) for width in widths]


def _add_table(page: Any, table: Table, box: Box) -> None:
    rows = [[clean(words.clipped(cell, _LONGEST_CELL)) for cell in row] for row in table.texts()]
    for size in range(20, SMALLEST - 1, -1):
        widths = _column_widths(table, rows, size, box.width)
        rooms = [width - 2 * _PADDING[0] for width in widths]
        heights = [
            2 * _PADDING[1]
            + max(
                height_of([text], size, room, True) for text, room in zip(row, rooms, strict=True)
            )
            for row in rows
        ]
        words_are_whole = all(
            POINT * width_of(word[:14], size, True) <= room
            for row in rows
            for text, room in zip(row, rooms, strict=True)
            for word in text.split()
        )
        if sum(heights) <= box.height and words_are_whole:
            break
    shape = _add_grid(page, box, widths, len(rows))
    _describe(shape, table.title, f"A table of {words.listed(rows[0])}.")
    spare = max(box.height - sum(heights), 0) / len(rows)
    for index, (row, texts) in enumerate(zip(shape.table.rows, rows, strict=True)):
        row.height = Mm(heights[index] + spare)
        paper = _BLUE if index == 0 else (_PALE, _WHITE)[index % 2]
        for cell, text, field in zip(row.cells, texts, table.fields, strict=True):
            paragraph = _cell_paragraph(cell, paper)
            paragraph.alignment = PP_ALIGN.RIGHT if field.is_numeric else PP_ALIGN.LEFT
            _add_run(paragraph, text, size, _INK if index else _WHITE, not index)


def _add_bars(page: Any, table: Table, box: Box) -> None:
    names, sizes = table.fields
    data: Any = CategoryChartData(number_format="0")
    # The chart's own workbook would run a name that starts like a formula.
    data.categories = [clean(words.shortened(name, 44)).replace("=", "＝") for name in names.values]
    data.add_series(sizes.name, sizes.values)
    shape = page.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *_place(box), data)
    bars = "; ".join(f"{name}, {size}" for name, size in table.texts()[1:])
    _describe(shape, table.title, f"A bar chart. {table.title}: {bars}.")
    chart = shape.chart
    chart.font.name, chart.font.size = _FONT, Pt(18)
    chart.has_legend = False
    _add_run(chart.chart_title.text_frame.paragraphs[0], table.title, 18, _MUTED)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    chart.value_axis.visible = False
    chart.value_axis.has_major_gridlines = False
    chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = 0, 1.12 * max(sizes.values)
    plot = chart.plots[0]
    plot.gap_width = 50
    plot.vary_by_categories = False
    series = plot.series[0]
    series.data_labels.show_value = True
    series.format.fill.solid()
    series.format.fill.fore_color.rgb = _BLUE


def _add_picture(page: Any, chart: Chart, box: Box) -> str:
    figure_size = FigureSize(box.width, box.height, 180, footer=False)
    png, undrawn = png_of(replace(chart, title=""), figure_size, _CHART_TEXT)
    picture = page.shapes.add_picture(io.BytesIO(png), *_place(box))
    _describe(picture, chart.title, description_of(chart))
    page.notes_slide.notes_text_frame.text = clean(f"{chart.title}. {chart.caption}", 2000)
    return undrawn
