"""How new rows differ from the training data: column by column, and in their chances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import FieldHeading, NumericHeading, Table, table_of
from engine.data.checks.changes import Drift
from engine.plotting.shapes import COLOURS, GREY, Bars, Panel, Profile
from engine.prediction.record import CHANCE_BINS, Chances, chance_shares
from engine.stats.intervals import Estimate
from engine.stats.shift import Shift

LEVEL = 0.02  # For a whole file: it is shared among all of the comparisons.
LARGE = 0.1  # Of the rows.
_LARGE_CHANCE = 0.2  # Of the mean chance, or of its distance from 1 if that is less.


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


def chance_change(name: str, old: Chances, chances: Array, sizes: EffectiveSizes) -> Change:
    """Compare the mean chance alone, since the folds' models spread theirs otherwise."""
    mean = float(chances.mean())
    # The final model's own luck is that of a class share, once for it and once for the folds.
    variance = 2 * old.mean * (1 - old.mean) / sizes.old
    variance += max(old.deviation**2, chances.var()) / sizes.new
    difference = Estimate(mean - old.mean, math.sqrt(variance), max(sizes.new - 1, 1))
    return Change(
        f"Chance of {words.quoted(name)}",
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
        return Drift(self.means if self.chances.has_shifted else None, columns=names)

    @property
    def sentences(self) -> tuple[str, str]:
        """The answer, and what follows from it."""
        if finding := self.finding:
            return finding.seen, finding.why
        if any(each.could_be_chance for each in self.listed):
            rows = words.counted(self.rows, "row")
            return "Nothing has clearly shifted.", f"With {rows}, the differences could be chance."
        return "These rows are like the training data.", "Nothing differs by much."

    def table(self) -> Table:
        rows = [(each.name, each.judgement, each.size, *each.key_figure) for each in self.listed]
        note = (
            "The change is the share of rows that would have to move to match training. "
            f"Shifted means that it is at least {LARGE:.0%}, and more than chance explains. "
            "Dates move on by nature, and are not judged."
        )
        headings: list[FieldHeading] = ["Column", "Finding", ("Change", words.percent), "Figure"]
        headings += [NumericHeading("Before"), NumericHeading("Now")]
        return table_of("Changes since training", headings, rows, note)

    def chart(self, change: Change) -> Profile:
        before = "Validation" if change is self.chances else "Training"
        bars = [Bars(before, change.old_shares, GREY), Bars("Now", change.new_shares, COLOURS[0])]
        return Profile(
            change.name,
            f"{words.counted(self.rows, 'new row')}, against the model's {before.lower()}. "
            "Counts are of the new rows.",
            change.bins,
            (change.new_shares * self.rows).round().astype(int),
            [Panel("Share of the rows", bars)],
        )


def _notability(change: Change) -> tuple[bool, float]:
    return not change.has_shifted, -np.nan_to_num(change.size, nan=-1)
