"""A filter as it is built by clicking: simple conditions, of which all or any must hold.

It is kept as a formula. A formula of this shape can be taken apart again, and said in words.
"""

from dataclasses import dataclass
from typing import Literal

from engine.common import words
from engine.data.steps.formulas.tree import (
    Call,
    Expression,
    LiteralValue,
    Reference,
    column_text,
    constant_text,
)

Test = Literal[
    "one-of", "none-of", "between", ">=", ">", "<=", "<", "=", "<>", "contains", "blank", "filled"
]
TESTS: dict[Test, str] = {
    "one-of": "is",
    "none-of": "is not",
    "between": "is from",
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
    "=": "is",
    "<>": "is not",
    "contains": "contains",
    "blank": "is blank",
    "filled": "is not blank",
}
_MOST_LISTED = 6
_BY_FUNCTION: dict[str, Test] = {
    "ONEOF": "one-of",
    "CONTAINS": "contains",
    "ISBLANK": "blank",
    **{test: test for test in TESTS if not test[0].isalpha()},
}


@dataclass(frozen=True)
class Condition:
    column: str
    test: Test
    values: tuple[float | str, ...] = ()  # Among those of "one-of", "" is a blank.

    def expression(self) -> str:
        column = column_text(self.column)
        values = [constant_text(value) for value in self.values]
        match self.test:
            case "one-of":
                return f"ONEOF({column}, {', '.join(values)})"
            case "none-of":  # A blank is none of them, so its row stays.
                return f"OR(ISBLANK({column}), NOT(ONEOF({column}, {', '.join(values)})))"
            case "between":
                return f"AND({column} >= {values[0]}, {column} <= {values[1]})"
            case "contains":
                return f"CONTAINS({column}, {values[0]})"
            case "blank":
                return f"ISBLANK({column})"
            case "filled":
                return f"NOT(ISBLANK({column}))"
        return f"{column} {self.test} {values[0]}"

    def describe(self) -> str:
        values = [_value_text(value) for value in self.values]
        if self.test == "between":
            text = " to ".join(values)
        else:
            if len(values) > _MOST_LISTED:
                values[_MOST_LISTED:] = [f"{len(values) - _MOST_LISTED:,} more"]
            text = " or ".join(values)
        return f"{words.quoted(self.column)} {TESTS[self.test]} {text}".strip()


@dataclass(frozen=True)
class Conditions:
    each: tuple[Condition, ...]
    any_suffices: bool = False

    def expression(self) -> str:
        parts = [condition.expression() for condition in self.each]
        if len(parts) == 1:
            return parts[0]
        function = "OR" if self.any_suffices else "AND"
        return f"{function}({', '.join(parts)})"

    def describe(self) -> str:
        return (", or " if self.any_suffices else " and ").join(c.describe() for c in self.each)


def _value_text(value: float | str) -> str:
    if isinstance(value, str):
        return words.quoted(value) if value else "blank"
    return words.number(value)


def conditions_of(tree: Expression) -> Conditions | None:
    """Take a formula apart, or return None if clicking could not have built it."""
    if single := _condition(tree):
        return Conditions((single,))
    if not isinstance(tree, Call) or tree.function not in ("AND", "OR"):
        return None
    found = tuple(filter(None, map(_condition, tree.arguments)))
    if not found or len(found) < len(tree.arguments):
        return None
    return Conditions(found, tree.function == "OR")


def _condition(tree: Expression) -> Condition | None:
    match tree:
        case Call("NOT", (Call("ISBLANK", (Reference(column),)),)):
            return Condition(column, "filled")
        case Call("OR", (Call("ISBLANK", (Reference(column),)), Call("NOT", (inner,)))):
            among = _plain_condition(inner)
            if among and (among.column, among.test) == (column, "one-of"):
                return Condition(column, "none-of", among.values)
        case Call("AND", (first, second)):
            low, high = _plain_condition(first), _plain_condition(second)
            if low and high and (low.column, low.test, high.test) == (high.column, ">=", "<="):
                return Condition(low.column, "between", low.values + high.values)
    return _plain_condition(tree)


def _plain_condition(tree: Expression) -> Condition | None:
    if not isinstance(tree, Call) or tree.function not in _BY_FUNCTION or not tree.arguments:
        return None
    subject, *rest = tree.arguments
    values = [
        e.value for e in rest if isinstance(e, LiteralValue) and not isinstance(e.value, bool)
    ]
    if not isinstance(subject, Reference) or len(values) < len(rest):
        return None
    return Condition(subject.column, _BY_FUNCTION[tree.function], tuple(values))
