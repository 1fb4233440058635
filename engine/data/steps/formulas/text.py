"""Functions on text. Each is worked out once for each distinct set of arguments."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.steps.formulas.arithmetic import truncated
from engine.data.steps.formulas.values import ArgumentError, FormulaValue, ValueType
from engine.data.texts import Texts

MOST_CHARACTERS = 32_767
_MOST_IN_ALL = 500_000_000
WILDCARD = re.compile(r"~[~*?]|[*?]")
_BLOCK = 10_000
_TOO_LONG = f"this makes too much text. A cell holds at most {MOST_CHARACTERS:,} characters."


def by_distinct(
    function: Callable[..., str | float | None], takes: Sequence[ValueType], gives: ValueType
) -> Callable[..., FormulaValue]:
    """Make a formula's function of a plain one, which gets text and whole numbers but no blank.

    The plain function returns None for a blank.
    """

    def apply(*values: FormulaValue) -> FormulaValue:
        arguments = [_coded(value, kind) for value, kind in zip(values, takes, strict=False)]
        of_row, combinations = _combinations([each.codes for each in arguments])
        results = _results(function, arguments, combinations, gives)
        if gives != "text":
            numbers = results.to_numpy(zero_copy_only=False)
            return values[0].like(gives, np.append(numbers, np.nan)[of_row])
        is_blank = np.append(results.is_null().to_numpy(zero_copy_only=False), True)[of_row]
        return values[0].like("text", Texts(np.where(is_blank, -1, of_row), results.fill_null("")))

    return apply


def _results(
    function: Callable[..., str | float | None],
    arguments: list[Texts],
    combinations: list[Array],
    gives: ValueType,
) -> pa.Array:
    """Call the function in blocks, between which the window's thread can run."""
    blocks = []
    size = 0
    for start in range(0, max(len(combinations[0]), 1), _BLOCK):
        columns = [
            each.distinct.take(codes[start : start + _BLOCK])
            for each, codes in zip(arguments, combinations, strict=True)
        ]
        if function is substitute:
            size += _require_room_to_substitute(*columns)
        if size > _MOST_IN_ALL:
            raise ArgumentError(_TOO_LONG)
        results = list(map(function, *(c.to_numpy(zero_copy_only=False).tolist() for c in columns)))
        if gives == "text":
            blocks.append(pa.array(results, pa.string()))
        else:
            blocks.append(pa.array(np.array(results, float)))
    return pa.concat_arrays(blocks)


def _coded(value: FormulaValue, kind: ValueType) -> Texts:
    if kind == "text":
        return value.texts()
    numbers = np.clip(truncated(value.numbers()), -1, MOST_CHARACTERS)
    return Texts.of(pa.array(np.nan_to_num(numbers).astype(int), mask=np.isnan(numbers)))


def _combinations(arguments: list[Array]) -> tuple[Array, list[Array]]:
    """Return each row's combination (-1 with any blank), and each argument's code in them."""
    varying = [codes for codes in arguments if len(codes) > 1]
    arguments = list(np.broadcast_arrays(*arguments))
    filled = np.flatnonzero(np.min(arguments, axis=0) >= 0)
    combined = np.zeros(len(filled), np.int64)
    for codes in varying:
        pairs = pa.array(combined * (int(codes.max()) + 1) + codes[filled])
        combined = pc.dictionary_encode(pairs).indices.to_numpy().astype(np.int64)
    some_row = np.zeros(combined.max(initial=-1) + 1, int)
    some_row[combined] = filled
    of_row = np.full(len(arguments[0]), -1)
    of_row[filled] = combined
    return of_row, [codes[some_row] for codes in arguments]


def _require_room(lengths: Array) -> None:
    if np.max(lengths, initial=0) > MOST_CHARACTERS or np.sum(lengths) > _MOST_IN_ALL:
        raise ArgumentError(_TOO_LONG)


def concatenate(*values: FormulaValue) -> FormulaValue:
    parts = [value.texts() for value in values]
    of_row, combinations = _combinations([part.codes for part in parts])
    pairs = list(zip(parts, combinations, strict=True))
    lengths = [pc.utf8_length(part.distinct).to_numpy()[codes] for part, codes in pairs]
    _require_room(np.sum(lengths, axis=0))
    joined = pc.binary_join_element_wise(*(part.distinct.take(codes) for part, codes in pairs), "")
    return values[0].like("text", Texts(of_row, joined))


def left(text: str, count: int = 1) -> str | None:
    return text[:count] if count >= 0 else None


def right(text: str, count: int = 1) -> str | None:
    return text[max(len(text) - count, 0) :] if count >= 0 else None


def middle(text: str, start: int, count: int) -> str | None:
    return text[start - 1 : start - 1 + count] if start >= 1 and count >= 0 else None


def trim(text: str) -> str:
    return " ".join(text.split())


def substitute(text: str, old: str, new: str) -> str:
    return text.replace(old, new) if old else text


def _require_room_to_substitute(texts: pa.Array, olds: pa.Array, news: pa.Array) -> int:
    """Refuse too long a result before it is made. Return an upper bound on its characters."""
    lengths, old, new = (
        pc.utf8_length(each).to_numpy().astype(int) for each in (texts, olds, news)
    )
    if (new > old).any():
        pairs = zip(texts.to_pylist(), olds.to_pylist(), strict=True)
        counts = np.array([text.count(part) if part else 0 for text, part in pairs])
        lengths = lengths + counts * (new - old)
        _require_room(lengths)
    return int(lengths.sum())


def find(part: str, text: str) -> int | None:
    return text.find(part) + 1 or None


def search(part: str, text: str) -> int | None:
    """Find a part in which ? is any character and * is any run of them, unless ~ comes first."""
    text = text.lower()
    start, end = None, 0
    for piece in _pieces(part.lower()):
        found = piece.search(text, end)
        if found is None:
            return None
        start, end = start or found.start() + 1, found.end()
    return start


@lru_cache(maxsize=256)
def _pieces(part: str) -> list[re.Pattern[str]]:
    """Split a part at each *. Finding the pieces in turn never has to go back."""
    pieces = [""]
    for token in re.findall(r"~[~*?]|.", part, re.DOTALL):
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += "." if token == "?" else re.escape(token[-1])
    return [re.compile(piece, re.DOTALL) for piece in pieces]


def contains(text: str, part: str) -> bool:
    return part.lower() in text.lower()
