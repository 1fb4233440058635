"""A chart as a file of a given physical size, always drawn afresh and on white."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from engine.charts.drawing import draw
from engine.charts.lettering import undrawable
from engine.charts.shapes import Chart, Style
from engine.common.errors import InputError
from engine.common.files import replacing

FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF", "tiff": "TIFF image"}
_MOST_PIXELS = 100_000_000


@dataclass(frozen=True)
class Sheet:
    width: float = 160  # Millimetres.
    height: float = 125
    dpi: int = 300
    greyscale: bool = False
    title: str | None = None  # None keeps the chart's own.

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / 25.4 * self.dpi), round(self.height / 25.4 * self.dpi)


PRESETS = {
    "Page": Sheet(),
    "Journal column": Sheet(85, 92),
    "Slide": Sheet(254, 143, 200),
}


def figure_of(chart: Chart, sheet: Sheet) -> Figure:
    figure = Figure([(side + 1e-6) / sheet.dpi for side in sheet.pixels], sheet.dpi)  # type: ignore[arg-type]
    FigureCanvasAgg(figure)
    size = min(max(0.083 * min(sheet.width, 1.05 * sheet.height), 5), 24)
    style = Style(size, greyscale=sheet.greyscale)
    if sheet.greyscale:
        style = replace(style, ink="#000000", muted="#555555", grid="#e6e6e6")
    draw(chart if sheet.title is None else replace(chart, title=sheet.title), figure, style)
    return figure


def preview_of(chart: Chart, sheet: Sheet, room: tuple[int, int]) -> tuple[bytes, str]:
    """A PNG that fits this many pixels, and any characters that no font here can draw."""
    dpi = int(25.4 * min(room[0] / sheet.width, room[1] / sheet.height))
    figure, file = figure_of(chart, replace(sheet, dpi=dpi)), io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi)
    return file.getvalue(), undrawable("".join(text.get_text() for text in figure.findobj(Text)))


def image_of(chart: Chart, sheet: Sheet, kind: str = "png") -> bytes:
    if sheet.pixels[0] * sheet.pixels[1] > _MOST_PIXELS:
        raise InputError("That image would be over 100 million pixels. Lower the size or the dpi.")
    file = io.BytesIO()
    extra = {"pil_kwargs": {"compression": "tiff_lzw"}} if kind == "tiff" else {}
    figure_of(chart, sheet).savefig(file, format=kind, dpi=sheet.dpi, **extra)  # type: ignore[arg-type]
    return file.getvalue()


def export_chart(chart: Chart, sheet: Sheet, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    kind = "tiff" if kind == "tif" else kind
    if kind not in FORMATS:
        raise InputError("A chart's file name must end in .png, .svg, .pdf or .tiff.")
    with replacing(path) as draft:
        draft.write_bytes(image_of(chart, sheet, kind))
