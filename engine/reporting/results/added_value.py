"""What one set of columns adds to another, and the primary comparison, in figures and words."""

import math
from dataclasses import replace
from itertools import combinations

from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.table import INTERVALS, Table, span, table_of
from engine.data.selection import ColumnSet
from engine.evaluation.analysis import Analysis, simplicity
from engine.evaluation.comparison import ALPHA, Difference, adjusted_but_primary, compare
from engine.evaluation.evaluation import Evaluation
from engine.profiling.labels import column_title
from engine.stats.metrics import Metric
from engine.validation.run import choice_name


def set_pairs(sets: tuple[ColumnSet, ...]) -> list[tuple[ColumnSet, ColumnSet]]:
    """Each set with one that it is judged against. Those that only add columns come first."""
    pairs = [
        (earlier, later) if earlier.extends(later) else (later, earlier)
        for earlier, later in combinations(sets, 2)
    ]
    return sorted(pairs, key=lambda pair: (not pair[0].extends(pair[1]), -len(pair[0].columns)))


def added_values(analysis: Analysis) -> list[Difference]:
    """Each classifier on one set, less itself on another. They are a family of their own."""
    fitted = {each.result.choice: each for each in analysis.ranked if each.result.choice}
    differences = []
    for new, old in set_pairs(analysis.run.plan.selection.column_sets):
        on_new = (each for choice, each in fitted.items() if choice.column_set == new.name)
        for first in sorted(on_new, key=simplicity):
            if second := fitted.get(replace(_choice(first), column_set=old.name)):
                differences.append(compare(first, second, analysis.metric))
    return adjusted_but_primary(differences, analysis.run.plan.primary)


def _choice(each: Evaluation) -> Choice:
    assert each.result.choice
    return each.result.choice


def classifier_name(analysis: Analysis, each: Evaluation) -> str:
    return choice_name(replace(_choice(each), column_set=""), analysis.run.plan.classifiers)


def gap_text(metric: Metric, value: float) -> str:
    if math.isnan(value):
        return words.DASH
    if not value:
        return "0"
    if metric.show is words.percent:
        return f"{100 * value:+.1f} points".replace("-", "−")
    return f"{value:+.{4 if abs(value) < 0.001 else 3}f}".replace("-", "−")


def reading(difference: Difference, metric: Metric) -> str:
    if not difference.is_tested:
        return "too few to tell"
    if not difference.is_clear:
        return "no clear difference"
    return "better" if metric.sign * difference.value > 0 else "worse"


def added_value_table(analysis: Analysis) -> Table:
    metric = analysis.metric

    def gap(value: float) -> str:
        return gap_text(metric, value)

    differences = added_values(analysis)
    rows = [
        (
            classifier_name(analysis, each.first),
            _choice(each.first).column_set,
            _choice(each.second).column_set,
            each.value,
            span(each.interval, gap, " to ") if each.interval else words.DASH,
            each.p_adjusted,
            reading(each, metric) + (" (primary)" if each.is_primary else ""),
        )
        for each in differences
    ]
    methods = words.listed(sorted({each.method for each in differences} - {""}))
    return table_of(
        f"Added value, in {words.mid_sentence(metric.name)}",
        ["Classifier", "Columns", "Against", ("Difference", gap), INTERVALS,
         ("Adjusted p", words.p_value), "Reading"],
        rows,
        f"All sets had the same folds. Test: {methods or 'none possible'}. Holm's adjustment is "
        "over this table's rows, and spares a primary comparison.",
    )  # fmt: skip


def column_sets_table(analysis: Analysis) -> Table:
    run = analysis.run
    rows = [
        (each.name, len(each.columns), _columns(analysis, each.columns, 60))
        for each in run.plan.selection.column_sets
    ]
    return table_of("Column sets", ["Set", ("Count", words.tally), "Columns"], rows)


def _columns(analysis: Analysis, names: tuple[str, ...], most: int) -> str:
    run = analysis.run
    return words.named((column_title(run.problem, run.plan, name) for name in names), most)


def question(analysis: Analysis) -> Difference | None:
    """The primary comparison or, without one, the simplest classifier's first pair of sets.

    The simplest, since the best would be picked for its luck.
    """
    return analysis.primary or next(iter(added_values(analysis)), None)


def answer(analysis: Analysis) -> tuple[str, str]:
    """The opening words of a sentence on that question, and the rest. Empty without one."""
    asked = question(analysis)
    if asked is None:
        return "", ""
    metric = analysis.metric
    headline, context = _headline(analysis, asked)
    scores = " against ".join(
        metric.show(each.value(metric)) for each in (asked.first, asked.second)
    )
    rest = (
        f": {context}{words.mid_sentence(metric.name)} is {scores}, a difference of "
        f"{gap_text(metric, asked.value)}{_evidence(asked, metric)}"
    )
    return headline, f"{rest}{_clear_elsewhere(analysis, asked)}."


def _sets_of(analysis: Analysis, asked: Difference) -> tuple[ColumnSet, ColumnSet] | None:
    """Where the two results differ in nothing else."""
    first, second = asked.first.result.choice, asked.second.result.choice
    sets = {each.name: each for each in analysis.run.plan.selection.column_sets}
    if not (first and second and sets) or replace(first, column_set=second.column_set) != second:
        return None
    return sets[first.column_set], sets[second.column_set]


def _headline(analysis: Analysis, asked: Difference) -> tuple[str, str]:
    first, second = (
        words.quoted(analysis.name(each)) if each.result.score else analysis.name(each)
        for each in (asked.first, asked.second)
    )
    second = words.mid_sentence(second)
    context = ""
    if sets := _sets_of(analysis, asked):
        new, old = sets
        first, second = words.quoted(new.name), words.quoted(old.name)
        context = f"with {words.mid_sentence(classifier_name(analysis, asked.first))}, "
        if new.extends(old):
            added = tuple(name for name in new.columns if name not in old.columns)
            first = f"Adding {_columns(analysis, added, 3)}"
    if not asked.is_tested:
        return f"{first} cannot be tested against {second} on so few cases", context
    if not asked.is_clear:
        return f"{first} does not clearly improve on {second}", context
    if analysis.metric.sign * asked.value > 0:
        return f"{first} improves on {second}", context
    return f"{first} does worse than {second}", context


def _evidence(asked: Difference, metric: Metric) -> str:
    if asked.interval is None:
        return ""
    low, high = (gap_text(metric, end) for end in asked.interval)
    p_value = words.p_value(asked.p_adjusted)
    if not p_value.startswith("<"):
        p_value = f"= {p_value}"
    name = "adjusted p" if asked.p_adjusted > asked.p_value else "p"
    primary = ", the primary comparison" if asked.is_primary else ""
    return f" (95% interval {low} to {high}; {name} {p_value}{primary})"


def _clear_elsewhere(analysis: Analysis, asked: Difference) -> str:
    sets = _sets_of(analysis, asked)
    if asked.is_clear or sets is None:
        return ""
    names = [
        words.mid_sentence(classifier_name(analysis, each.first))
        for each in added_values(analysis)
        if _sets_of(analysis, each) == sets
        and each.p_adjusted < ALPHA
        and analysis.metric.sign * each.value > 0
    ]
    return f", though the gain is clear with {words.listed(names, 3)}" if names else ""
