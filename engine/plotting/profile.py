"""Draws panels of bars over one column's bins: upright on a scale, and sideways for long names."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from engine.common.arrays import Array
from engine.plotting.page import DASHED, ChartPage, Rect, add_grid, percent_ticks
from engine.plotting.shapes import Bars, Panel, Profile
from engine.plotting.text_metrics import LINE, height_of, shortened, width_of, wrapped

_GREYS = ("#b0b0b0", "#404040", "#dadada", "#787878")
Ticks = list[tuple[float, str]]


def draw_profile(page: ChartPage, chart: Profile) -> Axes:
    """Return the last panel's axes."""
    area, size = page.area, page.style.size
    names = [f"{name} ({count:,})" for name, count in zip(chart.names, chart.counts, strict=True)]
    widest = max(width_of(name, size) for name in names)
    sideways = not chart.ticks and (widest + size) * len(names) > area.width - 4 * size
    places = np.arange(len(names), dtype=float)
    if chart.ticks and chart.last_is_apart:
        places[-1] += 0.12 * len(names) + 0.5
    height = area.height / len(chart.panels)
    for index, panel in enumerate(chart.panels):
        top = area.top - index * height
        own = Rect(area.left, top - height + 2.4 * size, area.right - size, top)
        own.top -= _draw_heading(page, panel, own)
        if sideways:
            axes = _sideways_axes(page, chart, own)
        else:
            own.left += width_of("100%", size) + 0.6 * size
            axes = page.axes(own)
            marks = _scale_ticks(chart, places, own.width, size) or list(enumerate(names))
            axes.set_xticks(*zip(*marks, strict=True))
            axes.set_xlim(-0.6, places[-1] + 0.6)
        _draw_bars(page, axes, panel, places, sideways)
        _set_share_axis(page, axes, panel, sideways)
    return axes


def _draw_heading(page: ChartPage, panel: Panel, area: Rect) -> float:
    """Draw the heading and a key to the colours, and return the height that they take."""
    size = page.style.size
    heading = wrapped(panel.heading, size, area.width, 2 if len(panel.bars) == 1 else 1)
    page.text(area.left, area.top, heading, size, va="top", color=page.style.muted)
    if len(panel.bars) == 1:
        return height_of(heading, size) + 0.8 * size
    x, y = area.left, area.top - 1.15 * LINE * size
    for index, bars in enumerate(panel.bars):
        label = shortened(bars.label, size, area.width / len(panel.bars) - 2.4 * size)
        page.text(x, y, "■", size, va="top", color=_colour(page, panel, index))
        page.text(x + 1.2 * size, y, label, size, va="top")
        x += width_of(label, size) + 2.4 * size
    return (2.15 * LINE + 0.8) * size


def _colour(page: ChartPage, panel: Panel, index: int) -> str:
    return _GREYS[index] if page.style.greyscale else page.style.tint(panel.bars[index].colour)


def _sideways_axes(page: ChartPage, chart: Profile, area: Rect) -> Axes:
    size = min(0.92 * page.style.size, area.height / len(chart.names) / LINE)
    has_two_lines = area.height / len(chart.names) > 2.2 * size * LINE
    names = []
    for name, rows in zip(chart.names, chart.counts, strict=True):
        count, width = f" ({rows:,})", 0.5 * area.width
        if has_two_lines:
            names.append(wrapped(name + count, size, width, 2))
        else:
            names.append(shortened(name, size, width - width_of(count, size)) + count)
    area.left += max(width_of(name, size) for name in names) + 0.7 * page.style.size
    axes = page.axes(area)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set_ylim(len(names) - 0.4, -0.6)
    return axes


def _scale_ticks(chart: Profile, places: Array, width: float, size: float) -> Ticks:
    """Return as many ticks as have room, at even steps."""
    if not chart.ticks:
        return []
    per_bin = width / (places[-1] + 1.2)
    widest = max(width_of(text, size) for _, text in chart.ticks)
    marks = list(chart.ticks[:: math.ceil((widest + 0.6 * size) / per_bin)])
    if chart.last_is_apart:
        clear = places[-1] - (widest + width_of("blank", size) + size) / 2 / per_bin
        marks = [*(mark for mark in marks if mark[0] <= clear), (places[-1], "blank")]
    return marks


def _draw_bars(page: ChartPage, axes: Axes, panel: Panel, places: Array, sideways: bool) -> None:
    """Draw each set as one collection, which is far quicker than a patch for each bar."""
    whole = 0.8 if len(places) > 4 else 0.6
    width = whole / len(panel.bars)
    for index, bars in enumerate(panel.bars):
        start = places - whole / 2 + index * width
        along = np.stack([start, start, start + width, start + width], axis=1)
        up = np.nan_to_num(bars.heights)[:, None] * [0, 1, 1, 0]
        corners = np.stack([up, along] if sideways else [along, up], axis=2)
        colour = _colour(page, panel, index)
        alpha = 0.6 if bars.bounds else 1
        axes.add_collection(
            PolyCollection(list(corners), facecolor=colour, linewidth=0, alpha=alpha), autolim=False
        )
        if bars.bounds:
            whiskers = axes.hlines if sideways else axes.vlines
            whiskers(start + width / 2, *bars.bounds, page.style.ink, linewidth=page.style.size / 9)
    if panel.reference is not None:
        line = axes.axvline if sideways else axes.axhline
        line(panel.reference, color=page.style.muted, linewidth=0.8, linestyle=DASHED)


def _highest(bars: Bars) -> float:
    return float(np.nanmax(bars.bounds[1] if bars.bounds else bars.heights))


def _set_share_axis(page: ChartPage, axes: Axes, panel: Panel, sideways: bool) -> None:
    most = min(1.0, 1.08 * max(map(_highest, panel.bars)))
    if sideways:
        axes.set_xticks(*percent_ticks((0, most), 4))
        axes.set_xlim(0, most)
    else:
        axes.set_yticks(*percent_ticks((0, most), 5))
        axes.set_ylim(0, most)
    add_grid(axes, "x" if sideways else "y", page.style)
