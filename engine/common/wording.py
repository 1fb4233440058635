"""What the user calls the rows and the classes, for every sentence, axis and slide to use."""

import re
from dataclasses import dataclass, replace

from engine.common import words

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_LONGEST = 60
_LONGEST_VALUE = 40
# A class that says nothing without the name of its column.
_BARE = re.compile(r"(?i)yes|no|true|false|[ynft]|ja|nein|oui|non|s[ií]|[-+<>≤≥=\d.,\s–]+")


def plural(noun: str) -> str:
    """Return the English plural, as far as rules can tell it."""
    *before, last = noun.split(" ")
    if last.lower() in _IRREGULAR:
        return " ".join([*before, _IRREGULAR[last.lower()]])
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


def tidied(text: str) -> str:
    """Return typed words as they are kept: on one line, and short enough for an axis."""
    return " ".join(words.printable(text).split())[:_LONGEST]


@dataclass(frozen=True)
class KeyFigure:
    """A figure to be shown large, at the head of a page or on a slide."""

    value: str  # “46 of 100”
    meaning: str  # “customers who left are found”
    note: str = ""  # “flagging from 50% up”


@dataclass(frozen=True)
class Wording:
    """In a Plan it holds only what the user has said, and `wording_of` guesses the rest.

    All of it is the user's text, to be escaped wherever it goes.
    """

    singular: str = ""
    plural: str = ""
    classes: tuple[tuple[str, str], ...] = ()  # A class, and its rows: “customers who left”.
    target: str = ""  # The title of the column to predict.
    cut_offs: int = 0  # Of a log, at each of which one customer is a case.
    within: str = ""  # The time that the outcome is limited to: “within 5 years”.

    @property
    def row(self) -> str:
        return self.singular or "row"

    @property
    def rows(self) -> str:
        return self.plural or plural(self.row)

    @property
    def new_rows(self) -> str:
        """Those that a model has yet to meet: “new customers”."""
        if self.cut_offs:
            return "later outcomes"
        return f"new {self.rows}" if self.singular else "new cases"

    def counted(self, count: int) -> str:
        return words.counted(count, self.row, self.rows)

    def counted_cases(self, count: int) -> str:
        """Count what was learned from, which in a log is more than the customers."""
        if self.cut_offs < 2:
            return self.counted(count)
        return f"{words.counted(count, 'case')} ({self.rows} at {self.cut_offs} cut-offs)"

    def is_named(self, name: str) -> bool:
        return name in dict(self.classes)

    def members(self, name: str) -> str:
        """Return the rows of a class, to follow a number or “the”: “customers who left”."""
        if self.is_named(name):
            return dict(self.classes)[name]
        value = words.clipped(name, _LONGEST_VALUE)
        if self.target and _BARE.fullmatch(name):
            return f"{self.rows} with {words.clipped(self.target, _LONGEST_VALUE)} = {value}"
        return f"{self.rows} marked {words.quoted(value)}"

    def timed(self, text: str) -> str:
        """Follow words for the outcome by its time limit, unless they have one of their own."""
        has_limit = re.search(r"(?i)\bwithin\b|\d[ -]?(day|week|month|year)", text)
        return text if has_limit or not self.within else f"{text} {self.within}"

    def label(self, name: str) -> str:
        """Return a class's name to stand alone, as on an axis: “Left”."""
        if not self.is_named(name):
            return name
        opening = rf"(?i)^{re.escape(self.rows)} (who |that |which )?(?=\S)"
        return words.opening(re.sub(opening, "", self.members(name)))

    def with_class(self, name: str, members: str) -> "Wording":
        others = tuple(pair for pair in self.classes if pair[0] != name)
        named = (*others, (name, tidied(members))) if tidied(members) else others
        return replace(self, classes=named)
