"""Where a table's header is, and what it says of each column."""

from dataclasses import dataclass

from engine.data.dataset import Kind


@dataclass(frozen=True)
class Header:
    row: int | None  # None: the table has no header.
    first_data_row: int
    group_row: int | None = None
    captions: int | None = None  # A row that describes each column, as a question's text does.
    answers: int | None = None  # A row that names the parts of each question.
    types: int | None = None  # A row of kinds, with a row of roles below it.

    @property
    def is_exported(self) -> bool:
        return (self.captions, self.answers, self.types) != (None, None, None)


@dataclass(frozen=True)
class ColumnHeading:
    position: int
    name: str
    description: str = ""
    kind: Kind | None = None
