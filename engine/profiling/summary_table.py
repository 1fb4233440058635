"""A paper's "Table 1": each column described overall and by class."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import NumericHeading, Table, table_of
from engine.data.dataset import Column, date_text
from engine.data.problem import Problem
from engine.jobs.control import Control
from engine.profiling.bins import commonest_levels
from engine.profiling.columns import column_title
from engine.stats.sample import Sample

T = TypeVar("T")
Average = Literal["automatic", "mean", "median"]
Row = list[str]
INDENT = "\N{EM SPACE}"
_MOST_CLASSES = 12
_MOST_COLUMNS = 500
_MOST_LEVELS = 20


def summary_table(problem: Problem, use_labels: bool, average: Average, control: Control) -> Table:
    """Summarise the inputs, but for free text, and any existing scores, over the rows in use."""
    counted = np.flatnonzero(problem.sample.weighed(np.ones(len(problem))))
    sample, used = problem.sample.take(counted), problem.rows[counted]
    shown = np.sort(np.argsort(-sample.class_counts, kind="stable")[:_MOST_CLASSES])
    members = [np.arange(len(sample)), *(np.flatnonzero(sample.y_true == code) for code in shown)]
    wanted = {*problem.inputs, *(problem.column(s.column) for s in problem.selection.scores)}
    columns = [column for column in problem.columns if column in wanted and column.kind != "text"]
    sizes = [len(sample), *sample.class_counts[shown]]
    rows = [["Rows, n", *(f"{size:,}" for size in sizes), ""]]
    if sample.is_weighted:
        rows.append(["Weighted share", *map(words.percent, [1, *sample.class_shares[shown]]), ""])
    for column in columns[:_MOST_COLUMNS]:
        control.check()
        title = column_title(problem.dataset, column.name, use_labels)
        values = column.floats(used)
        is_blank = np.isnan(values)
        is_flag = column.kind == "number" and np.isin(values[~is_blank], (0, 1)).all()
        if is_flag and average == "automatic":
            column = Column(column.name, "category", column.values, ("0", "1"))
        if column.is_coded:
            codes = values[~is_blank].astype(int)
            rows += _category_rows(column, title, codes, sample.take(~is_blank), shown)
        else:
            filled = (each[~is_blank[each]] for each in members)
            parts = [_Numbers(values[each], sample.take(each)) for each in filled]
            rows.append(_number_row(column, title, parts, average))
        if is_blank.any():
            blanks = _count_cells(sample, is_blank.astype(int), 2, shown)[1]
            rows.append([_counts_title(f"{INDENT}Blank", sample), *blanks, ""])
    target = column_title(problem.dataset, problem.selection.target, use_labels)
    names = ["Overall", *(problem.classes[code] for code in shown), "SMD"]
    note = _note(len(problem.classes), len(columns))
    if sample.is_weighted:
        note += " Each n is rows, and all other figures are weighted."
    if len(sample) < len(problem):
        note += f" Left out, with no weight: {words.counted(len(problem) - len(sample), 'row')}."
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


def _overall_and_by_class(sample: Sample, codes: Array, n_codes: int, shown: Array) -> Array:
    """Count each code (columns) in all rows, and then in each class that is shown (rows)."""
    counts = sample.counts_by(codes, n_codes).T
    return np.vstack([counts.sum(axis=0), counts[shown]])


def _count_cells(sample: Sample, codes: Array, n_codes: int, shown: Array) -> list[Row]:
    """Write each code's rows, and its share by any weights, overall and then by class."""
    rows = _overall_and_by_class(sample.weighted_by(None), codes, n_codes, shown)
    totals = _overall_and_by_class(sample, codes, n_codes, shown)
    return [
        [
            f"{count[code]:,} ({words.percent(total[code] / total.sum())})"
            if total.any()
            else words.DASH
            for count, total in zip(rows, totals, strict=True)
        ]
        for code in range(n_codes)
    ]


