"""Columns that add nothing, or mean something other than they seem to."""

from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.data.checks.finding import Finding, Remedy, Scene, Weight, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.names import name_words

_CODE_WORDS = {
    *("code", "type", "category", "region", "zip", "postcode", "id", "site", "centre", "center"),
    *("state", "country", "department", "branch", "store", "race", "ethnicity", "occupation"),
}


def constant(scene: Scene) -> Iterator[Finding]:
    names = []
    for column in scene.problem.inputs:
        values = column.floats(scene.problem.rows)
        if (values == values[0]).all() or np.isnan(values).all():
            names.append(column.name)
    if names := [name for name in names if not scene.insisted(name)]:
        has, it = ("has", "it is") if len(names) == 1 else ("have", "they are")
        yield Finding(
            "constant",
            f"{words.named(names)} {has} the same value, or none, in every row, so {it} left out.",
            "Nothing can be learned from a column that never varies.",
            tuple(names),
            (use_anyway(*names),),
            Weight.NOTE,
            leaves_out=True,
        )


def mostly_empty(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    names = tuple(c.name for c in problem.inputs if c.blank[problem.rows].mean() >= 0.7)
    if names:
        yield Finding(
            "mostly-empty",
            f"{words.named(names)} {'is' if len(names) == 1 else 'are'} mostly empty.",
            "Being blank counts as information too, which holds only if new cases are blank for "
            "the same reasons.",
            names,
            (leave_out(*names),),
        )


def _looks_coded(column: Column) -> bool:
    if column.kind != "number" or (column.values[:50] % 1 > 0).any():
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


def category_codes(scene: Scene) -> Iterator[Finding]:
    decided = dict(scene.problem.selection.kinds)
    names = tuple(c.name for c in scene.problem.inputs if c.name not in decided and _looks_coded(c))
    if names:
        yield Finding(
            "category-codes",
            f"The whole numbers in {words.named(names)} look like codes for categories.",
            "As numbers, code 4 counts as twice code 2.",
            names,
            (Remedy("Treat as categories", "as-category", names),),
        )


def dates(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    for column in () if scene.time_ordered else problem.inputs:
        born = not {"birth", "dob", "born", "birthdate", "birthday"}.isdisjoint(
            name_words(column.name)
        )
        if column.kind == "date" and not born and not column.blank[problem.rows].any():
            yield Finding(
                "date",
                f"{words.quoted(column.name)} puts the rows in time order.",
                "Shuffled folds learn from the future. To predict later cases, test on later rows.",
                (column.name,),
                (Remedy("Validate in time order", "time-ordered", (column.name,)),),
            )
            return
