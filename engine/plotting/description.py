"""A chart in words, as alt text for a reader who cannot see it."""

import numpy as np

from engine.common import words
from engine.plotting.shapes import Chart, Dependence, Heatmap, Lines, Whiskers

_MOST_NAMED = 6
_LONGEST = 600


def description_of(chart: Chart) -> str:
    parts = (chart.title, _content(chart), chart.reading)
    text = " ".join(f"{part.removesuffix('.')}." for part in parts if part)
    return words.shortened(text, _LONGEST)


def _content(chart: Chart) -> str:
    if isinstance(chart, Lines):
        curves = (f"{each.label} {each.note}".strip() for each in chart.series if each.in_legend)
        axes = f"A chart of {words.quoted(chart.y_label)} against {words.quoted(chart.x_label)}"
        if named := words.listed(curves, _MOST_NAMED):
            return f"{axes}. {chart.legend_title or 'It shows'}: {named}"
        return axes
    if isinstance(chart, Heatmap):
        right, total = words.tally(np.trace(chart.counts)), words.tally(chart.counts.sum())
        return f"A grid of actual against predicted classes, in which {right} of {total} agree"
    if isinstance(chart, Whiskers):
        dots = (f"{dot.label} {words.brief(dot.value)}" for dot in chart.dots)
        return f"{chart.x_label}: {words.listed(dots, _MOST_NAMED)}"
    rows = chart.table().texts()[1:]
    if isinstance(chart, Dependence) and rows:
        low, high = rows[chart.y.argmin()], rows[chart.y.argmax()]
        ends = f"lowest at {low[0]} ({low[1]}), and highest at {high[0]} ({high[1]})"
        return f"{chart.y_label} is {ends}"
    cells = (" ".join(cell for cell in row if cell not in ("", words.DASH)) for row in rows)
    return f"It shows {words.listed(cells, _MOST_NAMED)}" if rows else ""
