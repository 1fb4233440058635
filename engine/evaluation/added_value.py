"""What one set of columns adds to another, and the comparison that the verdict opens with."""

import math
from dataclasses import replace
from itertools import combinations

from engine.data.selection import ColumnSet
from engine.evaluation.analysis import Analysis, classifier_complexity
from engine.evaluation.comparison import ALPHA, Difference, adjust_p_values, compare
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.nested_sets import added_columns_test
from engine.stats.intervals import holm


def _set_pairs(sets: tuple[ColumnSet, ...]) -> list[tuple[ColumnSet, ColumnSet]]:
    """Pair each set with one that it is judged against. Those that only add columns come first."""
    pairs = [
        (earlier, later) if earlier.extends(later) else (later, earlier)
        for earlier, later in combinations(sets, 2)
    ]
    return sorted(pairs, key=lambda pair: (not pair[0].extends(pair[1]), -len(pair[0].columns)))


def added_values(analysis: Analysis) -> list[Difference]:
    """Compare each classifier on one set with itself on another, as one family for Holm.

    Where one set holds the other, one likelihood-ratio test says for all classifiers whether the
    columns add anything, and each difference says how much.
    """
    fitted = {each.result.choice: each for each in analysis.ranked if each.result.choice}
    differences = []
    for new, old in _set_pairs(analysis.run.plan.selection.column_sets):
        on_new = [choice for choice in fitted if choice.column_set == new.name]
        for choice in sorted(on_new, key=lambda choice: classifier_complexity(fitted[choice])):
            if on_old := fitted.get(replace(choice, column_set=old.name)):
                difference = compare(fitted[choice], on_old, analysis.metric)
                test = added_columns_test(analysis.run, new, old)
                differences.append(replace(difference, likelihood_ratio=test))
    return _by_likelihood_ratio(analysis, adjust_p_values(differences, analysis.run.primary))


def _by_likelihood_ratio(analysis: Analysis, differences: list[Difference]) -> list[Difference]:
    """Let each likelihood-ratio test give its rows' p-values, and count once in the family."""
    keys = [sets_compared(analysis, e) if e.likelihood_ratio else e for e in differences]
    raw = {
        key: each.likelihood_ratio.p_value if each.likelihood_ratio else each.p_value
        for key, each in zip(keys, differences, strict=True)
    }
    spared = {key for key, each in zip(keys, differences, strict=True) if each.is_primary}
    family = [key for key in raw if key not in spared]
    adjusted = raw | dict(zip(family, holm([raw[key] for key in family]), strict=True))
    decided = []
    for key, each in zip(keys, differences, strict=True):
        if each.likelihood_ratio:
            each = replace(each, p_of_gap=each.p_adjusted, p_value=raw[key], p_better=math.nan)
        decided.append(replace(each, p_adjusted=adjusted[key]))
    return decided


def main_comparison(analysis: Analysis) -> Difference | None:
    """Return the primary comparison or, without one, the simplest classifier's first pair of sets.

    It is the simplest, since the best would be picked for its luck.
    """
    differences = added_values(analysis)
    named = set(analysis.run.plan.primary or ())
    nested = (e for e in differences if e.likelihood_ratio and {e.first.key, e.second.key} == named)
    return next(nested, None) or analysis.primary or next(iter(differences), None)


def is_clear_gain(analysis: Analysis, difference: Difference) -> bool:
    """Whether the score itself is clearly better, whatever a likelihood-ratio test says."""
    p_value = difference.p_of_gap if difference.likelihood_ratio else difference.p_adjusted
    return p_value < ALPHA and analysis.metric.sign * difference.value > 0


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
        and other.first is not difference.first
        and is_clear_gain(analysis, other)
    ]
