"""Trees as CASE expressions, nested as little as they can be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.deployment.program.nodes import Node, call, node_of
from engine.deployment.program.prepared import PreparedColumn, SplitPoint
from engine.deployment.shared_model import UnsupportedModel
from engine.deployment.sql.expressions import SqlWriter, number_literal
from engine.model.predictors import Trees
from engine.model.terms import Rotations

MOST_QUESTIONS = 1_000_000
_MOST_CONSTANTS = 2000
_MOST_NESTING = 7
_TREES_AT_ONCE = 10


class _Branch(NamedTuple):
    text: str  # A number or, if it is nested at all, what goes between CASE and END.
    nesting: int = 0

    @property
    def whole(self) -> str:
        return f"CASE {self.text} END" if self.nesting else self.text


def tree_sums(trees: Trees, columns: Sequence[PreparedColumn], writer: SqlWriter) -> list[str]:
    """Return the sum of the trees' values for each class or, of two, only for the second."""
    varies, values = _pruned(trees)
    outputs = range(values.shape[1])[-1:] if values.shape[1] == 2 else range(values.shape[1])
    if (count := int(varies[:, outputs].sum())) > MOST_QUESTIONS:
        raise UnsupportedModel(
            f"its trees would take {count:,} questions, and a query may have {MOST_QUESTIONS:,}"
        )
    test = _split_conditions(trees, columns, writer)
    texts = [_tree_expressions(trees, varies[:, at], values[:, at], test, writer) for at in outputs]
    if trees.base is not None and len(trees.base) > 2:
        texts = [texts[0][start :: len(trees.base)] for start in range(len(trees.base))]
    return [writer.total(each, most=_TREES_AT_ONCE) for each in texts]


def _pruned(trees: Trees) -> tuple[Array, Array]:
    """Return, by node and class, whether the leaves below differ, and else their one value."""
    layers = [trees.roots[~trees.is_leaf[trees.roots]]]
    while len(layers[-1]):
        below = trees.children[layers[-1]].ravel()
        layers.append(below[~trees.is_leaf[below]])
    values = trees.values.copy()
    varies = np.zeros(values.shape, bool)
    for nodes in reversed(layers):
        lower, upper = trees.children[nodes].T
        varies[nodes] = varies[lower] | varies[upper] | (values[lower] != values[upper])
        values[nodes] = values[lower]
    return varies, values


def _split_conditions(
    trees: Trees, columns: Sequence[PreparedColumn], writer: SqlWriter
) -> Callable[[int, bool], str]:
    """Return what gives the condition on which a node's upper or lower branch is taken."""
    internal = np.flatnonzero(~trees.is_leaf)
    are_many = len(np.unique(trees.thresholds[internal])) > _MOST_CONSTANTS
    questions: dict[int, tuple[str, str]] = {}
    for feature in np.unique(trees.features[internal]).tolist():
        nodes = internal[trees.features[internal] == feature]
        thresholds, of_node = np.unique(trees.thresholds[nodes], return_inverse=True)
        borders = columns[feature].borders(thresholds)
        spelled = [_both_ways(each, writer, are_many) for each in borders]
        questions.update(zip(nodes.tolist(), (spelled[at] for at in of_node), strict=True))
    return lambda node, is_upper: questions[node][is_upper]


def _both_ways(border: SplitPoint, writer: SqlWriter, are_many: bool) -> tuple[str, str]:
    name = writer.define(border.tested)
    value = number_literal(border.value)
    if are_many:  # SQLite checks each constant against all earlier ones, but this is none to it.
        value = f"ifnull({value}, {name})"
    below, above = ("<", ">=") if border.goes_up else ("<=", ">")
    return f"{name} {below} {value}", f"{name} {above} {value}"


def _tree_expressions(
    trees: Trees, varies: Array, values: Array, test: Callable[[int, bool], str], writer: SqlWriter
) -> list[str]:
    """Only the simpler branch of a node is nested. The other goes on in the same CASE."""
    made: dict[int, _Branch] = {}

    def branch(node: int) -> _Branch:
        return made.pop(node) if node in made else _Branch(f"{values[node]:.7g}")

    nodes = np.flatnonzero(varies)[::-1]
    for node, children in zip(nodes.tolist(), trees.children[nodes].tolist(), strict=True):
        lower, upper = map(branch, children)
        is_upper = upper.nesting < lower.nesting
        nested, rest = (upper, lower) if is_upper else (lower, upper)
        if nested.nesting >= _MOST_NESTING:
            nested = _Branch(writer.layers.define(nested.whole))
        ending = rest.text if rest.nesting else f"ELSE {rest.text}"
        text = f"WHEN {test(node, is_upper)} THEN {nested.whole} {ending}"
        made[node] = _Branch(text, max(rest.nesting, nested.nesting + 1))
    return [branch(root).whole for root in trees.roots.tolist()]


def rotated(rotations: Rotations, columns: Sequence[PreparedColumn]) -> list[PreparedColumn]:
    """Every product and sum is rounded as in Foldwise, so that a tie falls the same way."""

    def single(value: Node) -> Node:
        return Node("single", (value,))

    inputs = [*(single(each.standardised) for each in columns), node_of(0)]
    rotated_columns = []
    for group, angles in zip(rotations.groups.tolist(), rotations.angles.tolist(), strict=True):
        for weights in angles:
            products = [single(inputs[at] * w) for at, w in zip(group, weights, strict=True)]
            total = products[0]
            for product in products[1:]:
                total = single(call("+", total, product))
            rotated_columns.append(PreparedColumn("turned", total))
    return rotated_columns
