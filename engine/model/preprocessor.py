"""Turns raw inputs into what an estimator takes. All of it is learned from training rows only."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from engine.common.arrays import Array, draw_rows
from engine.data.extremes import ordinary_bounds
from engine.data.privacy import FEWEST_PEOPLE, are_common, fewest_rows
from engine.model.fills import MOST_FILLS, Fill, regress
from engine.stats.sample import Sample
from engine.stats.splits import Split

# scaled: a 0/1 column for each category. ranked: one column, with categories in the order of
# their class mix, which trees split well and fast. coded: category numbers, blanks left as NaN.
# unfilled: as scaled, but a blank number is the mean, so that no column depends on another.
MatrixFormat = Literal["scaled", "ranked", "coded", "unfilled"]
_ONE_HOT = ("scaled", "unfilled")

# A category's codes are shifted up, to make room for one that training never saw and for a blank.
UNKNOWN, MISSING, N_RESERVED = 0, 1, 2
MOST_LEVELS = 100
_MOST_CELLS = 100_000_000  # Of 0/1 columns in one fold: 400 MB.
_PRIOR_ROWS = 10  # With the overall class shares, so that a small category counts for little.
_FEW_LEVELS, _LARGE_LEVEL = 4, 200  # The second is the mean number of rows.
# Blanks are learned from only where there are so many, with so many outside the commonest class.
FEWEST_BLANKS, _FEWEST_RARE_BLANKS = 10, 5
_FILL_ROWS = 5000
_FILL_CELLS = 500_000
FARTHEST = 1e4  # Standard deviations. Keeps a wild value from overflowing single precision.


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Raw inputs are numbers and category codes, with NaN for a blank."""

    numbers: Array  # Positions of the number inputs.
    centres: Array
    scales: Array  # Infinite for what never varied, which therefore has no effect.
    flagged: Array  # Among the numbers, those whose blanks get a 0/1 column.
    categories: Array  # Positions of the category inputs.
    slots: tuple[Array, ...]  # Per category, the slot of [new, blank, code 0, ...]; 0 is "other".
    ranks: tuple[Array, ...]  # Per category, the value of each slot in the ranked form.
    bounded: Array  # Among the numbers, those with extreme cells,
    bounds: Array  # and the least and the most that each is taken as.
    fills: tuple[Fill, ...] = ()  # A blank number without one is taken as the mean.
    # Per category, the 0/1 columns of a blank where blanks were too few to learn from. Else empty.
    blank_rows: tuple[Array, ...] = ()

    @classmethod
    def fit(
        cls, raw: Array, is_category: Array, sample: Sample, pooled: Container[int] = ()
    ) -> Self:
        """In the raw inputs that are `pooled`, a category that few rows hold counts as "other"."""
        numbers, categories = np.flatnonzero(~is_category), np.flatnonzero(is_category)
        values = raw.T[numbers].T
        bounds = np.column_stack(ordinary_bounds(values))
        bounded = np.flatnonzero(np.isfinite(bounds).any(axis=1))
        values[:, bounded] = np.clip(values[:, bounded], *bounds[bounded].T)
        blank = np.isnan(values)
        filled = len(values) - blank.sum(axis=0)
        values[blank] = 0
        totals = np.maximum(sample.weighed(~blank.T).sum(axis=1), 1e-12)
        centres = sample.weighed(values.T).sum(axis=1) / totals
        values -= centres
        values[blank] = 0
        scales = np.sqrt(np.einsum("ji,ij->j", sample.weighed(values.T), values) / totals)
        scales[~(scales > 1e-13 * np.abs(centres))] = np.inf
        too_few = filled < min(FEWEST_PEOPLE, len(raw))  # Their mean would give them away.
        centres[too_few], scales[too_few] = 0, np.inf
        flagged = np.flatnonzero((filled > 0) & _are_enough(blank, sample))
        most = level_limit(len(raw), len(categories))
        slots = [_learn_slots(raw[:, at], most, sample, at in pooled) for at in categories]
        ranks = [
            _learn_ranks(_slot_of(raw[:, position], table), sample, int(table.max()) + 1)
            for position, table in zip(categories, slots, strict=True)
        ]
        return cls(
            numbers=numbers,
            centres=centres,
            scales=scales,
            flagged=flagged,
            categories=categories,
            slots=tuple(slots),
            ranks=tuple(ranks),
            bounded=bounded,
            bounds=bounds[bounded],
            blank_rows=tuple(
                _learn_blank_row(raw[:, position], table, sample)
                for position, table in zip(categories, slots, strict=True)
            ),
        )

    def with_fills(self, raw: Array, is_plain: Array, sample: Sample) -> Self:
        """Learn to fill the numbers with most blanks. Only the plain raw inputs take part."""
        blanks = np.isnan(raw).sum(axis=0)[self.numbers]
        blanks *= is_plain[self.numbers] & np.isfinite(self.scales)
        wanted = np.argsort(-blanks, kind="stable")[: min(MOST_FILLS, np.count_nonzero(blanks))]
        if not len(wanted):
            return self
        sources = self.sources("scaled")
        rows = draw_rows(len(raw), min(_FILL_ROWS, max(200, _FILL_CELLS // len(sources))))
        drawn = raw[rows]
        X, is_blank = self.transform(drawn, "scaled"), np.isnan(drawn)
        count, first = len(self.numbers), len(self.numbers) + len(self.flagged)
        widths = self._widths("scaled")
        categories = np.repeat(np.arange(len(widths)), widths)
        slots = np.array([slot + 1 for width in widths for slot in range(width)], int)
        fills = []
        for number in np.sort(wanted).tolist():
            lacks = is_blank[:, self.numbers[number]]
            # What is mostly blank in the same rows would be of no help.
            is_there = 2 * is_blank[lacks].sum(axis=0) <= np.count_nonzero(lacks)
            is_usable = (is_plain & is_there)[sources]
            is_usable[count:first] = is_usable[number] = False
            if found := regress(X[~lacks], X[~lacks, number], is_usable, sample.take(rows[~lacks])):
                columns, weights, intercept = found
                is_number = columns < count
                levels = columns[~is_number] - first
                of_numbers = columns[is_number], weights[is_number]
                of_levels = categories[levels], slots[levels], weights[~is_number]
                fills.append(Fill(number, intercept, *of_numbers, *of_levels))
        return replace(self, fills=tuple(fills))

    def blank_row(self, category: int) -> Array | None:
        """Return what stands in a category's 0/1 columns for a blank, unless that is a level."""
        if self.blank_rows and len(self.blank_rows[category]):
            return self.blank_rows[category]
        return None

    def _widths(self, form: MatrixFormat) -> list[int]:
        return [len(ranks) - 1 if form in _ONE_HOT else 1 for ranks in self.ranks]

    def sources(self, form: MatrixFormat) -> Array:
        """Return, for each prepared column, the position of the raw input that it comes from."""
        flagged = self.flagged[:0] if form == "coded" else self.flagged
        flags = self.numbers[flagged]
        every = np.r_[self.numbers, flags, np.repeat(self.categories, self._widths(form))]
        return every if len(every) else np.zeros(1, int)

    def transform(self, raw: Array, form: MatrixFormat) -> Array:
        """Return the matrix: the numbers, then the flags for their blanks, then the categories."""
        count = len(self.numbers)
        flags = 0 if form == "coded" else len(self.flagged)
        widths = self._widths(form)
        out = np.zeros((len(raw), max(1, count + flags + sum(widths))), np.float32)
        values = raw.T[self.numbers].T
        values[:, self.bounded] = np.clip(values[:, self.bounded], *self.bounds.T)
        values -= self.centres
        values /= self.scales
        np.clip(values, -FARTHEST, FARTHEST, out=values)
        pairs = zip(self.categories, self.slots, strict=True)
        slots = [_slot_of(raw[:, position], table) for position, table in pairs]
        if form != "coded":
            blank = np.isnan(values)
            values[blank] = 0
            out[:, count : count + flags] = blank[:, self.flagged]
        out[:, :count] = values
        for fill in self.fills if form in ("scaled", "ranked") else ():
            rows = np.flatnonzero(blank[:, fill.number])
            out[rows, fill.number] = fill.estimate(values, slots, rows)
        start = count + flags
        for index, slot in enumerate(slots):
            if form in _ONE_HOT:
                known = np.flatnonzero(slot)
                out[known, start + slot[known] - 1] = 1
                if (shares := self.blank_row(index)) is not None:
                    out[slot == self.slots[index][MISSING], start : start + len(shares)] = shares
            else:
                out[:, start] = self.ranks[index][slot] if form == "ranked" else slot
            start += widths[index]
        return out

    def ranked_unseen(self, raw: Array, sample: Sample, splits: Sequence[Split]) -> Array:
        """Return the ranked form of the splits' test rows, among the rows that this learned from.

        A small category's place gives its rows' classes away. So where categories are small, a row
        gets the place that its split's training rows would give it.
        """
        tested = np.concatenate([split.test for split in splits])
        out = self.transform(raw[tested], "ranked")
        first = len(self.numbers) + len(self.flagged)
        for index, ranks in enumerate(self.ranks):
            if len(ranks) <= max(_FEW_LEVELS, len(raw) // _LARGE_LEVEL):
                continue
            slot = _slot_of(raw[:, self.categories[index]], self.slots[index])
            shift = _shifts(slot, sample, len(ranks))[0]
            direction = np.linalg.lstsq(shift, ranks, rcond=1e-6)[0]
            places = (
                _shifts(slot[train], sample.take(train), len(ranks))[0][slot[test]] @ direction
                for train, test in splits
            )
            out[:, first + index] = np.concatenate(list(places))
        return out


def level_limit(rows: int, categories: int) -> int:
    """Return how many of a column's commonest categories are kept apart from "other"."""
    return int(np.clip(_MOST_CELLS // max(rows * categories, 1), 8, MOST_LEVELS))


def _shifted(codes: Array) -> Array:
    shifted = np.where(codes < 0, UNKNOWN, codes + N_RESERVED)
    return np.where(np.isnan(codes), MISSING, shifted).astype(np.intp)


def _are_enough(blank: Array, sample: Sample) -> Array:
    """Say for each column whether its blanks are enough to learn from.

    Where a class is rare, they must hold a few of its rows, or be so many that they should.
    """
    is_rare = sample.y_true != sample.class_counts.argmax()
    counts = blank.sum(axis=0)
    rare = np.maximum(blank[is_rare].sum(axis=0), counts * is_rare.mean())
    return (counts >= FEWEST_BLANKS) & (rare >= _FEWEST_RARE_BLANKS)


def _learn_slots(codes: Array, most: int, sample: Sample, pools: bool) -> Array:
    shifted = _shifted(codes)
    counts = np.bincount(shifted, minlength=N_RESERVED)
    varies = np.count_nonzero(counts) > 1  # A category that every row shares has no effect.
    if pools:
        is_common = are_common(shifted, len(counts), fewest_rows(len(codes)), sample.groups)
        counts[N_RESERVED:] *= is_common[N_RESERVED:]
    kept = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    slots = np.zeros(len(counts), np.int32)
    if varies:
        slots[kept] = np.arange(1, len(kept) + 1)
    return slots


def _learn_blank_row(codes: Array, slots: Array, sample: Sample) -> Array:
    """Return the mean of the filled rows' 0/1 columns, unless blanks have a column of their own."""
    is_blank = np.isnan(codes)
    # The blank is the commonest value where its slot is 1, as beside a few ticks.
    if slots[MISSING] <= 1 or _are_enough(is_blank, sample):
        return np.zeros(0)
    counts = sample.take(~is_blank).sum_by(_slot_of(codes[~is_blank], slots), None, slots.max() + 1)
    return counts[1:] / counts.sum()


def _slot_of(codes: Array, slots: Array) -> Array:
    shifted = _shifted(codes)
    return slots[np.where(shifted < len(slots), shifted, UNKNOWN)]


def _shifts(slot: Array, sample: Sample, size: int) -> tuple[Array, Array]:
    """Return how far each category's class shares are from those of all rows, and its size."""
    counts = sample.counts_by(slot, size).astype(float)
    sizes, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    return (counts + _PRIOR_ROWS * overall) / (sizes + _PRIOR_ROWS) - overall, sizes


def _learn_ranks(slot: Array, sample: Sample, size: int) -> Array:
    """Place categories along the main direction in which their class shares differ."""
    shift, sizes = _shifts(slot, sample, size)
    direction = np.linalg.svd(shift * np.sqrt(sizes), full_matrices=False)[2][0]
    place = shift @ direction
    # Categories with the same shares must stay apart: they may still matter in combination.
    place = place + np.arange(size) * 1e-3 * (np.ptp(place) or 1.0) / size
    spread = np.sqrt(np.average(place**2, weights=sizes[:, 0]))
    return place / (spread or 1.0)
