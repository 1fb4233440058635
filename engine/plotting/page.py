"""The page of a chart: title above, caption below, and the room left between them.

Layout is worked out from measured text, in points. That is quicker than matplotlib's own layout
engines, and lets text wrap or shrink where they would collapse the plot.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from engine.plotting.shapes import Style
from engine.plotting.text_metrics import LINE, height_of, wrapped

Range = tuple[float, float]
DASHED = (0, (4, 3))  # The line style of a reference.


@dataclass
class Rect:
    """A part of the page, in points from its bottom left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return max(self.right - self.left, 1.0)

    @property
    def height(self) -> float:
        return max(self.top - self.bottom, 1.0)


class ChartPage:
    """Draws the title and the caption, and leaves `area` for the plot."""

    def __init__(self, figure: Figure, title: str, caption: str, style: Style) -> None:
        figure.clear()
        figure.set_facecolor(style.paper)
        self.figure, self.style = figure, style
        self.width = figure.bbox.width * 72 / figure.dpi  # A panel has no size in inches.
        self.height = figure.bbox.height * 72 / figure.dpi
        margin = 0.7 * style.size
        self.area = Rect(margin, margin, self.width - margin, self.height - margin)
        self._title_size = 1.15 * style.size
        title = self.fit_title(title, 3)
        self.title = self.text(
            margin, self.area.top, title, self._title_size, va="top", weight="bold"
        )
        self.area.top -= height_of(title, self._title_size) + 0.6 * style.size
        if caption and style.captioned:
            size = 0.85 * style.size
            caption = wrapped(caption, size, self.area.width, 5)
            self.text(margin, margin, caption, size, va="bottom", color=style.muted)
            self.area.bottom += height_of(caption, size) + 0.5 * style.size

    def fit_title(self, title: str, lines: int) -> str:
        return wrapped(title, self._title_size, self.width - 1.4 * self.style.size, lines, True)

    def at(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, y / self.height

    def text(self, x: float, y: float, text: str, size: float, **look: Any) -> Text:
        look = {"color": self.style.ink, "linespacing": LINE - 0.1, **look}
        return self.figure.text(*self.at(x, y), text, fontsize=size, **look)

    def axes(self, area: Rect) -> Axes:
        style = self.style
        axes = self.figure.add_axes(
            (*self.at(area.left, area.bottom), *self.at(area.width, area.height))
        )
        axes.set_facecolor(style.paper)
        axes.tick_params(
            labelsize=0.92 * style.size,
            labelcolor=style.ink,
            color=style.muted,
            length=0.3 * style.size,
            pad=0.25 * style.size,
        )
        for spine in axes.spines.values():
            spine.set_color(style.muted)
        # Fixed places spare matplotlib from measuring every tick label again on each draw.
        axes.xaxis.set_label_coords(0.5, 0)
        axes.yaxis.set_label_coords(0, 0.5)
        axes.set_title("", y=1)
        return axes

    def label_below(self, area: Rect, y: float, text: str) -> None:
        self.text(area.left + area.width / 2, y, text, self.style.size, ha="center", va="bottom")

    def label_beside(self, area: Rect, x: float, text: str) -> None:
        middle = area.bottom + area.height / 2
        self.text(
            x, middle, text, self.style.size, rotation=90, ha="left", va="center", ma="center"
        )


def ticks(span: Range, room_for: float) -> tuple[list[float], list[str]]:
    """Return the places and labels of round ticks, given about how many there is room for."""
    locator = MaxNLocator(int(np.clip(room_for, 2, 6)), steps=[1, 2, 5, 10])
    values = locator.tick_values(*span)
    places = int(max(0, -np.floor(np.log10(values[1] - values[0]) + 1e-9)))
    slack = 1e-9 * (span[1] - span[0])
    kept = [float(v) + 0.0 for v in values if span[0] - slack <= v <= span[1] + slack] or [span[0]]
    plain = places <= 6 and max(map(abs, kept)) < 1e9
    return kept, [f"{round(v, places) + 0.0:,.{places}f}" if plain else f"{v:.3g}" for v in kept]


def percent_ticks(span: Range, room_for: float) -> tuple[list[float], list[str]]:
    """Return ticks for shares from 0 to 1, labelled as round percentages."""
    values, texts = ticks((100 * span[0], 100 * span[1]), room_for)
    return [value / 100 for value in values], [f"{text}%" for text in texts]


def add_grid(axes: Axes, axis: Literal["x", "y"], style: Style) -> None:
    axes.grid(axis=axis, color=style.grid, linewidth=0.6)
    axes.set_axisbelow(True)
