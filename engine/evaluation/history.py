"""Earlier runs: which are kept, and how one compares with a later one."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.validation.folds import Folds
from engine.validation.run import Run

MOST_KEPT = 20
_MOST_PREDICTIONS = 25_000_000  # Numbers held by the earlier runs together, at 8 bytes each.
Mismatch = Literal["classes", "rows", "y_true", "folds"]


def kept_runs(earlier: Iterable[Run], current: Run) -> tuple[Run, ...]:
    """Return the earlier runs to keep, in the order tried.

    Where room runs out the oldest go, but never the last or a named one.
    """
    runs = {run.number: run for run in earlier if run.number != current.number}
    kept: list[Run] = []
    n_predictions = 0
    sources = {current.problem.source}
    for run in sorted(runs.values(), key=lambda run: -run.number):
        arrays = (result.predictions for result in run.results[1:])
        n_predictions += sum(array.size for array in arrays if array is not None)
        if (source := run.problem.source) not in sources:  # It was read before the file changed.
            sources.add(source)
            n_predictions += len(source) * len(source.columns)
        has_room = len(kept) < MOST_KEPT and n_predictions <= _MOST_PREDICTIONS
        if run.label or not kept or has_room:
            kept.append(run)
    return tuple(reversed(kept))


def mismatch(one: Run, other: Run) -> Mismatch | None:
    """Return what keeps two runs from being paired, or None if they tested alike."""
    first, second = one.problem, other.problem
    if first.classes != second.classes or one.plan.positive != other.plan.positive:
        return "classes"
    if first.source is not second.source or len(first.dataset) != len(second.dataset):
        return "rows"
    if not np.array_equal(first.rows, second.rows):
        return "rows"
    if not np.array_equal(first.y_true, second.y_true):
        return "y_true"
    return None if _are_same_folds(one.folds, other.folds) else "folds"


def _are_same_folds(one: Folds, other: Folds) -> bool:
    if not (np.array_equal(one.rows, other.rows) and np.array_equal(one.sizes, other.sizes)):
        return False
    if one.in_time_order != other.in_time_order:
        return False
    if one.groups is None or other.groups is None:
        return one.groups is other.groups
    return np.array_equal(one.groups, other.groups)


def is_same_classifier(first: Evaluation, second: Evaluation) -> bool:
    """Whether they match. A classifier with no column set matches itself on any set."""
    own, other = first.result.choice, second.result.choice
    if own and other and not (own.column_set and other.column_set):
        return (own.classifier, own.copy) == (other.classifier, other.copy)
    return first.key == second.key


def matched_results(new: Analysis, old: Analysis) -> list[tuple[Evaluation, Evaluation]]:
    """Pair each classifier that both have, and then the best of each if that is another pair."""
    pairs = [
        (first, second)
        for first in new.ranked
        for second in old.ranked
        if is_same_classifier(first, second)
    ]
    if new.ranked and old.ranked and not is_same_classifier(new.best, old.best):
        pairs.append((new.best, old.best))
    return pairs


def has_same_predictions(difference: Difference) -> bool:
    first, second = difference.first.scored, difference.second.scored
    return not difference.value and np.array_equal(first.scores(0), second.scores(0))
