"""Translates a formula's tree into nodes. Each entry mirrors one of the steps' functions."""

import operator
from collections.abc import Callable
from functools import reduce

from engine.data.dataset import Notation
from engine.data.steps.cut import Cut
from engine.data.steps.formulas import tree
from engine.data.steps.formulas.text import WILDCARD
from engine.data.steps.formulas.values import LARGEST, ValueType
from engine.deployment.program.cells import by_spelling
from engine.deployment.program.conversions import CONVERSIONS, Range, bounds_of, number_of, word
from engine.deployment.program.nodes import (
    Node,
    Operand,
    call,
    choose,
    floor,
    holds,
    is_blank,
    joined,
    look_up,
    node_of,
    otherwise,
)
from engine.deployment.program.rounding import lead, slack, summed, terms_of, truncated, whole
from engine.deployment.program.values import TypedNode
from engine.deployment.shared_model import UnsupportedModel

Translation = Callable[..., TypedNode]
_MOST_MULTIPLIED = 8


def _order(left: TypedNode, right: TypedNode) -> Node:
    if "date" in (left.type, right.type):
        if any(side.is_constant and (side.days % 1).value == 0 for side in (left, right)):
            return floor(left.days) - floor(right.days)
        return lead(left.days, right.days)
    if left.type == right.type == "text":
        return call("before", right.key, left.key) - call("before", left.key, right.key)
    return lead(left.number, right.number)


def comparison(test: Callable[[Node, float], Node]) -> Callable[[TypedNode, TypedNode], TypedNode]:
    def compare(left: TypedNode, right: TypedNode) -> TypedNode:
        if not isinstance(left, Range) and not isinstance(right, Range):
            return TypedNode("truth", test(_order(left, right), 0))
        (low, high), (other_low, other_high) = bounds_of(left), bounds_of(right)
        least, most = test(lead(low, other_high), 0), test(lead(high, other_low), 0)
        return TypedNode("truth", choose(call("=", least, most), least, None))

    return compare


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
        labels = next((each.notation.labels for each in options if each.notation.labels), ())
        chosen = choose(condition.truth, texts[0], texts[1])
        return TypedNode("text", chosen, Notation(labels=labels))
    kind = types.pop() if len(types) == 1 else "number"
    numbers = [*(each.days if kind == "date" else each.number for each in options), None]
    return TypedNode(kind, choose(condition.truth, numbers[0], numbers[1]))


def blank_test(value: TypedNode) -> TypedNode:
    return TypedNode("truth", value.blank)


def if_blank(value: TypedNode, fallback: TypedNode) -> TypedNode:
    return choice(blank_test(value), fallback, value)


def translated(formula: tree.Expression, column: Callable[[str], TypedNode]) -> TypedNode:
    if isinstance(formula, tree.Reference):
        return column(formula.column)
    if isinstance(formula, tree.LiteralValue):
        types: dict[type, ValueType] = {bool: "truth", str: "text"}
        return TypedNode(types.get(type(formula.value), "number"), node_of(formula.value))
    assert isinstance(formula, tree.Call)
    arguments = [translated(each, column) for each in formula.arguments]
    return TRANSLATIONS[formula.function](*arguments)


def banded(step: Cut, column: TypedNode) -> TypedNode:
    """Translate a cut. A range has a band only if both of its ends are in it."""

    def band(number: Node) -> Node:
        found = node_of(step.levels[0])
        for edge, name in zip(map(node_of, step.sorted_edges), step.levels[1:], strict=True):
            found = choose(number >= edge - slack(edge), name, found)
        return found

    value = translated(step.tree, lambda _: column)
    if not isinstance(value, Range):
        return TypedNode("text", band(value.number))
    first, last = map(band, value.bounds)
    return TypedNode("text", choose(call("same", first, last), first, None))


def _numeric(function: Callable[..., Node]) -> Translation:
    return lambda *values: TypedNode("number", function(*map(number_of, values)))


def _textual(function: Callable[..., Node], gives: ValueType = "text") -> Translation:
    return lambda *values: TypedNode(gives, function(*(each.text for each in values)))


def _of_date(function: Callable[[Node], Node]) -> Translation:
    return lambda value: TypedNode("number", function(value.days))


def _plain(operation: str) -> Callable[..., Node]:
    return lambda *nodes: call(operation, *nodes)


def _concatenate(*values: TypedNode) -> TypedNode:
    return TypedNode("text", joined([each.text for each in values]))


