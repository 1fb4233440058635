"""Works a formula out on the training table, and settles all that takes more than one row to know.

That is a decimal mark, the order of a date's parts, or whether numbers are codes. The result is a
formula with each conversion spelled out, which gives a row the same answer in any company.
"""

from collections.abc import Mapping, Sequence

from engine.data.dataset import Kind
from engine.data.steps.formulas import logic, scales
from engine.data.steps.formulas.evaluation import Evaluator
from engine.data.steps.formulas.functions import FUNCTIONS, require_known
from engine.data.steps.formulas.parts import Converter, Part
from engine.data.steps.formulas.tree import Call, Expression, FormulaError, Reference
from engine.data.steps.formulas.values import ArgumentError

ORDERINGS = ("<", "<=", ">", ">=")
EQUALITIES = ("=", "<>", "ONEOF")
# The functions whose result counts what their arguments count.
_SAME_SCALE = ("+", "-", "MIN", "MAX", "SUM", "AVERAGE", "ABS", "NEGATE", "VALUE")
_MOST_DAYS_ADDED = 10_000


class Settler(Converter):
    """Settles formulas. `kinds` are those that the user chose, by column."""

    def __init__(self, evaluator: Evaluator, kinds: Mapping[str, Kind]) -> None:
        super().__init__(evaluator)
        self._kinds = kinds

    def settle(self, tree: Expression) -> Part:
        part = self._part(tree)
        if part.scale == "time":
            self.note("time", part)
        if part.scale == "points" and isinstance(tree, Call):
            self.note("percent-output", part)
        return part

    def measure(self, name: str) -> Part:
        """Read a column as the numbers that it shows, or as its ranges."""
        part = self._part(Reference(name))
        if part.is_words and part.holds_times:
            return self._in_hours(part)
        read = self.as_number(part, "READ.RANGE")
        # A model may be given a column of numbers as the categories that it learned from.
        return self.call("READ.NUMBER", part, *self.number_notation(part)) if read is part else read

    def _part(self, node: Expression) -> Part:
        try:
            if isinstance(node, Reference):
                return self._column(node)
            if not isinstance(node, Call):
                return Part(node, self.evaluator.value(node))
            require_known(node)
            return self._call(node.function, [self._part(each) for each in node.arguments])
        except ArgumentError as error:
            raise FormulaError(str(error), node.start) from None

    def _column(self, node: Reference) -> Part:
        value = self.evaluator.value(node)
        column = value.column
        assert column is not None
        is_percent = column.kind == "number" and column.notation.unit == "%"
        part = Part(node, value, "points" if is_percent else "")
        chosen = self._kinds.get(column.name, column.kind)
        if chosen == column.kind or (column.is_coded and chosen in ("category", "text")):
            return part
        if column.kind == "date":
            part = self.call("READ.CELL", part)
        if chosen == "number":
            return self._in_hours(part) if part.holds_times else self.as_number(part)
        if chosen == "date":
            return self.as_date(part) if part.is_words else self.call("READ.DATE", part, "ymd")
        return self.call("READ.CELL" if part.holds_codes else "READ.TEXT", part)

    def _in_hours(self, part: Part) -> Part:
        return self.call("*", self.call("READ.TIME", part), 24.0)

    def _call(self, name: str, parts: list[Part]) -> Part:
        if name in ORDERINGS or name in EQUALITIES:
            return self._compare(name, parts)
        if name == "IF":
            if len(parts) == 2:
                self.note("no-otherwise")
            return self._choose(name, parts[:1], parts[1:])
        if name == "IFBLANK":
            return self._choose(name, [], parts)
        if name == "&":
            return self.call(name, *map(self.as_text, parts))
        if name in _SAME_SCALE:
            return self._combine(name, [], parts)
        if name in FUNCTIONS and FUNCTIONS[name].parameters[0] == "fewest":
            return self._combine(name, [self.as_number(parts[0])], parts[1:])
        if name in FUNCTIONS:
            types = FUNCTIONS[name].types(len(parts))
            parts = list(map(self._as_type, parts, types))
            is_scaled = set(types) == {"number"} and name != "DATE"
            scale = "time" if name == "TIME" else scales.scale_of(parts) if is_scaled else ""
            return self.call(name, *parts, scale=scale)
        return self._operate(name, list(map(self._as_plain_measure, parts)))

    def _operate(self, sign: str, parts: list[Part]) -> Part:
        if sign in ("*", "/"):
            return scales.multiplied(self, sign, *parts)
        if sign == "%" and parts[0].scale == "points":
            return scales.multiplied(self, "/", parts[0], self.constant(100.0))
        scale = "fraction" if sign == "%" else scales.scale_of(parts)
        return self.call(sign, *map(self.as_fraction, parts), scale=scale)

    def _as_plain_measure(self, part: Part) -> Part:
        part = self.as_measure(part)
        if part.scale == "time":
            self.note("time", part)
        return part

    def _as_type(self, part: Part, wanted: str) -> Part:
        match wanted:
            case "text":
                return self.as_text(part)
            case "number":
                return self.as_fraction(self._as_plain_measure(part))
            case "date":
                return self.as_measure(part) if part.holds_times else self.as_date(part)
        return part

    def _combine(self, name: str, first: list[Part], parts: list[Part]) -> Part:
        if name in ("+", "-") and _shift_packed_dates(name, *parts):
            parts = list(map(self.as_date, parts))
        parts = [self.as_measure(part) for part in self.with_codes(parts)]
        if any(part.type == "date" for part in parts):
            parts = [self.as_fraction(self.as_date(part)) for part in parts]
            return self.call(name, *first, *parts)
        parts, scale = scales.on_one_scale(self, parts)
        return self.call(name, *first, *parts, scale=scale)

    def _choose(self, name: str, condition: list[Part], options: list[Part]) -> Part:
        """Beside a number, a label is its code and a time is a time. Beside words, all is text."""
        are_measures = [part.value.labels or part.holds_times for part in options if part.is_words]
        if any(part.type == "number" for part in options) and all(are_measures):
            options = list(map(self.as_measure, options))
        if any(part.is_words for part in options):
            texts = (part if part.is_words else self.as_text(part) for part in options)
            return self.call(name, *condition, *texts)
        if any(part.type == "date" for part in options):
            return self.call(name, *condition, *map(self.as_date, options))
        options, scale = scales.on_one_scale(self, options)
        return self.call(name, *condition, *options, scale=scale)

    def _compare(self, name: str, parts: list[Part]) -> Part:
        given = [part for part in parts if not part.value.is_nothing]
        if name == "ONEOF" and (names := self._as_names(*parts)):
            parts = names
        elif len(given) < 2:
            pass
        elif any(part.type == "date" for part in given):
            parts = self._as_dates(parts)
        elif not all(part.is_words for part in given) or _are_measures(name, given):
            function = "READ.RANGE" if name in ORDERINGS else "READ.EITHER"
            parts = [self.as_measure(part, function) for part in self.with_codes(parts)]
            if any(part.type == "date" for part in parts):
                parts = self._as_dates(parts)
            else:
                parts, _ = scales.on_one_scale(self, parts, is_comparison=True)
        elif name in ORDERINGS:
            self.note("alphabetical", max(given, key=lambda part: not part.value.is_constant))
        if name in EQUALITIES and parts[0].type == "text":
            for other in parts[1:]:
                if other.type == "text" and logic.match_loosely(parts[0].value, other.value):
                    self.note("loose", other if parts[0].value.is_constant else parts[0])
        return self.call(name, *parts)

    def _as_names(self, value: Part, *options: Part) -> list[Part] | None:
        """Return ONEOF's arguments as text, if the value is to be looked for by its name.

        So it is with numbers that are classes, among which 1.1 and 1.10 are two.
        """
        if not all(each.value.is_constant for each in options):
            return None
        typed = [each.value.word for each in options if each.type == "text"]
        are_all_typed = len(typed) == len(options)
        if value.type == "number" and are_all_typed:
            text = self.call("READ.CELL" if value.holds_codes else "READ.TEXT", value)
            names = {"", *text.value.texts().distinct.to_pylist()}
            return [text, *options] if set(typed) <= names else None
        if value.type == "text" and (are_all_typed or (any(typed) and not value.value.labels)):
            texts = (
                each if each.type == "text" else self.call("READ.TEXT", each) for each in options
            )
            return [value, *texts]
        return None

    def _as_dates(self, parts: list[Part]) -> list[Part]:
        parts = list(map(self.as_date, parts))
        has_times = any((part.value.days() % 1 > 0).any() for part in parts)
        if has_times and any(logic.is_whole_day(part.value) for part in parts):
            self.note("whole-day")
        return parts


def _are_measures(name: str, parts: Sequence[Part]) -> bool:
    """Return whether texts are compared by what they stand for, and not letter by letter."""
    if name not in ORDERINGS:
        return all(part.holds_times and part.are_times.all() for part in parts)
    return any(part.value.labels for part in parts) or all(part.is_all_measures for part in parts)


def _shift_packed_dates(sign: str, left: Part, right: Part) -> bool:
    """Return whether this takes one packed date from another, or moves one by some days."""

    def is_days(part: Part) -> bool:
        is_plain = part.value.is_constant or part.value.column is not None
        return is_plain and part.type == "number" and part.size < _MOST_DAYS_ADDED

    if left.holds_packed_dates:
        return is_days(right) or (sign == "-" and right.holds_packed_dates)
    return sign == "+" and right.holds_packed_dates and is_days(left)
