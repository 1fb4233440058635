"""The model itself as a table: a row for each term, or for each branch of a tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.common import words
from engine.deployment.program import scores
from engine.deployment.program.nodes import Node, call, node_of
from engine.deployment.program.points import CardTerms
from engine.deployment.program.prepared import PreparedColumn, PreparedColumns
from engine.deployment.shared_model import UnsupportedModel, core_of
from engine.model.model import FittedEstimator
from engine.model.parts import Predictor
from engine.model.predictors import Trees

_MOST_CELLS = 500_000


class ModelRow(NamedTuple):
    texts: tuple[str, ...]
    numbers: tuple[Node, ...]  # Each is in no other cell.
    indent: int = 0


@dataclass(frozen=True)
class ModelSheet:
    explanation: str
    headings: tuple[str, ...]
    looks: tuple[str, ...]  # Of the columns of numbers.
    rows: list[ModelRow]
    shares: list[Node]  # Of the classes that it learned.


def suits(predictor: Predictor) -> bool:
    if isinstance(predictor, Trees):
        return len(predictor.roots) == 1 and predictor.base is None
    return scores.is_sum(predictor)


def model_sheet(
    member: FittedEstimator,
    columns: PreparedColumns,
    classes: Sequence[str],
    card: CardTerms | None,
) -> ModelSheet:
    predictor = core_of(member)[0]
    prepared = scores.columns_of(member, columns)
    names = [words.quoted(classes[code]) for code in member.learned]
    if isinstance(predictor, Trees):
        _require_cells(predictor.values.size)
        return _tree(predictor, prepared, names)
    return _terms(card.terms if card else scores.terms_of(predictor, prepared), names)


def _require_cells(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise UnsupportedModel(
            f"it would take {cells:,} cells, and a calculator may have {_MOST_CELLS:,}"
        )


def _copy_for_cell(node: Node) -> Node:
    """Copy a node for one cell, since the node itself may be in another."""
    return replace(node) if node.is_constant else Node("named", (node,))


def _weighted(rows: Sequence[ModelRow], values: int, weights: int) -> Node:
    return call("dot", *(row.numbers[at] for at in (values, weights) for row in rows))


def _terms(terms: Sequence[scores.ScoreTerm], names: Sequence[str]) -> ModelSheet:
    _require_cells(len(terms) * len(names))
    is_pair = len(names) == 2
    rows = []
    for term in terms:
        value = _copy_for_cell(term.value)
        weights = [node_of(each) for each in term.weights[1:]]
        points = [value * weights[0]] if is_pair else []
        rows.append(ModelRow((term.column, term.meaning), (value, *weights, *points)))
    sums = [_weighted(rows, 0, code) for code in range(1, len(names))]
    labelled = [
        Node("named", (each,), label=f"The score of {name}")
        for each, name in zip(sums, names[1:], strict=True)
    ]
    headings = ["Column", "Term", "Value", *(f"Weight for {name}" for name in names[1:])]
    looks = ["number", *["weight"] * (len(names) - 1)]
    if is_pair:
        headings.append("Value × weight")
        looks.append("number")
    return ModelSheet(
        f"A class's score is the sum of value × weight: its log-odds against {names[0]}.",
        tuple(headings),
        tuple(looks),
        rows,
        scores.softmax([node_of(0), *labelled]),
    )


def _tree(tree: Trees, columns: Sequence[PreparedColumn], names: Sequence[str]) -> ModelSheet:
    rows = []
    waiting = [(int(tree.roots[0]), "All cases", node_of(1), 0)]
    while waiting:
        node, text, reached, depth = waiting.pop()
        ends_here = _copy_for_cell(reached) if tree.is_leaf[node] else node_of(0)
        shares = map(node_of, tree.values[node])
        rows.append(
            ModelRow((text,), (reached, ends_here, node_of(tree.rows[node]), *shares), depth)
        )
        if tree.is_leaf[node]:
            continue
        column = columns[tree.features[node]]
        border = column.borders(tree.thresholds[[node]])[0]
        value = border.tested
        lower, upper = tree.children[node].tolist()
        is_upper = value >= border.value if border.goes_up else value > border.value
        is_lower = value < border.value if border.goes_up else value <= border.value
        waiting.append((upper, column.branch_text(border, True), reached * is_upper, depth + 1))
        waiting.append((lower, column.branch_text(border, False), reached * is_lower, depth + 1))
    headings = ("Branch", "The case passes", "The case ends here", "Training rows")
    return ModelSheet(
        "The case follows the marked branches. A blank number goes by its estimate from the other "
        "columns, or else by its column's mean.",
        (*headings, *(f"Share of {name}" for name in names)),
        ("mark", "mark", "count", *["share"] * len(names)),
        rows,
        [_weighted(rows, 1, 3 + code) for code in range(len(names))],
    )
