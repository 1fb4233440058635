"""Columns that give the target away."""

from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.common.arrays import Array, cross_count, draw_rows
from engine.data.checks.finding import Finding, Remedy, Scene, Weight, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.names import name_words

LEFT_OUT_FROM = 0.995
_NAMED_FROM, _SUSPECT_FROM = 0.97, 0.9
_ROWS_PER_CLASS, _FEWEST_PER_CLASS = 3000, 8
_PARTS, _BINS, _MOST_NAMED = 10, 32, 8


def leaks(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    classes = np.flatnonzero(problem.counts >= _FEWEST_PER_CLASS)
    if len(classes) < 2:
        return
    shuffle = np.random.default_rng(0).permutation
    members = [np.flatnonzero(problem.truth == code) for code in classes]
    most = max(100, 2 * _ROWS_PER_CLASS // len(classes))
    members = [shuffle(each[draw_rows(len(each), most)]) for each in members]
    rows = problem.rows[np.concatenate(members)]
    truth = np.repeat(np.arange(len(classes)), [len(each) for each in members])
    scores = {score.column for score in problem.selection.scores}
    inputs = {column.name for column in problem.inputs} - scores
    suspects = [
        (column, *found)
        for column in problem.columns
        if column.name in inputs or _is_unfitted_text(column, scene)
        if (found := _giveaway(column, rows, truth, problem.counts[classes]))
    ]
    certain = {column.name for column, score, _ in suspects if score >= LEFT_OUT_FROM}
    others_remain = bool(inputs - certain)
    for place, (column, score, by_blank) in enumerate(sorted(suspects, key=lambda each: -each[1])):
        leaves_out = column.name in certain and others_remain and not scene.insisted(column.name)
        if leaves_out or place < _MOST_NAMED:
            yield _finding(column, problem.selection.target, score, by_blank, leaves_out)


def _is_unfitted_text(column: Column, scene: Scene) -> bool:
    return column.kind == "text" and column.name not in scene.problem.selection.excluded


def _finding(column: Column, target: str, score: float, blank: bool, leaves_out: bool) -> Finding:
    name, unused = column.name, leaves_out or column.kind == "text"
    how = f"Whether {words.quoted(name)} is blank" if blank else words.quoted(name)
    return Finding(
        "leak",
        f"{how} nearly gives {words.quoted(target)} away: a possible leak"
        f"{', so it is left out' * unused}.",
        f"Alone it reaches {words.percent(score)} balanced accuracy. If it is only known after "
        "the outcome, new cases will not have it.",
        (name,),
        (use_anyway(name) if unused else leave_out(name),),
        Weight.ADVICE if unused else Weight.WARNING,
        leaves_out,
    )


def _giveaway(column: Column, rows: Array, truth: Array, sizes: Array) -> tuple[float, bool] | None:
    """The balanced accuracy of this column alone, and whether its blanks are what tell."""
    values = column.floats(rows)
    blank = np.isnan(values)
    by_blank = _by_lookup(blank.astype(int), truth).mean() if blank.any() else 0.0
    by_value, agreement = 0.0, 0.0
    if column.kind != "text" and _worth_testing(values, truth, column.is_coded):
        codes = np.unique(values, return_inverse=True)[1]
        tries = [_by_lookup(codes, truth), _by_lookup(codes, truth, sizes)]
        if not column.is_coded:
            bins = np.where(blank, _BINS, codes * _BINS // (codes.max() + 1))
            tries += [_by_lookup(bins, truth), _by_neighbour(values, truth)]
        by_value = max(found.mean() for found in tries)
        agreement = max(np.average(found, weights=sizes) for found in tries)
    if by_blank >= _SUSPECT_FROM:
        return max(by_blank, by_value), True
    # High plain agreement counts too, unless one class is so large that it comes for free.
    agrees = (
        agreement >= _NAMED_FROM and by_value >= _SUSPECT_FROM and sizes.max() < 0.9 * sizes.sum()
    )
    return (by_value, False) if by_value >= _NAMED_FROM or agrees else None


def _worth_testing(values: Array, truth: Array, coded: bool) -> bool:
    """A quick look, for wide tables: along a telling number, the class seldom changes."""
    order = np.lexsort((truth, values))
    return coded or np.count_nonzero(np.diff(truth[order])) < 0.1 * len(truth) + truth.max() + 2


def _found(right: Array, truth: Array) -> Array:
    """The share of each class's rows that are right."""
    return np.bincount(truth, right) / np.bincount(truth)


def _by_lookup(codes: Array, truth: Array, weights: Array | int = 1) -> Array:
    """Give each row the class that its value stands for among the other rows."""
    sizes = np.bincount(truth)
    counts = cross_count(codes, truth, (codes.max() + 1, len(sizes)))[codes]
    counts[np.arange(len(truth)), truth] -= 1
    return _found(((counts * weights / sizes).argmax(axis=1) == truth) & counts.any(axis=1), truth)


def _by_neighbour(values: Array, truth: Array) -> Array:
    """Give each row the class of the nearest value among the other parts' rows."""
    values = np.where(np.isnan(values), 1e200, values)
    part, right = np.arange(len(truth)) % _PARTS, np.zeros(len(truth), bool)
    order = np.argsort(values)
    for held in (part == index for index in range(_PARTS)):
        known = order[~held[order]]
        nearest = np.searchsorted((values[known][1:] + values[known][:-1]) / 2, values[held])
        right[held] = truth[known][nearest] == truth[held]
    return _found(right, truth)


def existing_scores(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    ticked = {score.column for score in problem.selection.scores}
    names = tuple(
        column.name
        for column in problem.inputs
        if column.kind == "number" and column.name not in ticked and not scene.insisted(column.name)
        if any(
            word.startswith(("pred", "proba", "propensity")) or word == "prob"
            for word in name_words(column.name)
        )
        if ((column.values > 0) & (column.values < 1)).sum() > 0.8 * (~column.blank).sum()
    )
    if names and len(problem.classes) == 2:
        yield Finding(
            "existing-score",
            f"{words.named(names)} may be an earlier model's predictions.",
            "If that model was made from these rows, learning from it flatters the scores.",
            names,
            (Remedy("Compare as existing scores", "as-scores", names), leave_out(*names)),
            Weight.WARNING,
        )
