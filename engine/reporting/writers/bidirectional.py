"""Hebrew and Arabic in a PDF, which places letters from left to right just as it is given them."""

import re
from copy import copy

from arabic_reshaper import ArabicReshaper
from bidi.algorithm import get_display
from reportlab import platypus
from reportlab.platypus.paragraph import ParaLines

_RESHAPER = ArabicReshaper({"delete_harakat": False})
_LETTERS = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
# Each name is turned by itself, or it would draw in the figures and brackets of our own sentence.
_NAME = re.compile(rf"{_LETTERS}(?:[\s\d.,:/'\"%+-]+{_LETTERS})*(?: \d+(?=”|$))?")


def joined(text: str) -> str:
    """With each Arabic letter in the form that its neighbours call for."""
    return _NAME.sub(lambda name: _RESHAPER.reshape(name[0]), text)


def _as_seen(text: str) -> str:
    return _NAME.sub(lambda name: get_display(name[0]), text)


class BidiParagraph(platypus.Paragraph):
    """Turns each line only as it is drawn: turned sooner, a long name would read upwards."""

    blPara: ParaLines

    def draw(self) -> None:
        as_read = self.blPara
        self.blPara = copy(as_read)
        if as_read.kind == 0:  # In one font, a line is its spare width and its words.
            self.blPara.lines = [
                (spare, _as_seen(" ".join(words)).split(" ")) for spare, words in as_read.lines
            ]
        else:
            self.blPara.lines = [
                line.clone(words=[run.clone(text=_as_seen(run.text)) for run in line.words])
                for line in as_read.lines
            ]
        super().draw()
        self.blPara = as_read
