"""The steps that change one column, as nodes. They mirror cut.py and replacing.py of the steps."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.common import words
from engine.data.dataset import Column, ImportOptions, Kind
from engine.data.steps.cut import Cut
from engine.data.steps.replacing import read_typed
from engine.deployment.program import cells
from engine.deployment.program.logic import lead
from engine.deployment.program.nodes import (
    Node,
    Operand,
    call,
    choose,
    holds,
    look_up,
    node_of,
    otherwise,
)
from engine.deployment.program.operations import Plain
from engine.deployment.program.values import TypedNode

Pairs = Sequence[tuple[str, str]]


def cut(value: TypedNode, step: Cut) -> TypedNode:
    band = node_of(step.levels[0])
    for edge, name in zip(step.sorted_edges, step.levels[1:], strict=True):
        band = choose(value.number >= edge, name, band)
    return TypedNode("text", band)


def recoded(value: TypedNode, pairs: Pairs, options: ImportOptions) -> TypedNode:
    if value.type == "text":
        return _with_texts(value, pairs, options.keep_case)
    kind: Kind = "date" if value.type == "date" else "number"
    olds = _typed([old for old, _ in pairs], kind, options)
    codes = {cells.plain_key(label): code for code, label in value.notation.labels}
    olds = [codes.get(cells.plain_key(old), n) for (old, _), n in zip(pairs, olds, strict=True)]
    texts = [new or None for _, new in pairs]
    numbers = _typed([new for _, new in pairs], kind, options)
    if any(text and number is None for text, number in zip(texts, numbers, strict=True)):
        return TypedNode(
            "text", _changed(value, pairs, olds, texts, value.as_kind("category").node)
        )
    written = value.written
    if written is not None:
        written = look_up(written, {old: new or None for old, new in pairs if old}, written)
    node = _changed(value, pairs, olds, numbers, value.node)
    code = value.code
    if code is not None:
        code = choose(call("=", node, value.node), code, None)
    return replace(value, node=node, written=written, code=code)


def _typed(texts: list[str], kind: Kind, options: ImportOptions) -> list[float | None]:
    column: Column = replace(cells.column_of("", texts), kind=kind)
    values = read_typed(column, texts, cells.dataset_of([column], options))
    return [None if math.isnan(value) else float(value) for value in values]


def _changed(
    value: TypedNode, pairs: Pairs, olds: Sequence[float | None], news: Sequence[Plain], kept: Node
) -> Node:
    """A cell's own spelling counts first, then its value, and last that it is blank."""
    result: Operand = kept
    by_text = {old: new for (old, _), new in reversed(list(zip(pairs, news, strict=True)))}
    if "" in by_text:
        result = choose(value.blank, by_text.pop(""), result)
    for old, new in reversed(list(zip(olds, news, strict=True))):
        if old is not None:
            gap = value.node - old if old == int(old) else lead(value.node, node_of(old))
            result = choose(holds(call("=", gap, 0)), new, result)
    if value.written is None:
        return node_of(result)
    return look_up(value.written, by_text, result)


def _with_texts(value: TypedNode, pairs: Pairs, keep_case: bool) -> TypedNode:
    changes = [(old, new or None) for old, new in pairs]
    labels = {words.number(code): label for code, label in value.notation.labels}
    changes += [(labels[old], new) for old, new in changes if old in labels]
    if keep_case:
        node = look_up(otherwise(value.node, ""), dict(reversed(changes)), value.node)
    else:
        node = look_up(value.key, cells.by_spelling(changes), value.node)
    return TypedNode("text", node, value.notation)
