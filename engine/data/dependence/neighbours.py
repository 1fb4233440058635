"""Finds each row's nearest rows, in time that grows little faster than the table."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column

T = TypeVar("T")
_MOST_LOOKED_AT, _MOST_COLUMNS = 200, 30
_FINE_FROM = 15  # Different values.


def spread_over(items: Sequence[T], most: int) -> list[T]:
    """Return up to `most` of the items, evenly spaced."""
    return list(items[:: -(-len(items) // most) or 1])


def measures(columns: Sequence[Column], rows: Array) -> list[Column]:
    """Return some of the columns of numbers with many different values."""
    some = rows[draw_rows(len(rows), 2000)]
    numbers = spread_over([c for c in columns if c.kind == "number"], _MOST_LOOKED_AT)
    fine = [column for column in numbers if len(np.unique(column.values[some])) >= _FINE_FROM]
    return spread_over(fine, _MOST_COLUMNS)


def standardised(columns: Sequence[Column], rows: Array) -> Array:
    """Return rows by columns, each column in its own standard deviations, with 0 for a blank."""
    points = np.zeros((len(rows), len(columns)), np.float32, order="F")
    some = draw_rows(len(rows), 5000)
    for place, column in enumerate(columns):
        values = column.floats(rows)
        known = values[some][np.abs(values[some]) < 1e100]
        if len(known) and known.std() > 0:
            scaled = (np.clip(values, -1e100, 1e100) - known.mean()) / max(known.std(), 1e-100)
            points[:, place] = np.where(np.isnan(scaled), 0, np.clip(scaled, -100, 100))
    return points


def regions(points: Array, most: int, seed: int = 0) -> Iterator[Array]:
    """Yield the rows in regions of up to `most`, halving along random directions.

    Rows that lie close together are seldom parted, so each region can be searched by itself.
    """
    random = np.random.default_rng(seed)
    waiting = [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= most:
            yield rows
            continue
        axes = random.permutation(points.shape[1])[:4]
        along = sum(random.normal() * points[rows, axis] for axis in axes)
        half = len(rows) // 2
        order = np.argpartition(along, half)
        waiting += [rows[order[:half]], rows[order[half:]]]


def nearest(points: Array, asked: Array, count: int) -> tuple[Array, Array]:
    """Return the `count` nearest other rows of each asked row, nearest first, and how far."""
    points = points.astype(float) - points.mean(axis=0)
    lengths = (points**2).sum(axis=1)
    squares = points[asked] @ (-2 * points.T)
    squares += lengths
    squares[np.arange(len(asked)), asked] = np.inf
    count = min(count, len(points) - 1)
    others = np.argpartition(squares, count - 1, axis=1)[:, :count]
    squares = np.take_along_axis(squares, others, 1) + lengths[asked, None]
    order = np.argsort(squares, axis=1, kind="stable")
    distances = np.sqrt(np.maximum(np.take_along_axis(squares, order, 1), 0))
    return np.take_along_axis(others, order, 1), distances
