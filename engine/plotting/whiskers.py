"""Draws dots or bars with whiskers, one to a line."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from engine.common import words
from engine.plotting.page import DASHED, ChartPage, Rect, add_grid, ticks
from engine.plotting.shapes import COLOURS, Whiskers
from engine.plotting.text_metrics import LINE, height_of, width_of, wrapped

_WIDEST_RATIO = 1e4


def draw_whiskers(page: ChartPage, chart: Whiskers) -> Axes:
    style, area, size = page.style, page.area, page.style.size
    dots = chart.dots[: max(1, int((area.height - 5 * size) / (0.72 * size * LINE)))]
    x_label = chart.x_label
    if len(dots) < len(chart.dots):
        x_label += f" (the first {len(dots)} of {len(chart.dots)})"
    small = min(size, (area.height - 5 * size) / max(len(dots), 1) / LINE)
    lines = 2 if (area.height - 5 * size) > 2.2 * LINE * size * len(dots) else 1
    widest = (0.55 if chart.is_ratio else 0.42) * area.width
    labels = [wrapped(dot.label, small, widest, lines) for dot in dots]
    show = words.ratio if chart.is_ratio else words.decimal
    values = [show(dot.value) for dot in dots]
    left = area.left + max(width_of(label, small) for label in [*labels, ""]) + size
    right = area.right - max(width_of(value, small) for value in [*values, ""]) - size
    x_label = wrapped(x_label, size, right - left + 2 * size, 2)
    plot = Rect(left, area.bottom + 2 * size + height_of(x_label, size), right, area.top)
    if chart.bars:  # A few would otherwise swell to fill the page.
        plot.bottom = max(plot.bottom, plot.top - 5 * size * max(len(dots), 1))
    axes = page.axes(plot)
    page.label_below(plot, plot.bottom - 2 * size - height_of(x_label, size), x_label)
    numbers = np.array([(dot.value, dot.low, dot.high) for dot in dots]).reshape(-1, 3)
    reference = chart.reference
    if chart.is_ratio:
        numbers, reference = np.log10(np.clip(numbers, 1 / _WIDEST_RATIO, _WIDEST_RATIO)), 0.0
    if chart.chosen is not None and chart.chosen < len(dots):
        _highlight(page, plot, chart.chosen, len(dots))
    colours = ["#333333" if style.greyscale else style.tint(dot.colour) for dot in dots]
    places = np.arange(len(dots))
    if chart.bars:
        axes.barh(
            places, np.nan_to_num(numbers[:, 0]), 0.62, color=colours, alpha=0.75, linewidth=0
        )
    else:
        axes.scatter(numbers[:, 0], places, (0.7 * small) ** 2, colours, zorder=3)
    whisker = style.ink if chart.bars else colours
    axes.hlines(
        places, numbers[:, 1], numbers[:, 2], whisker, linewidth=size / (10 if chart.bars else 6)
    )
    if reference is not None:
        axes.axvline(reference, color=style.muted, linewidth=0.8, linestyle=DASHED)
    for place, label, value in zip(places, labels, values, strict=True):
        y = plot.top - (place + 0.5) * plot.height / len(dots)
        page.text(left - 0.6 * size, y, label, small, ha="right", va="center")
        page.text(area.right, y, value, small, ha="right", va="center", color=style.muted)
    span = axes.get_xlim()
    find_ticks = _ratio_ticks if chart.is_ratio else ticks
    axes.set_xticks(*find_ticks(span, plot.width / (5 * size)))
    axes.set(xlim=span, ylim=(max(len(dots), 1) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    add_grid(axes, "x", style)
    return axes


def _highlight(page: ChartPage, plot: Rect, place: int, count: int) -> None:
    height = plot.height / count
    corner = page.at(0, plot.top - (place + 1) * height)
    band = Rectangle(
        corner, *page.at(page.width, height), color=COLOURS[0], alpha=0.12, linewidth=0
    )
    page.figure.add_artist(band)


def _ratio_ticks(span: tuple[float, float], room_for: float) -> tuple[list[float], list[str]]:
    """Return the finest set of round ratios that has room, placed at their logarithms."""
    if span[1] - span[0] < 0.7:
        ratios = [each for each in ticks((10 ** span[0], 10 ** span[1]), room_for)[0] if each > 0]
    else:
        for digits, step in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4)):
            every = (digit * 10.0**power for power in range(-4, 5, step) for digit in digits)
            ratios = [each for each in every if span[0] <= np.log10(each) <= span[1]]
            if len(ratios) <= room_for + 1:
                break
    return np.log10(ratios).tolist(), [f"{each:,g}" for each in ratios]
