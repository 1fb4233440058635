"""Which of a log's columns are summarised, and in which way."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column, Dataset
from engine.data.names import name_words

if TYPE_CHECKING:
    from engine.data.logs.log import Log

# A "fixed" column never changes within a key, and keeps its name.
Treatment = Literal["fixed", "number", "category", "date"]
Parts = tuple[tuple[str, Treatment], ...]
SUFFIXES: dict[Treatment, tuple[str, ...]] = {
    "fixed": ("",),
    "number": ("_sum", "_mean", "_min", "_max", "_last"),
    "category": ("_last", "_commonest"),
    "date": ("_min", "_max"),
}
_CODE_WORDS = {"id", "uuid", "guid", "no", "nr", "num", "nbr", "number", "code", "key", "ref"}
_NUMBERED = {"invoice", "order", "receipt", "transaction", "ticket", "sku", "row", "index"}
_NOUNS = {
    **{
        noun: noun
        for noun in (
            *("order", "purchase", "visit", "payment", "transaction", "invoice", "booking"),
            *("admission", "claim", "donation", "call", "ticket", "login", "session", "event"),
        )
    },
    **{"sale": "order", "lab": "test", "appointment": "visit", "encounter": "visit"},
}
_OF_ORDERS = {"amount", "price", "quantity", "qty", "revenue"}
_MOST_CODES = 50
_FEWEST_REPEATS = 2  # Rows that agree with an earlier one, for a column to count as fixed.


def parts_of(log: "Log", is_known: Array, taken: Collection[str], is_timed: bool) -> Parts:
    """Decide from the positions that are known. The `taken` columns are its key and its time.

    In a log that is cut off in time, any other date is left out, since it may be a later one.
    """
    positions = np.flatnonzero(is_known)
    rows, keys = log.rows[positions], log.keys[positions]

    def parts() -> Iterator[tuple[str, Treatment]]:
        for column in log.dataset.columns:
            if column.name not in taken and not column.is_list:
                treatment = _treatment(column, rows, keys)
                if treatment and not (is_timed and column.kind == "date"):
                    yield column.name, treatment

    return tuple(parts())


def _treatment(column: Column, rows: Array, keys: Array) -> Treatment | None:
    is_filled = ~column.blank[rows]
    values, keys = column.values[rows[is_filled]], keys[is_filled]
    is_repeat = np.diff(keys) == 0
    if not (np.diff(values)[is_repeat] != 0).any() and (
        column.kind != "number" or is_repeat.sum() >= _FEWEST_REPEATS
    ):
        return "fixed" if len(values) else None
    if column.kind == "number" and _is_code(column.name, values):
        return "category" if len(np.unique(values)) <= _MOST_CODES else None
    return None if column.kind == "text" else column.kind


def _is_code(name: str, values: Array) -> bool:
    parts = name_words(name) or [""]
    is_named = parts[-1] in _CODE_WORDS or (len(parts) == 1 and parts[0] in _NUMBERED)
    return is_named and not (values % 1).any()


def row_noun(log: Dataset) -> str:
    """Guess what a row of the log is, from the names of its file and its columns."""
    own = name_words(f"{log.used.sheet or ''} {log.name}")
    seen = [*own, *(word for column in log.columns for word in name_words(column.name))]
    nouns = (_NOUNS.get(word) or _NOUNS.get(word.removesuffix("s")) for word in seen)
    return next(filter(None, nouns), "order" if _OF_ORDERS.intersection(seen) else "row")
