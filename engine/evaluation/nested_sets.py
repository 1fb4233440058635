"""Whether the columns that one set adds to another tell anything, tested on all of a run's rows."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.selection import ColumnSet
from engine.stats.likelihood_ratio import LikelihoodRatio, is_affordable, likelihood_ratio
from engine.stats.sample import Sample
from engine.validation.folds import Folds
from engine.validation.run import Run

_FEWEST_ROWS = 5  # For a category, or a column's blanks, to have a term.
_MOST_LEVELS = 100
_PERIODS = 15  # In time order, neighbouring rows are not independent, but these nearly are.
_FAR = 10

# A fit may take seconds, and many tables and sentences ask for the same one.
_Key = tuple[tuple[Column, ...], tuple[Column, ...]]
_tests: WeakKeyDictionary[Folds, dict[_Key, LikelihoodRatio | None]] = WeakKeyDictionary()


def added_columns_test(run: Run, new: ColumnSet, old: ColumnSet) -> LikelihoodRatio | None:
    """Return the test, or None where the sets are not nested or no regression can hold them."""
    if not new.extends(old) or run.test_design.has_few_groups:
        return None
    known = tuple(run.problem.column(name) for name in old.columns)
    added = tuple(run.problem.column(name) for name in new.columns if name not in old.columns)
    tests = _tests.setdefault(run.folds, {})
    if (known, added) not in tests:
        tests[known, added] = _test(run, known, added)
    return tests[known, added]


def _test(run: Run, known: Sequence[Column], added: Sequence[Column]) -> LikelihoodRatio | None:
    columns, rows, sample = [*known, *added], run.problem.rows, _units(run)
    if any(column.kind == "text" for column in columns):
        return None
    if not is_affordable(sum(min(len(c.levels), _MOST_LEVELS) or 1 for c in columns), sample):
        return None
    known_terms, added_terms = (
        np.column_stack([np.empty((len(rows), 0)), *(_terms(column, rows) for column in each)])
        for each in (known, added)
    )
    return likelihood_ratio(known_terms, added_terms, sample)


def _units(run: Run) -> Sample:
    sample, folds = run.problem.sample, run.folds
    if folds.times is None:
        return replace(sample, groups=folds.groups)
    return replace(sample, groups=replace(sample, times=folds.times).fold_ids(_PERIODS, 0))


def _terms(column: Column, rows: Array) -> Array:
    """Return a flag for each common category, or a number with a flag for its blanks."""
    values, is_blank = column.values[rows], column.blank[rows]
    if column.is_coded:
        levels, counts = np.unique(values, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
        return (values[:, None] == levels[commonest[counts[commonest] >= _FEWEST_ROWS]]) * 1.0
    if is_blank.all():
        return np.empty((len(rows), 0))
    filled = _without_extremes(values[~is_blank])
    centred = np.zeros(len(rows))
    centred[~is_blank] = filled - filled.mean()
    return np.c_[centred, is_blank] if is_blank.sum() >= _FEWEST_ROWS else centred[:, None]


def _without_extremes(values: Array) -> Array:
    """Move in up to a tenth of the cells, if they lie ten times as far out as any other."""
    middle = np.median(values)
    far = np.sort(np.abs(values - middle))[-(len(values) // 10 + 1) :]
    gaps = np.flatnonzero((far[1:] > _FAR * far[:-1]) & (far[:-1] > 0))
    return np.clip(values, middle - far[gaps[0]], middle + far[gaps[0]]) if len(gaps) else values
