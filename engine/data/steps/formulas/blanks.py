"""Rewrites a formula so that a blank counts as it does in a spreadsheet: as 0, or as no text."""

from collections.abc import Iterator, Mapping

from engine.data.names import name_key
from engine.data.steps.formulas.functions import FUNCTIONS
from engine.data.steps.formulas.parser import parse
from engine.data.steps.formulas.tree import Call, Expression, LiteralValue, Reference, walk
from engine.data.steps.formulas.values import ValueType

_SKIPPING = {"SUM": 0, "AVERAGE": 1, "MIN": 1, "MAX": 1}  # With the fewest values that each needs.
_MATCHING = ("=", "<>", "ONEOF")
_Edit = tuple[int, int, str]  # The start and end of some text, and what takes its place.


def with_blanks_counted(expression: str, types: Mapping[str, ValueType]) -> str:
    """`types` are those of the columns that have blanks. No value could stand in for a date."""
    by_key = {name_key(name): kind for name, kind in types.items()}
    calls = (node for node, _ in walk(parse(expression)) if isinstance(node, Call))
    edits = [edit for call in calls for edit in _edits(call, expression, by_key)]
    for start, end, text in sorted(edits, reverse=True):
        expression = expression[:start] + text + expression[end:]
    return expression


def _edits(call: Call, expression: str, types: Mapping[str, ValueType]) -> Iterator[_Edit]:
    name = call.function
    separator = ";" if ";" in _outside_names(expression) else ","
    with_blanks = [
        (place, each)
        for place, each in enumerate(call.arguments)
        if isinstance(each, Reference) and name_key(each.column) in types
    ]
    if name in _SKIPPING and with_blanks:
        bracket = expression.index("(", call.end)
        yield call.start, bracket + 1, f"{name}KNOWN({_SKIPPING[name]}{separator} "
    elif not _minds_blanks(call):
        for place, each in with_blanks:
            column, kind = expression[each.start : each.end], types[name_key(each.column)]
            stand_in = _stand_in(call, place, kind)
            if stand_in == '""' and kind != "text":  # Beside a number, "" would be a blank.
                text = f'IF(ISBLANK({column}){separator} ""{separator} {column} & "")'
                yield each.start, each.end, text
            elif stand_in:
                yield each.start, each.end, f"IFBLANK({column}{separator} {stand_in})"


def _outside_names(expression: str) -> str:
    """Return the formula without its texts and its columns' names."""
    leaves = (node for node, _ in walk(parse(expression)) if not isinstance(node, Call))
    for leaf in sorted(leaves, key=lambda each: -each.start):
        expression = expression[: leaf.start] + expression[leaf.end :]
    return expression


def _minds_blanks(call: Call) -> bool:
    """Return whether the call already says what a blank means."""
    if call.function in _MATCHING:
        return LiteralValue("") in call.arguments
    return call.function in ("ISBLANK", "IFBLANK", "COUNT") or call.function.endswith("KNOWN")


def _stand_in(call: Call, place: int, kind: ValueType) -> str:
    name = call.function
    wanted = FUNCTIONS[name].types(len(call.arguments))[place] if name in FUNCTIONS else ""
    if name == "&" or wanted == "text":
        return '""'
    if kind == "date" or wanted == "date" or (name == "IF" and place and kind == "text"):
        return ""
    if kind == "text" and name in _MATCHING and not any(map(_is_number, call.arguments)):
        return '"(blank)"'
    return "0"


def _is_number(node: Expression) -> bool:
    return isinstance(node, LiteralValue) and not isinstance(node.value, str)
