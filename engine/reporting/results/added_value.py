"""What one set of columns adds to another, and the main comparison, as tables and sentences."""

from dataclasses import replace
from functools import partial

from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.table import INTERVALS, Table, table_of
from engine.evaluation.added_value import (
    added_values,
    clear_gains_elsewhere,
    is_clear_gain,
    main_comparison,
    sets_compared,
)
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.evaluation.evaluation import Evaluation
from engine.reporting.results.comparisons import (
    difference_reading,
    gap_interval_text,
    gap_text,
    p_equals,
)
from engine.stats.metrics import Metric
from engine.validation.run import choice_name


def _choice(each: Evaluation) -> Choice:
    assert each.result.choice
    return each.result.choice


def classifier_name(analysis: Analysis, each: Evaluation) -> str:
    """Return its name without its column set."""
    return choice_name(replace(_choice(each), column_set=""), analysis.run.plan.classifiers)


def added_value_table(analysis: Analysis) -> Table:
    metric, differences = analysis.metric, added_values(analysis)
    rows = [
        (
            classifier_name(analysis, each.first),
            _choice(each.first).column_set,
            _choice(each.second).column_set,
            each.value,
            gap_interval_text(metric, each),
            each.p_adjusted,
            _reading(analysis, each) + (" (primary)" if each.is_primary else ""),
        )
        for each in differences
    ]
    methods = words.listed(sorted({each.test_name for each in differences} - {""}))
    meaning = ""
    if any(each.likelihood_ratio for each in differences):
        meaning = (
            " Where one set holds the other, a logistic regression on all rows tests whether the "
            "columns add anything, and the difference says how much each classifier gains."
        )
    return table_of(
        f"Added value, in {words.mid_sentence(metric.name)}",
        ["Classifier", "Columns", "Against", ("Difference", partial(gap_text, metric)), INTERVALS,
         ("Adjusted p", words.p_value), "Reading"],
        rows,
        f"All sets had the same folds. Test: {methods or 'none possible'}. Holm's adjustment is "
        f"over this table's tests, and spares a primary comparison.{meaning}",
    )  # fmt: skip


def _reading(analysis: Analysis, difference: Difference) -> str:
    if not difference.likelihood_ratio:
        return difference_reading(analysis.metric, difference)
    if not difference.is_clear:
        is_gain = is_clear_gain(analysis, difference)
        return "better with this classifier" if is_gain else "no clear difference"
    return "better" if analysis.metric.sign * difference.value > 0 else "adds, but no gain here"


def column_sets_table(analysis: Analysis) -> Table:
    rows = [
        (each.name, len(each.columns), _columns(analysis, each.columns, 60))
        for each in analysis.run.plan.selection.column_sets
    ]
    return table_of("Column sets", ["Set", ("Count", words.tally), "Columns"], rows)


def _columns(analysis: Analysis, names: tuple[str, ...], most: int) -> str:
    return words.named(map(analysis.run.title, names), most)


def comparison_sentence(analysis: Analysis) -> tuple[str, str]:
    """Return the headline and the rest of a sentence on the main comparison, if there is one."""
    difference = main_comparison(analysis)
    if difference is None:
        return "", ""
    metric = analysis.metric
    first, second = (metric.show(e.value(metric)) for e in (difference.first, difference.second))
    rest = (
        f"{words.mid_sentence(metric.name)} is {first} against {second}, a difference of "
        f"{gap_text(metric, difference.value)}{_evidence(difference, metric)}"
    )
    if sets_compared(analysis, difference):
        rest = f"with {words.mid_sentence(classifier_name(analysis, difference.first))}, {rest}"
    if gainers := clear_gains_elsewhere(analysis, difference):
        names = (words.mid_sentence(classifier_name(analysis, each)) for each in gainers)
        rest += f", though the gain is clear with {words.listed(names, 3)}"
    return _headline(analysis, difference), f": {rest}."


def _sides(analysis: Analysis, difference: Difference) -> tuple[str, str]:
    if sets := sets_compared(analysis, difference):
        new, old = sets
        if new.extends(old):
            added = tuple(name for name in new.columns if name not in old.columns)
            return f"Adding {_columns(analysis, added, 3)}", words.quoted(old.name)
        return words.quoted(new.name), words.quoted(old.name)
    first, second = (
        words.quoted(analysis.name(each)) if each.result.score else analysis.name(each)
        for each in (difference.first, difference.second)
    )
    return first, words.mid_sentence(second)


def _headline(analysis: Analysis, difference: Difference) -> str:
    first, second = _sides(analysis, difference)
    if not difference.is_tested:
        return f"{first} cannot be tested against {second} on so few {analysis.run.wording.rows}"
    if not difference.is_clear:
        return f"{first} does not clearly improve on {second}"
    if analysis.metric.sign * difference.value > 0:
        return f"{first} improves on {second}"
    if difference.likelihood_ratio:
        return f"{first} tells more than {second} alone, but does not improve the score"
    return f"{first} does worse than {second}"


def _evidence(difference: Difference, metric: Metric) -> str:
    if not difference.is_tested:
        return ""
    test = p_equals(difference.p_adjusted)
    if difference.p_adjusted > difference.p_value:
        test = f"adjusted {test}"
    if difference.likelihood_ratio:
        test = f"likelihood-ratio test, {test}"
    if difference.is_primary:
        test += ", the primary comparison"
    if difference.interval is None:
        return f" ({test})"
    low, high = (gap_text(metric, end) for end in difference.interval)
    return f" (95% interval {low} to {high}; {test})"
