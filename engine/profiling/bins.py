"""A column's values sorted into a few bins, with round edges, for drawing."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column, date_text

_MOST_CATEGORIES = 10
_MOST_WHOLE_NUMBERS = 21
_DATE_UNITS = {"Y": 1800, "M": 120, "D": 4}  # Each is for a span of more than so many days.
BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Bins:
    codes: Array  # The bin of each row.
    names: tuple[str, ...]
    # Of a scale: places along it, where bin i reaches from i - 0.5 to i + 0.5, and their text.
    ticks: tuple[tuple[float, str], ...] = ()
    has_blank: bool = False  # As the last bin.
    is_open_ended: bool = False  # The end bins also hold a few values that lie beyond them.


def bins_of(column: Column, rows: Array) -> Bins:
    values = column.floats(rows)
    filled = ~np.isnan(values)
    bins = _filled_bins(column, values[filled])
    if filled.all():
        return bins
    codes = np.full(len(values), len(bins.names))
    codes[filled] = bins.codes
    return replace(bins, codes=codes, names=(*bins.names, BLANK), has_blank=True)


def commonest_levels(column: Column, codes: Array, most: int) -> Bins:
    """Bin by category, in the column's order. Beyond `most`, the rarest share a last bin."""
    counts = np.bincount(codes, minlength=len(column.levels))
    present = np.flatnonzero(counts)
    kept = present
    if len(present) > most:
        kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    places = np.full(len(counts), len(kept))
    places[kept] = np.arange(len(kept))
    names = [column.levels[code] for code in kept]
    if len(kept) < len(present):
        names.append(f"({len(present) - len(kept):,} others)")
    return Bins(places[codes], tuple(names))


def _filled_bins(column: Column, values: Array) -> Bins:
    if not len(values):
        return Bins(np.zeros(0, int), ())
    if column.kind == "text":
        return Bins(np.zeros(len(values), int), ("(has text)",))
    if column.kind == "category":
        return commonest_levels(column, values.astype(int), _MOST_CATEGORIES)
    sample = values[draw_rows(len(values), 50_000)]
    is_whole = column.kind == "number" and bool((values == np.floor(values)).all())
    if is_whole and 2 < np.ptp(values) + 1 <= _MOST_WHOLE_NUMBERS:
        return _whole_numbers(values)
    distinct = np.unique(sample)
    if len(distinct) <= _MOST_CATEGORIES and np.isin(values, distinct).all():
        return Bins(np.searchsorted(distinct, values), tuple(map(column.label, distinct)))
    low, high = _bulk(sample, values)
    wanted = int(np.clip(math.sqrt(len(values)) / 2, 6, 14))
    if column.kind == "date":
        edges, texts = _date_edges(low, high, wanted)
    else:
        edges = _round_edges(low, high, wanted, is_whole)
        texts = [_edge_text(edge) for edge in edges]
    return _ranges(values, edges, texts)


def _whole_numbers(values: Array) -> Bins:
    first = int(values.min())
    names = tuple(str(number) for number in range(first, int(values.max()) + 1))
    return Bins((values - first).astype(int), names, tuple(enumerate(names)))


def _bulk(sample: Array, values: Array) -> tuple[float, float]:
    """Return the whole range, less any end that a few far values would stretch."""
    low, high = np.quantile(sample, [0.01, 0.99], method="nearest")
    least, most = float(values.min()), float(values.max())
    reach = (high - low) / 2
    if not reach:
        return least, most
    start = least if least >= low - reach else low
    end = most if most <= high + reach else high
    return start, end


def _round_edges(low: float, high: float, wanted: int, is_whole: bool) -> Array:
    rough = (high - low) / wanted
    power = 10.0 ** math.floor(math.log10(rough))
    step = power * next(each for each in (1, 2, 5, 10) if each * power >= 0.75 * rough)
    if is_whole:
        step = max(step, 1.0)
    first = math.floor(low / step + 1e-9)
    last = math.floor(high / step + 1e-9) + 1
    # Rounded, or 0.3 would fall short of three steps of 0.1.
    return np.array([float(f"{place * step:.15g}") for place in range(first, last + 1)])


def _edge_text(edge: float) -> str:
    return f"{edge:,.0f}" if 10_000 <= abs(edge) < 1e15 and edge % 1 == 0 else words.number(edge)


def _date_edges(low: float, high: float, wanted: int) -> tuple[Array, list[str]]:
    """Return edges at the starts of years, months, days or minutes, and their texts."""
    span = high - low
    unit = next((unit for unit, days in _DATE_UNITS.items() if span > days), "m")
    first, last = (
        np.datetime64(int(end * 86400), "s").astype(f"M8[{unit}]") for end in (low, high)
    )
    count = int((last - first).astype(int)) + 1
    step = math.ceil(count / wanted)
    moments = first + (step * np.arange(math.ceil(count / step) + 1)).astype(f"m8[{unit}]")
    edges = moments.astype("M8[s]").astype(float) / 86400
    if unit == "m":
        return edges, [date_text(edge) for edge in edges]
    return edges, list(map(str, moments))


def _ranges(values: Array, edges: Array, texts: list[str]) -> Bins:
    names = [f"{start} to under {end}" for start, end in pairwise(texts)]
    ticks = [(place - 0.5, text) for place, text in enumerate(texts)]
    below, above = values.min() < edges[0], values.max() >= edges[-1]
    if below:
        names[0] = f"Under {texts[1]}"
        del ticks[0]
    if above:
        names[-1] = f"{texts[-2]} or more"
        del ticks[-1]
    codes = np.searchsorted(edges[1:-1], values, side="right")
    return Bins(codes, tuple(names), tuple(ticks), is_open_ended=bool(below or above))
