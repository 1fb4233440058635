"""One column's lines in a summary table: its figures in each set of rows, and how they differ."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column, date_text
from engine.profiling import differences
from engine.profiling.bins import commonest_levels
from engine.profiling.differences import Difference
from engine.profiling.level_order import level_order
from engine.stats.sample import Sample

T = TypeVar("T")
Average = Literal["automatic", "mean", "median"]
INDENT = "\N{EM SPACE}"
_MOST_LEVELS = 20


class Part(NamedTuple):
    """The rows under one heading: a class, a cohort, or all of them."""

    name: str
    rows: Array
    sample: Sample
    is_compared: bool = True
    is_shown: bool = True

    def take(self, kept: Array) -> "Part":
        return self._replace(rows=self.rows[kept], sample=self.sample.take(kept))


class Line(NamedTuple):
    title: str
    cells: list[str]
    smd: str = ""
    difference: Difference | None = None


def column_lines(
    column: Column, title: str, parts: Sequence[Part], average: Average, is_tested: bool
) -> Iterator[Line]:
    blank = column.blank
    filled = [part.take(~blank[part.rows]) for part in parts]
    if column.is_coded:
        yield from _category_lines(column, title, filled, is_tested)
    else:
        yield _number_line(column, title, filled, average, is_tested)
    if any(blank[part.rows].any() for part in parts):
        cells = [count_cells(each.sample, blank[each.rows], 2)[1] for each in _shown(parts)]
        yield Line(_counts_title(f"{INDENT}Blank", parts), cells)


def _shown(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.is_shown]


def count_cells(sample: Sample, codes: Array, n_codes: int) -> list[str]:
    """Write each code's rows, and its share by any weights."""
    codes = codes.astype(int)
    counts, totals = np.bincount(codes, minlength=n_codes), sample.sum_by(codes, None, n_codes)
    if not totals.any():
        return [words.DASH] * n_codes
    shares = totals / totals.sum()
    return [f"{n:,} ({words.percent(share)})" for n, share in zip(counts, shares, strict=True)]


def _counts_title(title: str, parts: Sequence[Part]) -> str:
    is_weighted = any(part.sample.is_weighted for part in parts)
    return f"{title}, n ({'weighted %' if is_weighted else '%'})"


def _category_lines(
    column: Column, title: str, parts: Sequence[Part], is_tested: bool
) -> Iterator[Line]:
    is_used = np.zeros(len(column.values), bool)
    for part in parts:
        is_used[part.rows] = True
    bins = commonest_levels(column, column.values[is_used].astype(int), _MOST_LEVELS)
    codes, size = np.zeros(len(is_used), int), len(bins.names)
    codes[is_used] = bins.codes
    compared = [part for part in parts if part.is_compared and len(part.rows)]
    counts = [part.sample.sum_by(codes[part.rows], None, size) for part in compared]
    smd = _mean_of_pairs([each / each.sum() for each in counts], category_difference)
    test = differences.of_counts(np.array(counts)) if is_tested and counts else None
    yield Line(_counts_title(title, parts), [""] * len(_shown(parts)), smd, test)
    cells = [count_cells(part.sample, codes[part.rows], size) for part in _shown(parts)]
    named = [name for name in bins.names if name in column.levels]
    for at in (*level_order(named, column.notation.labels), *range(len(named), size)):
        yield Line(INDENT + bins.names[at], [own[at] for own in cells])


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


def _number_line(
    column: Column, title: str, parts: Sequence[Part], average: Average, is_tested: bool
) -> Line:
    """The first part settles the form and the decimals."""
    every = [(part, _Numbers(column.values[part.rows], part.sample)) for part in parts]
    shown = [own for part, own in every if part.is_shown]
    compared = [own for part, own in every if part.is_compared and len(own.values)]
    moments = [(each.mean, each.variance) for each in compared if len(each.values) > 1]
    smd = _mean_of_pairs(moments, number_difference)
    values = [each.values for each in compared]
    is_date = column.kind == "date"
    show = _date if is_date else _format_for(shown[0].values)
    if column.notation.unit and column.notation.unit not in title:
        title = f"{title} ({column.notation.unit})"
    if is_date or average == "median" or (average != "mean" and shown[0].is_skewed):
        if not is_date and all(_are_whole(each.values) for each in shown):
            show = _whole
        cells = [_median_text(each, show) for each in shown]
        test = differences.of_ranks(values) if is_tested else None
        return Line(f"{title}, median (quartiles)", cells, smd, test)
    test = differences.of_means(values) if is_tested else None
    return Line(f"{title}, mean (SD)", [_mean_text(each, show) for each in shown], smd, test)


def _are_whole(values: Array) -> bool:
    return bool(np.all((values == values.round()) & (np.abs(values) < 1e15)))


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


def _whole(value: float) -> str:
    """Write a quartile of whole numbers, with a decimal only where it is small and between two."""
    rounded = round(value, 1 if abs(value) < 10 else 0) + 0.0
    return f"{rounded:,.1f}".removesuffix(".0").replace("-", "\N{MINUS SIGN}")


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
