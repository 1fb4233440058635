"""A parsed formula: a plain value, which knows nothing of how it is worked out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.common.errors import InputError


@dataclass(frozen=True)
class Expression:
    # Where it is in the formula's text. For an operator, that is its sign.
    start: int = field(default=0, compare=False, kw_only=True)
    end: int = field(default=0, compare=False, kw_only=True)


@dataclass(frozen=True)
class LiteralValue(Expression):
    value: bool | float | str


@dataclass(frozen=True)
class Reference(Expression):
    column: str


@dataclass(frozen=True)
class Call(Expression):
    """A function by its name in capitals, or an operator by its sign. A lone minus is NEGATE."""

    function: str
    arguments: tuple[Expression, ...]


class FormulaError(InputError):
    def __init__(self, problem: str, position: int = 0) -> None:
        super().__init__(problem, position)
        self.problem = problem
        self.position = position

    def __str__(self) -> str:
        return f"At character {self.position + 1}: {self.problem}"


def walk(tree: Expression) -> Iterator[tuple[Expression, int]]:
    """Yield every node from left to right, with its depth."""
    waiting = [(tree, 1)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        if isinstance(node, Call):
            waiting += [(argument, depth + 1) for argument in reversed(node.arguments)]


def references(tree: Expression) -> list[Reference]:
    return [node for node, _ in walk(tree) if isinstance(node, Reference)]


def column_text(name: str) -> str:
    """Return a column's name as a formula spells it."""
    return "[" + name.replace("]", "]]") + "]"


def formula_text(tree: Expression) -> str:
    """Write a tree as a formula, with brackets round every operation."""
    if isinstance(tree, Reference):
        return column_text(tree.column)
    if isinstance(tree, LiteralValue):
        return (
            str(tree.value).upper() if isinstance(tree.value, bool) else constant_text(tree.value)
        )
    assert isinstance(tree, Call)
    arguments = list(map(formula_text, tree.arguments))
    if tree.function[0].isalpha():
        return f"{tree.function}({', '.join(arguments)})"
    return f"({arguments[0]} {tree.function} {''.join(arguments[1:])})"


def constant_text(value: float | str) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return repr(float(value)).removesuffix(".0")
