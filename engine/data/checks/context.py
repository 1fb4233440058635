"""What a check may look at, with the figures that several checks ask of every column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.problem import Problem

_CELLS_AT_ONCE = 500_000


class Outline(NamedTuple):
    """A column's blanks and range, in the rows in use. The ends are NaN where all are blank."""

    blanks: int
    least: float
    most: float


def outlines_of(problem: Problem) -> dict[Column, Outline]:
    outlines: dict[Column, Outline] = {}
    for columns, values in blocks(problem.columns, problem.rows):
        blanks = np.count_nonzero(np.isnan(values), axis=1).tolist()
        least = np.fmin.reduce(values, axis=1).tolist()
        most = np.fmax.reduce(values, axis=1).tolist()
        outlines.update(zip(columns, map(Outline, blanks, least, most), strict=True))
    return outlines


def blocks(columns: Sequence[Column], rows: Array) -> Iterator[tuple[Sequence[Column], Array]]:
    """Yield some columns at a time, with their values as columns by rows."""
    step = max(1, _CELLS_AT_ONCE // len(rows))
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        yield some, np.array([column.floats(rows) for column in some])


@dataclass(frozen=True)
class CheckContext:
    """The problem, less what earlier checks left out, and how its rows will be divided."""

    problem: Problem
    folds: int = 10
    groups: Array | None = None
    time_is_settled: bool = False  # The folds are in time order, or a trial has had its say.
    named: frozenset[str] = frozenset()  # The columns that an earlier check has called leaks.

    @cached_property
    def outlines(self) -> dict[Column, Outline]:
        return outlines_of(self.problem)

    def without_censored(self) -> "CheckContext":
        groups = None if self.groups is None else self.groups[self.problem.y_known >= 0]
        return replace(self, problem=self.problem.without_censored(), groups=groups)

    def insisted(self, column: str) -> bool:
        return column in self.problem.selection.insisted
