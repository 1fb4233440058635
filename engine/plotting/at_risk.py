"""Draws the numbers at risk beneath curves over time."""

from matplotlib.axes import Axes

from engine.common import words
from engine.plotting.page import ChartPage, Rect
from engine.plotting.shapes import Lines
from engine.plotting.text_metrics import shortened, width_of

_ROW = 1.3  # In font sizes.
_WIDEST_NAME = 7


def make_room(area: Rect, chart: Lines, size: float) -> None:
    """Take from `area` what the table needs below the plot, and its names and ends beside it."""
    area.bottom += _ROW * size * (len(chart.series) + 1.3)
    names = min(max(width_of(each.label, size) for each in chart.series), _WIDEST_NAME * size)
    half = max(width_of(f"{each.at_risk[0]:,}", size) for each in chart.series) / 2
    area.left += max(0, names + half - 2.5 * size)
    area.right -= max(0, half - size)


def draw_at_risk(page: ChartPage, axes: Axes, plot: Rect, chart: Lines) -> None:
    style, times, left = page.style, chart.at_risk_times, page.area.left
    low, high = axes.get_xlim()
    axes.set_xticks(times, [words.brief(time) for time in times])
    widest = max(width_of(f"{each.at_risk[0]:,}", 1) for each in chart.series)
    size = min(0.92 * style.size, 0.85 * plot.width / len(times) / widest)
    top = page.area.bottom + _ROW * style.size * len(chart.series)
    page.text(left, top, "Number at risk", size, va="bottom", color=style.muted)
    for line, each in enumerate(chart.series, 1):
        y = top - _ROW * style.size * line
        colour = style.ink if style.greyscale else style.tint(each.colour)
        name = shortened(each.label, size, _WIDEST_NAME * size)
        page.text(left, y, name, size, va="bottom", color=colour)
        for time, count in zip(times, each.at_risk, strict=True):
            x = plot.left + plot.width * (time - low) / (high - low)
            page.text(x, y, f"{count:,}", size, ha="center", va="bottom")
