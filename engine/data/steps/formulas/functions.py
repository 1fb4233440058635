"""Every operator and function that a formula may use. Nothing else can be called."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from engine.common import words
from engine.data.steps.formulas import arithmetic, logic, text
from engine.data.steps.formulas.arithmetic import elementwise
from engine.data.steps.formulas.text import by_distinct
from engine.data.steps.formulas.tree import Call
from engine.data.steps.formulas.values import ArgumentError, FormulaValue

Apply = Callable[..., FormulaValue]
OPERATORS: dict[str, Apply] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": elementwise(np.multiply),
    "/": elementwise(np.divide),
    "%": elementwise(lambda values: values / 100),
    "^": arithmetic.power,
    "&": text.concatenate,
    "=": logic.equal,
    "<>": logic.unequal,
    "<": logic.comparison(np.less),
    "<=": logic.comparison(np.less_equal),
    ">": logic.comparison(np.greater),
    ">=": logic.comparison(np.greater_equal),
}
# What a parameter takes, by its name. Any other takes a number.
_TYPES = {
    **dict.fromkeys(("text", "part", "old", "new", '"Y"'), "text"),
    **dict.fromkeys(("date", "start", "end"), "date"),
    **dict.fromkeys(("value", "condition", "then", "otherwise", "instead", "option"), "any"),
}
_NOT_OFFERED = {
    "TODAY": 'it would give another answer each day. Type the date, as "2024-01-31".',
    "NOW": 'it would give another answer each day. Type the date, as "2024-01-31".',
    "IFERROR": "what cannot be worked out is blank, so use IFBLANK.",
    "VLOOKUP": "add the step “Join a file” instead.",
    "XLOOKUP": "add the step “Join a file” instead.",
}


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[str, ...]
    meaning: str
    apply: Apply
    optional: int = 0  # How many of the last parameters may be left off.
    repeats: bool = False  # Whether the last may be given many times.

    @property
    def usage(self) -> str:
        more = ", …" if self.repeats else ""
        return f"{self.name}({', '.join(self.parameters)}{more})"

    def takes(self, count: int) -> bool:
        most = len(self.parameters)
        return count >= most - self.optional and (self.repeats or count <= most)

    def types(self, count: int) -> list[str]:
        """Return what each of so many arguments must be: text, a date, a number, or any."""
        names = [*self.parameters, *[self.parameters[-1]] * count][:count]
        return [_TYPES.get(name, "number") for name in names]


def _of_known(name: str, meaning: str, summary: Apply) -> Function:
    meaning = f"The {meaning} of those not blank, if a row has so many"
    parameters = ("fewest", "value", "value")
    return Function(name, parameters, meaning, arithmetic.of_known(summary), repeats=True)


def _several(name: str, parameter: str, meaning: str, apply: Apply) -> Function:
    return Function(name, (parameter, parameter), meaning, apply, optional=1, repeats=True)


def _of_number(name: str, meaning: str, function: Callable[..., np.ndarray]) -> Function:
    return Function(name, ("number",), meaning, elementwise(function))


def _of_text(name: str, meaning: str, function: Callable[[str], str]) -> Function:
    return Function(name, ("text",), meaning, by_distinct(function, ["text"], "text"))


def _of_date(name: str, meaning: str, function: Callable[[np.ndarray], np.ndarray]) -> Function:
    return Function(name, ("date",), meaning, arithmetic.date_part(function))


_LOGIC = (
    Function("IF", ("condition", "then", "otherwise"), "One of two values", logic.choice, 1),
    _several("AND", "condition", "Whether all hold", logic.all_of),
    _several("OR", "condition", "Whether any holds", logic.any_of),
    Function("NOT", ("condition",), "The opposite", logic.negation),
    Function("ISBLANK", ("value",), "Whether it is not known", logic.is_blank),
    Function("IFBLANK", ("value", "instead"), "A stand-in for a blank", logic.otherwise),
    Function(
        "ONEOF", ("value", "option"), "Whether it is any of these", logic.one_of, repeats=True
    ),
)
_NUMBERS = (
    _of_number("ABS", "Without its sign", np.abs),
    _of_number("NEGATE", "With its sign turned", np.negative),
    _of_number("SQRT", "The square root", np.sqrt),
    _of_number("EXP", "e to this power", np.exp),
    _of_number("LN", "The natural logarithm", np.log),
    _of_number("LOG10", "The logarithm to base 10", np.log10),
    Function(
        "LOG", ("number", "base"), "The logarithm, to base 10 unless another is given",
        elementwise(arithmetic.logarithm), 1,
    ),
    Function("POWER", ("number", "power"), "The same as ^", arithmetic.power),
    Function("ROUND", ("number", "decimals"), "Rounded", elementwise(arithmetic.rounded), 1),
    Function("INT", ("number",), "Rounded down", arithmetic.whole),
    Function("MOD", ("number", "divisor"), "The remainder", elementwise(arithmetic.remainder)),
    _several("MIN", "value", "The least of a row's values", arithmetic.extreme(np.minimum)),
    _several("MAX", "value", "The greatest of a row's values", arithmetic.extreme(np.maximum)),
    _several("SUM", "number", "The total of a row's values", elementwise(arithmetic.total)),
    _several("AVERAGE", "number", "The mean of a row's values", elementwise(arithmetic.average)),
    _several("COUNT", "value", "How many of a row's values are not blank", arithmetic.count_known),
    _of_known("SUMKNOWN", "total", arithmetic.known_total),
    _of_known("AVERAGEKNOWN", "mean", arithmetic.known_average),
    _of_known("MINKNOWN", "least", arithmetic.extreme(np.fmin)),
    _of_known("MAXKNOWN", "greatest", arithmetic.extreme(np.fmax)),
)  # fmt: skip
_TEXT = (
    Function(
        "LEFT", ("text", "count"), "The first characters",
        by_distinct(text.left, ["text", "number"], "text"), 1,
    ),
    Function(
        "RIGHT", ("text", "count"), "The last characters",
        by_distinct(text.right, ["text", "number"], "text"), 1,
    ),
    Function(
        "MID", ("text", "position", "count"), "Characters from the middle",
        by_distinct(text.middle, ["text", "number", "number"], "text"),
    ),
    Function("LEN", ("text",), "The number of characters", by_distinct(len, ["text"], "number")),
    _of_text("UPPER", "In capitals", str.upper),
    _of_text("LOWER", "In small letters", str.lower),
    _of_text("TRIM", "Without stray spaces", text.trim),
    _several("CONCAT", "text", "Joined, as by &", text.concatenate),
    _several("CONCATENATE", "text", "The same as CONCAT", text.concatenate),
    Function(
        "SUBSTITUTE", ("text", "old", "new"), "With one part replaced by another",
        by_distinct(text.substitute, ["text", "text", "text"], "text"),
    ),
    Function(
        "CONTAINS", ("text", "part"), "Whether the part is in it, in any letter case",
        by_distinct(text.contains, ["text", "text"], "truth"),
    ),
    Function(
        "FIND", ("part", "text"), "Where the part starts; blank if it is not there",
        by_distinct(text.find, ["text", "text"], "number"),
    ),
    Function(
        "SEARCH", ("part", "text"), "As FIND, in any letter case, with ? and * as wildcards",
        by_distinct(text.search, ["text", "text"], "number"),
    ),
    Function("VALUE", ("text",), "As a number", elementwise(np.positive)),
)  # fmt: skip
_DATES = (
    Function("DATE", ("year", "month", "day"), "A date", arithmetic.date),
    Function(
        "DAYS", ("end", "start"), "The days from one date to another", arithmetic.days_between
    ),
    Function(
        "DATEDIF", ("start", "end", '"Y"'), 'Completed years, or months with "M", or days with "D"',
        arithmetic.date_difference,
    ),
    _of_date("YEAR", "The year", arithmetic.year),
    _of_date("MONTH", "The month, from 1 to 12", arithmetic.month),
    _of_date("DAY", "The day of the month", arithmetic.day),
    _of_date("WEEKDAY", "1 for Sunday to 7 for Saturday", arithmetic.weekday),
    _of_date("HOUR", "The hour, from 0 to 23", arithmetic.hour),
    _of_date("MINUTE", "The minute, from 0 to 59", arithmetic.minute),
    Function("TIME", ("hour", "minute", "second"), "A time of day", elementwise(arithmetic.time)),
)  # fmt: skip
GROUPS = {"Conditions": _LOGIC, "Numbers": _NUMBERS, "Text": _TEXT, "Dates": _DATES}
FUNCTIONS = {function.name: function for group in GROUPS.values() for function in group}


def require_known(call: Call) -> None:
    """Raise ArgumentError unless a user may call this, with so many arguments."""
    name = call.function
    if name in OPERATORS:
        return
    if name in _NOT_OFFERED:
        raise ArgumentError(f"there is no {name}: {_NOT_OFFERED[name]}")
    if name not in FUNCTIONS:
        advice = "".join(f" Did you mean {each}?" for each in get_close_matches(name, FUNCTIONS, 1))
        raise ArgumentError(f"there is no function {words.quoted(name)}.{advice}")
    if not FUNCTIONS[name].takes(len(call.arguments)):
        raise ArgumentError(f"write it as {FUNCTIONS[name].usage}.")
