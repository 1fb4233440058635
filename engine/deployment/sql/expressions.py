"""Writes nodes as SQLite expressions. NULL is a blank.

What a model needs of exp, ln, sin and cos is done by arithmetic, since not every SQLite has them.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.data.names import NEVER_A_VALUE, NO_WORDS, YES_WORDS
from engine.deployment.program.nodes import Node, Plain, in_order, uses
from engine.deployment.sql.layers import Layers

Define = Callable[[str], str]
_MOST_DROP = 40.0
_HALVINGS = 20  # Down to the 1e-6 that calibration adds to a share.
_SPLITTER = 2**29 + 1
# Words for yes, no and an error in many languages. Recasing all their letters would slow a query.
_STOCK_WORDS = frozenset(
    f"{word}{stop}" for word in (*YES_WORDS, *NO_WORDS, *NEVER_A_VALUE) for stop in ("", ".")
)


def number_literal(value: float) -> str:
    text = repr(float(value))
    return f"({text})" if text.startswith("-") else text


def _series(x: str, coefficients: Sequence[float]) -> str:
    """Write a polynomial by Horner's rule, whose brackets take least of the parser's stack."""
    text = number_literal(coefficients[-1])
    for each in coefficients[-2::-1]:
        text = f"({text} * {x} + {number_literal(each)})"
    return text


def _decay(drop: str, define: Define) -> str:
    """Write exp(-drop), as 1 over the 64th power of exp(drop / 64)."""
    small = define(f"min({drop}, {_MOST_DROP}) / 64.0")
    value = define(_series(small, [1 / math.factorial(n) for n in range(12)]))
    value = define(" * ".join([value] * 8))
    return f"(1.0 / ({' * '.join([value] * 8)}))"


def _ln_share(share: str, define: Define) -> str:
    """The share is doubled until it is near 1, where the series of atanh is quick."""
    share = define(share)
    doublings = define(" + ".join(f"({share} < {0.7 / 2**n})" for n in range(_HALVINGS + 1)))
    near = f"{share} * (1 << {doublings})"
    ratio = define(f"({near} - 1.0) / ({near} + 1.0)")
    series = _series(f"{ratio} * {ratio}", [2 / (2 * n + 1) for n in range(9)])
    return f"({ratio} * {series} - {doublings} * {math.log(2)})"


def _wave(turn: str, define: Define, is_sine: bool) -> str:
    """Write the sine or cosine of a part of a turn, as minus that of half a turn before."""
    angle = define(f"({turn} - 0.5) * {2 * math.pi}")
    first = 1 if is_sine else 0
    coefficients = [-((-1) ** n) / math.factorial(2 * n + first) for n in range(15)]
    series = define(_series(f"{angle} * {angle}", coefficients))
    return f"({angle} * {series})" if is_sine else series


def _single(value: str, define: Define) -> str:
    """Round to single precision, by Veltkamp's splitting."""
    value = define(value)
    return f"({value} * {_SPLITTER}.0 - ({value} * {_SPLITTER}.0 - {value}))"


