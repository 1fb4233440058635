"""Draws curves, with a legend."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from engine.common.arrays import Array
from engine.plotting.at_risk import draw_at_risk, make_room
from engine.plotting.distinct import patterns_for
from engine.plotting.page import DASHED, ChartPage, Range, Rect, add_grid, ticks
from engine.plotting.shapes import Lines, Series, Style
from engine.plotting.text_metrics import height_of, shortened, width_of, wrapped

_ROW, _HANDLE, _GAP = 1.42, 2.6, 1.0  # In font sizes.
_TALLEST, _WIDEST = 0.55, 0.52  # Of the plot's area.
_SMALLEST = 5  # Points.
_DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.3)), (0, (5, 1.3, 1, 1.3)))
_SIGNS = ("", "o", "s", "^", "D")
_ZONE = "#d55e00"


@dataclass(frozen=True)
class Legend:
    """Finds a place for a legend where it hides no curve and stays on the page."""

    series: list[Series]
    title: str
    size: float
    columns: int = 1
    most_width: float = math.inf

    @property
    def labels(self) -> list[str]:
        available = self.most_width / self.columns - (_HANDLE + _GAP) * self.size
        notes = [f"  {each.note}" if each.note else "" for each in self.series]
        return [
            shortened(each.label, self.size, available - width_of(note, self.size)) + note
            for each, note in zip(self.series, notes, strict=True)
        ]

    @property
    def width(self) -> float:
        widest = max(width_of(label, self.size) for label in self.labels) + _HANDLE * self.size
        whole = self.columns * widest + (self.columns - 1) * _GAP * self.size
        return max(whole, min(width_of(self.title, self.size), self.most_width))

    @property
    def height(self) -> float:
        return _ROW * self.size * (math.ceil(len(self.series) / self.columns) + bool(self.title))

    def inside(self, plot: Rect, curves: list[Array]) -> tuple["Legend", float, float] | None:
        """Find a corner of the plot that no curve crosses. Curves are points in the unit square."""
        points = np.concatenate(curves) * (plot.width, plot.height) + (plot.left, plot.bottom)
        for scale in (1, 0.93, 0.86, 0.8):
            legend = replace(self, size=scale * self.size)
            width, height, gap = legend.width, legend.height, 0.4 * legend.size
            if width + 2 * gap > plot.width or height + 2 * gap > plot.height:
                continue
            right, left = plot.right - width - gap, plot.left + 2 * gap
            low, high = plot.bottom + gap, plot.top - height - gap
            for x, y in ((right, low), (right, high), (left, high), (left, low)):
                offset = np.abs(points - (x + width / 2, y + height / 2))
                covered = (offset[:, 0] < width / 2 + gap) & (offset[:, 1] < height / 2 + gap / 2)
                if not covered.any():
                    return legend, x, y + height
        return None

    def beside(self, area: Rect) -> "Legend":
        """Fit the legend beside the plot, with smaller letters before any name is cut."""
        scale = min(1, (area.height - 4 * self.size) / self.height)
        whole = min(scale, _WIDEST * area.width / self.width)
        if whole >= 0.7 and whole * self.size >= _SMALLEST and area.width > 1.5 * area.height:
            return replace(self, size=whole * self.size)
        return replace(self, size=scale * self.size, most_width=0.45 * area.width)

    def below(self, area: Rect) -> "Legend":
        """Fit the legend in columns within two fifths of the area, or taller to cut no name."""
        for scale in (1, 0.9, 0.8):
            for columns in range(min(4, len(self.series)), 0, -1):
                legend = replace(self, size=scale * self.size, columns=columns)
                if legend.width <= area.width and legend.height <= 0.4 * area.height:
                    return legend
        tall = replace(self, size=self.size * min(0.8, _TALLEST * area.height / self.height))
        if tall.size >= _SMALLEST and tall.width <= area.width:
            return tall
        legend = replace(self, size=0.8 * self.size, columns=1 + (len(self.series) > 5))
        size = legend.size * min(1, 0.4 * area.height / legend.height)
        return replace(legend, size=size, most_width=area.width)

    def draw(self, page: ChartPage, handles: list[Line2D], left: float, top: float) -> None:
        drawn = page.figure.legend(
            handles,
            self.labels,
            title=shortened(self.title, self.size, self.most_width) or None,
            loc="upper left",
            bbox_to_anchor=page.at(left, top),
            ncols=self.columns,
            fontsize=self.size,
            title_fontsize=self.size,
            labelcolor=page.style.ink,
            frameon=True,
            facecolor=page.style.paper,
            edgecolor="none",
            framealpha=1,
            alignment="left",
            labelspacing=0.35,
            handlelength=2.1,
            handletextpad=0.5,
            columnspacing=_GAP,
            borderpad=0,
            borderaxespad=0,
        )
        drawn.get_title().set_color(page.style.muted)


def draw_lines(page: ChartPage, chart: Lines) -> tuple[Axes, Line2D | None]:
    """Return the axes, and the marker if the chart has one."""
    style, area = page.style, replace(page.area)
    if chart.at_risk_times:
        make_room(area, chart, style.size)
    whole_right = area.right
    x_range = chart.x_range or _span([each.x for each in chart.series], 0.02)
    y_range = chart.y_range or _span(
        [y for s in chart.series for y in (s.y, *(s.band or ()))], 0.08
    )
    _, y_names = ticks(y_range, area.height / (3.5 * style.size))
    beside = max(width_of(name, style.size) for name in y_names) + 0.9 * style.size
    place = _legend_place(chart, area, beside, style, (x_range, y_range))
    reach = whole_right - area.right
    plot, x_label, y_label = _plot_area(area, chart, beside, style.size, reach)
    if reach and place and place[0].height > plot.height + 1.5 * style.size:  # It is in the way.
        plot, x_label, y_label = _plot_area(area, chart, beside, style.size)
    axes = page.axes(plot)
    page.label_below(plot, plot.bottom - 2 * style.size - height_of(x_label, style.size), x_label)
    page.label_beside(plot, plot.left - beside - height_of(y_label, style.size), y_label)
    patterns = line_patterns(chart, style)
    handles = [_draw_curve(axes, each, patterns.get(each), chart, style) for each in chart.series]
    axes.set_yticks(*ticks(y_range, plot.height / (3.2 * style.size)))
    _set_x_ticks(axes, chart, x_range, plot.width, style.size)
    # A hair beyond the range, so that a curve along the edge is drawn whole.
    pad = 0.008 * np.array([-1, 1])
    axes.set(xlim=x_range + pad * np.ptp(x_range), ylim=y_range + pad * np.ptp(y_range))
    if chart.at_risk_times:
        draw_at_risk(page, axes, plot, chart)
    if not chart.square:
        add_grid(axes, "y", style)
    _draw_zones(axes, chart, plot.width / np.ptp(x_range), style)
    if place:
        shown = [line for line, each in zip(handles, chart.series, strict=True) if each.in_legend]
        place[0].draw(page, shown, place[1], place[2])
    return axes, _draw_marker(axes, chart, style)


def line_patterns(chart: Lines, style: Style) -> dict[Series, int]:
    """Number the line styles. In colour, only curves that look alike differ from the first."""
    if style.greyscale:
        return {
            each: index if each.pattern is None else each.pattern
            for index, each in enumerate(chart.series)
            if each.role != "faint"
        }
    curves = [each for each in chart.series if each.role in ("plain", "chosen")]
    colours = [style.tint(each.colour) for each in curves]
    return dict(zip(curves, patterns_for(colours, len(_DASHES) * len(_SIGNS)), strict=True))


def _legend_place(
    chart: Lines, area: Rect, beside: float, style: Style, ranges: tuple[Range, Range]
) -> tuple[Legend, float, float] | None:
    """Return the legend and its top left corner. Outside the plot, it takes space from `area`."""
    size = style.size
    legend = Legend(
        [each for each in chart.series if each.in_legend], chart.legend_title, 0.92 * size
    )
    if not legend.series:
        return None
    plot = _plot_area(area, chart, beside, size)[0]
    points = {each: _unit_points(each, *ranges) for each in chart.series}
    zone_names = np.c_[np.tile(np.linspace(0, 1, 60), 2), np.repeat([0.95, 0.85], 60)]
    fixed = [zone_names if chart.zones else zone_names[:0]]
    fixed += [_unit_points(replace(s, y=y), *ranges) for s in chart.series for y in _band_curves(s)]
    if chart.marker:
        x, y = np.array([chart.marker[0]]), np.array([chart.marker[1]])
        fixed.append(_unit_points(Series("", x, y, ""), *ranges))
    at_side, under = legend.beside(area), legend.below(area)
    side_is_free = area.width - at_side.width > area.height and at_side.labels == legend.labels
    would_crowd_plot = side_is_free and chart.square and legend.height > 0.6 * plot.height
    place = None if would_crowd_plot else legend.inside(plot, [*fixed, *points.values()])
    if place:
        return place
    cut_short = at_side.labels != legend.labels and (under.labels == legend.labels or style.keyed)
    if area.width - at_side.width > 1.05 * (area.height - under.height) and not cut_short:
        area.right -= at_side.width + size
        plot = _plot_area(area, chart, beside, size, at_side.width + size)[0]
        return at_side, plot.right + 1.5 * size, plot.top
    if style.keyed:
        return None
    top = area.bottom + under.height
    area.bottom = top + 0.6 * size
    return under, max(area.left, min(plot.left, area.right - under.width)), top


def _plot_area(
    area: Rect, chart: Lines, beside: float, size: float, reach: float = 0
) -> tuple[Rect, str, str]:
    """Return the plot's place and its wrapped axis labels. The lower may `reach` past `area`."""
    x_label = y_label = " "
    for _ in range(3):
        left = area.left + beside + height_of(y_label, size)
        bottom = area.bottom + 2 * size + height_of(x_label, size)
        plot = Rect(left, bottom, area.right - size, area.top - 0.4 * size)
        if chart.square:
            spare = max(plot.width - 1.25 * plot.height, 0), max(plot.height - 1.05 * plot.width, 0)
            plot = Rect(left + spare[0] / 2, bottom + spare[1], plot.right - spare[0] / 2, plot.top)
        overhang = min(plot.left - area.left, area.right + reach - plot.right)
        x_label = wrapped(chart.x_label, size, plot.width + 2 * overhang, 3) or " "
        y_label = wrapped(chart.y_label, size, plot.height + size, 3)
    return plot, x_label, y_label


