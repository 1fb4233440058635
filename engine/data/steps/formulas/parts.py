"""A part of a formula while it is being settled, and how it is made to have the type needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.checks.finding import Severity
from engine.data.dataset import Notation
from engine.data.names import label_key
from engine.data.reading.cells import dates
from engine.data.reading.cells.number_cells import HOURS, NumberCells
from engine.data.reading.cells.numbers import clear_mark
from engine.data.reading.cells.raw_column import has_own_labels
from engine.data.steps.formulas import cells
from engine.data.steps.formulas.differences import FormulaReading, Topic
from engine.data.steps.formulas.evaluation import Evaluator
from engine.data.steps.formulas.tree import Call, Expression, LiteralValue, references
from engine.data.steps.formulas.values import FormulaValue, ValueType
from engine.data.texts import read_cells

# What a number counts. A percentage is held in "points", as 30 for 30%. It is a "fraction" once it
# is 0.3, and a "product" while that has only been multiplied. A "time" is in days.
Scale = Literal["", "points", "fraction", "product", "time"]
_MOST_SAMPLED = 20_000
_FIRST_PACKED = 19_000_101


@dataclass(frozen=True, eq=False)
class Part:
    tree: Expression  # With every conversion spelled out.
    value: FormulaValue
    scale: Scale = ""

    @property
    def type(self) -> ValueType:
        return self.value.type

    @property
    def is_words(self) -> bool:
        """Whether it is text, and not the "" that stands for a blank of any type."""
        return self.type == "text" and not self.value.is_nothing

    @cached_property
    def size(self) -> float:
        """The largest of its numbers, without its sign."""
        return float(np.fmax.reduce(np.abs(self.value.numbers()), initial=0))

    def is_number(self, number: float) -> bool:
        return self.tree == LiteralValue(number)

    @cached_property
    def sample(self) -> pa.Array:
        """Its different texts but those for no value. Of very many, an even spread."""
        texts = self.value.words()
        present = np.flatnonzero(np.bincount(texts.codes[texts.codes >= 0]))
        some = texts.distinct.take(present[:: 1 + len(present) // _MOST_SAMPLED])
        return pc.utf8_trim_whitespace(some.filter(pa.array(~cells.are_missing(some))))

    @cached_property
    def are_times(self) -> Array:
        return ~np.isnan(cells.times(self.sample))

    @cached_property
    def are_dates(self) -> Array:
        return dates.look_like_dates(self.sample)

    @cached_property
    def number_cells(self) -> NumberCells:
        return NumberCells.of(self.sample)

    @cached_property
    def range_forms(self) -> list[str]:
        return cells.range_forms(self.sample)

    @cached_property
    def holds_codes(self) -> bool:
        """Whether it is a column of numbers whose cells say more than their values, as 007 does."""
        column = self.value.column
        return self.type == "number" and column is not None and has_own_labels(column)

    @property
    def holds_times(self) -> bool:
        column = self.value.column
        if self.type == "number":
            return column is not None and column.notation.unit == HOURS and _most(self.are_times)
        return self.is_words and _most(self.are_times)

    @property
    def holds_dates(self) -> bool:
        return self.type == "date" or (self.is_words and _most(self.are_dates))

    @property
    def is_all_measures(self) -> bool:
        """Whether each of its texts is a number, a range, a time or a date."""
        are_numbers = ~np.isnan(np.fmin(*map(self.number_cells.values, ".,")))
        are_ranges = np.array(self.range_forms, str) != ""
        kinds = (are_numbers | are_ranges, self.are_times, self.are_dates)
        return len(self.sample) > 0 and any(each.all() for each in kinds)

    @property
    def holds_packed_dates(self) -> bool:
        """Whether its numbers are such as 20240131, apart from a code or two for no date."""
        if self.type != "number" or self.size < _FIRST_PACKED:
            return False
        numbers = np.unique(self.value.numbers()[~self.value.blank])
        are_dates = (numbers >= _FIRST_PACKED) & ~np.isnan(dates.days_from_numbers(numbers))
        return _most(are_dates) and int(np.count_nonzero(~are_dates)) <= 2 + len(numbers) // 20


def _most(flags: Array) -> bool:
    return 2 * int(np.count_nonzero(flags)) > len(flags)


class Converter:
    """Builds parts, and notes each reading that the user should know of."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.readings: dict[tuple[str, str], FormulaReading] = {}

    def note(self, topic: Topic, part: Part | None = None, detail: str = "") -> None:
        """Note a reading, once for all columns unless it was in doubt. A constant needs none."""
        columns: tuple[str, ...] = ()
        if part is not None:
            read = [
                part.value.context.dataset.column(each.column) for each in references(part.tree)
            ]
            if not read:
                return
            percentages = [each for each in read if part.scale and each.notation.unit == "%"]
            columns = ((percentages or read)[0].name,)
        reading = FormulaReading(topic, detail, columns=columns, severity=Severity.NOTE)
        if reading.is_doubtful:
            self.readings[topic, columns[0]] = replace(reading, severity=Severity.ADVICE)
        else:
            self.readings.setdefault((topic, ""), reading)

    def constant(self, value: float | str) -> Part:
        tree = LiteralValue(value)
        return Part(tree, self.evaluator.value(tree))

    def call(self, name: str, *given: Part | float | str, scale: Scale = "") -> Part:
        parts = [each if isinstance(each, Part) else self.constant(each) for each in given]
        value = self.evaluator.call(name, [part.value for part in parts])
        return Part(Call(name, tuple(part.tree for part in parts)), value, scale)

    def as_text(self, part: Part) -> Part:
        if part.type == "date" or part.value.labels or (part.holds_codes and part.scale):
            self.note("as-shown", part)
        return self.call("READ.CELL", part) if part.holds_codes else self.as_fraction(part)

    def as_fraction(self, part: Part) -> Part:
        if part.scale != "points":
            return part
        self.note("fraction", part)
        return self.call("%", part, scale="fraction")

    def as_measure(self, part: Part, function: str = "READ.NUMBER") -> Part:
        """Return times and texts as the numbers or dates that they stand for."""
        if part.holds_times:
            return self.call("READ.TIME", part, scale="time")
        if part.is_words and part.holds_dates and not part.value.labels:
            return self.as_date(part)
        return self.as_number(part, function)

    def as_number(self, part: Part, function: str = "READ.NUMBER") -> Part:
        """Read text by this conversion. READ.RANGE is used only where there are ranges."""
        column = part.value.column
        has_cells = part.is_words or (column is not None and column.written is not None)
        may_be_ranges = function == "READ.RANGE" and has_cells and not part.value.labels
        forms = sorted(set(part.range_forms) - {""}) if may_be_ranges else []
        if not part.is_words and not forms:
            return part
        if function == "READ.RANGE" and not forms:
            function = "READ.NUMBER"
        self.note("codes" if part.value.labels else "ranges" if forms else "numbers", part)
        mark, unit = self.number_notation(part)
        return self.call(function, part, mark, unit, *forms, scale="points" if unit == "%" else "")

    def number_notation(self, part: Part) -> tuple[str, str]:
        """Return the decimal mark and the unit of its cells."""
        column, dataset = part.value.column, part.value.context.dataset
        if column is not None and part.type == "number":
            mark = column.notation.decimal if part.holds_codes else None
            return mark or ".", column.notation.unit
        if part.value.labels or not len(part.sample):
            return ".", ""
        plain = part.sample.filter(pa.array([not form for form in part.range_forms], pa.bool_()))
        read = read_cells("", plain, "number", dataset).notation if len(plain) else Notation()
        of_file = None if column is None else dataset.used.decimal
        known = dataset.asked.decimal or clear_mark(part.number_cells, np.ones(len(part.sample)))
        mark = known or of_file or read.decimal or "."
        if not known and not of_file and part.number_cells.two_ways.any() and _is_read(part):
            self.note("decimal-mark", part, "comma" if mark == "," else "point")
        return mark, "" if read.unit == HOURS and part.are_times.any() else read.unit

    def as_date(self, part: Part) -> Part:
        """Return dates. Any other number than a packed date counts days, as in a spreadsheet."""
        if part.holds_packed_dates:
            self.note("packed", part)
            return self.call("READ.DATE", part, "ymd")
        if not part.is_words:
            return part
        self.note("dates", part)
        return self.call("READ.DATE", part, self._date_order(part))

    def _date_order(self, part: Part) -> str:
        """Return the order that the texts prove, or else the one that the file's dates have."""
        dataset = part.value.context.dataset
        found = dates.DateCells.of(part.sample)
        if dataset.asked.day_first is not None:
            return dates.order_of(dataset.asked.day_first)
        if found.turnable.any() and (shown := dates.shown_order(found)):
            return shown
        others = {each.notation.day_first for each in dataset.columns if each.kind == "date"}
        others.discard(None)
        order = dates.usual_order(found.mark, dataset.used.decimal or ".")
        if len(others) == 1:
            order = dates.order_of(bool(others.pop()))
        if found.turnable.any():
            self.note("date-order", part, dates.ORDER_NAMES[order])
        return order

    def with_codes(self, parts: Sequence[Part]) -> list[Part]:
        """Replace each typed label by its code, where a labelled column is among the parts."""
        codes = {label_key(label): code for part in parts for code, label in part.value.labels}
        keys = (
            label_key(p.value.word) if p.is_words and p.value.is_constant else "" for p in parts
        )
        return [
            self.constant(codes[key]) if key and key in codes else part
            for part, key in zip(parts, keys, strict=True)
        ]


def _is_read(part: Part) -> bool:
    """Return whether its text comes from the file's own, and not from numbers that we wrote."""
    dataset = part.value.context.dataset
    return any(dataset.column(each.column).is_coded for each in references(part.tree))
