"""Columns that give the target away."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common import words
from engine.common.arrays import Array, cross_count, draw_rows
from engine.data.checks.derived import derived_leaks
from engine.data.checks.finding import CheckContext, Finding, Severity, leave_out, use_anyway
from engine.data.checks.outlines import blocks
from engine.data.dataset import Column
from engine.data.problem import Problem

LEFT_OUT_FROM = 0.995
_NAMED_FROM, _SUSPECT_FROM = 0.97, 0.9
_ROWS_PER_CLASS, _FEWEST_PER_CLASS = 3000, 8
_AFTERWARDS = "If it is only known after the outcome, new cases will not have it."
_PARTS, _BINS, _MOST_NAMED = 10, 32, 8


@dataclass(frozen=True)
class Leak(Finding, code="leak"):
    target: str
    balanced_accuracy: float
    by_blanks: bool
    is_unused: bool

    @property
    def seen(self) -> str:
        how = ", just by being blank or not" if self.by_blanks else ""
        outcome = ", so it is left out" if self.is_unused else ""
        return (
            f"{words.named(self.columns)} nearly gives {words.quoted(self.target)} away{how}: "
            f"a possible leak{outcome}."
        )

    @property
    def why(self) -> str:
        score = words.percent(self.balanced_accuracy)
        return f"Alone it reaches {score} balanced accuracy. {_AFTERWARDS}"


@dataclass(frozen=True)
class TellingBlanks(Finding, code="leak", variant="blanks"):
    is_blank: bool
    class_name: str
    rows: int
    other_rows: int = 0

    @property
    def seen(self) -> str:
        state = "blank" if self.is_blank else "filled in"
        how, rows = "only ever", f"{self.rows:,}"
        if self.other_rows:
            how, rows = "mostly", f"{self.rows:,} of {self.rows + self.other_rows:,} such"
        return (
            f"{words.named(self.columns)} is {how} {state} for "
            f"{words.quoted(self.class_name)} ({rows} rows): a possible leak."
        )

    @property
    def why(self) -> str:
        return _AFTERWARDS


def leaks(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    classes = _testable_classes(problem)
    if len(classes) < 2:
        return
    shuffle = np.random.default_rng(0).permutation
    members = [np.flatnonzero(problem.y_true == code) for code in classes]
    most = max(100, 2 * _ROWS_PER_CLASS // len(classes))
    members = [shuffle(each[draw_rows(len(each), most)]) for each in members]
    rows = problem.rows[np.concatenate(members)]
    y_true = np.repeat(np.arange(len(classes)), [len(each) for each in members])
    scores = {score.column for score in problem.selection.scores}
    named = set(filter(scene.insisted, (each.columns[0] for each in derived_leaks(scene))))
    inputs = {column.name for column in problem.inputs} - scores - named
    columns = [c for c in problem.columns if c.name in inputs or _is_unfitted_text(c, scene)]
    suspects = [
        (column, *found)
        for column in _worth_testing(columns, rows, y_true)
        if (found := _giveaway(column, rows, y_true, problem.counts[classes]))
    ]
    certain = {column.name for column, score, _ in suspects if score >= LEFT_OUT_FROM}
    others_remain = bool(inputs - certain)
    for place, (column, score, by_blank) in enumerate(sorted(suspects, key=lambda each: -each[1])):
        leaves_out = column.name in certain and others_remain and not scene.insisted(column.name)
        if leaves_out or place < _MOST_NAMED:
            yield _finding(column, problem, score, by_blank, leaves_out)
    others = inputs - {column.name for column, _, _ in suspects}
    lesser = (_telling_blanks(each, problem) for each in problem.inputs if each.name in others)
    yield from islice(filter(None, lesser), _MOST_NAMED)


def _testable_classes(problem: Problem) -> Array:
    """Those with enough rows that no column is likely to single them out by chance."""
    rows = min(len(problem), _ROWS_PER_CLASS)
    for fewest in range(_FEWEST_PER_CLASS, 1, -1):
        classes = np.flatnonzero(problem.counts >= fewest)
        if len(classes) > 1:
            chance = rows * len(problem.inputs) / math.comb(rows, fewest)
            return classes if fewest == _FEWEST_PER_CLASS or chance < 0.002 else classes[:0]
    return classes


def _telling_blanks(column: Column, problem: Problem) -> Finding | None:
    """A column that is filled in, or is blank, almost only for one class, as a cause of death."""
    blank = column.blank[problem.rows]
    for is_blank, rows in ((False, ~blank), (True, blank)) if blank.any() else ():
        counts = np.bincount(problem.y_true[rows], minlength=len(problem.classes))
        code, total = int(counts.argmax()), int(counts.sum())
        inside = counts[code] / problem.counts[code]
        outside = (total - counts[code]) / (len(problem) - problem.counts[code])
        is_lopsided = inside >= 0.05 and inside >= 20 * outside
        is_lopsided = is_lopsided or (inside >= 0.3 and inside >= 6 * outside)
        if is_lopsided and _beyond_chance(counts[code], total, problem.counts[code] / len(problem)):
            return TellingBlanks(
                is_blank,
                problem.classes[code],
                int(counts[code]),
                total - int(counts[code]),
                columns=(column.name,),
                remedies=(leave_out(column.name),),
                severity=Severity.WARNING,
            )
    return None


def _beyond_chance(count: int, total: int, share: float) -> bool:
    from scipy.special import bdtrc

    return bool(bdtrc(count - 1, total, share) < 1e-7)


def _is_unfitted_text(column: Column, scene: CheckContext) -> bool:
    return column.kind == "text" and column.name not in scene.problem.selection.excluded


def _finding(
    column: Column, problem: Problem, score: float, blank: bool, leaves_out: bool
) -> Finding:
    name, unused = column.name, leaves_out or column not in problem.inputs
    return Leak(
        problem.selection.target,
        float(score),
        blank,
        unused,
        columns=(name,),
        remedies=(use_anyway(name) if unused else leave_out(name),),
        severity=Severity.ADVICE if unused else Severity.WARNING,
        leaves_out=leaves_out,
    )


def _giveaway(
    column: Column, rows: Array, y_true: Array, sizes: Array
) -> tuple[float, bool] | None:
    """The balanced accuracy of this column alone, and whether its blanks are what tell."""
    values = column.floats(rows)
    blank = np.isnan(values)
    by_blank = _by_lookup(blank.astype(int), y_true).mean() if blank.any() else 0.0
    by_value, agreement = 0.0, 0.0
    if column.kind != "text" and (column.is_coded or _seldom_changes(values[None], y_true)[0]):
        codes = np.unique(values, return_inverse=True)[1]
        tries = [_by_lookup(codes, y_true), _by_lookup(codes, y_true, sizes)]
        if not column.is_coded:
            bins = np.where(blank, _BINS, codes * _BINS // (codes.max() + 1))
            tries += [_by_lookup(bins, y_true), _by_neighbour(values, y_true)]
        by_value = max(found.mean() for found in tries)
        agreement = max(np.average(found, weights=sizes) for found in tries)
    if by_blank >= _SUSPECT_FROM:
        return max(by_blank, by_value), True
    # High plain agreement counts too, unless one class is so large that it comes for free.
    agrees = (
        agreement >= _NAMED_FROM and by_value >= _SUSPECT_FROM and sizes.max() < 0.9 * sizes.sum()
    )
    return (by_value, False) if by_value >= _NAMED_FROM or agrees else None


def _worth_testing(columns: list[Column], rows: Array, y_true: Array) -> Iterator[Column]:
    """A quick look, for wide tables."""
    for some, values in blocks(columns, rows):
        telling = np.isnan(values).any(axis=1) | _seldom_changes(values, y_true)
        yield from (c for c, tells in zip(some, telling, strict=True) if tells or c.is_coded)


def _seldom_changes(values: Array, y_true: Array) -> Array:
    """For columns by rows, in class order: along a telling number, the class seldom changes."""
    along = y_true[np.argsort(values, axis=1, kind="stable")]
    return np.count_nonzero(np.diff(along), axis=1) < 0.1 * len(y_true) + y_true.max() + 2


def _found(right: Array, y_true: Array) -> Array:
    """The share of each class's rows that are right."""
    return np.bincount(y_true, right) / np.bincount(y_true)


def _by_lookup(codes: Array, y_true: Array, weights: Array | int = 1) -> Array:
    """Give each row the class that its value stands for among the other rows."""
    sizes = np.bincount(y_true)
    counts = cross_count(codes, y_true, (codes.max() + 1, len(sizes)))[codes]
    counts[np.arange(len(y_true)), y_true] -= 1
    return _found(
        ((counts * weights / sizes).argmax(axis=1) == y_true) & counts.any(axis=1), y_true
    )


def _by_neighbour(values: Array, y_true: Array) -> Array:
    """Give each row the class of the nearest value among the other parts' rows."""
    values = np.where(np.isnan(values), 1e200, values)
    part, right = np.arange(len(y_true)) % _PARTS, np.zeros(len(y_true), bool)
    order = np.argsort(values)
    for held in (part == index for index in range(_PARTS)):
        known = order[~held[order]]
        nearest = np.searchsorted((values[known][1:] + values[known][:-1]) / 2, values[held])
        right[held] = y_true[known][nearest] == y_true[held]
    return _found(right, y_true)
