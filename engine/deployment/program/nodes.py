"""An operation on the results of others. A program is a graph of these, with no cycles."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.deployment.program.operations import Plain, apply

_MOST_JOINED = 10
_MAY_FAIL = {"power", "sqrt", "exp", "ln", "log10", "find", "read number", "read date"}
_MAY_FAIL |= {"year", "month", "day", "first day"}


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
    may_fail = operation in _MAY_FAIL or (operation == "/" and not _is_divisor(arguments[1]))
    may_be_blank = may_fail or any(each.may_be_blank for each in arguments)
    return Node(operation, arguments, may_be_blank=may_be_blank)


def _is_divisor(node: Node) -> bool:
    return node.is_constant and bool(node.value)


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
