"""Does to nodes what engine/data/steps/formulas/rounding.py does to arrays."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from engine.data.steps.formulas.rounding import GRID, LARGEST_ON_GRID, LAST_DIGIT, MOST_SLACK
from engine.data.steps.formulas.values import ValueType
from engine.deployment.program.nodes import Node, call, choose, floor
from engine.deployment.program.values import TypedNode


def slack(size: Node) -> Node:
    return call("min", call("abs", size) * LAST_DIGIT, MOST_SLACK)


def lead(left: Node, right: Node) -> Node:
    """Return how far the first is above the second, or 0 where only rounding parts them."""
    difference = left - right
    return choose(call("abs", difference) <= slack(left), 0, difference)


def whole(number: Node) -> Node:
    return floor(number + slack(number))


def truncated(number: Node) -> Node:
    return choose(number < 0, 0 - whole(0 - number), whole(number))


@dataclass(frozen=True, eq=False)
class Sum(TypedNode):
    """A sum that keeps its terms, so that a long one is tidied once and stays short to write."""

    terms: tuple[Node, ...] = ()


def summed(kind: ValueType, terms: Sequence[Node]) -> Sum:
    total = reduce(operator.add, terms)
    size = reduce(lambda one, other: call("max", one, other), (call("abs", each) for each in terms))
    bounded = call("max", call("min", total, LARGEST_ON_GRID), -LARGEST_ON_GRID)
    nearest = floor(bounded * GRID + 0.5) / GRID
    node = choose(call("abs", total - nearest) <= slack(size), nearest, total)
    return Sum(kind, node, terms=tuple(terms))


def terms_of(value: TypedNode, node: Node) -> tuple[Node, ...]:
    """Return the terms that add up to this reading of the value."""
    return value.terms if isinstance(value, Sum) and node is value.node else (node,)