def _span(parts: list[Array], margin: float) -> Range:
    values = np.concatenate(parts)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    extra = margin * (high - low) or 0.01 * (abs(high) or 1)
    return float(low - extra), float(high + extra)


def _set_x_ticks(axes: Axes, chart: Lines, span: Range, width: float, size: float) -> None:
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


def _band_curves(series: Series) -> Array | tuple[()]:
    """Return curves across a series' band, which a legend should not cover either."""
    return () if series.band is None else np.linspace(*series.band, 12)


def _unit_points(series: Series, x_range: Range, y_range: Range) -> Array:
    """Return points close together all along a curve, as shares of the plot's sides."""
    at = np.arange(len(series.x))
    if not len(at):
        return np.zeros((0, 2))
    along = np.linspace(0, at[-1], 400 + len(at)) if len(at) > 1 and series.role != "dots" else at
    x = (np.interp(along, at, series.x) - x_range[0]) / np.ptp(x_range)
    y = (np.interp(along, at, series.y) - y_range[0]) / np.ptp(y_range)
    return np.c_[x, y]


def _draw_curve(
    axes: Axes, series: Series, pattern: int | None, chart: Lines, style: Style
) -> Line2D:
    unit = style.size / 9.5
    look: dict[str, Any] = {
        "color": style.tint(series.colour),
        "linewidth": 1.25 * unit,
        "zorder": 3,
    }
    if chart.points:
        look |= {"marker": "o", "markersize": 4 * unit}
    if pattern is not None:
        look["linestyle"] = _DASHES[pattern % 4]
        if style.greyscale:
            look["color"] = ("#000000", "#555555", "#808080")[pattern % 3]
        if sign := _SIGNS[pattern // 4 % 5]:
            look |= {
                "marker": sign,
                "markersize": 3 * unit,
                "markevery": 1 if chart.points else 0.15,
            }
    by_role: dict[str, dict[str, Any]] = {
        "plain": {},
        "chosen": {"linewidth": 2.3 * unit, "zorder": 4},
        "reference": {"linewidth": 0.8 * unit, "linestyle": DASHED, "marker": "", "zorder": 2},
        "faint": {"linewidth": 0.7 * unit, "alpha": 0.35, "zorder": 2},
        "dots": {"linestyle": "", "marker": "o", "markersize": 4.5 * unit, "markeredgewidth": 0},
    }
    look |= by_role[series.role]
    if style.greyscale and series.role in ("faint", "reference"):
        look["color"] = "#999999"
    if series.band is not None:
        axes.fill_between(series.x, *series.band, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(series.x, series.y, **look)[0]


def _draw_zones(axes: Axes, chart: Lines, points_per_unit: float, style: Style) -> None:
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
            rotation=90 if upright else 0,
            fontsize=size,
            color=style.muted,
        )


def _draw_marker(axes: Axes, chart: Lines, style: Style) -> Line2D | None:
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
