"""Draws the models that are worked out by hand: a card of points, and a nomogram."""

import math
from typing import Any

from matplotlib.axes import Axes

from engine.common import words
from engine.plotting.page import ChartPage
from engine.plotting.shapes import Nomogram, Scale, ScoreCard
from engine.plotting.text_metrics import LINE, shortened, width_of, wrapped

_TOTALS_ACROSS = 13
_SHRINK = 0.94


def _blank_axes(page: ChartPage) -> Axes:
    area = page.area
    axes = page.axes(area)
    axes.set(xlim=(area.left, area.right), ylim=(area.bottom, area.top), xticks=[], yticks=[])
    axes.set_axis_off()
    return axes


def draw_card(page: ChartPage, chart: ScoreCard) -> Axes:
    axes, area, style = _blank_axes(page), page.area, page.style
    strips = math.ceil(len(chart.totals) / _TOTALS_ACROSS)
    across = math.ceil(len(chart.totals) / strips)
    size, names = 1.2 * style.size, ["Column", *(each[0] for each in chart.lines)]
    while True:  # No condition may be cut short, so the text shrinks until all of it fits.
        width = min(area.width, 52 * size)
        split = min(0.4 * width, max(width_of(name, size, True) for name in names))
        room = width - split - 7 * size
        lines = [
            (wrapped(name, size, split + 1, 4), wrapped(condition, size, room, 99), str(points))
            for name, condition, points in chart.lines
        ]
        heights = [max(text.count("\n") for text in each) * LINE + 1.7 for each in lines]
        is_low = (sum(heights) + 4 + 4 * strips) * size <= area.height
        if (is_low and (3.6 * across + 4) * size <= width) or size < 2:
            break
        size *= _SHRINK
    left, right, top = area.left, area.left + width, area.top

    def rule(y: float, colour: str) -> None:
        axes.plot([left, right], [y, y], color=colour, linewidth=0.7, clip_on=False)

    rows = [("Column", "Condition", "Points"), *lines, ("Total", "", "")]
    for at, (row, height) in enumerate(zip(rows, [1.7, *heights, 1.7], strict=True)):
        look = {"va": "baseline", "weight": "normal" if 0 < at <= len(lines) else "bold"}
        ys = [top - (1.2 + (LINE - 0.1) * text.count("\n")) * size for text in row]
        if at < 2 or at > len(lines) or chart.lines[at - 1][0] != chart.lines[at - 2][0]:
            page.text(left, ys[0], row[0], size, **look)
        page.text(left + split + 2 * size, ys[1], row[1], size, **look)
        page.text(right, ys[2], row[2], size, ha="right", **look)
        top -= height * size
        rule(top, style.grid if 0 < at < len(lines) else style.ink)
    pitch = (width - 4 * size) / across
    for first in range(0, len(chart.totals), across):
        top -= 4 * size
        page.text(left, top + 2.4 * size, "Total", size, va="center", weight="bold")
        page.text(left, top + 0.8 * size, "Risk", size, va="center", weight="bold")
        rule(top + 1.65 * size, style.muted)
        for place, total in enumerate(chart.totals[first : first + across]):
            x, risk = left + 4 * size + (place + 0.5) * pitch, chart.risks[first + place]
            look = {"ha": "center", "va": "center"}
            page.text(x, top + 2.4 * size, str(total), size, **look)
            page.text(x, top + 0.8 * size, words.percent(risk), 0.92 * size, **look)
    return axes


def _lanes(scale: Scale, width: float, size: float) -> dict[int, int]:
    """Give each label a lane where it touches no other: 0 is above the line, and the rest below.

    Of numbers, the ends come first, and those that find no room are left out.
    """
    order = sorted(range(len(scale.labels)), key=scale.places.__getitem__)
    if scale.is_numeric:
        order = list(dict.fromkeys([*order[:1], *order[-1:], *order]))
    halves = [(width_of(label, size) + 0.5 * size) / 2 for label in scale.labels]
    lanes: dict[int, int] = {}
    for at in order:
        taken = {
            lane
            for other, lane in lanes.items()
            if abs(scale.places[at] - scale.places[other]) * width < halves[at] + halves[other]
        }
        lane = min(set(range(len(taken) + 1)) - taken)
        if not scale.is_numeric or lane == 0 or len(lanes) < 2:
            lanes[at] = lane
    return lanes


def draw_nomogram(page: ChartPage, chart: Nomogram) -> Axes:
    axes, area, style = _blank_axes(page), page.area, page.style
    size = style.size
    while True:
        names = min(0.28 * area.width, max(width_of(each.name, size) for each in chart.scales))
        small = 0.88 * size
        overhang = max(width_of(text, small) for s in chart.scales for text in s.labels) / 2
        left = area.left + names + size + overhang
        width = area.right - overhang - left
        lanes = [_lanes(each, width, small) for each in chart.scales]
        heights = [(2.3 + 1.15 * max(each.values(), default=0)) * size for each in lanes]
        if (sum(heights) <= area.height and width > 0.45 * area.width) or size < 2:
            break
        size *= _SHRINK
    spare = min((area.height - sum(heights)) / len(heights), 2 * size)
    top = area.top
    pen: dict[str, Any] = {"color": style.ink, "linewidth": 0.7, "clip_on": False}
    for scale, own, height in zip(chart.scales, lanes, heights, strict=True):
        y = top - 1.7 * size
        page.text(area.left, y, shortened(scale.name, size, names + 1), size, va="center")
        xs = [left + width * place for place in scale.places]
        axes.plot([min(xs, default=left), max(xs, default=left)], [y, y], **pen)
        for at, lane in own.items():
            end = y + 0.35 * size if lane == 0 else y - (1.15 * lane - 0.8) * size
            axes.plot([xs[at]] * 2, [y, end], **pen)
            side = "top" if lane else "bottom"
            page.text(xs[at], end, scale.labels[at], small, ha="center", va=side)
        top -= height + spare
    return axes
