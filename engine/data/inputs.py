"""Columns as the raw matrix that classifiers start from. Nothing here is learned from rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column

# A date gives: the day itself, the season as two waves, the hour, and the weekday (a category).
_DATE_PARTS = (False, False, False, False, True)


@dataclass(frozen=True, eq=False)
class Inputs:
    raw: Array
    is_category: Array
    owner: Array  # For each input, the position of the column that it came from.

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Array) -> Self:
        parts = [_DATE_PARTS if c.kind == "date" else (c.is_coded,) for c in columns]
        owner = np.repeat(np.arange(len(columns)), [len(each) for each in parts])
        raw, start = np.empty((len(rows), len(owner))), 0
        for column, each in zip(columns, parts, strict=True):
            values = column.floats(rows)
            block = _date_parts(values) if column.kind == "date" else values[:, None]
            raw[:, start : start + len(each)] = block
            start += len(each)
        return cls(raw, np.array([flag for each in parts for flag in each], bool), owner)


def _date_parts(days: Array) -> Array:
    season = 2 * np.pi * days / 365.2425
    weekday = (np.floor(days) + 3) % 7
    return np.c_[days, np.sin(season), np.cos(season), 24 * (days % 1), weekday]
