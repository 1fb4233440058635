"""Finds the newest rows that a model did not learn from, and those that a refit may learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.common.arrays import Array, cross_count
from engine.data.dataset import Column
from engine.data.groups import row_digests
from engine.data.problem import Problem
from engine.data.reading.cells.raw_column import cells_of
from engine.validation.checked_plan import CheckedPlan
from engine.validation.run import Run

_LEAST_KAPPA = 0.5


@dataclass(frozen=True, eq=False)
class NewestRows:
    """Each array marks some of the newer problem's rows."""

    is_test: Array
    is_training: Array
    n_new: int
    n_corrected: int = 0  # Cases that the old run had, with other values.


def newest_cut_off(problem: Problem) -> NewestRows:
    """Test the last cut-off with outcomes, and learn only what was known on that day."""
    assert problem.cut_offs is not None
    days = problem.cut_offs.days
    is_test = days == days.max()
    return NewestRows(is_test, days + problem.cut_offs.horizon <= days.max(), int(is_test.sum()))


def newest_rows(old: Run, checked: CheckedPlan) -> NewestRows:
    """Test the later half of the rows that the old run did not have."""
    problem, groups = checked.problem, checked.folds.groups if checked.folds else None
    names = [each.name for each in old.problem.inputs if problem.dataset.find(each.name)]
    is_same = _among(_digests(problem, names, True), _digests(old.problem, names, True))
    dates = _dates(old, problem)
    is_known = is_same | _known_by_id(old, problem, dates)
    is_by_group = groups is not None and checked.scheme.key == "grouped"
    is_new = ~is_known
    if groups is not None and is_by_group:  # More rows of a subject are no test on new subjects.
        is_new &= ~np.isin(groups, groups[is_known])
    new = np.flatnonzero(is_new)
    if np.count_nonzero(np.diff(problem.y_true[new])) < len(problem.classes):  # Sorted by class.
        new = np.random.default_rng(0).permutation(new)
    if dates is not None:
        days = np.nan_to_num(dates.values[problem.rows[new]], nan=-np.inf)
        order = np.argsort(days, kind="stable")
        new, days = new[order], days[order]
        if len(new) and _is_sorted_within(days, problem.y_true[new], len(problem.classes)):
            new = new[np.lexsort((np.random.default_rng(0).random(len(new)), days))]
    is_test = np.zeros(len(problem), bool)
    is_test[new[len(new) // 2 :]] = True
    if groups is not None and is_by_group:
        is_test = np.isin(groups, groups[is_test])
    return NewestRows(is_test, ~is_test, len(new), int((is_known & ~is_same).sum()))


def _is_sorted_within(days: Array, y_true: Array, n_classes: int) -> bool:
    """Whether the day that the halves part on has its rows sorted by class."""
    return bool(np.count_nonzero(np.diff(y_true[days == days[len(days) // 2]])) < n_classes)


def _comparable(column: Column, rows: Array) -> Array:
    """Return a number for each cell, which is the same for the same cell of another reading."""
    if column.kind == "category":
        return _hashes(np.array([*column.levels, ""], object))[column.values[rows]]
    return hashed_cells(column, rows) if column.is_coded else column.values[rows].astype(float)


def hashed_cells(column: Column, rows: Array) -> Array:
    """Return a number for each cell as it is written, whatever kind its column was given."""
    return _hashes(np.array(cells_of(column).take(rows).fill_null("").to_pylist(), object))


def _hashes(texts: Array) -> Array:
    plain = np.array([text.strip().casefold() for text in texts], object)
    return (pd.util.hash_array(plain) >> np.uint64(11)).astype(float)


def _digests(problem: Problem, names: list[str], with_class: bool = False) -> Array:
    values = [_comparable(problem.column(name), problem.rows) for name in names]
    if with_class:
        values.append(problem.y_true.astype(float))
    return row_digests(values, len(problem))


def _among(digests: Array, old: Array) -> Array:
    """Mark the rows that are in `old`. Of equal rows, only as many as it had are."""
    own = pd.Series(digests)
    had = own.map(pd.Series(old).value_counts()).fillna(0)
    return np.asarray(own.groupby(own).cumcount() < had)


def _known_by_id(old: Run, problem: Problem, dates: Column | None) -> Array:
    """Mark the cases whose ID and date the old run had, whatever has been corrected since.

    An ID that only numbers the rows of each file is told by the classes, which then agree no
    more than by chance (Cohen's kappa).
    """
    is_known = np.zeros(len(problem), bool)
    found = [name for each in old.findings if each.code == "identifier" for name in each.columns]
    if old.problem.cut_offs:
        found, dates = [old.problem.cut_offs.key], None
    for name in filter(problem.dataset.find, found):
        names = [name, dates.name] if dates else [name]
        classes = pd.Series(old.problem.y_true, _digests(old.problem, names))
        before = classes[~classes.index.duplicated()].reindex(_digests(problem, names)).to_numpy()
        is_matched = ~np.isnan(before)
        shape = (len(problem.classes),) * 2
        table = cross_count(before[is_matched].astype(int), problem.y_true[is_matched], shape)
        total = max(table.sum(), 1)
        by_chance = table.sum(axis=0) @ table.sum(axis=1) / total
        if table.trace() - by_chance >= _LEAST_KAPPA * (total - by_chance):
            is_known |= is_matched
    return is_known


def _dates(old: Run, problem: Problem) -> Column | None:
    """Return the column that says when a row came: a date of birth does not move on."""
    by = old.scheme.by
    if old.scheme.key == "time-ordered" and by and problem.dataset.find(by):
        return problem.column(by)
    n_later = {}
    for before in old.problem.columns:
        if before.kind == "date" and problem.dataset.find(before.name):
            column, days = problem.column(before.name), before.values[old.problem.rows]
            if column.kind == "date" and np.isnan(days).mean() < 0.1:
                n_later[column] = int((column.values[problem.rows] > np.nanmax(days)).sum())
    best = max(n_later, key=lambda column: n_later[column], default=None)
    least = max(1, (len(problem) - len(old.problem)) / 4)
    return best if best and n_later[best] >= least else None
