"""Draws any Chart on a Figure."""

import warnings
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from engine.plotting.by_hand import draw_card, draw_nomogram
from engine.plotting.dependence import draw_dependence
from engine.plotting.diagram import draw_diagram
from engine.plotting.heatmap import HeatmapDrawing
from engine.plotting.lines import draw_lines
from engine.plotting.page import ChartPage
from engine.plotting.profile import draw_profile
from engine.plotting.shapes import (
    Chart,
    Dependence,
    Diagram,
    Heatmap,
    Lines,
    Nomogram,
    Profile,
    ScoreCard,
    Style,
    Waterfall,
)
from engine.plotting.waterfall import draw_waterfall
from engine.plotting.whiskers import draw_whiskers

# The export dialog names such characters; a warning for each would only fill the terminal.
warnings.filterwarnings("ignore", "Glyph .* missing from font")


@dataclass(frozen=True)
class Drawing:
    axes: Axes
    marker: Line2D | None = None
    heatmap: HeatmapDrawing | None = None

    def follow(self, chart: Chart) -> list[Artist]:
        """Take on the same chart at another threshold, and say which parts that changed."""
        if self.heatmap and isinstance(chart, Heatmap):
            self.heatmap.show(chart)
        elif self.marker and isinstance(chart, Lines) and chart.marker:
            self.marker.set_data([chart.marker[0]], [chart.marker[1]])
        return self.changing

    @property
    def changing(self) -> list[Artist]:
        if self.heatmap:
            return self.heatmap.changing
        return [self.marker] if self.marker else []


def draw(chart: Chart, figure: Figure, style: Style) -> Drawing:
    return draw_on(ChartPage(figure, chart.title, chart.caption, style), chart)


def draw_on(page: ChartPage, chart: Chart) -> Drawing:
    if isinstance(chart, Heatmap):
        heatmap = HeatmapDrawing(page, chart)
        return Drawing(heatmap.axes, heatmap=heatmap)
    if isinstance(chart, Lines):
        return Drawing(*draw_lines(page, chart))
    if isinstance(chart, Profile):
        return Drawing(draw_profile(page, chart))
    if isinstance(chart, Dependence):
        return Drawing(draw_dependence(page, chart))
    if isinstance(chart, Waterfall):
        return Drawing(draw_waterfall(page, chart))
    if isinstance(chart, Diagram):
        return Drawing(draw_diagram(page, chart))
    if isinstance(chart, ScoreCard):
        return Drawing(draw_card(page, chart))
    if isinstance(chart, Nomogram):
        return Drawing(draw_nomogram(page, chart))
    return Drawing(draw_whiskers(page, chart))
