"""Columns that add nothing, or mean something other than they seem to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.data.checks.finding import (
    CheckContext,
    Finding,
    Remedy,
    Severity,
    leave_out,
    use_anyway,
)
from engine.data.dataset import Column
from engine.data.names import name_words

_CODE_WORDS = {
    *("code", "type", "category", "region", "zip", "postcode", "id", "site", "centre", "center"),
    *("state", "country", "department", "branch", "store", "race", "ethnicity", "occupation"),
}


@dataclass(frozen=True)
class ConstantColumn(Finding, code="constant"):
    @property
    def seen(self) -> str:
        names = words.named(self.columns)
        if len(self.columns) == 1:
            return f"{names} has the same value, or none, in every row, so it is left out."
        return f"{names} have the same value, or none, in every row, so they are left out."

    @property
    def why(self) -> str:
        return "Nothing can be learned from a column that never varies."


def constant(scene: CheckContext) -> Iterator[Finding]:
    names = []
    for column in scene.problem.inputs:
        outline = scene.outlines[column]
        if outline.blanks == len(scene.problem) or (
            not outline.blanks and outline.least == outline.most
        ):
            names.append(column.name)
    if names := [name for name in names if not scene.insisted(name)]:
        yield ConstantColumn(
            columns=tuple(names),
            remedies=(use_anyway(*names),),
            severity=Severity.NOTE,
            leaves_out=True,
        )


@dataclass(frozen=True)
class MostlyEmpty(Finding, code="mostly-empty"):
    @property
    def seen(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are"
        return f"{words.named(self.columns)} {verb} mostly empty."

    @property
    def why(self) -> str:
        return (
            "Being blank counts as information too, which holds only if new cases are blank for "
            "the same reasons."
        )


def mostly_empty(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    names = tuple(c.name for c in problem.inputs if scene.outlines[c].blanks / len(problem) >= 0.7)
    if names:
        yield MostlyEmpty(columns=names, remedies=(leave_out(*names),))


def _looks_coded(column: Column) -> bool:
    if column.kind != "number" or float(column.values[0]) % 1 > 0:
        return False
    if (column.values[:50] % 1 > 0).any():
        return False
    distinct = np.unique(column.values[~column.blank])
    if not 3 <= len(distinct) <= min(200, len(column.values) / 5) or (distinct % 1 > 0).any():
        return False
    if not _CODE_WORDS.isdisjoint(name_words(column.name)[-1:]):
        return True
    # 101, 205, 310: few, of one length, far apart, and neither round nor years.
    same_length = distinct[0] >= 100 and len({len(str(int(each))) for each in distinct}) == 1
    scattered = np.ptp(distinct) > 10 * len(distinct) and (distinct % 5 > 0).any()
    years = distinct[0] >= 1900 and distinct[-1] <= 2100
    return len(distinct) <= 12 and same_length and scattered and not years


@dataclass(frozen=True)
class CategoryCodes(Finding, code="category-codes"):
    @property
    def seen(self) -> str:
        return f"The whole numbers in {words.named(self.columns)} look like codes for categories."

    @property
    def why(self) -> str:
        return "As numbers, code 4 counts as twice code 2."


def category_codes(scene: CheckContext) -> Iterator[Finding]:
    decided = dict(scene.problem.selection.kinds)
    names = tuple(c.name for c in scene.problem.inputs if c.name not in decided and _looks_coded(c))
    if names:
        remedy = Remedy("Treat as categories", "as-category", names)
        yield CategoryCodes(columns=names, remedies=(remedy,))


@dataclass(frozen=True)
class TimeOrder(Finding, code="date"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} puts the rows in time order."

    @property
    def why(self) -> str:
        return "Shuffled folds learn from the future. To predict later cases, test on later rows."


def dates(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    for column in () if scene.time_ordered else problem.inputs:
        born = not {"birth", "dob", "born", "birthdate", "birthday"}.isdisjoint(
            name_words(column.name)
        )
        if column.kind == "date" and not born and not column.blank[problem.rows].any():
            remedy = Remedy("Validate in time order", "time-ordered", (column.name,))
            yield TimeOrder(columns=(column.name,), remedies=(remedy,))
            return
