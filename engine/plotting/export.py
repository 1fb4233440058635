"""Draws a chart, or several as lettered panels, as a file of a given physical size.

It is always drawn afresh, and on white.
"""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.plotting.alignment import DrawnPanel, line_up
from engine.plotting.drawing import draw
from engine.plotting.figures import LETTERS, MM_PER_INCH, FigureSize, MultiPanel, grid_of
from engine.plotting.shapes import Chart, Lines, Style, Whiskers
from engine.plotting.text_metrics import LINE, height_of, undrawable, wrapped

FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF", "tiff": "TIFF image"}
_MOST_PIXELS = 100_000_000
_MOST_FOOTER_LINES = 12


def figure_of(chart: Chart | MultiPanel, figure_size: FigureSize, text_size: float = 0) -> Figure:
    """Without a `text_size`, in points, the text is sized to suit the figure."""
    width, height = ((side + 1e-6) / figure_size.dpi for side in figure_size.pixels)
    figure = Figure((width, height), figure_size.dpi)
    FigureCanvasAgg(figure)
    panels = chart if isinstance(chart, MultiPanel) else MultiPanel((chart,))
    _draw_panels(panels, figure, figure_size, text_size)
    return figure


def preview_of(
    chart: Chart | MultiPanel, figure_size: FigureSize, pixels: tuple[int, int]
) -> tuple[bytes, str]:
    """Return a PNG that fits this many pixels, and any characters that no font here can draw."""
    dpi = int(MM_PER_INCH * min(pixels[0] / figure_size.width, pixels[1] / figure_size.height))
    return png_of(chart, replace(figure_size, dpi=dpi))


def png_of(
    chart: Chart | MultiPanel, figure_size: FigureSize, text_size: float = 0
) -> tuple[bytes, str]:
    """Return a PNG, and any characters that no font here can draw."""
    figure = figure_of(chart, figure_size, text_size)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=figure_size.dpi)
    return file.getvalue(), undrawable("".join(text.get_text() for text in figure.findobj(Text)))


def image_of(chart: Chart | MultiPanel, figure_size: FigureSize, kind: str = "png") -> bytes:
    if figure_size.pixels[0] * figure_size.pixels[1] > _MOST_PIXELS:
        raise InputError("That image would be over 100 million pixels. Lower the size or the dpi.")
    file = io.BytesIO()
    extra = {"pil_kwargs": {"compression": "tiff_lzw"}} if kind == "tiff" else {}
    figure_of(chart, figure_size).savefig(file, format=kind, dpi=figure_size.dpi, **extra)  # type: ignore[arg-type]
    return file.getvalue()


def export_chart(chart: Chart | MultiPanel, figure_size: FigureSize, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    kind = "tiff" if kind == "tif" else kind
    if kind not in FORMATS:
        raise InputError("A chart's file name must end in .png, .svg, .pdf or .tiff.")
    with replacing(path) as draft:
        draft.write_bytes(image_of(chart, figure_size, kind))


def _draw_panels(
    panels: MultiPanel, figure: Figure, figure_size: FigureSize, text_size: float
) -> None:
    rows, columns = grid_of(len(panels.charts), figure_size.width)
    tall = figure_size.height / rows
    if all(
        isinstance(each, Whiskers) and tall >= 20 + 8 * len(each.dots) for each in panels.charts
    ):
        tall = max(tall, 0.58 * figure_size.width / columns)  # A few dots need little height.
    size = text_size or min(max(0.083 * min(figure_size.width / columns, 1.05 * tall), 5), 24)
    style = Style(size, greyscale=figure_size.greyscale)
    if figure_size.greyscale:
        style = replace(style, ink="#000000", muted="#555555", grid="#e6e6e6")
    caption = panels.caption if figure_size.footer else ""
    footer = f"{panels.warning} {caption}".strip()
    if len(panels.charts) == 1:
        draw(replace(panels.charts[0], caption=footer), figure, style)
        return
    width, height = figure.get_size_inches() * 72
    figure.set_facecolor(style.paper)
    foot = _draw_footer(figure, footer, style)
    gutter = 1.3 * size  # For the letter.
    cell_height = (height - foot) / rows
    grid = figure.add_gridspec(
        rows + 1,
        2 * columns,
        width_ratios=[gutter, width / columns - gutter] * columns,
        height_ratios=[*[cell_height] * rows, foot],
    )
    drawn = []
    for place, chart in enumerate(_with_shared_patterns(panels.charts)):
        row, column = divmod(place, columns)
        panel = figure.add_subfigure(grid[row, 2 * column + 1])
        drawn.append(DrawnPanel(replace(chart, caption=""), panel, style))  # type: ignore[arg-type]
        x = column / columns + 0.4 * size / width
        y = 1 - (row * cell_height + 0.55 * size) / height
        look = {"fontsize": 1.5 * size, "weight": "bold", "va": "top", "color": style.ink}
        figure.text(x, y, LETTERS[place], look)
    line_up(drawn, columns)


def _with_shared_patterns(charts: tuple[Chart, ...]) -> Iterator[Chart]:
    """In greyscale, a curve has the same line style in every panel."""
    patterns: dict[str, int] = {}
    for chart in charts:
        if not isinstance(chart, Lines):
            yield chart
            continue
        for each in chart.series:
            if each.role not in ("reference", "faint"):
                patterns.setdefault(each.label, len(patterns))
        yield replace(
            chart, series=[replace(s, pattern=patterns.get(s.label)) for s in chart.series]
        )


def _draw_footer(figure: Figure, text: str, style: Style) -> float:
    """Return the height that it takes, in points."""
    if not text:
        return 0.0
    width, height = figure.get_size_inches() * 72
    margin = 0.7 * style.size
    size = 0.85 * style.size
    text = wrapped(text, size, width - 2 * margin, _MOST_FOOTER_LINES)
    look = {"fontsize": size, "va": "bottom", "color": style.muted, "linespacing": LINE - 0.1}
    figure.text(margin / width, margin / height, text, look)
    return min(height_of(text, size) + margin, height / 2)
