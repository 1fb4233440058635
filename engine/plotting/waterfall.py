"""Draws the steps from the average chance to one case's."""

import numpy as np
from matplotlib.axes import Axes

from engine.common import words
from engine.common.arrays import Array
from engine.plotting.page import ChartPage, Rect, add_grid, percent_ticks
from engine.plotting.shapes import COLOURS, Waterfall
from engine.plotting.text_metrics import LINE, shortened, width_of

_MOST_STEPS = 10


def draw_waterfall(page: ChartPage, chart: Waterfall) -> Axes:
    area, size = page.area, page.style.size
    bottom = area.bottom + (2 + LINE) * size
    most = int(np.clip((area.top - bottom) / (1.7 * size * LINE) - 2, 3, _MOST_STEPS))
    labels, steps = list(chart.labels), chart.steps
    if len(steps) > most:
        labels[most - 1 :] = [f"{len(steps) - most + 1:,} other columns"]
        steps = np.r_[steps[: most - 1], steps[most - 1 :].sum()]
    labels = [
        shortened(each, size, 0.42 * area.width) for each in ("Average", *labels, chart.end_label)
    ]
    texts = step_texts(chart.start, steps)
    left = area.left + max(width_of(label, size, True) for label in labels) + size
    right = area.right - max(width_of(text, size, True) for text in texts) - 1.5 * size
    plot = Rect(left, max(bottom, area.top - 4.5 * size * len(labels)), right, area.top)
    axes = page.axes(plot)
    _draw_steps(page, axes, chart.start, steps, plot.width / (5 * size))
    for place, (label, text) in enumerate(zip(labels, texts, strict=True)):
        y = plot.top - (place + 0.5) * plot.height / len(labels)
        weight = "bold" if place in (0, len(labels) - 1) else "normal"
        page.text(left - 0.6 * size, y, label, size, ha="right", va="center", weight=weight)
        page.text(area.right, y, text, size, ha="right", va="center", weight=weight)
    x_label = shortened(chart.x_label, size, plot.width + 4 * size)
    page.label_below(plot, plot.bottom - (2 + LINE) * size, x_label)
    return axes


def step_texts(start: float, steps: Array) -> list[str]:
    """Return each step in tenths of a point, rounded so that the figures shown add up too."""
    first, last = round(1000 * start), round(1000 * (start + steps.sum()))
    tenths = np.round(1000 * steps)
    if short := int(last - first - tenths.sum()):
        leftovers = np.sign(short) * (1000 * steps - tenths)
        np.add.at(tenths, np.resize(np.argsort(-leftovers), abs(short)), np.sign(short))
    between = [f"{each / 10:+.1f}".replace("-", "−") if each else "0.0" for each in tenths]
    return [words.percent(start), *between, words.percent(start + steps.sum())]


def _draw_steps(page: ChartPage, axes: Axes, start: float, steps: Array, room_for: float) -> None:
    style = page.style
    levels = start + np.r_[0, np.cumsum(steps)]
    places = np.arange(len(levels))
    down, up = ("#b0b0b0", "#404040") if style.greyscale else map(style.tint, COLOURS[:2])
    colours = [up if step > 0 else down for step in steps]
    axes.barh(places[1:], steps, 0.6, levels[:-1], color=colours, linewidth=0, zorder=3)
    axes.vlines(levels, places, places + 1, style.muted, linewidth=0.7)
    axes.scatter(
        levels[[0, -1]],
        [0, len(levels)],
        (0.8 * style.size) ** 2,
        style.ink,
        zorder=4,
        clip_on=False,
    )
    margin = max(0.06 * np.ptp(levels), 0.005)
    span = levels.min() - margin, levels.max() + margin
    axes.set_xticks(*percent_ticks((max(span[0], 0), min(span[1], 1)), room_for))
    axes.set(xlim=span, ylim=(len(levels) + 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    add_grid(axes, "x", style)