MATH_FUNCTIONS = {"power": "pow", "sqrt": "sqrt", "exp": "exp", "ln": "ln", "log10": "log10"}
_MOST_DEPTH = 5  # SQLite's parser holds 100 symbols, and each level may take six.
_MOST_TERMS = 50
_JULIAN_DAY_OF_1970 = 2440587.5
_SPACES = "char(9, 10, 13, 32, 160)"
_WHOLE = "CAST({0} AS INTEGER)"
_SPELLED = f"CAST(CASE WHEN {{0}} = {_WHOLE} THEN {_WHOLE} ELSE {{0}} END AS TEXT)"
_IS_NUMBER = "typeof({0}) IN ('integer', 'real')"
_DIGIT = "[0-9]"
_TEMPLATES = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("+", "-", "*", "<", "<=", "=")},
    **{name: f"{function}({{0}})" for name, function in MATH_FUNCTIONS.items()},
    **{
        part: f"CAST(strftime('{code}', {{0}} + {_JULIAN_DAY_OF_1970}) AS INTEGER)"
        for part, code in (("year", "%Y"), ("month", "%m"), ("day", "%d"))
    },
    "named": "{0}",
    "cell number": f"CASE WHEN {_IS_NUMBER} THEN {{0}} * 1.0 END",
    "cell words": "CASE WHEN typeof({0}) = 'text' THEN nullif({0}, '') END",
    "cell text": f"CASE WHEN {_IS_NUMBER} THEN {_SPELLED} ELSE nullif(CAST({{0}} AS TEXT), '') END",
    "is blank": "({0} IS NULL)",
    "otherwise": "coalesce({0}, {1})",
    "if": "CASE {0} WHEN 1 THEN {1} WHEN 0 THEN {2} END",
    "/": "({0} * 1.0 / {1})",
    "power": "pow({0}, {1})",
    "abs": "abs({0})",
    "floor": f"({_WHOLE} - ({{0}} < {_WHOLE}))",
    "min": "min({0}, {1})",
    "max": "max({0}, {1})",
    "ramp": (
        "CASE WHEN {0} <= {1} THEN 0.0 "
        "WHEN {0} < {2} THEN ({0} - {1}) * ({0} - {1}) / (({2} - {1}) * ({3} - {1})) "
        "WHEN {0} < {3} THEN 1.0 - ({3} - {0}) * ({3} - {0}) / (({3} - {2}) * ({3} - {1})) "
        "ELSE 1.0 END"
    ),
    "same": "({0} = {1})",
    "before": "({0} < {1})",
    "middle": "substr({0}, {1}, {2})",
    "length": "length({0})",
    "has digit": f"({{0}} GLOB '*{_DIGIT}*')",
    "strip": f"trim({{0}}, {_SPACES})",
    "trim": (
        "replace(replace(replace(replace(trim({0}, " + _SPACES + "), char(160), ' '), "
        "' ', ' ' || char(1)), char(1) || ' ', ''), char(1), '')"
    ),
    "replace": "replace({0}, {1}, {2})",
    "find": "nullif(instr({1}, {0}), 0)",
    "spell": _SPELLED,
    # Beside a number, a text is compared as a number if all of it is one.
    "read number": "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
    "read date": (
        f"CASE WHEN {{0}} GLOB '{_DIGIT * 4}-{_DIGIT * 2}-{_DIGIT * 2}*' "
        "THEN strftime('%s', substr({0}, 1, 19)) / 86400.0 END"
    ),
    "first day": (f"(julianday('1970-01-01', {_WHOLE} || ' months') - {_JULIAN_DAY_OF_1970})"),
}
_BY_ARITHMETIC: dict[str, Callable[[str, Define], str]] = {
    "decay": _decay,
    "ln share": _ln_share,
    "sine": lambda turn, define: _wave(turn, define, True),
    "cosine": lambda turn, define: _wave(turn, define, False),
    "single": _single,
}


class _SqlText(NamedTuple):
    text: str
    depth: int = 0


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: Plain) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "") + "'"
    return number_literal(value)


