"""Units that appear, go or change between a model's training rows and its new ones."""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.new_data import Mismatch


@dataclass(frozen=True)
class TakenAsPercent(Mismatch, code="unit", variant="percent"):
    largest: float

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} in percent, so {self.largest:g} is "
            f"taken as {100 * self.largest:g}%."
        )


@dataclass(frozen=True)
class TakenAsFraction(Mismatch, code="unit", variant="fraction"):
    largest: float

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} as fractions, so {self.largest:g}% is "
            f"taken as {self.largest / 100:g}."
        )


@dataclass(frozen=True)
class OtherUnit(Mismatch, code="unit"):
    trained: str
    found: str
    rows: int

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} in {words.quoted(self.trained)}, and in "
            f"{words.counted(self.rows, 'row')} it is in {words.quoted(self.found)}."
        )

    @property
    def why(self) -> str:
        return "Those cells count as blank until you convert them."


@dataclass(frozen=True)
class NewUnit(Mismatch, code="unit", variant="new"):
    found: str
    rows: int

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} with no unit, and in "
            f"{words.counted(self.rows, 'row')} it has {words.quoted(self.found)}."
        )

    @property
    def why(self) -> str:
        return "The numbers are taken as they stand, so check that they are on the same scale."


@dataclass(frozen=True)
class UnitGone(Mismatch, code="unit", variant="gone"):
    trained: str
    rows: int

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} in {words.quoted(self.trained)}, and in "
            f"{words.counted(self.rows, 'row')} it has no unit."
        )

    @property
    def why(self) -> str:
        return "The same unit is assumed."


@dataclass(frozen=True)
class Multiplied(Mismatch, code="unit", variant="multiplied"):
    found: str
    rows: int
    factor: int

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')}, the {words.quoted(self.found)} in "
            f"{words.quoted(self.name)} is taken as times {self.factor:,}."
        )

    @property
    def why(self) -> str:
        return ""
