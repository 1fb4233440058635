"""Draws one figure of a given size: a chart, or several as lettered panels over one footer."""

from collections.abc import Iterator
from dataclasses import replace

from matplotlib.figure import Figure

from engine.plotting.drawing import draw
from engine.plotting.figures import LETTERS, FigureSize, MultiPanel, grid_of
from engine.plotting.shapes import Chart, Lines, Style, Whiskers
from engine.plotting.text_metrics import LINE, height_of, wrapped

_MOST_FOOTER_LINES = 12


def draw_multi_panel(plate: MultiPanel, figure: Figure, sheet: FigureSize) -> None:
    rows, columns = grid_of(len(plate.charts), sheet.width)
    tall = sheet.height / rows
    if all(isinstance(each, Whiskers) and tall >= 20 + 8 * len(each.dots) for each in plate.charts):
        tall = max(tall, 0.58 * sheet.width / columns)  # A few dots need little height.
    size = min(max(0.083 * min(sheet.width / columns, 1.05 * tall), 5), 24)
    style = Style(size, greyscale=sheet.greyscale)
    if sheet.greyscale:
        style = replace(style, ink="#000000", muted="#555555", grid="#e6e6e6")
    footer = f"{plate.warning} {plate.caption if sheet.footer else ''}".strip()
    if len(plate.charts) == 1:
        draw(replace(plate.charts[0], caption=footer), figure, style)
        return
    width, height = figure.get_size_inches() * 72
    figure.set_facecolor(style.paper)
    foot = _footer(figure, footer, style)
    gutter = 1.3 * size  # For the letter.
    cell_height = (height - foot) / rows
    grid = figure.add_gridspec(
        rows + 1,
        2 * columns,
        width_ratios=[gutter, width / columns - gutter] * columns,
        height_ratios=[*[cell_height] * rows, foot],
    )
    for place, chart in enumerate(_with_shared_patterns(plate.charts)):
        row, column = divmod(place, columns)
        panel = figure.add_subfigure(grid[row, 2 * column + 1])
        draw(replace(chart, caption=""), panel, style)  # type: ignore[arg-type]
        x = column / columns + 0.4 * size / width
        y = 1 - (row * cell_height + 0.55 * size) / height
        look = {"fontsize": 1.5 * size, "weight": "bold", "va": "top", "color": style.ink}
        figure.text(x, y, LETTERS[place], look)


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


def _footer(figure: Figure, text: str, style: Style) -> float:
    """Returns the height that it takes, in points."""
    if not text:
        return 0.0
    width, height = figure.get_size_inches() * 72
    margin = 0.7 * style.size
    size = 0.85 * style.size
    text = wrapped(text, size, width - 2 * margin, _MOST_FOOTER_LINES)
    look = {"fontsize": size, "va": "bottom", "color": style.muted, "linespacing": LINE - 0.1}
    figure.text(margin / width, margin / height, text, look)
    return min(height_of(text, size) + margin, height / 2)
