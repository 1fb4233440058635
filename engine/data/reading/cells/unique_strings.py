"""A column's distinct spellings. Reading works on these, and so is quick on long columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.names import BLANK_WORDS, NEVER_A_VALUE

_NEVER_SET = pa.array(NEVER_A_VALUE)
_BLANK_SET = pa.array(sorted(BLANK_WORDS))
_HIDDEN = "\x00\u200b\ufeff"
_FEW = 32  # For so few, Python is done before Arrow has started.


def flags(condition: pa.Array) -> Array:
    return condition.to_numpy(zero_copy_only=False)


def matches(texts: pa.Array, pattern: str) -> Array:
    return flags(pc.match_substring_regex(texts, pattern))


@dataclass(frozen=True)
class UniqueStrings:
    written: pa.DictionaryArray  # The cells.
    texts: pa.Array  # Each distinct spelling, without spaces and quotes around it.
    of_row: Array
    counts: Array
    never_a_value: Array
    no_number: Array
    typed: Array | None  # The number that the file held behind each spelling, or else NaN.

    @classmethod
    def of(cls, cells: pa.Array, typed: Array | None = None) -> Self:
        """`typed` is by row, as in a Column."""
        written = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
        of_row = written.indices.to_numpy()
        texts, never_a_value, no_number = _strip_and_classify(written.dictionary)
        counts = np.bincount(of_row, minlength=len(texts))
        if typed is None:
            return cls(written, texts, of_row, counts, never_a_value, no_number, None)
        held = np.full(len(texts), np.nan)
        rows = np.flatnonzero(~np.isnan(typed))
        held[of_row[rows]] = typed[rows]
        as_text = np.isnan(held)
        return cls(
            written, texts, of_row, counts, never_a_value & as_text, no_number & as_text, held
        )

    def cells_in(self, chosen: Array) -> int:
        return int(self.counts[chosen].sum())

    def candidates(self) -> pa.Array:
        """Return the spellings that might be numbers or dates."""
        return self.texts.filter(pa.array(~self.no_number)) if self.no_number.any() else self.texts

    def typed_candidates(self) -> Array | None:
        return None if self.typed is None else self.typed[~self.no_number]

    def spread(self, values: Array) -> Array:
        """Lay the candidates' values out over all spellings, with NaN or False for the rest."""
        full = np.full(len(self.texts), False if values.dtype == bool else np.nan)
        full[~self.no_number] = values
        return full


def _strip_and_classify(strings: pa.Array) -> tuple[pa.Array, Array, Array]:
    """Return the bare texts, which are never a value, and which are no number."""
    if len(strings) <= _FEW:
        written = strings.to_pylist()
        bare = [text.strip().strip(_HIDDEN) for text in written]
        if not any(text.startswith("'") for text in bare):
            return (
                strings if bare == written else pa.array(bare, pa.string()),
                np.array([text.lower() in NEVER_A_VALUE for text in bare], bool),
                np.array([text.lower() in BLANK_WORDS for text in bare], bool),
            )
    texts = pc.utf8_trim(pc.utf8_trim_whitespace(strings), _HIDDEN)
    if pc.any(pc.starts_with(texts, "'")).as_py():
        texts = pc.replace_substring_regex(texts, r"^'(.*)'$|^'([-+0-9][^']*)$", r"\1\2")
    lower = pc.utf8_lower(texts)
    return texts, flags(pc.is_in(lower, _NEVER_SET)), flags(pc.is_in(lower, _BLANK_SET))
