"""What can be found about the rows of an appended file."""

from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import Finding


@dataclass(frozen=True)
class UnsharedColumns(Finding, code="append"):
    table: str

    @property
    def seen(self) -> str:
        verb = "is" if len(self.columns) == 1 else "are"
        table = words.quoted(self.table)
        return f"{words.named(self.columns)} {verb} in only one of this table and {table}."

    @property
    def why(self) -> str:
        return "The other one's rows are blank there, which tells which file a row came from."


@dataclass(frozen=True)
class UnreadAppended(Finding, code="append", variant="unread"):
    table: str
    rows: int
    examples: tuple[str, ...]

    @property
    def seen(self) -> str:
        return f"{self.seen_without_cells} It holds {words.named(self.examples)}."

    @property
    def seen_without_cells(self) -> str:
        column = words.named(self.columns) if self.columns else "its column"
        return (
            f"In {words.counted(self.rows, 'row')} of {words.quoted(self.table)}, a cell does not "
            f"suit {column} and counts as missing."
        )


@dataclass(frozen=True)
class Respelled(Finding, code="append", variant="respelled"):
    table: str
    rows: int
    example: str
    meaning: str

    @property
    def seen(self) -> str:
        example = f"{words.quoted(self.example)} is taken as {words.quoted(self.meaning)}."
        return f"{self.seen_without_cells} {example}"

    @property
    def seen_without_cells(self) -> str:
        return (
            f"In {words.counted(self.rows, 'row')} of {words.quoted(self.table)}, "
            f"{words.named(self.columns)} is read to agree with the other rows."
        )


@dataclass(frozen=True)
class TwoWayAppended(Finding, code="append", variant="ambiguous"):
    table: str
    example: str
    meaning: str

    @property
    def seen(self) -> str:
        example = f"{words.quoted(self.example)} is taken as {self.meaning}."
        return f"{self.seen_without_cells} {example}"

    @property
    def seen_without_cells(self) -> str:
        return f"In {words.quoted(self.table)}, {words.named(self.columns)} could be read two ways."

    @property
    def why(self) -> str:
        return (
            "Is that right? If not, write its dates with the year first, and its numbers without "
            "thousands marks."
        )


@dataclass(frozen=True)
class OtherCategories(Finding, code="append", variant="categories"):
    table: str
    ours: tuple[str, ...]
    theirs: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"{words.named(self.columns)} has {words.named(self.ours)} here, but "
            f"{words.named(self.theirs)} in {words.quoted(self.table)}."
        )

    @property
    def seen_without_cells(self) -> str:
        return f"{words.named(self.columns)} has other categories in {words.quoted(self.table)}."

    @property
    def why(self) -> str:
        return "Do they mean the same? If so, merge them. Until then they count as different."


@dataclass(frozen=True)
class OtherScale(Finding, code="append", variant="scale"):
    table: str

    @property
    def seen(self) -> str:
        return (
            f"The numbers of {words.named(self.columns)} are of quite another size in "
            f"{words.quoted(self.table)}."
        )

    @property
    def why(self) -> str:
        return "Are both in the same unit? If not, convert one of the files."