def _add(left: TypedNode, right: TypedNode) -> TypedNode:
    kind: ValueType = "date" if "date" in (left.type, right.type) else "number"
    return summed(kind, (*terms_of(left, left.number), *terms_of(right, right.number)))


def _subtract(left: TypedNode, right: TypedNode) -> TypedNode:
    if right.type == "date":
        return summed("number", (left.days, 0 - right.days))
    kind: ValueType = "date" if left.type == "date" else "number"
    return summed(kind, (*terms_of(left, left.number), 0 - right.number))


def _remainder(number: Node, divisor: Node) -> Node:
    return summed("number", (number, 0 - whole(number / divisor) * divisor)).node


def _bounded(number: Node) -> Node:
    return choose(call("abs", number) < LARGEST, number, None)


def _power(base: Node, exponent: Node) -> Node:
    """A small whole power needs no function that SQLite may lack."""
    if isinstance(exponent.value, float) and exponent.value in range(1, _MOST_MULTIPLIED + 1):
        return reduce(operator.mul, [base] * int(exponent.value))
    degree = floor(node_of(1) / exponent + 0.5)
    is_odd_root = holds(
        call("=", degree % 2, 1) * call("=", lead(node_of(1) / exponent, degree), 0)
    )
    size = call("power", choose(is_odd_root, call("abs", base), base), exponent)
    return _bounded(choose(is_odd_root, choose(base < 0, 0 - size, size), size))


def _logarithm(number: Node, base: Operand = 10) -> Node:
    return call("log10", number) / call("log10", base)


def _rounded(number: Node, digits: Operand = 0) -> Node:
    places = truncated(node_of(digits))
    up, down = (call("power", 10, call("max", each, 0)) for each in (places, 0 - places))
    scaled = call("abs", number) * up / down
    nearest = whole(scaled + 0.5) * down / up
    return choose(scaled < 1e14, choose(number < 0, 0 - nearest, nearest), number)


def _integer(value: TypedNode) -> TypedNode:
    return TypedNode("date" if value.type == "date" else "number", whole(value.number))


def _extreme(operation: str) -> Translation:
    def translate(*values: TypedNode) -> TypedNode:
        if any(value.type == "date" for value in values):
            return TypedNode("date", reduce(_plain(operation), (each.days for each in values)))
        return TypedNode("number", reduce(_plain(operation), (each.number for each in values)))

    return translate


def _total(*numbers: Node) -> Node:
    return summed("number", numbers).node


def _count_known(*values: TypedNode) -> TypedNode:
    return TypedNode("number", reduce(operator.add, (1 - each.blank for each in values)))


def _of_known(summary: Translation) -> Translation:
    def translate(fewest: TypedNode, *values: TypedNode) -> TypedNode:
        result = summary(*values)
        is_enough = _count_known(*values).node >= fewest.number
        return TypedNode(result.type, choose(is_enough, result.node, None))

    return translate


def _known_total(*values: TypedNode) -> TypedNode:
    return summed("number", [otherwise(number_of(each), 0) for each in values])


def _known_average(*values: TypedNode) -> TypedNode:
    return TypedNode("number", _known_total(*values).node / _count_known(*values).node)


def _known_extreme(operation: str, beyond_all: float) -> Translation:
    def translate(*values: TypedNode) -> TypedNode:
        is_date = any(value.type == "date" for value in values)
        nodes = (otherwise(each.days if is_date else each.number, beyond_all) for each in values)
        return TypedNode(
            "date" if is_date else "number", _bounded(reduce(_plain(operation), nodes))
        )

    return translate


def _part(text: TypedNode, start: Operand, count: Node) -> TypedNode:
    is_sound = (node_of(start) >= 1) * (count >= 0)
    return TypedNode("text", choose(is_sound, call("middle", text.text, start, count), None))


def _count(value: TypedNode | None) -> Node:
    return node_of(1) if value is None else truncated(value.number)


def _right(text: TypedNode, count: TypedNode | None = None) -> TypedNode:
    wanted = _count(count)
    return _part(text, call("max", call("length", text.text) - wanted, 0) + 1, wanted)


def _search(part: TypedNode, text: TypedNode) -> TypedNode:
    if not part.is_constant or WILDCARD.search(word(part)):
        raise UnsupportedModel(
            "it has a formula whose SEARCH may use the wildcards ? and *",
            "Write it with FIND or CONTAINS, and run again.",
        )
    return TypedNode("number", _find_in_any_case(part.text, text.text))


