"""Draws a confusion matrix, from two classes to two hundred."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap

from engine.common import words
from engine.common.arrays import Array, ratio
from engine.plotting.page import ChartPage, Rect
from engine.plotting.shapes import Heatmap
from engine.plotting.text_metrics import LINE, height_of, width_of, wrapped

_CELL_NAMES = (("Found", "Missed"), ("False alarms", "Rightly cleared"))
_ON_DARK = LinearSegmentedColormap.from_list("on-dark", ["#2a3038", "#1f5fa8", "#9ccbff"])
SMALLEST = 0.42  # Of the ordinary text size.
_FEW = 4  # With so few classes, the cells are kept near to square.
_MOST_WRITTEN = 40  # With more classes, the cells hold no numbers.


class HeatmapDrawing:
    """Keeps the parts that a new threshold changes, so that only those need drawing again."""

    def __init__(self, page: ChartPage, chart: Heatmap) -> None:
        self._page, style = page, page.style
        on_light = colormaps["Greys" if style.greyscale else "Blues"]
        self._colours = _ON_DARK if style.is_dark else on_light
        count = len(chart.classes)
        plot = place_labels(page, chart.row_names, chart.column_names)
        self._cell = plot.width / count, plot.height / count
        self.axes = page.axes(plot)
        self.axes.set_axis_off()
        edges = np.arange(count + 1) - 0.5
        self._mesh = self.axes.pcolormesh(
            edges, edges, np.zeros((count, count)), cmap=self._colours, vmin=0, vmax=1,
            edgecolors=style.paper, linewidth=0.6 if count <= 30 else 0,
        )  # fmt: skip
        self.axes.invert_yaxis()
        self._texts: list[Artist] = []
        self._title_lines = page.title.get_text().count("\n") + 1
        self.show(chart)

    @property
    def changing(self) -> list[Artist]:
        return [self._mesh, *self._texts, self._page.title]

    def show(self, chart: Heatmap) -> None:
        shares = ratio(chart.cells, chart.cells.sum(axis=1, keepdims=True))
        # Among many classes, mistakes are small shares; a root keeps them visible.
        shade = 0.9 * np.nan_to_num(shares) ** (1 if len(shares) == 2 else 0.5)
        self._mesh.set_array(shade + 0.05 * (len(shares) == 2))
        self._page.title.set_text(self._page.fit_title(chart.title, self._title_lines))
        for text in self._texts:
            text.remove()
        self._texts = []
        if chart.positive is None:
            self._write_many(chart, shares, shade)
        else:
            self._write_two(chart, shares, shade)

    def _write(self, x: float, y: float, text: str, size: float, shade: float, **look: str) -> None:
        red, green, blue, _ = self._colours(shade)
        ink = "#ffffff" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.52 else "#111111"
        look = {"ha": "center", "va": "center", **look}
        self._texts.append(self.axes.text(x, y, text, look, fontsize=size, color=ink))

    def _write_two(self, chart: Heatmap, shares: Array, shade: Array) -> None:
        size, (width, height) = self._page.style.size, self._cell
        longest = _CELL_NAMES[1][1]
        small = min(0.95 * size, height / 6, 0.92 * width / width_of(longest, 1))
        widest = _whole(chart.counts.max()) if chart.percentages else "00.0%"
        joint = " · " if width_of(f"{longest} · {widest}", small) < 0.94 * width else "\n"
        for actual, predicted in ((0, 0), (0, 1), (1, 0), (1, 1)):
            count = chart.cells[actual, predicted]
            share = shares[actual, predicted]
            first, second = _whole(count), words.share(share)
            if chart.percentages:
                first, second = words.percent(share), first
            name = _CELL_NAMES[actual][predicted]
            large = min(2 * size, height / 3.5, 0.85 * width / width_of(first, 1))
            tone = shade[actual, predicted] + 0.05
            self._write(predicted, actual, first, large, tone, va="bottom")
            self._write(predicted, actual + 0.05, name + joint + second, small, tone, va="top")

    def _write_many(self, chart: Heatmap, shares: Array, shade: Array) -> None:
        size, (width, height) = self._page.style.size, self._cell
        if len(shares) > _MOST_WRITTEN:
            return
        crowded = len(shares) > 6
        for cell in map(tuple, np.argwhere((chart.counts > 0) | (not crowded)).tolist()):
            if chart.percentages:
                text = words.percent(shares[cell], 0 if crowded else 1)
            else:
                text = _whole(chart.counts[cell])
            fitting = min(1.1 * size, height / 1.35, 0.9 * width / width_of(text.zfill(2), 1))
            if fitting >= SMALLEST * size:
                self._write(cell[1], cell[0], text, fitting, shade[cell])


def _whole(count: float) -> str:
    """Round a mean over repeats or a weighted count, but never make some look like none."""
    return "<1" if 0 < count <= 0.5 else f"{count:,.0f}"


def place_labels(page: ChartPage, classes: Sequence[str], columns: Sequence[str]) -> Rect:
    """Draw the classes' names, and return the area that is left for the cells.

    Names go beside the rows. Below the columns they go upright if they fit, else on their side, and
    if they are long, the rows are numbered and the columns get the numbers.
    """
    area, size, count = page.area, page.style.size, len(classes)
    heading, gap = (LINE + 0.3) * size, 0.4 * size
    height = area.height - heading - 3 * size
    small = float(np.clip(height / count / LINE, SMALLEST * size, 0.95 * size))
    every = math.ceil(small * LINE * count / height - 1e-9)
    lines = int(np.clip(height / count // (small * LINE), 1, 4))
    most = (0.24 if lines > 2 else 0.5) * area.width
    if lines == 1:
        longest = max(width_of(f"{count}: {name}", 1) for name in classes)
        small = min(small, max(0.99 * most / longest, SMALLEST * size))

    def rows_named(names: Sequence[str]) -> tuple[list[str], float, float]:
        """Return the texts, and where the cells then start and end."""
        texts = [wrapped(name, small, most, lines) for name in names]
        left = area.left + heading + _widest(texts, small) + gap
        return texts, left, min(area.right, left + 1.7 * height) if count <= _FEW else area.right

    beside, left, right = rows_named(classes)
    upright = _upright(columns, small, every * (right - left) / count)
    if not upright and columns == classes and _widest(classes, small) > 0.22 * area.height:
        beside, left, right = rows_named([f"{n}: {name}" for n, name in enumerate(classes, 1)])
        columns = [str(number) for number in range(1, count + 1)]
        upright = _upright(columns, small, every * (right - left) / count)
    if upright:
        below, narrow = upright
        depth = max(height_of(text, narrow) for text in below)
    else:
        narrow = min(small, every * (right - left) / count / LINE)
        below = list(columns)
        depth = _widest(below, narrow)

    plot = Rect(left, area.bottom + heading + depth + gap, right, area.top)
    if count <= _FEW:
        plot.bottom += max(0.0, plot.height - 1.15 * plot.width)
    tallest = max(height_of(text, 1) for text in beside)
    small = min(small, 1.05 * every * plot.height / count / tallest)
    for index in range(0, count, every):
        along = (index + 0.5) / count
        x, y = left + along * plot.width, plot.top - along * plot.height
        page.text(left - gap, y, beside[index], small, ha="right", va="center")
        turn = 0 if upright else 90
        page.text(x, plot.bottom - gap, below[index], narrow, ha="center", va="top", rotation=turn)
    page.label_beside(plot, area.left, "Actual")
    page.label_below(plot, plot.bottom - depth - gap - heading, "Predicted")
    return plot


def _widest(texts: Sequence[str], size: float) -> float:
    return max(width_of(text, size) for text in texts)


def _upright(names: Sequence[str], size: float, column: float) -> tuple[list[str], float] | None:
    """Return the names wrapped with no word broken, and the text size that allows it."""
    for fitting in (size, 0.9 * size, 0.8 * size):
        texts = [wrapped(name, fitting, 0.92 * column, 3) for name in names]
        if [text.split() for text in texts] == [name.split() for name in names]:
            return texts, fitting
    # A few names may break inside a word, as those of a script without spaces must.
    return (texts, fitting) if len(names) <= 3 and "…" not in "".join(texts) else None
