"""Draws the top of a decision tree from left to right, which gives long names room."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from engine.common import words
from engine.plotting.page import ChartPage
from engine.plotting.shapes import COLOURS, Branch, Diagram
from engine.plotting.text_metrics import LINE, shortened, wrapped


def draw_diagram(page: ChartPage, chart: Diagram) -> Axes:
    area = page.area
    axes = page.axes(area)
    axes.set(xlim=(area.left, area.right), ylim=(area.bottom, area.top), xticks=[], yticks=[])
    axes.set_axis_off()
    pitch = area.height / _count_leaves(chart.root)
    # The root holds no question, so it takes half a column.
    width = min(area.width / (_depth(chart.root) + 0.55), 26 * page.style.size)
    size = min(page.style.size, pitch / (2.9 * LINE), width / 15)
    _TreeDrawer(page, axes, chart, pitch, width, size).draw_branch(chart.root, 0, area.top)
    return axes


def _count_leaves(branch: Branch) -> int:
    return sum(map(_count_leaves, branch.children)) or 1


def _depth(branch: Branch) -> int:
    return max((1 + _depth(child) for child in branch.children), default=0)


@dataclass(frozen=True)
class _TreeDrawer:
    page: ChartPage
    axes: Axes
    chart: Diagram
    pitch: float  # The height for each end of a branch.
    width: float  # Of each level.
    size: float

    def _sides(self, depth: int) -> tuple[float, float]:
        edge = self.page.area.left + (depth + 0.55) * self.width - 1.6 * self.size
        return max(edge - self.width + 1.6 * self.size, self.page.area.left), edge

    def draw_branch(self, branch: Branch, depth: int, top: float) -> float:
        """Return the height of its box's middle."""
        middles, below = [], top
        for child in branch.children:
            middles.append(self.draw_branch(child, depth + 1, below))
            below -= self.pitch * _count_leaves(child)
        middle = float(np.mean(middles)) if middles else top - self.pitch / 2
        right = self._sides(depth)[1]
        for end in middles:
            x = right + self.size * np.array([0, 0.8, 0.8, 1.6])
            self.axes.plot(
                x, [middle, middle, end, end], color=self.page.style.muted, linewidth=0.8
            )
        if branch.goes_on:
            self.page.text(right + 0.3 * self.size, middle, "…", self.size, va="center")
        self._draw_box(branch, depth, middle)
        return middle

    def _draw_box(self, branch: Branch, depth: int, middle: float) -> None:
        style, size = self.page.style, self.size
        left, right = self._sides(depth)
        inner = right - left - size
        most_lines = int(np.clip(self.pitch * _count_leaves(branch) / (size * LINE) - 1.8, 1, 3))
        condition = f"{branch.question}: {branch.answer}" if branch.question else "All"
        heading = wrapped(condition, size, inner, most_lines)
        counts = [
            self.chart.wording.counted(branch.rows),
            f"{words.share(branch.share)} {self.chart.class_name}",
        ]
        figures = [", ".join(counts)] if depth else counts
        lines = heading.count("\n") + 1
        height = (lines + len(figures) + 0.55) * size * LINE
        corner = left, middle - height / 2
        colour = "#555555" if style.greyscale else COLOURS[1]
        fill = colour, 0.04 + 0.55 * branch.share
        box = Rectangle(corner, right - left, height, facecolor=fill, edgecolor=style.muted)
        box.set(linewidth=0.5, clip_on=False)
        self.axes.add_patch(box)
        top = middle + height / 2 - 0.4 * size
        self.page.text(left + size / 2, top, heading, size, va="top")
        text = "\n".join(shortened(each, 0.9 * size, inner) for each in figures)
        self.page.text(left + size / 2, top - lines * size * LINE, text, 0.9 * size, va="top")
