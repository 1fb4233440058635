"""A node with a type, and how one type becomes another, as in the formulas of steps."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from engine.common import words
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Kind, Notation
from engine.data.steps.formulas.values import ValueType
from engine.deployment.program import cells
from engine.deployment.program.nodes import Node, call, choose, floor, is_blank, look_up, otherwise

_ANSWERS = cells.by_spelling((cells.ANSWERS | {"1": 1.0, "0": 0.0}).items())


@dataclass(frozen=True, eq=False)
class TypedNode:
    type: ValueType
    node: Node
    notation: Notation = field(default_factory=Notation)  # If it is a column.
    written: Node | None = None  # Of a column of numbers or dates: a cell that is words.
    code: Node | None = None  # Of a column of numbers: a cell that says more, as 007 does.
    cell: Node | None = None  # Of a column of numbers: the cell's text, whatever it says.

    @property
    def is_constant(self) -> bool:
        return self.node.is_constant

    @property
    def is_nothing(self) -> bool:
        return self.type == "text" and self.is_constant and not self.node.value

    @cached_property
    def blank(self) -> Node:
        if self.type == "text":
            return call("same", otherwise(self.node, ""), "")
        return is_blank(self.node)

    @cached_property
    def key(self) -> Node:
        return cells.key_of(self.text)

    @cached_property
    def text(self) -> Node:
        if self.type == "text":
            return self.node
        if self.type == "truth":
            return choose(self.node, "True", "False")
        if self.type == "date":
            return _date_text(self.node)
        spelled = call("spell", self.node)
        labels = {words.number(code): label for code, label in self.notation.labels}
        text = look_up(spelled, labels, spelled)
        return text if self.code is None else otherwise(self.code, text)

    @cached_property
    def number(self) -> Node:
        if self.type != "text":
            return self.node
        codes = {cells.plain_key(label): code for code, label in self.notation.labels}
        read = cells.read_number(self.node, self.notation)
        return look_up(self.key, codes, otherwise(read, self.truth))

    @cached_property
    def days(self) -> Node:
        if self.type == "date":
            return self.node
        if self.type == "text":
            return cells.read_date(self.node, self.notation)
        return self.node - SPREADSHEET_DAY_OF_1970

    @cached_property
    def truth(self) -> Node:
        if self.type == "text":
            return look_up(self.key, _ANSWERS, None)
        return self.node if self.type == "truth" else 1 - call("=", self.node, 0)

    def as_kind(self, kind: Kind) -> "TypedNode":
        if kind == "number":
            return replace(self, type="number", node=self.number)
        if kind == "date":
            return replace(self, type="date", node=self.days)
        if kind == "text" and self.cell is not None:
            return TypedNode("text", cells.read_text(self.cell), self.notation)
        text = self.text if self.written is None else otherwise(self.text, self.written)
        return TypedNode("text", text, self.notation)


def _date_text(days: Node) -> Node:
    def two(number: Node) -> Node:
        return call("middle", call("spell", number + 100), 2, 2)

    year = call("spell", call("year", days))
    date = call("join", year, "-", two(call("month", days)), "-", two(call("day", days)))
    seconds = floor((days % 1) * 86400 + 0.5)
    hour = two(floor(seconds / 3600))
    minute = two(floor(seconds / 60) % 60)
    clock = call("join", " ", hour, ":", minute, ":", two(seconds % 60))
    return call("join", date, choose(seconds > 0, clock, ""))
