"""Parses a formula. Operators bind as Excel's do, so -2^2 is 4 and 2^3^2 is 64."""

from functools import cache, lru_cache

from lark import (
    Lark,
    Token,
    Transformer,
    UnexpectedCharacters,
    UnexpectedInput,
    UnexpectedToken,
    v_args,
)

from engine.common import words
from engine.data.names import name_key
from engine.data.steps.formulas.tree import (
    Call,
    Expression,
    FormulaError,
    LiteralValue,
    Reference,
    column_text,
    references,
    walk,
)

MOST_CHARACTERS = 100_000
MOST_NESTING = 64
MOST_OPERATIONS = 500
_MOST_DEPTH = 150  # A sum of many terms is as deep as it is long.
_GRAMMAR = r"""
?start: "="? comparison
?comparison: joined | joined COMPARE joined -> operator
?joined: sum | joined AMPERSAND sum -> operator
?sum: product | sum (PLUS | MINUS) product -> operator
?product: power | product TIMES power -> operator
?power: share | power CARET share -> operator
?share: signed | share PERCENT -> percent
?signed: atom | MINUS signed -> negate | PLUS signed -> plus
?atom: NUMBER -> number
    | TEXT -> text
    | COLUMN -> column
    | NAME -> name
    | NAME _OPEN (comparison (_SEPARATOR comparison)*)? _CLOSE -> call
    | _OPEN comparison _CLOSE
COMPARE: /<=|>=|<>|!=|==|[<>=≤≥≠]/
AMPERSAND: "&"
PLUS: "+"
MINUS: /[-−]/
TIMES: /[*\/×÷]/
CARET: "^"
PERCENT: "%"
_OPEN: "("
_CLOSE: ")"
_SEPARATOR: /[,;]/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
TEXT: /"([^"]|"")*"|'([^']|'')*'|[“„][^“”]*[”“]/
COLUMN: /\[([^\]]|\]\])*\]/
NAME: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_SIGNS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "−": "-", "×": "*", "÷": "/"}
_UNCLOSED = {"[": "this column's name has no closing ].", '"': 'this text has no closing ".'}


def _span(token: Token) -> dict[str, int]:
    return {"start": token.start_pos or 0, "end": token.end_pos or 0}


@v_args(inline=True)
class _Builder(Transformer):
    def number(self, token: Token) -> Expression:
        return LiteralValue(float(token), **_span(token))

    def text(self, token: Token) -> Expression:
        quote = token[0]
        return LiteralValue(token[1:-1].replace(quote + quote, quote), **_span(token))

    def column(self, token: Token) -> Expression:
        return Reference(token[1:-1].replace("]]", "]"), **_span(token))

    def name(self, token: Token) -> Expression:
        if token.upper() in ("TRUE", "FALSE"):
            return LiteralValue(token.upper() == "TRUE", **_span(token))
        return Reference(str(token), **_span(token))

    def call(self, name: Token, *arguments: Expression) -> Expression:
        return Call(name.upper(), arguments, **_span(name))

    def operator(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return Call(_SIGNS.get(sign, str(sign)), (left, right), **_span(sign))

    def percent(self, value: Expression, sign: Token) -> Expression:
        return Call("%", (value,), **_span(sign))

    def negate(self, sign: Token, value: Expression) -> Expression:
        if isinstance(value, LiteralValue) and isinstance(value.value, float):
            return LiteralValue(-value.value, start=sign.start_pos or 0, end=value.end)
        return Call("NEGATE", (value,), **_span(sign))

    def plus(self, _: Token, value: Expression) -> Expression:
        return value


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


@lru_cache(maxsize=256)
def parse(expression: str) -> Expression:
    if not expression.strip():
        raise FormulaError("the formula is empty. Type one, such as [weight] / [height].")
    if len(expression) > MOST_CHARACTERS:
        raise FormulaError(f"a formula may have at most {MOST_CHARACTERS:,} characters.")
    parser = _parser().parse_interactive(expression)
    seen: list[Token] = []
    try:
        nesting = 0
        for token in parser.iter_parse():
            nesting += {"_OPEN": 1, "_CLOSE": -1}.get(token.type, 0)
            if nesting > MOST_NESTING:
                problem = f"brackets are nested more than {MOST_NESTING} deep. Use two formulas."
                raise FormulaError(problem, token.start_pos or 0)
            seen.append(token)
        tree = parser.feed_eof()
    except UnexpectedCharacters as error:
        problem = _UNCLOSED.get(error.char, f"{words.quoted(error.char)} has no meaning here.")
        raise FormulaError(problem, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _misplaced(error.token, seen, expression) from None
    _require_one_separator(seen)
    _require_small(tree)
    return tree


@lru_cache(maxsize=256)
def parse_settled(expression: str) -> Expression:
    """Parse a formula that Foldwise wrote, whose conversions may take it past a user's limits."""
    try:
        tree: Expression = _parser().parse(expression)  # type: ignore[assignment]
    except UnexpectedInput:
        raise FormulaError("the stored formula is damaged.") from None
    if any(depth > 2 * _MOST_DEPTH for _, depth in walk(tree)):
        raise FormulaError("the formula is nested too deep. Split it into several.")
    return tree


def _misplaced(token: Token, seen: list[Token], expression: str) -> FormulaError:
    types = [each.type for each in seen]
    if token.type == "$END":
        unclosed = types.count("_OPEN") > types.count("_CLOSE")
        problem = "a closing bracket is missing." if unclosed else "the formula ends too soon."
        return FormulaError(problem, len(expression.rstrip()) - 1)
    problem = f"{words.quoted(token[:30])} is out of place."
    if token.upper() in ("AND", "OR"):
        problem += f" Write {token.upper()}(one condition, another)."
    elif token in ("<", ">", "<=", ">=", "≤", "≥") and "COMPARE" in types:
        problem += " For two bounds, write AND([age] >= 30, [age] <= 60)."
    elif token == "*" and expression[: token.start_pos].endswith("*"):
        problem += " Write ^ for a power."
    elif token.type == "_SEPARATOR" and "NUMBER" in types[-2:]:
        problem += " Write decimals with a point, and no thousands marks."
    elif token.type == "NAME":
        problem += " Put a column's name in [square brackets], and text in quotation marks."
    return FormulaError(problem, token.start_pos or 0)


def _require_one_separator(tokens: list[Token]) -> None:
    """Refuse MAX([a]; 1,5), where a decimal comma must not pass for a separator."""
    separators = [token for token in tokens if token.type == "_SEPARATOR"]
    if ";" in separators and "," in separators:
        comma = next(token for token in separators if token == ",")
        problem = "commas and semicolons are mixed. Use one of them, and a point for decimals."
        raise FormulaError(problem, comma.start_pos or 0)


def _require_small(tree: Expression) -> None:
    operations = 0
    for node, depth in walk(tree):
        if isinstance(node, Call):
            operations += 1
        if depth > _MOST_DEPTH or operations > MOST_OPERATIONS:
            problem = "the formula is too long or nested too deep. Split it into several."
            raise FormulaError(problem, node.start)


def with_column_renamed(expression: str, old: str, new: str) -> str:
    found = references(parse_settled(expression))
    for reference in sorted(found, key=lambda each: -each.start):
        if name_key(reference.column) == name_key(old):
            before, after = expression[: reference.start], expression[reference.end :]
            expression = before + column_text(new) + after
    return expression
