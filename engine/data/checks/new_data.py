"""What can be found about the rows that a model is applied to."""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import date_text


def severity_for(share: float) -> Severity:
    """Return the severity of a finding that touches this share of the rows."""
    return Severity.WARNING if share >= 0.2 else Severity.ADVICE


@dataclass(frozen=True)
class Mismatch(Finding):
    """A column that is unlike the model's training rows."""

    name: str  # In the new data. `columns` has the model's name for it.

    def _in_rows(self, rows: int, what: str) -> str:
        return f"In {words.counted(rows, 'row')}, {words.quoted(self.name)} {what}."

    @property
    def why(self) -> str:
        return "Those predictions are less sure."


@dataclass(frozen=True)
class BlankColumn(Mismatch, code="blank-column"):
    @property
    def seen(self) -> str:
        return f"{words.quoted(self.name)} is blank in every row."


@dataclass(frozen=True)
class TooSmall(Mismatch, code="out-of-range", variant="small"):
    rows: int
    smallest: float

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} is far below the "
            f"smallest training value, about {words.brief(self.smallest)}."
        )

    @property
    def why(self) -> str:
        return "Check that it is in the same unit."


@dataclass(frozen=True)
class TwoWayNumber(Mismatch, code="ambiguous", variant="number"):
    rows: int
    example: str
    value: float

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} could be read two "
            f"ways: {words.quoted(self.example)} is taken as {words.number(self.value)}."
        )

    @property
    def seen_without_cells(self) -> str:
        return self._in_rows(self.rows, "could be read two ways")

    @property
    def why(self) -> str:
        return "If that is wrong, write the numbers as the training file did."


@dataclass(frozen=True)
class TwoWayDate(Mismatch, code="ambiguous", variant="date"):
    rows: int
    example: str
    order: str

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} could be read two "
            f"ways: {words.quoted(self.example)} is taken as {self.order}."
        )

    @property
    def seen_without_cells(self) -> str:
        return self._in_rows(self.rows, f"could be read two ways, and is taken as {self.order}")

    @property
    def why(self) -> str:
        return "If that is wrong, write the dates with the year first, as in 2024-01-31."


@dataclass(frozen=True)
class StandIn(Mismatch, code="stand-in"):
    rows: int
    example: str
    value: float

    @property
    def seen(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} has no exact value: "
            f"{words.quoted(self.example)} counts as {words.brief(self.value)}."
        )

    @property
    def seen_without_cells(self) -> str:
        return self._in_rows(self.rows, "has no exact value")


@dataclass(frozen=True)
class UnseenCategory(Mismatch, code="unseen-category"):
    rows: int
    examples: tuple[str, ...]
    distinct: int

    @property
    def seen(self) -> str:
        names = words.listed(map(words.quoted, self.examples), 6, self.distinct)
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} has a category "
            f"that the model did not learn from: {names}."
        )

    @property
    def seen_without_cells(self) -> str:
        return self._in_rows(self.rows, "has a category that the model did not learn from")


@dataclass(frozen=True)
class Unreadable(Mismatch, code="unreadable"):
    kind: str
    rows: int
    example: str

    @property
    def seen(self) -> str:
        return (
            f"The model needs a {self.kind} in {words.quoted(self.name)}, but "
            f"{words.counted(self.rows, 'row has', 'rows have')} something else, such as "
            f"{words.quoted(self.example)}."
        )

    @property
    def seen_without_cells(self) -> str:
        return self._in_rows(self.rows, f"is not the {self.kind} that the model needs")


@dataclass(frozen=True)
class OutOfRange(Mismatch, code="out-of-range"):
    rows: int
    least: float
    most: float
    is_date: bool

    @property
    def seen(self) -> str:
        show = date_text if self.is_date else words.brief
        return (
            f"In {words.counted(self.rows, 'row')}, {words.quoted(self.name)} is far outside "
            f"the training range, {show(self.least)} to {show(self.most)}."
        )


@dataclass(frozen=True)
class TrainingRows(Finding, code="training-rows"):
    @property
    def seen(self) -> str:
        return (
            "These are the very rows that the model learned from, so its scores here are too good."
        )


@dataclass(frozen=True)
class ClassMapping(Finding, code="class-mapping"):
    pairs: tuple[tuple[str, str], ...]  # The file's label, and the model's class.

    @property
    def seen(self) -> str:
        pairs = (f"{words.quoted(label)} as {words.quoted(name)}" for label, name in self.pairs)
        return f"Took {words.listed(pairs)}."


@dataclass(frozen=True)
class UnknownClass(Finding, code="unknown-class"):
    labels: tuple[str, ...]

    @property
    def seen(self) -> str:
        labels = words.named(self.labels)
        return f"The model has no class {labels}, so those rows are not in the scores."

    @property
    def seen_without_cells(self) -> str:
        return "Some rows have a class that the model lacks, so they are not in the scores."

    @property
    def why(self) -> str:
        return "Match each to one of its classes."


@dataclass(frozen=True)
class TakenAsPercent(Mismatch, code="unit", variant="percent"):
    largest: float

    @property
    def seen(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} in percent, so {self.largest:g} is "
            f"taken as {100 * self.largest:g}%."
        )

    @property
    def seen_without_cells(self) -> str:
        return (
            f"The model learned {words.quoted(self.name)} in percent, so fractions are converted."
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

    @property
    def seen_without_cells(self) -> str:
        return f"The model learned {words.quoted(self.name)} as fractions, so percent is converted."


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
