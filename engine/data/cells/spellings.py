"""A column's distinct spellings. Reading works on these, and so is quick on long columns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Array
from engine.data.names import BLANK_WORDS, NEVER_A_VALUE

_NEVER_SET, _BLANK_SET = pa.array(NEVER_A_VALUE), pa.array(sorted(BLANK_WORDS))


def flags(condition: Any) -> Array:
    return condition.to_numpy(zero_copy_only=False)


def matches(texts: Any, pattern: str) -> Array:
    return flags(pc.match_substring_regex(texts, pattern))


@dataclass(frozen=True)
class Spellings:
    written: Any  # The cells, as a dictionary array.
    texts: Any  # Each distinct spelling, without spaces and quotes around it.
    of_row: Array
    counts: Array
    never_a_value: Array
    no_number: Array

    @classmethod
    def of(cls, cells: Any) -> Self:
        written = pc.dictionary_encode(cells)
        texts = pc.utf8_trim(pc.utf8_trim_whitespace(written.dictionary), "\x00\u200b\ufeff")
        if pc.any(pc.starts_with(texts, "'")).as_py():
            texts = pc.replace_substring_regex(texts, r"^'(.*)'$|^'([-+0-9][^']*)$", r"\1\2")
        of_row = written.indices.to_numpy()
        lower = pc.utf8_lower(texts)
        return cls(
            written,
            texts,
            of_row,
            np.bincount(of_row, minlength=len(texts)),
            flags(pc.is_in(lower, _NEVER_SET)),
            flags(pc.is_in(lower, _BLANK_SET)),
        )

    def cells_in(self, chosen: Array) -> int:
        return int(self.counts[chosen].sum())

    def candidates(self) -> Any:
        """The spellings that might be numbers or dates."""
        return self.texts.filter(pa.array(~self.no_number))

    def spread(self, values: Array) -> Array:
        """Values of the candidates, laid out over all spellings."""
        full = np.full(len(self.texts), np.nan)
        full[~self.no_number] = values
        return full
