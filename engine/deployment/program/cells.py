"""Reads a cell by what the model knows of its column, as far as plain operations can."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.data.dataset import SPREADSHEET_DAY_OF_1970, Column, Dataset, ImportOptions, Notation
from engine.data.names import BLANK_WORDS, NEVER_A_VALUE, NO_WORDS, YES_WORDS
from engine.data.reading.cells.centuries import LAST_YEAR
from engine.data.reading.cells.dates import MILLISECONDS_A_DAY
from engine.data.reading.cells.raw_column import RawColumn, unread_column
from engine.data.reading.conform.table import conform_table
from engine.data.schema import ColumnSchema
from engine.data.texts import strings
from engine.deployment.program.nodes import (
    Node,
    Plain,
    call,
    choose,
    floor,
    holds,
    is_blank,
    look_up,
    otherwise,
)

NO_NUMBER = dict.fromkeys(sorted(BLANK_WORDS), 1.0)
NO_VALUE = dict.fromkeys(sorted(NEVER_A_VALUE), 1.0)
NO_DATE = dict.fromkeys(
    (
        "0",
        "000000",
        "00000000",
        "99999999",
        "0000-00-00",
        "0000-00-00 00:00:00",
        "00/00/0000",
        "00.00.0000",
    ),
    1.0,
)
ANSWERS = dict.fromkeys(sorted(YES_WORDS), 1.0) | dict.fromkeys(sorted(NO_WORDS), 0.0)


def key_of(text: Node) -> Node:
    return call("lower", call("trim", text))


def plain_key(text: str) -> str:
    return " ".join(text.split()).lower()


def spellings(text: str) -> list[str]:
    """Return the text's key, and the others that Foldwise takes for it: 'Yes.', or 1.0 for 1."""
    key = plain_key(text)
    if whole := re.fullmatch(r"([-+]?\d+)(\.0{0,2})?", key):
        return list(dict.fromkeys([key, whole[1], f"{whole[1]}.0", f"{whole[1]}.00"]))
    bare = key.removesuffix(".") or key
    return list(dict.fromkeys([key, bare, f"{bare}."])) if key else [key]


def by_spelling(pairs: Iterable[tuple[str, Plain]]) -> dict[str, Plain]:
    """Return a table to look keys up in. The first of two that are spelled alike counts."""
    pairs = list(pairs)
    table: dict[str, Plain] = {}
    for text, value in pairs:
        table.setdefault(plain_key(text), value)
    for text, value in pairs:
        for key in spellings(text):
            table.setdefault(key, value)
    return table


def read_text(text: Node) -> Node:
    return choose(look_up(key_of(text), NO_VALUE, 0), None, call("strip", text))


def read_category(text: Node, schema: ColumnSchema, offered: Collection[str]) -> Node:
    """Read a cell as one of the levels that are `offered`, or else as it is written."""
    trimmed = call("trim", text)
    key = call("lower", trimmed)
    wanted = set(map(plain_key, offered))
    levels = [level for level in schema.levels if plain_key(level) in wanted]
    table = {k: level for k, level in _levels_by_key(schema, levels).items() if level in levels}
    level = look_up(key, table, choose(look_up(key, NO_NUMBER, 0), None, trimmed))
    alike = Counter(map(plain_key, levels))
    return look_up(trimmed, {each: each for each in levels if alike[plain_key(each)] > 1}, level)


def _levels_by_key(schema: ColumnSchema, levels: Sequence[str]) -> dict[str, str]:
    """Foldwise itself is dataset what it takes each likely spelling for."""
    others = [*ANSWERS, "1", "0", *(words.number(code) for code, _ in schema.notation.labels)]
    for level in levels:
        if amount := re.fullmatch(r"\D{0,3}?(-?\d+(?:[.,]\d+)?)\D*", level):
            others.append(words.number(float(amount[1].replace(",", "."))))
    keys = list(by_spelling((text, None) for text in (*levels, *others)))
    whole = replace(schema, notation=replace(schema.notation, choice=None))
    dataset = dataset_of([column_of(schema.name, keys)], ImportOptions())
    codes = conform_table([whole], dataset).columns[0].values.tolist()
    pairs = zip(keys, codes, strict=True)
    found = {key: schema.levels[code] for key, code in pairs if 0 <= code < len(schema.levels)}
    return {plain_key(level): level for level in levels} | found


def column_of(name: str, texts: Sequence[str]) -> Column:
    return unread_column(name, RawColumn(strings(texts)))


def dataset_of(columns: Sequence[Column], options: ImportOptions) -> Dataset:
    rows = np.arange(len(columns[0].values)) + 1
    return Dataset("The cases", tuple(columns), rows, (), options, options)


