"""Data that holds less evidence than it seems to: few groups, or a few cells that outweigh all."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.finding import CheckContext, Finding, Remedy, Severity, add_steps, leave_out
from engine.data.checks.missing_codes import codes_in
from engine.data.extremes import ordinary_bounds
from engine.data.steps.blank import Blank
from engine.stats.units import FEWEST_GROUPS, Units

_MOST_NAMED = 8
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class FewGroups(Finding, code="few-groups"):
    class_name: str
    groups: int

    @property
    def seen(self) -> str:
        groups = words.counted(self.groups, "group")
        return f"All the rows of {words.quoted(self.class_name)} come from {groups}: too few."

    @property
    def why(self) -> str:
        return (
            f"More rows of the same group add little. Each class needs {FEWEST_GROUPS} groups "
            "before a classifier can be recommended."
        )


def few_groups(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    if scene.groups is None:
        return
    units = Units.of_groups(scene.groups, problem.y_true, len(problem.classes))
    if len(units.scarce_classes):
        code = min(units.scarce_classes, key=lambda each: units.per_class[each])
        yield FewGroups(
            problem.classes[code],
            int(units.per_class[code]),
            columns=(problem.selection.target,),
            severity=Severity.WARNING,
        )


@dataclass(frozen=True)
class ExtremeValues(Finding, code="extreme-values"):
    cells: int
    rows: tuple[int, ...]  # The first few, as the spreadsheet counts.
    example: float
    least: float  # Of the other cells.
    most: float

    @property
    def seen(self) -> str:
        cells = words.counted(self.cells, "cell lies", "cells lie")
        rows = words.listed(self.rows, len(self.rows), self.cells)
        return (
            f"In {words.named(self.columns)}, {cells} far beyond the rest, such as "
            f"{words.number(self.example)} among values from {words.brief(self.least)} to "
            f"{words.brief(self.most)} ({'row' if self.cells == 1 else 'rows'} {rows})."
        )

    @property
    def why(self) -> str:
        return (
            "Classifiers take such a cell as lying just past the others. If it is a slip, or a "
            "code for “not known”, mark it as blank."
        )


def _blanking(column: str, far: Array) -> Iterator[Remedy]:
    values = np.unique(far).tolist()
    if len(values) <= _MOST_NAMED:
        yield add_steps("Mark as blank", Blank(column, tuple(map(words.number, values))))


def extreme_values(scene: CheckContext) -> Iterator[Finding]:
    yield from islice(_extreme_columns(scene), _MOST_NAMED)


def _extreme_columns(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    numbers = [column for column in problem.inputs if column.kind == "number"]
    step = max(1, _CELLS_AT_ONCE // len(problem))
    for start in range(0, len(numbers), step):
        columns = numbers[start : start + step]
        values = np.array([column.values[problem.rows] for column in columns]).T
        low, high = ordinary_bounds(values)
        for index in np.flatnonzero(np.isfinite(low) | np.isfinite(high)):
            own = values[:, index]
            is_far = (own < low[index]) | (own > high[index])
            far, rest = own[is_far], own[~is_far]
            if np.isin(far, codes_in(columns[index], own[~np.isnan(own)])).all():
                continue  # Those have a finding of their own.
            yield ExtremeValues(
                len(far),
                tuple(problem.dataset.row_numbers[problem.rows[is_far]][:5].tolist()),
                float(far[np.abs(far).argmax()]),
                float(np.nanmin(rest)),
                float(np.nanmax(rest)),
                columns=(columns[index].name,),
                remedies=(*_blanking(columns[index].name, far), leave_out(columns[index].name)),
            )
