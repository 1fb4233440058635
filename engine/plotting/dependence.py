"""Draws a height along a column, with the spread of its rows under it or, for names, beside it."""

import numpy as np
from matplotlib.axes import Axes

from engine.common import words
from engine.data.dataset import date_text
from engine.plotting.page import DASHED, ChartPage, Rect, add_grid, percent_ticks, ticks
from engine.plotting.shapes import GREY, Dependence
from engine.plotting.text_metrics import LINE, height_of, shortened, width_of, wrapped

_LEAST_SPAN = 0.1  # So that a column which does next to nothing looks flat.


def draw_dependence(page: ChartPage, chart: Dependence) -> Axes:
    return _draw_by_name(page, chart) if chart.names else _draw_along_scale(page, chart)


def _span(chart: Dependence) -> tuple[float, float]:
    values = np.r_[chart.y, chart.reference]
    if chart.is_chance:
        least = min(_LEAST_SPAN, 2 * chart.reference)
        return 0.0, min(1.0, max(1.12 * values.max(), least, 1e-4))
    margin = max(0.08 * np.ptp(values), 0.5 - np.ptp(values) / 2)
    return values.min() - margin, values.max() + margin


def _height_ticks(chart: Dependence, room_for: float) -> tuple[list[float], list[str]]:
    find_ticks = percent_ticks if chart.is_chance else ticks
    return find_ticks(_span(chart), room_for)


def _colour(page: ChartPage, chart: Dependence) -> str:
    return "#333333" if page.style.greyscale else page.style.tint(chart.colour)


def _draw_along_scale(page: ChartPage, chart: Dependence) -> Axes:
    style, area, size = page.style, page.area, page.style.size
    marks = _height_ticks(chart, area.height / (5 * size))
    beside = max(width_of(text, size) for text in marks[1]) + 0.9 * size
    y_label = wrapped(chart.y_label, size, 0.7 * area.height, 2)
    left = area.left + beside + height_of(y_label, size)
    bottom = area.bottom + (2 + LINE) * size
    under = Rect(left, bottom, area.right - size, bottom + 0.13 * area.height)
    plot = Rect(left, under.top + 0.8 * size, under.right, area.top - 0.4 * size)
    span = float(chart.edges[0]), float(chart.edges[-1])
    spread = page.axes(under)
    spread.stairs(chart.spread, chart.edges, fill=True, color=GREY, alpha=0.55, linewidth=0)
    spread.set_xticks(*_value_ticks(chart, span, under.width, size))
    spread.set(xlim=span, yticks=[])
    spread.spines["left"].set_visible(False)
    middle = (under.bottom + under.top) / 2
    page.text(
        left - 0.6 * size, middle, "Rows", 0.92 * size, ha="right", va="center", color=style.muted
    )
    page.label_below(under, area.bottom, shortened(chart.x_label, size, under.width))
    page.label_beside(plot, area.left, y_label)
    axes = page.axes(plot)
    axes.axhline(chart.reference, color=style.muted, linewidth=0.8, linestyle=DASHED)
    marker = "o" if len(chart.x) <= 12 else ""
    axes.plot(chart.x, chart.y, color=_colour(page, chart), linewidth=size / 4.2, marker=marker)
    axes.set_yticks(*marks)
    axes.set(xlim=span, ylim=_span(chart), xticks=[])
    add_grid(axes, "y", style)
    return axes


def _value_ticks(
    chart: Dependence, span: tuple[float, float], width: float, size: float
) -> tuple[list[float], list[str]]:
    if chart.is_date:
        count = max(2, int(width / (8 * size)))
        days = np.unique(np.linspace(*span, 2 * count + 1)[1::2].round()).tolist()
        return days, [date_text(day) for day in days]
    widest = max(width_of(text, size) for text in ticks(span, 6)[1])
    room_for = width / (widest + 1.5 * size)
    if len(chart.x) <= room_for and (chart.x == chart.x.round()).all() and np.ptp(chart.x) < 8:
        return chart.x.tolist(), [words.number(each) for each in chart.x]
    return ticks(span, room_for)


def _draw_by_name(page: ChartPage, chart: Dependence) -> Axes:
    style, area, size = page.style, page.area, page.style.size
    y_label = wrapped(chart.y_label, size, 0.8 * area.width, 2)
    bottom = area.bottom + 2 * size + height_of(y_label, size)
    pitch = min((area.top - bottom) / len(chart.names), 7 * size)
    small = min(size, pitch / LINE)
    lines = int(np.clip(pitch / (small * LINE) - 1.2, 1, 2))
    is_roomy = pitch > 2.6 * small * LINE
    shares = [f"{words.share(share)} of rows" for share in chart.spread]
    names = [wrapped(name, small, 0.34 * area.width, lines) for name in chart.names]
    if not is_roomy:
        names = [f"{name} ({words.share(s)})" for name, s in zip(names, chart.spread, strict=True)]
    left = area.left + max(width_of(text, small) for text in names + shares) + size
    values = [words.share(y) if chart.is_chance else f"{y:+.2f}" for y in chart.y]
    right = area.right - max(width_of(value, small) for value in values) - size
    plot = Rect(left, area.top - pitch * len(names), right, area.top)
    axes = page.axes(plot)
    places = np.arange(len(names))
    axes.barh(places, chart.y, 0.56, color=_colour(page, chart), alpha=0.75, linewidth=0)
    axes.axvline(chart.reference, color=style.muted, linewidth=0.8, linestyle=DASHED)
    for place, name in enumerate(names):
        y = plot.top - (place + 0.5) * pitch
        page.text(area.right, y, values[place], small, ha="right", va="center")
        if is_roomy:
            under = y - height_of(name, small) / 2
            page.text(
                left - 0.6 * size,
                under,
                shares[place],
                0.88 * small,
                ha="right",
                va="center",
                color=style.muted,
            )
            y += small * LINE / 2
        page.text(left - 0.6 * size, y, name, small, ha="right", va="center", ma="right")
    axes.set_xticks(*_height_ticks(chart, plot.width / (5 * size)))
    axes.set(xlim=_span(chart), ylim=(len(names) - 0.5, -0.5), yticks=[])
    add_grid(axes, "x", style)
    under_axis = plot.bottom - 2 * size - height_of(y_label, size)
    page.text(area.right, under_axis, y_label, size, ha="right", va="bottom", ma="right")
    return axes
