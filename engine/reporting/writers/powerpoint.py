"""Writes slides as a PowerPoint file, with real text and tables."""

import datetime
import io
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_TICK_LABEL_POSITION
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Mm, Pt

from engine.common import words
from engine.common.table import Table
from engine.plotting.export import png_of
from engine.plotting.figures import FigureSize, MultiPanel
from engine.plotting.shapes import Chart
from engine.reporting.slides import Slide


class _Box(NamedTuple):
    """A place on a slide, in millimetres."""

    left: float
    top: float
    width: float
    height: float

    @property
    def place(self) -> tuple[Mm, ...]:
        return tuple(Mm(each) for each in self)


_WIDTH, _HEIGHT = 338.67, 190.5
_TITLE = _Box(16, 9, 306, 28)
_WHOLE = _Box(16, 42, 306, 134)
_LEFT = _Box(16, 42, 134, 134)
_RIGHT = _Box(158, 42, 164, 134)
_UPPER = _Box(16, 40, 306, 40)
_LOWER = _Box(18, 84, 302, 92)
_FOOT = _Box(16, 178, 306, 9)
_COVER, _WITH_TEXT, _TITLE_ONLY = 0, 1, 5  # Layouts of the library's template.
_INK, _BLUE, _PALE, _WHITE = map(RGBColor.from_string, ("1C2128", "0B4F9E", "EEF3F9", "FFFFFF"))
_POINT = 0.3528  # Millimetres.
_LETTER = 0.54  # The width of one, in font sizes, with some to spare for a wider font.
_BOLD_LETTER = 0.62
_LONGEST_TEXT = 600
_LONGEST_CELL = 60


def powerpoint_of(slides: Sequence[Slide], warning: str = "") -> tuple[bytes, str]:
    """Return the file, and any characters of its pictures that no font here has."""
    deck = _wide_deck()
    cover, *rest = slides
    about = deck.core_properties
    about.title = _clean(cover.title, 250)
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page = deck.slides.add_slide(deck.slide_layouts[_COVER])
    _write(page.shapes.title, [cover.title], _Box(24, 45, 290, 50), 40, is_title=True)
    _write(page.placeholders[1], cover.points, _Box(24, 100, 290, 50), 22)
    undrawn = "".join(_add_slide(deck, slide) for slide in rest)
    if warning:
        for page in deck.slides:
            _write(page.shapes.add_textbox(*_FOOT.place), [warning], _FOOT, 12)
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


def _add_slide(deck: Any, slide: Slide) -> str:
    page = deck.slides.add_slide(deck.slide_layouts[_WITH_TEXT if slide.points else _TITLE_ONLY])
    _write(page.shapes.title, [slide.title], _TITLE, 26, is_title=True)
    text_box, table_box = _LEFT, _RIGHT
    if slide.chart is not None:
        table_box = _LEFT
    elif slide.table is None and slide.bars is None:
        text_box = _WHOLE
    elif slide.is_wide:
        text_box, table_box = _UPPER, _LOWER
    if slide.points:
        _write(page.placeholders[1], slide.points, text_box, 20)
    if slide.table is not None:
        _add_table(page, slide.table, table_box)
    if slide.bars is not None:
        _add_bars(page, slide.bars)
    return "" if slide.chart is None else _add_picture(page, slide.chart)


def _clean(text: str, most: int) -> str:
    return " ".join(words.printable(words.clipped(text, most)).split())


def _fitting_size(texts: Sequence[str], box: _Box, most: int, letter: float) -> int:
    """Only PowerPoint itself shrinks text to fit, and only once it is edited."""
    for size in range(most, 10, -1):
        per_line = (box.width - 14) / (letter * size * _POINT)
        lines = sum(math.ceil(len(text) / per_line) for text in texts)
        if (1.2 * lines + 0.6 * (len(texts) - 1)) * size * _POINT <= box.height - 3:
            return size
    return 10


def _write(shape: Any, texts: Sequence[str], box: _Box, most: int, is_title: bool = False) -> None:
    shape.left, shape.top, shape.width, shape.height = box.place
    texts = [_clean(text, _LONGEST_TEXT) for text in texts]
    size = _fitting_size(texts, box, most, _BOLD_LETTER if is_title else _LETTER)
    frame = shape.text_frame
    frame.word_wrap = True
    for place, text in enumerate(texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.LEFT
        paragraph.space_before = Pt(0.6 * size if place else 0)
        _add_run(paragraph, text, size, _BLUE if is_title else _INK, is_title)


def _add_run(paragraph: Any, text: str, size: int, colour: RGBColor, is_bold: bool) -> None:
    run = paragraph.add_run()
    run.text = text
    run.font.size = Pt(size)
    run.font.bold = is_bold
    run.font.color.rgb = colour


def _add_table(page: Any, table: Table, box: _Box) -> None:
    rows = [[_clean(cell, _LONGEST_CELL) for cell in row] for row in table.texts()]
    widths = [
        3 + max(*map(len, cells), *map(len, head.split()), min(len(head), 12), 4)
        for head, *cells in zip(*rows, strict=True)
    ]
    size = int(min(18, max(10, box.width / (0.56 * _POINT * sum(widths)))))
    height = min(box.height, 12 * len(rows))
    grid = page.shapes.add_table(len(rows), len(widths), *box._replace(height=height).place).table
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Mm(box.width * width / sum(widths))
    for index, (row, texts) in enumerate(zip(grid.rows, rows, strict=True)):
        for cell, text, field in zip(row.cells, texts, table.fields, strict=True):
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            cell.fill.fore_color.rgb = _row_colour(index)
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if field.is_numeric else PP_ALIGN.LEFT
            _add_run(paragraph, text, size, _INK if index else _WHITE, not index)


def _row_colour(index: int) -> RGBColor:
    if index == 0:
        return _BLUE
    return _WHITE if index % 2 else _PALE


def _add_bars(page: Any, table: Table) -> None:
    names, sizes = table.fields
    data: Any = CategoryChartData(number_format="0.000")
    # The chart's own workbook would run a name that starts like a formula.
    data.categories = [_clean(name, 30).replace("=", "＝") for name in names.values]
    data.add_series(sizes.name, [None if math.isnan(each) else each for each in sizes.values])
    chart = page.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *_RIGHT.place, data).chart
    chart.font.size = Pt(14)
    chart.has_legend = False
    _add_run(chart.chart_title.text_frame.paragraphs[0], sizes.name, 14, _INK, False)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    chart.value_axis.visible = False
    chart.value_axis.has_major_gridlines = False
    plot = chart.plots[0]
    plot.gap_width = 50
    plot.vary_by_categories = False
    series = plot.series[0]
    series.data_labels.show_value = True
    series.invert_if_negative = False
    series.format.fill.solid()
    series.format.fill.fore_color.rgb = _BLUE


def _add_picture(page: Any, chart: Chart) -> str:
    figure_size = FigureSize(_RIGHT.width, _RIGHT.height, 180, footer=False)
    png, undrawn = png_of(MultiPanel((replace(chart, title=""),)), figure_size)
    picture = page.shapes.add_picture(io.BytesIO(png), *_RIGHT.place)
    picture.name = _clean(chart.title, 200)
    page.notes_slide.notes_text_frame.text = _clean(f"{chart.title}. {chart.caption}", 2000)
    return undrawn
