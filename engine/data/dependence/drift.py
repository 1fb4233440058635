"""Finds out whether shuffled folds would flatter, because the classes change through time.

A score test first asks whether anything changes: the classes' shares, or how they go with any
input. Only then is a ridge regression tried under both schemes, to see whether that matters.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.checks.censoring import tells_censoring
from engine.data.dataset import Column
from engine.data.dependence.neighbours import spread_over, standardised
from engine.data.names import name_words
from engine.data.problem import Problem
from engine.stats.metrics import AUC
from engine.stats.sample import Sample

BIRTH_WORDS = {"birth", "born", "dob", "birthdate", "birthday"}
# Such a date describes a case, as an age does, and does not say when the case arose.
_TRAIT_WORDS = {
    *("last", "latest", "previous", "since", "signup", "joined", "join", "hire", "hired"),
    *("registered", "registration", "expiry", "expires", "expiration", "built", "founded"),
}
_CLOCK_WORDS = {"year", "quarter", "month", "week", "day", "date", "period", "time", "timestamp"}
_STEPS, _MOST_CLOCKS, _MOST_ROWS, _FEWEST_ROWS = 5, 3, 12_000, 60
_PERIODS, _FEW_DAYS = 12, 10
_MOST_BLANK = 0.05
_CHANCE = 0.01
_LEAST_FLATTERY = 0.02  # Of AUC.


@dataclass(frozen=True, eq=False)
class Drift:
    column: Column
    times: Array  # Of each row. One with no date counts as the earliest, and is only learned from.
    shuffled_auc: float
    ordered_auc: float
    calendar_helps: bool  # Whether the season, the weekday or the hour foretells later rows.


def clocks(problem: Problem) -> list[Column]:
    """Return the columns that may say when each case arose."""
    found = (column for column in problem.columns if _is_clock(column, problem.rows))
    return sorted(found, key=lambda column: column.kind != "date")[:_MOST_CLOCKS]


def _is_clock(column: Column, rows: Array) -> bool:
    if column.is_coded:
        return False
    parts = name_words(column.name)
    is_named = column.kind == "date" or not _CLOCK_WORDS.isdisjoint(parts)
    if not is_named or not BIRTH_WORDS.isdisjoint(parts) or column.blank[rows].mean() > _MOST_BLANK:
        return False
    values = column.values[rows][~column.blank[rows]]
    if column.kind == "date" and _TRAIT_WORDS.isdisjoint(parts):
        return True
    if parts == ["year"]:
        return bool(values.min() >= 1900 and values.max() <= 2100)
    return "timestamp" in parts or bool((np.diff(values) >= 0).all())


def find_drift(problem: Problem, groups: Array | None) -> Drift | None:
    """Return the clock by which shuffling flatters most, if by any it flatters at all."""
    # Later rows would seem to differ only because they were followed for less long.
    if not (columns := [each for each in clocks(problem) if not tells_censoring(each, problem)]):
        return None
    tried = (_trial(problem, column, groups, _CHANCE / len(columns)) for column in columns)
    return max(filter(None, tried), key=lambda d: d.shuffled_auc - d.ordered_auc, default=None)


def _times(column: Column, rows: Array) -> Array:
    """Return each row's time. A day is kept whole, unless the rows span only a few."""
    times = column.values[rows]
    times = np.where(np.isnan(times), np.nanmin(times), times)
    return np.floor(times) if column.kind == "date" and np.ptp(times) > _FEW_DAYS else times


def _independent_rows(problem: Problem, groups: Array | None, times: Array) -> Array:
    """Draw a row of each group, and of a large table so many of each class.

    Groups that are followed throughout weigh alike in all periods, and so give a row in each.
    """
    entries = np.arange(len(problem))
    if groups is not None:
        cells = groups * _PERIODS + replace(problem.sample, times=times).fold_ids(_PERIODS, 0)
        if len(np.unique(cells)) < 0.75 * _PERIODS * (groups.max() + 1):
            cells = groups
        order = np.random.default_rng(0).permutation(len(problem))
        entries = np.sort(order[np.unique(cells[order], return_index=True)[1]])
    if len(entries) <= _MOST_ROWS:
        return entries
    members = [entries[problem.y_true[entries] == code] for code in range(len(problem.classes))]
    most = _MOST_ROWS // len(members)
    return np.sort(np.concatenate([each[draw_rows(len(each), most)] for each in members]))


