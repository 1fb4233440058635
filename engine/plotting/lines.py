"""Draws curves."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from engine.common.arrays import Array
from engine.plotting.legend import Legend
from engine.plotting.page import ChartPage, Rect
from engine.plotting.shapes import Lines, Series, Style
from engine.plotting.text_metrics import height_of, width_of, wrapped

Range = tuple[float, float]
_DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.3)), (0, (5, 1.3, 1, 1.3)))
_SIGNS = ("", "o", "s", "^", "D")
_ZONE = "#d55e00"


def draw_lines(page: ChartPage, chart: Lines) -> tuple[Axes, Line2D | None]:
    """The axes, and the marker if the chart has one."""
    style, room = page.style, replace(page.room)
    x_range = chart.x_range or _span([each.x for each in chart.series], 0.02)
    y_range = chart.y_range or _span(
        [y for s in chart.series for y in (s.y, *(s.band or ()))], 0.08
    )
    _, y_names = ticks(y_range, room.height / (3.5 * style.size))
    beside = max(width_of(name, style.size) for name in y_names) + 0.9 * style.size
    place = _legend_place(chart, room, beside, style, (x_range, y_range))
    reach = page.room.right - room.right
    plot, x_label, y_label = _plot_room(room, chart, beside, style.size, reach)
    if reach and place and place[0].height > plot.height + 1.5 * style.size:  # It is in the way.
        plot, x_label, y_label = _plot_room(room, chart, beside, style.size)
    axes = page.axes(plot)
    page.label_below(plot, plot.bottom - 2 * style.size - height_of(x_label, style.size), x_label)
    page.label_beside(plot, plot.left - beside - height_of(y_label, style.size), y_label)
    handles = [_curve(axes, each, index, chart, style) for index, each in enumerate(chart.series)]
    axes.set_yticks(*ticks(y_range, plot.height / (3.2 * style.size)))
    _x_ticks(axes, chart, x_range, plot.width, style.size)
    # A hair beyond the range, so that a curve along the edge is drawn whole.
    pad = 0.008 * np.array([-1, 1])
    axes.set(xlim=x_range + pad * np.ptp(x_range), ylim=y_range + pad * np.ptp(y_range))
    if not chart.square:
        axes.grid(axis="y", color=style.grid, linewidth=0.6)
        axes.set_axisbelow(True)
    _zones(axes, chart, plot.width / np.ptp(x_range), style)
    if place:
        shown = [line for line, each in zip(handles, chart.series, strict=True) if each.in_legend]
        place[0].draw(page, shown, place[1], place[2])
    return axes, _marker(axes, chart, style)


def _legend_place(
    chart: Lines, room: Rect, beside: float, style: Style, ranges: tuple[Range, Range]
) -> tuple[Legend, float, float] | None:
    """The legend and its top left corner. Outside the plot, it takes its space from `room`."""
    size = style.size
    legend = Legend(
        [each for each in chart.series if each.in_legend], chart.legend_title, 0.92 * size
    )
    if not legend.series:
        return None
    plot = _plot_room(room, chart, beside, size)[0]
    points = {each: _unit_points(each, *ranges) for each in chart.series}
    zone_names = np.c_[np.tile(np.linspace(0, 1, 60), 2), np.repeat([0.95, 0.85], 60)]
    fixed = [zone_names if chart.zones else zone_names[:0]]
    fixed += [_unit_points(replace(s, y=y), *ranges) for s in chart.series for y in _filled(s)]
    if chart.marker:
        x, y = np.array([chart.marker[0]]), np.array([chart.marker[1]])
        fixed.append(_unit_points(Series("", x, y, ""), *ranges))
    at_side, under = legend.beside(room), legend.below(room)
    side_is_free = room.width - at_side.width > room.height and at_side.labels == legend.labels
    swamps = side_is_free and chart.square and legend.height > 0.6 * plot.height
    if not swamps and (place := legend.inside(plot, [*fixed, *points.values()])):
        return place
    cut_short = at_side.labels != legend.labels and (under.labels == legend.labels or style.keyed)
    if room.width - at_side.width > 1.05 * (room.height - under.height) and not cut_short:
        room.right -= at_side.width + size
        plot = _plot_room(room, chart, beside, size, at_side.width + size)[0]
        return at_side, plot.right + 1.5 * size, plot.top
    if style.keyed:
        return None
    top = room.bottom + under.height
    room.bottom = top + 0.6 * size
    return under, max(room.left, min(plot.left, room.right - under.width)), top


def _plot_room(
    room: Rect, chart: Lines, beside: float, size: float, reach: float = 0
) -> tuple[Rect, str, str]:
    """The plot's place, and its wrapped axis labels. The lower one may `reach` past the room."""
    x_label = y_label = " "
    for _ in range(3):
        left = room.left + beside + height_of(y_label, size)
        bottom = room.bottom + 2 * size + height_of(x_label, size)
        plot = Rect(left, bottom, room.right - size, room.top - 0.4 * size)
        if chart.square:
            spare = max(plot.width - 1.25 * plot.height, 0), max(plot.height - 1.05 * plot.width, 0)
            plot = Rect(left + spare[0] / 2, bottom + spare[1], plot.right - spare[0] / 2, plot.top)
        overhang = min(plot.left - room.left, room.right + reach - plot.right)
        x_label = wrapped(chart.x_label, size, plot.width + 2 * overhang, 3) or " "
        y_label = wrapped(chart.y_label, size, plot.height + size, 3)
    return plot, x_label, y_label