def read_choice(text: Node, notation: Notation) -> Node:
    """Read whether a list such as 'Bus; Train' has one choice."""
    assert notation.choice is not None
    marks = "|" if any("," in choice for choice in notation.choices) else "|,"
    listed = key_of(read_text(text))
    for old in (*marks, " ;", "; "):
        listed = call("replace", listed, old, ";")
    place = call("find", f";{plain_key(notation.choice[1])};", call("join", ";", listed, ";"))
    return choose(is_blank(listed), None, choose(is_blank(place), "no", "yes"))


def read_number(text: Node, notation: Notation) -> Node:
    """Read a number without its unit and thousands marks. In 2,5 and 0,125 the comma is decimal."""
    own = notation.decimal or "."
    other = "," if own == "." else "."
    for part in filter(None, (*notation.unit.split(), " ")):
        text = call("replace", text, part, "")
    fourth_last = call("middle", text, call("max", call("length", text) - 3, 1), 1)
    is_long = (call("length", text) > 4) * (1 - call("same", call("middle", text, 1, 1), "0"))
    has_own = 1 - is_blank(call("find", own, text))
    is_grouped = call("max", has_own, call("same", fourth_last, other) * is_long)
    text = call("replace", text, other, choose(is_grouped, "", "."))
    return call("read number", text if own == "." else call("replace", text, ",", "."))


def code_of(text: Node, number: Node, notation: Notation) -> Node:
    """Return a number's cell if it has a unit or leading zeros, which it keeps as text."""
    text = call("trim", text)
    has_zeros = call("same", call("middle", text, 1, 1), "0") * (number >= 1)
    has_unit = (1 - is_blank(call("find", notation.unit, text))) if notation.unit else 0
    return choose(call("max", has_zeros, has_unit), text, None)


def number_words(schema: ColumnSchema) -> Mapping[str, Plain]:
    """Return the words that stand for numbers in this column."""
    table: dict[str, Plain] = {}
    if (schema.least, schema.most) == (0, 1) and not schema.places:
        table |= ANSWERS
    if infinities := schema.notation.infinities:
        table |= dict.fromkeys(("-inf", "-infinity"), infinities[0])
        table |= dict.fromkeys(("inf", "+inf", "infinity"), infinities[1])
    return table | {plain_key(label): code for code, label in schema.notation.labels}


def spreadsheet_date(number: Node) -> Node:
    return floor((number - SPREADSHEET_DAY_OF_1970) * MILLISECONDS_A_DAY + 0.5) / MILLISECONDS_A_DAY


def read_date(text: Node, notation: Notation) -> Node:
    """Read a date such as 2024-01-31, or one with its parts in the training data's order."""
    text = call("replace", call("trim", text), "/", "-")
    days = call("read date", text)
    if notation.day_first is None:
        return days
    day_text, clock = split(call("join", text, " "), " ")
    first, rest = split(call("replace", day_text, ".", "-"), "-")
    parts = [call("read number", each) for each in (first, *split(rest, "-"))]
    day, month, year = parts
    if notation.year_first:
        year, month, day = parts
    elif not notation.day_first:
        month, day, year = parts
    date = real_date(full_year(year, notation), month, day)
    return otherwise(days, date + time_of_day(call("trim", clock)))


def full_year(year: Node, notation: Notation) -> Node:
    last = notation.last_year or LAST_YEAR
    return choose(year < 100, last - (last - year) % 100, year)


def real_date(year: Node, month: Node, day: Node) -> Node:
    """Return the day since 1970, or a blank for one such as 30 February."""
    date = call("first day", (year - 1970) * 12 + month - 1) + day - 1
    is_real = call("=", call("day", date), day) * call("=", call("month", date), month)
    return choose(is_real, date, None)


def split(text: Node, mark: str) -> tuple[Node, Node]:
    place = call("find", mark, text)
    return call("middle", text, 1, place - 1), call("middle", text, place + 1, 99)


def time_of_day(clock: Node) -> Node:
    """Read a time such as 15:04 or 3:04 PM as a part of a day. No time at all is 0."""
    clock = call("lower", clock)
    digits = call("trim", call("replace", call("replace", clock, "am", ""), "pm", ""))
    padding = choose(holds(call("=", call("find", ":", digits), 2)), "0", "")
    time = call("read date", call("join", "1970-01-01 ", padding, digits))
    afternoon = choose(is_blank(call("find", "pm", clock)), 0, 0.5)
    time = choose(call("same", digits, clock), time, time % 0.5 + afternoon)
    return choose(call("same", clock, ""), 0, time)
