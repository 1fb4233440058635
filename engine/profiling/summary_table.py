"""A paper's "Table 1": each column described overall and by class."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal, TypeVar

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import NumericHeading, Table, table_of
from engine.data.dataset import Column, date_text
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.profiling.bins import commonest_levels
from engine.profiling.labels import column_title
from engine.validation.plan import Plan

T = TypeVar("T")
Average = Literal["automatic", "mean", "median"]
Row = list[str]
INDENT = "\N{EM SPACE}"
_MOST_CLASSES = 12
_MOST_COLUMNS = 500
_MOST_LEVELS = 20


def summary_table(problem: Problem, plan: Plan, average: Average, control: Control) -> Table:
    """Of the rows and columns that are used, but for free text, and of any existing scores."""
    shown = np.sort(np.argsort(-problem.counts, kind="stable")[:_MOST_CLASSES])
    # The positions, among the rows that are used, of all of them and then of each class.
    sets = [np.arange(len(problem)), *(np.flatnonzero(problem.y_true == code) for code in shown)]
    wanted = {*problem.inputs, *(problem.column(s.column) for s in problem.selection.scores)}
    columns = [column for column in problem.columns if column in wanted and column.kind != "text"]
    rows = [["Rows, n", *(f"{len(each):,}" for each in sets), ""]]
    for column in columns[:_MOST_COLUMNS]:
        control.check()
        values = column.floats(problem.rows)
        title = column_title(problem, plan, column.name)
        rows += _column_rows(column, title, [values[each] for each in sets], average)
    target = column_title(problem, plan, problem.selection.target)
    names = ["Overall", *(problem.classes[code] for code in shown), "SMD"]
    note = _note(len(problem.classes), len(columns))
    return table_of(f"Summary by {target}", [target, *map(NumericHeading, names)], rows, note)


def _note(classes: int, columns: int) -> str:
    smd = "SMD is the absolute standardised difference between the classes"
    if classes > 2:
        smd += ", averaged over their pairs"
    notes = [f"{smd}. A category's percentage is of the rows that are not blank."]
    if classes > _MOST_CLASSES:
        notes.append(f"Only the {_MOST_CLASSES} largest of {classes} classes are shown.")
    if columns > _MOST_COLUMNS:
        notes.append(f"Only the first {_MOST_COLUMNS} of {columns:,} columns are shown.")
    return " ".join(notes)


def _column_rows(column: Column, title: str, sets: list[Array], average: Average) -> Iterator[Row]:
    known = [values[~np.isnan(values)] for values in sets]
    if column.kind == "number" and np.isin(known[0], (0, 1)).all() and average == "automatic":
        column = Column(column.name, "category", column.values, ("0", "1"))
    if column.is_coded:
        yield from _category_rows(column, title, [each.astype(int) for each in known])
    else:
        yield _number_row(column, title, known, average)
    if len(known[0]) < len(sets[0]):
        blanks = (_count(len(s) - len(k), len(s)) for s, k in zip(sets, known, strict=True))
        yield [f"{INDENT}Blank, n (%)", *blanks, ""]


def _count(count: int, among: int) -> str:
    return f"{count:,} ({words.percent(count / among)})" if among else words.DASH


def _category_rows(column: Column, title: str, known: list[Array]) -> Iterator[Row]:
    bins = commonest_levels(column, known[0], _MOST_LEVELS)
    places = np.zeros(len(column.levels), int)
    places[known[0]] = bins.codes
    counts = [np.bincount(places[codes], minlength=len(bins.names)) for codes in known]
    shares = [each / each.sum() for each in counts[1:] if each.any()]
    yield [f"{title}, n (%)", *[""] * len(known), _mean_of_pairs(shares, category_difference)]
    for place, name in enumerate(bins.names):
        yield [INDENT + name, *(_count(each[place], each.sum()) for each in counts), ""]


def _number_row(column: Column, title: str, known: list[Array], average: Average) -> Row:
    moments = [(each.mean(), each.var(ddof=1)) for each in known[1:] if len(each) > 1]
    difference = _mean_of_pairs(moments, number_difference)
    show = _date if column.kind == "date" else _format_for(known[0])
    if column.kind == "date" or average == "median" or (average != "mean" and _is_skewed(known[0])):
        cells = [_median_text(each, show) for each in known]
        return [f"{title}, median (quartiles)", *cells, difference]
    return [f"{title}, mean (SD)", *(_mean_text(each, show) for each in known), difference]


def _is_skewed(values: Array) -> bool:
    if len(values) < 3 or not (deviation := values.std()):
        return False
    scaled = (values - values.mean()) / deviation
    return bool(abs(np.mean(scaled * scaled * scaled)) > 1)


def _format_for(values: Array) -> Callable[[float], str]:
    """With the decimals that give the column's spread three digits."""
    spread = 0.0
    if len(values):
        spread = np.ptp(np.quantile(values, [0.25, 0.75])) or values.std() or abs(values[0])
    places = max(0, 2 - math.floor(math.log10(spread or 1)))

    def show(value: float) -> str:
        if math.isnan(value):
            return words.DASH
        is_plain = places <= 8 and abs(value) < 1e15
        text = f"{round(value, places) + 0.0:,.{places}f}" if is_plain else f"{value:.3g}"
        return text.replace("-", "\N{MINUS SIGN}")

    return show


def _date(days: float) -> str:
    return date_text(math.floor(days))


def _mean_text(values: Array, show: Callable[[float], str]) -> str:
    if not len(values):
        return words.DASH
    deviation = values.std(ddof=1) if len(values) > 1 else math.nan
    return f"{show(values.mean())} ({show(deviation)})"


def _median_text(values: Array, show: Callable[[float], str]) -> str:
    if not len(values):
        return words.DASH
    low, median, high = map(show, np.quantile(values, [0.25, 0.5, 0.75]))
    return f"{median} ({low}, {high})"


def _mean_of_pairs(classes: Sequence[T], difference: Callable[[T, T], float]) -> str:
    values = [difference(*pair) for pair in combinations(classes, 2)]
    if not values:
        return words.DASH
    mean = sum(values) / len(values)
    return "∞" if math.isinf(mean) else f"{mean:.2f}"


def number_difference(first: tuple[float, float], second: tuple[float, float]) -> float:
    """From each class's mean and variance."""
    (mean, variance), (other_mean, other_variance) = first, second
    deviation = math.sqrt((variance + other_variance) / 2)
    if math.isclose(mean, other_mean, rel_tol=1e-14):
        return 0.0
    return abs(mean - other_mean) / deviation if deviation else math.inf


def category_difference(first: Array, second: Array) -> float:
    """Yang and Dalton's (2012), from each class's shares. Infinite if they share no category."""
    if not (first * second).any():
        return math.inf
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    gap = first - second
    return math.sqrt(max(0.0, gap @ np.linalg.pinv(covariance, 1e-12, hermitian=True) @ gap))
