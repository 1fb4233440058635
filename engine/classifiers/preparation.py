"""Turns raw inputs into what an estimator takes. All of it is learned from training rows only."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from engine.common.arrays import Array, cross_count, defined_mean

# scaled: a 0/1 column for each category. ranked: one column, with categories in the order of
# their class mix, which trees split well and fast. coded: category numbers, blanks left as NaN.
Form = Literal["scaled", "ranked", "coded"]

MOST_LEVELS = 100
_MOST_CELLS = 100_000_000  # Of 0/1 columns in one fold: 400 MB.
_FARTHEST = 1e4  # Standard deviations. Keeps a wild value from overflowing single precision.


@dataclass(frozen=True, eq=False)
class Preparation:
    """Raw inputs are numbers and category codes, with NaN for a blank and -1 for a new category."""

    numbers: Array  # Positions of the number inputs.
    centres: Array
    scales: Array
    flagged: Array  # Among the numbers, those whose blanks get a 0/1 column.
    categories: Array  # Positions of the category inputs.
    slots: list[Array]  # Per category, the slot of [new, blank, code 0, code 1, ...]; 0 is "other".
    ranks: list[Array]  # Per category, the value of each slot in the ranked form.

    @classmethod
    def learn(cls, raw: Array, is_category: Array, truth: Array) -> Self:
        numbers, categories = np.flatnonzero(~is_category), np.flatnonzero(is_category)
        values = raw[:, numbers]
        blank = np.isnan(values).any(axis=0)
        centres = np.nan_to_num(defined_mean(values, 0) if blank.any() else values.mean(axis=0))
        values -= centres
        values **= 2
        scales = np.sqrt(defined_mean(values, 0) if blank.any() else values.mean(axis=0))
        scales[~(scales > 1e-13 * np.abs(centres))] = 1.0
        most = level_limit(len(raw), len(categories))
        slots = [_learn_slots(raw[:, position], most) for position in categories]
        ranks = [
            _learn_ranks(_slot_of(raw[:, position], table), truth, int(table.max()) + 1)
            for position, table in zip(categories, slots, strict=True)
        ]
        return cls(numbers, centres, scales, np.flatnonzero(blank), categories, slots, ranks)

    def apply(self, raw: Array, form: Form) -> Array:
        """Numbers come first, then the flags for their blanks, then the categories."""
        count = len(self.numbers)
        flags = 0 if form == "coded" else len(self.flagged)
        widths = [len(ranks) - 1 if form == "scaled" else 1 for ranks in self.ranks]
        out = np.zeros((len(raw), max(1, count + flags + sum(widths))), np.float32)
        values = raw[:, self.numbers]
        values -= self.centres
        values /= self.scales
        np.clip(values, -_FARTHEST, _FARTHEST, out=values)
        if form != "coded":
            blank = np.isnan(values)
            values[blank] = 0
            out[:, count : count + flags] = blank[:, self.flagged]
        out[:, :count] = values
        start = count + flags
        for index, position in enumerate(self.categories):
            slot = _slot_of(raw[:, position], self.slots[index])
            if form == "scaled":
                known = np.flatnonzero(slot)
                out[known, start + slot[known] - 1] = 1
            else:
                out[:, start] = self.ranks[index][slot] if form == "ranked" else slot
            start += widths[index]
        return out


def level_limit(rows: int, categories: int) -> int:
    """How many of a column's commonest categories are kept apart; the rest become "other"."""
    return int(np.clip(_MOST_CELLS // max(rows * categories, 1), 8, MOST_LEVELS))


def _shifted(codes: Array) -> Array:
    return np.where(np.isnan(codes), 1, np.where(codes < 0, 0, codes + 2)).astype(np.intp)


def _learn_slots(codes: Array, most: int) -> Array:
    counts = np.bincount(_shifted(codes), minlength=2)
    kept = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    slots = np.zeros(len(counts), np.int32)
    slots[kept] = np.arange(1, len(kept) + 1)
    return slots


def _slot_of(codes: Array, slots: Array) -> Array:
    shifted = _shifted(codes)
    return slots[np.where(shifted < len(slots), shifted, 0)]


def _learn_ranks(slot: Array, truth: Array, size: int) -> Array:
    """Place categories along the main direction in which their class shares differ."""
    counts = cross_count(slot, truth, (size, int(truth.max()) + 1)).astype(float)
    sizes, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / len(truth)
    shift = (counts + 10 * overall) / (sizes + 10) - overall  # A small category counts for little.
    direction = np.linalg.svd(shift * np.sqrt(sizes), full_matrices=False)[2][0]
    place = shift @ direction
    # Categories with the same shares must stay apart: they may still matter in combination.
    place = place + np.arange(size) * 1e-3 * (np.ptp(place) or 1.0) / size
    spread = np.sqrt(np.average(place**2, weights=sizes[:, 0]))
    return place / (spread or 1.0)
