"""Texts grouped by shape: '$1,250' and '$9,999' are both '$0,000'.

A column of a million numbers or dates has only a few shapes. Each is parsed once, in Python, and
the digits of all its texts are then read together, by position.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from engine.common.arrays import Array

ZERO = ord("0")
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
LONGEST = 80  # No number or date is written at greater length.


@dataclass(frozen=True)
class ShapeGroup:
    """The texts of one shape."""

    shape: str
    positions: Array
    letters: Array  # Texts by bytes.

    def span(self, start: int, stop: int) -> Array:
        """Return the bytes behind these characters of the shape."""
        return self.letters[:, len(self.shape[:start].encode()) : len(self.shape[:stop].encode())]

    def whole(self, start: int, stop: int) -> Array:
        """Return the whole numbers that these characters spell, or 0 if there are none."""
        digits = self.span(start, stop).astype(np.int64) - ZERO
        return digits @ 10 ** np.arange(digits.shape[1] - 1, -1, -1)


@dataclass(frozen=True)
class Shapes:
    texts: pa.Array
    shapes: list[str]
    of_text: Array

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        if not len(texts):
            return cls(texts, [], np.zeros(0, np.int32))
        if texts.offset:
            texts = pa.concat_arrays([texts, texts[:0]])
        _, offsets, data = texts.buffers()
        zeroed = pa.py_buffer(data.to_pybytes().translate(_ZEROED))
        shapes = pa.Array.from_buffers(pa.string(), len(texts), [None, offsets, zeroed])
        if len(texts) == 1:
            found = cls(texts, shapes.to_pylist(), np.zeros(1, np.int32))
        else:
            encoded = shapes.dictionary_encode()
            found = cls(texts, encoded.dictionary.to_pylist(), encoded.indices.to_numpy())
        if any(map(_has_wide_digits, found.shapes)):
            plain = [unicodedata.normalize("NFKC", text) for text in texts.to_pylist()]
            return cls.of(pa.array(plain, pa.string()))
        return found

    def groups(self, wanted: list[bool]) -> Iterator[ShapeGroup]:
        """Yield the texts of each wanted shape."""
        if len(self.shapes) == 1 and wanted[0]:
            yield ShapeGroup(self.shapes[0], np.arange(len(self.texts)), _letters(self.texts))
            return
        order = np.argsort(self.of_text, kind="stable")
        ends = np.cumsum(np.bincount(self.of_text)).tolist()
        for code in np.flatnonzero(wanted).tolist():
            positions = order[ends[code - 1] if code else 0 : ends[code]]
            yield ShapeGroup(self.shapes[code], positions, _letters(self.texts.take(positions)))


def _has_wide_digits(shape: str) -> bool:
    return not shape.isascii() and any("０" <= letter <= "９" for letter in shape)


def _letters(texts: pa.Array) -> Array:
    _, offsets, data = texts.buffers()
    end = int(np.frombuffer(offsets, np.int32, 1, 4 * len(texts))[0])
    return np.frombuffer(data, np.uint8, end).reshape(len(texts), -1)
