"""What a project has exported, so that Refresh can write the same again."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

OutputKind = Literal["list", "report", "slides", "workbook", "model", "shared"]


@dataclass(frozen=True)
class Output:
    """A report's sections and a list's amounts are the project's own, so they are not here."""

    kind: OutputKind
    path: str  # Absolute, as the user chose it. Its ending says the format.
    # The rest is about a list.
    is_top_only: bool = False  # It has only the rows to act on, by the project's amounts.
    ranked_by: str | None = None  # The class that ranks, where none is the positive one.
    decimal: str = "."  # The decimal mark of a CSV file.

    def is_like(self, other: "Output") -> bool:
        """Whether the two would hold the same, and differ only in their names."""
        has_same_format = Path(self.path).suffix.lower() == Path(other.path).suffix.lower()
        return has_same_format and replace(self, path=other.path) == other

    def dated_path(self, day: str) -> Path:
        """Return a name beside the first file, with this date, that no file has yet."""
        path = Path(self.path)
        marks = (day if number == 1 else f"{day} ({number})" for number in count(1))
        names = (path.with_stem(f"{path.stem} {mark}") for mark in marks)
        return next(name for name in names if not name.exists())


def with_output(outputs: tuple[Output, ...], new: Output) -> tuple[Output, ...]:
    """Add an output, in the place of any that had its path or would hold the same."""
    if new in outputs:
        return outputs
    return (*(old for old in outputs if old.path != new.path and not old.is_like(new)), new)