def _find_in_any_case(part: Node, text: Node) -> Node:
    return call("find", call("lower", part), call("lower", text))


def _contains(text: Node, part: Node) -> Node:
    is_unknown = call("max", is_blank(text), is_blank(part))
    return choose(is_unknown, None, 1 - is_blank(_find_in_any_case(part, text)))


def _date(*parts: TypedNode) -> TypedNode:
    year, month, day = (truncated(each.number) for each in parts)
    return TypedNode("date", call("first day", (year - 1970) * 12 + month - 1) + day - 1)


def _time(hours: Node, minutes: Node, seconds: Node) -> Node:
    total = (hours * 60 + minutes) * 60 + seconds
    return choose(total < 0, None, total % 86400 / 86400)


def _difference(start: TypedNode, end: TypedNode, unit: TypedNode) -> TypedNode:
    letter = str(unit.node.value).upper()
    first = floor(start.days)
    last = floor(end.days)
    result = last - first
    if letter != "D":
        years = call("year", last) - call("year", first)
        months = years * 12 + call("month", last) - call("month", first)
        months = months - (call("day", last) < call("day", first))
        result = floor(months / 12) if letter == "Y" else months
    return TypedNode("number", choose(last < first, None, result))


TRANSLATIONS: dict[str, Translation] = {
    **CONVERSIONS,
    "+": _add,
    "-": _subtract,
    "*": _numeric(operator.mul),
    "/": _numeric(operator.truediv),
    "%": _numeric(lambda number: number / 100),
    "^": _numeric(_power),
    "&": _concatenate,
    "=": equal,
    "<>": lambda left, right: negation(equal(left, right)),
    "<": comparison(operator.lt),
    "<=": comparison(operator.le),
    ">": comparison(operator.gt),
    ">=": comparison(operator.ge),
    "IF": choice,
    "AND": all_of,
    "OR": any_of,
    "NOT": negation,
    "ISBLANK": blank_test,
    "IFBLANK": if_blank,
    "ONEOF": one_of,
    "ABS": _numeric(_plain("abs")),
    "NEGATE": _numeric(lambda number: 0 - number),
    "SQRT": _numeric(_plain("sqrt")),
    "EXP": _numeric(lambda number: _bounded(call("exp", number))),
    "LN": _numeric(_plain("ln")),
    "LOG10": _numeric(_plain("log10")),
    "LOG": _numeric(_logarithm),
    "POWER": _numeric(_power),
    "ROUND": _numeric(_rounded),
    "INT": _integer,
    "MOD": _numeric(_remainder),
    "MIN": _extreme("min"),
    "MAX": _extreme("max"),
    "SUM": _numeric(_total),
    "AVERAGE": _numeric(lambda *numbers: _total(*numbers) / len(numbers)),
    "COUNT": _count_known,
    "SUMKNOWN": _of_known(_known_total),
    "AVERAGEKNOWN": _of_known(_known_average),
    "MINKNOWN": _of_known(_known_extreme("min", LARGEST)),
    "MAXKNOWN": _of_known(_known_extreme("max", -LARGEST)),
    "LEFT": lambda text, count=None: _part(text, 1, _count(count)),
    "RIGHT": _right,
    "MID": lambda text, start, count: _part(text, _count(start), _count(count)),
    "LEN": _textual(_plain("length"), "number"),
    "UPPER": _textual(_plain("upper")),
    "LOWER": _textual(_plain("lower")),
    "TRIM": _textual(_plain("trim")),
    "CONCAT": _concatenate,
    "CONCATENATE": _concatenate,
    "SUBSTITUTE": _textual(_plain("replace")),
    "CONTAINS": _textual(_contains, "truth"),
    "FIND": _textual(_plain("find"), "number"),
    "SEARCH": _search,
    "VALUE": _numeric(lambda number: number),
    "DATE": _date,
    "DAYS": lambda end, start: TypedNode("number", floor(end.days) - floor(start.days)),
    "DATEDIF": _difference,
    "YEAR": _of_date(_plain("year")),
    "MONTH": _of_date(_plain("month")),
    "DAY": _of_date(_plain("day")),
    "WEEKDAY": _of_date(lambda days: (floor(days) + 4) % 7 + 1),
    "HOUR": _of_date(lambda days: floor(floor(days * 86400 + 0.5) / 3600) % 24),
    "MINUTE": _of_date(lambda days: floor(floor(days * 86400 + 0.5) / 60) % 60),
    "TIME": _numeric(_time),
}