class SqlWriter:
    def __init__(self, roots: Sequence[Node]) -> None:
        """`roots` lead to all the texts that will be compared."""
        nodes = in_order(roots)
        self.layers = Layers()
        self._uses: Counter[Node] = Counter()
        self._letters = _cased_letters(nodes)
        self._spelled: dict[Node, _SqlText] = {}

    def define(self, node: Node, label: str = "") -> str:
        """Return a name or a literal for the node, which may be repeated at no cost."""
        nodes = in_order([node], self._spelled)
        self._uses.update(uses(nodes))
        for each in nodes:
            self._spelled[each] = self._write(each)
        if self._spelled[node].depth:
            self._spelled[node] = _SqlText(self.layers.define(self._spelled[node].text, label))
        return self._spelled[node].text

    def node_for(self, expression: str, label: str) -> Node:
        """Return a node for an expression that is already written."""
        node = Node("given")
        self._spelled[node] = _SqlText(self.layers.define(expression, label))
        return node

    def total(self, parts: Sequence[str], sign: str = "+", most: int = _MOST_TERMS) -> str:
        """Join the parts in groups, since SQLite limits how deep an expression is."""
        between = f"\n    {sign} "
        while len(parts) > most:
            groups = (parts[start : start + most] for start in range(0, len(parts), most))
            parts = [self.layers.define(between.join(group)) for group in groups]
        return f"({between.join(parts)})"

    def _write(self, node: Node) -> _SqlText:
        if node.is_constant:
            return _SqlText(literal(node.value))
        text = self._text(node)
        depth = 1 + max((self._spelled[each].depth for each in node.arguments), default=0)
        if node.operation == "trim":
            depth += 2
        # A term is repeated for each class, since a column for each could be too many.
        is_term = node.operation in ("same", "ramp") and depth == 1
        if node.label or depth >= _MOST_DEPTH or (self._uses[node] > 1 and not is_term):
            return _SqlText(self.layers.define(text, node.label))
        return _SqlText(text, depth)

    def _text(self, node: Node) -> str:
        operation = node.operation
        if operation.startswith("cell"):
            return _TEMPLATES[operation].format(f"cases.{identifier(str(node.value))}")
        parts = [self._spelled[each].text for each in node.arguments]
        if node.table is not None:
            return _looked_up(
                self.define(node.arguments[0]), self._with_capitals(node.table), parts[1]
            )
        if operation in _BY_ARITHMETIC:
            return _BY_ARITHMETIC[operation](parts[0], self.layers.define)
        if operation in ("sum", "join"):
            return self.total(parts, "+" if operation == "sum" else "||")
        if operation in ("upper", "lower"):
            return self._recased(operation, parts[0])
        template = _TEMPLATES[operation]
        for place, each in enumerate(node.arguments):
            if template.count(f"{{{place}}}") > 1:
                parts[place] = self.define(each)
        return template.format(*parts)

    def _with_capitals(self, table: Mapping[str, Plain]) -> Mapping[str, Plain]:
        """Add each stock word as the query's lower() leaves it, since its letters are not added."""

        def lowered(text: str) -> str:
            return "".join(e.lower() if e.isascii() or e in self._letters else e for e in text)

        stock = {key: value for key, value in table.items() if key in _STOCK_WORDS}
        cases = (str.upper, str.capitalize)
        return {lowered(case(k)): v for k, v in stock.items() for case in cases} | dict(table)

    def _recased(self, operation: str, text: str) -> str:
        """SQLite knows the case of ASCII letters only, so the model's others are added."""
        text = f"{operation}({text})"
        changes = [(each, getattr(each, operation)()) for each in self._letters]
        changes = [(old, new) for old, new in changes if old != new]
        for place, (old, new) in enumerate(changes):
            if place % 8 == 0:
                text = self.layers.define(text)
            text = f"replace({text}, {literal(old)}, {literal(new)})"
        return self.layers.define(text) if changes else text


def _looked_up(key: str, table: Mapping[str, Plain], default: str) -> str:
    groups: dict[Plain, list[str]] = {}
    for text, value in table.items():
        groups.setdefault(value, []).append(literal(text))
    cases = (
        f"WHEN {key} IN ({', '.join(texts)}) THEN {literal(value)}"
        for value, texts in groups.items()
    )
    return f"CASE {' '.join(cases)} ELSE {default} END"


def _cased_letters(nodes: Iterable[Node]) -> list[str]:
    texts = []
    for node in nodes:
        texts += [*(node.table or ()), *(node.table or {}).values()]
        if node.is_constant:
            texts.append(node.value)
    letters = set(
        re.findall(r"[^\0-\x7f]", "".join(str(t) for t in texts if t not in _STOCK_WORDS))
    )
    both = {case(each) for each in letters for case in (str.upper, str.lower)} | letters
    return sorted(each for each in both if len(each) == 1 and not each.isascii())
