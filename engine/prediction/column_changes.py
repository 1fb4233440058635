"""Sets one column of new rows against the summary of its training values."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data.dataset import Column, date_text
from engine.model.parts import Encoder
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.prediction.changes import LARGE, Change, EffectiveSizes, KeyFigure
from engine.stats.shift import Shift, category_shift, ordered_shift

_BLANK = "(blank)"
_MOST_LEVELS_DRAWN = 10
_NUMBER_BINS = 8
_MOST_TEXTS = 5000


def column_change(
    summary: ColumnSummary, encoder: Encoder, column: Column, sizes: EffectiveSizes
) -> Change:
    """`column` is as the model read it."""
    if column.kind == "category":
        return _of_category(summary, column, sizes)
    if column.kind == "text":
        return _of_text(column.name, summary, encoder, column, sizes)
    if column.kind == "date":
        change = _of_numbers(column.name, summary, column.values, sizes, _day)
        of_blanks = change.shifts[0]
        return replace(change, shifts=(of_blanks,) if of_blanks.size >= LARGE else ())
    return _of_numbers(column.name, summary, column.values, sizes, words.brief)


def _day(days: float) -> str:
    return date_text(np.floor(days))


def _of_category(summary: ColumnSummary, column: Column, sizes: EffectiveSizes) -> Change:
    names = (*column.levels, _BLANK)  # The known levels come first, and then any new ones.
    new = np.bincount(column.values % len(names), minlength=len(names)) / len(column.values)
    old = np.zeros(len(names))
    old[: len(summary.shares)] = summary.shares * (1 - summary.blank)
    old[-1] = summary.blank
    shift = category_shift(old, new, sizes.old, sizes.new)
    most = int(np.argmax(np.round(new - old, 9)))
    name = words.quoted(words.clipped(names[most], 40))
    key_figure = KeyFigure(name, words.share(old[most]), words.share(new[most]))
    larger = np.maximum(old, new)
    drawn = np.sort(np.argsort(-larger, kind="stable")[:_MOST_LEVELS_DRAWN])
    drawn = drawn[larger[drawn] > 0]
    bins = tuple(names[code] for code in drawn)
    old, new = old[drawn], new[drawn]
    if np.count_nonzero(larger) > len(drawn):
        bins = (*bins, "(all others)")
        old, new = (np.r_[each, max(0, 1 - each.sum())] for each in (old, new))
    return Change(column.name, key_figure, (shift,), bins, old, new)


def _of_text(
    name: str, summary: ColumnSummary, encoder: Encoder, column: Column, sizes: EffectiveSizes
) -> Change:
    """Judge a text by its blanks and its length, which is the last of its inputs."""
    rows = draw_rows(len(column.values), _MOST_TEXTS)
    lengths = encoder.transform(column, rows)[-1].astype(float).round(4)
    lengths[column.blank[rows]] = np.nan
    if len(summary.inputs):
        quantiles = summary.inputs[-1].astype(float).round(4)
        summary = replace(ColumnSummary.of_quantiles(quantiles), blank=summary.blank)
    sizes = EffectiveSizes(min(sizes.old, _MOST_TEXTS), min(sizes.new, _MOST_TEXTS))
    return _of_numbers(name, summary, lengths, sizes, _length)


def _length(value: float) -> str:
    return words.counted(round(np.expm1(value)), "word")


def _of_numbers(
    name: str,
    summary: ColumnSummary,
    values: Array,
    sizes: EffectiveSizes,
    show: Callable[[float], str],
) -> Change:
    filled = np.sort(values[~np.isnan(values)])
    blanks = summary.blank, 1 - len(filled) / len(values)
    old, new = (np.array([blank, 1 - blank]) for blank in blanks)
    of_blanks = category_shift(old, new, sizes.old, sizes.new)
    key_figure = KeyFigure("Blank", *map(words.share, blanks))
    if not len(filled) or not len(summary.quantiles):
        return Change(name, key_figure, (of_blanks,), (_BLANK, "(filled in)"), old, new)
    cuts, old_below = _cuts(summary)
    new_below = np.searchsorted(filled, cuts, "right") / len(filled)
    shift = ordered_shift(old_below, new_below, sizes.old * old[1], sizes.new * new[1])
    shift = Shift(shift.size * min(old[1], new[1]), shift.p_value)
    if shift.size >= of_blanks.size:
        medians = summary.quantiles[QUANTILES // 2], filled[len(filled) // 2]
        key_figure = KeyFigure("Median", *map(show, medians))
    bins, old_shares, new_shares = _number_bins(summary, filled, show)
    old_shares, new_shares = old_shares * old[1], new_shares * new[1]
    if any(blanks):
        bins = (*bins, _BLANK)
        old_shares, new_shares = np.r_[old_shares, old[0]], np.r_[new_shares, new[0]]
    return Change(name, key_figure, (of_blanks, shift), bins, old_shares, new_shares)


def _cuts(summary: ColumnSummary) -> tuple[Array, Array]:
    """Values, and the training share at or below each. The first is under nearly all of them."""
    quantiles = summary.quantiles
    step = 0.01 * np.ptp(quantiles) or 1e-6 * max(1, abs(quantiles[0]))
    # Without it, a pile of rows on the least value could slide down unseen.
    return np.r_[quantiles[0] - step, quantiles], np.r_[0, summary.at_most]


def _number_bins(
    summary: ColumnSummary, filled: Array, show: Callable[[float], str]
) -> tuple[tuple[str, ...], Array, Array]:
    places = np.arange(1, _NUMBER_BINS) * QUANTILES // _NUMBER_BINS
    places = places[np.unique(summary.quantiles[places], return_index=True)[1]]
    cuts = summary.quantiles[places]
    texts = [show(cut) for cut in cuts]
    between = (f"over {low}, to {high}" for low, high in pairwise(texts))
    old = np.diff(np.r_[0, summary.at_most[places], 1])
    new = np.diff(np.r_[0, np.searchsorted(filled, cuts, "right") / len(filled), 1])
    names = (f"up to {texts[0]}", *between, f"over {texts[-1]}")
    if not (old[-1] or new[-1]):
        return names[:-1], old[:-1], new[:-1]
    return names, old, new
