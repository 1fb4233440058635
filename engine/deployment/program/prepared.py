"""The columns that a classifier takes, as the Preprocessor makes them, in users' units."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.deployment.program.inputs import Program, RawInput, day_text
from engine.deployment.program.nodes import (
    Node,
    call,
    choose,
    is_blank,
    look_up,
    named,
    node_of,
    otherwise,
)
from engine.model.fills import FARTHEST_FILL, Fill
from engine.model.preprocessor import FARTHEST, MISSING, MatrixFormat

_DIGITS = 14  # A spreadsheet compares no more.


class SplitPoint(NamedTuple):
    """Where a tree parts the values of a column."""

    tested: Node
    value: float
    goes_up: bool  # Whether this very value takes the upper branch.


@dataclass(frozen=True, eq=False)
class PreparedColumn:
    """The classifier takes (value - centre) / scale, in single precision. It is never blank."""

    name: str
    value: Node
    centre: float = 0.0
    scale: float = 1.0
    level: str | None = None  # Where the value is 1 or 0, the level it stands for; "" for a blank.
    is_day: bool = False
    unfilled: Node | None = None  # A number before its blank is filled with the centre.

    @property
    def standardised(self) -> Node:
        return (self.value - self.centre) / self.scale

    def borders(self, thresholds: Array) -> list[SplitPoint]:
        """Values of up to 14 digits take just the branch that they take in Foldwise."""
        if self.level is not None or np.isinf(self.scale):
            return [SplitPoint(self.value, float(each), False) for each in thresholds]
        above = np.nextafter(thresholds, np.float32(np.inf))
        halfway = (thresholds.astype(float) + above) / 2  # Single precision rounds up from here.
        values = np.array([float(f"{x:.{_DIGITS}g}") for x in self.centre + halfway * self.scale])
        goes_up = ((values - self.centre) / self.scale).astype(np.float32) > thresholds
        tested = map(self._tested, values.tolist(), thresholds.tolist())
        return list(map(SplitPoint, tested, values.tolist(), goes_up.tolist()))

    def _tested(self, border: float, threshold: float) -> Node:
        """The centre has more digits, so at a border beside it a blank is sent clear."""
        if self.unfilled is None or not math.isclose(border, self.centre, rel_tol=1e-12):
            return self.value
        return otherwise(
            self.unfilled, self.centre + (self.scale if threshold < 0 else -self.scale)
        )

    def branch_text(self, border: SplitPoint, is_upper: bool) -> str:
        name = words.quoted(self.name)
        if self.level is not None:
            verb = "is" if is_upper else "is not"
            return f"{name} {verb} {level_text(self.level)}"
        if self.is_day:
            last = np.ceil(border.value) - 1 if border.goes_up else border.value
            relation = "after" if is_upper else "no later than"
            return f"{name} is {relation} {day_text(last)}"
        # Without the digits that only single precision put there.
        shown = round(border.value, 4 - int(np.floor(np.log10(self.scale)))) + 0.0
        goes_up = border.goes_up if shown == border.value else shown > border.value
        tests = ("is below", "is at least") if goes_up else ("is at most", "is above")
        return f"{name} {tests[is_upper]} {words.number(shown)}"


@dataclass(frozen=True, eq=False)
class RankedCategory(PreparedColumn):
    """A category for trees. Its value is its level's place among the sorted `ranks`."""

    ranks: Array = field(kw_only=True)
    places: dict[str, int] = field(kw_only=True)
    other: int = field(kw_only=True)
    text: Node = field(kw_only=True)

    @property
    def standardised(self) -> Node:
        ranks = {level: float(self.ranks[place]) for level, place in self.places.items()}
        return look_up(self.text, ranks, float(self.ranks[self.other]))

    def borders(self, thresholds: Array) -> list[SplitPoint]:
        first_above = np.searchsorted(self.ranks, thresholds, "right")
        return [SplitPoint(self.value, float(place), True) for place in first_above]

    def branch_text(self, border: SplitPoint, is_upper: bool) -> str:
        named_side = self.other < border.value  # The one that no unknown value takes.
        places = self.places.items()
        levels = [level_text(name) for name, at in places if (at >= border.value) == named_side]
        verb = "is" if is_upper == named_side else "is not"
        return f"{words.quoted(self.name)} {verb} {' or '.join(levels)}"


def level_text(level: str) -> str:
    return words.quoted(level) if level else "blank"


