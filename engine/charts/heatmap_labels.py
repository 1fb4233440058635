"""Fits the names of the classes beside and below a confusion matrix."""

import math
from collections.abc import Sequence

import numpy as np

from engine.charts.lettering import LINE, height_of, width_of, wrapped
from engine.charts.page import Page, Room

SMALLEST = 0.42  # Of the ordinary text size.
_FEW = 4  # With so few classes, the cells are kept near to square.


def place_labels(page: Page, classes: Sequence[str]) -> Room:
    """Returns the room that is left for the cells.

    Names go beside the rows. Below the columns they go upright if they fit, else on their
    side, and if they are long, the rows are numbered and the columns get the numbers.
    """
    room, size, count = page.room, page.style.size, len(classes)
    heading, gap = (LINE + 0.3) * size, 0.4 * size
    height = room.height - heading - 3 * size
    small = float(np.clip(height / count / LINE, SMALLEST * size, 0.95 * size))
    every = math.ceil(small * LINE * count / height - 1e-9)
    lines = int(np.clip(height / count // (small * LINE), 1, 4))
    most = (0.24 if lines > 2 else 0.5) * room.width
    if lines == 1:
        longest = max(width_of(f"{count}: {name}", 1) for name in classes)
        small = min(small, max(0.99 * most / longest, SMALLEST * size))

    def rows_named(names: Sequence[str]) -> tuple[list[str], float, float]:
        """The texts, and where the cells then start and end."""
        texts = [wrapped(name, small, most, lines) for name in names]
        left = room.left + heading + _widest(texts, small) + gap
        return texts, left, min(room.right, left + 1.7 * height) if count <= _FEW else room.right

    beside, left, right = rows_named(classes)
    upright = _upright(classes, small, every * (right - left) / count)
    if not upright and _widest(classes, small) > 0.22 * room.height:
        beside, left, right = rows_named([f"{n}: {name}" for n, name in enumerate(classes, 1)])
        classes = [str(number) for number in range(1, count + 1)]
        upright = _upright(classes, small, every * (right - left) / count)
    if upright:
        below, narrow = upright
        depth = max(height_of(text, narrow) for text in below)
    else:
        narrow = min(small, every * (right - left) / count / LINE)
        below = list(classes)
        depth = _widest(below, narrow)

    plot = Room(left, room.bottom + heading + depth + gap, right, room.top)
    plot.bottom += max(0.0, plot.height - 1.15 * plot.width) * (count <= _FEW)
    tallest = max(height_of(text, 1) for text in beside)
    small = min(small, 1.05 * every * plot.height / count / tallest)
    for index in range(0, count, every):
        along = (index + 0.5) / count
        x, y = left + along * plot.width, plot.top - along * plot.height
        page.text(left - gap, y, beside[index], small, ha="right", va="center")
        turn = 0 if upright else 90
        page.text(x, plot.bottom - gap, below[index], narrow, ha="center", va="top", rotation=turn)
    page.label_beside(plot, room.left, "Actual")
    page.label_below(plot, plot.bottom - depth - gap - heading, "Predicted")
    return plot


def _widest(texts: Sequence[str], size: float) -> float:
    return max(width_of(text, size) for text in texts)


def _upright(names: Sequence[str], size: float, column: float) -> tuple[list[str], float] | None:
    """The names wrapped to a column with no word broken, and the text size that allows it."""
    for fitting in (size, 0.9 * size, 0.8 * size):
        texts = [wrapped(name, fitting, 0.92 * column, 3) for name in names]
        if [text.split() for text in texts] == [name.split() for name in names]:
            return texts, fitting
    # A few names may break inside a word, as those of a script without spaces must.
    return (texts, fitting) if len(names) <= 3 and "…" not in "".join(texts) else None
