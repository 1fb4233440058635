"""A program is a graph of nodes, with no cycles. Each is an operation on the results of others.

The SQL, the workbook and the page each write the same operations, whose meanings are here. None is
a blank, and TRUE is 1. An operation on a blank, or with no answer, gives a blank.
"""

import datetime
import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.common import words

Plain = float | str | None
_EPOCH = datetime.datetime(1970, 1, 1)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MOST_JOINED = 10
_MAY_FAIL = {"power", "sqrt", "exp", "ln", "log10", "find", "read number", "read date"}
_MAY_FAIL |= {"year", "month", "day", "first day"}


def _moment(days: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(days=math.floor(days))


def _days(moment: datetime.datetime) -> float:
    return (moment - _EPOCH) / datetime.timedelta(days=1)


def _first_day(months: float) -> float:
    """Return the first day of the month that is so many after January 1970."""
    years, month = divmod(int(months), 12)
    return _days(datetime.datetime(1970 + years, month + 1, 1))


def _read_date(text: str) -> float | None:
    if not _DATE.match(text):
        return None
    return _days(datetime.datetime.fromisoformat(text[:19]).replace(tzinfo=None))


def _ramp(value: float, start: float, middle: float, end: float) -> float:
    if value <= start:
        return 0.0
    if value < middle:
        return (value - start) ** 2 / ((middle - start) * (end - start))
    if value < end:
        return 1 - (end - value) ** 2 / ((end - middle) * (end - start))
    return 1.0


def _dot(*values: float) -> float:
    half = len(values) // 2
    return sum(map(operator.mul, values[:half], values[half:]))


_OPERATIONS: dict[str, Callable[..., Plain]] = {
    "named": lambda value: value,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "power": math.pow,
    "abs": abs,
    "floor": math.floor,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log10": math.log10,
    "min": min,
    "max": max,
    "sum": lambda *values: sum(values),
    "dot": _dot,
    "ramp": _ramp,
    # These four take so narrow a range that SQL can do them by arithmetic alone.
    "decay": lambda drop: math.exp(-drop),
    "ln share": math.log,
    "sine": lambda turn: math.sin(2 * math.pi * turn),
    "cosine": lambda turn: math.cos(2 * math.pi * turn),
    "same": operator.eq,
    "before": operator.lt,
    "join": lambda *texts: "".join(texts),
    "middle": lambda text, start, count: text[int(start) - 1 : int(start) - 1 + int(count)],
    "length": len,
    "has digit": lambda text: bool(re.search("[0-9]", text)),
    "upper": str.upper,
    "lower": str.lower,
    "strip": str.strip,
    "trim": lambda text: " ".join(text.split()),
    "replace": lambda text, old, new: text.replace(old, new) if old else text,
    "find": lambda part, text: text.find(part) + 1 or None,
    "spell": words.number,
    "read number": lambda text: float(text) if _NUMBER.fullmatch(text) else None,
    "read date": _read_date,
    "year": lambda days: _moment(days).year,
    "month": lambda days: _moment(days).month,
    "day": lambda days: _moment(days).day,
    "first day": _first_day,
}


def apply(operation: str, values: Sequence[Plain]) -> Plain:
    match operation, values:
        case "is blank", [value]:
            return float(value is None)
        case "otherwise", [value, fallback]:
            return fallback if value is None else value
        case "if", [condition, first, second]:
            if condition is None:
                return None
            return first if condition else second
    if None in values:
        return None
    try:
        result = _OPERATIONS[operation](*values)
    except (ArithmeticError, ValueError):
        return None
    if result is None or isinstance(result, str):
        return result
    return float(result) if math.isfinite(result) else None


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    operation: str
    arguments: tuple["Node", ...] = ()
    value: Plain = None  # Of a constant. For a cell, its column's name.
    table: Mapping[str, Plain] | None = None  # Of a look-up.
    label: str = ""  # For whoever reads the working.
    may_be_blank: bool = False

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"

    def __add__(self, other: "Operand") -> "Node":
        return call("+", self, other)

    def __sub__(self, other: "Operand") -> "Node":
        return call("-", self, other)

    def __rsub__(self, other: float) -> "Node":
        return call("-", other, self)

    def __mul__(self, other: "Operand") -> "Node":
        return call("*", self, other)

    def __truediv__(self, other: "Operand") -> "Node":
        return call("/", self, other)

    def __mod__(self, other: "Operand") -> "Node":
        return self - floor(self / other) * other

    def __lt__(self, other: "Operand") -> "Node":
        return call("<", self, other)

    def __le__(self, other: "Operand") -> "Node":
        return call("<=", self, other)

    def __gt__(self, other: "Operand") -> "Node":
        return call("<", other, self)

    def __ge__(self, other: "Operand") -> "Node":
        return call("<=", other, self)


Operand = Node | Plain


def node_of(value: Operand) -> Node:
    if isinstance(value, Node):
        return value
    if value is None or isinstance(value, str):
        return Node("constant", value=value, may_be_blank=value is None)
    return Node("constant", value=float(value))


def call(operation: str, *operands: Operand) -> Node:
    arguments = tuple(map(node_of, operands))
    if all(each.is_constant for each in arguments):
        return node_of(apply(operation, [each.value for each in arguments]))
    may_be_blank = may_fail(operation, arguments) or any(each.may_be_blank for each in arguments)
    return Node(operation, arguments, may_be_blank=may_be_blank)


def may_fail(operation: str, arguments: Sequence[Node]) -> bool:
    """Return whether it may have no answer, though none of its arguments is blank."""
    if operation == "/":
        return not (arguments[1].is_constant and arguments[1].value)
    return operation in _MAY_FAIL


def cell(part: str, column: str) -> Node:
    """Read a cell's "number" if it has one, its "words" if not, or its "text" either way."""
    return Node(f"cell {part}", value=column, may_be_blank=True)


def named(label: str, node: Node) -> Node:
    if node.is_constant or node.label:
        return node
    if node.table:
        return replace(node, label=label)
    return Node("named", (node,), label=label, may_be_blank=node.may_be_blank)


def sure(node: Node) -> Node:
    """Mark a node that cannot fail, though its operation could."""
    return replace(node, may_be_blank=False)


def floor(node: Operand) -> Node:
    return call("floor", node)


def is_blank(node: Node) -> Node:
    if not node.may_be_blank:
        return node_of(0)
    return sure(call("is blank", node))


def otherwise(node: Node, fallback: Operand) -> Node:
    if not node.may_be_blank:
        return node
    other = node_of(fallback)
    if node.is_constant:
        return other
    return Node("otherwise", (node, other), may_be_blank=other.may_be_blank)


def choose(condition: Node, first: Operand, second: Operand) -> Node:
    """Return one of two operands, or a blank where the condition is blank."""
    if condition.is_constant and condition.value is not None:
        return node_of(first if condition.value else second)
    return call("if", condition, first, second)


def holds(condition: Node) -> Node:
    return otherwise(condition, 0)


def joined(texts: Sequence[Node]) -> Node:
    """Join texts a few at a time, so that no formula need be long."""
    while len(texts) > _MOST_JOINED:
        starts = range(0, len(texts), _MOST_JOINED)
        texts = [call("join", *texts[start : start + _MOST_JOINED]) for start in starts]
    return call("join", *texts)


def look_up(text: Node, table: Mapping[str, Plain], default: Operand) -> Node:
    """A blank is looked up as ""."""
    other = node_of(default)
    if not table:
        return other
    if text.is_constant:
        key = str(text.value or "")
        return node_of(table[key]) if key in table else other
    may_be_blank = other.may_be_blank or None in table.values()
    return Node("look up", (otherwise(text, ""), other), table=table, may_be_blank=may_be_blank)


def in_order(roots: Sequence[Node], skipped: Container[Node] = ()) -> list[Node]:
    """Return all the nodes that these need, except the `skipped`, each after its arguments."""
    done: dict[Node, None] = {}
    waiting = [(root, False) for root in reversed(roots)]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            done[node] = None
        elif node not in done and node not in skipped:
            waiting.append((node, True))
            waiting += [(each, False) for each in reversed(node.arguments)]
    return list(done)


def uses(nodes: Iterable[Node]) -> Counter[Node]:
    return Counter(argument for node in nodes for argument in node.arguments)


def columns_read(roots: Sequence[Node]) -> set[str]:
    return {str(node.value) for node in in_order(roots) if node.operation.startswith("cell")}


def evaluate(nodes: Sequence[Node], case: Mapping[str, Plain]) -> dict[Node, Plain]:
    """`nodes` are in order, and `case` has each column's cell."""
    results: dict[Node, Plain] = {}
    for node in nodes:
        values = [results[each] for each in node.arguments]
        if node.is_constant:
            results[node] = node.value
        elif node.table is not None:
            results[node] = node.table.get(str(values[0]), values[1])
        elif node.operation.startswith("cell"):
            results[node] = _cell_part(node.operation, case.get(str(node.value)))
        else:
            results[node] = apply(node.operation, values)
    return results


def _cell_part(operation: str, value: Plain) -> Plain:
    if value is None or isinstance(value, str):
        return None if operation == "cell number" else value or None
    if operation == "cell text":
        return apply("spell", [value])
    return value if operation == "cell number" else None