class PreparedColumns:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._preprocessor = program.shared.model.encoding.preprocessor

    def of_form(self, form: MatrixFormat) -> list[PreparedColumn]:
        categories = self._indicators if form == "scaled" else self._ranked
        return [*self._numbers, *categories] or [PreparedColumn("", node_of(0))]

    @cached_property
    def _numbers(self) -> list[PreparedColumn]:
        """The columns of numbers, and after them the flags for their blanks."""
        preprocessor = self._preprocessor
        raw = [self._program.raw[position] for position in preprocessor.numbers]
        bounds = dict(zip(preprocessor.bounded.tolist(), preprocessor.bounds.tolist(), strict=True))
        scaling = zip(raw, preprocessor.centres.tolist(), preprocessor.scales.tolist(), strict=True)
        numbers = [
            _number(each, centre, scale, bounds.get(place, [-np.inf, np.inf]))
            for place, (each, centre, scale) in enumerate(scaling)
        ]
        at_mean = tuple(numbers)
        for fill in preprocessor.fills:
            numbers[fill.number] = self._filled(fill, at_mean)
        flagged = [raw[place] for place in preprocessor.flagged]
        return numbers + [
            PreparedColumn(each.name, is_blank(each.node), level="") for each in flagged
        ]

    def _filled(self, fill: Fill, at_mean: Sequence[PreparedColumn]) -> PreparedColumn:
        """Return a number whose blank is estimated from the others, as `Fill.estimate` does it."""
        own = at_mean[fill.number]
        assert own.unfilled is not None
        terms = [at_mean[number].standardised for number in fill.numbers]
        terms += map(self._is_in_slot, fill.categories.tolist(), fill.slots.tolist())
        weights = [*fill.number_weights.tolist(), *fill.slot_weights.tolist()]
        total = call("sum", fill.intercept, *map(operator.mul, terms, weights))
        held = call("min", call("max", total, -FARTHEST_FILL), FARTHEST_FILL)
        estimate = named(f"{own.name}, estimated for a blank", held * own.scale + own.centre)
        value = choose(is_blank(own.unfilled), estimate, own.value)
        return replace(own, value=named(f"{own.name}, or its estimate", value), unfilled=None)

    def _is_in_slot(self, category: int, slot: int) -> Node:
        raw = self._program.raw[self._preprocessor.categories[category]]
        levels = {own: level for level, own in self._program.slots(category).items()}
        return call("same", otherwise(raw.node, ""), levels[slot]) if slot in levels else node_of(0)

    @cached_property
    def _indicators(self) -> list[PreparedColumn]:
        columns = []
        for index, position in enumerate(self._preprocessor.categories):
            raw = self._program.raw[position]
            levels = {slot: level for level, slot in self._program.slots(index).items()}
            shares = self._preprocessor.blank_row(index)
            lacks = self._is_in_slot(index, self._preprocessor.slots[index][MISSING])
            for slot in range(1, len(self._preprocessor.ranks[index])):
                is_level = self._is_in_slot(index, slot)
                if shares is not None:
                    is_level = choose(lacks, float(shares[slot - 1]), is_level)
                columns.append(PreparedColumn(raw.name, is_level, level=levels.get(slot, "")))
        return columns

    @cached_property
    def _ranked(self) -> list[PreparedColumn]:
        columns: list[PreparedColumn] = []
        for index, position in enumerate(self._preprocessor.categories):
            raw = self._program.raw[position]
            of_slots = self._preprocessor.ranks[index].astype(np.float32)
            ranks, of_slot = np.unique(of_slots, return_inverse=True)
            places = {name: int(of_slot[slot]) for name, slot in self._program.slots(index).items()}
            other = int(of_slot[0])
            place = named(f"{raw.name}, in the trees' order", look_up(raw.node, places, other))
            columns.append(
                RankedCategory(
                    raw.name, place, ranks=ranks, places=places, other=other, text=raw.node
                )
            )
        return columns


def _number(raw: RawInput, centre: float, scale: float, bounds: list[float]) -> PreparedColumn:
    if np.isinf(scale):
        return PreparedColumn(raw.name, node_of(0), 0.0, scale)
    low = max(bounds[0], centre - FARTHEST * scale)
    high = min(bounds[1], centre + FARTHEST * scale)
    value = call("min", call("max", otherwise(raw.node, centre), low), high)
    value = named(f"{raw.name}, as the model takes it", value)
    return PreparedColumn(raw.name, value, centre, scale, is_day=raw.is_day, unfilled=raw.node)
