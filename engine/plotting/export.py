"""A chart as a file of a given physical size, always drawn afresh and on white."""

import io
from dataclasses import replace
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.plotting.figures import FigureSize, MultiPanel
from engine.plotting.multi_panel import draw_multi_panel
from engine.plotting.shapes import Chart
from engine.plotting.text_metrics import undrawable

FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF", "tiff": "TIFF image"}
_MOST_PIXELS = 100_000_000


def figure_of(chart: Chart | MultiPanel, sheet: FigureSize) -> Figure:
    figure = Figure([(side + 1e-6) / sheet.dpi for side in sheet.pixels], sheet.dpi)  # type: ignore[arg-type]
    FigureCanvasAgg(figure)
    draw_multi_panel(
        chart if isinstance(chart, MultiPanel) else MultiPanel((chart,)), figure, sheet
    )
    return figure


def preview_of(
    chart: Chart | MultiPanel, sheet: FigureSize, room: tuple[int, int]
) -> tuple[bytes, str]:
    """A PNG that fits this many pixels, and any characters that no font here can draw."""
    dpi = int(25.4 * min(room[0] / sheet.width, room[1] / sheet.height))
    return png_of(chart, replace(sheet, dpi=dpi))


def png_of(chart: Chart | MultiPanel, sheet: FigureSize) -> tuple[bytes, str]:
    """With any characters that no font here can draw."""
    figure = figure_of(chart, sheet)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=sheet.dpi)
    return file.getvalue(), undrawable("".join(text.get_text() for text in figure.findobj(Text)))


def image_of(chart: Chart | MultiPanel, sheet: FigureSize, kind: str = "png") -> bytes:
    if sheet.pixels[0] * sheet.pixels[1] > _MOST_PIXELS:
        raise InputError("That image would be over 100 million pixels. Lower the size or the dpi.")
    file = io.BytesIO()
    extra = {"pil_kwargs": {"compression": "tiff_lzw"}} if kind == "tiff" else {}
    figure_of(chart, sheet).savefig(file, format=kind, dpi=sheet.dpi, **extra)  # type: ignore[arg-type]
    return file.getvalue()


def export_chart(chart: Chart | MultiPanel, sheet: FigureSize, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    kind = "tiff" if kind == "tif" else kind
    if kind not in FORMATS:
        raise InputError("A chart's file name must end in .png, .svg, .pdf or .tiff.")
    with replacing(path) as draft:
        draft.write_bytes(image_of(chart, sheet, kind))
