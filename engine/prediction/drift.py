"""How new rows differ from the training data: column by column, and in their chances."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.common.class_words import UNNAMED, outcome
from engine.common.errors import InputError
from engine.common.table import FieldHeading, NumericHeading, Table, table_of
from engine.common.wording import Wording
from engine.data.checks.results import Drift
from engine.data.dataset import Column, date_text
from engine.data.logs.summaries import moves_with_time
from engine.data.steps.cases import cases_in
from engine.data.weights import sampling_weights
from engine.model.parts import Encoder
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.plotting.shapes import COLOURS, GREY, Bars, Panel, Profile
from engine.prediction.predictions import Predictions
from engine.prediction.track_record import CHANCE_BINS, Chances, chance_shares
from engine.prediction.trained_model import TrainedModel
from engine.stats.intervals import Estimate
from engine.stats.sample import Sample
from engine.stats.shift import Shift, category_shift, ordered_shift

LEVEL = 0.02  # For a whole file: it is shared among all of the comparisons.
LARGE = 0.1  # Of the rows.
_LARGE_CHANCE = 0.2  # Of the mean chance, or of its distance from 1 if that is less.
_BLANK = "(blank)"
_RARE = "(rare or new)"
_MOST_LEVELS_DRAWN = 10
_NUMBER_BINS = 8
_MOST_TEXTS = 5000


@dataclass(frozen=True)
class EffectiveSizes:
    """How many independent rows each side is worth."""

    old: float
    new: float


class KeyFigure(NamedTuple):
    """The one figure that shows a change best."""

    name: str
    before: str
    now: str


@dataclass(frozen=True, eq=False)
class Change:
    name: str
    key_figure: KeyFigure
    shifts: tuple[Shift, ...]  # None at all where it is shown, but not judged.
    bins: tuple[str, ...]
    old_shares: Array
    new_shares: Array
    least: float = LARGE
    level: float = LEVEL
    label: str = ""  # The column's, where the model goes by labels.

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def size(self) -> float:
        return max((each.size for each in self.shifts), default=math.nan)

    @property
    def has_shifted(self) -> bool:
        return any(each.size >= self.least and each.p_value < self.level for each in self.shifts)

    @property
    def could_be_chance(self) -> bool:
        """Whether it is large, but not beyond what chance explains."""
        return not self.has_shifted and self.size >= self.least

    @property
    def judgement(self) -> str:
        if not self.shifts:
            return "Not judged"
        if self.has_shifted:
            return "Shifted"
        return "Could be chance" if self.could_be_chance else "Alike"


def chance_change(of_class: str, old: Chances, chances: Array, sizes: EffectiveSizes) -> Change:
    """Compare the mean chance alone, since the folds' models spread theirs otherwise."""
    mean = float(chances.mean())
    # The final model's own luck is that of a class share, once for it and once for the folds.
    variance = 2 * old.mean * (1 - old.mean) / sizes.old
    variance += max(old.deviation**2, chances.var()) / sizes.new
    difference = Estimate(mean - old.mean, math.sqrt(variance), max(sizes.new - 1, 1))
    return Change(
        f"Chance of {of_class}",
        KeyFigure("Mean", words.share(old.mean), words.share(mean)),
        (Shift(abs(mean - old.mean), difference.p_two_sided),),
        tuple(f"{10 * tenth}–{10 * tenth + 10}%" for tenth in range(CHANCE_BINS)),
        np.array(old.shares),
        chance_shares(chances),
        least=min(LARGE / 2, _LARGE_CHANCE * min(old.mean, 1 - old.mean)),
    )


