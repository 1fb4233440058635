"""Reads categories, free text, and answers to 'tick all that apply' such as 'Bus, Train'.

Spellings that differ only in spaces or letter case are merged. A list of choices gives a yes or no
for each choice.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column, Notation
from engine.data.names import NO_WORDS, YES_WORDS, label_key, natural_order, tidy
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings

_MOST_MERGE_NOTES = 200
ANSWERS = ("no", "yes")
_MOST_CHOICES = 40
_GLANCE = 300


def blank_among_categories(strings: UniqueStrings) -> Array:
    """Words such as NA are categories, except beside yes and no."""
    rest = strings.candidates()
    if 1 < len(rest) <= 12:
        keys = {text.casefold() for text in rest.to_pylist()}
        if keys & YES_WORDS and keys & NO_WORDS and keys <= YES_WORDS | NO_WORDS:
            lower = pc.utf8_lower(strings.texts).to_pylist()
            answers = np.array([text in ("unknown", "none") for text in lower])
            return strings.no_number & ~answers
    return strings.never_a_value


def read_categories(
    name: str,
    strings: UniqueStrings,
    blank: Array,
    keep_case: bool,
    receipt: Receipt,
    order: tuple[str, ...] = (),
) -> Column:
    """The commonest spelling of each category names it. `order` is one that the file declares."""
    texts = [tidy(text) for text in strings.texts.to_pylist()]
    groups: dict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-strings.counts, kind="stable").tolist():
        if not blank[index] and texts[index] and strings.counts[index]:
            groups[texts[index] if keep_case else label_key(texts[index])].append(index)
    places = {tidy(level): place for place, level in enumerate(order)}
    ordered = sorted(groups.values(), key=lambda group: natural_order(texts[group[0]]))
    ordered.sort(key=lambda group: places.get(texts[group[0]], len(places)))
    codes = np.full(len(texts), -1, np.int32)
    for code, group in enumerate(ordered):
        codes[group] = code
    for group in [group for group in ordered if len(group) > 1][:_MOST_MERGE_NOTES]:
        others = [strings.written.dictionary[index].as_py() for index in group[1:]]
        message = f"merged {words.named(others)} into {words.quoted(texts[group[0]])}"
        if all(texts[index] == texts[group[0]] for index in group):
            message += " (only spaces or hidden marks differ)"
        rows = np.isin(strings.of_row, group[1:])
        receipt.about_cells("Merged spelling", message, name, rows, False)
    levels = tuple(texts[group[0]] for group in ordered)
    return Column(name, "category", codes[strings.of_row], levels, strings.written)


def read_text(name: str, strings: UniqueStrings) -> Column:
    """Code the texts so that equal ones match and sort, without a Python string for each row."""
    ranks = pc.rank(pc.utf8_lower(strings.texts), tiebreaker="dense").to_numpy().astype(np.int32)
    codes = np.where(strings.never_a_value, -1, ranks - 1).astype(np.int32)
    return Column(name, "text", codes[strings.of_row], (), strings.written)


def with_choices(column: Column, receipt: Receipt) -> list[Column]:
    """Return the column and, if it holds lists of choices, a column for each choice."""
    if not column.is_coded or column.written is None or column.notation.labels:
        return [column]
    glance = column.written.dictionary[:_GLANCE]
    separator = next(filter(lambda mark: _are_lists(glance, mark), ";|,"), None)
    if separator is None:
        return [column]
    strings = UniqueStrings.of(column.written)
    lists = [_split(text, separator) for text in strings.texts.to_pylist()]
    choices, others = _choices(lists, strings)
    if len(choices) > _MOST_CHOICES:
        return [column]
    message = (
        f"{words.quoted(column.name)} lists choices, so each of {words.named(choices)} is a "
        "column of yes or no."
    )
    if others:
        message += f" Answers that only one row gives are not used: {words.named(others, 3)}."
    receipt.guess(message, column.name)
    ticked = [set(map(label_key, each)) for each in lists]
    source = replace(
        read_text(column.name, strings),
        notation=Notation(choices=choices),
        description=column.description,
    )
    return [source, *(_choice_column(source, each, ticked, strings) for each in choices)]


def part_name(whole: str, part: str) -> str:
    """Name one part of a question: 'Transport: Bus', or 'How do you travel? Bus'."""
    if not whole:
        return part
    return f"{whole} {part}" if whole[-1] in "?:." else f"{whole}: {part}"


def ticked_in(text: str, keys: Collection[str]) -> list[str]:
    """Return the choices in a new cell, whatever separates them. `keys` are the known ones."""
    parts = [part for part in map(tidy, re.split("[;|]", text)) if part]
    lists = ([part] if label_key(part) in keys else _split(part, ",") for part in parts)
    return [choice for each in lists for choice in each]


def answer_codes(choice: str, ticked: list[set[str]], strings: UniqueStrings) -> Array:
    """Return each spelling's position in ANSWERS."""
    key = label_key(choice)
    codes = np.array([key in each for each in ticked], np.int32)
    return np.where(strings.never_a_value, -1, codes)


def _choice_column(
    source: Column, choice: str, ticked: list[set[str]], cells: UniqueStrings
) -> Column:
    return Column(
        part_name(source.name, choice),
        "category",
        answer_codes(choice, ticked, cells)[cells.of_row],
        ANSWERS,
        notation=replace(source.notation, choice=(source.name, choice)),
        description=source.description and part_name(source.description, choice),
    )


def _split(text: str, separator: str) -> list[str]:
    return [part for part in map(tidy, text.split(separator)) if part]


def _are_lists(texts: pa.Array, separator: str) -> bool:
    """Look for a few choices in many combinations and orders, unlike 'Lyon, France'."""
    if (pc.sum(pc.match_substring(texts, separator)).as_py() or 0) < 3:
        return False
    split = (_split(text, separator) for text in texts.to_pylist())
    lists = {tuple(map(label_key, parts)) for parts in split if parts}
    mentions = Counter(key for keys in lists for key in keys)
    recurring = {key for key, count in mentions.items() if count > 1}
    movable = {keys[0] for keys in lists} & {key for keys in lists for key in keys[1:]}
    lengths = set(map(len, lists))
    may_be_decimals = separator == "," and max(lengths) < 3 and all(map(str.isdigit, recurring))
    return (
        3 <= len(recurring) <= min(_MOST_CHOICES, len(lists) - 1)
        and sum(mentions[key] for key in recurring) >= 0.8 * mentions.total()
        and len(movable) >= (2 if len(lengths) > 1 else len(recurring) / 2)
        and sum(len(set(keys)) < len(keys) for keys in lists) <= 0.05 * len(lists)
        and not may_be_decimals
    )


def _choices(lists: list[list[str]], strings: UniqueStrings) -> tuple[tuple[str, ...], list[str]]:
    """Return the choices, each in its commonest spelling, and the answers given only once."""
    spelled: Counter[str] = Counter()
    counts = np.where(strings.never_a_value, 0, strings.counts)
    for parts, count in zip(lists, counts.tolist(), strict=True):
        spelled.update(dict.fromkeys(parts if count else (), count))
    names: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for text, count in spelled.most_common():
        rows[names.setdefault(label_key(text), text)] += count
    choices = sorted((name for name in rows if rows[name] > 1), key=natural_order)
    return tuple(choices), [name for name in rows if rows[name] == 1]
