"""Lines up the plots of a figure's panels, whatever their titles, legends and labels take."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from engine.common.arrays import Array
from engine.plotting.drawing import draw_on
from engine.plotting.page import ChartPage, Rect
from engine.plotting.shapes import Chart, Style

# Edges are the left, bottom, right and top, in points. This sign makes each grow inwards.
_INWARDS = np.array([1, 1, -1, -1])
_SLIGHT = 2  # Points. A plot that loses no more than this need not be laid out again.


class DrawnPanel:
    """A chart in its part of a figure, with a plot whose edges can be moved."""

    def __init__(self, chart: Chart, figure: Figure, style: Style) -> None:
        self._chart, self._figure, self._style = chart, figure, style
        self.draw(np.zeros(4))

    def draw(self, inset: Array) -> None:
        page = self._page = ChartPage(self._figure, self._chart.title, "", self._style)
        self._area = np.array([page.area.left, page.area.bottom, page.area.right, page.area.top])
        page.area = Rect(*(self._area + _INWARDS * inset))
        draw_on(page, self._chart)

    def _edges(self, boxes: Sequence[Bbox]) -> Array:
        corner = np.tile(self._figure.bbox.p0, 2)
        return np.asarray((Bbox.union(boxes).extents - corner) * 72 / self._figure.dpi)

    @property
    def plot(self) -> Array:
        return self._edges([axes.bbox for axes in self._figure.axes])

    @property
    def room(self) -> Array:
        """The edges that the plot could grow to before what is around it left the panel."""
        figure = self._figure
        texts = [text for text in figure.texts if text is not self._page.title and text.get_text()]
        boxes = [each.get_window_extent() for each in (*texts, *figure.legends)]
        boxes += [axes.get_tightbbox() or axes.bbox for axes in figure.axes]
        spare = np.maximum(_INWARDS * (self._edges(boxes) - self._area), 0)
        return np.asarray(self.plot - _INWARDS * spare)

    def move_plot(self, edges: Array) -> None:
        """What is within the plot stretches with it, and what is outside keeps its distance."""
        page, figure = self._page, self._figure
        scale = np.array([page.width, page.height])
        old, new = self.plot.reshape(2, 2) / scale, edges.reshape(2, 2) / scale

        def moved(point: Array) -> Array:
            along = np.clip((point - old[0]) / (old[1] - old[0]), 0, 1)
            return np.asarray(point + (1 - along) * (new[0] - old[0]) + along * (new[1] - old[1]))

        for legend in figure.legends:
            low, high = self._edges([legend.get_window_extent()]).reshape(2, 2) / scale
            held = np.where(low - old[0] < old[1] - high, low, high)  # Its corner nearest an edge.
            left, top = np.array([low[0], high[1]]) + moved(held) - held
            legend.set_bbox_to_anchor((left, top))
        for text in figure.texts:
            if text is not page.title:
                x, y = moved(np.array(text.get_position()))
                text.set_position((x, y))
        for axes in figure.axes:
            axes.set_position(Bbox([moved(corner) for corner in axes.get_position().get_points()]))


def line_up(panels: Sequence[DrawnPanel], columns: int) -> None:
    """Give the plots of a row one top and bottom, and those of a column one left and right."""
    for panel, edges in zip(panels, _shared_edges(panels, columns), strict=True):
        inset = np.maximum(_INWARDS * (edges - panel.plot), 0)
        if inset.max() > _SLIGHT:  # Its ticks and its legend must suit the smaller plot.
            panel.draw(inset)
    for panel, edges in zip(panels, _shared_edges(panels, columns), strict=True):
        panel.move_plot(edges)


def _shared_edges(panels: Sequence[DrawnPanel], columns: int) -> Array:
    """Return, for each panel, the outermost edges of its row and column that all have room for."""
    plots = _INWARDS * np.array([panel.plot for panel in panels])
    rooms = _INWARDS * np.array([panel.room for panel in panels])
    row, column = np.divmod(np.arange(len(panels)), columns)
    edges = np.empty_like(plots)
    for side, line in enumerate((column, row, column, row)):
        for place in range(len(panels)):
            peers = line == line[place]
            edges[place, side] = max(plots[peers, side].min(), rooms[peers, side].max())
    return np.asarray(_INWARDS * edges)