@dataclass(frozen=True, eq=False)
class Changes:
    columns: tuple[Change, ...]
    chances: Change
    means: tuple[str, float, float]  # The class of those, and its mean chance before and now.
    rows: int
    is_weighted: bool = False
    wording: Wording = UNNAMED

    @classmethod
    def judged(
        cls,
        columns: Sequence[Change],
        chances: dict[str, Change],
        means: dict[str, tuple[float, float]],
        rows: int,
    ) -> "Changes":
        """Bonferroni's rule, with half of the level for the columns and half for the chances."""
        tests = max(1, sum(len(each.shifts) for each in columns))
        columns = [replace(each, level=LEVEL / 2 / tests) for each in columns]
        chances = {k: replace(each, level=LEVEL / 2 / len(chances)) for k, each in chances.items()}
        name = min(chances, key=lambda each: _notability(chances[each]))
        return cls(
            tuple(sorted(columns, key=_notability)), chances[name], (name, *means[name]), rows
        )

    @cached_property
    def listed(self) -> tuple[Change, ...]:
        """The shifted ones first."""
        return tuple(sorted((self.chances, *self.columns), key=lambda each: not each.has_shifted))

    @property
    def finding(self) -> Drift | None:
        names = tuple(each.name for each in self.columns if each.has_shifted)
        if not (names or self.chances.has_shifted):
            return None
        means = self.wording.label(self.means[0]), *self.means[1:]
        return Drift(means if self.chances.has_shifted else None, columns=names)

    @property
    def sentences(self) -> tuple[str, str]:
        """The answer, and what follows from it."""
        if finding := self.finding:
            return finding.seen, finding.why
        if any(each.could_be_chance for each in self.listed):
            rows = self.wording.counted(self.rows)
            return "Nothing has clearly shifted.", f"With {rows}, the differences could be chance."
        if self.wording.cut_offs:
            note = "A log's counts, totals and days grow as time passes, so they are not judged."
            return "Nothing that can be judged has shifted.", note
        return f"These {self.wording.rows} are like the training data.", "Nothing differs by much."

    def table(self) -> Table:
        rows = [(each.title, each.judgement, each.size, *each.key_figure) for each in self.listed]
        note = (
            f"The change is the share of {self.wording.rows} that would have to move to match "
            "training. "
            f"Shifted means that it is at least {LARGE:.0%}, and more than chance explains. "
            "Dates, and a log's counts, totals and days, move on by nature and are not judged."
        )
        headings: list[FieldHeading] = ["Column", "Finding", ("Change", words.percent), "Figure"]
        headings += [NumericHeading("Before"), NumericHeading("Now")]
        return table_of("Changes since training", headings, rows, note)

    def chart(self, change: Change) -> Profile:
        before = "Validation" if change is self.chances else "Training"
        bars = [Bars(before, change.old_shares, GREY), Bars("Now", change.new_shares, COLOURS[0])]
        return Profile(
            change.title,
            f"{self.wording.counted(self.rows)}, against the model's {before.lower()}. "
            f"Counts are of the new {self.wording.rows}{', weighted' if self.is_weighted else ''}.",
            change.bins,
            (change.new_shares * self.rows).round().astype(int),
            [Panel(f"Share of the {self.wording.rows}", bars)],
            rows=self.wording.rows,
        )


def _notability(change: Change) -> tuple[bool, float]:
    return not change.has_shifted, -np.nan_to_num(change.size, nan=-1)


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
    if (withheld := 1 - old.sum()) > 1e-9:  # A saved model cannot tell its rare levels from new.
        known = len(summary.shares)
        names = (*names[:known], _RARE, _BLANK)
        old = np.r_[old[:known], withheld, old[-1]]
        new = np.r_[new[:known], new[known:-1].sum(), new[-1]]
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


def _weights(predictions: Predictions, rows: Array) -> Array | None:
    """Return the new rows' own sampling weights, if the model had some and these are usable."""
    name = predictions.card.plan.selection.weights
    with suppress(InputError):
        if name and (column := predictions.own_column(name)):
            return sampling_weights(predictions.dataset, column.name, rows)
    return None


def changes_in(saved: TrainedModel, predictions: Predictions) -> Changes | None:
    """Judge the rows inside the model's filters. A model with no track record gives None."""
    card, record = saved.card, saved.card.record
    rows = np.flatnonzero(~predictions.outside)
    if record is None or saved.training_summary.is_estimated or not len(rows):
        return None
    sample = Sample.unlabelled(len(rows), predictions.groups(rows))
    sample = sample.weighted_by(_weights(predictions, rows))
    new_rows = sample.kish_size
    if sample.weights is not None:  # A systematic draw by weight stands for their population.
        rows = rows[np.searchsorted(sample.weights.cumsum(), np.arange(len(rows)) + 0.5)]
    if predictions.is_grouped and predictions.group_column is None:
        new_rows = min(new_rows, max(1, len(rows) / record.group_size))
    inputs = predictions.inputs
    if sample.is_weighted or len(rows) < len(predictions.rows):
        inputs = tuple(column.take(rows) for column in inputs)
    sizes = EffectiveSizes(card.rows / record.group_size, new_rows)
    every = zip(
        saved.training_summary.summaries, saved.model.encoding.encoders, inputs, strict=True
    )
    columns = [column_change(*each, sizes) for each in every]
    columns = [replace(each, label=card.title(each.name)) for each in columns]
    if cases_in(card.recipe.steps):
        columns = [replace(c, shifts=()) if moves_with_time(c.name) else c for c in columns]
    sizes = EffectiveSizes(record.tested / record.group_size, new_rows)
    chances, means = {}, {}
    for code, name in enumerate(predictions.card.classes):
        if card.plan.positive in (None, name):
            old, new = record.chances[code], predictions.probabilities[rows, code]
            chances[name] = chance_change(outcome(card.wording, name), old, new, sizes)
            means[name] = old.mean, float(new.mean())
    changes = Changes.judged(columns, chances, means, len(rows))
    return replace(changes, is_weighted=sample.is_weighted, wording=card.wording)