def _counts_title(title: str, sample: Sample) -> str:
    return f"{title}, n ({'weighted %' if sample.is_weighted else '%'})"


def _category_rows(
    column: Column, title: str, codes: Array, sample: Sample, shown: Array
) -> Iterator[Row]:
    bins = commonest_levels(column, codes, _MOST_LEVELS)
    counts = _overall_and_by_class(sample, bins.codes, len(bins.names), shown)
    shares = [each / each.sum() for each in counts[1:] if each.any()]
    difference = _mean_of_pairs(shares, category_difference)
    yield [_counts_title(title, sample), *[""] * len(counts), difference]
    cells = _count_cells(sample, bins.codes, len(bins.names), shown)
    for name, own in zip(bins.names, cells, strict=True):
        yield [INDENT + name, *own, ""]


class _Numbers(NamedTuple):
    """Some rows' values, none of which is blank."""

    values: Array
    sample: Sample

    @property
    def mean(self) -> float:
        return self.sample.mean(self.values)

    @property
    def variance(self) -> float:
        """The mean squared deviation, times n / (n − 1)."""
        n = len(self.values)
        return self.sample.mean((self.values - self.mean) ** 2) * n / (n - 1) if n > 1 else math.nan

    @property
    def is_skewed(self) -> bool:
        """Whether the third standardised moment is beyond ±1."""
        if len(self.values) < 3:
            return False
        gaps = self.values - self.mean
        if not (deviation := math.sqrt(self.sample.mean(gaps * gaps))):
            return False
        scaled = gaps / deviation
        return abs(self.sample.mean(scaled * scaled * scaled)) > 1


def _number_row(column: Column, title: str, parts: list[_Numbers], average: Average) -> Row:
    """Summarise the values of all rows, and then of each class."""
    moments = [(each.mean, each.variance) for each in parts[1:] if len(each.values) > 1]
    difference = _mean_of_pairs(moments, number_difference)
    show = _date if column.kind == "date" else _format_for(parts[0].values)
    if column.kind == "date" or average == "median" or (average != "mean" and parts[0].is_skewed):
        cells = [_median_text(each, show) for each in parts]
        return [f"{title}, median (quartiles)", *cells, difference]
    return [f"{title}, mean (SD)", *(_mean_text(each, show) for each in parts), difference]


def _format_for(values: Array) -> Callable[[float], str]:
    """Return a formatter with the decimals that give the column's spread three digits."""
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


def _mean_text(part: _Numbers, show: Callable[[float], str]) -> str:
    if not len(part.values):
        return words.DASH
    return f"{show(part.mean)} ({show(math.sqrt(part.variance))})"


def _median_text(part: _Numbers, show: Callable[[float], str]) -> str:
    if not len(part.values):
        return words.DASH
    low, median, high = map(show, part.sample.quantiles(part.values, np.array([0.25, 0.5, 0.75])))
    return f"{median} ({low}, {high})"


def _mean_of_pairs(classes: Sequence[T], difference: Callable[[T, T], float]) -> str:
    values = [difference(*pair) for pair in combinations(classes, 2)]
    if not values:
        return words.DASH
    mean = sum(values) / len(values)
    return "∞" if math.isinf(mean) else f"{mean:.2f}"


def number_difference(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Return |m₁ − m₂| / √((v₁ + v₂) / 2), from each class's mean and variance."""
    (mean, variance), (other_mean, other_variance) = first, second
    deviation = math.sqrt((variance + other_variance) / 2)
    if math.isclose(mean, other_mean, rel_tol=1e-14):
        return 0.0
    return abs(mean - other_mean) / deviation if deviation else math.inf


def category_difference(first: Array, second: Array) -> float:
    """Return Yang and Dalton's (2012) standardised difference, from each class's shares.

    It is infinite if the classes share no category.
    """
    if not (first * second).any():
        return math.inf
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    gap = first - second
    return math.sqrt(max(0.0, gap @ np.linalg.pinv(covariance, 1e-12, hermitian=True) @ gap))
