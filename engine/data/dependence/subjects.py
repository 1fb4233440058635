"""Finds the column that tells which rows come from one subject."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data import groups
from engine.data.checks.identifiers import is_identifier, is_named_as_id, is_whole
from engine.data.dataset import Column
from engine.data.dependence.neighbours import nearest, spread_over, standardised
from engine.data.problem import Problem

_FEW_ROWS_EACH = 20
_MOST_TRIED = 5


@dataclass(frozen=True, eq=False)
class Subjects:
    column: Column
    members: Array  # The subject of each row, numbered from 0.
    by_prefix: bool
    matter: bool  # Whether shuffling could flatter, or else they are more like a category.

    @property
    def count(self) -> int:
        return int(self.members.max()) + 1


def find_subjects(problem: Problem) -> Subjects | None:
    """Return only the likeliest column, since others would mostly tell the same subjects."""
    candidates = []
    for column in problem.columns:
        found = column.name != problem.selection.weights and _members(column, problem)
        if found and column.blank[problem.rows].mean() <= 0.2:
            rank = is_named_as_id(column.name), groups.repeated_share(found[0])
            candidates.append((rank, column, *found))
    candidates.sort(key=lambda each: each[0], reverse=True)
    tried = []
    for _, column, members, by_prefix, is_plain in candidates[:_MOST_TRIED]:
        subjects = Subjects(column, members, by_prefix, _matter(column, members, problem))
        if subjects.matter:
            return subjects
        if is_plain:
            tried.append(subjects)
    return tried[0] if tried else None


def _members(column: Column, problem: Problem) -> tuple[Array, bool, bool] | None:
    """Return each row's subject, whether by the cells' prefixes, and whether that is plain."""
    if not is_identifier(column, problem):
        return _unnamed_members(column, problem)
    members = groups.by_value(column, problem.rows)
    share = groups.repeated_share(members)
    if share < groups.HARDLY_REPEATED:
        prefixes = groups.by_prefix(column, problem.rows)
        return None if prefixes is None else (prefixes, True, True)
    # Free text repeats a little by chance.
    return (members, False, True) if share >= 0.4 or is_named_as_id(column.name) else None


def _unnamed_members(column: Column, problem: Problem) -> tuple[Array, bool, bool] | None:
    """Recognise subjects whatever the column's name: many groups, of one class or in blocks."""
    if column.kind == "date" or not (is_whole(column, problem) or _runs(column, problem)):
        return None
    members = groups.by_value(column, problem.rows)
    count = int(members.max()) + 1
    if not 8 <= count <= len(problem) / 2:
        return None
    classes = problem.sample.counts_by(members, count)
    strays = len(problem) - classes.max(axis=1).sum()
    is_pure = strays <= 0.03 * (len(problem) - problem.counts.max())
    in_blocks = np.count_nonzero(np.diff(members)) < count
    # Where the class changes only once or twice along the values, it is a measure that leaks.
    scattered = np.count_nonzero(np.diff(classes.argmax(axis=1))) >= 8
    if is_pure and (in_blocks or (count >= 20 and scattered)):
        return members, False, True
    is_small = count >= 20 and len(problem) <= _FEW_ROWS_EACH * count
    return (members, False, False) if is_small and (in_blocks or column.is_coded) else None


def _runs(column: Column, problem: Problem) -> bool:
    """Return whether its first values come in runs, as a subject's trait does over visits."""
    first = column.values[problem.rows[:100]]
    return bool(np.count_nonzero(first[1:] == first[:-1]) >= 0.4 * len(first))


def _matter(column: Column, members: Array, problem: Problem) -> bool:
    """A subject's own ID is believed. Any other column must pass a trial."""
    count = members.max() + 1
    if is_identifier(column, problem):
        if is_named_as_id(column.name) and len(problem) <= _FEW_ROWS_EACH * count:
            return True
        return _class_goes_with(members, problem)
    return _class_goes_with(members, problem) and _are_recognisable(column, members, problem)


def _class_goes_with(members: Array, problem: Problem) -> bool:
    """Test at 1%, by Pearson's chi-squared, whether the classes' shares differ between groups."""
    from scipy.special import chdtrc

    sizes, y_true = np.bincount(members), problem.y_true
    cells, counts = np.unique(members * len(problem.classes) + y_true, return_counts=True)
    group, code = np.divmod(cells, len(problem.classes))
    statistic = (counts**2 / (sizes[group] * problem.sample.class_shares[code])).sum() - len(y_true)
    return bool(chdtrc((len(sizes) - 1) * (len(problem.classes) - 1), statistic) < 0.01)


def _are_recognisable(column: Column, members: Array, problem: Problem) -> bool:
    """Return whether, by the other inputs, a row's nearest row is often of its own group."""
    others = [c for c in problem.inputs if c is not column and c.kind in ("number", "category")]
    some = np.argsort(members, kind="stable")[:3000]
    if len(others) < 2:
        return False
    points = standardised(spread_over(others, 30), problem.rows[some])
    members, y_true = members[some], problem.y_true[some]
    asked = draw_rows(len(some), 300)
    neighbours = nearest(points, asked, 1)[0][:, 0]
    # By chance it would be any row of its class, at best.
    by_chance = np.minimum(np.bincount(members)[members] / np.bincount(y_true)[y_true], 1).mean()
    return bool((members[neighbours] == members[asked]).mean() >= by_chance + 0.3)
