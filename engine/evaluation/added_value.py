"""What one set of columns adds to another, and the comparison that the verdict opens with."""

from dataclasses import replace
from itertools import combinations

from engine.data.selection import ColumnSet
from engine.evaluation.analysis import Analysis, classifier_complexity
from engine.evaluation.comparison import Difference, adjust_p_values, compare
from engine.evaluation.evaluation import Evaluation


def _set_pairs(sets: tuple[ColumnSet, ...]) -> list[tuple[ColumnSet, ColumnSet]]:
    """Pair each set with one that it is judged against. Those that only add columns come first."""
    pairs = [
        (earlier, later) if earlier.extends(later) else (later, earlier)
        for earlier, later in combinations(sets, 2)
    ]
    return sorted(pairs, key=lambda pair: (not pair[0].extends(pair[1]), -len(pair[0].columns)))


def added_values(analysis: Analysis) -> list[Difference]:
    """Compare each classifier on one set with itself on another, as one family for Holm."""
    fitted = {each.result.choice: each for each in analysis.ranked if each.result.choice}
    differences = []
    for new, old in _set_pairs(analysis.run.plan.selection.column_sets):
        on_new = [choice for choice in fitted if choice.column_set == new.name]
        for choice in sorted(on_new, key=lambda choice: classifier_complexity(fitted[choice])):
            if on_old := fitted.get(replace(choice, column_set=old.name)):
                differences.append(compare(fitted[choice], on_old, analysis.metric))
    return adjust_p_values(differences, analysis.run.plan.primary)


def main_comparison(analysis: Analysis) -> Difference | None:
    """Return the primary comparison or, without one, the simplest classifier's first pair of sets.

    It is the simplest, since the best would be picked for its luck.
    """
    return analysis.primary or next(iter(added_values(analysis)), None)


def sets_compared(analysis: Analysis, difference: Difference) -> tuple[ColumnSet, ColumnSet] | None:
    """Return the two results' column sets, if the results differ in nothing else."""
    first, second = difference.first.result.choice, difference.second.result.choice
    sets = {each.name: each for each in analysis.run.plan.selection.column_sets}
    if not (first and second and sets) or replace(first, column_set=second.column_set) != second:
        return None
    return sets[first.column_set], sets[second.column_set]


def clear_gains_elsewhere(analysis: Analysis, difference: Difference) -> list[Evaluation]:
    """Where a difference between sets is unclear, return the classifiers that clearly gain."""
    sets = sets_compared(analysis, difference)
    if difference.is_clear or sets is None:
        return []
    return [
        other.first
        for other in added_values(analysis)
        if sets_compared(analysis, other) == sets
        and other.is_clear
        and analysis.metric.sign * other.value > 0
    ]