def _trial(problem: Problem, column: Column, groups: Array | None, chance: float) -> Drift | None:
    times = _times(column, problem.rows)
    entries = _independent_rows(problem, groups, times)
    sample = replace(problem.sample, times=times).take(entries)
    if len(entries) < _FEWEST_ROWS or len(np.unique(times[entries])) < 3:
        return None
    rows = problem.rows[entries]
    inputs = _features([each for each in problem.inputs if each is not column], rows)
    if _chance_of_no_change(sample, inputs) > chance:
        return None
    ordered = _held_out(sample, inputs)
    known, calendar_helps = inputs, False
    if column in problem.inputs:
        periods = sample.fold_ids(int(np.clip(len(sample) // 50, 4, 30)), 0)
        course = periods[:, None] / periods.max() - 0.5
        known = np.c_[inputs, np.eye(periods.max() + 1)[periods], course, inputs * course]
    if column in problem.inputs and column.kind == "date":
        calendar = _calendar(np.nan_to_num(column.values[rows]))
        known = np.c_[known, calendar]
        with_calendar = _held_out(sample, np.c_[inputs, calendar])
        gains = np.subtract(_aucs(sample, with_calendar), _aucs(sample, ordered))
        # It must help in nearly every period, since drift alone makes it help or harm by luck.
        if len(gains) > 1 and gains.mean() > max(0.01, 3 * gains.std(ddof=1) / len(gains) ** 0.5):
            ordered, calendar_helps = with_calendar, True
    # With the dates dealt at random, the same steps learn from as many rows, but of all times.
    dealt = replace(sample, times=np.random.default_rng(0).permutation(times[entries]))
    shuffled = [_aucs(sample, _held_out(dealt, each)) for each in (known, inputs)]
    in_order = _aucs(sample, ordered)
    if not in_order or not shuffled[0]:
        return None
    shuffled_auc, ordered_auc = float(np.mean(shuffled, axis=1).max()), float(np.mean(in_order))
    if shuffled_auc - ordered_auc < _LEAST_FLATTERY:
        return None
    return Drift(column, times, shuffled_auc, ordered_auc, calendar_helps)


def _features(columns: list[Column], rows: Array) -> Array:
    """Return some of the inputs as centred numbers, with a flag for each common category."""
    numbers = spread_over([each for each in columns if not each.is_coded], 30)
    parts = [np.clip(standardised(numbers, rows), -4, 4).astype(float)]
    for column in spread_over([each for each in columns if each.kind == "category"], 10):
        codes, counts = np.unique(column.values[rows], return_counts=True)
        common = codes[np.argsort(-counts, kind="stable")[: min(5, len(codes) - 1)]]
        parts.append(2.0 * (column.values[rows, None] == common))
    features = np.hstack(parts)
    return features - features.mean(axis=0)


def _calendar(days: Array) -> Array:
    angles = 2 * np.pi * np.c_[days / 365.2425, days % 1]
    weekdays = np.eye(7)[(np.floor(days) % 7).astype(int)]
    return np.c_[np.sin(angles), np.cos(angles), weekdays]


def _chance_of_no_change(sample: Sample, inputs: Array) -> float:
    """Return Bonferroni's p-value over tests that each class, and its slopes, stay the same.

    Each compares a sum over the periods with its variance under any order of the rows.
    """
    from scipy.special import chdtrc

    def between(values: Array, n_periods: int, as_trend: bool = False) -> tuple[Array, int]:
        """Return each column's chi-squared between the periods, and its degrees of freedom."""
        periods = sample.fold_ids(n_periods, 0)
        values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
        if as_trend:
            course = periods - periods.mean()
            return (course @ values) ** 2 / (course @ course), 1
        flags = np.eye(periods.max() + 1)[periods]
        return ((flags.T @ values) ** 2 / flags.sum(axis=0)[:, None]).sum(axis=0), periods.max()

    counts, chances = sample.class_counts, []
    commonest = np.argsort(-counts, kind="stable")[: 1 if len(counts) == 2 else 5]
    for code in commonest:
        fewest = min(counts[code], len(sample) - counts[code])
        if fewest < 10:
            continue
        flag = (sample.y_true == code)[:, None] - counts[code] / len(sample)
        many = int(np.clip(fewest // 8, 3, 40))
        for statistic, df in (
            between(flag, 20, True),
            between(flag, min(6, many)),
            between(flag, many),
        ):
            chances.append(chdtrc(df, statistic[0]))
        if inputs.shape[1]:
            # Slopes are tested apart from the shares, and in inputs that are not correlated.
            axes, sizes, _ = np.linalg.svd(inputs, full_matrices=False)
            axes = axes[:, sizes > 1e-6 * sizes[0]]
            slopes = axes * (flag - axes @ (axes.T @ flag))
            for statistic, df in (between(slopes, 20, True), between(slopes, 4)):
                chances.append(chdtrc(df * len(statistic), statistic.sum()) if axes.size else 1)
    return float(min(chances) * len(chances)) if chances else 1.0


def _held_out(sample: Sample, features: Array) -> list[tuple[Array, Array]]:
    """Return each later period's rows, with a ridge regression's scores from those before."""
    flags, scored = np.eye(sample.n_classes)[sample.y_true], []
    for train, test in sample.split(_STEPS, 0):
        centred = features[train] - features[train].mean(axis=0)
        gram = centred.T @ centred + 5 * np.eye(features.shape[1])
        scored.append((test, features[test] @ np.linalg.solve(gram, centred.T @ flags[train])))
    return scored


def _aucs(sample: Sample, scored: list[tuple[Array, Array]]) -> list[float]:
    """Return the AUC of each period that has one."""
    aucs = (AUC.of_probabilities(sample.take(test), scores) for test, scores in scored)
    return [auc for auc in aucs if not np.isnan(auc)]