def _span(parts: list[Array], margin: float) -> Range:
    values = np.concatenate(parts)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    extra = margin * (high - low) or 0.01 * (abs(high) or 1)
    return float(low - extra), float(high + extra)


def ticks(span: Range, room_for: float) -> tuple[list[float], list[str]]:
    locator = MaxNLocator(int(np.clip(room_for, 2, 6)), steps=[1, 2, 5, 10])
    values = locator.tick_values(*span)
    places = int(max(0, -np.floor(np.log10(values[1] - values[0]) + 1e-9)))
    slack = 1e-9 * (span[1] - span[0])
    kept = [float(v) + 0.0 for v in values if span[0] - slack <= v <= span[1] + slack] or [span[0]]
    plain = places <= 6 and max(map(abs, kept)) < 1e9
    return kept, [f"{round(v, places) + 0.0:,.{places}f}" if plain else f"{v:.3g}" for v in kept]


def _x_ticks(axes: Axes, chart: Lines, span: Range, width: float, size: float) -> None:
    if not chart.x_names:
        widest = max(width_of(name, size) for name in ticks(span, 6)[1])
        axes.set_xticks(*ticks(span, width / (widest + 1.5 * size)))
        return
    named = {at: name for at, name in enumerate(chart.x_names) if name}
    step = width / len(chart.x_names) * min(np.diff(list(named)), default=1)
    widest = max((width_of(name, size) for name in named.values()), default=1)
    small = float(np.clip(0.85 * size * step / widest, 0.72 * size, 0.92 * size))
    lines = 1 if chart.x_label.strip() else 2
    names = [wrapped(name, small, 0.94 * step, lines) for name in named.values()]
    axes.set_xticks(list(named), names, fontsize=small)


def _filled(series: Series) -> Array | tuple[()]:
    """Curves across a series' band, which a legend should not cover either."""
    return () if series.band is None else np.linspace(*series.band, 12)


def _unit_points(series: Series, x_range: Range, y_range: Range) -> Array:
    """Points close together all along a curve, as shares of the plot's sides."""
    at = np.arange(len(series.x))
    along = np.linspace(0, at[-1], 400 + len(at)) if len(at) > 1 and series.role != "dots" else at
    return (
        np.c_[
            (np.interp(along, at, series.x) - x_range[0]) / np.ptp(x_range),
            (np.interp(along, at, series.y) - y_range[0]) / np.ptp(y_range),
        ]
        if len(at)
        else np.zeros((0, 2))
    )


def _curve(axes: Axes, series: Series, index: int, chart: Lines, style: Style) -> Line2D:
    unit = style.size / 9.5
    look: dict[str, Any] = {
        "color": style.tint(series.colour),
        "linewidth": 1.25 * unit,
        "zorder": 3,
    }
    if chart.points:
        look |= {"marker": "o", "markersize": 4 * unit}
    if style.greyscale and series.role != "faint":
        index = index if series.pattern is None else series.pattern
        look |= {
            "color": ("#000000", "#555555", "#808080")[index % 3],
            "linestyle": _DASHES[index % 4],
        }
        if sign := _SIGNS[index // 4 % 5]:
            look |= {
                "marker": sign,
                "markersize": 3 * unit,
                "markevery": 1 if chart.points else 0.15,
            }
    by_role: dict[str, dict[str, Any]] = {
        "plain": {},
        "chosen": {"linewidth": 2.3 * unit, "zorder": 4},
        "reference": {"linewidth": 0.8 * unit, "linestyle": (0, (4, 3)), "marker": "", "zorder": 2},
        "faint": {"linewidth": 0.7 * unit, "alpha": 0.35, "zorder": 2},
        "dots": {"linestyle": "", "marker": "o", "markersize": 4.5 * unit, "markeredgewidth": 0},
    }
    look |= by_role[series.role]
    if style.greyscale and series.role in ("faint", "reference"):
        look["color"] = "#999999"
    if series.band is not None:
        axes.fill_between(series.x, *series.band, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(series.x, series.y, **look)[0]


def _zones(axes: Axes, chart: Lines, points_per_unit: float, style: Style) -> None:
    for start, end, name in chart.zones:
        axes.axvspan(
            start, end, color="#777777" if style.greyscale else _ZONE, alpha=0.08, linewidth=0
        )
        size = 0.9 * style.size
        upright = width_of(name, size) > (end - start) * points_per_unit
        axes.text(
            (start + end) / 2,
            0.98,
            name,
            transform=axes.get_xaxis_transform(),
            ha="center",
            va="top",
            rotation=90 * upright,
            fontsize=size,
            color=style.muted,
        )


def _marker(axes: Axes, chart: Lines, style: Style) -> Line2D | None:
    if chart.marker is None:
        return None
    x, y, colour = chart.marker
    return axes.plot(
        [x],
        [y],
        "o",
        markersize=style.size,
        markerfacecolor=style.paper,
        markeredgecolor="#000000" if style.greyscale else style.tint(colour),
        markeredgewidth=style.size / 4.5,
        clip_on=False,
        zorder=6,
    )[0]
