"""Answers to 'tick all that apply', such as 'Bus, Train': one yes or no for each choice."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.data.dataset import Column, Notation
from engine.data.names import label_key, natural_order, tidy
from engine.data.reading.cells.categories import read_text
from engine.data.reading.cells.receipt import Receipt
from engine.data.reading.cells.unique_strings import UniqueStrings

ANSWERS = ("no", "yes")
_MOST_CHOICES = 40
_GLANCE = 300


def with_choices(column: Column, receipt: Receipt) -> list[Column]:
    """The column and, if it holds lists of choices, after it a column for each."""
    if not column.is_coded or column.written is None or column.notation.labels:
        return [column]
    glance = column.written.dictionary[:_GLANCE]
    separator = next(filter(lambda mark: _are_lists(glance, mark), ";|,"), None)
    if separator is None:
        return [column]
    spellings = UniqueStrings.of(column.written)
    lists = [_split(text, separator) for text in spellings.texts.to_pylist()]
    choices, others = _choices(lists, spellings)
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
        read_text(column.name, spellings),
        notation=Notation(choices=choices),
        description=column.description,
    )
    return [source, *(_choice_column(source, each, ticked, spellings) for each in choices)]


def part_name(whole: str, part: str) -> str:
    """For one part of a question: 'Transport: Bus', or 'How do you travel? Bus'."""
    if not whole:
        return part
    return f"{whole} {part}" if whole[-1] in "?:." else f"{whole}: {part}"


def ticked_in(text: str, known: Collection[str]) -> list[str]:
    """The choices in a new cell, whatever separates them. `known` has the choices' keys."""
    parts = [part for part in map(tidy, re.split("[;|]", text)) if part]
    lists = ([part] if label_key(part) in known else _split(part, ",") for part in parts)
    return [choice for each in lists for choice in each]


def answer_codes(choice: str, ticked: list[set[str]], spellings: UniqueStrings) -> Array:
    """By spelling, positions in ANSWERS."""
    key = label_key(choice)
    codes = np.array([key in each for each in ticked], np.int32)
    return np.where(spellings.never_a_value, -1, codes)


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
    """A few choices in many combinations, and in any place. Not 'Yes, often' or 'Lyon, France'."""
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


def _choices(lists: list[list[str]], spellings: UniqueStrings) -> tuple[tuple[str, ...], list[str]]:
    """Each under its commonest spelling, and the answers that are given only once."""
    spelled: Counter[str] = Counter()
    counts = np.where(spellings.never_a_value, 0, spellings.counts)
    for parts, count in zip(lists, counts.tolist(), strict=True):
        spelled.update(dict.fromkeys(parts if count else (), count))
    names: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for text, count in spelled.most_common():
        rows[names.setdefault(label_key(text), text)] += count
    choices = sorted((name for name in rows if rows[name] > 1), key=natural_order)
    return tuple(choices), [name for name in rows if rows[name] == 1]
