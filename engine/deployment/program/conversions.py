"""Translates the conversions of a settled formula: engine/data/steps/formulas/conversions.py."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Notation
from engine.data.reading.cells.dates import FIRST_DAY_NUMBER, LAST_DAY_NUMBER
from engine.data.steps.formulas.cells import RANGES
from engine.data.steps.formulas.conversions import NO_NUMBER
from engine.deployment.program import cells
from engine.deployment.program.nodes import (
    Node,
    call,
    choose,
    floor,
    holds,
    is_blank,
    node_of,
    otherwise,
)
from engine.deployment.program.values import TypedNode

_REST = 99  # More characters than any number or time has.


@dataclass(frozen=True, eq=False)
class Range(TypedNode):
    bounds: tuple[Node, ...] = ()


def bounds_of(value: TypedNode) -> tuple[Node, ...]:
    """Return the least and the greatest that a value could be."""
    return value.bounds if isinstance(value, Range) else (number_of(value),) * 2


def number_of(value: TypedNode) -> Node:
    """Return a value as a number, which for a date is a spreadsheet's day number."""
    return value.node + SPREADSHEET_DAY_OF_1970 if value.type == "date" else value.number


def word(constant: TypedNode) -> str:
    return str(constant.node.value or "")


def read_number(value: TypedNode, mark: TypedNode, unit: TypedNode) -> TypedNode:
    notation = replace(value.notation, decimal=word(mark), unit=word(unit))
    return TypedNode("number", number_of(replace(value, notation=notation)))


def read_number_or_word(value: TypedNode, *notation: TypedNode) -> TypedNode:
    number = read_number(value, *notation).node
    return TypedNode("number", otherwise(number, choose(value.blank, None, NO_NUMBER)))


def read_range(value: TypedNode, mark: TypedNode, unit: TypedNode, *forms: TypedNode) -> TypedNode:
    text = value.node if value.type == "text" else node_of(value.written)
    squeezed = call("replace", call("lower", text), " ", "")
    low = high = node_of(None)
    for form in map(word, forms):
        first, last = _ends(squeezed, form, Notation(decimal=word(mark)))
        least, most = first - RANGES[form].below, last + RANGES[form].above
        is_sound = holds(least <= most)
        low, high = choose(is_sound, least, low), choose(is_sound, most, high)
    number = read_number(value, mark, unit).node
    if value.type == "text":
        number = choose(is_blank(low), number, None)
    return Range("number", number, bounds=(otherwise(number, low), otherwise(number, high)))


def _ends(text: Node, form: str, notation: Notation) -> tuple[Node, Node]:
    """Return the first and the last number of a text that has this form."""
    start, *between, end = form.split("#")
    count = call("max", call("length", text) - (len(start) + len(end)), 0)
    inner = call("middle", text, len(start) + 1, count)
    inner = choose(call("same", call("join", start, inner, end), text), inner, None)
    first, last = _split(inner, between[0]) if between else (inner, inner)
    number = cells.read_number(first, notation)
    return number, cells.read_number(last, notation) if between else number


def _split(text: Node, mark: str) -> tuple[Node, Node]:
    place = call("find", mark, text)
    return call("middle", text, 1, place - 1), call("middle", text, place + len(mark), _REST)


def read_time(value: TypedNode) -> TypedNode:
    if value.type != "text":
        return TypedNode("number", value.node / 24)
    is_morning, is_evening = (1 - is_blank(call("find", half, value.key)) for half in ("am", "pm"))
    clock = value.key
    for part in ("am", "pm", " "):
        clock = call("replace", clock, part, "")
    hours, rest = _split(clock, ":")
    minutes, seconds = _split(call("join", rest, ":00"), ":")
    hour, minute, second = (
        call("read number", each) for each in (hours, minutes, call("middle", seconds, 1, 2))
    )
    hour = choose(call("max", is_morning, is_evening), hour % 12 + is_evening * 12, hour)
    is_sound = call("=", call("length", minutes), 2) * (minute < 60) * (second < 60) * (hour >= 0)
    return TypedNode("number", choose(is_sound, ((hour * 60 + minute) * 60 + second) / 86400, None))


def read_date(value: TypedNode, order: TypedNode) -> TypedNode:
    if value.type == "date" or (value.type == "text" and value.is_constant):
        return TypedNode("date", value.days)
    if value.type != "text":
        return TypedNode("date", _days_from_number(value.node))
    notation = Notation(day_first=word(order) == "dmy", year_first=word(order) == "ymd")
    counted = _days_from_number(call("read number", value.key))
    return TypedNode("date", otherwise(cells.read_date(value.node, notation), counted))


def _days_from_number(number: Node) -> Node:
    """Read a number such as 20240131, or a spreadsheet's day number."""
    packed = choose((number >= 19000101) * (number <= 21001231), number, None)
    year, month, day = floor(packed / 10_000), floor(packed / 100) % 100, packed % 100
    date = call("first day", (year - 1970) * 12 + month - 1) + day - 1
    is_real = call("=", call("day", date), day) * call("=", call("month", date), month)
    is_counted = (number >= FIRST_DAY_NUMBER) * (number <= LAST_DAY_NUMBER)
    return choose(is_counted, cells.spreadsheet_date(number), choose(is_real, date, None))


CONVERSIONS: dict[str, Callable[..., TypedNode]] = {
    "READ.NUMBER": read_number,
    "READ.EITHER": read_number_or_word,
    "READ.RANGE": read_range,
    "READ.TIME": read_time,
    "READ.DATE": read_date,
    "READ.TEXT": lambda value: TypedNode("text", value.text, value.notation),
    "READ.CELL": lambda value: value.as_kind("text"),
}
