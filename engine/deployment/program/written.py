"""Reads numbers and dates in the further ways that a column's specimens show.

Each way adds to every export, so only those that the training file used are built.
"""

import calendar
import re

import numpy as np

from engine.data.reading.cells.dates import FIRST_DAY_NUMBER, LAST_DAY_NUMBER, DateCells
from engine.data.reading.cells.number_cells import POWERS, is_currency
from engine.data.schema import ColumnSchema
from engine.data.texts import strings
from engine.deployment.program import cells
from engine.deployment.program.nodes import (
    Node,
    call,
    choose,
    floor,
    holds,
    is_blank,
    look_up,
    otherwise,
)

_AFFIX = re.compile(r"(?!e[-+]?\d)[^\d\s.,'’()<>=≤≥+−–-]+(?:(?<=m)[23]|\.(?!\d))?")
_WORD = re.compile(r"[^\W\d_]{3,}")
_FIRST_PACKED, _LAST_PACKED = 19000101, 21001231


def _has(part: str, text: Node) -> Node:
    return 1 - is_blank(call("find", part, text))


def _without(text: Node, parts: list[str]) -> Node:
    for part in sorted(parts, key=lambda each: (-len(each), each)):
        text = call("replace", text, part, "")
    return text


def read_amount(key: Node, schema: ColumnSchema) -> Node:
    """Read such cells as ($1,200), <0.5 or €3k from their lower-case text."""
    shown = " ".join(schema.specimens).lower()
    unit = schema.notation.unit
    affixes = {*unit.lower().split(), *_AFFIX.findall(shown)}
    powers = {each: POWERS[each.rstrip(".")] for each in affixes if each.rstrip(".") in POWERS}
    if not is_currency(unit):
        powers = {}
    text = key
    for dash in "−–":
        text = call("replace", text, dash, "-") if dash in shown else text
    text = _without(text, [*affixes.difference(powers), *(m for m in "'’" if m in shown)])
    signs = [sign for sign in "()<>=≤≥" if sign in shown]
    bare = _without(text, [*powers, *signs, " "])
    if re.search(r"\d\D*-( |$)", shown):  # A minus sign that follows the number.
        is_after = call("same", call("middle", bare, call("max", call("length", bare), 1), 1), "-")
        bare = choose(is_after, call("join", "-", call("replace", bare, "-", "")), bare)
    value = cells.read_number(bare, schema.without_unit().notation)
    if "(" in signs:
        value = choose(_has("(", text), 0 - value, value)
    if "<" in signs or ">" in signs:
        value = _beyond_limit(value, text, bare, schema.notation.decimal or ".")
    scaled = value
    for affix in sorted(powers, key=lambda each: (len(each), each)):
        scaled = choose(_has(affix, text), _rounded(value * 10.0 ** powers[affix], 6), scaled)
    if any("-" in each and not re.search(r"\d", each) for each in schema.specimens):
        is_zero = call("same", bare, "-") * (call("length", key) > 1)  # As accountants write it.
        return choose(is_zero, 0, scaled)
    return scaled


def _rounded(value: Node, places: int) -> Node:
    return floor(value * 10.0**places + 0.5) / 10.0**places


def _beyond_limit(limit: Node, text: Node, bare: Node, mark: str) -> Node:
    """Half of a detection limit stands in for a value below it. Otherwise, the next value does."""
    places = otherwise(call("length", bare) - call("find", mark, bare), 0)
    step = call("read number", call("join", "1e-", call("spell", places)))
    below = choose(limit > 0, limit / 2, limit - step)
    beyond = choose(_has("<", text), below, choose(_has(">", text), limit + step, limit))
    return choose(_has("=", text), limit, beyond)


def in_trained_scale(value: Node, key: Node, schema: ColumnSchema) -> tuple[Node, Node]:
    """Return the value in percent if the model learned it so, and whether it was a fraction."""
    size = call("abs", value)
    is_bare = 1 - _has(schema.notation.unit, key)
    is_fraction = holds(is_bare * (size > 0) * (size <= schema.largest_fraction))
    return choose(is_fraction, _rounded(value * 100, 9), value), is_fraction


def read_percentage(key: Node, schema: ColumnSchema) -> Node:
    """Read 57% as 0.57, for a column of fractions."""
    percent = cells.read_number(call("replace", key, "%", ""), schema.notation)
    return choose(_has("%", key), _rounded(percent, 12) / 100, None)


def read_day(text: Node, schema: ColumnSchema) -> Node:
    """Read a date from its text, which may also be such as 21 Jul 2023, 2023/7/21 or 20230721."""
    days = cells.read_date(text, schema.notation)
    if any(map(str.isdigit, schema.specimens)):
        days = otherwise(days, day_from_number(call("read number", call("trim", text))))
    months = _month_names(schema.specimens)
    if months or any(re.match(r"\d{4}\D", each) for each in schema.specimens):
        days = otherwise(_from_words(cells.key_of(text), months, schema), days)
    return days


def day_from_number(number: Node) -> Node:
    """Read a spreadsheet's day number, or a date without marks."""
    year, month = floor(number / 10_000), floor(number / 100) % 100
    is_packed = (number >= _FIRST_PACKED) * (number <= _LAST_PACKED)
    packed = cells.real_date(choose(is_packed, year, None), month, number % 100)
    is_serial = (number >= FIRST_DAY_NUMBER) * (number <= LAST_DAY_NUMBER)
    return choose(is_serial, cells.spreadsheet_date(number), packed)


def _month_names(specimens: tuple[str, ...]) -> dict[str, float]:
    """Return the number of each month that the specimens name and, if any, of the English ones."""

    def numbered(names: list[str]) -> dict[str, float]:
        dates = DateCells.of(strings([f"1 {name} 2013" for name in names]))
        is_read = ~np.isnan(dates.milliseconds)
        return {name: float(dates.month[at]) for at, name in enumerate(names) if is_read[at]}

    found = numbered(sorted(set(_WORD.findall(" ".join(specimens).lower()))))
    english = [name.lower() for name in (*calendar.month_abbr, *calendar.month_name) if name]
    return numbered(english) | found if found else {}


def _from_words(key: Node, months: dict[str, float], schema: ColumnSchema) -> Node:
    """Read a date whose order is plain, since it names its month or starts with its year."""
    for mark in "/-.,":
        key = call("replace", key, mark, " ")
    rest = call("join", call("trim", key), "   ")
    parts = []
    for _ in range(3):
        part, rest = cells.split(rest, " ")
        parts.append(part)
    first, second, third = (call("read number", each) for each in parts)
    third = choose(call("same", parts[2], ""), 1, third)  # A month stands for its first day.
    leading, middle = (look_up(each, months, None) for each in parts[:2])
    is_year_first, is_year_second = holds(first >= 1000), holds(second >= 1000)
    month = choose(is_year_first, otherwise(second, middle), otherwise(leading, middle))
    year = choose(is_year_first, first, choose(is_year_second, second, third))
    day = choose(call("max", is_year_first, is_year_second), third, otherwise(first, second))
    year = cells.full_year(year, schema.notation)
    return cells.real_date(year, month, day) + cells.time_of_day(call("trim", rest))
