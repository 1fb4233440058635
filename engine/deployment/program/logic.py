"""Translates a formula's tree into nodes. Each entry mirrors one of the steps' functions."""

from collections.abc import Callable
from functools import reduce

from engine.deployment.program.cells import by_spelling
from engine.deployment.program.nodes import Node, call, choose, floor, holds, look_up, otherwise
from engine.deployment.program.values import TypedNode

_LAST_DIGIT = 5e-16


def lead(left: Node, right: Node) -> Node:
    """Return how far the first is above the second, or 0 where only rounding parts them."""
    difference = left - right
    return choose(call("abs", difference) <= call("abs", left) * _LAST_DIGIT, 0, difference)


def _order(left: TypedNode, right: TypedNode) -> Node:
    if "date" in (left.type, right.type):
        if any(side.is_constant and (side.days % 1).value == 0 for side in (left, right)):
            return floor(left.days) - floor(right.days)
        return lead(left.days, right.days)
    if left.type == right.type == "text":
        return call("before", right.key, left.key) - call("before", left.key, right.key)
    return lead(left.number, right.number)


def comparison(test: Callable[[Node, float], Node]) -> Callable[[TypedNode, TypedNode], TypedNode]:
    return lambda left, right: TypedNode("truth", test(_order(left, right), 0))


def equal(left: TypedNode, right: TypedNode) -> TypedNode:
    if left.is_nothing or right.is_nothing:
        return TypedNode("truth", left.blank * right.blank)
    if left.type == right.type == "text":
        if left.is_constant or right.is_constant:
            return one_of(right, left) if left.is_constant else one_of(left, right)
        same = call("same", left.key, right.key)
    else:
        same = call("=", _order(left, right), 0)
    if "text" not in (left.type, right.type):
        return TypedNode("truth", same)
    return TypedNode("truth", choose(call("max", left.blank, right.blank), None, holds(same)))


def one_of(value: TypedNode, *options: TypedNode) -> TypedNode:
    are_names = all(each.is_constant and each.type == "text" for each in options)
    are_numbers = are_names and any(each.number.value is not None for each in options)
    if not are_names or (value.type != "text" and (value.type != "number" or are_numbers)):
        return any_of(*(equal(value, option) for option in options))
    table = by_spelling((str(each.node.value or ""), 1.0) for each in options)
    return TypedNode("truth", look_up(value.key, {"": None} | table, 0))


def negation(value: TypedNode) -> TypedNode:
    return TypedNode("truth", 1 - value.truth)


def _combined(operation: str, values: tuple[TypedNode, ...]) -> TypedNode:
    """Combine truths by min or max, with a blank as halfway between FALSE and TRUE."""
    halves = (otherwise(value.truth, 0.5) for value in values)
    result = reduce(lambda first, second: call(operation, first, second), halves)
    return TypedNode("truth", choose(call("=", result, 0.5), None, result))


def all_of(*values: TypedNode) -> TypedNode:
    return _combined("min", values)


def any_of(*values: TypedNode) -> TypedNode:
    return _combined("max", values)


def choice(condition: TypedNode, *options: TypedNode) -> TypedNode:
    types = {each.type for each in options if not each.is_nothing}
    if "text" in types or not types or ("date" in types and len(types) > 1):
        texts = [*(each.text for each in options), None]
        return TypedNode("text", choose(condition.truth, texts[0], texts[1]))
    numbers = [*(each.number for each in options), None]
    kind = types.pop() if len(types) == 1 else "number"
    return TypedNode(kind, choose(condition.truth, numbers[0], numbers[1]))


def blank_test(value: TypedNode) -> TypedNode:
    return TypedNode("truth", value.blank)


def if_blank(value: TypedNode, fallback: TypedNode) -> TypedNode:
    return choice(blank_test(value), fallback, value)
