"""Finds a place for a legend where it hides no curve and stays on the page."""

import math
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.lines import Line2D

from engine.common.arrays import Array
from engine.plotting.page import ChartPage, Rect
from engine.plotting.shapes import Series
from engine.plotting.text_metrics import shortened, width_of

_ROW, _HANDLE, _GAP = 1.42, 2.6, 1.0  # In font sizes.
_TALLEST, _WIDEST = 0.55, 0.52  # Of the room.
_SMALLEST = 5  # Points.


@dataclass(frozen=True)
class Legend:
    series: list[Series]
    title: str
    size: float
    columns: int = 1
    most_width: float = math.inf

    @property
    def labels(self) -> list[str]:
        room = self.most_width / self.columns - (_HANDLE + _GAP) * self.size
        notes = [f"  {each.note}" if each.note else "" for each in self.series]
        return [
            shortened(each.label, self.size, room - width_of(note, self.size)) + note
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
        """A corner of the plot that no curve crosses. Curves are points in the unit square."""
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
                if not (
                    (offset[:, 0] < width / 2 + gap) & (offset[:, 1] < height / 2 + gap / 2)
                ).any():
                    return legend, x, y + height
        return None

    def beside(self, room: Rect) -> "Legend":
        """Smaller letters come before a name is cut."""
        scale = min(1, (room.height - 4 * self.size) / self.height)
        whole = min(scale, _WIDEST * room.width / self.width)
        if whole >= 0.7 and whole * self.size >= _SMALLEST and room.width > 1.5 * room.height:
            return replace(self, size=whole * self.size)
        return replace(self, size=scale * self.size, most_width=0.45 * room.width)

    def below(self, room: Rect) -> "Legend":
        """In as many columns as fit two fifths of the room, or one taller if that cuts no name."""
        for scale in (1, 0.9, 0.8):
            for columns in range(min(4, len(self.series)), 0, -1):
                legend = replace(self, size=scale * self.size, columns=columns)
                if legend.width <= room.width and legend.height <= 0.4 * room.height:
                    return legend
        tall = replace(self, size=self.size * min(0.8, _TALLEST * room.height / self.height))
        if tall.size >= _SMALLEST and tall.width <= room.width:
            return tall
        legend = replace(self, size=0.8 * self.size, columns=1 + (len(self.series) > 5))
        size = legend.size * min(1, 0.4 * room.height / legend.height)
        return replace(legend, size=size, most_width=room.width)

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
