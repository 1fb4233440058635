"""Places on a slide, and text fitted to them. PowerPoint shrinks text only once it is edited."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.common import words
from engine.plotting.text_metrics import width_of

POINT = 0.3528  # Millimetres.
LINE = 1.2  # In font sizes, as is the space between paragraphs.
SPACE = 0.6
SMALLEST = 12
_LONGEST_TEXT = 600


class Box(NamedTuple):
    """A place on a slide, in millimetres."""

    left: float
    top: float
    width: float
    height: float

    def inset(self, across: float, down: float) -> "Box":
        return Box(
            self.left + across, self.top + down, self.width - 2 * across, self.height - 2 * down
        )

    def columns(self, shares: Sequence[float], gap: float) -> list["Box"]:
        unit = (self.width - gap * (len(shares) - 1)) / sum(shares)
        lefts = (self.left + unit * sum(shares[:at]) + gap * at for at in range(len(shares)))
        return [
            Box(left, self.top, unit * share, self.height)
            for left, share in zip(lefts, shares, strict=True)
        ]

    def cut(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        """Return a top part of this height, and the rest."""
        rest = Box(self.left, self.top + height + gap, self.width, self.height - height - gap)
        return self._replace(height=height), rest


def clean(text: str, most: int = _LONGEST_TEXT) -> str:
    return words.shortened(" ".join(words.printable(text).split()), most)


def line_count(text: str, size: float, width: float, bold: bool = False) -> int:
    room, space = width / POINT, width_of(" ", size)
    lines, used = 1, -space
    for word in text.split():
        length = width_of(word, size, bold)
        if used + space + length <= room:
            used += space + length
        else:  # It starts a line, and is broken if it is longer than one.
            lines += (used > 0) + math.ceil(length / room) - 1
            used = length % room
    return lines


def height_of(texts: Sequence[str], size: float, width: float, bold: bool = False) -> float:
    lines = sum(line_count(text, size, width, bold) for text in texts)
    return (LINE * lines + SPACE * (len(texts) - 1)) * size * POINT


def fitted(texts: Sequence[str], box: Box, most: int, bold: bool = False) -> tuple[list[str], int]:
    """Return the texts and the largest size at which they fit. At the least size, they are cut."""
    texts = [clean(text) for text in texts]
    for size in range(most, SMALLEST - 1, -1):
        if height_of(texts, size, box.width, bold) <= box.height:
            return texts, size
    longest = max(map(len, texts))
    while longest > 10 and height_of(texts, SMALLEST, box.width, bold) > box.height:
        longest = int(0.9 * longest)
        texts = [words.shortened(text, longest) for text in texts]
    return texts, SMALLEST
